"""Testing an experiment's claims against its mean curves."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial

import numpy as np
import polars as pl

from resweep.analysis.batches import Batches
from resweep.analysis.measures.curves import backups_to_solve, mean_curves, restarted
from resweep.engine.records import Floats
from resweep.experiment.manifest import CellEntry
from resweep.experiment.matching import matches
from resweep.experiment.settings import Claim, Measure

_BOUNDS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
_TAKES: dict[str, Callable[[Floats], float]] = {
    "mean": np.mean,
    "min": np.min,
    "max": np.max,
    "first": operator.itemgetter(0),
    "last": operator.itemgetter(-1),
}


def judge_claims(
    name: str, claims: Sequence[Claim], rows: Batches, cells: Sequence[CellEntry]
) -> pl.DataFrame:
    """A row for each claim. One that these cells cannot answer has no value and no verdict."""
    last_phase = pl.Series([cell.scored_phases[-1] for cell in cells])
    automatic = "return" if any(cell.evaluated for cell in cells) else "reward"

    @cache
    def curves(quantity: str) -> Batches:
        if quantity == "backups":
            means = (backups_to_solve(batch, cells).with_columns(t=0) for batch in rows)
        else:
            is_total = quantity == "online_regret"
            batches = (restarted(each, quantity, "phase") if is_total else each for each in rows)
            every = map(partial(mean_curves, quantity=quantity), batches)
            means = (each.filter(each["phase"] == last_phase[each["cell"]]) for each in every)
        return Batches(each.select("cell", "t", "mean").drop_nulls() for each in means)

    def read(measure: Measure) -> float:
        means = curves(automatic if measure.of == "auto" else measure.of)
        within = pl.col("t").is_between(*(measure.span or (0, math.inf)))
        found = (i for i, c in enumerate(cells) if matches(measure.where, c.labels, c.config))
        return _take(measure.take, (means.of_cell(i).filter(within) for i in found))

    table = []
    for claim in claims:
        value = read(claim.value) - (read(claim.minus) if claim.minus else 0)
        value /= (read(claim.over) or math.nan) if claim.over else 1
        limits = ((test, getattr(claim, key)) for key, test in _BOUNDS.items())
        holds = all(test(value, limit) for test, limit in limits if limit is not None)
        table.append((name, claim.claim, value, None if math.isnan(value) else holds))
    schema = {"figure": pl.String, "claim": pl.String, "value": pl.Float64, "holds": pl.Boolean}
    return pl.DataFrame(table, schema, orient="row").fill_nan(None)


def _take(take: str, curves: Iterable[pl.DataFrame]) -> float:
    """One number from the cells' curves, in which every cell weighs the same.

    Curves with the same checkpoints are averaged before the number is read; others afterwards.
    It is NaN if there is no cell, or if one has nothing to read.
    """
    sums: dict[int, tuple[Floats | float, int]] = {}
    for curve in curves:
        if curve.is_empty():
            return math.nan
        checkpoints = hash(curve["t"].to_numpy().tobytes())
        total, count = sums.get(checkpoints, (0.0, 0))
        sums[checkpoints] = total + curve["mean"].to_numpy(), count + 1
    n_cells = sum(count for _, count in sums.values())
    taken = sum(float(_TAKES[take](np.asarray(total))) for total, _ in sums.values())
    return taken / n_cells if n_cells else math.nan
