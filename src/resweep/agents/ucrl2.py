"""UCRL2 (Jaksch, Ortner and Auer, 2010): act for the best world that the counts leave plausible.

With a window and widening it is SWUCRL2-CW (Cheung, Simchi-Levi and Zhu, 2020).
"""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts.counts import Counts, share_out
from resweep.agents.parts.planner import Planner, PlanningAgent, actor
from resweep.agents.parts.planning import Ahead, expected
from resweep.agents.parts.scale import mean_reward
from resweep.engine.compiler import compiled
from resweep.engine.random import Rng
from resweep.engine.records import Floats, Records, record

_PAIR = record(reward="f8", moved="f8")
"""The highest plausible reward, and the most probability that can move: half the L1 radius."""


class Radius(NamedTuple):
    """sqrt(factor * ln(events * t / delta) / n)."""

    factor: float
    events: float


class Confidence(NamedTuple):
    pairs: Records
    reward: Radius
    transition: Radius
    """Its factor is for each next state."""
    confidence: float
    delta: float
    widening: float
    counts_all_states: bool
    counts_episodes: bool
    clips: bool


@compiled(checked=False)
def width(memory: Planner, radius: Radius, n: float) -> float:
    own = memory.own
    t = 1 + (memory.clock[0].episodes if own.counts_episodes else memory.forgetting.steps[0])
    return own.confidence * math.sqrt(radius.factor * math.log(radius.events * t / own.delta) / n)


@compiled(checked=False)
def imagine(memory: Planner, pair: int, rng: Rng) -> None:
    """How far the pair's reward and transitions may be from their estimates."""
    own, seen, top = memory.own, memory.counts.pairs[pair], memory.scale.top[0]
    imagined, n_seen = own.pairs[pair], share_out(memory.counts, pair, seen.moves)
    n_next = memory.counts.end if own.counts_all_states else n_seen + 1
    reward = mean_reward(memory.scale, memory.counts, pair) if seen.tries else top
    reward, moved = reward + width(memory, own.reward, seen.tries or 1.0), 1.0
    if seen.moves:
        moved = (width(memory, own.transition, seen.moves / n_next) + own.widening) / 2
    imagined.reward = min(reward, top) if own.clips else reward
    imagined.moved = min(moved, 1.0)


@compiled(checked=False)
def worst_share(counts: Counts, pair: int, values: Floats, share: float) -> float:
    """The sum of prob * value over the lowest-valued `share` of a pair's probability."""
    total, taken_up_to = 0.0, -math.inf
    while share > 0:
        lowest, prob, index = math.inf, 0.0, counts.pairs[pair].first
        while index:
            outcome = counts.outcomes[index]
            value = values[outcome.next]
            if taken_up_to < value <= lowest:
                lowest, prob = value, outcome.prob + (prob if value == lowest else 0.0)
            index = outcome.sibling
        if lowest == math.inf:
            break
        total, share, taken_up_to = total + min(prob, share) * lowest, share - prob, lowest
    return total


@compiled(checked=False)
def backup(memory: Planner, pair: int, ahead: Ahead) -> float:
    """Extended value iteration: probability moves from the worst next states to the best state."""
    imagined, future = memory.own.pairs[pair], ahead.best
    if imagined.moved < 1:
        lost = worst_share(memory.counts, pair, ahead.values, imagined.moved)
        future = expected(memory.counts, pair, ahead.values) - lost + imagined.moved * ahead.best
    return imagined.reward + ahead.gamma * future


class Ucrl2(PlanningAgent):
    """Follows the best policy of the best world within its confidence sets."""

    confidence: float = Field(ge=0, le=1e6, description="Multiplies both radii; the papers have 1.")
    delta: float = Field(gt=0, lt=1, description="The chance of error that the radii allow.")
    widening: float = Field(ge=0, le=2, description="Added to the L1 radius of transitions.")
    radii: Literal["jaksch", "cheung", "osband"] = Field(
        description="Those of UCRL2, of SWUCRL2-CW, or of Osband's episodic TabulaRL."
    )
    successors: Literal["seen", "all"] = Field(
        description="S in the L1 radius: the pair's next states so far plus one, or all states."
    )

    act = staticmethod(actor(imagine, backup))

    def own_memory(self, task: Task) -> Confidence:
        n_pairs = task.n_states * task.n_actions
        reward, transition = {
            "jaksch": (Radius(3.5, 2.0 * n_pairs), Radius(14.0, 2.0 * task.n_actions)),
            "cheung": (Radius(8.0, 1.0 * n_pairs),) * 2,
            "osband": (Radius(4.0, 2.0 * n_pairs),) * 2,
        }[self.radii]
        return Confidence(
            pairs=np.zeros(n_pairs, _PAIR),
            reward=reward,
            transition=transition,
            confidence=self.confidence,
            delta=self.delta,
            widening=self.widening,
            counts_all_states=self.successors == "all",
            counts_episodes=self.radii == "osband",
            clips=self.reward_range is not None and self.radii != "osband",
        )
