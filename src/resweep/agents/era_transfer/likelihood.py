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

ROOM = 3.3
"""How many times as much room is left for a new outcome as has been needed so far."""
SAME_REWARD, REWARD_ALONE, SAME_OUTCOMES = 0.65, 0.55, 0.4
"""The prior chances that a redrawn pair's outcomes pay as before; if not, that they are as likely
as before; and if they are not as likely, that they are still those that it has had."""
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
    rate = min(novelty(memory, tries) * ROOM, 0.9)
    odds = rate / (1 - rate)
    return max(tries, 1.0) * odds if tries >= 0.5 else max(odds, 0.1)


@compiled(checked=False)
def _outcomes(memory: Memory, pair: int) -> int:
    """How many a pair has ever had."""
    model, outcomes = memory.tables.model, 0
    index = model.head[pair]
    while index:
        outcomes, index = outcomes + 1, model.edges[index].sibling
    return outcomes


@compiled(checked=False)
def base_chance(memory: Memory, pair: int) -> float:
    """The outcomes that a pair has had share half the chance: all of it, where none leads on."""
    return (0.5 if _leads_on(memory) else 1.0) / _outcomes(memory, pair)


@compiled(checked=False)
def if_redrawn(memory: Memory, step: np.record) -> Redrawn:
    now, same, edge = memory.now[0], _same_reward(memory), memory.tables.model.edges[step.edge]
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
    tables = memory.tables.of_pair[pair]
    if tables[world].count == 0 or tables[ERA].count == 0:
        return 1.0
    moved, shifted = _if_moved(memory, pair, world), _if_shifted(memory, pair, world)
    same = _same_reward(memory)
    redrawn = same * moved + (1 - same) * shifted * (REWARD_ALONE + (1 - REWARD_ALONE) * moved)
    return min(max(1 / redrawn, 1 / MOST_FACTOR), MOST_FACTOR)


@compiled(checked=False)
def _if_moved(memory: Memory, pair: int, world: int) -> float:
    """The likelihood of this era's outcomes if their chances were drawn again, over that if not.

    Each is a Dirichlet's: about that world's counts, about none, or flat over the known outcomes.
    """
    tables, outcomes, base = memory.tables, _outcomes(memory, pair), base_chance(memory, pair)
    old, new = tables.of_pair[pair, world].count, tables.of_pair[pair, ERA].count
    alpha, blank = concentration(memory, old), concentration(memory, 0.0)
    kept, fresh = -_log_rising(old + alpha, new), -_log_rising(blank, new)
    flat, index = -_log_rising(1.0 * outcomes, new), tables.model.head[pair]
    while index:
        seen = tables.of_edge[index, ERA].count
        if seen > 0:
            kept += _log_rising(tables.of_edge[index, world].count + alpha * base, seen)
            fresh, flat = fresh + _log_rising(blank * base, seen), flat + _log_rising(1.0, seen)
        index = tables.model.edges[index].sibling
    same = SAME_OUTCOMES * (outcomes > 1)
    return (1 - same) * math.exp(min(fresh - kept, 60.0)) + same * math.exp(min(flat - kept, 60.0))


@compiled(checked=False)
def _if_shifted(memory: Memory, pair: int, world: int) -> float:
    """The like for its rewards: a t test of the mean shift, over the outcomes that both have."""
    tables, shift, weights = memory.tables, 0.0, 0.0
    index = tables.model.head[pair]
    while index:
        then, era = tables.of_edge[index, world], tables.of_edge[index, ERA]
        if era.count > 0 and then.count > 0:
            weight = then.count * era.count / (then.count + era.count)
            shift += weight * (era.total / era.count - then.total / then.count)
            weights += weight
        index = tables.model.edges[index].sibling
    if weights == 0:
        return 1.0
    variance, shift = noise_of(memory, pair) / weights + _blur(memory), shift / weights
    return student(shift, variance + 2 * memory.now[0].spread) / student(shift, variance)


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
    return SAME_REWARD * _leads_on(memory)


@compiled(checked=False)
def _log_rising(first: float, terms: float) -> float:
    """The log of first (first + 1) (first + 2) ..., with so many terms."""
    return math.lgamma(first + terms) - math.lgamma(first)
