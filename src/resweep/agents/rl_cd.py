"""RL-CD (da Silva and others, 2006): a model for each context, and the best predictor acts.

All the models are parts of one, in which model k calls state s `k * n_states + s`.
"""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents import sweeping
from resweep.agents.base import Agent, Epsilon, Gamma, PlanningSteps, Task
from resweep.agents.parts.events import Events, new_events, report
from resweep.agents.parts.model import Model, forget, head_of, new_model, tries
from resweep.agents.parts.optimism import (
    InitialValue,
    Optimism,
    OptimisticStart,
    lift,
    new_optimistic_start,
    raise_initial_value,
)
from resweep.agents.parts.queue import Queue, new_queue
from resweep.agents.parts.recency import scale_counts
from resweep.agents.parts.size import check_bytes, model_bytes
from resweep.agents.parts.values import Values, epsilon_greedy, new_values, value_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Floats, Ints

SWITCH, NEW_MODEL = range(2)


class Contexts(NamedTuple):
    values: Values
    model: Model
    queue: Queue
    initial: OptimisticStart
    quality: Floats
    """By model: the paper's E, a running mean of how well it predicts."""
    last_used: Ints
    """By model: the time at which it was last in use."""
    context: Ints
    """The model in use."""
    models: Ints
    """How many there are so far."""
    rewards: Floats
    """The least and the greatest seen."""
    events: Events
    n_states: int
    max_count: int
    rho: float
    omega: float
    par: float
    min_quality: float
    epsilon: float
    theta: float
    planning_steps: int


@compiled
def seen_by(memory: Contexts, k: int, step: Step) -> Step:
    """The step, in model k's numbers for states."""
    first = k * memory.n_states
    state, after = first + step.state, first + step.next
    pair = first * len(memory.values.actions) + step.pair
    return Step(
        state, step.action, pair, step.reward, after, step.terminated, step.truncated, step.time
    )


@compiled(checked=False)
def prediction_quality(memory: Contexts, step: Step, reward_range: float) -> float:
    """e: how well a model foresaw a step, times its confidence."""
    index = head_of(memory.model, step.pair)
    confidence = min(memory.model.edges[index].tries / memory.max_count, 1.0)
    chance = squares = mean_reward = 0.0
    while index:
        edge = memory.model.edges[index]
        if edge.next == step.next and (edge.discount == 0) == step.terminated:
            chance = edge.prob
        squares += edge.prob**2
        mean_reward += edge.prob * edge.reward
        index = int(edge.sibling)
    e_t = 2 * chance - squares  # 1 - the sum over k of ([k = s'] - T(k))^2
    miss = (step.reward - mean_reward) / reward_range if reward_range else 0.0
    e_r = max(1 - 2 * miss**2, -1.0)
    return confidence * (memory.omega * e_r + (1 - memory.omega) * e_t - memory.par)


@compiled
def start_model(memory: Contexts) -> int:
    """An empty model. When there is no more room, it replaces the one longest unused."""
    k = 0
    for other in range(len(memory.last_used)):
        k = other if memory.last_used[other] < memory.last_used[k] else k
    n_pairs = memory.n_states * len(memory.values.actions)
    for pair in range(k * n_pairs, (k + 1) * n_pairs):
        forget(memory.model, pair, -1)
        memory.values.q[pair] = memory.initial.value[0]
    memory.quality[k], memory.models[0] = 0.0, max(memory.models[0], k + 1)
    return k


@compiled
def learn(memory: Contexts, step: Step, rng: Rng) -> int:
    quality, rewards, model = memory.quality, memory.rewards, memory.model
    lift(memory.values.q, raise_initial_value(memory.initial, step))
    rewards[0], rewards[1] = min(rewards[0], step.reward), max(rewards[1], step.reward)
    reward_range = rewards[1] - rewards[0]
    # Judge every model by this step.
    for k in range(memory.models[0]):
        e = prediction_quality(memory, seen_by(memory, k, step), reward_range)
        quality[k] += memory.rho * (e - quality[k])
    # Use the best, or start another.
    best = memory.context[0]
    memory.last_used[best] = step.time
    for k in range(memory.models[0]):
        best = k if quality[k] > quality[best] else best
    if quality[best] < memory.min_quality:
        best = start_model(memory)
        report(memory.events, step, NEW_MODEL)
    elif best != memory.context[0]:
        report(memory.events, step, SWITCH)
    memory.context[0] = best
    # Only that model learns, with its count capped, and plans by prioritized sweeping.
    own = seen_by(memory, best, step)
    if tries(model, own.pair) > memory.max_count:
        scale_counts(model, own.pair, memory.max_count / tries(model, own.pair))
    theta = memory.theta * reward_range
    planner = sweeping.Sweeper(
        memory.values, model, memory.queue, 1.0, memory.epsilon, theta, memory.planning_steps
    )
    return sweeping.learn(planner, own, rng)


