"""A digest of an object by value: its data, its code, and all that the code refers to."""

import copyreg
import dis
import hashlib
import importlib
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path, PurePath
from types import CodeType, FunctionType, LazyImportType, MethodType, ModuleType
from typing import Any

import numpy as np
from pydantic import BaseModel

from resweep.agents.plain import GLOBAL_GENERATORS
from resweep.engine.bytecode import names_in, with_nested
from resweep.engine.digest import digest
from resweep.errors import is_users_file

_SIMPLE = (type(None), bool, int, float, complex, bytes, range, type(...), np.dtype)
_NOTES = ("_abc_impl", "__annotate__", "__annotate_func__")
_CORE = ("resweep.agents.base", "resweep.agents.parts")


class UnknowableError(Exception):
    """Something that may decide a run's rows cannot be put in a key. The message says what."""


class Fingerprinter:
    """Users' code and the built-in agents count by value; libraries by name and version."""

    def __init__(self, home: str = "") -> None:
        """`home` is a module whose package counts by value even if it is installed."""
        self.sources: set[str] = set()
        """The files of the code that was met."""
        self.libraries: set[str] = set()
        self.words: set[str] = set()
        """Text in that code and its data, which may name files or environment variables."""
        self.reads_environment = False
        self.size = 0
        """The length of that code, in bytes."""
        self._home = {home.partition(".")[0]} - sys.stdlib_module_names
        self._seen: dict[int, tuple[Any, str]] = {}

    def __call__(self, value: Any) -> str:
        try:
            return self._digest(value)
        except RecursionError:
            raise UnknowableError("holds data that is nested too deeply to compare") from None

    def _digest(self, value: Any) -> str:
        if type(value) is LazyImportType:
            return self._digest(_imported(value))
        if isinstance(value, str | PurePath):
            self.words.add(str(value))
            return repr(value)
        if isinstance(value, _SIMPLE):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "itself"
            parts = map(self._digest, self._parts(value))
            in_order = sorted(parts) if isinstance(value, set | frozenset) else parts
            self._seen[id(value)] = value, digest(type(value).__name__, *in_order)
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Any:
        if type(value) in (tuple, list, set, frozenset):
            return value
        if type(value) is dict:
            return [each for pair in value.items() for each in pair]
        if isinstance(value, np.ma.MaskedArray):
            return value.data, value.mask, vars(value).get("_fill_value")
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            fields = [value[name] for name in value.dtype.names or ()]  # without their padding
            data = fields or hashlib.sha256(np.ravel(value).view(np.uint8).data).digest()
            return value.dtype, value.shape, data
        if isinstance(value, ModuleType):
            own = self._counts_by_value(value.__name__)
            return value.__name__, _members(value) if own else self._version(value.__name__)
        if isinstance(value, type):
            if self._counts_by_value(value.__module__):
                return value.__name__, value.__bases__, _members(value), _defaults(value)
            return value.__module__, value.__qualname__, self._version(value.__module__)
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            self.size += len(value.co_code)
            names = value.co_names, value.co_varnames, value.co_argcount
            return value.co_code, value.co_exceptiontable, value.co_consts, *names
        return self._object(value)

    def _function(self, function: FunctionType) -> Any:
        module, closure = function.__globals__.get("__name__", ""), _closure(function)
        attributes = {k: v for k, v in vars(function).items() if k != "numba_flags"}
        if not self._counts_by_value(module):
            self.reads_environment |= function is os.getenv
            variants = dict(attributes.get("registry", {}))  # of functools.singledispatch
            wrapped = variants or attributes.get("__wrapped__", closure)
            own = "<locals>" in function.__code__.co_qualname and wrapped
            return module, function.__code__.co_qualname, self._version(module), own
        self.reads_environment |= bool({"environ", "getenv"} & names_in(function.__code__))
        defaults = function.__defaults__, function.__kwdefaults__
        return function.__code__, defaults, closure, attributes, list(_references(function))

    def _object(self, value: Any) -> Any:
        if any(value is each for each in GLOBAL_GENERATORS):  # each run seeds them
            return ()
        if value is os.environ:  # much of it differs in a launcher's job
            self.reads_environment = True
            return ()
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return (value.func,)
        if hasattr(type(value), "cache_clear"):  # so that it opens its files again, and is seen to
            value.cache_clear()
        if type(value).__name__ == "CPUDispatcher" and self._counts_by_value(value.__module__):
            self._digest(value.__wrapped__)  # the functions that it calls go first
            _stop_caching(value)
        if isinstance(value, np.ufunc) and value.__name__.endswith("(vectorized)"):
            raise UnknowableError("holds a function of np.frompyfunc, whose code is hidden")
        if isinstance(value, staticmethod | classmethod) or "__wrapped__" in _attributes(value):
            return (value.__wrapped__,)
        if hasattr(type(value), "tolist") and not hasattr(type(value), "index"):
            return (value.tolist(),)  # a tensor, whose pickle holds its address
        try:
            reduce = copyreg.dispatch_table.get(type(value))  # for unions, patterns and ufuncs
            recipe = reduce(value) if reduce else value.__reduce_ex__(4)
        except Exception:
            kind = type(value).__name__
            raise UnknowableError(f"holds a {kind}, whose content cannot be compared") from None
        if isinstance(recipe, str):
            return (recipe,)
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]

    def _counts_by_value(self, name: str) -> bool:
        top, module = name.partition(".")[0], sys.modules.get(name)
        if top == "resweep":
            own = name.startswith("resweep.agents.") and not name.startswith(_CORE)
        elif name == "__main__" or module is None:
            return True  # a notebook or a script, whose text holds much else
        else:
            places = [_attributes(module).get("__file__"), *_attributes(module).get("__path__", ())]
            own = top in self._home or any(place and is_users_file(place) for place in places)
        if own and (file := _attributes(module).get("__file__")):
            self.sources.add(file)
        return own

    def _version(self, name: str) -> Any:
        top = name.partition(".")[0]
        if top == "resweep" or top in sys.stdlib_module_names:
            return None
        self.libraries.add(top)
        known = _attributes(sys.modules.get(top))
        return str(known.get("__version__") or content_of(known.get("__file__") or ""))


