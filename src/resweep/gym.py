"""resweep's worlds as Gymnasium environments. Importing this module registers them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from resweep import api
from resweep.errors import UserError
from resweep.experiment.stage import stage_of
from resweep.worlds.world import Outcome, World

Info = dict[str, Any]


class ResweepEnv(gymnasium.Env[Any, Any]):
    """A world that changes on schedule. The schedule runs on across resets.

    `reset(options={"restart": True})` starts it over. The last phase goes on for ever.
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
        self._worlds = [stage_of(recipe).world for recipe in cells[0].recipes]
        self._lengths = [phase.length for phase in cells[0].phases]
        self._by_steps = cells[0].protocol.schedule.unit == "steps"
        self.observation_space = Discrete(self._worlds[0].n_states)
        self.action_space = Discrete(self._worlds[0].n_actions)
        self.s, self._age = 0, 0
        self._enter(0)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        if options and options.get("restart"):
            self._enter(0)
        elif self._age and not self._by_steps:  # an episode that was abandoned counts too
            self._t += 1
        self._change_if_due()
        self.s, self._age = int(self.np_random.choice(self._starts, p=self._chances)), 0
        return self.s, {"phase": self.phase}

    def step(self, action: Any) -> tuple[int, float, bool, bool, Info]:
        self._change_if_due()
        if not 0 <= action < self.world.n_actions:
            raise UserError(f"the actions are 0 to {self.world.n_actions - 1}, not {action}.")
        outcomes = self.P[self.s][action]
        chance = self.np_random.random() if len(outcomes) > 1 else 0.0
        for outcome in outcomes:
            if (chance := chance - outcome[0]) < 0:
                break
        _, self.s, reward, terminated = outcome
        self._age += 1
        truncated = self._age >= self.world.horizon and not terminated
        if terminated or truncated:
            self._age = 0
        self._t += self._by_steps or terminated or truncated
        return self.s, reward, terminated, truncated, {"phase": self.phase}

    def render(self) -> Any:
        view = self.world.view
        if self.render_mode == "ansi":
            rows, (row, column) = list(view.tiles), view.cell(self.s)
            rows[row] = f"{rows[row][:column]}@{rows[row][column + 1 :]}"
            return "\n".join([*rows, view.describe(self.s), ""])
        if self.render_mode == "rgb_array":
            from resweep.analysis.pictures.scenes import scene_image

            return np.asarray(scene_image(view.scene(self.s), dpi=200))
        return None

    def _change_if_due(self) -> None:
        while self._t >= self._lengths[self.phase] and self.phase + 1 < len(self._worlds):
            self._enter(self.phase + 1)

    def _enter(self, phase: int) -> None:
        self.phase, self._t, self.world = phase, 0, self._worlds[phase]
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
            columns = (array[state].tolist() for array in (w.prob, w.next, w.reward, w.terminal))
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
