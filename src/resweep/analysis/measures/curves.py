"""Mean curves with confidence bands: what figures draw and claims read."""

from collections.abc import Sequence

import polars as pl

from resweep.analysis import batches
from resweep.analysis.measures.intervals import t_quantile
from resweep.experiment.manifest import CellEntry

NEAR_SHORTEST = 1.2
LONG_BEFORE = 5
"""Phase 0 is left out of a figure when it is this many times longer than the rest."""

AXIS_NAMES = {
    "return": "return of the greedy policy",
    "share": "share of the optimal return",
    "reward": "training reward so far",
    "online_regret": "online regret so far",
    "steps": "steps per episode",
    "backups": "backups until the path is near the shortest",
}


def mean_curves(rows: pl.DataFrame, quantity: str) -> pl.DataFrame:
    """For each cell, phase and `t`: the `mean` over runs, its band, and the best possible."""
    got, best = pl.col("eval_return"), pl.col("optimal_return")
    episodes, nothing = pl.col("episodes").diff(), pl.lit(None, pl.Float64)
    value, optimal = {
        "return": (got, best),
        "share": (pl.when(best > 0).then(got / best), pl.lit(1.0)),
        "reward": (pl.col("reward"), nothing),
        "steps": (
            pl.when((pl.col("t") > 0) & (episodes > 0)).then(pl.col("steps").diff() / episodes),
            nothing,
        ),
    }.get(quantity, (pl.col(quantity) if quantity in rows.columns else nothing, nothing))
    point = ["cell", "phase", "t"]
    values = rows.select(*point, value=value, optimal=optimal)
    # A long cell is averaged a share of its checkpoints at a time, to spare memory.
    n_shares = 1 + len(rows) // batches.BATCH_ROWS
    share = (rows["t"].hash() % n_shares).cast(pl.UInt16)
    means = (
        _banded(values.filter(share == n).drop_nulls("value"), point, pl.col("optimal").mean())
        for n in range(n_shares)
    )
    return pl.concat(means).sort(point)


def restarted(rows: pl.DataFrame, total: str, *within: str) -> pl.DataFrame:
    """With a running total counted from the first row of each run, or of each part of one."""
    return rows.with_columns(pl.col(total) - pl.col(total).first().over("cell", "run", *within))


def backups_to_solve(rows: pl.DataFrame, cells: Sequence[CellEntry]) -> pl.DataFrame:
    """The book's Example 8.4, in a maze whose goal pays 1. `unsolved` runs are not in the mean.

    A path of L steps returns discount^(L - 1), which turns the limit on length into one on return.
    """
    discount = pl.lit(pl.Series([cell.discount for cell in cells])).gather(pl.col("cell"))
    needed = (pl.col("optimal_return") * discount) ** NEAR_SHORTEST / discount
    solved = pl.when(pl.col("eval_return") >= needed * (1 - 1e-9)).then("backups")
    runs = rows.select("cell", "run", value=solved).group_by("cell", "run", maintain_order=True)
    firsts = runs.agg(pl.col("value").min().cast(pl.Float64))
    return _banded(firsts, ["cell"], pl.col("value").null_count().alias("unsolved"))


def _banded(values: pl.DataFrame, by: list[str], extra: pl.Expr) -> pl.DataFrame:
    value = pl.col("value")
    means = values.group_by(by, maintain_order=True).agg(
        extra, mean=value.mean(), error=value.std() / value.count().sqrt(), n=value.count()
    )
    widths = pl.Series(t_quantile(means["n"].cast(pl.Float64).to_numpy()))
    half = (pl.col("error") * widths).fill_nan(0).fill_null(0)
    return means.with_columns(low=pl.col("mean") - half, high=pl.col("mean") + half).drop(
        "error", "n"
    )


def shows_training_before(cells: Sequence[CellEntry]) -> bool:
    lengths = [[phase.length for phase in cell.phases] for cell in cells]
    return all(first <= LONG_BEFORE * sum(rest) or not any(rest) for first, *rest in lengths)


def timeline(cells: Sequence[CellEntry]) -> pl.DataFrame:
    """The phases to draw, each with its `start` on the x axis, `marked` if a change is there."""
    from_zero, rows = shows_training_before(cells), []
    for number, cell in enumerate(cells):
        shown = (
            [0, *cell.scored_phases] if from_zero and cell.phases[0].length else cell.scored_phases
        )
        start = 0
        for phase in dict.fromkeys(shown):
            rows.append((number, phase, start, start > 0 and cell.phases[phase].change is not None))
            start += cell.phases[phase].length
    schema = {"cell": pl.UInt32, "phase": pl.Int64, "start": pl.Int64, "marked": pl.Boolean}
    return pl.DataFrame(rows, schema, orient="row")
