"""The bonus: what a try of a pair may teach, for what that is worth.

    bonus = z * standard error of (reward + next value)  +  gain * w / (1 + 0.3 w)

The second term follows Weitzman's index. `gain` is what the pair may add if it is not as believed,
and w the chance of that, times how often the answer will be used.
"""

import math

from resweep.agents.era_transfer.alarm import hazard
from resweep.agents.era_transfer.counts import novelty
from resweep.agents.era_transfer.memory import ERA, Memory, n_tried, pays_well
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled

MARGIN = 0.05
"""By how many units any pair may turn out to beat the best state."""
GROWTH = 1.1
"""A pair's belief is revised when its tries have grown by this factor."""
MOST_YOUTH = 25.0
"""A pair with so many tries no longer counts as untried at all."""
FEW_STATES = 5.0
"""With more states than this, a tried pair is less likely to hide a far greater reward."""


@compiled(checked=False)
def price(memory: Memory, pair: int) -> None:
    """Set a pair's bonus, and when to look at it again."""
    now, settings, own = memory.now[0], memory.settings, memory.pairs[pair]
    value, own.scatter = _outlook(memory, pair)
    tries = 1 / own.thin
    variance = (tries * own.scatter + now.scatter) / max(tries, 1.0)  # few tries show too little
    error = math.sqrt(own.variance + variance * min(own.thin + own.disputed, 1.0))

    reach = 1.0 if pays_well(memory, pair) else now.reach + (1 - now.reach) * own.stays
    gain = min(reach * max(now.top - value, 0.0) + MARGIN * now.unit, now.stake)
    regain = min(settings.loss * now.lost * now.unit, now.stake)

    idle = now.time - own.last
    shaken = settings.siblings * (memory.states[state_of(memory.values, pair)].shaken > own.last)
    redrawn = settings.curiosity * max(own.blank, shaken) * now.life
    unseen = settings.unseen * novelty(memory, tries) / (tries + 1) * now.life
    unnoticed = settings.patrol * hazard(memory, pair) * idle
    opened = settings.patrol * settings.blocked * own.stays**4 * idle**2 / (now.time + 100)
    hope = _index(gain + regain, (redrawn + unseen + unnoticed) / now.crowd)
    hope += _index(gain, opened / now.crowd)

    young = _youth(memory, pair)
    own.bonus = max(now.errors * error + hope, young)
    is_spent_by_a_try = young > 0 or shaken > 0 or unnoticed + opened > 1e-3 * now.crowd
    own.due = 0.0 if is_spent_by_a_try else GROWTH * memory.tables.of_pair[pair, ERA].count


@compiled
def _index(gain: float, odds: float) -> float:
    return gain * odds / (1 + 0.3 * odds)


@compiled(checked=False)
def _outlook(memory: Memory, pair: int) -> tuple[float, float]:
    """The mean of a pair's reward plus next value, and its variance over the outcomes."""
    own, model, stage = memory.pairs[pair], memory.tables.model, len(memory.annuity) - 1
    origin = memory.now[0].top + own.average  # sums are taken from here, to spare rounding
    index, mean, square = model.head[pair], 0.0, 0.0
    while index:
        edge = model.edges[index]
        target = edge.reward + edge.discount * memory.ahead[edge.next, stage] - origin
        mean, square = mean + edge.prob * target, square + edge.prob * target**2
        index = edge.sibling
    return origin + mean + own.reward - own.average, max(square - mean**2, 0.0)


@compiled(checked=False)
def _youth(memory: Memory, pair: int) -> float:
    """While the world is charted, a pair with few tries counts in part as untried.

    It may hide a far greater reward if some states are unmet, or none is better than the start.
    That is less likely the more states are known.
    """
    now, youth, tries = memory.now[0], memory.settings.youth, memory.pairs[pair].tries
    has_gone_nowhere = now.n_met > 1 and now.top <= now.start_value
    may_hide = now.n_met < len(memory.states) or has_gone_nowhere
    if now.charted or not may_hide or now.time > 4 * youth:
        return 0.0
    wanted = min(youth * math.sqrt(novelty(memory, 1.0)) / n_tried(memory), MOST_YOUTH)
    now.young += tries < wanted
    return now.treasure * min((FEW_STATES / now.n_met) ** 2, 1.0) * max(1 - tries / wanted, 0.0)
