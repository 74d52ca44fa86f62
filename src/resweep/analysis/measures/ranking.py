"""The competitors in order, across all the settings that they share."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from resweep.analysis.measures.intervals import counts_of, resample
from resweep.analysis.measures.losses import Losses
from resweep.analysis.measures.samples import Lineup, Sample
from resweep.engine.records import Floats, Ints

Groups = list[list[Sample]]
"""One competitor's samples: for each group, one for each of its settings."""

DIGITS = 12
"""Losses that agree to so many decimals tie."""

_NUMBERS = [name + end for name in ("mean", "iqm") for end in ("", "_low", "_high")]
_SCHEMA = {
    "competitor": pl.String,
    "measure": pl.String,
    "groups": pl.Int64,
    "n_runs": pl.Int64,
    **dict.fromkeys(_NUMBERS, pl.Float64),
    "settings_left_out": pl.Int64,
    "left_out": pl.String,
}


def rank(losses: Losses) -> pl.DataFrame:
    """Each competitor's mean and interquartile mean, best mean first; last, those with none."""
    grouped = losses.grouped(losses.shared)
    rows = [
        {
            "competitor": name,
            "measure": losses.measure,
            **(_averages(grouped[name]) if name in grouped else {"groups": 0, "n_runs": 0}),
            "settings_left_out": len(left_out),
            "left_out": "; ".join(left_out) or None,
        }
        for name, left_out in losses.left_out.items()
    ]
    frame = pl.DataFrame(rows, _SCHEMA).fill_nan(None).with_columns(pl.col(_NUMBERS).round(DIGITS))
    frame = frame.sort("mean", nulls_last=True, maintain_order=True)
    if losses.sign > 0:
        return frame
    mirrored = {"": "", "_low": "_high", "_high": "_low"}.items()
    return frame.with_columns(
        (0 - pl.col(name + other)).alias(name + end)
        for name in ("mean", "iqm")
        for end, other in mirrored
    )


def weighted(groups: Groups) -> Iterator[tuple[float, Sample]]:
    """Each sample with its share of the mean. Groups weigh the same, as do a group's settings."""
    return ((1 / (len(groups) * len(group)), sample) for group in groups for sample in group)


def mean_loss(groups: Groups) -> float:
    return sum(weight * float(sample.values.mean()) for weight, sample in weighted(groups))


def blend(group: list[Sample]) -> tuple[Sample, Floats]:
    """Each run's mean over a group's settings, and its share of the group's mean."""
    runs, places = np.unique(np.concatenate([each.runs for each in group]), return_inverse=True)
    sizes = np.array([len(each.runs) for each in group])
    shares = np.repeat(1 / (len(group) * sizes), sizes)
    totals = np.bincount(places, shares * np.concatenate([each.values for each in group]))
    weights = np.bincount(places, shares).astype(np.float64)
    return Sample(runs, totals / weights), weights


def _averages(groups: Groups) -> dict[str, Any]:
    """The mean and the interquartile mean over groups and runs together, with their intervals."""
    lineup = Lineup([sample for group in groups for sample in group])
    blends, shares = zip(*map(blend, groups), strict=True)
    values = np.concatenate([each.values for each in blends])
    order = np.argsort(values)
    values, weights = values[order], np.concatenate(shares)[order] / len(groups)
    places = np.concatenate([lineup.places(each) for each in blends])[order]
    cut = (len(values) // 4) / len(values)  # with equal weights, as SciPy's trim_mean cuts

    def both(drawn: Ints) -> Floats:
        whole = counts_of(drawn)[..., places] * weights
        middle = np.diff(whole.cumsum(axis=-1).clip(cut, 1 - cut), prepend=cut) / (1 - 2 * cut)
        return np.stack([(each * values).sum(axis=-1) for each in (whole, middle)])

    interval = resample(both, lineup.strata, lineup.fewest, len(values))
    numbers = np.stack([both(np.arange(lineup.size)), *interval], axis=1).ravel().tolist()
    counts = {"groups": len(groups), "n_runs": lineup.fewest}
    return counts | dict(zip(_NUMBERS, numbers, strict=True))
