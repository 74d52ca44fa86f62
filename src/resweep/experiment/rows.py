"""From the store's records to frames."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from resweep.engine.records import Records
from resweep.experiment.cell import Cell

_FROM_THE_LOOP = ("episodes", "steps", "reward", "backups", "eval_return")
COLUMNS = ("run", "phase", "t", *_FROM_THE_LOOP, "optimal_return")
"""What all rows have besides their cell. Any other column is a number that an agent logged."""


class Frames(NamedTuple):
    rows: pl.DataFrame
    """A row for each run and checkpoint."""
    notes: pl.DataFrame
    """A row for each run and phase, with what the curves do not show."""


def frames_of(cell: Cell, number: int, records: Records) -> Frames:
    """Both frames start with `cell`: the number that stands for the cell's labels."""
    runs, n_phases, n = cell.runs, len(cell.phases), cell.n_checkpoints
    row, note = records["rows"], records["notes"]
    sizes = np.array([phase.n_checkpoints for phase in cell.phases])
    phase = np.repeat(np.arange(n_phases), sizes)
    rows = {
        "cell": np.full(runs * n, number, np.uint32),
        "run": np.repeat(np.arange(runs), n),
        "phase": np.tile(phase, runs),
        "t": np.tile(np.concatenate([each.checkpoints for each in cell.phases]), runs),
        **{name: row[name] for name in _FROM_THE_LOOP},
        "optimal_return": note["optimal_return"][:, phase],
        **{name: records["logged"][..., i] for i, name in enumerate(cell.agent.logs)},
    }
    notes = {
        "cell": np.full(runs * n_phases, number, np.uint32),
        "run": np.repeat(np.arange(runs), n_phases),
        "phase": np.tile(np.arange(n_phases), runs),
        "random_return": note["random_return"],
        "worst_return": note["worst_return"],
        "terminations": np.diff(row["terminations"][:, sizes.cumsum() - 1], axis=1, prepend=0),
        "events": note["events"],
    }
    return Frames(_frame(rows), _frame(notes))


def _frame(columns: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: each.ravel() for name, each in columns.items()}, nan_to_null=True)
