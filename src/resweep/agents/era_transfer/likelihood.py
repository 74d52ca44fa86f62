"""The model: how likely a pair's tries are, by one of its tables or if it has been redrawn.

    P(outcome j | table) = (n_j + alpha b) / (n + alpha)

b is the chance that a redrawn pair gives each outcome, and alpha leaves room for new ones. An
outcome's reward has a t density about its mean in the table.
"""

import math
from typing import NamedTuple

import numpy as np

from resweep.agents.era_transfer.counts import noise_of, novelty
from resweep.agents.era_transfer.memory import ERA, Memory
from resweep.agents.era_transfer.rewards import SLIGHT, student
from resweep.engine.compiler import compiled

MOST_FACTOR = 1e12


class Redrawn(NamedTuple):
    """What a redrawn pair makes of one step."""

    outcome: float
    """The chance of its outcome."""
    reward: float
    """The density of its reward."""
    noise: float


@compiled(checked=False)
def concentration(memory: Memory, tries: float) -> float:
    """Alpha, for a table of so many tries."""
    rate = min(novelty(memory, tries) * memory.settings.novelty, 0.9)
    odds = rate / (1 - rate)
    return max(tries, 1.0) * odds if tries >= 0.5 else max(odds, 0.1)


@compiled(checked=False)
def base_chance(memory: Memory, pair: int) -> float:
    """The outcomes that a pair has had share half the chance: all of it, where none leads on."""
    model, outcomes = memory.tables.model, 0
    index = model.head[pair]
    while index:
        outcomes, index = outcomes + 1, model.edges[index].sibling
    return (0.5 if _leads_on(memory) else 1.0) / outcomes


@compiled(checked=False)
def if_redrawn(memory: Memory, step: np.record) -> Redrawn:
    now, same, edge = (
        memory.now[0],
        _same_reward(memory),
        memory.tables.model.edges[step.edge],
    )
    noise = noise_of(memory, step.pair) + _blur(memory)
    if memory.tables.paid[step.edge].amounts == 2:
        return Redrawn(base_chance(memory, step.pair), 0.5, noise)
    as_before = student(step.reward - (edge.reward if edge.prob > 0 else now.usual), 1.2 * noise)
    afresh = student(step.reward - now.usual, noise + 2 * now.spread)
    return Redrawn(base_chance(memory, step.pair), same * as_before + (1 - same) * afresh, noise)


@compiled(checked=False)
def predict(memory: Memory, step: np.record, table: int, with_era: bool, redrawn: Redrawn) -> float:
    """The chance of a step by one table, with or without this era's tries added to it."""
    now, of_pair, of_edge = memory.now[0], memory.tables.of_pair, memory.tables.of_edge
    tries = of_pair[step.pair, table].count + with_era * of_pair[step.pair, ERA].count
    seen = of_edge[step.edge, table].count + with_era * of_edge[step.edge, ERA].count
    total = of_edge[step.edge, table].total + with_era * of_edge[step.edge, ERA].total
    alpha = concentration(memory, tries)
    chance = (seen + alpha * redrawn.outcome) / (tries + alpha)
    if seen < 1e-3:
        return chance * redrawn.reward
    paid = memory.tables.paid[step.edge]
    if paid.amounts == 2:  # a coin toss
        other = paid.second if step.reward == paid.first else paid.first
        heads = min(max((total - seen * other) / (step.reward - other), 0.0), seen)
        prior = min(max(4 * redrawn.noise / (step.reward - other) ** 2, 0.1), 1.0)
        return chance * (heads + prior) / (seen + 2 * prior)
    prior = redrawn.noise / now.spread  # how many tries the prior on the mean is worth
    mean = (total + prior * now.usual) / (seen + prior)
    density = student(step.reward - mean, redrawn.noise * (1 + 1 / (seen + prior)))
    odd = 0.1 / (seen + 1)  # any outcome may yet pay an amount that it never has
    return chance * ((1 - odd) * density + odd * redrawn.reward)


@compiled(checked=False)
def bayes_factor(memory: Memory, pair: int, world: int) -> float:
    """How much likelier this era's tries are if the pair is as in that world, than if redrawn."""
    tables, now = memory.tables, memory.now[0]
    old, new = tables.of_pair[pair, world].count, tables.of_pair[pair, ERA].count
    if old == 0 or new == 0:
        return 1.0
    base, alpha, blank = (
        base_chance(memory, pair),
        concentration(memory, old),
        concentration(memory, 0.0),
    )
    log, shift, weights = _log_rising(blank, new) - _log_rising(old + alpha, new), 0.0, 0.0
    index = tables.model.head[pair]
    while index:
        then, era = tables.of_edge[index, world], tables.of_edge[index, ERA]
        if era.count > 0:
            log += _log_rising(then.count + alpha * base, era.count)
            log -= _log_rising(blank * base, era.count)
        if era.count > 0 and then.count > 0:
            weight = then.count * era.count / (then.count + era.count)
            shift += weight * (era.total / era.count - then.total / then.count)
            weights += weight
        index = tables.model.edges[index].sibling
    moved, shifted = (
        math.exp(min(-log, 60.0)),
        1.0,
    )  # each is the likelihood over that with no change
    if weights > 0:  # a t test of the mean shift in its outcomes' rewards
        variance = noise_of(memory, pair) / weights + _blur(memory)
        shifted = student(shift / weights, variance + 2 * now.spread)
        shifted /= student(shift / weights, variance)
    same, alone = _same_reward(memory), memory.settings.reward_alone
    redrawn = same * moved + (1 - same) * shifted * (alone + (1 - alone) * moved)
    return min(max(1 / redrawn, 1 / MOST_FACTOR), MOST_FACTOR)


@compiled(checked=False)
def _blur(memory: Memory) -> float:
    """The square of a shift in reward that is too small to matter.

    Each era that turned out no different adds to it, so creeping rewards cease to raise alarms.
    """
    now = memory.now[0]
    return (min(SLIGHT * (1 + now.era - now.changed_eras), 0.2) * now.unit) ** 2


@compiled(checked=False)
def _leads_on(memory: Memory) -> bool:
    """Whether outcomes matter at all: not if each episode is one step."""
    return not (memory.staged and len(memory.annuity) == 1)


@compiled(checked=False)
def _same_reward(memory: Memory) -> float:
    return memory.settings.same_reward * _leads_on(memory)


@compiled(checked=False)
def _log_rising(first: float, terms: float) -> float:
    """The log of first (first + 1) (first + 2) ..., with so many terms."""
    return math.lgamma(first + terms) - math.lgamma(first)
