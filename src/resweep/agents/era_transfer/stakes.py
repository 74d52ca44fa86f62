"""What all pairs' bonuses share: how much there is to gain, and for how long it would serve."""

import math

import numpy as np

from resweep.agents.era_transfer.memory import ERA, Memory, n_tried, tried_pair, worth
from resweep.agents.era_transfer.planning import untried_reward
from resweep.agents.parts.values import state_of
from resweep.engine.compiler import compiled
from resweep.engine.records import signed

MOST_GAIN = 10.0
"""A try may gain so many times what the start is worth, which is little if the goal is far."""
LONGEST_LIFE = 17_000
"""An era is not expected to outlast its age by more steps than this."""


@compiled(checked=False)
def fit_stakes(memory: Memory) -> None:
    now, settings = memory.now[0], memory.settings
    n_pairs, stages = n_tried(memory), len(memory.annuity)
    _survey_values(memory)
    _survey_kinds(memory)
    idling = now.usual * memory.annuity[stages - 1]
    earned = max(abs(now.home - idling), abs(now.peak - idling) * (now.era > 0))
    now.stake = MOST_GAIN * max(earned, 1e-9 * now.unit)
    now.reach = _typical_step(memory) ** settings.locality
    now.life = min((now.time + 100) / (1 + now.changed_eras), LONGEST_LIFE + now.time - now.began)
    now.crowd = n_pairs * (now.n_met / 20) ** 0.75
    shortness = 1 + 1.3 * memory.staged / stages  # a short episode has few bonuses to add up
    now.errors = settings.bonus * shortness * math.log(3 + now.life / n_pairs) / 4

    now.scatter, now.treasure = _mean_scatter(memory), _treasure(memory)
    floor = untried_reward(memory) * memory.annuity[stages - 1]
    now.untried = now.top + 0.6 * now.unit + now.treasure - floor


@compiled(checked=False)
def _treasure(memory: Memory) -> float:
    """What a far greater reward, hidden in an untried pair, adds to its bonus.

    There may be one until the world is charted. It is less likely where rewards differ from pair
    to pair, and once what is still untried has proved hard to reach.
    """
    now, n_pairs = memory.now[0], n_tried(memory)
    has_tried_all = n_pairs == now.n_met * len(memory.values.actions) and now.young == 0
    now.charted, now.young = now.charted or now.era > 0 or (has_tried_all and now.time > 30), 0
    if now.charted:
        return 0.0
    if memory.staged:
        size = 20 * now.unit * len(memory.annuity)
    else:
        size = 100 * now.unit + 20 * abs(now.usual) * memory.annuity[0]
    lateness = now.time / (30 * n_pairs + 4000)
    return size * (now.alike**2 if n_pairs >= 10 else 1.0) / (1 + lateness**4)


@compiled(checked=False)
def _mean_scatter(memory: Memory) -> float:
    """The variance of reward plus next value, over the pairs that have two tries or more."""
    total = weights = 0.0
    for place in range(n_tried(memory)):
        own = memory.pairs[tried_pair(memory, place)]
        if 0 < own.thin < 0.6:
            weight = min(1 / own.thin - 1, 5.0)
            total, weights = total + weight * own.scatter / (1 - own.thin), weights + weight
    return total / (weights + 1e-300)


@compiled(checked=False)
def _survey_values(memory: Memory) -> None:
    now, total, episodes = memory.now[0], 0.0, 0.0
    now.top = -np.inf
    for state in memory.met[: now.n_met]:
        starts = memory.states[state].starts
        now.top = max(now.top, worth(memory, state))
        total, episodes = total + starts * worth(memory, state), episodes + starts
    now.home, now.start_value = total / episodes, worth(memory, now.start)
    weight = min((now.time - now.refreshed) / (now.time / 8 + 5), 1.0)
    now.steady += weight * (now.home - now.steady)
    now.lost = min(max(now.peak - now.home, 0.0) / now.unit, 1.0) if now.era else 0.0


@compiled(checked=False)
def _survey_kinds(memory: Memory) -> None:
    """What each kind's redrawn pairs pay."""
    now = memory.now[0]
    for kind in memory.kinds:
        kind.redrawn = kind.total = 0.0
    for place in range(n_tried(memory) if now.era else 0):
        pair = tried_pair(memory, place)
        era, last = memory.tables.of_pair[pair, ERA], memory.tables.of_pair[pair, now.last_world]
        if last.factor < 1 and era.count > 0:
            kind = memory.kinds[memory.pairs[pair].kind]
            reward = era.total / era.count
            kind.redrawn, kind.total = kind.redrawn + era.weight, kind.total + era.weight * reward


@compiled(checked=False)
def _typical_step(memory: Memory) -> float:
    """The mean square of a move's change in value, over that between any two states; at most 1."""
    now, model = memory.now[0], memory.tables.model
    moves = steps = total = square = 0.0
    for place in range(n_tried(memory)):
        state, index = state_of(memory.values, tried_pair(memory, place)), place + 1
        depth = now.top - worth(memory, state)
        while index:
            edge = model.edges[index]
            if edge.discount > 0 and edge.next != state:
                steps += edge.prob * (now.top - worth(memory, edge.next) - depth) ** 2
                moves += edge.prob
                total, square = total + edge.prob * depth, square + edge.prob * depth**2
            index = signed(edge.sibling)
    spread = square - total**2 / (moves + 1e-300)
    return min(steps / (2 * spread), 1.0) if spread > 1e-12 * now.unit**2 else 1.0
