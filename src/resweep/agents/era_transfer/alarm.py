"""The alarm: the odds that the era has ended, by Shiryaev's recursion.

    odds <- (odds + hazard) * P(step | it has ended) / P(step | it has not)

There are odds for a change at each pair, at many pairs, and back to each stored world.
"""

import numpy as np

from resweep.agents.era_transfer.counts import fade_recent, tally
from resweep.agents.era_transfer.likelihood import if_redrawn, predict
from resweep.agents.era_transfer.memory import ERA, RECENT, Memory, n_tried
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled

NO_ALARM, ONE_PAIR, MANY_PAIRS, RETURN = range(-1, 3)
NEGLIGIBLE = 1e-3
"""A table with less weight than this is left out."""
ONE_PAIR_SHARE = 0.025
"""The odds that one pair needs, as a share of `alarm` for each pair that is known."""
EASED = 8.0
"""How many times lower the limits are once the world has been seen to change."""
RETURN_ODDS = 25.0
SHAKES = 6.0
"""A pair with such odds casts doubt on the other actions of its state."""
POOLED = 0.12
"""The share of pairs that a change at many is taken to touch."""
LEAK = 0.97
"""The model is only roughly right, so evidence that is never borne out must fade."""


@compiled(checked=False)
def hazard(memory: Memory, pair: int) -> float:
    """The prior chance that a pair has changed since its last try."""
    now = memory.now[0]
    rate = memory.settings.hazard * (1 + now.changed) / (now.time + 100)
    return min((now.time - memory.pairs[pair].last) * rate, 1.0)


@compiled(checked=False)
def fit_rates(memory: Memory) -> None:
    """Eras are expected to end as often as they have so far."""
    now = memory.now[0]
    rate = memory.worlds[RECENT].rate = (1 + now.changed_eras) / (now.time + 100)
    for number in range(now.n_worlds):
        world = memory.worlds[number]
        away = 1 - 0.9 * memory.posterior[number, 0]  # a world that is in force cannot return
        world.rate, world.planned = rate * memory.settings.returns * away / now.n_worlds, world.odds


@compiled(checked=False)
def watch(memory: Memory, step: np.record) -> tuple[int, float]:
    """Weigh a step, before it is counted. Returns the kind of alarm, and when the change came."""
    now, tables = memory.now[0], memory.tables.of_pair[step.pair]
    redrawn, believed = if_redrawn(memory, step), 1e-300
    for table in range(ERA + 1):
        if tables[table].weight > NEGLIGIBLE:
            believed += tables[table].weight * predict(memory, step, table, table != ERA, redrawn)
    just_now = redrawn.outcome * redrawn.reward / believed
    earlier = LEAK * predict(memory, step, RECENT, False, redrawn) / believed
    limit, alarm, since = _limit(memory), NO_ALARM, 0.0

    _update_pair(memory, step, just_now, earlier)
    if memory.pairs[step.pair].odds > limit * ONE_PAIR_SHARE * n_tried(memory):
        alarm, since = ONE_PAIR, memory.pairs[step.pair].since

    many = memory.worlds[RECENT]
    # The weights sum to less than 1, so this evidence fades as well.
    step.surprise = 0.75 * earlier + 0.15 * just_now
    _update_world(many, now.time, step.surprise, POOLED)
    if many.odds > limit:
        alarm, since = MANY_PAIRS, many.since

    now.return_odds = 0.0
    for number in range(now.n_worlds):
        world = memory.worlds[number]
        if tables[number].count > 0:
            ratio = predict(memory, step, number, False, redrawn) / believed
            _update_world(world, now.time, ratio, 0.98 * tables[number].trust)
        now.return_odds += world.odds
        if world.odds > RETURN_ODDS:
            alarm, since = RETURN, world.since
    return alarm, since


@compiled(checked=False)
def _limit(memory: Memory) -> float:
    """It is higher in the first steps, while the world's chance is hardly measured."""
    now = memory.now[0]
    return memory.settings.alarm * (1 + 500 / now.time) / (EASED if now.era else 1.0)


@compiled(checked=False)
def _update_pair(memory: Memory, step: np.record, just_now: float, earlier: float) -> None:
    """The pair changed just now, or earlier. Its recent table is the mean of the two accounts."""
    own, time = memory.pairs[step.pair], memory.now[0].time
    new, old = hazard(memory, step.pair) * just_now, own.odds * earlier
    if own.odds <= SHAKES < new + old:
        memory.states[state_of(memory.values, step.pair)].shaken = time
        memory.now[0].moved += memory.settings.siblings  # so that their bonuses are set again
    own.odds, kept = min(new + old, 1e30), old / (new + old + 1e-300)
    fade_recent(memory.tables, step.pair, kept)
    tally(memory.tables, step, RECENT, 1.0)
    own.since = time + kept * (own.since - time) * (kept > 0.3)


@compiled(checked=False)
def _update_world(world: np.record, time: int, ratio: float, share: float) -> None:
    """`ratio` is of the step's likelihoods, if its pair is among this share of them all."""
    prior = world.odds * (1 - world.rate) + world.rate
    world.since += (time - world.since) * world.rate / (prior + 1e-300)
    world.odds = min(prior * (1 + share * (ratio - 1)), 1e30)
