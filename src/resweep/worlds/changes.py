"""Changes that fit any world."""

from typing import Any

import numpy as np
from pydantic import Field

from resweep.errors import UserError, choices
from resweep.worlds.base import Change, Env, Reward
from resweep.worlds.world import World


class NoChange(Change):
    """The world goes on as it was, and no agent is told anything."""


class ScaleRewards(Change):
    """Multiplies every reward, and its noise."""

    factor: Reward = Field(description="What every reward is multiplied by.")

    def apply(self, world: World) -> World:
        return world.replace(
            reward=world.reward * self.factor,
            idle_reward=world.idle_reward * self.factor,
            reward_noise=world.reward_noise * abs(self.factor),
        )


class ShiftRewards(Change):
    """Adds to the reward of every step."""

    amount: Reward = Field(description="What is added to every reward.")

    def apply(self, world: World) -> World:
        return world.replace(
            reward=world.reward + self.amount, idle_reward=world.idle_reward + self.amount
        )


class SwapActions(Change):
    """Two actions trade effects; more than two rotate."""

    actions: list[int | str] = Field(
        min_length=2, description="Two or more names or numbers. Each does what the next one did."
    )

    def apply(self, world: World) -> World:
        cycle, order = _action_numbers(world, self.actions), np.arange(world.n_actions)
        order[cycle] = np.roll(cycle, -1)
        return world.replace(**{field: getattr(world, field)[:, order] for field in world.idle()})


class DisableActions(Change):
    """Some actions do nothing."""

    actions: list[int | str] = Field(min_length=1, description="One or more names or numbers.")

    def apply(self, world: World) -> World:
        off = np.isin(np.arange(world.n_actions), _action_numbers(world, self.actions))[:, None]
        idle = {field: array for field, array in world.idle().items() if field != "prob"}
        return world.replace(**{k: np.where(off, v, getattr(world, k)) for k, v in idle.items()})


class Failure(Change):
    """Actions fail with another probability."""

    prob: float = Field(ge=0, le=1, description="The new chance that an action does nothing.")

    def settings(self, env: Env) -> dict[str, object]:
        return {"failure_prob": self.prob}


class Reconfigure(Change):
    """Any of the env's options take new values."""

    env: dict[str, Any] = Field(description="The new values, such as {slip: 0.2}.")

    def settings(self, env: Env) -> dict[str, object]:
        if "per_run" in self.env:
            raise UserError("per_run holds for a whole run, so it cannot change. Set env.per_run.")
        return self.env


def _action_numbers(world: World, actions: list[int | str]) -> list[int]:
    known = {str(number): number for number in range(world.n_actions)}
    known |= {name.lower(): number for number, name in enumerate(world.action_names)}
    for action in map(str, actions):
        if action.lower() not in known:
            raise UserError(
                f"change.actions: there is no action {action}. {choices(action, known)}"
            )
    numbers = [known[str(action).lower()] for action in actions]
    if len(set(numbers)) < len(numbers):
        raise UserError("change.actions names an action twice. Name each once.")
    return numbers
