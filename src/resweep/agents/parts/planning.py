"""Dynamic programming on counts: a plan to act on, and the values that are evaluated."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from resweep.agents.parts.counts import Counts
from resweep.agents.parts.values import Values
from resweep.engine.compiler import compiled
from resweep.engine.records import Floats, Records, record

MOST_SWEEPS = 1000
"""A plan's value iteration stops here, or at twice the span. The next plan goes on from there."""
_MOST_GREEDY_SWEEPS = 30
_SETTLED = 1e-3
"""Greedy values are left alone once none moves by this share of itself."""

_ROW = record(best="f8", average="f8", span="f8")


class Plan(NamedTuple):
    """With stages, row k holds the values with k steps to go. Without, row 0 serves every step."""

    values: Floats
    """By row and state. The last state is the end of the episode, and is worth 0."""
    rows: Records
    stages: int
    gamma: float
    most: Floats
    """No state is worth more than this reward at every step."""


class Ahead(NamedTuple):
    """What a backup looks ahead to."""

    values: Floats
    best: float
    average: float
    span: float
    """The discounted number of steps that those values cover."""
    gamma: float


Backup = Callable[[Any, int, Ahead], float]
"""An agent's value of a pair."""


def new_plan(n_states: int, stages: int, gamma: float, span: float) -> Plan:
    rows = np.zeros(max(stages, 1) + 1, _ROW)
    rows["span"] = np.cumsum([0, *gamma ** np.arange(stages)]) if stages else span
    return Plan(np.zeros((len(rows), n_states + 1)), rows, stages, gamma, np.array([math.inf]))


@compiled(checked=False)
def ahead_in(plan: Plan, row: int) -> Ahead:
    known = plan.rows[row]
    return Ahead(plan.values[row], known.best, known.average, known.span, plan.gamma)


@compiled(checked=False)
def capped(plan: Plan, value: float, ahead: Ahead) -> float:
    return min(value, plan.most[0] * (1 + ahead.gamma * ahead.span))


@compiled(checked=False)
def expected(counts: Counts, pair: int, values: Floats) -> float:
    """The sum of prob * value over the outcomes that a pair has had."""
    index, total = counts.pairs[pair].first, 0.0
    while index:
        outcome = counts.outcomes[index]
        total += outcome.prob * values[outcome.next]
        index = outcome.sibling
    return total


def solver(backup: Backup) -> Callable[[Any, float, bool], int]:
    """Backward induction, or value iteration, with this backup."""

    @compiled(checked=False)
    def solve(memory: Any, precision: float, can_end: bool) -> int:
        """Returns the number of sweeps."""
        plan, n_states, n_actions = memory.plan, memory.counts.end, len(memory.values.actions)
        sweeps = plan.stages or int(min(2 * plan.rows[0].span, MOST_SWEEPS))
        for sweep in range(sweeps):
            row = sweep if plan.stages else 0
            ahead, values = ahead_in(plan, row), plan.values[row + 1]
            best, total = 0.0 if can_end else -math.inf, 0.0
            for state in range(n_states):
                value = -math.inf
                for action in range(n_actions):
                    value = max(value, backup(memory, state * n_actions + action, ahead))
                values[state] = value = capped(plan, value, ahead)
                best, total = max(best, value), total + value
            written = plan.rows[row + 1 if plan.stages else 0]
            written.best, written.average = best, total / n_states
            if not plan.stages and _carry_back(plan, n_states + can_end) < precision:
                return sweep + 1
        return sweeps

    return solve


@compiled(checked=False)
def _carry_back(plan: Plan, n_states: int) -> float:
    """Make row 1 the new row 0. Returns the span of the change: its largest less its smallest."""
    least, most = math.inf, -math.inf
    for state in range(n_states):
        change = plan.values[1, state] - plan.values[0, state]
        least, most = min(least, change), max(most, change)
        plan.values[0, state] = plan.values[1, state]
    return most - least


@compiled(checked=False)
def settle(values: Values, best: Floats, counts: Counts, gamma: float) -> int:
    """Value iteration on the counts as they stand, in place. Returns the number of sweeps.

    `best` is each state's largest value. An untried pair is taken to pay the worst reward for ever.
    """
    n_states, n_actions, worst = counts.end, len(values.actions), 0.0
    for pair in range(len(counts.pairs)):
        worst = min(worst, counts.pairs[pair].reward)
    for sweep in range(_MOST_GREEDY_SWEEPS):
        settled = True
        for place in range(n_states):
            state, value = n_states - 1 - place if sweep % 2 else place, -math.inf
            for pair in range(state * n_actions, (state + 1) * n_actions):
                own, total = counts.pairs[pair], 0.0
                index = own.first
                while index:
                    total += counts.outcomes[index].count * best[counts.outcomes[index].next]
                    index = counts.outcomes[index].sibling
                q = own.reward + total * (gamma / own.moves) if own.moves else worst / (1 - gamma)
                values.q[pair], value = q, max(value, q)
            settled &= abs(value - best[state]) <= _SETTLED * abs(value)
            best[state] = value
        if settled:
            return sweep + 1
    return _MOST_GREEDY_SWEEPS
