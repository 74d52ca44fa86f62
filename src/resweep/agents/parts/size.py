"""Refusing tables that would not fit in memory."""

from resweep.agents.base import Task
from resweep.agents.parts.model import EDGE
from resweep.errors import UserError

MAX_BYTES = 2_000_000_000
"""For one run's tables."""


def model_bytes(task: Task) -> int:
    """Of a model that counts outcomes, with its values."""
    pairs = task.n_states * task.n_actions
    return EDGE.itemsize * (pairs + task.n_outcomes) + 12 * pairs


def check_bytes(size: int, what: str, remedy: str) -> None:
    if size > MAX_BYTES:
        raise UserError(
            f"{what} would take {size / 1e9:,.1f} GB in each run; "
            f"the limit is {MAX_BYTES / 1e9:g} GB. {remedy}"
        )
