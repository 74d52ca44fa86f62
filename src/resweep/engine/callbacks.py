"""Python functions that compiled code can call."""

import ctypes
import threading
import weakref
from collections.abc import Callable
from typing import Any

from resweep.engine.compiler import compiled

_FAILED = -1
_C_TYPES: dict[type, Any] = {int: ctypes.c_int64, float: ctypes.c_double, bool: ctypes.c_bool}
_this_thread = threading.local()

Callback = Callable[..., int]


class CallbackError(Exception):
    """A callback raised an exception, which could not pass through the compiled code."""

    @staticmethod
    def cause() -> BaseException:
        return vars(_this_thread).pop("error")


def callback(function: Callback, *types: type) -> Callback:
    """`function` takes arguments of these types, and returns a whole number, 0 or more.

    The caller must keep it alive. A ctypes callback lasts until the garbage collector runs, and
    would keep a whole agent with it.
    """
    weakly = weakref.proxy(function)

    def guarded(*arguments: Any) -> int:
        try:
            return weakly(*arguments)
        except BaseException as error:
            _this_thread.error = error
            return _FAILED

    return ctypes.CFUNCTYPE(ctypes.c_int64, *(_C_TYPES[each] for each in types))(guarded)


@compiled
def answer(returned: int) -> int:
    """Pass on what a callback returned, or end the compiled code if the callback failed."""
    if returned == _FAILED:
        raise CallbackError
    return returned
