"""Counting steps into the tables, and learning from them how much chance the world has."""

import numpy as np

from resweep.agents.era_transfer.memory import DOUBLINGS, ERA, RECENT, Memory, Tables
from resweep.engine.compiler import compiled

FIRST_TRY = -1


@compiled(checked=False)
def tally(tables: Tables, step: np.record, table: int, times: float) -> None:
    edge, pair = tables.of_edge[step.edge, table], tables.of_pair[step.pair, table]
    edge.count, edge.total = edge.count + times, edge.total + times * step.reward
    pair.count, pair.total = pair.count + times, pair.total + times * step.reward


@compiled(checked=False)
def fade_recent(tables: Tables, pair: int, kept: float) -> None:
    index = tables.model.head[pair]
    while index:
        tables.of_edge[index, RECENT].count *= kept
        tables.of_edge[index, RECENT].total *= kept
        index = tables.model.edges[index].sibling
    tables.of_pair[pair, RECENT].count *= kept
    tables.of_pair[pair, RECENT].total *= kept


@compiled(checked=False)
def note_amount(paid: np.record, reward: float) -> None:
    if paid.amounts == 0:
        paid.first, paid.amounts = reward, 1
    elif paid.amounts == 1 and reward != paid.first:
        paid.second, paid.amounts = reward, 2
    elif reward != paid.first and reward != paid.second:
        paid.amounts = 3


@compiled(checked=False)
def count(memory: Memory, step: np.record, times: float) -> None:
    """Add a step to this era or, with `times` of -1, take it out again.

    Chance is measured only between tries in one era, so that a change is not taken for noise.
    """
    tables, pair = memory.tables, memory.pairs[step.pair]
    if times > 0:
        tries = tables.of_pair[step.pair, ERA].count
        step.doubling = _doubling_of(tries) if tries > 0 else FIRST_TRY
        step.novel = tables.of_edge[step.edge, ERA].count == 0
        step.square = (1 - step.novel) * (step.reward - tables.paid[step.edge].last) ** 2 / 2
        tables.paid[step.edge].last = step.reward
    if step.doubling != FIRST_TRY:
        memory.doublings[step.doubling].tries += times
        memory.doublings[step.doubling].novel += times * step.novel
        pair.squares = max(pair.squares + times * step.square, 0.0)
        pair.repeats += times * (1 - step.novel)
    tally(tables, step, ERA, times)


@compiled(checked=False)
def _doubling_of(tries: float) -> int:
    """The whole part of log2(tries), read from the exponent's bits."""
    exponent = (int(np.float64(tries + 0.5).view(np.int64)) >> 52) - 1023
    return min(max(exponent, 0), DOUBLINGS - 1)


@compiled(checked=False)
def novelty(memory: Memory, tries: float) -> float:
    """The chance that a pair with so many tries shows a new outcome at the next."""
    return memory.doublings[_doubling_of(tries)].rate


@compiled(checked=False)
def fit_novelty(memory: Memory) -> None:
    """Each rate is as counted, with a prior of half the rate before."""
    rate = 1.0
    for doubling in memory.doublings:
        rate = doubling.rate = min((doubling.novel + 1) / (doubling.tries + 2 / rate), 0.9)


@compiled(checked=False)
def noise_of(memory: Memory, pair: int) -> float:
    """The variance of a pair's rewards: its own, with the world's as a prior."""
    own = memory.pairs[pair]
    return (own.squares + 2 * memory.now[0].noise) / (own.repeats + 2)
