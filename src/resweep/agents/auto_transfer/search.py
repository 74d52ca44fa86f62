"""Dijkstra's search through the model, for the pair with the most doubt for its distance."""

import math

import numpy as np

from resweep.agents.auto_transfer.doubt import doubt, interest, noisiness, rate_of_ageing
from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.parts.model import head_of
from resweep.agents.parts.queue import pop, push
from resweep.engine.compiler import compiled

NO_PAIR = -1
RAREST_STEP = 0.03
"""No route counts on an outcome less likely than this: the agent would never get there."""
ENDING_COST = 30.0
"""In steps: what it adds to a route to end the episode on the way."""
NEARLY_BEST = 0.99


@compiled(checked=False)
def in_time(memory: Memory, origin: int, state: int, depth: int) -> bool:
    """Whether the task could still be finished after walking to `state` and trying something."""
    now, here, there = memory.now[0], memory.states[origin], memory.states[state]
    left = now.horizon - now.age - depth
    if now.horizon == 0:
        return True
    if now.daring or not memory.uses[0].deadline or here.value <= 0:
        return left > 0
    needed = there.steps if there.value > 0 else depth + here.steps
    return left >= needed + memory.settings[0].spare_steps


@compiled(checked=False)
def _outlook(memory: Memory, state: int, pair: int) -> tuple[float, float, bool]:
    """A pair's chances of moving and of ending the episode, and whether it is a needless cost."""
    index, moves, ends, gain = head_of(memory.model, pair), 1.0, 0.0, 0.0
    while index:
        edge = memory.model.edges[np.uint32(index)]
        gain += edge.prob * (edge.reward - memory.now[0].idle)
        if edge.discount == 0:
            ends += edge.prob
        elif edge.next == state:
            moves -= edge.prob
        index = int(edge.sibling)
    may_cost = gain == 0 and memory.revisions[pair % len(memory.values.actions), 0].known
    needless = memory.values.q[pair] < NEARLY_BEST * memory.states[state].value
    return moves, ends, needless and (gain < 0 or may_cost)


@compiled(checked=False)
def _reach(memory: Memory, origin: int, state: int, distance: float, depth: int, via: int) -> None:
    node, search = memory.states[np.uint32(state)], memory.now[0].search
    nearer = node.reached != search or distance < node.distance
    if nearer and in_time(memory, origin, state, depth):
        node.reached, node.distance, node.depth, node.via = search, distance, depth, via
        push(memory.frontier, state, 1 / distance)


@compiled(checked=False)
def search(memory: Memory, origin: int, least_doubt: float) -> tuple[int, int]:
    """The best pair to try, or NO_PAIR, and the number of states that were looked at.

    Having found one, it goes about as far again, so its cost does not grow with the world.
    """
    model, n_actions = memory.model, len(memory.values.actions)
    thrifty = memory.uses[0].thrift and not memory.now[0].daring and memory.states[origin].value > 0
    target, best, looked, limit, keenest = NO_PAIR, 0.0, 0, len(memory.states), 1.0
    for action in range(n_actions):
        keenest = max(keenest, interest(memory, action))
    ageing, noise = rate_of_ageing(memory), noisiness(memory)
    _reach(memory, origin, origin, 1.0, 0, NO_PAIR)
    while memory.frontier.size[0]:
        state = pop(memory.frontier)
        if looked >= limit:  # only emptying the frontier
            continue
        distance, depth = memory.states[state].distance, int(memory.states[state].depth)
        ease = 1 / (distance * math.sqrt(distance))
        if ease * keenest <= best:
            continue
        looked += 1
        for action in range(n_actions):
            pair = state * n_actions + action
            moves, ends, wasteful = _outlook(memory, state, pair)
            if thrifty and wasteful:
                continue
            doubted = doubt(memory, state, action, ageing, noise)
            score = doubted * ease * interest(memory, action) if doubted > least_doubt else 0.0
            if score > best:
                target, best, limit = pair, score, min(limit, 2 * looked + 30)
            index = head_of(model, pair)
            while index:
                edge = model.edges[np.uint32(index)]
                if edge.next != state and edge.prob > RAREST_STEP and edge.discount > 0:
                    length = moves / edge.prob + ENDING_COST * ends
                    _reach(memory, origin, int(edge.next), distance + length, depth + 1, pair)
                index = int(edge.sibling)
    return target, looked
