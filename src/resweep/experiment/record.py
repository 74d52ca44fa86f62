"""The record of one run: the one layout that the loop, the store and the frames all go by."""

from typing import Any

import numpy as np

from resweep.agents.base import Agent
from resweep.engine.loop import ROW
from resweep.engine.records import record
from resweep.errors import UserError
from resweep.experiment.settings import QUANTITIES

NOTE = record(optimal_return="f8", random_return="f8", worst_return="f8", events="i8")
"""What is kept once for each phase."""

MAX_LOGS = 100
_TAKEN = {
    *(*ROW.fields, *NOTE.fields),  # type: ignore[misc]
    *("env", "change", "agent", "case", "eval", "seed", "runs", "cell", "run", "phase", "t"),
    *QUANTITIES,
}


def record_type(n_checkpoints: int, n_phases: int, logs: tuple[str, ...]) -> np.dtype[Any]:
    """`logged` goes by checkpoint, and then by place in the agent's `logs`."""
    logged = ("logged", "f8", (n_checkpoints, len(logs)))
    return np.dtype([("rows", ROW, (n_checkpoints,)), logged, ("notes", NOTE, (n_phases,))])


def check_logs(agent: Agent) -> None:
    names = agent.logs
    if not isinstance(names, tuple | list) or not all(
        isinstance(name, str) and name.isidentifier() for name in names
    ):
        raise UserError(
            f'{agent.class_name()}.logs must be a tuple of names, such as ("td_error",).'
        )
    if len(set(names)) < len(names) or len(names) > MAX_LOGS:
        raise UserError(f"{agent.class_name()}.logs must hold up to {MAX_LOGS} names, each once.")
    for name in _TAKEN.intersection(names):
        raise UserError(
            f"{agent.class_name()}.logs: the results already use the name {name}. Rename it."
        )