def content_of(path: str) -> str:
    """A digest of a file's bytes or of a folder's names."""
    try:
        if Path(path).is_dir():
            return digest(*sorted(each.name for each in Path(path).iterdir()))
        with Path(path).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        return type(error).__name__


def _imported(lazy: LazyImportType) -> Any:
    try:
        return lazy.resolve()
    except Exception as error:  # it will fail again in the run, if the name is used
        return type(error).__name__


def _attributes(value: Any) -> Any:
    return getattr(value, "__dict__", {})


def _members(owner: Any) -> dict[str, Any]:
    """What a class or a module defines, without Python's and pydantic's own notes."""
    return {
        name: value
        for name, value in sorted(vars(owner).items())
        if name not in _NOTES and (not name.startswith("__") or isinstance(value, FunctionType))
    }


def _defaults(kind: type) -> list[Any]:
    """pydantic moves the defaults of a model out of its members."""
    if not issubclass(kind, BaseModel):
        return []
    fields: dict[str, Any] = {**kind.model_fields, **kind.__private_attributes__}
    return [(name, field.default, field.default_factory) for name, field in fields.items()]


def _stop_caching(dispatcher: Any) -> None:
    """With `cache=True`, Numba serves code that holds the earlier values of its globals."""
    if getattr(dispatcher._cache, "_enabled", False):
        dispatcher._cache.disable()
        dispatcher.recompile()


def _closure(function: FunctionType) -> list[Any]:
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable has no value yet
            values.append(cell.cell_contents)
    return values


def _references(function: FunctionType) -> Iterator[Any]:
    """The globals that a function uses, and the modules that it imports."""
    space, (used, imports) = function.__globals__, _globals_and_imports(function.__code__)
    if {"globals", "eval", "exec"} & set(used) or {"sys", "modules"} <= names_in(function.__code__):
        yield {name: value for name, value in space.items() if not name.startswith("__")}
    yield from ((name, space[name]) for name in used if name in space)
    for level, members, name in imports:
        with suppress(Exception):  # it will fail again in the run, if that line is reached
            found = importlib.__import__(name, space, {}, members or (), level)
            yield found


@cache
def _globals_and_imports(code: CodeType) -> tuple[list[str], list[Any]]:
    """The globals that some code loads, and the level, members and module of each import."""
    instructions = (line for each in with_nested(code) for line in dis.get_instructions(each))
    lines = [line for line in instructions if line.opname != "EXTENDED_ARG"]
    used = [line.argval for line in lines if line.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    imports = [
        [each.argval for each in lines[at - 2 : at + 1]]
        for at, line in enumerate(lines)
        if line.opname == "IMPORT_NAME"
    ]
    return list(dict.fromkeys(used)), imports
