"""Users' Python files, imported as they are on disk now and kept apart from the caller's own."""

import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from resweep.errors import is_users_file

Modules = dict[str, ModuleType]

_latest: dict[tuple[str, ...], Modules] = {}
"""What was last imported from each list of folders."""
_scopes: list[tuple[Sequence[str], Modules]] = []
"""For each `searching` block that is open: its folders, and the caller's modules set aside."""


@contextmanager
def searching(folders: Sequence[str], *, afresh: bool = False) -> Iterator[None]:
    """Within this block, users' modules are found in these folders.

    They are those of the last such block or, with `afresh`, are imported again.
    """
    path, no_bytecode, present = sys.path[:], sys.dont_write_bytecode, set(sys.modules)
    sys.path[:] = [*(each for each in path if str(Path(each).resolve()) not in folders), *folders]
    sys.dont_write_bytecode = True  # a .pyc can hide an edit made within the same second
    importlib.invalidate_caches()
    aside = _take({name for name in present if _lies_in(name, folders)})
    kept = {} if afresh else _latest.get(tuple(folders), {})
    aside |= _take(set(kept))
    sys.modules.update(kept)
    _scopes.append((folders, aside))
    try:
        yield
    finally:
        _scopes.pop()
        new = (name for name in set(sys.modules) - present if _is_loose(name, folders))
        _latest[tuple(folders)] = _take({*new, *aside, *kept})
        sys.modules.update(aside)
        sys.path[:], sys.dont_write_bytecode = path, no_bytecode


def import_for(group: str, name: str) -> ModuleType:
    """The module that a YAML file of this group names. The group's own folder comes first."""
    top, (folders, aside) = name.partition(".")[0], _scopes[-1] if _scopes else ((), {})
    own = [folder for folder in folders if Path(folder).name == group]
    beside, file = PathFinder.find_spec(top, own) if own else None, _file_of(top)
    if file and top != "resweep" and is_users_file(file):
        if top not in aside and top != "__main__" and not _is_loose(top, folders):
            aside |= _take({top})  # a package that is installed for editing
        elif beside and beside.origin != file:
            _take({top})  # another group has a file of the same name
    path = sys.path[:]
    first = min((path.index(folder) for folder in folders if folder in path), default=len(path))
    sys.path[first:first] = own
    try:
        return importlib.import_module(name)
    finally:
        for folder in own:
            sys.path.remove(folder)


def _take(names: set[str]) -> Modules:
    """Remove these modules, and those inside them, from `sys.modules`."""
    inside = [name for name in sys.modules if name.partition(".")[0] in names] if names else []
    return {name: sys.modules.pop(name) for name in inside}


def _file_of(name: str) -> str:
    return getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""


def _lies_in(name: str, folders: Sequence[str]) -> bool:
    """Whether this is a top-level module or package of the user's, in one of the folders."""
    if "." in name or name in ("resweep", "__main__", "__mp_main__"):
        return False
    places = [_file_of(name), *getattr(sys.modules[name], "__dict__", {}).get("__path__", ())]
    return any(place.rpartition(os.sep)[0] in folders and is_users_file(place) for place in places)


def _is_loose(name: str, folders: Sequence[str]) -> bool:
    """Whether this is a user's module that is no part of an installed package."""
    file = _file_of(name)
    single = "." not in name and file.endswith(f"{name}.py") and is_users_file(file)
    return single or _lies_in(name, folders)
