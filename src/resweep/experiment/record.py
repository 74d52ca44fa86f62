"""The record of one run: the one layout that the loop, the store and the frames all go by."""

from typing import Any, NamedTuple

import numpy as np

from resweep.agents.base import Agent
from resweep.engine.loop import ROW
from resweep.engine.records import Records, record
from resweep.errors import UserError
from resweep.experiment.quantities import GOAL, LABELS, QUANTITIES

NOTE = record(
    random_return="f8",  # these two are means over the checkpoints
    worst_return="f8",
    ideal_earnings="f8",  # what the best policies would have earned in training
    random_online_regret="f8",  # and how much less a uniformly random one would expect
    changes="i8",
    events="i8",
    events_kept="i8",
)
"""What is kept once for each phase."""
CHANGE = record(t="i8", world="i8", online_regret="f8")
"""A sudden change: when it came, what it brought, and the run's regret until then."""


MAX_LOGS = 100
_TAKEN = {
    *(*ROW.fields, *NOTE.fields),  # type: ignore[misc]
    *(*LABELS, *QUANTITIES, "run", "phase", "t"),
}


class Runs(NamedTuple):
    """One or more runs. Their notes say how many changes and events belong to each phase."""

    records: Records
    changes: bytes
    events: bytes
    cpu_seconds: bytes
    """Each run's training time, as a double. Nothing else differs when a run is computed again."""


def record_type(
    n_checkpoints: int, n_phases: int, goals: str, logs: tuple[str, ...]
) -> np.dtype[Any]:
    """`goals` and `logged` go by checkpoint, and then by place in the goals or the logs."""
    return np.dtype(
        [
            ("rows", ROW, (n_checkpoints,)),
            ("goals", "f8", (n_checkpoints, len(goals))),
            ("logged", "f8", (n_checkpoints, len(logs))),
            ("notes", NOTE, (n_phases,)),
        ]
    )


def check_logs(agent: Agent, goals: str) -> None:
    names = agent.logs
    if not isinstance(names, tuple | list) or not all(
        isinstance(name, str) and name.isidentifier() for name in names
    ):
        raise UserError(
            f'{agent.class_name()}.logs must be a tuple of names, such as ("td_error",).'
        )
    if len(set(names)) < len(names) or len(names) > MAX_LOGS:
        raise UserError(f"{agent.class_name()}.logs must hold up to {MAX_LOGS} names, each once.")
    for name in (_TAKEN | {GOAL + goal for goal in goals}).intersection(names):
        raise UserError(
            f"{agent.class_name()}.logs: the results already use the name {name}. Rename it."
        )
