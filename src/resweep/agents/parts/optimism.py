"""Optimistic initial values, for rewards whose scale is not known beforehand."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.records import Floats

InitialValue = Annotated[
    float, Field(ge=-1e18, le=1e18, description="What an untried action is taken to be worth.")
]
Optimism = Annotated[
    float,
    Field(
        ge=0,
        le=1000,
        description="Raise the initial value to this many times the best return seen; 0 for never.",
    ),
]

_FAINT = 1e-30
"""Smaller than any real reward, but enough to prefer untried actions while nothing has paid."""
_MARGIN = 1.2
"""The initial value rises by this factor or not at all, since a rise may cost the whole table."""


class OptimisticStart(NamedTuple):
    value: Floats
    """The initial value, as it stands."""
    recent: Floats
    """The rewards since the last termination, each discounted by its age."""
    optimism: float
    gamma: float


def new_optimistic_start(initial_value: float, optimism: float, gamma: float) -> OptimisticStart:
    first = _FAINT if optimism and not initial_value else initial_value
    return OptimisticStart(np.full(1, first), np.zeros(1), optimism, gamma)


@compiled
def raise_initial_value(initial: OptimisticStart, step: Step) -> float:
    """Raise the initial value if the latest rewards call for it. Returns by how much."""
    recent = initial.gamma * initial.recent[0] + step.reward
    initial.recent[0] = 0.0 if step.terminated else recent
    wanted = initial.optimism * recent
    if wanted <= max(_MARGIN * initial.value[0], 0.0):
        return 0.0
    rise, initial.value[0] = wanted - initial.value[0], wanted
    return rise


@compiled(checked=False)
def lift(table: Floats, rise: float) -> None:
    """Add the same to every value, as if all had started higher."""
    if rise:
        for place in range(len(table)):
            table[place] += rise
