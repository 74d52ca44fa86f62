"""Bandits and random MDPs: every pair's reward and successors are drawn on their own."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from resweep.errors import UserError
from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World, check_size


class _DrawnPairs(Drawn):
    rewards: Literal["exact", "coin", "gaussian"] = Field(
        description="A mean from 0 to 1, paid as it is or as the chance of a 1; "
        "or a standard normal mean, with noise of 1."
    )
    reward_scale: Reward = Field(description="What every reward is multiplied by.")
    reward_offset: Reward = Field(description="What is then added to every reward.")

    def _draw(self, rng: np.random.Generator) -> Arrays:
        """`prob`, `next` and `terminal` by pair and successor; `mean` by pair."""
        raise NotImplementedError

    def _means(self, rng: np.random.Generator, pairs: int) -> NDArray[Any]:
        return rng.standard_normal(pairs) if self.rewards == "gaussian" else rng.random(pairs)

    def _world(self, n_actions: int, start: NDArray[Any], horizon: int) -> World:
        arrays = self.parts(self._draw)
        mean = arrays.pop("mean")[:, None]
        arrays["reward"] = np.broadcast_to(mean, arrays["prob"].shape)
        if self.rewards == "coin":  # each successor comes twice: with heads, and with tails
            heads, tails = arrays["prob"] * mean, arrays["prob"] * (1 - mean)
            arrays = {name: np.tile(array, 2) for name, array in arrays.items()}
            arrays["prob"] = np.hstack([heads, tails])
            arrays["reward"] = np.hstack([np.ones_like(heads), np.zeros_like(tails)])
        arrays["reward"] = arrays["reward"] * self.reward_scale + self.reward_offset
        return World(
            **{name: array.reshape(len(start), n_actions, -1) for name, array in arrays.items()},  # type: ignore[arg-type]
            start=start,
            horizon=horizon,
            view=View.plain(len(start)),
            action_names=tuple(map(str, range(n_actions))),
            idle_reward=self.reward_offset,
            reward_noise=abs(self.reward_scale) * (self.rewards == "gaussian"),
        )


class Bandit(_DrawnPairs):
    """Each episode is one pull of an arm. By default it is Sutton and Barto's ten-armed testbed."""

    arms: int = Field(ge=1, description="The number of actions.")
    contexts: int = Field(ge=1, description="States, each with its own arms and equally likely.")

    def build(self) -> World:
        check_size(self.contexts, self.arms, 2, "with these env.contexts and env.arms, the world")
        return self._world(self.arms, np.full(self.contexts, 1 / self.contexts), horizon=1)

    def _draw(self, rng: np.random.Generator) -> Arrays:
        pairs = self.contexts * self.arms
        return {
            "mean": self._means(rng, pairs),
            "prob": np.ones((pairs, 1)),
            "next": np.arange(pairs)[:, None] // self.arms,
            "terminal": np.ones((pairs, 1), np.bool_),
        }


class RandomMdp(_DrawnPairs):
    """Each pair leads to a few states, with chances from a flat Dirichlet. Episodes start in 0."""

    states: int = Field(ge=1, description="The number of states.")
    actions: int = Field(ge=1, description="The number of actions.")
    successors: int = Field(ge=1, description="How many states each pair can lead to.")
    paying: float = Field(ge=0, le=1, description="Chance that a pair's mean reward is not 0.")

    def build(self) -> World:
        width = self.successors * (1 + (self.rewards == "coin"))
        check_size(self.states, self.actions, width, "the random MDP")
        if self.successors > self.states:
            raise UserError(
                f"env.successors is {self.successors}, more than the {self.states} of env.states. "
                "Lower it, or raise env.states."
            )
        return self._world(self.actions, 1.0 * (np.arange(self.states) == 0), horizon=20)

    def _draw(self, rng: np.random.Generator) -> Arrays:
        pairs = self.states * self.actions
        return {
            "mean": self._means(rng, pairs) * (rng.random(pairs) < self.paying),
            "prob": rng.dirichlet(np.ones(self.successors), pairs),
            "next": _distinct(rng, pairs, self.states, self.successors),
            "terminal": np.zeros((pairs, self.successors), np.bool_),
        }


def _distinct(rng: np.random.Generator, rows: int, below: int, count: int) -> NDArray[np.int64]:
    """Rows of so many different numbers, with every such set equally likely."""
    if below <= count**2:
        return np.array([rng.choice(below, count, replace=False) for _ in range(rows)])
    drawn = np.zeros((rows, count), np.int64)
    repeats = np.ones(rows, np.bool_)
    while repeats.any():  # most rows have no repeat, so few are drawn again
        drawn[repeats] = np.sort(rng.integers(below, size=(repeats.sum(), count)))
        repeats = (np.diff(drawn) == 0).any(axis=1)
    return drawn
