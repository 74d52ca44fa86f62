"""Gymnasium environments that publish their outcome table, as worlds."""

import warnings
from collections.abc import Iterator
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from pydantic import Field

from resweep.engine.records import Floats
from resweep.errors import UserError
from resweep.worlds.base import Change, Env
from resweep.worlds.gym_probe import AnyEnv, Probe, sampled_starts, too_far
from resweep.worlds.rounding import IN_GYMNASIUM, sums_to_one
from resweep.worlds.view import View
from resweep.worlds.world import World, check_size, commonest

DEFAULT_HORIZON = 1000
PROBE_RESETS = 500
START_SAMPLES = 20_000


class Gym(Env):
    """Any environment with discrete spaces whose table `P` lists each pair's outcomes."""

    id: str = Field(description="The registered name; `module:Name-v0` imports the module first.")
    kwargs: dict[str, Any] = Field(description="Arguments for `gymnasium.make`.")

    def build(self) -> World:
        try:
            with (
                warnings.catch_warnings(action="ignore"),
                self._make() as env,
                self._make() as twin,
            ):
                if _read(env).digest() != _read(twin).digest():
                    raise UserError("its table differs each time it is made. Fix it in env.kwargs.")
                world = world_of(env, self.horizon)
        except UserError as error:
            raise UserError(f"env.id={self.id} cannot be used: {error}") from None
        return world

    def _make(self) -> AnyEnv:
        try:
            return gymnasium.make(self.id, disable_env_checker=True, **self.kwargs)
        except Exception as error:
            raise UserError(f"Gymnasium says: {type(error).__name__}: {error}") from None


class GymArguments(Change):
    """The environment is made again with other arguments."""

    kwargs: dict[str, Any] = Field(min_length=1, description="One or more arguments to replace.")

    @classmethod
    def fits(cls, env: Env) -> bool:
        return isinstance(env, Gym)

    def settings(self, env: Env) -> dict[str, object]:
        return {"kwargs": {**cast(Gym, env).kwargs, **self.kwargs}}


def world_of(env: AnyEnv, horizon: int | None = None) -> World:
    """The checked world of an environment, which this seeds and steps, and leaves open.

    `horizon` takes the place of the environment's own time limit.
    """
    with warnings.catch_warnings(action="ignore"):
        world = _read(env)
        world = world.replace(start=_start(env, world.n_states)).checked()
        probe = Probe(env, world)
        probe.check_table()
        horizon = horizon or probe.time_limit(_stated_limits(env)) or DEFAULT_HORIZON
    idle_reward = commonest(world.reward[world.prob > 0])
    return world.replace(horizon=horizon, idle_reward=idle_reward, view=_view(env, world)).checked()


def _layers(env: AnyEnv) -> Iterator[AnyEnv]:
    """The wrappers from the outside in, and then the environment itself."""
    yield env
    if isinstance(env, gymnasium.Wrapper):
        yield from _layers(env.env)


def _read(env: AnyEnv) -> World:
    """The outermost table, as a world whose start and horizon are yet to be found."""
    states, actions = env.observation_space, env.action_space
    if not env.has_wrapper_attr("P"):
        raise UserError(
            "it publishes no outcome table (`P`), nor does any of its wrappers. "
            "resweep needs one, as Gymnasium's toy-text environments have."
        )
    if not all(isinstance(space, Discrete) and space.start == 0 for space in (states, actions)):
        raise UserError("its states and actions must be Discrete, and count from 0.")
    n_states, n_actions = int(cast(Any, states).n), int(cast(Any, actions).n)
    check_size(n_states, n_actions, 1)
    table = env.get_wrapper_attr("P")
    try:
        outcomes = [[table[s][a] for a in range(n_actions)] for s in range(n_states)]
        world = World.from_outcomes(outcomes, 0, DEFAULT_HORIZON)
    except LookupError, TypeError, ValueError:
        raise UserError(
            "for each pair, `P[state][action]` must list outcomes as "
            "(probability, next state, reward, terminated)."
        ) from None
    return world.replace(prob=_unrounded(world.prob))


def _unrounded(chances: Floats) -> Floats:
    """Scale each distribution (the last axis) that misses a sum of 1 only through rounding."""
    total = chances.sum(-1, keepdims=True)
    is_rounded = sums_to_one(np.atleast_2d(chances), IN_GYMNASIUM, chances.dtype)
    is_scaled = is_rounded.reshape(total.shape) & (abs(total - 1) > 1e-12)
    return chances / np.where(is_scaled, total, 1)


def _start(env: AnyEnv, n_states: int) -> Floats:
    """The published start distribution, checked against `reset`; failing that, an estimate."""
    name = "initial_state_distrib"
    if env.has_wrapper_attr(name) and env.get_wrapper_attr(name) is not None:
        published = _unrounded(np.array(env.get_wrapper_attr(name), float, ndmin=1))
        seen = sampled_starts(env, n_states, PROBE_RESETS)
        if published.shape == seen.shape and not too_far(seen, published, PROBE_RESETS):
            return published
        # Beneath a wrapper with a table of its own, it may well be about other states.
        if _depth(env, name) <= _depth(env, "P"):
            raise UserError(f"its `reset` does not match its `{name}`.")
    return sampled_starts(env, n_states, START_SAMPLES)


def _depth(env: AnyEnv, name: str) -> int:
    return next(depth for depth, layer in enumerate(_layers(env)) if hasattr(layer, name))


def _stated_limits(env: AnyEnv) -> list[int]:
    """As registered, as `TimeLimit` wrappers keep it, and as our exported worlds publish it."""
    stated = (
        getattr(holder, name, None)
        for holder in (env.spec, *_layers(env))
        for name in ("max_episode_steps", "_max_episode_steps")
    )
    return [int(limit) for limit in stated if isinstance(limit, int | np.integer)]


def _view(env: AnyEnv, world: World) -> View:
    """Lay the states out as the environment's own grid, if they are its cells."""
    inner: Any = env.unwrapped
    shape: Any = np.shape(inner.desc) if hasattr(inner, "desc") else getattr(inner, "shape", ())
    if len(shape) != 2 or shape[0] * shape[1] != world.n_states:
        return world.view
    tiles, live = np.full(world.n_states, "."), world.prob > 0
    moved = live & (world.next != np.arange(world.n_states)[:, None, None])
    tiles[np.setdiff1d(np.arange(world.n_states), world.next[live])] = "P"  # as over a cliff
    ends = moved & world.terminal
    if ends.any():
        tiles[world.next[ends]] = "P"
        tiles[world.next[ends & (world.reward == world.reward[ends].max())]] = "G"
    tiles[world.start > 0] = "S"
    return View(tuple(map("".join, tiles.reshape(shape))))
