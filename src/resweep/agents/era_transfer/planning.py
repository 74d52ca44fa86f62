"""Sweeping two sets of values: without the bonus, and with it.

    Q  = r + gamma P V
    Q+ = Q + max(e, bonus),  where e = gamma P (V+ - V) is the optimism ahead

Bonuses that added up along a path would make a loop through one doubtful pair look endlessly good.
In short episodes each number of steps left is a stage with values of its own.
"""

import numpy as np

from resweep.agents.era_transfer.memory import Memory
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.records import signed

TOLERANCE = 0.003
"""The smallest change in a value that is passed on, in units."""


@compiled(checked=False)
def untried_reward(memory: Memory) -> float:
    """Without its bonus, an untried pair is taken to pay a little less than usual, for ever."""
    return memory.now[0].usual - 0.1 * memory.now[0].unit


@compiled(checked=False)
def enqueue(memory: Memory, state: int) -> None:
    """States wait in turn. An order by priority costs more, and settles the values no sooner."""
    now = memory.now[0]
    if not memory.states[state].waiting:
        memory.states[state].waiting = True
        memory.queue[(now.head + now.waiting) % len(memory.queue)] = state
        now.waiting += 1


@compiled(checked=False)
def _dequeue(memory: Memory) -> int:
    now = memory.now[0]
    state = signed(memory.queue[now.head])
    now.head, now.waiting = (now.head + 1) % len(memory.queue), now.waiting - 1
    memory.states[state].waiting = False
    return state


@compiled(checked=False)
def sweep(memory: Memory, step: Step) -> int:
    """Back up the state that was left, and then those in the queue while there is credit.

    The state that was reached goes first if it is waiting, as the agent is about to act there.
    """
    now, model, state, backups = memory.now[0], memory.tables.model, step.state, 0
    while True:
        here = memory.states[state]
        here.unsent += _back_up(memory, state)
        backups, now.credit = backups + 1, now.credit - 1 - len(memory.annuity) / 4
        if here.unsent > TOLERANCE:
            index, here.unsent = model.first_into[state], 0.0
            while index:
                edge = model.edges[index]
                if edge.prob * edge.discount > 0:
                    enqueue(memory, state_of(memory.values, edge.pair))
                index = edge.also_into
        if backups == 1 and memory.states[step.next].waiting:
            state = step.next
        elif now.waiting and now.credit > 0:
            state = _dequeue(memory)
        else:
            return backups * len(memory.values.actions)


@compiled(checked=False)
def _back_up(memory: Memory, state: int) -> float:
    """Returns how far the state's values moved. Unsigned indices let the loops be vectorised."""
    stages, n_actions = np.uint64(len(memory.annuity)), len(memory.values.actions)
    shift = np.uint64(memory.staged)
    half, expected, best = stages + shift, memory.rows[0], memory.rows[1]
    for k in range(half + half):
        best[k] = -np.inf
    for pair in range(state * n_actions, (state + 1) * n_actions):
        bonus, acting = _expect(memory, pair), memory.acting[pair]
        for k in range(stages):
            acting[k] = max(expected[k] + bonus, expected[half + k])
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
        return memory.now[0].untried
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
