"""resweep's worlds as Gymnasium environments. Importing this module registers them."""

import math
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete

from resweep import api
from resweep.errors import UserError
from resweep.experiment.stage import stage_of
from resweep.worlds.world import Outcome, World

Info = dict[str, Any]
_NOWHERE = -1
"""The state before the first reset."""


class ResweepEnv(gymnasium.Env[Any, Any]):
    """A world that changes on schedule. The last phase goes on for ever.

    The schedule runs on across resets, and a reset with a seed starts it over.
    `P`, `initial_state_distrib` and `max_episode_steps` always describe the step that comes next.
    """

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
            raise UserError("an environment is one world: the overrides may not sweep.")
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise UserError("render_mode must be ansi, rgb_array or None.")
        self.render_mode = render_mode
        self._worlds = [stage_of(recipe).world for recipe in cells[0].worlds.recipes]
        self._lengths = [*(phase.length for phase in cells[0].phases[:-1]), math.inf]
        self._by_steps = cells[0].protocol.schedule.unit == "steps"
        self.observation_space = Discrete(self._worlds[0].n_states)
        self.action_space = Discrete(self._worlds[0].n_actions)
        self.s, self._age = _NOWHERE, 0
        self._enter(0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        if (options or {}).get("restart", seed is not None):
            self._enter(0)
        elif self._age and not self._by_steps:  # an episode that was abandoned counts too
            self._left -= 1
            if not self._left:
                self._enter(self.phase + 1)
        self.s, self._age = int(self.np_random.choice(self._starts, p=self._chances)), 0
        self._shown = self.world
        return self.s, {"phase": self.phase}

    def step(self, action: Any) -> tuple[int, float, bool, bool, Info]:
        try:
            outcomes = self.P[self.s][action]
        except (KeyError, TypeError):
            self._check_begun()
            outcomes = self.P[self.s][self._as_number(action)]
        chance = self.np_random.random() if len(outcomes) > 1 else 0.0
        for outcome in outcomes:
            if (chance := chance - outcome[0]) < 0:
                break
        _, self.s, reward, terminated = outcome
        self._age += 1
        truncated = self._age >= self.max_episode_steps and not terminated
        if ended := terminated or truncated:
            self._age = 0
        info = {"phase": self.phase}
        self._left -= self._by_steps or ended
        if not self._left:
            self._enter(self.phase + 1)
            if not ended:  # an episode's last picture is of the world that it ended in
                self._shown = self.world
        return self.s, reward, terminated, truncated, info

    def render(self) -> Any:
        self._check_begun()
        view = self._shown.view
        if self.render_mode == "ansi":
            rows, (row, column) = list(view.tiles), view.cell(self.s)
            rows[row] = f"{rows[row][:column]}@{rows[row][column + 1 :]}"
            return "\n".join([*rows, view.describe(self.s), ""])
        if self.render_mode == "rgb_array":
            from resweep.analysis.pictures.scenes import scene_image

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

    def _enter(self, phase: int) -> None:
        """Begin this phase or, if it has no length, the next one that has."""
        while not self._lengths[phase]:
            phase += 1
        self.phase, self._left, self.world = phase, self._lengths[phase], self._worlds[phase]
        self.max_episode_steps = int(self.world.horizon)
        self.P, self.initial_state_distrib = _Table(self.world), self.world.start
        self._starts = np.flatnonzero(self.world.start)
        self._chances = self.world.start[self._starts] / self.world.start.sum()


class _Table(Mapping[int, dict[int, list[Outcome]]]):
    """`P[state][action]`, as the toy-text environments publish it, made as states are asked for."""

    def __init__(self, world: World) -> None:
        self._world = world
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
