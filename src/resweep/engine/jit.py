"""Everything that knows Numba, private parts included."""

import pickle
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType, LazyImportType
from typing import Any

import numba
from llvmlite import ir
from llvmlite.binding import get_host_cpu_name
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.errors import TypingError
from numba.extending import lower_builtin, type_callable, typeof_impl
from tqdm import tqdm

from resweep.engine.bytecode import names_in
from resweep.engine.compiler import call_at, nanoseconds
from resweep.engine.digest import digest
from resweep.errors import UserError, is_users_file
from resweep.paths import PACKAGE

# Reference counting (`_nrt`) would take most of a step's time.
_KERNEL_FLAGS = {"nogil": True, "_nrt": False, "boundscheck": True, "error_model": "numpy"}
_CALLEE_FLAGS = {
    "forceinline": True,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}
_CAUSES = {
    r"NRT|Only accept returning of array": "it makes an array or a list. Make that in `create`, "
    "or in a helper marked @compiled(allocates=True)",
    r"Untyped global name ('\w+')": r"\1 is undefined, or is a function that needs @compiled",
    r"iadd\(int64, none\)": "`learn` must return the number of backups that it made",
    r"global generator": "it draws from np.random or random, so its runs would not repeat. "
    "Draw from `rng`, with kit.uniform, kit.normal and the like",
}

_callees: dict[FunctionType, Any] = {}
"""What Numba calls in place of each function marked `@compiled`."""


@typeof_impl.register(FunctionType)  # type: ignore[untyped-decorator]
def _type_of_function(function: FunctionType, context: Any) -> Any:
    if "numba_flags" not in vars(function):
        return typeof_impl.dispatch(object)(function, context)
    if function not in _callees:
        pipeline = _PartCompiler if _is_ours(function) else Compiler
        flags = _CALLEE_FLAGS | vars(function)["numba_flags"]
        _callees[function] = numba.njit(_for_numba(function), pipeline_class=pipeline, **flags)
    return numba.typeof(_callees[function])


def _for_numba(function: FunctionType) -> FunctionType:
    """A copy with no annotations. The lazy imports that it uses are resolved first.

    Numba would evaluate the annotations, which may name types that are never imported. And it
    reads globals from their dict, where a lazy import is only a placeholder.
    """
    code, space = function.__code__, function.__globals__
    for name in names_in(code):
        if type(space.get(name)) is LazyImportType:
            space[name] = space[name].resolve()
    defaults, closure = function.__defaults__, function.__closure__
    return FunctionType(code, space, None, defaults, closure, function.__kwdefaults__)


def _is_ours(function: FunctionType) -> bool:
    return PACKAGE in Path(function.__code__.co_filename).parents


class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Code that only ever runs as a part of a kernel, where it is optimised and assembled."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True


class _PartCompiler(Compiler):  # type: ignore[misc]
    """Compiles faster: Numba would otherwise optimise each function again for every caller.

    A function compiled this way cannot reach Python, even to print, so users' functions are not.
    """

    def compile_extra(self, function: FunctionType) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = _PartLibrary(state.targetctx.codegen(), function.__qualname__)
        result = super().compile_extra(function)
        # Numba finds a function's code by its entry point. Any new built-in will do as a name.
        result = result._replace(entry_point=[].copy)
        state.targetctx.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result


class _KernelCompiler(Compiler):  # type: ignore[misc]
    """Refuses code that draws from a global generator, before Numba can cache it."""

    def compile_extra(self, function: FunctionType) -> Any:
        result = super().compile_extra(function)
        if re.search(r"numba_get_(np|py)_random_state", result.library.get_llvm_str()):
            raise TypingError("global generator")
        return result


