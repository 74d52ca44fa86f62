"""Marking code to be compiled, and calling it. Numba loads only when there is something to run."""

import os
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, overload

import numpy as np

from resweep.engine.digest import compiled_core, digest
lazy from resweep.engine.jit import Compiled

_SWITCHED_OFF = os.environ.get("NUMBA_DISABLE_JIT") == "1"


@overload
def compiled[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def compiled[Function: Callable[..., Any]](
    *, checked: bool = ..., allocates: bool = ...
) -> Callable[[Function], Function]: ...
def compiled(function: Any = None, /, *, checked: bool = True, allocates: bool = False) -> Any:
    """Let compiled code call this function. It stays an ordinary Python function as well.

    `allocates=True` lets it make arrays and lists, at the cost of reference counting.
    `checked=False` drops its bounds checks: for indices that cannot be wrong.
    """

    def mark(function: Any) -> Any:
        vars(function).setdefault("numba_flags", {"boundscheck": checked, "_nrt": allocates})
        return function

    return mark(function) if function else mark


class Kernel:
    """A function that Python calls and Numba compiles, on first use or from its disk cache."""

    def __init__(self, function: Callable[..., Any], name: str, key: str | None) -> None:
        """`name` is for the terminal. `key` must cover the code, and the types of its arguments.

        With no key, the kernel is not kept on disk.
        """
        self.function, self.name, self.key = function, name, key

    def __call__(self, *arguments: Any, compile: bool = True) -> Any:
        if not compile or _SWITCHED_OFF:
            with np.errstate(all="ignore"):  # random streams overflow by design
                return self.function(*arguments)
        return self._compiled(*arguments)

    @property
    def is_ready(self) -> bool:
        """Whether it can be called with no wait for the compiler."""
        return _SWITCHED_OFF or self._compiled.is_ready

    def prepare(self, *arguments: Any) -> None:
        """Compile it for such arguments, without calling it."""
        if not _SWITCHED_OFF:
            self._compiled.prepare(*arguments)

    def address(self, *example: Any) -> int:
        """Compile it for such arguments, and return the address that `call_at` takes.

        The function must return a whole number.
        """
        address = id(self) if _SWITCHED_OFF else self._compiled.address(*example)
        _at[address] = self
        return address

    @cached_property
    def _compiled(self) -> Any:
        return Compiled(self.function, self.name, self.key)


def engine_kernel(function: Callable[..., Any], name: str) -> Kernel:
    """A kernel that is built from the engine alone, so the engine's digest covers its code."""
    return Kernel(function, name, digest(compiled_core(), name))


_at: dict[int, Kernel] = {}


def call_at(address: int, arguments: tuple[Any, ...]) -> int:
    """Call a kernel by its address. Compiled code can do so without compiling that kernel again."""
    return _at[address](*arguments)


def nanoseconds() -> int:
    """A steady clock. Compiled code can read it, without the GIL or a call to the system."""
    return time.perf_counter_ns()
