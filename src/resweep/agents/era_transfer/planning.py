"""Prioritized sweeping of two sets of values: without the bonus, and with it.

    Q  = r + gamma P V
    Q+ = Q + max(e, bonus + compound * e),  where e = gamma P (V+ - V) is the optimism ahead

Bonuses that added up in full would make a loop through one doubtful pair look endlessly good.
In short episodes each number of steps left is a stage with values of its own.
"""

import numpy as np

from resweep.agents.era_transfer.memory import Memory
from resweep.agents.parts.queue import pop, push
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled

URGENT = 1e300


@compiled(checked=False)
def untried_reward(memory: Memory) -> float:
    """Without its bonus, an untried pair is taken to pay a little less than usual, for ever."""
    return memory.now[0].usual - 0.1 * memory.now[0].unit


@compiled(checked=False)
def sweep(memory: Memory, state: int) -> int:
    """Back up this state, and then those in the queue while there is credit."""
    now, model, backups = memory.now[0], memory.tables.model, 0
    while True:
        here = memory.states[state]
        here.unsent += _back_up(memory, state)
        backups, now.credit = backups + 1, now.credit - 1 - len(memory.annuity) / 4
        if here.unsent > memory.settings.tolerance:
            index = model.first_into[state]
            while index:
                edge = model.edges[index]
                if edge.prob * edge.discount > 0:
                    push(memory.queue, state_of(memory.values, edge.pair), edge.prob * here.unsent)
                index = edge.also_into
            here.unsent = 0.0
        if memory.queue.size[0] == 0 or now.credit <= 0:
            return backups * len(memory.values.actions)
        state = pop(memory.queue)


@compiled(checked=False)
def _back_up(memory: Memory, state: int) -> float:
    """Returns how far the state's values moved. Unsigned indices let the loops be vectorised."""
    stages, n_actions = np.uint64(len(memory.annuity)), len(memory.values.actions)
    shift, compound = np.uint64(memory.staged), memory.settings.compound
    half, expected, best = stages + shift, memory.rows[0], memory.rows[1]
    for k in range(half + half):
        best[k] = -np.inf
    for pair in range(state * n_actions, (state + 1) * n_actions):
        bonus, acting = _expect(memory, pair), memory.acting[pair]
        for k in range(stages):
            optimism = expected[half + k] - expected[k]
            acting[k] = expected[k] + max(optimism, bonus + compound * optimism)
            best[k], best[half + k] = max(best[k], expected[k]), max(best[half + k], acting[k])
        memory.values.q[pair] = expected[stages - np.uint64(1)]
    row, change = memory.ahead[state], _change(memory, state)
    for k in range(stages):
        row[shift + k], row[half + shift + k] = best[k], best[half + k]
    return change


@compiled(checked=False)
def _expect(memory: Memory, pair: int) -> float:
    """Put r + gamma P V and r + gamma P V+ into the first spare row. Returns the pair's bonus."""
    own, model, expected = memory.pairs[pair], memory.tables.model, memory.rows[0]
    width, index = np.uint64(len(expected)), model.head[pair]
    if own.tries == 0:
        for k in range(len(memory.annuity)):
            expected[k] = expected[len(expected) // 2 + k] = (
                untried_reward(memory) * memory.annuity[k]
            )
        return memory.now[0].wild
    reward = own.reward
    for k in range(width):
        expected[k] = reward
    while index:
        edge = model.edges[index]
        weight, row = edge.prob * edge.discount, memory.ahead[edge.next]
        if weight > 0:
            for k in range(width):
                expected[k] += weight * row[k]
        index = edge.sibling
    return own.bonus


@compiled(checked=False)
def _change(memory: Memory, state: int) -> float:
    """The largest move from a state's values to the second spare row's, at every fifth stage.

    It is in units, but far from any reward, where values are small, it is relative to them.
    """
    now, old, new, change = memory.now[0], memory.ahead[state], memory.rows[1], 0.0
    half, shift = len(new) // 2, memory.staged
    for k in range(len(memory.annuity) - 1, -1, -5):
        gained = abs(new[k] - now.usual * memory.annuity[k])
        scale = 3 * now.unit if shift else min(now.unit, 10 * gained + 1e-4 * now.unit)
        change = max(change, abs(new[k] - old[shift + k]) / scale)
        scale += 3 * (1 + 2 * shift) * (new[half + k] - new[k])
        change = max(change, abs(new[half + k] - old[half + shift + k]) / scale)
    return change
