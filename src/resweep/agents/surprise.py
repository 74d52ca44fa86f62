"""Sweeping on a model that forgets by Bayes-factor surprise (Liakoni and others, 2021).

As in Xu and others (2021), novelty has values of its own, which steer training but not evaluation.
"""

from typing import NamedTuple

from pydantic import Field

from resweep.agents import sweeping
from resweep.agents.base import Task
from resweep.agents.parts.model import Model, edge_of, head_of, is_odd, tries
from resweep.agents.parts.recency import scale_counts
from resweep.agents.parts.values import (
    Values,
    best_value,
    epsilon_greedy,
    new_values,
    pair_of,
    value_of,
)
from resweep.agents.sweeping import PrioritizedSweeping, Sweeper
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng, below

NOVELTY_DISCOUNT = 0.9
NOVELTY_REPLAYS = 3


class Forgetful(NamedTuple):
    sweeper: Sweeper
    novelty: Values
    blend: Values
    """One state's worth of room, to add the two kinds of value in."""
    volatility: float
    prior: float
    novelty_weight: float


@compiled
def forgetting(count: float, total: float, n_states: int, prior: float, volatility: float) -> float:
    """m S / (1 + m S), where S is an outcome's chance under the prior over that under the model."""
    surprise = (total + prior) / (n_states * count + prior)
    return volatility * surprise / (1 + volatility * surprise)


@compiled
def _back_up_novelty(model: Model, novelty: Values, head: int) -> None:
    """A pair is as novel as 1 / sqrt(its count), so forgetting makes it novel again."""
    first, ahead = model.edges[head], 0.0
    while head:
        edge = model.edges[head]
        if edge.discount:
            ahead += edge.prob * best_value(novelty, int(edge.next))
        head = int(edge.sibling)
    own = (1 + first.tries) ** -0.5
    novelty.q[first.pair] = (1 - NOVELTY_DISCOUNT) * own + NOVELTY_DISCOUNT * ahead


class Surprise(PrioritizedSweeping):
    """Scales a pair's counts down by the chance that its latest outcome marks a change."""

    volatility: float = Field(ge=0, le=1e6, description="Odds of a change at any one try: m.")
    prior: float = Field(gt=0, le=1e12, description="Prior counts of a pair, over all next states.")
    novelty_weight: float = Field(ge=0, le=1e12, description="What an untried pair is worth.")

    def create(self, task: Task) -> Forgetful:
        novelty = new_values(task.n_states, task.n_actions)
        novelty.q[:] = 1.0
        blend = new_values(1, task.n_actions)
        return Forgetful(
            super().create(task), novelty, blend, self.volatility, self.prior, self.novelty_weight
        )

    @staticmethod
    def act(memory: Forgetful, state: int, rng: Rng) -> int:
        values = memory.sweeper.values
        for action in range(len(values.actions)):
            pair = pair_of(values, state, action)
            memory.blend.q[action] = values.q[pair] + memory.novelty_weight * memory.novelty.q[pair]
        return epsilon_greedy(memory.blend, 0, memory.sweeper.epsilon, rng)

    @staticmethod
    def learn(memory: Forgetful, step: Step, rng: Rng) -> int:  # type: ignore[override]
        model = memory.sweeper.model
        index = edge_of(model, step.pair, step)
        seen, total = model.edges[index].count, tries(model, step.pair)
        if not model.mean_reward and is_odd(model, index, step.reward):
            seen = 0.0  # as surprising as an outcome that it has never had
        lost = forgetting(seen, total, len(model.first_into), memory.prior, memory.volatility)
        scale_counts(model, step.pair, 1 - lost, 0.0)
        backups = sweeping.learn(memory.sweeper, step, rng)
        if memory.novelty_weight == 0:
            return backups
        _back_up_novelty(model, memory.novelty, head_of(model, step.pair))
        for _ in range(NOVELTY_REPLAYS):
            _back_up_novelty(model, memory.novelty, 1 + below(rng, model.n_known[0]))
        return backups + 1 + NOVELTY_REPLAYS

    @staticmethod
    def value(memory: Forgetful, state: int, action: int) -> float:
        return value_of(memory.sweeper.values, state, action)
