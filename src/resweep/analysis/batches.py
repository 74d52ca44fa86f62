"""Frames too long to hold, worked through a few cells at a time."""

import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl

from resweep.experiment.rows import Frames

BATCH_ROWS = 200_000
HELD_BYTES = 8_000_000
"""Batches move from memory to a temporary file once they are this large, compressed."""


class Batches:
    """A long frame in the order of its `cell` column, kept as batches of whole cells.

    Batches may differ in their columns. Each comes back with all, null where it had none.
    """

    def __init__(self, frames: Iterable[pl.DataFrame] = ()) -> None:
        self.n_rows, self.empty = 0, pl.DataFrame()
        self._file = tempfile.SpooledTemporaryFile(HELD_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._first_cells: list[int] = []
        self._offsets = [0]
        self._latest = -1, self.empty
        for frame in frames:
            self.add(frame)

    def add(self, frame: pl.DataFrame) -> None:
        self.empty = pl.concat([self.empty, frame.clear()], how="diagonal")
        if frame.is_empty():
            return
        self._file.seek(self._offsets[-1])
        self._file.write(frame.write_ipc_stream(None, compression="lz4").getbuffer())
        self._latest = len(self._first_cells), frame
        self._first_cells.append(frame["cell"][0])
        self._offsets.append(self._file.tell())
        self.n_rows += len(frame)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        return map(self._batch, range(len(self._first_cells)))

    def __reduce__(self) -> tuple[Any, ...]:
        return Batches, ([self.empty, *self],)  # an open file cannot be pickled

    def of_cell(self, cell: int) -> pl.DataFrame:
        """One cell's rows, if it has any."""
        number = bisect_right(self._first_cells, cell) - 1
        batch = self._batch(number) if number >= 0 else self.empty
        cells = batch["cell"]
        return batch[cells.search_sorted(cell, "left") : cells.search_sorted(cell, "right")]

    def whole(self) -> pl.DataFrame:
        return pl.concat([self.empty, *self])

    def _batch(self, number: int) -> pl.DataFrame:
        if self._latest[0] != number:
            start, stop = self._offsets[number : number + 2]
            self._file.seek(start)
            self._latest = number, pl.read_ipc_stream(self._file.read(stop - start))
        return pl.concat([self.empty, self._latest[1]], how="diagonal")


def batched(cells: Iterable[Frames]) -> Iterator[Frames]:
    """Join consecutive cells' frames up to `BATCH_ROWS` rows. A longer cell stays alone."""
    waiting: list[Frames] = []
    n_rows = 0
    for frames in cells:
        if waiting and n_rows + len(frames.rows) > BATCH_ROWS:
            yield _joined(waiting)
            waiting, n_rows = [], 0
        waiting.append(frames)
        n_rows += len(frames.rows)
    if waiting:
        yield _joined(waiting)


def keep(cells: Iterable[Frames]) -> tuple[Batches, Batches]:
    """The cells' rows and their notes. Batches with the same place hold the same cells."""
    rows, notes = Batches(), Batches()
    for batch in batched(cells):
        rows.add(batch.rows)
        notes.add(batch.notes)
    return rows, notes


def _joined(cells: list[Frames]) -> Frames:
    return Frames(*(pl.concat(frames, how="diagonal") for frames in zip(*cells, strict=True)))
