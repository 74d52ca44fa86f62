"""Posterior sampling (Osband, Russo and Van Roy, 2013): draw a world, and act as if it were so."""

import math
from typing import Literal, NamedTuple, get_args

import numpy as np
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts.planner import Planner, PlanningAgent, actor
from resweep.agents.parts.planning import Ahead, expected
from resweep.agents.parts.scale import mean_reward
from resweep.engine.compiler import compiled
from resweep.engine.distributions import beta, gamma, normal
from resweep.engine.random import Rng, below
from resweep.engine.records import Floats, Records, record

EXACT_UP_TO = 16
"""In a world of more states, a draw puts the prior's share on only `FEW`, chosen at random."""
FEW = 4

RewardModel = Literal["normal_gamma", "normal", "beta"]
NORMAL_GAMMA, NORMAL, BETA = range(3)

_GUESS = record(prob="f8", next="u4")


class Posterior(NamedTuple):
    rewards: Floats
    """By pair: the mean reward that was drawn."""
    guesses: Records
    """By pair: where the prior's share of the drawn transitions leads."""
    transition_prior: float
    reward_prior: float
    prior_mean: float
    reward_model: int


@compiled(checked=False)
def draw_reward(memory: Planner, pair: int, rng: Rng) -> float:
    """From the posterior of the pair's mean reward, in the scale's units."""
    own, seen, unit = memory.own, memory.counts.pairs[pair], memory.scale.unit[0]
    n, weight, low = seen.tries, own.reward_prior, memory.scale.top[0] - 1
    mean = mean_reward(memory.scale, memory.counts, pair)
    if own.reward_model == BETA:
        wins = n * min(max(mean - low, 0.0), 1.0)
        return low + beta(rng, weight + wins, weight + (n - wins))
    prior_mean, precision = low + own.prior_mean, 1.0
    gap = mean - prior_mean
    if own.reward_model == NORMAL_GAMMA:
        rate = weight + (seen.squares / unit / unit + weight * n * gap * gap / (weight + n)) / 2
        precision = gamma(rng, 1 + n / 2, 1 / rate)
    return normal(rng, prior_mean + gap * n / (weight + n), 1 / math.sqrt((weight + n) * precision))


@compiled(checked=False)
def draw_transitions(memory: Planner, pair: int, rng: Rng) -> None:
    """From Dirichlet(prior + counts): a gamma draw for each term, divided by their sum."""
    counts, guesses, total = memory.counts, memory.own.guesses[pair], 0.0
    while total < 1e-300:  # every draw can round to 0 if the prior is very weak
        for place in range(len(guesses)):
            guess = guesses[place]
            guess.next = place if len(guesses) == counts.end else below(rng, counts.end)
            guess.prob = gamma(rng, memory.own.transition_prior / len(guesses), 1.0)
            total += guess.prob
        index = counts.pairs[pair].first
        while index:
            outcome = counts.outcomes[index]
            outcome.prob = gamma(rng, outcome.count, 1.0) if outcome.count else 0.0
            total, index = total + outcome.prob, outcome.sibling
    for place in range(len(guesses)):
        guesses[place].prob /= total
    index = counts.pairs[pair].first
    while index:
        counts.outcomes[index].prob /= total
        index = counts.outcomes[index].sibling


@compiled(checked=False)
def imagine(memory: Planner, pair: int, rng: Rng) -> None:
    memory.own.rewards[pair] = draw_reward(memory, pair, rng)
    draw_transitions(memory, pair, rng)


@compiled(checked=False)
def backup(memory: Planner, pair: int, ahead: Ahead) -> float:
    """R + gamma P V, in the world that was drawn."""
    guesses, guessed = memory.own.guesses[pair], 0.0
    for place in range(len(guesses)):
        guessed += guesses[place].prob * ahead.values[guesses[place].next]
    future = guessed + expected(memory.counts, pair, ahead.values)
    return memory.own.rewards[pair] + ahead.gamma * future


class Psrl(PlanningAgent):
    """Follows the best policy of a world drawn from its posterior."""

    transition_prior: float = Field(
        ge=1e-3, le=1e9, description="The Dirichlet prior's weight in tries, over all next states."
    )
    reward_prior: float = Field(ge=1e-6, le=1e9, description="The reward prior's weight in tries.")
    prior_mean: float = Field(
        ge=-1e6, le=1e6, description="Its mean: 0 is the bottom of the reward range, and 1 the top."
    )
    reward_model: RewardModel = Field(
        description="Normal with a learned variance, normal with a variance of 1, or coin flips."
    )

    act = staticmethod(actor(imagine, backup))

    def own_memory(self, task: Task) -> Posterior:
        n_pairs = task.n_states * task.n_actions
        n_guesses = task.n_states if task.n_states <= EXACT_UP_TO else FEW
        return Posterior(
            rewards=np.zeros(n_pairs),
            guesses=np.zeros((n_pairs, n_guesses), _GUESS),
            transition_prior=self.transition_prior,
            reward_prior=self.reward_prior,
            prior_mean=self.prior_mean,
            reward_model=get_args(RewardModel).index(self.reward_model),
        )
