"""resweep's worlds as Gymnasium environments. Importing this module registers them."""

import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from resweep import api
from resweep.engine.records import Floats, Ints
from resweep.errors import UserError
from resweep.experiment.follower import Follower, InForce
from resweep.worlds.world import Outcome, World
lazy from resweep.analysis.pictures.scenes import scene_image

Info = dict[str, Any]
_NOWHERE = -1
"""The state before the first reset."""


class ResweepEnv(gymnasium.Env[Any, Any]):
    """A world that changes on schedule. Its last world goes on for ever.

    The schedule runs on across resets, and a reset with a seed starts it over.
    `P`, `initial_state_distrib` and `max_episode_steps` always describe the step that comes next.
    """

    _info: Info
    _settled: Info
    """`_info` is the next step's info. `_settled` is that of later steps in the same world."""

    metadata: ClassVar[Info] = {"render_modes": ["ansi", "rgb_array"], "render_fps": 4}  # type: ignore[misc]

    def __init__(
        self,
        overrides: Sequence[str] = (),
        config_dir: api.Folders = (),
        render_mode: str | None = None,
        base: str | None = None,
        **options: Any,
    ) -> None:
        named = [f"env={base}"] if base else []
        lines = [overrides] if isinstance(overrides, str) else overrides
        cells = api.plan(*named, *lines, config_dir=config_dir, **options).cells
        if len(cells) > 1:
            raise UserError(
                "an environment is one world: the overrides may not sweep. Give each key one value."
            )
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UserError("render_mode must be ansi, rgb_array or None.")
        self.render_mode = render_mode
        self._cell, self._seed, self._run = cells[0], cells[0].protocol.seed, 0
        self._by_steps = cells[0].protocol.schedule.unit == "steps"
        self.observation_space = Discrete(cells[0].worlds.task.n_states)
        self.action_space = Discrete(cells[0].worlds.task.n_actions)
        self.s, self._age = _NOWHERE, 0
        self._follower = Follower(self._cell, _Dynamics)
        self._restart()

    @property
    def world(self) -> World:
        return self._now.world

    @property
    def P(self) -> _Table:
        return self._now.table

    @property
    def initial_state_distrib(self) -> Floats:
        return self.world.start

    @property
    def phase(self) -> int:
        return self._follower.phase

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        if (options or {}).get("restart", seed is not None):
            later = 0 if seed is not None or self.s == _NOWHERE else self._run + 1
            self._seed = self._seed if seed is None else seed
            self._run = operator.index((options or {}).get("run", later))
            self._restart()
        elif self._age and not self._by_steps:  # an episode that was abandoned counts too
            self._left -= 1
            if not self._left:
                self._move_on()
        starts, chances = self._now.starts
        self.s, self._age = int(self.np_random.choice(starts, p=chances)), 0
        self._shown = self._now
        return self.s, self._info.copy()

    def step(self, action: Any) -> tuple[int, float, bool, bool, Info]:
        parts = self._now.tables
        _, table = _draw(parts, self.np_random) if len(parts) > 1 else parts[0]
        try:
            outcomes = table[self.s][action]
        except KeyError, TypeError:
            self._check_begun()
            outcomes = table[self.s][self._as_number(action)]
        outcome = _draw(outcomes, self.np_random) if len(outcomes) > 1 else outcomes[0]
        _, self.s, reward, terminated = outcome
        if table.noise:
            reward += table.noise * self.np_random.standard_normal()
        self._age += 1
        truncated = self._age >= self.max_episode_steps and not terminated
        ended, info, self._info = terminated or truncated, self._info, self._settled.copy()
        self._left -= self._by_steps or ended
        if not self._left:
            truncated |= self._move_on() and not terminated
            ended |= truncated
            if not ended:  # an episode's last picture is of the world that it ended in
                self._shown = self._now
        if ended:
            self._age = 0
        return self.s, reward, terminated, truncated, info

    def render(self) -> Any:
        self._check_begun()
        view = self._shown.world.view
        if self.render_mode == "ansi":
            rows, (row, column) = list(view.tiles), view.cell(self.s)
            rows[row] = f"{rows[row][:column]}@{rows[row][column + 1 :]}"
            return "\n".join([*rows, view.describe(self.s), ""])
        if self.render_mode == "rgb_array":
            return np.asarray(scene_image(view.scene(self.s), dpi=200))
        return None

    def _check_begun(self) -> None:
        if self.s == _NOWHERE:
            raise ResetNeeded("call `reset` before `step` or `render`.")

    def _as_number(self, action: Any) -> int:
        """The action space also holds arrays of no dimensions, which are no keys of `P`."""
        with suppress(TypeError):
            if 0 <= (number := operator.index(action)) < self.world.n_actions:
                return number
        raise UserError(f"the actions are 0 to {self.world.n_actions - 1}, not {action!r}.")

    def _restart(self) -> None:
        self._follower.restart(self._seed, self._run)
        self._take_over()

    def _move_on(self) -> bool:
        """Go to the next stay. Returns whether that ends the running episode."""
        resets = self._follower.move_on()
        self._take_over()
        return resets

    def _take_over(self) -> None:
        """Copy the follower's current stay into attributes that `step` can read quickly."""
        follower = self._follower
        self._now, self._left = follower.in_force, float(follower.length)
        self.max_episode_steps = self._now.horizon
        where = {"phase": follower.phase, "world": follower.world, "drift": follower.drift}
        self._info = where | {"changed": follower.changed, "jumped": follower.jumped}
        self._settled = where | {"changed": False, "jumped": False}


