"""Refusing tables that would not fit in memory."""

import numpy as np

from resweep.agents.base import Task
from resweep.agents.parts.model import new_model
from resweep.errors import UserError

MAX_BYTES = 2_000_000_000
"""For one run's tables."""


def model_bytes(task: Task) -> int:
    """The size of a model that counts outcomes, with its values."""
    pairs, small = task.n_states * task.n_actions, new_model(Task(1, 1, 8, True), 1.0, "counts")
    sizes = (np.asarray(each).itemsize for each in small if np.shape(each) == small.edges.shape)
    return sum(sizes) * (pairs + task.n_outcomes) + 12 * pairs


def check_bytes(size: int, what: str, remedy: str) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{what} would take {size / 1e9:,.1f} GB in each run; "
            f"the limit is {MAX_BYTES / 1e9:g} GB. {remedy}"
        )