class Compiled:
    """Numba's dispatcher for a kernel, with our own disk cache and error messages."""

    def __init__(self, function: Callable[..., Any], name: str, key: str | None) -> None:
        # Numba's cache misses edits to other files, so the key goes into the file's name.
        # So does the processor: two processes that add to one file can swap its entries.
        function.__qualname__ = f"kernel_{digest(key, get_host_cpu_name())}"
        self._dispatcher = numba.njit(function, pipeline_class=_KernelCompiler, **_KERNEL_FLAGS)
        self._dispatcher._cache = self._cache = _Cache(function, name, on_disk=key is not None)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self._dispatcher(*arguments)
        except Exception as error:
            if type(error).__module__.startswith("numba"):
                raise UserError(_explain(str(error))) from None
            raise

    @property
    def is_ready(self) -> bool:
        return bool(self._dispatcher.signatures) or self._cache.has_a_file

    def prepare(self, *arguments: Any) -> Any:
        types = tuple(map(numba.typeof, arguments))
        self._dispatcher.compile(types)
        return self._dispatcher.overloads[types]

    def address(self, *example: Any) -> int:
        result = self.prepare(*example)
        return result.library.get_pointer_to_function(result.fndesc.llvm_cfunc_wrapper_name)


# One kernel calls another by its address. Passing it as one of Numba's own function objects would
# add 15 microseconds to each call from Python.
type_callable(call_at)(lambda context: lambda address, arguments: numba.int64)


@lower_builtin(call_at, numba.int64, numba.types.BaseTuple)  # type: ignore[untyped-decorator]
def _call_at(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    address, arguments = given[0], cgutils.unpack_tuple(builder, given[1])
    kind = ir.FunctionType(address.type, [argument.type for argument in arguments])
    return builder.call(builder.inttoptr(address, kind.as_pointer()), arguments)


type_callable(nanoseconds)(lambda context: lambda: numba.int64)


@lower_builtin(nanoseconds)  # type: ignore[untyped-decorator]
def _nanoseconds(context: Any, builder: Any, signature: Any, given: Any) -> Any:
    now = cgutils.alloca_once(builder, ir.IntType(64))
    kind = ir.FunctionType(ir.IntType(32), [now.type])
    read = cgutils.get_or_insert_function(builder.module, kind, "PyTime_PerfCounterRaw")
    builder.call(read, [now])
    return builder.load(now)


class _Cache:
    """Numba's disk cache. Numba calls it just before and just after it compiles, under its lock."""

    def __init__(self, function: Callable[..., Any], name: str, on_disk: bool) -> None:
        self._name, self._disk = name, None
        with suppress(RuntimeError):  # no folder can be written: compile each time
            self._disk = _Disk(function) if on_disk else None

    @property
    def has_a_file(self) -> bool:
        return bool(self._disk) and Path(self._disk._cache_file._index_path).exists()  # type: ignore[union-attr]

    def load_overload(self, signature: Any, context: Any) -> Any:
        if self._disk and (found := self._disk.load_overload(signature, context)):
            return found
        tqdm.write(f"Compiling {self._name}.", file=sys.stderr, nolock=True)
        for function in list(_callees):  # a user's may have frozen a value that has since changed
            if not _is_ours(function):
                del _callees[function]
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._disk:
            with suppress(OSError, TypeError, pickle.PicklingError):  # it is compiled next time
                self._disk.save_overload(signature, result)


class _Disk(FunctionCache):  # type: ignore[misc]
    def _index_key(self, signature: Any, codegen: Any) -> Any:
        return str(signature), codegen.magic_tuple()

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            found = super().load_overload(signature, context)
        except Exception:  # a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None
        if not found or str(found.signature.args) != str(tuple(signature)):
            return None
        # The stored types name the classes of an earlier import.
        return found._replace(signature=found.signature.replace(args=signature))


def _explain(report: str) -> str:
    """Numba's many-screen report in two lines: the user's line, the cause and a way forward."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", report)
    places = re.findall(
        r'File "([^"]+)", line (\d+)|(?:at|from) ((?:/|\w:).+?\.py) \((\d+)\)', report
    )
    spots = [(a or c, b or d) for a, b, c, d in places if is_users_file(a or c)]
    where = "{}, line {}".format(*spots[0]) if spots else "the agent"
    innermost = re.split(r"Failed in nopython mode pipeline.*\n", report)[-1]
    cause = " ".join(re.split(r"\n\s*\n(?!\s*>>>)", innermost.strip())[0].split())[:300]
    for sign, meaning in _CAUSES.items():
        if found := re.search(sign, report):
            cause = found.expand(meaning)
    return (
        f"{where} cannot be compiled: {cause.rstrip('.')}.\n"
        "With compile=false the same code runs as plain Python."
    )
