"""The posterior: which stored world this era began from, and what share of it was redrawn.

    P(world k, shares | this era) = P(k, shares) * product over pairs of (c B + 1 - c) / Z

B is the pair's Bayes factor for world k, and c the prior chance that it is as it was there:
(1 - the share of its kind) times its table's trust. A kind has the era's share, or one of its own.
"""

import math

import numpy as np

from resweep.agents.era_transfer.likelihood import bayes_factor
from resweep.agents.era_transfer.memory import ERA, SHARES, Memory, n_tried, tried_pair
from resweep.engine.compiler import compiled
from resweep.engine.records import Floats

REFUTES = 0.05
"""A Bayes factor below this shows that the pair has changed."""
ALTERED_RETURN = 0.1
"""The prior weight of each larger share, for a world that is not the last."""
TINY = 1e-300


@compiled(checked=False)
def _likelihood(table: np.record, share: float, factor: float) -> float:
    kept = (1 - share) * table.trust
    return kept * factor + 1 - kept


@compiled(checked=False)
def take_in(memory: Memory, pair: int) -> None:
    """Bring a pair's Bayes factors up to date with its tries."""
    for world in range(memory.now[0].n_worlds):
        memory.tables.of_pair[pair, world].factor = bayes_factor(memory, pair, world)


@compiled(checked=False)
def infer(memory: Memory) -> None:
    """Work out both posteriors from the pairs' Bayes factors."""
    now, together, n = memory.now[0], memory.settings.together, len(SHARES)
    era, kinds, apart = memory.era_posterior, memory.kind_posterior, (1 - together) / n + TINY
    for world in range(now.n_worlds):
        _sum_evidence(memory, world)
        for share in range(n):
            other = (ALTERED_RETURN if share else 1.0) / max(now.n_worlds - 1, 1)
            era[world, share] = 0.0 if world == now.last_world else math.log(other)
        for kind in range(len(kinds)):
            evidence = _normalise(kinds[kind], world, world + 1)
            for share in range(n):
                era[world, share] += evidence + math.log(
                    together * kinds[kind, world, share] + apart
                )
    if now.n_worlds:
        _normalise(era, 0, now.n_worlds)
    for world in range(now.n_worlds):
        for kind in range(len(kinds)):
            own, alone = kinds[kind, world], 0.0
            for share in range(n):
                alone += era[world, share] * apart / (together * own[share] + apart)
            for share in range(n):
                own[share] *= alone + era[world, share] * together / (together * own[share] + apart)
    now.moved = 0.0


@compiled(checked=False)
def _sum_evidence(memory: Memory, world: int) -> None:
    """Put each kind's log likelihood under each share where its posterior will be."""
    tables, kinds, refuted = memory.tables.of_pair, memory.kind_posterior, False
    for kind in range(len(kinds)):
        for share in range(len(SHARES)):
            kinds[kind, world, share] = 0.0
    for place in range(n_tried(memory)):
        pair = tried_pair(memory, place)
        own, table = memory.pairs[pair], tables[pair, world]
        table.weighed, own.moved = table.factor, 0.0
        if table.factor != 1:
            refuted |= table.factor < REFUTES
            for share in range(len(SHARES)):
                kinds[own.kind, world, share] += math.log(
                    _likelihood(table, SHARES[share], table.factor)
                )
    memory.worlds[world].refuted = refuted


@compiled(checked=False)
def _normalise(logs: Floats, first: int, end: int) -> float:
    """Turn these rows of logs into chances that sum to 1. Returns the log of their old sum."""
    most, total = -np.inf, 0.0
    for row in range(first, end):
        for share in range(len(SHARES)):
            most = max(most, logs[row, share])
    for row in range(first, end):
        for share in range(len(SHARES)):
            logs[row, share] = math.exp(logs[row, share] - most)
            total += logs[row, share]
    for row in range(first, end):
        for share in range(len(SHARES)):
            logs[row, share] /= total
    return most + math.log(total)


@compiled(checked=False)
def weigh(memory: Memory, pair: int) -> None:
    """The chance that each stored table holds for a pair. The rest goes to this era's alone.

    It allows for the pair's own tries since `infer`, and notes how far they move the posterior.
    """
    now, own, tables = memory.now[0], memory.pairs[pair], memory.tables.of_pair
    total = square = 0.0
    for world in range(now.n_worlds):
        table, weight = tables[pair, world], 0.0
        for share in range(len(SHARES)):
            earlier = memory.kind_posterior[own.kind, world, share] + 1e-30
            without = earlier / _likelihood(table, SHARES[share], table.weighed)
            chance = without * _likelihood(table, SHARES[share], table.factor)
            weight += without * (1 - SHARES[share]) * table.trust * table.factor
            total, square = total + chance, square + chance * chance / earlier
        table.weight = weight
    rest = 1.0
    for world in range(now.n_worlds):
        tables[pair, world].weight /= total
        rest -= tables[pair, world].weight
    tables[pair, ERA].weight = max(rest, 0.0)
    moved = math.sqrt(min(abs(square / total**2 - 1), 4.0)) / 2 if now.n_worlds else 0.0
    now.moved, own.moved = now.moved + moved - own.moved, moved
