"""Dealing blocks of runs out to every core."""

import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import NoReturn

from tqdm import tqdm

from resweep.errors import describe, note
from resweep.experiment.blocks import Block, split
from resweep.experiment.jobs import Site
from resweep.experiment.memory import threads_that_fit
from resweep.experiment.modules import searching
from resweep.experiment.solved_stays import StoppedError
from resweep.experiment.trainer import Failures, Trainer, note_uncached
from resweep.experiment.warm_up import uncompiled, warm_up
from resweep.experiment.workers import NotNeededError, Worker

BLOCKS_PER_THREAD = 16
WORKER_DELAY = 0.3
"""Seconds of plain Python after which it is worth starting other processes."""


def compute(
    blocks: list[Block], site: Site, meanwhile: Callable[[], None] | None = None
) -> Failures:
    """Compute the blocks on this machine. `meanwhile` is work to do if there is a wait."""
    trainer = Trainer(site.store, site.settings.compile)
    with searching(site.code_folders):
        threads = threads_that_fit(blocks, site.settings.threads)
        if site.settings.compile:
            for doubt in dict.fromkeys(c.keys.doubt for b in blocks for c in b.cells):
                if doubt:
                    note_uncached(doubt)
            _Dispatcher(site, trainer, threads).compute(blocks, meanwhile)
        else:  # stay on this thread, for debuggers
            for block in blocks:
                trainer.work(block)
    return trainer.failures


class _Dispatcher:
    """Threads run compiled agents side by side.

    Only one of them at a time can run Python, so for that the others each drive a process.
    """

    def __init__(self, site: Site, trainer: Trainer, threads: int) -> None:
        self.site, self.trainer, self.threads = site, trainer, threads
        self._worker_errors: set[str] = set()
        """Those that have been reported, so that each is said once."""

    def compute(self, blocks: list[Block], meanwhile: Callable[[], None] | None) -> None:
        each = max(self.threads, math.ceil(BLOCKS_PER_THREAD * self.threads / len(blocks)))
        pieces = split(blocks, each)
        plain = deque(piece for piece in pieces if piece.cells[0].agent.is_plain)
        compiled = deque(piece for piece in pieces if not piece.cells[0].agent.is_plain)
        loops = deque(uncompiled(blocks) if self.threads > 1 else ())
        if len(loops) > 1 or (loops and meanwhile):
            first = meanwhile if len(loops) < self.threads else None
            self._together(partial(self._compile, loops, first))
        with _progress_bar(sum(block.size for block in blocks)) as bar:
            self._together(partial(self._train, compiled), bar)
            self._together(partial(self._train_plain, plain), bar)
            self._together(partial(self._train, plain), bar)  # any that a worker handed back

    def _compile(
        self, loops: deque[Block], meanwhile: Callable[[], None] | None, thread: int
    ) -> None:
        if meanwhile and thread == 0:
            return meanwhile()
        with Worker(self.site) as worker, suppress(Exception):  # then the first run compiles it
            for block in _taken_from(loops):
                worker.warm_up(block, self._is_running) if thread else warm_up(block)
        return None

    def _train(self, pieces: deque[Block], thread: int) -> None:
        for piece in _taken_from(pieces):
            self.trainer.work(piece)

    def _train_plain(self, pieces: deque[Block], thread: int) -> None:
        if thread == 0:
            return self._train(pieces, thread)
        began = time.monotonic()
        while pieces and time.monotonic() - began < WORKER_DELAY:
            time.sleep(0.01)
        if thread > len(pieces):  # there would be no piece for this worker
            return None
        try:
            with Worker(self.site) as worker:
                for waiting in list(pieces)[-1:]:
                    worker.warm_up(waiting, lambda: bool(pieces) and self._is_running())
                for piece in _taken_from(pieces):
                    self._hand_over(piece, worker, pieces)
        except NotNeededError:
            pass
        except Exception as error:
            cause = describe(error).splitlines()[0].rstrip(".")
            if cause not in self._worker_errors:
                self._worker_errors.add(cause)
                note(f"another process could not help ({cause}). This one does its runs.")
        return None

    def _hand_over(self, piece: Block, worker: Worker, pieces: deque[Block]) -> None:
        try:
            if piece.cells[0].key not in self.trainer.failures:
                self.trainer.failures.update(worker.work(piece, self._is_running))
        except Exception:
            pieces.append(piece)
            raise
        self.trainer.finished[id(piece)] = piece.size

    def _is_running(self) -> bool:
        return not self.trainer.stop[0]

    def _together(self, job: Callable[[int], None], bar: tqdm[NoReturn] | None = None) -> None:
        """Call `job` on each thread, with the thread's number. This one stays free for Ctrl-C."""
        pool = ThreadPoolExecutor(self.threads, "resweep")
        futures = {pool.submit(_until_stopped, job, number) for number in range(self.threads)}
        try:
            while futures:
                done, futures = wait(futures, timeout=0.2, return_when=FIRST_EXCEPTION)
                for future in done:
                    future.result()
                if bar is not None:
                    bar.update(max(min(self.trainer.progress(), bar.total or 0) - bar.n, 0))
        except BaseException:
            self.trainer.stop[0] = True
            wait(futures, timeout=1)  # time for the threads to save their finished runs
            raise
        finally:
            pool.shutdown(wait=not self.trainer.stop[0])


def _until_stopped(job: Callable[[int], None], thread: int) -> None:
    with suppress(StoppedError):
        job(thread)


def _taken_from(queue: deque[Block]) -> Iterator[Block]:
    """Each item goes to one thread."""
    while True:
        try:
            block = queue.popleft()
        except IndexError:
            return
        yield block


def _progress_bar(total: int) -> tqdm[NoReturn]:
    return tqdm(
        total=total,
        bar_format="{percentage:3.0f}%|{bar}| {n:,.0f}/{total:,} runs, {elapsed}, {remaining} left",
        delay=1,
        mininterval=0.2 if sys.stderr.isatty() else 2,
        miniters=0,
        smoothing=0.05,
        leave=False,
    )
