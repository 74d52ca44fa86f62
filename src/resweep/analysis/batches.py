"""Frames too long to hold, worked through a few cells at a time."""

import os
import tempfile
import weakref
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise, starmap
from typing import Any

import polars as pl

from resweep.experiment.rows import Frames

BATCH_ROWS = 200_000
HELD_BYTES = 8_000_000
"""Batches move from memory to a temporary file once they are this large, compressed."""


class Batches:
    """A long frame in the order of its `cell` column, kept as batches of whole cells.

    Go through it with `map`: a loop's variable would hold one batch while the next is read.
    Batches may differ in their columns. Each comes back with all, null where it had none.
    """

    def __init__(self, frames: Iterable[pl.DataFrame] = ()) -> None:
        self.n_rows, self.empty = 0, pl.DataFrame()
        self._file = tempfile.SpooledTemporaryFile(HELD_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._first_cells: list[int] = []
        self._offsets: list[list[int]] = []
        """For each batch, where its slices start in the file, and where the last one ends."""
        self._latest = -1, self.empty
        for frame in frames:
            self.add(frame)

    def add(self, frame: pl.DataFrame) -> None:
        self.empty = pl.concat([self.empty, frame.clear()], how="diagonal")
        self._latest = -1, self.empty
        if frame.is_empty():
            return
        offsets = [self._file.seek(0, os.SEEK_END)]
        for part in frame.iter_slices(BATCH_ROWS):  # small blocks of memory are easier to reuse
            self._file.write(part.write_ipc_stream(None, compression="lz4").getbuffer())
            offsets.append(self._file.tell())
        self._first_cells.append(frame["cell"][0])
        self._offsets.append(offsets)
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

    def of_cells(self, cells: pl.Series) -> pl.DataFrame:
        """The rows of the cells that were added as one batch."""
        number = bisect_right(self._first_cells, cells[-1]) - 1
        is_theirs = number >= 0 and self._first_cells[number] >= cells[0]
        return self._batch(number) if is_theirs else self.empty

    def slices(self) -> Iterator[pl.DataFrame]:
        """All the rows, at most `BATCH_ROWS` at a time, even if that cuts a cell."""
        return (self._read(*span) for offsets in self._offsets for span in pairwise(offsets))

    def whole(self) -> pl.DataFrame:
        return pl.concat([self.empty, *self.slices()])

    def _batch(self, number: int) -> pl.DataFrame:
        if self._latest[0] != number:
            self._latest = -1, self.empty  # makes room
            self._latest = number, pl.concat(starmap(self._read, pairwise(self._offsets[number])))
        return self._latest[1]

    def _read(self, start: int, stop: int) -> pl.DataFrame:
        self._file.seek(start)
        part = pl.read_ipc_stream(self._file.read(stop - start))
        return pl.concat([self.empty, part], how="diagonal")


def batched(cells: Iterable[Frames]) -> Iterator[Frames]:
    """Join consecutive cells' frames until they have `BATCH_ROWS` rows."""
    remaining = iter(cells)

    def next_batch() -> Frames | None:
        taken, n_rows = [], 0
        while n_rows < BATCH_ROWS and (frames := next(remaining, None)):
            taken.append(frames)
            n_rows += sum(map(len, frames))
        parts = [pl.concat(each, how="diagonal") for each in zip(*taken, strict=True)]
        return Frames(*parts) if parts else None

    return iter(next_batch, None)


def pieces(frames: Frames) -> Iterator[Frames]:
    """A batch in pieces of whole runs, with about `BATCH_ROWS` rows in each frame.

    Grouping takes several times a frame's memory, so a long cell is grouped piece by piece.
    """
    run = pl.col("cell").cast(pl.Int64) * 2**32 + pl.col("run")
    keys = [each.select(run).to_series() for each in frames]
    cuts = pl.concat(key.gather_every(BATCH_ROWS, BATCH_ROWS) for key in keys).unique().sort()
    starts = [[0, *key.search_sorted(cuts, "left"), len(key)] for key in keys]
    del keys
    for spans in zip(*map(pairwise, starts), strict=True):
        piece = Frames(*(each[a:b] for each, (a, b) in zip(frames, spans, strict=True)))
        if len(piece.notes):
            yield piece


def keep(cells: Iterable[Frames]) -> list[Batches]:
    """A `Batches` for each kind of frame. Those of rows and of notes are cut at the same cells."""
    kept = [Batches() for _ in Frames._fields]
    for batch in batched(cells):
        for batches, frame in zip(kept, batch, strict=True):
            batches.add(frame)
        del batch, frame  # before the next is made
    return kept
