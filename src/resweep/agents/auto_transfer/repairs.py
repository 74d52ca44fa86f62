"""Two changes that touch many pairs at once, and that one edit of the model can put right."""

import math

from resweep.agents.auto_transfer.detection import end_test
from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.noise import OTHER_ENDING, chance_of_novelty, total_rate
from resweep.agents.parts.model import edge_of, head_of, is_odd, tries
from resweep.agents.parts.rewards import start_at
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step

ORDINARY = 0.1
"""An outcome this likely gives no cause to look at the other actions."""
MOST_FROM_ONE_STEP, SWAP_EVIDENCE = 7.0, 12.0
UNHEARD_OF = 1e-3


@compiled(checked=False)
def _chance(memory: Memory, pair: int, step: Step) -> tuple[float, bool]:
    """The chance that this pair would give the step's outcome, and whether it ever has."""
    index = edge_of(memory.model, pair, step)
    chance = memory.model.edges[index].prob
    if chance > 0 and not is_odd(memory.model, index, step.reward):
        return chance, True
    rate = total_rate(memory.noise)
    return rate / (tries(memory.model, pair) + rate), False


@compiled
def _trade(memory: Memory, first: int, second: int) -> None:
    """Exchange two actions' histories in every state."""
    model, n_actions = memory.model, len(memory.actions)
    for state in range(len(memory.states)):
        one, other = state * n_actions + first, state * n_actions + second
        model.head[one], model.head[other] = model.head[other], model.head[one]
        memory.values.q[one], memory.values.q[other] = memory.values.q[other], memory.values.q[one]
        for pair in (one, other):
            end_test(memory, pair, True, False)  # what the test saw came from the wrong action
            index = head_of(model, pair)
            while index:
                model.edges[index].pair, index = pair, int(model.edges[index].sibling)
    for action in range(n_actions):
        memory.actions[action].rivalry = 0.0
        for rival in range(n_actions):
            memory.likeness[action, rival] = 0.0


@compiled(checked=False)
def swap_actions(memory: Memory, step: Step) -> bool:
    """If another action's history explains this one's outcomes far better, trade the two.

    Only a move counts as evidence, since bumps all look alike, and not twice in a row from a state.
    A rotation is mended by several trades.
    """
    own, record = _chance(memory, step.pair, step)[0], memory.actions[step.action]
    if own > ORDINARY and record.rivalry == 0:
        return False
    telling = step.next != step.state and step.state != record.witness
    rival, record.rivalry = 0, 0.0
    for other in range(len(memory.actions)):
        pair, evidence = step.pair - step.action + other, memory.likeness[step.action, other]
        if other != step.action and tries(memory.model, pair) > 0:
            chance, seen = _chance(memory, pair, step)
            support = min(math.log(chance / own), MOST_FROM_ONE_STEP if telling and seen else 0.0)
            if support > 1:
                record.witness = step.state
            evidence = memory.likeness[step.action, other] = max(0.0, evidence + support)
        if evidence > record.rivalry:
            rival, record.rivalry = other, evidence
    swapped = record.rivalry > SWAP_EVIDENCE
    if swapped:
        _trade(memory, step.action, rival)
    return swapped


@compiled(checked=False)
def move_ending(memory: Memory, step: Step) -> bool:
    """If a state has begun or ceased to end episodes, it has done so for every way into it."""
    model, discount = memory.model, 0.0 if step.terminated else memory.model.gamma
    index, seen = int(model.first_into[step.next]), 0.0
    while index:
        edge = model.edges[index]
        if edge.count > 0 and edge.discount == discount:
            return False
        seen += edge.count
        index = int(edge.also_into)
    if seen == 0 or chance_of_novelty(memory.noise, OTHER_ENDING, seen) > UNHEARD_OF:
        return False
    index = int(model.first_into[step.next])
    while index:  # unused edges flip too, or a pair could end up with two edges for one outcome
        edge = model.edges[index]
        edge.discount, edge.reward = model.gamma - edge.discount, step.reward
        start_at(model.rewards[index], step.reward, 1.0)
        index = int(edge.also_into)
    return True
