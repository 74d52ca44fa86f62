"""Prioritized sweeping until the values settle.

A value is an advantage over idling for ever, so 0 means "nothing known to gain" and suits an
untried pair, whatever the sign of the rewards. Tolerances are relative, so scale plays no part.
"""

from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.suspicion import expected_gain
from resweep.agents.parts.model import head_of, same_reward
from resweep.agents.parts.queue import pop, push
from resweep.agents.parts.values import best_value, state_of
from resweep.engine.compiler import compiled

NEGLIGIBLE = 1e-12
URGENT = 1e300


@compiled
def vote_on_idle(memory: Memory, reward: float) -> bool:
    """Boyer and Moore's majority vote for the usual reward. Returns whether it has changed."""
    now = memory.now[0]
    agrees = same_reward(memory.model, reward, now.idle)
    replaced = now.idle_lead == 0 and not agrees
    if replaced:
        now.idle = reward
    now.idle_lead += 1 if agrees or replaced else -1
    return replaced


@compiled(checked=False)
def back_up(memory: Memory, pair: int) -> None:
    """Value a pair as repeated until it leaves its state, and pass on any news."""
    model, values, settings, now = memory.model, memory.values, memory.settings[0], memory.now[0]
    state, index = state_of(values, pair), head_of(model, pair)
    total, stays, steps = 0.0, 0.0, 1.0
    while index:
        edge = model.edges[index]
        total += edge.prob * expected_gain(memory, pair, edge.reward)
        if edge.discount == 0:  # the end of an episode is also the end of idling
            total -= edge.prob * now.idle * settings.gamma / (1 - settings.gamma)
        elif edge.next == state:
            stays += edge.prob * edge.discount
        else:
            total += edge.prob * edge.discount * memory.states[edge.next].value
            steps += edge.prob * memory.states[edge.next].steps
        index = int(edge.sibling)
    values.q[pair] = total / (1 - stays)
    own, best = memory.states[state], best_value(values, state)
    if values.q[pair] == best:
        own.steps = steps / (1 - stays) if best > 0 else 0.0
    news = abs(best - own.value)
    if news > settings.tolerance * abs(best) + NEGLIGIBLE * now.scale:
        own.value, index = best, int(model.first_into[state])
        while index:
            edge = model.edges[index]
            if edge.prob > 0 and state_of(values, int(edge.pair)) != state:
                push(memory.queue, int(edge.pair), edge.prob * news / now.scale)
            index = int(edge.also_into)


@compiled(checked=False)
def sweep(memory: Memory, pair: int) -> int:
    """Back up this pair, then the queue's."""
    backups = 0
    while True:
        back_up(memory, pair)
        backups += 1
        if memory.queue.size[0] == 0 or backups > memory.settings[0].planning_steps:
            return backups
        pair = pop(memory.queue)


@compiled
def retract(memory: Memory, pair: int) -> None:
    """Clear and queue a pair's value, and every value that rests on it.

    Left in place, such values would prop each other up, and fade only by gamma a sweep.
    """
    model, values, n_actions = memory.model, memory.values, len(memory.values.actions)
    index, pending = 0, 0
    while True:
        state = state_of(values, pair)
        own = memory.states[state]
        if own.value > 0 and values.q[pair] == best_value(values, state):
            own.value, own.steps = 0.0, 0.0
            memory.stack[pending] = state
            pending += 1
            for other in range(state * n_actions, (state + 1) * n_actions):
                if values.q[other] > 0:
                    push(memory.queue, other, URGENT)
        values.q[pair] = 0.0
        push(memory.queue, pair, URGENT)
        while index == 0 or model.edges[index].prob == 0:
            if index:
                index = int(model.edges[index].also_into)
            elif pending:
                pending -= 1
                index = int(model.first_into[memory.stack[pending]])
            else:
                return
        pair, index = int(model.edges[index].pair), int(model.edges[index].also_into)
