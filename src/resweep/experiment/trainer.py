"""Training blocks of runs in this process, and putting what is finished in the store."""

import time
from bdb import BdbQuit
from collections import defaultdict

import numpy as np

from resweep.errors import UserError, describe, note, users_lines
from resweep.experiment.blocks import Block
from resweep.experiment.built_worlds import built_world, hold
from resweep.experiment.cell import Cell
from resweep.experiment.identity import code_digest, stamp_of
from resweep.experiment.record import Runs
from resweep.experiment.run import Run
from resweep.experiment.sandbox import OUTSIDE
from resweep.experiment.solved_stays import StoppedError
from resweep.experiment.store import Store

Failures = dict[str, str]
"""What went wrong, by cell key."""

SAVE_EVERY = 1.0  # seconds


class Trainer:
    """Any number of threads may call `work`. A cell that fails does not stop the others."""

    def __init__(self, store: Store, compile: bool) -> None:
        self.store, self.compile = store, compile
        self.stop = np.zeros(1, np.bool_)
        self.failures: Failures = {}
        self.doubt: str | None = None
        """Why runs of users' code are no longer cached. Modules are shared, so it holds for all."""
        self.finished: dict[int, int] = defaultdict(int)
        """The number of runs, by the `id` of their block."""
        self._running: dict[int, Run] = {}
        self._code: dict[str, list[str]] = {}

    def progress(self) -> float:
        """Finished runs, and the finished share of those under way."""
        total = float(sum(self.finished.copy().values()))
        for run in self._running.copy().values():
            lengths = [phase.length for phase in run.cell.phases]
            total += (sum(lengths[: run.phase]) + int(run.now["t"])) / (sum(lengths) + 1)
        return total

    def work(self, block: Block) -> None:
        unsaved: dict[Cell, list[Runs]] = defaultdict(list)
        first, saved_at = block.runs.start, time.monotonic()
        hold([built_world(recipe) for cell in block.cells for recipe in cell.worlds.recipes])
        for cell in block.cells:
            if cell.key not in self._code:
                self._code.setdefault(cell.key, [*map(code_digest, cell.keys.users_parts)])
        try:
            for number in block.runs:
                if time.monotonic() - saved_at > SAVE_EVERY:
                    self._save(unsaved, first)
                    first, saved_at = number, time.monotonic()
                self._run(block, number, unsaved)
        finally:
            self._running.pop(id(block), None)
            self._save(unsaved, first)

    def _run(self, block: Block, number: int, unsaved: dict[Cell, list[Runs]]) -> None:
        """Train phase 0 once, then go on from it as each cell."""
        cells = [cell for cell in block.cells if cell.key not in self.failures]
        if not cells:
            return
        try:
            shared = Run(
                cells[0],
                number,
                compile=self.compile,
                unroll=block.unroll,
                stop=self.stop,
                on_read=self._check_read,
            )
            self._running[id(block)] = shared
            shared.train_phase()
        except (Exception, SystemExit) as error:
            self._fail(block, cells, number, error)
            return
        for cell in reversed(cells):
            try:
                run = shared if cell is cells[0] else shared.fork(cell)
                self._running[id(block)] = run
                unsaved[cell].append(run.finish())
            except (Exception, SystemExit) as error:
                self._fail(block, [cell], number, error)
            self._running.pop(id(block), None)
            self.finished[id(block)] += 1

    def _fail(self, block: Block, cells: list[Cell], number: int, error: BaseException) -> None:
        if isinstance(error, StoppedError | BdbQuit):
            raise error
        run = self._running.pop(id(block), None)
        steps = int(run.now["steps"]) if run else 0
        message = f"run {number}{f', step {steps}' if steps else ''}: {describe(error)}"
        lines = "" if isinstance(error, UserError) else users_lines(error)
        if self.compile and isinstance(error, IndexError | ValueError) and not lines:
            message += ". Add compile=false to look closer."
        for cell in cells:
            self.failures.setdefault(cell.key, message + lines)

    def _check_read(self, cell: Cell, source: str) -> None:
        if source == OUTSIDE:
            self._doubt(cell, f"uses {OUTSIDE}")
        elif source not in cell.keys.files:
            self._doubt(cell, f"reads {source} in mid-run, and not as it starts")

    def _check_unchanged(self, cell: Cell) -> None:
        for file, stamp in cell.keys.files.items():
            if not file.endswith(".py") and stamp_of(file) != stamp:
                self._doubt(cell, f"uses {file}, which has changed since the command began")
        if [*map(code_digest, cell.keys.users_parts)] != self._code[cell.key]:
            self._doubt(cell, "alters data that its runs share")

    def _doubt(self, cell: Cell, reason: str) -> None:
        if not (self.doubt or cell.keys.doubt) and self.compile:
            self.doubt = f"the code of {cell.name} {reason}"
            note_uncached(self.doubt)

    def _save(self, unsaved: dict[Cell, list[Runs]], first: int) -> None:
        while unsaved:
            cell, records = unsaved.popitem()
            if records:
                if not (self.doubt or cell.keys.doubt):
                    self._check_unchanged(cell)
                keep = not (self.doubt and cell.keys.users_parts)
                self.store.save(cell, first, records, keep=keep)


def note_uncached(reason: str) -> None:
    note(f"{reason}, so its runs are not cached.")
