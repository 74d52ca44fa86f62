"""RestartQ-UCB (Mao and others, 2021): optimistic Q-learning in stages, begun anew on a clock."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Agent, Gamma, Task
from resweep.agents.parts.events import Events, new_events, report
from resweep.agents.parts.optimism import (
    Optimism,
    OptimisticStart,
    lift,
    new_optimistic_start,
    raise_initial_value,
)
from resweep.agents.parts.size import check_bytes
from resweep.agents.parts.values import (
    Values,
    best_value,
    greedy,
    new_values,
    pair_of,
    value_of,
)
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Ints, Records, record

STAGE = record(length="f8", visits="i8", total="f8")
NEVER = 2**62
RESTART = 0


class Restarter(NamedTuple):
    upper: Values
    """The optimistic Q. Its row h * n_states + s is state s at step h of an episode."""
    stages: Records
    """One for each entry of `upper`."""
    initial: OptimisticStart
    h: Ints
    last_h: Ints
    """By state: the step at which it was last met. Evaluation reads that step's table."""
    age: Ints
    """Episodes or steps since the restart."""
    events: Events
    period: int
    counts_episodes: bool
    by_step: bool
    n_states: int
    horizon: int
    """The paper's H."""
    first_stage: int
    bonus: float
    max_reward: float
    gamma: float
    monotone: bool


@compiled
def restart(memory: Restarter) -> None:
    n_pairs = memory.n_states * len(memory.upper.actions)
    for entry in range(len(memory.stages)):
        stage = memory.stages[entry]
        stage.length, stage.visits, stage.total = memory.first_stage, 0, 0.0
        memory.upper.q[entry] = memory.initial.value[0] - entry // n_pairs * memory.max_reward
    memory.age[0] = 0


@compiled
def next_length(length: float, horizon: int) -> float:
    """floor((1 + 1/H) length). Under H it is not rounded, or it would never grow."""
    return length + (length // horizon if length >= horizon else length / horizon)


@compiled
def row_of(memory: Restarter, h: int, state: int) -> int:
    return h * memory.n_states + state


@compiled
def learn_in_stages(memory: Restarter, step: Step) -> None:
    upper, h = memory.upper, memory.h[0]
    next_h = h + memory.by_step
    ahead = 0.0
    if not step.terminated and next_h < memory.horizon:
        ahead = best_value(upper, row_of(memory, next_h, step.next))
    entry = pair_of(upper, row_of(memory, h, step.state), step.action)
    stage = memory.stages[entry]
    stage.visits += 1
    stage.total += step.reward + memory.gamma * ahead
    if stage.visits >= int(stage.length):
        reward_scale = abs(memory.initial.value[0]) / memory.horizon
        bound = stage.total / stage.visits + memory.bonus * reward_scale / math.sqrt(stage.visits)
        upper.q[entry] = min(upper.q[entry], bound) if memory.monotone else bound
        stage.length, stage.visits, stage.total = next_length(stage.length, memory.horizon), 0, 0.0
    memory.last_h[step.state], memory.h[0] = h, min(next_h, memory.horizon - 1)


@compiled
def learn(memory: Restarter, step: Step, rng: Rng) -> int:
    lift(memory.upper.q, raise_initial_value(memory.initial, step))
    learn_in_stages(memory, step)
    memory.age[0] += step.terminated or step.truncated or not memory.counts_episodes
    if memory.age[0] >= memory.period:
        report(memory.events, step, RESTART)
    return 1


class RestartQUcb(Agent):
    """Acts on upper bounds of the values, and forgets them at fixed intervals."""

    period: Annotated[int, Field(ge=1, le=10**9)] | Literal["never"] = Field(
        description="The time between restarts."
    )
    unit: Literal["episodes", "steps", "steps_per_pair"] = Field(
        description="What the period counts. The last is steps, over states times actions."
    )
    max_tables: int = Field(
        ge=1,
        le=10**9,
        description="A horizon up to this gets a table for each step; a longer one, just one.",
    )
    first_stage: int | None = Field(
        ge=1, le=10**9, description="Visits in a pair's first stage; null for H."
    )
    bonus: float = Field(
        ge=0, le=1e6, description="A stage of n visits adds bonus * (initial value / H) / sqrt(n)."
    )
    monotone: bool = Field(description="Whether a bound may only fall, until the next restart.")
    gamma: Gamma
    max_reward: float = Field(ge=0, le=1e12, description="The initial value is H times this.")
    optimism: Optimism

    event_names = ("restart",)
    learn = staticmethod(learn)

    def _tables(self, task: Task) -> int:
        return task.horizon if task.horizon <= self.max_tables else 1

    def check(self, task: Task) -> None:
        tables, pairs = self._tables(task), task.n_states * task.n_actions
        check_bytes(
            tables * pairs * (8 + STAGE.itemsize),
            f"restart_q_ucb's {tables:,} tables of {pairs:,} pairs",
            "With agent.max_tables=1 it keeps only one.",
        )

    def create(self, task: Task) -> Restarter:
        pairs, tables = task.n_states * task.n_actions, self._tables(task)
        horizon, by_step = task.horizon, tables == task.horizon
        gamma = task.discount if by_step else self.gamma
        if not by_step and gamma < 1:
            horizon = min(horizon, round(1 / (1 - gamma)))
        per_unit = pairs if self.unit == "steps_per_pair" else 1
        memory = Restarter(
            upper=new_values(tables * task.n_states, task.n_actions),
            stages=np.zeros(tables * pairs, STAGE),
            initial=new_optimistic_start(horizon * self.max_reward, self.optimism, gamma),
            h=np.zeros(1, np.int64),
            last_h=np.zeros(task.n_states, np.int64),
            age=np.zeros(1, np.int64),
            events=new_events(),
            period=NEVER if self.period == "never" else self.period * per_unit,
            counts_episodes=self.unit == "episodes",
            by_step=by_step,
            n_states=task.n_states,
            horizon=horizon,
            first_stage=self.first_stage or horizon,
            bonus=self.bonus,
            max_reward=self.max_reward,
            gamma=gamma,
            monotone=self.monotone,
        )
        memory.upper.q[:] = (memory.initial.value - np.arange(tables) * self.max_reward).repeat(
            pairs
        )
        memory.stages["length"] = memory.first_stage
        return memory

    @staticmethod
    def begin(memory: Restarter, state: int, rng: Rng) -> None:
        memory.h[0] = 0
        if memory.by_step:  # no value reaches across episodes
            memory.initial.recent[0] = 0.0

    @staticmethod
    def act(memory: Restarter, state: int, rng: Rng) -> int:
        if memory.age[0] >= memory.period:  # only now, so that what it had learned is evaluated
            restart(memory)
        return greedy(memory.upper, row_of(memory, memory.h[0], state), rng)

    @staticmethod
    def value(memory: Restarter, state: int, action: int) -> float:
        return value_of(memory.upper, row_of(memory, memory.last_h[state], state), action)

    def shown(self, memory: Restarter) -> Values:
        """The values that are evaluated."""
        rows = memory.last_h * memory.n_states + np.arange(memory.n_states)
        table = memory.upper.q.reshape(-1, len(memory.upper.actions))
        return memory.upper._replace(q=table[rows].ravel())
