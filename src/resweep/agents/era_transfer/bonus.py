"""The bonus: what a try of a pair may teach, for what that is worth.

    bonus = z * standard error of (reward + next value)  +  gain * odds / (1 + 0.3 odds)

The second term follows Weitzman's index. `gain` is what a changed pair may add, and `odds` the
chance that it has changed, times how often the answer will be used.
"""

import math

from resweep.agents.era_transfer.alarm import hazard
from resweep.agents.era_transfer.counts import novelty
from resweep.agents.era_transfer.memory import ERA, PAYS, Memory, n_tried
from resweep.engine.compiler import compiled

MOST_YOUTH = 25.0
GROWTH = 1.1
"""A pair's belief is revised when its tries have grown by this factor."""


@compiled(checked=False)
def price(memory: Memory, pair: int) -> None:
    """Set a pair's bonus, and when to look at it again."""
    now, settings, own = memory.now[0], memory.settings, memory.pairs[pair]
    value, variance = _outlook(memory, pair)
    pays = own.reward + own.distrusted > now.usual + now.unit / 4
    reach = 1.0 if pays else now.reach + (1 - now.reach) * own.stays
    gain = now.unit * settings.margin + reach * max(now.top - value, 0.0)
    crowd = now.crowd / (1 + settings.prized * pays * now.spike)
    regain = now.unit * settings.loss * now.lost

    shrink = min(now.stake / (gain + regain + settings.hidden * now.unit), 1.0)
    gain, regain = gain * shrink, regain * shrink
    unseen = novelty(memory, 1 / own.thin) * own.thin / (1 + own.thin)
    error = own.variance + variance * min(own.thin + own.disputed, 1.0)
    error += settings.unseen * unseen * (gain + regain + shrink * settings.hidden * now.unit) ** 2

    redrawn = settings.curiosity * own.blank * now.life
    idle = now.time - own.last
    unnoticed = settings.patrol * hazard(memory, pair) * idle
    opened = settings.blocked * own.stays**4 * idle**2 / (now.time + 100)
    hope = _index(gain + regain, (redrawn + unnoticed) / crowd) + _index(gain, opened / now.crowd)

    hope += settings.focus * now.unit * _missing(memory, pair)
    young = _youth(memory, pair)
    own.bonus = max(now.errors * math.sqrt(error) + hope, young)
    is_spent_by_a_try = young > 0 or unnoticed + opened > 1e-3 * now.crowd
    own.due = 0.0 if is_spent_by_a_try else GROWTH * memory.tables.of_pair[pair, ERA].count


@compiled
def _index(gain: float, odds: float) -> float:
    return gain * odds / (1 + 0.3 * odds)


@compiled(checked=False)
def _outlook(memory: Memory, pair: int) -> tuple[float, float]:
    """The mean of a pair's reward plus next value, and its variance over the outcomes."""
    own, model, mean, square = memory.pairs[pair], memory.tables.model, 0.0, 0.0
    index, top = model.head[pair], memory.now[0].top  # sums are taken from here, to spare rounding
    while index:
        edge = model.edges[index]
        ahead = (
            edge.reward
            - own.average
            + edge.discount * memory.ahead[edge.next, len(memory.annuity) - 1]
            - top
        )
        index, mean, square = edge.sibling, mean + edge.prob * ahead, square + edge.prob * ahead**2
    return own.reward + mean + top, max(square - mean**2, 0.0)


@compiled(checked=False)
def _missing(memory: Memory, pair: int) -> float:
    """From 0 to 1: how much reward the pair's action has lost, and not yet paid somewhere else."""
    now, own, action = memory.now[0], memory.pairs[pair], memory.actions[pair % len(memory.actions)]
    if own.kind == PAYS or own.stays > 0.7 or memory.tables.of_pair[pair, ERA].count:
        return 0.0
    return now.lost * min(max(action.lost - action.found, 0.0) / now.unit, 1.0)


@compiled(checked=False)
def _youth(memory: Memory, pair: int) -> float:
    """While the world is charted, a pair with few tries counts in part as untried."""
    now = memory.now[0]
    if now.charted or now.n_met == len(memory.states) or now.time > 2 * memory.settings.youth:
        return 0.0
    tries = min(
        memory.settings.youth * math.sqrt(novelty(memory, 1.0)) / n_tried(memory), MOST_YOUTH
    )
    now.young += memory.pairs[pair].tries < tries
    return (
        now.wild
        * min((memory.settings.few / now.n_met) ** 2, 1.0)
        * max(1 - memory.pairs[pair].tries / (tries + 1e-9), 0.0)
    )
