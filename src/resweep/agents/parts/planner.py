"""The frame of PSRL, UCBVI and UCRL2: count each step, imagine a world, solve it, and follow that.

Each of them writes `imagine`, which sets what it plans with for one pair, and `backup`.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator

from resweep.agents.base import Agent, Gamma, Task
from resweep.agents.parts.counts import OUTCOME, PAIR, UNSEEN, Counts, new_counts, room_for
from resweep.agents.parts.forgetting import REMEMBERED, Forgetting, fade, new_forgetting, remember
from resweep.agents.parts.planning import Backup, Plan, ahead_in, capped, new_plan, settle, solver
from resweep.agents.parts.scale import Scale, measure, new_scale
from resweep.agents.parts.size import check_bytes
from resweep.agents.parts.values import Values, greedy, new_values, pair_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Floats, Records, record

_OTHER_BYTES_A_PAIR = 104
"""An upper bound on a pair's value, time of fading, tries left, and what is imagined of it."""
_NEVER = 2**62

_CLOCK = record(
    age="i8",  # steps since the episode began
    episodes="i8",
    can_end="?",  # an episode has terminated
    is_current="?",  # no new plan is called for
    planned_at="i8",
    spent="i8",  # the backups that the last plan took
    unreported="i8",  # the backups made since `learn` last returned
)


class Timing(NamedTuple):
    """What calls for a new plan, and how much may be spent on them."""

    each_episode: bool
    on_doubling: bool
    period: int
    budget: int


class Planner(NamedTuple):
    own: Any
    """The agent's options, and what it imagines."""
    counts: Counts
    forgetting: Forgetting
    scale: Scale
    plan: Plan
    timing: Timing
    clock: Records
    tries_left: Floats
    """By pair: the tries that would double the count that it had when it was last imagined."""
    values: Values
    """The values that are evaluated, which have no bonus and no random draw in them."""
    best: Floats
    greedy_gamma: float
    counts_last_move: bool
    choices: Values
    """The planned values of the actions at hand."""


Imagine = Callable[[Planner, int, Rng], None]


def actor(imagine: Imagine, backup: Backup) -> Callable[..., int]:
    """The `act` of an agent that imagines and backs up in this way."""
    solve = solver(backup)

    @compiled(checked=False)
    def act(memory: Planner, state: int, rng: Rng) -> int:
        plan, clock, n_actions = memory.plan, memory.clock[0], len(memory.values.actions)
        first, steps = pair_of(memory.values, state, 0), memory.forgetting.steps[0]
        # Imagine the whole world and solve it. While the budget forbids that, mend this state.
        replans = _may_replan(memory)
        if replans:
            _take_stock(memory)
        start, stop = (0, len(memory.tries_left)) if replans else (first, first + n_actions)
        for pair in range(start, start if clock.is_current else stop):
            if replans or memory.tries_left[pair] <= 0:
                fade(memory.counts, memory.forgetting, pair)
                memory.tries_left[pair] = max(1.0, memory.counts.pairs[pair].tries)
                imagine(memory, pair, rng)
        if replans:
            _spend(memory, solve(memory, 1 / math.sqrt(1 + steps), clock.can_end))
            clock.is_current, clock.planned_at = True, steps
        # Take the best action of the plan.
        row = max(plan.stages - 1 - clock.age, 0)
        ahead, best = ahead_in(plan, row), -math.inf
        for action in range(n_actions):
            memory.choices.q[action] = backup(memory, first + action, ahead)
            best = max(best, memory.choices.q[action])
        if not clock.is_current:
            plan.values[row + 1 if plan.stages else 0, state] = capped(plan, best, ahead)
        clock.unreported += n_actions
        return greedy(memory.choices, 0, rng)

    return act


@compiled
def learn(memory: Planner, step: Step, rng: Rng) -> int:
    """Count the step, and see whether it calls for a new plan."""
    clock, timing, ended = memory.clock[0], memory.timing, step.terminated or step.truncated
    after = memory.counts.end if step.terminated else step.next
    if step.truncated and not memory.counts_last_move:
        after = UNSEEN
    remember(memory.counts, memory.forgetting, step.pair, step.reward, after)
    memory.tries_left[step.pair] -= 1
    clock.age += 1
    clock.episodes += ended
    clock.can_end |= step.terminated
    if (
        (timing.each_episode and ended)
        or (timing.on_doubling and memory.tries_left[step.pair] <= 0)
        or memory.forgetting.steps[0] - clock.planned_at >= timing.period
    ):
        clock.is_current = False
    if _may_replan(memory):
        sweeps = settle(memory.values, memory.best, memory.counts, memory.greedy_gamma)
        clock.unreported += sweeps * len(memory.tries_left)
    backups, clock.unreported = int(clock.unreported), 0
    return backups


