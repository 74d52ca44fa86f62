"""Testing an experiment's claims against its mean curves and its summaries."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np
import polars as pl

from resweep.analysis.batches import Batches
from resweep.analysis.measures.curves import curves_of, mean_curves, restarted
from resweep.engine.records import Floats
from resweep.experiment.manifest import CellEntry
from resweep.experiment.matching import matches
from resweep.experiment.quantities import TUNED_FOR
from resweep.experiment.settings import Claim, Measure

Phase = int | str | None
"""A claim's: a number, `all`, or None for each cell's last that is scored."""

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
    name: str,
    claims: Sequence[Claim],
    rows: Batches,
    cells: Sequence[CellEntry],
    summary_of: Callable[[Phase], pl.DataFrame],
) -> pl.DataFrame:
    """A row for each claim. One that these cells cannot answer has no value and no verdict.

    `summary_of` gives a row for each cell that has the phase.
    """
    last_phase = pl.Series([cell.scored_phases[-1] for cell in cells])
    automatic = "return" if any(cell.evaluated for cell in cells) else "reward"
    quantities, summary_of = curves_of(cells), cache(summary_of)

    @cache
    def curves(quantity: str, phase: Phase) -> Batches:
        def means(batch: pl.DataFrame) -> pl.DataFrame:
            own = batch.filter(phase=last_phase[batch["cell"]] if phase is None else phase)
            own = restarted(own, quantity) if quantities[quantity].of_phase else own
            return mean_curves(own, quantities[quantity]).select("cell", "t", "mean").drop_nulls()

        return Batches(map(means, rows))

    def read(measure: Measure) -> float:
        found = [i for i, c in enumerate(cells) if matches(measure.where, c.labels, c.config)]
        quantity = automatic if measure.of == "auto" else measure.of
        if TUNED_FOR not in measure.where:
            found = [i for i in found if cells[i].serves(quantity)]
        if quantity in quantities and measure.phase != "all":
            means = curves(quantity, measure.phase)
            within = pl.col("t").is_between(*(measure.span or (0, math.inf)))
            take = measure.take or ("last" if quantities[quantity].of_phase else "mean")
            return _take(take, (means.of_cell(i).filter(within) for i in found))
        own = summary_of(measure.phase).filter(pl.col("cell").is_in(found))
        if quantity not in own or not 0 < own[quantity].count() == len(found):
            return math.nan
        return float(own[quantity].to_numpy().mean())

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
