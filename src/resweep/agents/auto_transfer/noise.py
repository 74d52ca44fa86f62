"""How noisy the world is: how often a pair that has been tried n times does something new.

The chance is taken to be rate / (n + rate), as in a Chinese restaurant process. The rate is learned
from all pairs together, for each of three ways of being new.
"""

from typing import NamedTuple

import numpy as np

from resweep.agents.parts.model import Model, head_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.records import Floats

OTHER_ENDING, STAY_OR_GO, OTHER_PLACE = KINDS = (0, 1, 2)
PRIOR = 0.5
MOST_TRIES_AGAINST_FAILURE = 5.0
"""Further tries are not counted against a failure: if any action can fail, each one can."""


class Noise(NamedTuple):
    novelties: Floats
    """By kind: the new outcomes that were put down to chance."""
    exposure: Floats
    """How many there would have been at a rate of 1."""


def new_noise() -> Noise:
    return Noise(np.full(len(KINDS), PRIOR), np.ones(1))


@compiled
def kind_of_novelty(model: Model, step: Step) -> int:
    """How an outcome that a pair has never had differs from those that it has."""
    index, has_moved = head_of(model, step.pair), False
    while index:
        edge = model.edges[index]
        if edge.count > 0:
            if edge.next == step.next:
                return OTHER_ENDING
            has_moved |= edge.next != step.state
        index = int(edge.sibling)
    return OTHER_PLACE if has_moved and step.next != step.state else STAY_OR_GO


@compiled
def chance_of_novelty(noise: Noise, kind: int, tries: float) -> float:
    if kind == STAY_OR_GO:
        tries = min(tries, MOST_TRIES_AGAINST_FAILURE)
    return noise.novelties[kind] / (tries * noise.exposure[0] + noise.novelties[kind])


@compiled(checked=False)
def total_rate(noise: Noise) -> float:
    return (noise.novelties[0] + noise.novelties[1] + noise.novelties[2]) / noise.exposure[0]
