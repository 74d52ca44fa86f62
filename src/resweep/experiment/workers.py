"""Other processes on this machine, for work that holds Python's lock: plain agents, and Numba."""

import gc
import io
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any, Self

lazy from loky import ProcessPoolExecutor

from resweep.experiment.blocks import Block
from resweep.experiment.jobs import Piece, Site
from resweep.experiment.modules import searching
from resweep.experiment.trainer import Failures, Trainer
from resweep.experiment.warm_up import warm_up

_POLL = 0.02  # seconds

_trainers: list[Trainer] = []
_latest: dict[tuple[str, ...], Block] = {}
"""In a worker: its one trainer, and the block that it last rebuilt."""


class NotNeededError(Exception):
    """The wait for a worker was given up."""


class Worker:
    """One process. It starts when it is first given work, and is killed at the end of `with`."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._pool: Any = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)

    def warm_up(self, block: Block, needed: Callable[[], bool]) -> None:
        """Compile the block's code, or load it. What is compiled goes to Numba's disk cache."""
        self._call(_warm_up, block, needed)

    def work(self, block: Block, needed: Callable[[], bool]) -> Failures:
        return self._call(_work, block, needed)

    def _call(self, function: Callable[..., Any], block: Block, needed: Callable[[], bool]) -> Any:
        if not self._pool:
            # Loky replaces a worker that has grown by 300 MB. Compiling does that, and no leak.
            warnings.filterwarnings("ignore", "A worker was restarted")
            self._pool = ProcessPoolExecutor(1, initializer=_set_up, initargs=(os.getpid(),))
        future = self._pool.submit(function, self._site, Piece.of(block))
        while not wait([future], _POLL).done:
            if not needed():
                raise NotNeededError
        return future.result()


def _set_up(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    gc.set_threshold(200_000)  # imports and Numba make many objects and little garbage
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # a buffer is lost when the worker is killed
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _rebuilt(site: Site, piece: Piece) -> Block:
    if piece.names not in _latest:
        _latest.clear()
        _latest[piece.names] = site.rebuild([piece])[0]
    return _latest[piece.names]._replace(runs=piece.runs)


def _warm_up(site: Site, piece: Piece) -> None:
    block = _rebuilt(site, piece)
    with searching(site.code_folders):
        warm_up(block)


def _work(site: Site, piece: Piece) -> Failures:
    block = _rebuilt(site, piece)
    _trainers[:] = _trainers or [Trainer(site.store, compile=True)]
    with searching(site.code_folders):
        _trainers[0].work(block)
    return _trainers[0].failures
