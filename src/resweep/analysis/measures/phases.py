"""What the manifest says of each phase, as a frame to join rows with."""

from collections.abc import Sequence

import polars as pl

from resweep.experiment.manifest import CellEntry

RUN = ["cell", "run"]
PHASE = ["cell", "phase"]
NOTE = ["cell", "phase", "run"]

_SCHEMA = {
    "cell": pl.UInt32,
    **dict.fromkeys(("phase", "start", "length", "every"), pl.Int64),
    **dict.fromkeys(("scored", "gradual", "raises_alarms", "keeps_changing"), pl.Boolean),
    "discount": pl.Float64,
}


def phases_in(frame: pl.DataFrame, cells: Sequence[CellEntry]) -> pl.DataFrame:
    """A row for each phase of the frame's cells. `start` is the time since the run began."""
    rows = []
    for number in frame["cell"].unique(maintain_order=True):
        cell, start, every = cells[number], 0, cells[number].every
        scored, whole = set(cell.scored_phases), (cell.raises_alarms, cell.keeps_changing)
        for place, phase in enumerate(cell.phases):
            own = start, phase.length, every, place in scored, phase.gradual
            rows.append((number, place, *own, *whole, cell.discount))
            start += phase.length
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def with_phases(frame: pl.DataFrame, phases: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The frame's rows in these phases, with some of the phases' columns."""
    return frame.join(phases.select(*PHASE, *columns), on=PHASE, maintain_order="left")


def timed(frame: pl.DataFrame, phases: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """The same, with the `time` since the run began."""
    joined = with_phases(frame, phases, "start", *columns)
    return joined.with_columns(time=pl.col("start") + pl.col("t")).drop("start")
