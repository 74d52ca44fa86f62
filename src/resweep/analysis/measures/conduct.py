"""What stands beside a competitor's rank: its alarms, and the CPU time of its training."""

from collections.abc import Iterable, Sequence

import polars as pl
from polars import col

from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import CPU, UNITS

COSTS = pl.Schema({"cell": pl.UInt32(), "steps": pl.Int64(), "cpu_seconds": pl.Float64()})
"""Totals over a cell's runs. Timings never repeat, so they are kept apart from all other rows."""
PER_STEP = (pl.when(col("steps") > 0).then(1e6 * col("cpu_seconds") / col("steps"))).alias(CPU)


def alarm_totals(scores: Iterable[pl.DataFrame], cells: Sequence[CellEntry]) -> pl.DataFrame:
    """A row for each cell, over all phases of the runs whose alarms were measured."""
    totals = pl.concat(
        batch.drop_nulls("alarms")
        .group_by("cell", maintain_order=True)
        .agg(
            pl.sum("alarms", "detected_changes", "missed_changes"),
            runs=col("run").n_unique(),
            delays=(col("detection_delay") * col("detected_changes")).sum(),
        )
        for batch in scores
    )
    unchanged = pl.Series([not cell.meets_a_change for cell in cells])
    units = pl.Series([cell.unit for cell in cells])
    return totals.with_columns(unchanged=unchanged[totals["cell"]], unit=units[totals["cell"]])


def conduct(counted: pl.DataFrame, alarms: pl.DataFrame, costs: pl.DataFrame) -> pl.DataFrame:
    """A row for each competitor, from the totals of the `counted` cells."""

    def share(part: pl.Expr, whole: pl.Expr) -> pl.Expr:
        return pl.when(whole.sum() > 0).then(part.sum() / whole.sum())

    def delay_in(unit: str) -> pl.Expr:
        counts = col("unit") == unit
        return share(col("delays") * counts, detected * counts).alias(f"delay_in_{unit}")

    detected, unchanged = col("detected_changes"), col("unchanged")
    return (
        counted.join(alarms, on="cell", how="left", maintain_order="left")
        .join(costs, on="cell", how="left", maintain_order="left")
        .group_by("competitor", maintain_order=True)
        .agg(
            share(1e6 * col("cpu_seconds"), col("steps")).alias(CPU),
            *map(delay_in, UNITS),
            alarms_per_run=share(col("alarms"), col("runs")),
            false_alarms_unchanged=share(col("alarms") * unchanged, col("runs") * unchanged),
            share_detected=share(detected, detected + col("missed_changes")),
        )
    )