class RlCd(Agent):
    """Keeps a model for each context that it meets, and returns to one when it fits again."""

    max_count: int = Field(ge=1, le=10**9, description="M: a pair's count is capped at this.")
    rho: float = Field(gt=0, le=1, description="Step size of a model's quality.")
    omega: float = Field(ge=0, le=1, description="The weight of rewards against transitions in it.")
    par: float = Field(
        ge=0, lt=1, description="Taken off each prediction's score, from -1 to 1; the paper has 0."
    )
    min_quality: float = Field(
        ge=-2, le=0, description="With every model under this, it starts a new one, at 0."
    )
    max_models: int = Field(ge=1, le=1000, description="Beyond it, the longest unused is replaced.")
    epsilon: Epsilon
    gamma: Gamma
    theta: float = Field(
        ge=0, description="Smallest priority worth queueing, as a share of the range of rewards."
    )
    planning_steps: PlanningSteps
    initial_value: InitialValue
    optimism: Optimism

    event_names = ("alarm: switch", "alarm: new model")
    logs = ("context", "models")
    learn = staticmethod(learn)

    def _whole(self, task: Task) -> Task:
        n = self.max_models
        return task._replace(n_states=n * task.n_states, n_outcomes=n * task.n_outcomes)

    def check(self, task: Task) -> None:
        what = f"rl_cd's {self.max_models:,} models of {task.n_states:,} states"
        remedy = "Lower agent.max_models, or use a smaller world."
        check_bytes(model_bytes(self._whole(task)), what, remedy)

    def create(self, task: Task) -> Contexts:
        whole = self._whole(task)
        values = new_values(whole.n_states, task.n_actions)
        initial = new_optimistic_start(self.initial_value, self.optimism, self.gamma)
        values.q[:] = initial.value
        return Contexts(
            values=values,
            model=new_model(whole, self.gamma, "counts", "mean"),
            queue=new_queue(len(values.q)),
            initial=initial,
            quality=np.zeros(self.max_models),
            last_used=np.zeros(self.max_models, np.int64),
            context=np.zeros(1, np.int64),
            models=np.ones(1, np.int64),
            rewards=np.array([np.inf, -np.inf]),
            events=new_events(),
            n_states=task.n_states,
            max_count=self.max_count,
            rho=self.rho,
            omega=self.omega,
            par=self.par,
            min_quality=self.min_quality,
            epsilon=self.epsilon,
            theta=self.theta,
            planning_steps=self.planning_steps,
        )

    @staticmethod
    def act(memory: Contexts, state: int, rng: Rng) -> int:
        own = memory.context[0] * memory.n_states + state
        return epsilon_greedy(memory.values, own, memory.epsilon, rng)

    @staticmethod
    def value(memory: Contexts, state: int, action: int) -> float:
        return value_of(memory.values, memory.context[0] * memory.n_states + state, action)

    def shown(self, memory: Contexts) -> Any:
        """The model in use and its values, in the world's own numbers."""
        first, n_actions = memory.context[0] * memory.n_states, len(memory.values.actions)
        own = slice(first * n_actions, (first + memory.n_states) * n_actions)
        edges = memory.model.edges.copy()
        is_own = (own.start <= edges["pair"]) & (edges["pair"] < own.stop)
        edges["count"][~is_own] = 0
        edges["pair"][is_own] -= np.uint32(own.start)
        edges["next"][is_own] -= np.uint32(first)
        model = memory.model._replace(edges=edges, head=memory.model.head[own])
        return model, memory.values._replace(q=memory.values.q[own])
