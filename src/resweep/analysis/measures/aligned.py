"""Curves against the time since a change, averaged over the changes."""

import polars as pl
from polars import col

from resweep.analysis.batches import pieces
from resweep.analysis.measures.curves import Curve, banded
from resweep.analysis.measures.phases import NOTE, RUN, timed
from resweep.experiment.rows import Frames

LEAD_IN = 0.25
"""How much is shown before the change, as a share of what is shown after it."""
RAREST = 0.05
"""A point is left out if it has a smaller share of the checkpoints that the fullest has."""


def aligned_curves(frames: Frames, phases: pl.DataFrame, curve: Curve, bins: int) -> pl.DataFrame:
    """For each cell: `x`, `mean`, its band and `optimal`, on each `side` of the change.

    A point is the mean of the checkpoints that lie about so long after the latest change, or
    before the next. Each run is averaged first. It reaches as far as a stay lasts on average.
    """
    changes = timed(frames.changes.select(*NOTE, "t"), phases).filter(col("time") > 0)
    trained = (
        phases.filter(col("phase") > 0).group_by("cell").agg(pl.sum("length"), pl.max("every"))
    )
    runs = frames.notes.group_by("cell").agg(runs=pl.n_unique("run"))
    reaches = (
        changes.group_by("cell")
        .len()
        .join(trained, on="cell")
        .join(runs, on="cell")
        .with_columns(reach=pl.min_horizontal("length", col("length") * col("runs") / col("len")))
        # With whole intervals between checkpoints, every stay is in every bin that it reaches.
        .select("cell", "reach", width=(col("reach") / bins / col("every")).ceil() * col("every"))
    )
    point, shown = ["cell", "side", "bin"], pl.when(col("side") == 0).then(LEAD_IN).otherwise(1)
    by_run = pl.concat(
        _lags(piece, phases, curve)
        .join(reaches, on="cell", maintain_order="left")
        .with_columns(bin=(col("x").abs() / col("width")).ceil())
        .filter(col("bin") <= (shown * col("reach") / col("width")).ceil())
        .group_by(*point, "run", maintain_order=True)
        .agg(pl.len(), pl.mean("x", "value", "optimal"))
        for piece in pieces(frames)
    )
    means = banded(by_run, point, pl.sum("len"), pl.mean("x", "optimal")).sort("cell", "side", "x")
    return means.filter(col("len") >= RAREST * col("len").max().over("cell"))


def _lags(frames: Frames, phases: pl.DataFrame, curve: Curve) -> pl.DataFrame:
    """Each checkpoint twice: `x` after the latest change, and `x` before the next, if any."""
    # A phase's last checkpoint has the same time as the next one's first, but comes before it.
    order = (col("time") + col("phase")).alias("order")
    switching = frames.changes.filter(col("t") > 0)["cell"].unique().to_list()
    values = frames.rows.select(*NOTE, "t", value=curve.value, optimal=curve.optimal)
    if not curve.of_phase:  # no jump comes at a phase's end, so only its last stay is seen there
        is_last = col("t") == col("t").max().over(NOTE)
        values = values.filter(~(is_last & col("cell").is_in(switching)))
    points = timed(values.cast({"value": pl.Float64}), phases).with_columns(order)
    changes = timed(frames.changes, phases).filter(col("time") > 0).with_columns(order)
    if curve.of_phase:  # online regret is on record at every change, too
        exact = changes.with_columns(value="online_regret", optimal=curve.optimal)
        exact = exact.select(points.columns)
        both = [points, exact, exact.with_columns(col("order") - 0.5)]
        points = pl.concat(both, how="vertical_relaxed").unique([*RUN, "order"]).sort(*RUN, "order")
        changes = changes.cast({"order": pl.Float64})
    marks = changes.select(*RUN, "order", since="time", origin="online_regret")
    value = col("value") - col("origin") if curve.of_phase else col("value")
    sides = (
        points.join_asof(
            marks,
            on="order",
            by=RUN,
            strategy="backward" if side else "forward",
            allow_exact_matches=bool(side),
            check_sortedness=False,
        ).select(*RUN, "optimal", value=value, side=side, x=col("time") - col("since"))
        for side in (0, 1)
    )
    # Only a phase's own change has a checkpoint just before it, which cannot speak for the others.
    is_odd = (col("side") == 0) & (col("x") == 0) & (curve.of_phase | col("cell").is_in(switching))
    return pl.concat(sides).drop_nulls(["x", "value"]).filter(~is_odd)
