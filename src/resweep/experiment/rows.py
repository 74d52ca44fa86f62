"""From the store's records to frames."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from resweep.engine.events import EVENT
from resweep.engine.loop import ROW
from resweep.engine.records import Ints
from resweep.experiment.cell import Cell
from resweep.experiment.quantities import GOAL
from resweep.experiment.record import CHANGE, NOTE, Runs

_FROM_THE_LOOP = [name for name in ROW.names or () if name != "terminations"]
"""Terminations are given once for each phase, in the notes."""
COLUMNS = ("run", "phase", "t", *_FROM_THE_LOOP)
"""What all rows have besides their cell. Any other column is a goal's share or a logged number."""

Costs = dict[int, tuple[int, float]]
"""By a cell's number: what `cost_of` gives."""


class Frames(NamedTuple):
    rows: pl.DataFrame
    """A row for each run and checkpoint."""
    notes: pl.DataFrame
    """A row for each run and phase, with what the curves do not show."""
    changes: pl.DataFrame
    """A row for each sudden change that a run met."""
    events: pl.DataFrame
    """A row for each event that an agent reported."""


def frames_of(cell: Cell, number: int, stored: Runs) -> Frames:
    """Each frame starts with `cell`: the number that stands for the cell's labels."""
    records = stored.records
    runs, n_phases, n = cell.runs, len(cell.phases), cell.n_checkpoints
    row, note = records["rows"], records["notes"]
    sizes = np.array([phase.n_checkpoints for phase in cell.phases])
    phase = np.repeat(np.arange(n_phases), sizes)
    rows = {
        "cell": np.full(runs * n, number, np.uint32),
        "run": np.repeat(np.arange(runs), n),
        "phase": np.tile(phase, runs),
        "t": np.tile(np.concatenate([each.checkpoints for each in cell.phases]), runs),
        **{name: row[name] for name in _FROM_THE_LOOP},
        **{GOAL + goal: records["goals"][..., i] for i, goal in enumerate(cell.worlds.goals)},
        **{name: records["logged"][..., i] for i, name in enumerate(cell.agent.logs)},
    }
    notes: dict[str, Any] = {
        "cell": np.full(runs * n_phases, number, np.uint32),
        "run": np.repeat(np.arange(runs), n_phases),
        "phase": np.tile(np.arange(n_phases), runs),
        **{name: note[name] for name in NOTE.names or ()},
        "terminations": np.diff(row["terminations"][:, sizes.cumsum() - 1], axis=1, prepend=0),
    }

    def owners(counts: Ints) -> dict[str, Any]:
        return {key: notes[key].repeat(counts.ravel()) for key in ("cell", "run", "phase")}

    change, event = np.frombuffer(stored.changes, CHANGE), np.frombuffer(stored.events, EVENT)
    changes = owners(note["changes"]) | {name: change[name] for name in CHANGE.names or ()}
    events = owners(note["events_kept"]) | {"t": event["t"], "step": event["time"]}
    names = _event_names(cell, events["phase"], event["kind"])
    return Frames(*map(_frame, (rows, notes, changes)), _frame(events).with_columns(event=names))  # type: ignore[call-arg]


def cost_of(stored: Runs) -> tuple[int, float]:
    """The training steps of all these runs, and their CPU time in seconds."""
    steps = stored.records["rows"]["steps"][:, -1]
    return int(steps.sum()), float(np.frombuffer(stored.cpu_seconds).sum())


def _event_names(cell: Cell, phases: Ints, kinds: Ints) -> pl.Series:
    """Phase 0 may be another agent's."""
    agents = cell.agent.before_change(), cell.agent
    distinct, places = np.unique(2 * kinds + (phases > 0), return_inverse=True)
    names = [agents[each % 2].event_name(each // 2) for each in distinct.tolist()]
    return pl.Series(names, dtype=pl.String).gather(places)


def _frame(columns: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame({name: each.ravel() for name, each in columns.items()}, nan_to_null=True)
