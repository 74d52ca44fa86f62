"""A table of Q-values, and the choices that are greedy in it."""

from contextvars import ContextVar
from typing import NamedTuple

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng, below, uniform
from resweep.engine.records import Floats, Ints, signed
from resweep.engine.ties import least_tied


class Values(NamedTuple):
    q: Floats
    """By pair."""
    actions: Ints | tuple[int, ...]
    """0, 1, 2, ..."""


UNROLL = ContextVar("unroll", default=False)
"""Whether new values are for faster code that serves their number of actions alone.

A tuple's length is fixed at compile time, so loops over a tuple of actions unroll.
"""


def new_values(n_states: int, n_actions: int) -> Values:
    actions = tuple(range(n_actions)) if UNROLL.get() else np.arange(n_actions)
    return Values(np.zeros(n_states * n_actions), actions)


@compiled
def pair_of(values: Values, state: int, action: int) -> int:
    pair = state * len(values.actions) + action
    if not (0 <= action < len(values.actions) and 0 <= pair < len(values.q)):
        raise IndexError("a state or an action is out of range")
    return pair


@compiled
def state_of(values: Values, pair: int) -> int:
    return signed(np.uint32(pair) // np.uint32(len(values.actions)))


@compiled
def value_of(values: Values, state: int, action: int) -> float:
    return values.q[pair_of(values, state, action)]


@compiled(checked=False)
def best_value_unchecked(values: Values, state: int) -> float:
    first, last = state * len(values.actions), len(values.actions) - 1
    # Two running maxima, which the processor can work on at the same time.
    even, odd = values.q[first], values.q[first + min(1, last)]
    for action in range(2, last + 1):
        other = values.q[first + action]
        even, odd = odd, other if other > even else even
    return odd if odd > even else even


@compiled
def best_value(values: Values, state: int) -> float:
    """The largest Q-value of a state. An untried action's 0 counts."""
    pair_of(values, state, 0)
    return best_value_unchecked(values, state)


@compiled
def move_toward(values: Values, pair: int, target: float, alpha: float) -> None:
    """One backup: Q <- Q + alpha (target - Q)."""
    if pair < 0:
        raise IndexError("a pair is out of range")
    values.q[pair] += alpha * (target - values.q[pair])


@compiled(checked=False)
def move_toward_unchecked(values: Values, pair: int, target: float, alpha: float) -> None:
    if alpha < 1:  # at 1 the old value plays no part, and the processor need not wait for it
        target = values.q[pair] + alpha * (target - values.q[pair])
    values.q[pair] = target


@compiled
def sample_target(values: Values, step: Step, gamma: float) -> float:
    """r + gamma max Q(s', .), the Q-learning target. Only termination drops the second term."""
    return step.reward + (0.0 if step.terminated else gamma * best_value(values, step.next))


@compiled(checked=False)
def greedy(values: Values, state: int, rng: Rng) -> int:
    """The best action; ties break at random."""
    first, least = pair_of(values, state, 0), least_tied(best_value(values, state))
    ties = 0
    for action in range(len(values.actions)):
        ties += int(values.q[first + action] >= least)
    skip = below(rng, ties) if ties > 1 else 0
    for action in range(len(values.actions)):
        skip -= int(values.q[first + action] >= least)
        if skip < 0:
            return action
    raise ValueError("a Q-value is not a number")


@compiled
def epsilon_greedy(values: Values, state: int, epsilon: float, rng: Rng) -> int:
    """With chance epsilon any action, the best included; otherwise the best."""
    if uniform(rng) < epsilon:
        return below(rng, len(values.actions))
    return greedy(values, state, rng)
