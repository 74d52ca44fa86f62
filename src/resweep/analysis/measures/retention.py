"""The regret on coming back to a world, beside that on first meeting it."""

import numpy as np
import polars as pl
from polars import col

from resweep.analysis.measures.phases import NOTE, RUN, timed
from resweep.engine.records import Floats
from resweep.experiment.rows import Frames

_SIDES = ("regret_at_first", "regret_on_return")


def stays_in(frames: Frames, phases: pl.DataFrame) -> pl.DataFrame:
    """A row for each stretch of a run in one `world`: its `time`, its `end` and its first phase.

    A stretch under a gradual change is `gradual`, and apart from those around it.
    """
    moment = [*NOTE, "t", "world"]
    starts = frames.rows.filter(col("t") == 0).select(moment)
    moments = pl.concat([starts, frames.changes.filter(col("t") > 0).select(moment)])
    return (
        timed(moments, phases, "length", "gradual")
        .filter(col("t") < col("length"))
        .drop_nulls("world")
        .sort(*RUN, "time")
        .with_columns(last=(col("time") - col("t") + col("length")).max().over(RUN))
        .filter(pl.struct(*RUN, "world", "gradual").rle_id().diff().fill_null(1) > 0)
        .select(
            *NOTE,
            *("world", "gradual", "time"),
            end=col("time").shift(-1).over(RUN).fill_null(col("last")),
        )
    )


def regrets_on_return(frames: Frames, phases: pl.DataFrame) -> pl.DataFrame:
    """A row for each note, with the sums over the returns that begin in its phase.

    Each return is compared with the first stay in its world, for as long as the shorter lasts.
    """
    notes, phases = frames.notes.select(NOTE), phases.filter("keeps_changing")
    nothing = notes.with_columns(**dict.fromkeys(_SIDES, pl.lit(None, pl.Float64)))
    if phases.is_empty():
        return nothing
    length, world = col("end") - col("time"), [*RUN, "world"]
    returns = (
        stays_in(frames, phases)
        .filter(~col("gradual"))
        .with_columns(
            first=col("time").first().over(world),
            span=pl.min_horizontal(length, length.first().over(world)),
        )
        .filter(col("time") > col("first"))
    )
    if returns.is_empty():
        return nothing

    # The runs are laid end to end on one axis, so that one interpolation serves them all.
    known = [*NOTE, "t", "online_regret"]
    points = timed(pl.concat([frames.rows.select(known), frames.changes.select(known)]), phases)
    room = col("time") + 1
    offsets = points.group_by(RUN).agg(pl.max("time")).select(*RUN, offset=room.cum_sum() - room)
    points = points.join(offsets, on=RUN).with_columns(x=col("offset") + col("time")).sort("x")
    returns = returns.join(offsets, on=RUN, maintain_order="left")

    def regret_from(start: str) -> Floats:
        begins = returns["offset"] + returns[start]
        ends = np.stack([begins, begins + returns["span"]])
        before, after = np.interp(ends, points["x"], points["online_regret"])
        return np.asarray(after - before)

    sides = dict(zip(_SIDES, map(regret_from, ("first", "time")), strict=True))
    sums = returns.with_columns(**sides).group_by(NOTE).agg(pl.sum(*_SIDES))
    return notes.join(sums, on=NOTE, how="left", maintain_order="left")
