"""Running a user's Python with the global generators seeded, and a note of what it reads."""

import os
import random
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from resweep.engine.random import stream
from resweep.errors import is_users_file
from resweep.paths import PACKAGE

OUTSIDE = "another program or the network"
"""Stands among the files that were read, for a source whose content cannot be known."""

_OUTSIDE_EVENTS = {"subprocess.Popen", "os.system", "os.posix_spawn", "socket.connect"}
_FILE_EVENTS = {"open", "exec", "os.listdir", "os.scandir", "sqlite3.connect"}
_SYSTEM = tuple(f"/{name}/" for name in ("proc", "sys", "dev"))

_lock = threading.RLock()
_open: list[Sandbox] = []


class Sandbox:
    """A context to enter any number of times. The generators go on from where they stopped.

    They are global, so one thread at a time is inside a sandbox.
    """

    def __init__(self, on_read: Callable[[str], None], *names: object) -> None:
        """`on_read` is called with each file as it is opened. The names decide the seed."""
        self.on_read, self._names = on_read, names
        self._states: list[Any] = []

    def __enter__(self) -> None:
        _listen()
        _lock.acquire()
        _open.append(self)
        self._outer = [get() for _, get, _ in _generators()]
        seed = int(stream(*self._names, "globals")[0]) % 2**32
        for number, (start, _, restore) in enumerate(_generators()):
            restore(self._states[number]) if number < len(self._states) else start(seed)

    def __exit__(self, *_: object) -> None:
        self._states = [get() for _, get, _ in _generators()]
        for (_start, _get, restore), state in zip(_generators(), self._outer, strict=False):
            restore(state)
        _open.pop()
        _lock.release()


def _generators() -> list[Any]:
    """How to seed, save and restore each global generator."""
    found: list[Any] = [
        (random.seed, random.getstate, random.setstate),
        (np.random.seed, np.random.get_state, np.random.set_state),
    ]
    if torch := sys.modules.get("torch"):
        found.append((torch.manual_seed, torch.get_rng_state, torch.set_rng_state))
    return found


@cache
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if not _open or (event not in _FILE_EVENTS and event not in _OUTSIDE_EVENTS):
        return
    caller = sys._getframe(1)
    source = OUTSIDE if event in _OUTSIDE_EVENTS else _file_read(event, arguments, caller)
    if source and _is_users_doing(caller):
        for sandbox in _open[-1:]:
            sandbox.on_read(source)


def _file_read(event: str, arguments: tuple[Any, ...], caller: FrameType) -> str | None:
    name = arguments[0]
    if event == "exec":  # an import, even from a .pyc
        name = getattr(name, "co_filename", None)
    elif caller.f_code.co_filename.startswith("<frozen importlib") or (
        event == "open" and arguments[2] & (os.O_WRONLY | os.O_TRUNC)
    ):
        return None
    if not isinstance(name, str | bytes | os.PathLike) or not is_users_file(os.fsdecode(name)):
        return None
    path = str(Path(os.fsdecode(name)).absolute())
    return None if path.startswith(_SYSTEM) or "__pycache__" in path else path


def _is_users_doing(frame: FrameType | None) -> bool:
    """Whether a user's code made this call, and not resweep or a library that is starting up."""
    while frame and not frame.f_code.co_filename.startswith(f"{PACKAGE}{os.sep}"):
        if is_users_file(frame.f_code.co_filename) or frame.f_globals.get("__name__") == "__main__":
            return True
        if frame.f_code.co_name == "<module>":
            return False
        frame = frame.f_back
    return False
