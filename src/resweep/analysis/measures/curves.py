"""Mean curves with confidence bands: what figures draw and claims read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from resweep.analysis import batches
from resweep.analysis.measures.intervals import t_quantile
from resweep.analysis.measures.phases import NOTE, with_phases
from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import BEST, label_of_column

LONG_BEFORE = 5
"""Phase 0 is left out of a figure when it is this many times longer than the rest."""


class Curve(NamedTuple):
    """A quantity that a run has at each checkpoint."""

    label: str
    value: pl.Expr
    optimal: pl.Expr = pl.lit(None, pl.Float64)
    is_total: bool = False
    """Whether it is a running total, in the column of its own name."""
    of_phase: bool = False
    """Whether a claim counts that total from the start of its phase."""


_GOT, _EPISODES = col("eval_return"), col("episodes").diff()
_CURVES = {
    "return": Curve("return of the greedy policy", _GOT, BEST),
    "share": Curve("share of the optimal return", pl.when(BEST > 0).then(_GOT / BEST), pl.lit(1.0)),
    "regret": Curve("regret of the greedy policy", BEST - _GOT),
    "reward": Curve("training reward so far", col("reward"), is_total=True),
    "online_regret": Curve(
        "online regret so far", col("online_regret"), is_total=True, of_phase=True
    ),
    "steps": Curve(
        "steps per episode",
        pl.when((col("t") > 0) & (_EPISODES > 0)).then(col("steps").diff() / _EPISODES),
    ),
}


def curves_of(cells: Sequence[CellEntry]) -> dict[str, Curve]:
    """By name, with the cells' goals and logged numbers."""
    names = (name for cell in cells if not cell.failure for name in cell.logs)
    return _CURVES | {name: Curve(label_of_column(name), col(name)) for name in names}


def mean_curves(rows: pl.DataFrame, curve: Curve) -> pl.DataFrame:
    """For each cell, phase and `t`: the `mean` over runs, its band, and the best possible."""
    point = ["cell", "phase", "t"]
    values = rows.select(*point, value=curve.value, optimal=curve.optimal)
    # A long cell is averaged a share of its checkpoints at a time, to spare memory.
    n_shares = 1 + len(rows) // batches.BATCH_ROWS
    share = (rows["t"].hash() % n_shares).cast(pl.UInt16)
    means = (
        banded(values.filter(share == n).drop_nulls("value"), point, pl.mean("optimal"))
        for n in range(n_shares)
    )
    return pl.concat(means).sort(point)


def windowed_curves(rows: pl.DataFrame, curve: Curve, phases: pl.DataFrame) -> pl.DataFrame:
    """The same, but each run is first averaged over each window of time, around `x`.

    `phases` has each one's `start` and `window`. No window reaches across the end of phase 0.
    """
    origin = pl.when(col("phase") > 0).then(
        col("start").filter(col("phase") > 0).min().over("cell")
    )
    phases = phases.with_columns(origin=origin.otherwise(0))
    values = rows.select(*NOTE, "t", value=curve.value, optimal=curve.optimal)
    # A phase's last checkpoint belongs to the window that it ends.
    is_last = (col("t") > 0) & (col("t").shift(-1, fill_value=0) == 0)
    window = ["cell", "later", "place"]
    by_run = (
        with_phases(values.with_columns(is_last=is_last), phases, "start", "origin", "window")
        .drop_nulls("value")
        .with_columns(x=col("start") + col("t"), later=col("phase") > 0)
        .with_columns(place=(col("x") - col("origin") - col("is_last")) // col("window"))
        .group_by(*window, "run", maintain_order=True)
        .agg(pl.first("phase"), pl.mean("x", "value", "optimal"))
    )
    return banded(by_run, window, pl.first("phase"), pl.mean("x", "optimal")).sort(window)


def restarted(rows: pl.DataFrame, total: str) -> pl.DataFrame:
    """With a running total counted from each run's first row."""
    return rows.with_columns(col(total) - col(total).first().over("cell", "run"))


def banded(values: pl.DataFrame, by: list[str], *extra: pl.Expr) -> pl.DataFrame:
    """Each group's `mean` of `value`, with the `low` and `high` end of its t interval."""
    value = pl.col("value")
    means = values.group_by(by, maintain_order=True).agg(
        *extra, mean=value.mean(), error=value.std() / value.count().sqrt(), n=value.count()
    )
    counts, places = np.unique(means["n"].to_numpy(), return_inverse=True)
    widths = pl.Series(t_quantile(counts.astype(float))[places])
    half = (pl.col("error") * widths).fill_nan(0).fill_null(0)
    return means.with_columns(low=pl.col("mean") - half, high=pl.col("mean") + half).drop(
        "error", "n"
    )


def shows_training_before(cells: Sequence[CellEntry]) -> bool:
    lengths = [[phase.length for phase in cell.phases] for cell in cells]
    return all(first <= LONG_BEFORE * sum(rest) or not any(rest) for first, *rest in lengths)


def shown_phases(cells: Sequence[CellEntry]) -> pl.DataFrame:
    """The phases to draw, each with its `start` on the x axis, `marked` if a change is there."""
    from_zero, rows = shows_training_before(cells), []
    for number, cell in enumerate(cells):
        shown = [0] * bool(from_zero and cell.phases[0].length) + cell.reported_phases
        start = 0
        for phase in dict.fromkeys(shown):
            own = cell.phases[phase]
            rows.append((number, phase, start, bool(start and own.change and not own.jumps)))
            start += own.length
    schema = {"cell": pl.UInt32, "phase": pl.Int64, "start": pl.Int64, "marked": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")
