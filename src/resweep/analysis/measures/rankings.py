"""Several rankings of the same competitors, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl
from polars import col

from resweep.analysis.measures.comparisons import ALL, compare
from resweep.analysis.measures.losses import Losses
from resweep.analysis.measures.ranking import rank
from resweep.experiment.measures import RANKINGS

_PAIR = ["setting", "better", "worse"]
_MEANS = ("mean", "mean_low", "mean_high")
_GAPS = ("difference", "difference_low", "difference_high", "p_holm")


@dataclass(frozen=True)
class Ranking:
    losses: Losses
    label: str
    """Its measure, in words."""

    @property
    def name(self) -> str:
        """`greedy`, `online`, or its measure's."""
        names = {measure: name for name, measure in RANKINGS.items()}
        return names.get(self.losses.measure, self.losses.measure)

    @cached_property
    def table(self) -> pl.DataFrame:
        """Best first. Equal means share a `rank`."""
        place = col("mean").rank("min", descending=self.losses.sign < 0).cast(pl.Int64)
        return rank(self.losses).with_columns(rank=place)

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        return compare(self.losses)

    @property
    def overall(self) -> pl.DataFrame:
        """The comparisons over all the settings that count."""
        is_pooled = len(self.losses.samples) > 1
        return self.comparisons.filter(setting=ALL) if is_pooled else self.comparisons


def side_by_side(rankings: Sequence[Ranking]) -> pl.DataFrame:
    """ranking.csv: the first ranking, and each competitor's place in the greedy and the online."""
    table = rankings[0].table
    for name in RANKINGS:
        own = next((each.table for each in rankings if each.name == name), table.clear())
        columns = own.select("competitor", col("rank", *_MEANS).name.prefix(f"{name}_"))
        table = table.join(columns, on="competitor", how="left", maintain_order="left")
    return table


def pair_by_pair(rankings: Sequence[Ranking]) -> pl.DataFrame:
    """comparisons.csv: the first ranking's pairs, with their greedy and online differences.

    A competitor that the first ranking lacks gets its pairs from the online one.
    """
    table, ranked = rankings[0].comparisons, list(rankings[0].losses.ranked)
    is_new = ~(col("better").is_in(ranked) & col("worse").is_in(ranked))
    more = (each.comparisons.filter(is_new) for each in rankings[1:] if each.name == "online")
    table = pl.concat([table, *more])
    for name in RANKINGS:
        own = next((each.comparisons for each in rankings if each.name == name), table.clear())
        columns = either_way(own).select(*_PAIR, col(*_GAPS).name.prefix(f"{name}_"))
        table = table.join(columns, on=_PAIR, how="left", maintain_order="left")
    return table


def either_way(comparisons: pl.DataFrame) -> pl.DataFrame:
    """Each pair in both orders. A negative difference says that `worse` is the better one."""
    reversed_ = comparisons.with_columns(
        better="worse",
        worse="better",
        difference=0 - col("difference"),
        difference_low=0 - col("difference_high"),
        difference_high=0 - col("difference_low"),
    )
    return pl.concat([comparisons, reversed_])
