"""From the store's records to frames."""

from typing import NamedTuple

import numpy as np
import polars as pl

from resweep.engine.loop import COLUMNS
from resweep.engine.records import Floats
from resweep.experiment.cell import Cell
from resweep.experiment.run import NOTES


class Frames(NamedTuple):
    rows: pl.DataFrame
    """A row for each run and checkpoint."""
    notes: pl.DataFrame
    """A row for each run and phase, with what the curves do not show."""


def frames_of(cell: Cell, number: int, records: Floats) -> Frames:
    """Both frames start with `cell`: the number that stands for the cell's labels."""
    runs, n_phases, n = cell.runs, len(cell.phases), cell.n_checkpoints
    by_checkpoint = records[:, : n * len(COLUMNS)].reshape(runs, n, -1)
    by_phase = records[:, n * len(COLUMNS) :].reshape(runs, n_phases, -1)
    column = dict(zip(COLUMNS, np.moveaxis(by_checkpoint, 2, 0), strict=True))
    note = dict(zip(NOTES, np.moveaxis(by_phase, 2, 0), strict=True))
    sizes = np.array([phase.n_checkpoints for phase in cell.phases])
    phase = np.repeat(np.arange(n_phases), sizes)

    def whole(array: Floats) -> pl.Series:
        return pl.Series(array.astype(np.int64).ravel())

    def real(array: Floats) -> pl.Series:
        return pl.Series(array.ravel(), nan_to_null=True)

    def gained(totals: Floats) -> pl.Series:
        return whole(np.diff(totals, axis=1, prepend=0))

    rows = {
        "cell": np.full(runs * n, number, np.uint32),
        "run": np.repeat(np.arange(runs), n),
        "phase": np.tile(phase, runs),
        "t": np.tile(np.concatenate([each.checkpoints for each in cell.phases]), runs),
        "episodes": whole(column["episodes"]),
        "steps": whole(column["steps"]),
        "reward": real(column["reward"]),
        "backups": whole(column["backups"]),
        "eval_return": real(column["eval_return"]),
        "optimal_return": real(note["optimal_return"][:, phase]),
    }
    notes = {
        "cell": np.full(runs * n_phases, number, np.uint32),
        "run": np.repeat(np.arange(runs), n_phases),
        "phase": np.tile(np.arange(n_phases), runs),
        "random_return": real(note["random_return"]),
        "worst_return": real(note["worst_return"]),
        "terminations": gained(column["terminations"][:, sizes.cumsum() - 1]),
        "events": gained(note["events"]),
    }
    return Frames(pl.DataFrame(rows), pl.DataFrame(notes))
