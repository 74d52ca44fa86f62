"""LoCA's model-based learners (van Seijen and others, 2020; Wan and others, 2022).

They learn the same model, and differ in the states at which they plan.
"""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Agent, Epsilon, Gamma, Task
from resweep.agents.parts.model import Model, estimate_unchecked, head_of, new_model, observe
from resweep.agents.parts.optimism import (
    InitialValue,
    Optimism,
    OptimisticStart,
    lift,
    new_optimistic_start,
    raise_initial_value,
)
from resweep.agents.parts.recency import scale_counts
from resweep.agents.parts.size import check_bytes, model_bytes
from resweep.agents.parts.values import Values, best_value, epsilon_greedy, new_values, pair_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng, below
from resweep.engine.records import Floats, Ints

PLACES = ("current", "random", "all")
CURRENT, RANDOM, ALL = range(3)
NO_PAIR = -1


class StatePlanner(NamedTuple):
    values: Values
    """Each state's action values at its last backup. V(s) is the largest of them."""
    choices: Values
    """The action values of the state in which it is about to act."""
    model: Model
    initial: OptimisticStart
    backups: Ints
    """How many backups it made before the latest action."""
    last_pair: Ints
    last_reward: Floats
    """The pair and the reward of the step before, for the two-step model."""
    alpha: float
    epsilon: float
    gamma: float
    where: int
    planning_steps: int
    model_steps: int


@compiled(checked=False)
def look_ahead(memory: StatePlanner, state: int, action: int) -> float:
    """R + gamma P V. The part of a row that experience has not replaced pays the initial value."""
    head = head_of(memory.model, pair_of(memory.values, state, action))
    learned, initial = memory.model.edges[head].tries, memory.initial.value[0]
    return (1 - learned) * initial + learned * estimate_unchecked(memory.model, memory.values, head)


@compiled(checked=False)
def back_up(memory: StatePlanner, state: int) -> bool:
    """V(s) <- the largest R + gamma P V. Returns whether V(s) moved."""
    values, choices, before = memory.values, memory.choices, best_value(memory.values, state)
    look_around(memory, state)
    for action in range(len(values.actions)):
        values.q[pair_of(values, state, action)] = choices.q[action]
    return best_value(values, state) != before


@compiled(checked=False)
def look_around(memory: StatePlanner, state: int) -> None:
    for action in range(len(memory.values.actions)):
        memory.choices.q[action] = look_ahead(memory, state, action)


@compiled
def plan(memory: StatePlanner, state: int, rng: Rng) -> int:
    """Returns the number of states backed up."""
    n_states = len(memory.model.first_into)
    backups = 0
    for _ in range(memory.planning_steps):
        first, count, moved = state, 1, False
        if memory.where == RANDOM:
            first = below(rng, n_states)
        elif memory.where == ALL:
            first, count = 0, n_states
        for each in range(first, first + count):
            moved |= back_up(memory, each)
        backups += count
        if not moved and memory.where != RANDOM:  # nor would the next round move anything
            break
    return backups


@compiled
def move_row(memory: StatePlanner, pair: int, reward: float, step: Step) -> None:
    """Move a pair's R and P a share alpha of the way to this reward and this step's end."""
    scale_counts(memory.model, pair, 1 - memory.alpha)
    observe(memory.model, pair, reward, step.next, step.terminated, memory.alpha)


class StateBackups(Agent):
    """Keeps a model of recent outcomes, and backs up states with it before each action."""

    where: Literal["current", "random", "all"] = Field(description="The states that it backs up.")
    planning_steps: int = Field(
        ge=1, le=10**6, description="Backups before each action; with `all`, sweeps."
    )
    model_steps: int = Field(
        ge=1, le=2, description="How far the model predicts. At 2 it depends on the policy."
    )
    alpha: float = Field(gt=0, le=1, description="Step size of the model.")
    epsilon: Epsilon
    gamma: Gamma
    initial_value: InitialValue
    optimism: Optimism

    def check(self, task: Task) -> None:
        what = f"the model of {task.n_states:,} states"
        remedy = "Use a smaller world" + ", or agent.model_steps=1" * (self.model_steps > 1) + "."
        check_bytes(model_bytes(self._modelled(task)), what, remedy)

    def _modelled(self, task: Task) -> Task:
        """The task, with room for every outcome that the model can come to hold."""
        if self.model_steps == 1:
            return task
        # Nothing bounds the outcomes of one state, so any pair may reach any state in two steps.
        return task._replace(n_outcomes=task.n_states * task.n_actions * 2 * task.n_states)

    def create(self, task: Task) -> StatePlanner:
        values = new_values(task.n_states, task.n_actions)
        initial = new_optimistic_start(self.initial_value, self.optimism, self.gamma)
        values.q[:] = initial.value
        return StatePlanner(
            values=values,
            choices=new_values(1, task.n_actions),
            model=new_model(self._modelled(task), self.gamma**self.model_steps, "counts", "mean"),
            initial=initial,
            backups=np.zeros(1, np.int64),
            last_pair=np.full(1, NO_PAIR),
            last_reward=np.zeros(1),
            alpha=self.alpha,
            epsilon=self.epsilon,
            gamma=self.gamma,
            where=PLACES.index(self.where),
            planning_steps=self.planning_steps,
            model_steps=self.model_steps,
        )

    value = staticmethod(look_ahead)

    @staticmethod
    def begin(memory: StatePlanner, state: int, rng: Rng) -> None:
        memory.last_pair[0] = NO_PAIR

    @staticmethod
    def act(memory: StatePlanner, state: int, rng: Rng) -> int:
        memory.backups[0] = plan(memory, state, rng) * len(memory.values.actions)
        look_around(memory, state)
        return epsilon_greedy(memory.choices, 0, memory.epsilon, rng)

    @staticmethod
    def learn(memory: StatePlanner, step: Step, rng: Rng) -> int:
        lift(memory.values.q, raise_initial_value(memory.initial, step))
        if memory.last_pair[0] != NO_PAIR:
            both = memory.last_reward[0] + memory.gamma * step.reward
            move_row(memory, memory.last_pair[0], both, step)
        if memory.model_steps == 1 or step.terminated:
            move_row(memory, step.pair, step.reward, step)
        else:
            memory.last_pair[0], memory.last_reward[0] = step.pair, step.reward
        return int(memory.backups[0])
