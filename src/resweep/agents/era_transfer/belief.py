"""What is believed of a pair: the mean of its tables, each weighted by the chance that it holds."""

from resweep.agents.era_transfer.alarm import NEGLIGIBLE
from resweep.agents.era_transfer.counts import noise_of
from resweep.agents.era_transfer.memory import ERA, PAYS, RECENT, TABLES, Memory
from resweep.agents.era_transfer.posterior import weigh
from resweep.agents.era_transfer.rewards import shrunk
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled

MOST_DISTRUST = 0.9
"""A reward in doubt keeps some of its worth, or no plan would go to test it."""


@compiled(checked=False)
def blend(memory: Memory, pair: int) -> None:
    """Put the belief into the model's edges and the pair's record."""
    weigh(memory, pair)
    if _weigh_sources(memory, pair):
        _blend_reward(memory, pair)
        _blend_outcomes(memory, pair)


@compiled(checked=False)
def _weigh_sources(memory: Memory, pair: int) -> bool:
    """Fill `blended` with each source's weight and 1 / its tries. Returns whether any has tries.

    The sources are each stored table with this era's added; this era's alone; the recent table;
    and each stored table alone, in case its world has just returned.
    """
    now, own, tables = memory.now[0], memory.pairs[pair], memory.tables.of_pair[pair]
    weights, per_try = memory.blended[0], memory.blended[1]
    tables[RECENT].weight = own.planned_odds = own.odds
    own.planned_return, total = now.return_odds, 0.0
    for source in range(TABLES + now.n_worlds):
        if source < TABLES:
            weights[source] = tables[source].weight
        else:
            weights[source] = memory.worlds[source - TABLES].odds * tables[source - TABLES].trust
        total += weights[source]
    own.blank = own.thin = mass = 0.0
    for source in range(TABLES + now.n_worlds):
        weight = weights[source] / total
        tries = tables[source % TABLES].count + (source < ERA) * tables[ERA].count
        is_fallback = source == now.last_world and tables[ERA].count == 0
        if tries < 0.01:
            weights[source], own.blank = 0.0, own.blank + weight
        else:
            weights[source] = max(weight, 1e-9) if weight > NEGLIGIBLE or is_fallback else 0.0
            per_try[source], mass = 1 / tries, mass + weights[source]
    for source in range(TABLES + now.n_worlds):
        if weights[source] > 0:
            weights[source] /= mass
            own.thin += weights[source] * per_try[source]
    return mass > 0


@compiled(checked=False)
def _blend_reward(memory: Memory, pair: int) -> None:
    now, own, tables = memory.now[0], memory.pairs[pair], memory.tables.of_pair[pair]
    noise, weights, per_try = noise_of(memory, pair), memory.blended[0], memory.blended[1]
    own.average = mean = square = 0.0
    for source in range(TABLES + now.n_worlds):
        if weights[source] > 0:
            total = tables[source % TABLES].total + (source < ERA) * tables[ERA].total
            average = total * per_try[source]
            reward, variance, _ = shrunk(memory, average, noise * per_try[source])
            own.average += weights[source] * average
            mean += weights[source] * (reward - now.usual)
            square += weights[source] * (variance + (reward - now.usual) ** 2)
    own.sampling, own.variance = noise * own.thin, max(square - mean * mean, 0.0)

    # If it was redrawn, it may pay as little as the redrawn pairs of its kind have.
    kind, reward = memory.kinds[own.kind], now.usual + mean
    if_redrawn = (kind.total + 0.02 * now.usual) / (kind.redrawn + 0.02)
    caution = memory.settings.caution * min(kind.redrawn, 1.0) * (own.kind == PAYS)
    drop = max(reward - if_redrawn, 0.0)
    cautious = min(own.blank * caution * drop, drop, MOST_DISTRUST * max(mean, 0.0))
    own.distrusted = max(own.blank * drop, cautious)
    own.reward = reward - own.distrusted


@compiled(checked=False)
def _blend_outcomes(memory: Memory, pair: int) -> None:
    own, model = memory.pairs[pair], memory.tables.model
    weights, per_try = memory.blended[0], memory.blended[1]
    own.stays = within = overall = 0.0  # the chances that two draws agree, in a table and in all
    index = model.head[pair]
    while index:
        edge, tables, prob, paid = model.edges[index], memory.tables.of_edge[index], 0.0, 0.0
        for source in range(TABLES + memory.now[0].n_worlds):
            if weights[source] > 0:
                table, with_era = tables[source % TABLES], source < ERA
                chance = (table.count + with_era * tables[ERA].count) * per_try[source]
                pay = (table.total + with_era * tables[ERA].total) * per_try[source]
                paid += weights[source] * pay
                prob, within = prob + weights[source] * chance, within + weights[source] * chance**2
        edge.prob, edge.reward = prob, paid / prob if prob > 0 else 0.0
        own.stays += prob * (edge.discount > 0 and edge.next == state_of(memory.values, pair))
        index, overall = edge.sibling, overall + prob**2
    own.disputed = max(within - overall, 0.0) / max(1 - overall, 1e-9)