@compiled(checked=False)
def _may_replan(memory: Planner) -> bool:
    clock = memory.clock[0]
    earned = (memory.forgetting.steps[0] - clock.planned_at) * float(memory.timing.budget)
    return not clock.is_current and earned >= clock.spent


@compiled(checked=False)
def _take_stock(memory: Planner) -> None:
    if memory.forgetting.decay < 1:
        for pair in range(len(memory.tries_left)):
            fade(memory.counts, memory.forgetting, pair)
    measure(memory.scale, memory.counts, max(1.0, memory.plan.rows[0].span))


@compiled(checked=False)
def _spend(memory: Planner, sweeps: int) -> None:
    """Imagining the pairs is charged as one more sweep."""
    memory.clock[0].spent = (1 + sweeps) * len(memory.tries_left)
    memory.clock[0].unreported += sweeps * len(memory.tries_left)


class PlanningAgent(Agent):
    """The options that the three share."""

    decay: float = Field(
        gt=0, le=1, description="Every count is multiplied by this at each step; 1 forgets nothing."
    )
    window: int | None = Field(
        ge=1, le=10**9, description="Count only so many of the latest steps; null counts all."
    )
    reward_range: tuple[float, float] | None = Field(
        description="The lowest and highest mean reward; null learns the scale."
    )
    hope: float = Field(
        ge=0, le=1e6, description="A learned scale is stretched by this times the share untried."
    )
    gamma: Gamma
    stages: int = Field(
        ge=0, le=10**6, description="Up to this horizon, plan each step of an episode on its own."
    )
    replan: Literal["auto", "episode", "doubling"] = Field(
        description="Plan before each episode, or when a pair's count doubles. Auto does both."
    )
    budget: int = Field(
        ge=1, le=10**12, description="A plan waits until the last has cost so many backups a step."
    )
    last_move: bool = Field(
        description="Whether to count where the step at the horizon led. TabulaRL does not."
    )

    learn = staticmethod(learn)

    @staticmethod
    def begin(memory: Planner, state: int, rng: Rng) -> None:
        memory.clock[0].age = 0

    @field_validator("reward_range")
    @classmethod
    def _rises(cls, given: tuple[float, float] | None) -> tuple[float, float] | None:
        if given and not 0 < given[1] - given[0] < math.inf:
            raise ValueError("the lowest reward must come first, and be below the highest")
        return given

    def own_memory(self, task: Task) -> Any:
        """What `imagine` and `backup` find in `memory.own`."""
        raise NotImplementedError

    def check(self, task: Task) -> None:
        size = (
            task.n_states * task.n_actions * (PAIR.itemsize + _OTHER_BYTES_A_PAIR)
            + room_for(task) * OUTCOME.itemsize
            + (self._stages_in(task) + 3) * (task.n_states + 1) * 8
            + (self.window or 0) * REMEMBERED.itemsize
        )
        remedy = "Use a smaller world, agent.window or agent.stages."
        check_bytes(size, f"{self.class_name()}'s tables", remedy)

    def create(self, task: Task) -> Planner:
        n_pairs, stages = task.n_states * task.n_actions, self._stages_in(task)
        gamma = self.gamma if task.n_states > 1 else 0.0  # in a bandit, only the next reward counts
        span = min(task.horizon, 1 / (1 - gamma) if gamma < 1 else math.inf)
        period = self.window if self.replan == "doubling" else None
        if self.replan == "auto" and not stages:  # long enough to cross the world, or to matter
            period = min(task.n_states, round(span))
        return Planner(
            own=self.own_memory(task),
            counts=new_counts(task),
            forgetting=new_forgetting(n_pairs, self.decay, self.window),
            scale=new_scale(self.reward_range, self.hope),
            plan=new_plan(task.n_states, stages, task.discount if stages else gamma, span),
            timing=Timing(
                self.replan != "doubling", self.replan != "episode", period or _NEVER, self.budget
            ),
            clock=np.zeros(1, _CLOCK),
            tries_left=np.zeros(n_pairs),
            choices=new_values(1, task.n_actions),
            values=new_values(task.n_states, task.n_actions),
            best=np.zeros(task.n_states + 1),
            greedy_gamma=gamma if gamma < 1 else 0.99,
            counts_last_move=self.last_move,
        )

    def _stages_in(self, task: Task) -> int:
        """0 stands for one policy for all steps."""
        return task.horizon if task.horizon <= self.stages and task.n_states > 1 else 0
