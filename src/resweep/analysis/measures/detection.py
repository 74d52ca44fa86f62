"""Alarms, held against the changes that a run met."""

import polars as pl
from polars import col

from resweep.analysis.measures.phases import NOTE, RUN, timed, with_phases
from resweep.experiment.manifest import ALARM
from resweep.experiment.rows import Frames

DETECTION = ("alarms", "detected_changes", "missed_changes", "false_alarms", "detection_delay")


def detection(frames: Frames, phases: pl.DataFrame) -> pl.DataFrame:
    """A row for each note. It is null if the agent has no alarms, or if events were lost.

    The first alarm since a change detects it, even in a later phase. Any other alarm is false,
    except under a gradual change, where there is always something to be alarmed about.
    """
    phases = phases.filter("raises_alarms")
    if phases.is_empty():
        return frames.notes.select(*NOTE, **dict.fromkeys(DETECTION, pl.lit(None, pl.Float64)))
    complete = (col("events") == col("events_kept")).fill_null(False).all().over(RUN)
    notes = with_phases(frames.notes.filter(complete), phases, "start", "length", "gradual")

    # A change before the first step is none that an agent could notice.
    changes = timed(frames.changes, phases).filter(col("time") > 0)
    drifts = notes.filter("gradual", col("length") > 0)
    causes = pl.concat(
        [
            changes.select(*NOTE, since="time", sudden=True),
            drifts.select(*NOTE, since="start", sudden=False),
        ]
    ).unique([*RUN, "since"], keep="first")
    is_alarm = col("event").str.to_lowercase().str.starts_with(ALARM)
    alarms = (
        timed(frames.events.filter(is_alarm), phases)
        .join_asof(
            causes.select(*RUN, "since").sort(*RUN, "since"),
            left_on="time",
            right_on="since",
            by=RUN,
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .with_columns(
            true=col("since").is_not_null() & pl.struct(*RUN, "since").is_first_distinct()
        )
    )

    delays = alarms.filter("true").select(*RUN, "since", delay=col("time") - col("since"))
    by_change = (
        causes.filter("sudden")
        .join(delays, on=[*RUN, "since"], how="left")
        .group_by(NOTE)
        .agg(detected=col("delay").count(), missed=col("delay").null_count(), delay=pl.sum("delay"))
    )
    by_alarm = alarms.group_by(NOTE).agg(alarms=pl.len(), false=col("true").not_().sum())
    judged = ~col("gradual") | col("detected").is_not_null()
    found = (
        notes.join(by_change, on=NOTE, how="left")
        .join(by_alarm, on=NOTE, how="left")
        .select(
            *NOTE,
            alarms=col("alarms").fill_null(0),
            detected_changes=pl.when(judged).then(col("detected").fill_null(0)),
            missed_changes=pl.when(judged).then(col("missed").fill_null(0)),
            false_alarms=pl.when(~col("gradual")).then(col("false").fill_null(0)),
            detection_delay=pl.when(col("detected") > 0).then(col("delay") / col("detected")),
        )
        .cast(dict.fromkeys(DETECTION, pl.Float64))
    )
    return frames.notes.select(NOTE).join(found, on=NOTE, how="left", maintain_order="left")
