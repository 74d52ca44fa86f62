"""breakdown.csv: each ranking again in parts of a study, with each ratio to the best rival."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from polars import col

from resweep.analysis import labels
from resweep.analysis.measures.intervals import resample_sums
from resweep.analysis.measures.losses import Losses
from resweep.analysis.measures.ranking import DIGITS, weighted
from resweep.analysis.measures.rankings import Ranking
from resweep.analysis.measures.samples import Lineup
from resweep.engine.records import Floats, Ints
from resweep.experiment.manifest import CellEntry
from resweep.experiment.matching import options_of
from resweep.experiment.quantities import Text
from resweep.experiment.settings import WHOLE, Stats

_UNBOUNDED = 1e12
"""Stands for a ratio to a mean that is not positive."""
_SLICE = dict.fromkeys(("ranking", "part", "by", "value"), pl.String)
_STANDING = {
    "competitor": pl.String,
    "rank": pl.Int64,
    **dict.fromkeys(("mean", "mean_low", "mean_high"), pl.Float64),
    "best_other": pl.String,
    **dict.fromkeys(("ratio", "ratio_low", "ratio_high"), pl.Float64),
    **dict.fromkeys(("groups", "n_runs"), pl.Int64),
}


class Slice(NamedTuple):
    """The settings of a part that have this `value` of the key `by`; with no key, all of them."""

    part: str
    by: str | None
    value: str | None
    settings: list[str]


def slices_of(cells: Sequence[CellEntry], stats: Stats) -> Iterator[Slice]:
    settings = {labels.setting(cell, labels.REPEATS): cell for cell in cells}
    known = {name: options_of(cell.config) | cell.labels for name, cell in settings.items()}
    parts: dict[str, list[Text]] = {WHOLE: ["*"], **stats.parts}
    for part, patterns in parts.items():
        members = [
            name
            for name, values in known.items()
            if any(fnmatchcase(values.get("case", ""), str(each)) for each in patterns)
        ]
        yield Slice(part, None, None, members)
        for key in dict.fromkeys(stats.by):
            by_value = defaultdict(list)
            for name in (name for name in members if key in known[name]):
                by_value[str(known[name][key])].append(name)
            yield from (Slice(part, key, *each) for each in by_value.items())


def break_down(rankings: Sequence[Ranking], slices: Sequence[Slice]) -> pl.DataFrame:
    """A row for each ranking, slice and competitor. Within a slice, the best comes first."""
    tables = (table for ranking in rankings for table in _tables(ranking, slices))
    return pl.concat([pl.DataFrame(schema=_SLICE | _STANDING), *tables], rechunk=True)


def _tables(ranking: Ranking, slices: Sequence[Slice]) -> Iterator[pl.DataFrame]:
    shared = set(ranking.losses.shared)
    standings = cache(lambda settings: _standings(ranking.losses, settings))
    for *names, settings in slices:
        if counted := tuple(each for each in settings if each in shared):
            heads = zip(_SLICE, (ranking.name, *names), strict=True)
            columns = (pl.lit(value, pl.String).alias(key) for key, value in heads)
            yield standings(counted).select(*columns, pl.all())


def _standings(losses: Losses, settings: Sequence[str]) -> pl.DataFrame:
    """All competitors are resampled together, so their runs stay paired.

    A ratio's interval spans two: with the rival that was best, and with the best of each resample.
    Where several rivals are close, either alone would miss the truth too often.
    """
    grouped = losses.grouped(settings)
    terms = [list(weighted(groups)) for groups in grouped.values()]
    lineup = Lineup([sample for own in terms for _, sample in own])
    shares = np.array(
        [
            sum(weight / len(each.runs) * lineup.spread(each) for weight, each in own)
            for own in terms
        ]
    )

    means = shares.sum(axis=-1).round(DIGITS)
    rivals = _rivals(means)

    def means_and_ratios(sums: Floats) -> Floats:
        loss = sums.round(DIGITS)
        ours = losses.sign * loss
        theirs = np.stack([ours[rivals], np.take_along_axis(ours, _rivals(loss), 0)])
        ratios = np.divide(ours, theirs, out=np.full_like(theirs, _UNBOUNDED), where=theirs > 0)
        return np.stack([ours, *ratios])

    mean, ratio, _ = means_and_ratios(means)
    low, high = resample_sums(means_and_ratios, shares, lineup.strata, lineup.fewest)
    least, most = low[1:].min(axis=0), high[1:].max(axis=0)
    names, has_rivals = pl.Series(list(grouped)), len(grouped) > 1
    is_known = has_rivals & (ratio < _UNBOUNDED)
    is_bounded = is_known & (most < _UNBOUNDED**0.5)
    columns = {
        "competitor": names,
        "rank": pl.Series(losses.sign * mean).rank("min"),
        **{"mean": mean + 0.0, "mean_low": low[0], "mean_high": high[0]},
        "best_other": names[rivals] if has_rivals else None,
        "ratio": np.where(is_known, ratio, np.nan),
        "ratio_low": np.where(is_bounded, least, np.nan),
        "ratio_high": np.where(is_bounded, most, np.nan),
        "groups": len(next(iter(grouped.values()))),
        "n_runs": [min(len(sample.runs) for _, sample in own) for own in terms],
    }
    table = pl.DataFrame(columns).cast(pl.Schema(_STANDING)).fill_nan(None)
    return table.sort(col("rank"), maintain_order=True)


def _rivals(loss: Floats) -> Ints:
    """For each competitor along the first axis, the place of the best of the others."""
    order = np.argsort(loss, axis=0, kind="stable")
    is_best = np.indices(loss.shape)[0] == order[0]
    return np.where(is_best, order[min(1, len(loss) - 1)], order[0])
