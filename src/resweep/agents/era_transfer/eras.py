"""Ending an era: its world is stored, and the steps since the change begin the next."""

import math

from resweep.agents.era_transfer.belief import blend
from resweep.agents.era_transfer.counts import count
from resweep.agents.era_transfer.memory import (
    ERA,
    IDLE,
    LOGGED,
    PAYS,
    SHARES,
    WORLDS,
    Memory,
    n_tried,
    pays_well,
    tried_pair,
    unpaid_kind,
)
from resweep.agents.era_transfer.posterior import REFUTES, infer, take_in
from resweep.agents.era_transfer.rewards import EARLY
from resweep.engine.compiler import compiled

NEW_WORLD = -1


@compiled(checked=False)
def begin_era(memory: Memory, since: float) -> None:
    """`since` is the step at which the change is thought to have come."""
    now = memory.now[0]
    first = min(max(int(since + 0.5), now.began + 1, now.time - LOGGED + 1), now.time)
    while first < now.time and memory.log[first % LOGGED].surprise < 1:
        first += 1  # a step of the old world would clear a pair that has changed
    evidence, most, likeliest = 0.0, 0.0, first
    for time in range(now.time, first - 1, -1):  # one odd step may lie well before the change
        evidence += math.log(memory.log[time % LOGGED].surprise + 1e-300)
        if evidence > most:
            most, likeliest = evidence, time
    first = likeliest if most > 10 else first
    for times in (-1.0, 1.0):  # take the steps out of the old era, and then put them in the new
        for time in range(first, now.time + 1):
            count(memory, memory.log[time % LOGGED], times)
        for time in range(first, now.time + 1):
            take_in(memory, memory.log[time % LOGGED].pair)
        if times < 0:
            infer(memory)
            _end_era(memory)


@compiled(checked=False)
def believed_world(memory: Memory) -> int:
    """The stored world that this era is in, or NEW_WORLD if it differs from the likeliest."""
    likeliest, most, altered = NEW_WORLD, 0.0, 0.0
    for world in range(memory.now[0].n_worlds):
        chance = 0.0
        for share in range(len(SHARES)):
            chance += memory.posterior[world, share]
            altered += memory.posterior[world, share] * (SHARES[share] > 0.1)
        if chance > most:
            likeliest, most = world, chance
    return NEW_WORLD if altered > 0.5 or memory.worlds[likeliest].refuted else likeliest


@compiled(checked=False)
def _end_era(memory: Memory) -> None:
    """Store this era's world, and note how much it differed from the last."""
    now, worlds, into = memory.now[0], memory.worlds, believed_world(memory)
    if into == NEW_WORLD:  # it takes the place of the one that has gone longest unused
        into = 0
        for world in range(memory.settings.worlds):
            into = world if worlds[world].used < worlds[into].used else into
        worlds[into].era = now.era
    for world in worlds:
        world.odds = 0.0
    changed, tested = 0.0, 1.0
    for place in range(n_tried(memory)):
        pair = tried_pair(memory, place)
        tables = memory.tables.of_pair[pair]
        tested += tables[ERA].count > 0 and tables[now.last_world].count > 0
        changed += tables[now.last_world].factor < REFUTES
        _store(memory, pair, into)
    now.changed += changed / tested
    now.changed_eras += changed > 0 or now.era == 0
    now.peak = max(now.peak, now.steady) if now.era and now.time > EARLY else now.steady
    now.era, now.began, now.return_odds = now.era + 1, now.time, 0.0
    now.last_world, now.n_worlds, worlds[into].used = into, max(now.n_worlds, into + 1), now.time


@compiled(checked=False)
def _store(memory: Memory, pair: int, into: int) -> None:
    """Keep what is believed of a pair as its table in that world, and clear this era's."""
    own, tables, model = memory.pairs[pair], memory.tables.of_pair[pair], memory.tables.model
    own.odds = 0.0
    blend(memory, pair)
    tries = 1 / own.thin if own.thin > 0 else 0.0
    tables[into].count, tables[into].total = tries, tries * own.average
    tables[into].trust = max(1 - own.blank, 0.01) * (tries > 0)
    tables[ERA].count = tables[ERA].total = 0.0
    for world in range(WORLDS):
        tables[world].factor = 1.0
    index = model.head[pair]
    while index:
        edge, tallies = model.edges[index], memory.tables.of_edge[index]
        tallies[into].count, tallies[into].total = (
            tries * edge.prob,
            tries * edge.prob * edge.reward,
        )
        tallies[ERA].count = tallies[ERA].total = 0.0
        index = edge.sibling
    action = pair % len(memory.values.actions)
    own.kind = PAYS if pays_well(memory, pair) else unpaid_kind(action, own.stays > IDLE)
