"""A world's outcomes, laid out for the compiled loop.

The world in force is a mixture of one or more parts: each step is drawn from one of them.
"""

from typing import NamedTuple

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.distributions import normal
from resweep.engine.random import Rng, uniform
from resweep.engine.records import Floats, Records, record, signed

OUTCOME = record(
    prob="f8",
    reward="f8",
    next="u4",
    terminal="?",
    last="?",  # the pair's final slot in use
    goal="u1",  # the character code of the goal that it ends at, or 0
)
PART = record(
    first="i8",  # the slot at which its outcomes begin
    width="i8",  # slots for each pair, likeliest first
    weight="f8",
    noise="f8",  # the standard deviation of a reward
    wanders="?",  # whether the table's shifts apply to it
)
START = record(state="i8", chance="f8", cumulative="f8")


class Table(NamedTuple):
    outcomes: Records
    parts: Records
    shifts: Floats
    """By pair: how far its mean reward has wandered."""
    n_states: int
    n_actions: int
    horizon: int
    discount: float
    top_reward: float
    """The largest absolute reward, before any shift."""
    starts: Records
    eval_starts: Records


def starts_from(weights: Floats) -> Records:
    states = np.flatnonzero(weights)
    starts, cumulative = np.zeros(len(states), START), np.cumsum(weights[states])
    starts["state"], starts["chance"] = states, weights[states] / cumulative[-1]
    starts["cumulative"] = cumulative / cumulative[-1]
    return starts


ONE_STATE = Table(
    np.zeros(1, OUTCOME),
    np.array([(0, 1, 1.0, 0.0, False)], PART),
    np.zeros(0),
    *(1, 1, 1, 1.0, 0.0),
    *[starts_from(np.ones(1))] * 2,
)
"""A tiny table, for compiling kernels before there is a real one."""


@compiled(checked=False)
def slots_of(part: np.record, pair: int) -> range:
    """Where a pair's outcomes lie."""
    first = part.first + pair * part.width
    return range(first, first + part.width)


@compiled(checked=False)
def shift_of(table: Table, part: np.record, pair: int) -> float:
    return table.shifts[pair] if part.wanders else 0.0


@compiled(checked=False)
def draw_start(starts: Records, rng: Rng) -> int:
    low, high = 0, len(starts) - 1
    chance = uniform(rng) if high else 0.0
    while low < high:
        middle = (low + high) // 2
        if chance < starts[middle].cumulative:
            high = middle
        else:
            low = middle + 1
    return signed(starts[low].state)


@compiled(checked=False)
def draw_outcome(table: Table, pair: int, rng: Rng) -> tuple[np.uint64, float]:
    """Draw an outcome of a pair. Returns its slot, and what it pays this time.

    The caller must check the pair's range. An outcome that is certain draws no random number.
    """
    part = _draw_part(table.parts, rng)
    slot = np.uint64(part.first + pair * part.width)
    if not table.outcomes[slot].last:
        chance = uniform(rng)
        while chance >= table.outcomes[slot].prob and not table.outcomes[slot].last:
            chance -= table.outcomes[slot].prob
            slot += np.uint64(1)
    mean = float(table.outcomes[slot].reward + shift_of(table, part, pair))
    return slot, normal(rng, mean, float(part.noise)) if part.noise else mean


@compiled(checked=False)
def _draw_part(parts: Records, rng: Rng) -> np.record:
    index, chance = 0, uniform(rng) if len(parts) > 1 else 0.0
    while index < len(parts) - 1 and chance >= parts[index].weight:
        chance -= parts[index].weight
        index += 1
    return parts[np.uint64(index)]
