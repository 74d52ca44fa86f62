"""Prioritized sweeping (Torrey's Table 1; Sutton and Barto, section 8.4), and plain variants."""

from typing import Any, NamedTuple

from pydantic import Field

from resweep.agents.base import Agent, Alpha, Epsilon, Gamma, Notice, PlanningSteps, Task
from resweep.agents.parts.model import (
    Model,
    ModelKind,
    RewardKind,
    estimate,
    estimate_unchecked,
    head_of,
    new_model,
    observe,
)
from resweep.agents.parts.queue import Queue, new_queue, pop, push
from resweep.agents.parts.values import Values, move_toward, new_values, state_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import signed


class Sweeper(NamedTuple):
    values: Values
    model: Model
    queue: Queue
    alpha: float
    epsilon: float
    theta: float
    planning_steps: int


@compiled(checked=False)
def _priority(memory: Sweeper, head: int) -> float:
    """How far a backup would move a known pair's value, up or down."""
    q = memory.values.q[memory.model.edges[head].pair]
    return abs(estimate_unchecked(memory.model, memory.values, head) - q)


@compiled(checked=False)
def _queue_predecessors(memory: Sweeper, state: int) -> None:
    index = memory.model.first_into[state]
    while index:
        edge = memory.model.edges[index]
        if edge.prob > 0:
            push(
                memory.queue, signed(edge.pair), _priority(memory, signed(edge.head)), memory.theta
            )
        index = edge.also_into


@compiled
def learn(memory: Sweeper, step: Step, rng: Rng) -> int:
    values, model, queue = memory.values, memory.model, memory.queue
    observe(model, step.pair, step.reward, step.next, step.terminated, 1.0)
    priority = _priority(memory, head_of(model, step.pair))
    if priority > memory.theta:
        push(queue, step.pair, priority)
    backups = 0
    while backups < memory.planning_steps and queue.size[0] > 0:
        pair = pop(queue)
        move_toward(values, pair, estimate(model, values, pair), memory.alpha)
        _queue_predecessors(memory, state_of(values, pair))
        backups += 1
    return backups


class PrioritizedSweeping(Agent):
    """Prioritized sweeping that carries on through a change."""

    alpha: Alpha
    epsilon: Epsilon
    gamma: Gamma
    theta: float = Field(ge=0, description="Smallest priority worth queueing.")
    planning_steps: PlanningSteps
    model: ModelKind
    rewards: RewardKind

    learn = staticmethod(learn)

    def create(self, task: Task) -> Any:
        return Sweeper(
            new_values(task.n_states, task.n_actions),
            new_model(task, self.gamma, self.model, self.rewards),
            new_queue(task.n_states * task.n_actions),
            self.alpha,
            self.epsilon,
            self.theta,
            self.planning_steps,
        )


class SweepingUntilTold(PrioritizedSweeping):
    """The base of agents that are prioritized sweeping until they are told of a change."""

    def before_change(self) -> Agent:
        shared = {key: getattr(self, key) for key in PrioritizedSweeping.model_fields}
        return PrioritizedSweeping(**shared)


class FreshStart(SweepingUntilTold):
    """Discards all that it has learned when the world changes."""

    def told(self, memory: Sweeper, notice: Notice) -> Sweeper:
        return self.create(notice.task)


class Frozen(SweepingUntilTold):
    """Stops learning at the change: a measure of how much a change calls for new behaviour."""

    def told(self, memory: Sweeper, notice: Notice) -> Sweeper:
        return memory._replace(planning_steps=0)
