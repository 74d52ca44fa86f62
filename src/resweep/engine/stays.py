"""A phase as a list of stays. A stay is a stretch of time in which the world does not change."""

from resweep.engine.compiler import compiled, engine_kernel
from resweep.engine.distributions import normal
from resweep.engine.random import Rng
from resweep.engine.records import Floats, record

NEVER = 2**62
"""The `t` of an extra stay that marks the end of the list."""

STAY = record(
    t="i8",  # the episodes or steps of the phase that come before it
    table="i4",  # the world's place in the phase's tables
    world="i4",  # this field and the next become the columns of the same names
    drift="f8",
    optimal_return="f8",  # these three are from the evaluation starts
    random_return="f8",
    worst_return="f8",
    best_earning="f8",  # what the best and the random policy earn in an episode or step of training
    random_earning="f8",
    ideal="f8",  # what the best policies have earned in the phase before it
    wanders="?",  # the rewards take a step as it begins
    jumps="?",  # it begins with a sudden change
    has_new_part="?",  # it mixes a set of worlds that no earlier stay of the phase did
    has_checkpoint="?",  # a checkpoint falls in it
)
SOLVED = ("optimal_return", "random_return", "worst_return", "best_earning", "random_earning")
"""The fields that the solver fills in."""


@compiled(checked=False)
def wander(shifts: Floats, size: float, rng: Rng) -> None:
    """Every pair's mean reward takes its own Gaussian step."""
    for pair in range(len(shifts)):
        shifts[pair] += normal(rng, 0.0, size)


def _wander(shifts: Floats, size: float, rng: Rng) -> None:
    wander(shifts, size, rng)


WANDER = engine_kernel(_wander, "the wandering of rewards")
