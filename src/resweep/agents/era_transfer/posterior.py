"""The posterior: which stored world this era began from, and what share of it was redrawn.

    P(world k, share | this era) = P(k, share) * product over pairs of (c B + 1 - c) / Z

B is the pair's Bayes factor for world k, and c the prior chance that it is as it was there:
(1 - share) times its table's trust.
"""

import math

import numpy as np

from resweep.agents.era_transfer.likelihood import bayes_factor
from resweep.agents.era_transfer.memory import ERA, SHARES, Memory, n_tried, tried_pair
from resweep.engine.compiler import compiled

REFUTES = 0.05
"""A Bayes factor below this shows that the pair has changed."""
ALTERED_RETURN = 0.1
"""The prior weight of each share but the least, for a world that is not the last."""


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
    """Work out the posterior from the pairs' Bayes factors. It holds logs until the end."""
    now, posterior = memory.now[0], memory.posterior
    for world in range(now.n_worlds):
        memory.worlds[world].refuted = False
        for share in range(len(SHARES)):
            other = (ALTERED_RETURN if share else 1.0) / max(now.n_worlds - 1, 1)
            posterior[world, share] = 0.0 if world == now.last_world else math.log(other)
        for place in range(n_tried(memory)):
            pair = tried_pair(memory, place)
            table = memory.tables.of_pair[pair, world]
            table.weighed, memory.pairs[pair].moved = table.factor, 0.0
            memory.worlds[world].refuted |= table.factor < REFUTES
            for share in range(len(SHARES) if table.factor != 1 else 0):
                posterior[world, share] += math.log(_likelihood(table, SHARES[share], table.factor))
    _normalise(memory)
    now.moved = 0.0


@compiled(checked=False)
def _normalise(memory: Memory) -> None:
    """Turn the posterior's logs into chances."""
    logs, most, total = memory.posterior, -np.inf, 0.0
    for at in np.ndindex(memory.now[0].n_worlds, len(SHARES)):
        most = max(most, float(logs[at]))
    for at in np.ndindex(memory.now[0].n_worlds, len(SHARES)):
        total += math.exp(logs[at] - most)
    for at in np.ndindex(memory.now[0].n_worlds, len(SHARES)):
        logs[at] = math.exp(logs[at] - most) / total


@compiled(checked=False)
def weigh(memory: Memory, pair: int) -> None:
    """The chance that each stored table holds for a pair. The rest goes to this era's alone.

    It allows for the pair's own tries since `infer`, and notes how far they move the posterior.
    """
    now, own, tables = memory.now[0], memory.pairs[pair], memory.tables.of_pair[pair]
    total = square = 0.0
    for world in range(now.n_worlds):
        table = tables[world]
        table.weight = 0.0
        for share in range(len(SHARES)):
            earlier = memory.posterior[world, share] + 1e-30
            without = earlier / _likelihood(table, SHARES[share], table.weighed)
            chance = without * _likelihood(table, SHARES[share], table.factor)
            table.weight += without * (1 - SHARES[share]) * table.trust * table.factor
            total, square = total + chance, square + chance * chance / earlier
    rest = 1.0
    for table in tables[: now.n_worlds]:
        table.weight /= total
        rest -= table.weight
    tables[ERA].weight = max(rest, 0.0)
    # This bounds the total variation between the two posteriors, by way of chi-squared.
    moved = math.sqrt(min(abs(square / total**2 - 1), 4.0)) / 2 if now.n_worlds else 0.0
    now.moved, own.moved = now.moved + moved - own.moved, moved
