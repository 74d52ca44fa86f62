"""Dyna-Q and Dyna-Q+ (Sutton and Barto, sections 8.2 and 8.3)."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Agent, Alpha, Epsilon, Gamma, PlanningSteps, Task
from resweep.agents.parts.model import (
    NO_EDGE,
    Model,
    ModelKind,
    RewardKind,
    edge_of,
    estimate_unchecked,
    head_of,
    new_model,
    observe,
)
from resweep.agents.parts.sampler import Sampler, drawn, new_sampler, sample
from resweep.agents.parts.values import (
    Values,
    move_toward,
    move_toward_unchecked,
    new_values,
    sample_target,
)
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng


class Dyna(NamedTuple):
    values: Values
    model: Model
    sampler: Sampler
    alpha: float
    epsilon: float
    kappa: float
    planning_steps: int
    plans_untried: bool


@compiled
def bonus(kappa: float, steps_untried: int) -> float:
    """kappa sqrt(tau). The root is in single precision: a double's takes longer than a backup."""
    return kappa * np.float64(np.sqrt(np.float32(steps_untried)))


@compiled(checked=False)
def learn(memory: Dyna, step: Step, rng: Rng) -> int:
    """Steps (d) to (f) of the book's box. Dyna-Q is the case of kappa = 0."""
    values, model = memory.values, memory.model
    # (e) Learn the model. Dyna-Q+ takes an untried action to stay put and pay 0.
    if memory.plans_untried and head_of(model, step.pair) == NO_EDGE:
        for action in range(len(values.actions)):
            observe(model, step.pair - step.action + action, 0.0, step.state, False, 0.0)
    observe(model, step.pair, step.reward, step.next, step.terminated, 1.0)
    model.edges[head_of(model, step.pair)].stamp = step.time
    # (d) Q-learning on the real step. The model's reward stands in for one that has noise on it.
    target = sample_target(values, step, model.gamma)
    if model.noisy:
        target += model.edges[edge_of(model, step.pair, step)].reward - step.reward
    move_toward(values, step.pair, target, memory.alpha)
    # (f) Plan with pairs drawn from the model.
    for place in sample(memory.sampler, model, memory.planning_steps, rng):
        edge = drawn(memory.sampler, place)
        pair, untried_for = model.edges[edge].pair, step.time - model.edges[edge].stamp
        target = estimate_unchecked(model, values, edge) + bonus(memory.kappa, untried_for)
        move_toward_unchecked(values, pair, target, memory.alpha)
    return 1 + memory.planning_steps


class DynaQ(Agent):
    """Q-learning on each real step, then on remembered pairs drawn uniformly."""

    alpha: Alpha
    epsilon: Epsilon
    gamma: Gamma
    planning_steps: PlanningSteps
    model: ModelKind
    rewards: RewardKind

    learn = staticmethod(learn)

    @property
    def backups_per_step(self) -> int:
        return 1 + self.planning_steps

    def create(self, task: Task) -> Dyna:
        return Dyna(
            values=new_values(task.n_states, task.n_actions),
            model=new_model(task, self.gamma, self.model, self.rewards),
            sampler=new_sampler(self.planning_steps),
            alpha=self.alpha,
            epsilon=self.epsilon,
            kappa=0.0,
            planning_steps=self.planning_steps,
            plans_untried=False,
        )


class DynaQPlus(DynaQ):
    """Dyna-Q whose planning favours what it has not tried for a long time, or ever."""

    kappa: float = Field(ge=0, le=1e6, description="The bonus is kappa * sqrt(steps since tried).")

    def create(self, task: Task) -> Dyna:
        return super().create(task)._replace(kappa=self.kappa, plans_untried=True)