class _Dynamics(InForce):
    """A world in force, in Gymnasium's forms."""

    @cached_property
    def table(self) -> _Table:
        return self.tables[0][1] if len(self.tables) == 1 else _Table(self.world)

    @cached_property
    def tables(self) -> list[tuple[float, _Table]]:
        """The weight and the table of each part of the mixture."""
        return list(zip(self.weights, map(_Table, self.parts), strict=True))

    @cached_property
    def starts(self) -> tuple[Ints, Floats]:
        start = np.dot(self.weights, [part.start for part in self.parts])
        return np.flatnonzero(start), start[start > 0] / start.sum()


def _draw(choices: Sequence[Any], rng: np.random.Generator) -> Any:
    """One of these tuples, each of which starts with its chance."""
    chance = rng.random()
    for choice in choices:
        if (chance := chance - choice[0]) < 0:
            break
    return choice


class _Table(Mapping[int, dict[int, list[Outcome]]]):
    """`P[state][action]`, as the toy-text environments publish it, made as states are asked for."""

    def __init__(self, world: World) -> None:
        self._world, self.noise = world, world.reward_noise
        self._rows: dict[int, dict[int, list[Outcome]]] = {}

    def __getitem__(self, state: int) -> dict[int, list[Outcome]]:
        if state not in self._rows:
            if not 0 <= state < len(self):
                raise KeyError(state)
            w = self._world
            kinds = (w.prob, float), (w.next, int), (w.reward, float), (w.terminal, bool)
            columns = (array[state].astype(kind).tolist() for array, kind in kinds)
            self._rows[state] = {
                action: [outcome for outcome in zip(*slots, strict=True) if outcome[0] > 0]
                for action, slots in enumerate(zip(*columns, strict=True))
            }
        return self._rows[state]

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __len__(self) -> int:
        return self._world.n_states


gymnasium.register("resweep/World-v0", f"{__name__}:ResweepEnv")
for _base in ("cycle", "horizontal", "diagonal", "dyna_maze", "blocking_maze", "shortcut_maze"):
    _name = f"resweep/{_base.title().replace('_', '')}-v0"
    gymnasium.register(_name, f"{__name__}:ResweepEnv", kwargs={"base": _base})
