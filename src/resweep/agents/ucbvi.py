"""UCBVI (Azar, Osband and Munos, 2017): plan on the counts, with a bonus for the little tried."""

import math
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts.counts import share_out
from resweep.agents.parts.planner import Planner, PlanningAgent, actor
from resweep.agents.parts.planning import Ahead, expected
from resweep.agents.parts.scale import mean_reward
from resweep.engine.compiler import compiled
from resweep.engine.random import Rng
from resweep.engine.records import Records, record

_PAIR = record(
    reward="f8",
    bonus="f8",
    bonus_a_step="f8",  # for each step that is still to come
    anywhere="f8",  # the chance of a uniformly random next state
)


class Bonuses(NamedTuple):
    pairs: Records
    bonus: float
    value_bonus: float
    is_practical: bool


@compiled(checked=False)
def imagine_practical(memory: Planner, pair: int) -> None:
    """The counts as they are, and the bonus c / sqrt(n) + b Vmax / n. Values stop at Vmax."""
    own, n, top = memory.own, memory.counts.pairs[pair].tries, memory.scale.top[0]
    imagined = own.pairs[pair]
    has_moved = share_out(memory.counts, pair, memory.counts.pairs[pair].moves) > 0
    imagined.anywhere = 0.0 if has_moved else 1.0
    memory.plan.most[0] = max(top, 0.0)
    if n:
        imagined.reward = mean_reward(memory.scale, memory.counts, pair)
        imagined.bonus_a_step = own.value_bonus / n
        imagined.bonus = own.bonus / math.sqrt(n) + imagined.bonus_a_step
    else:
        imagined.reward, imagined.bonus, imagined.bonus_a_step = top, math.inf, 0.0


@compiled(checked=False)
def imagine_osband(memory: Planner, pair: int) -> None:
    """The mean of a posterior with one try of every next state, and Hoeffding's bonuses."""
    own, n, low = memory.own, memory.counts.pairs[pair].tries, memory.scale.top[0] - 1
    imagined, n_states = own.pairs[pair], memory.counts.end
    moves = n_states + memory.counts.pairs[pair].moves
    share_out(memory.counts, pair, moves)
    imagined.reward = (low + n * mean_reward(memory.scale, memory.counts, pair)) / (1 + n)
    imagined.anywhere = n_states / moves
    log = 2 * math.log(2 + memory.clock[0].episodes)
    imagined.bonus = own.bonus * math.sqrt(log / (1 + n))
    imagined.bonus_a_step = own.bonus * math.sqrt(log / moves)


@compiled(checked=False)
def imagine(memory: Planner, pair: int, rng: Rng) -> None:
    if memory.own.is_practical:
        imagine_practical(memory, pair)
    else:
        imagine_osband(memory, pair)


@compiled(checked=False)
def backup(memory: Planner, pair: int, ahead: Ahead) -> float:
    """R + bonus + gamma P V."""
    imagined, steps_to_come = memory.own.pairs[pair], ahead.gamma * ahead.span
    bonus = imagined.bonus + imagined.bonus_a_step * steps_to_come
    if memory.own.is_practical:
        bonus = min(bonus, 1 + steps_to_come)
    future = expected(memory.counts, pair, ahead.values) + imagined.anywhere * ahead.average
    return imagined.reward + bonus + ahead.gamma * future


class Ucbvi(PlanningAgent):
    """Value iteration with an upper confidence bound on each pair."""

    bonus: float = Field(ge=0, le=1e6, description="c, in the bonus c / sqrt(n) + b Vmax / n.")
    value_bonus: float = Field(ge=0, le=1e6, description="b, in that bonus.")
    form: Literal["practical", "osband"] = Field(
        description="That bonus, or the prior and the bonus of Osband's TabulaRL, times c."
    )

    act = staticmethod(actor(imagine, backup))

    def own_memory(self, task: Task) -> Bonuses:
        pairs = np.zeros(task.n_states * task.n_actions, _PAIR)
        return Bonuses(pairs, self.bonus, self.value_bonus, self.form == "practical")
