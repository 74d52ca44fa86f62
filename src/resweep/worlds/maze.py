"""Mazes drawn as text. Every cell is a state, walls too, so that walls can move."""

from typing import Self, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, field_validator, model_validator
lazy from scipy.sparse import coo_array
lazy from scipy.sparse.csgraph import dijkstra

from resweep.engine.records import Flags, Floats
from resweep.errors import UserError
from resweep.worlds.base import Change, Env, Reward
from resweep.worlds.legend import FREE, ONE_WAY, PIT, RESERVED, START, WALL, Legend, entries_of
from resweep.worlds.maze_map import Grid, Map, name_of_map
from resweep.worlds.view import View
from resweep.worlds.world import World, check_size

ACTIONS = ("north", "east", "south", "west")
STEPS_PER_FREE_CELL = 1000
DISCOUNT = 0.95


class Maze(Env):
    """A grid of walls, starts, goals, pits and one-way cells."""

    map: str = Field(description="The maze, a row a line. `env.map_file` reads it from a file.")
    moved_map: str | None = Field(description="The map that `move_walls` switches to by default.")
    legend: dict[str, str] = Field(
        {}, description="What another tool's symbols mean in every map: {F: floor, H: pit}."
    )
    goals: dict[str, Reward] = Field(min_length=1, description="What each goal symbol pays.")
    pit_reward: Reward = Field(description="What falling into a pit pays.")
    pit_ends: bool = Field(
        description="A pit ends the episode; if false, it leads to the first start."
    )
    step_cost: float = Field(ge=0, le=1e12, description="Taken off the reward of every step.")
    slip: float = Field(ge=0, le=1, description="Chance of moving at a right angle, either way.")
    scale: int = Field(ge=1, le=10_000, description="Each cell is split `scale` by `scale`.")

    @field_validator("goals", mode="before")
    @classmethod
    def _symbols(cls, goals: object) -> object:
        if not isinstance(goals, dict):
            return goals
        upper = {str(symbol).upper(): reward for symbol, reward in goals.items()}
        for symbol in upper:
            if (
                len(symbol) != 1
                or not (symbol.isascii() and symbol.isalnum())
                or symbol in RESERVED
            ):
                raise ValueError(
                    f"a goal is one letter or digit, but not S, P or V; not {symbol!r}"
                )
        return upper

    @field_validator("map", mode="before")
    @classmethod
    def _given(cls, text: object) -> object:
        if text is None:
            raise ValueError("a maze needs its map, here as text or in the file env.map_file")
        return text

    @field_validator("legend", mode="before")
    @classmethod
    def _entries(cls, legend: object) -> object:
        return entries_of(legend)

    @model_validator(mode="after")
    def _means_our_symbols(self) -> Self:
        legend = Legend(self.legend, self.goals)
        for symbol, meaning in self.legend.items():
            if meaning not in legend.ours:
                raise UserError(
                    f"env.legend: {symbol!r} cannot mean {meaning!r}. A meaning is "
                    f"{legend.meanings}. Another goal needs its reward in env.goals."
                )
        return self

    def read(self, text: str, key: str) -> Grid:
        """The grid of a map, once it is known to be a maze that can be solved."""
        drawn = Map(text, Legend(self.legend, self.goals), key)
        check_size(drawn.grid.size * self.scale**2, 4, 1, f"{drawn.name} at env.scale={self.scale}")
        _check_routes(drawn, np.isin(drawn.grid, list(self.goals)).ravel())
        return drawn.grid

    def build(self) -> World:
        grid = _enlarge(self.read(self.map, "env.map"), self.scale)
        cells = grid.ravel()
        prob, after = slippery_moves(grid, self.slip, slots=3 if self.slip else 1)
        pays, pits = np.zeros(len(cells)), cells == PIT
        for symbol, reward in {**self.goals, PIT: self.pit_reward}.items():
            pays[cells == symbol] = reward
        ends = np.isin(cells, list(self.goals)) | (pits & self.pit_ends)
        starts = cells == START
        return World(
            prob=prob,
            next=after if self.pit_ends else np.where(pits[after], starts.argmax(), after),
            reward=pays[after] - self.step_cost,
            terminal=ends[after],
            start=starts / starts.sum(),
            horizon=STEPS_PER_FREE_CELL * int((cells != WALL).sum()),
            view=View(tuple(grid.view(f"U{grid.shape[1]}").ravel().tolist())),
            action_names=ACTIONS,
            discount=DISCOUNT,
            idle_reward=0.0 - self.step_cost,
        )


class MoveWalls(Change):
    """The maze takes another map of the same size. An agent caught in a wall can step out."""

    map: str | None = Field(
        description="The new map; null for `env.moved_map`. `change.map_file` reads it from a file."
    )

    @classmethod
    def fits(cls, env: Env) -> bool:
        return isinstance(env, Maze)

    def settings(self, env: Env) -> dict[str, object]:
        maze = cast(Maze, env)
        text, key = (
            (maze.moved_map, "env.moved_map") if self.map is None else (self.map, "change.map")
        )
        if text is None:
            raise UserError(
                "this maze has no second map. Give one as change.map or change.map_file."
            )
        first = Map(maze.map, Legend(maze.legend, maze.goals), "env.map")
        old, new = first.grid.shape, maze.read(text, key).shape
        if old != new:
            raise UserError(
                f"{name_of_map(text, key)} is {new[0]} by {new[1]} cells, but {first.name} is "
                f"{old[0]} by {old[1]}. A new map must be the same size."
            )
        return {"map": text}


def moves(grid: Grid) -> NDArray[np.int32]:
    """Where each action leads from each cell.

    A one-way cell is left only along its arrow, and never entered against it.
    """
    here = np.arange(grid.size, dtype=np.int32).reshape(grid.shape)
    walled, numbers = np.pad(grid, 1, constant_values=WALL), np.pad(here, 1)
    one_way = np.isin(grid, list(ONE_WAY))
    result = []
    for action, (down, right) in enumerate(((-1, 0), (0, 1), (1, 0), (0, -1))):
        ahead = np.s_[1 + down : 1 + down + len(grid), 1 + right : 1 + right + grid.shape[1]]
        blocked = (walled[ahead] == WALL) | (walled[ahead] == ONE_WAY[(action + 2) % 4])
        blocked |= one_way & (grid != ONE_WAY[action])
        result.append(np.where(blocked, here, numbers[ahead]).ravel())
    return np.stack(result, axis=1)


def slippery_moves(grid: Grid, slip: float, slots: int = 3) -> tuple[Floats, NDArray[np.int32]]:
    """A world's `prob` and `next`. The slots are for going ahead, to the right and to the left."""
    after = moves(grid)[:, (np.arange(4)[:, None] + [0, 1, 3][:slots]) % 4]
    return np.broadcast_to([1 - slip, slip / 2, slip / 2][:slots], after.shape), after


def _enlarge(grid: Grid, scale: int) -> Grid:
    """Split each cell. A start stays one cell: its block's top left."""
    large = np.where(grid == START, FREE, grid).repeat(scale, axis=0).repeat(scale, axis=1)
    large[::scale, ::scale] = grid
    return large


def _check_routes(drawn: Map, goals: Flags) -> None:
    cells = drawn.grid.ravel()
    source, target = np.repeat(np.arange(len(cells), dtype=np.int32), 4), moves(drawn.grid).ravel()
    # Touching goal cells count as one goal; nothing else lies beyond a goal or a pit.
    passable = (cells[source] != PIT) & (cells[source] != WALL) & (~goals[source] | goals[target])
    edges = (np.ones(passable.sum()), (source[passable], target[passable]))
    graph = coo_array(edges, shape=(len(cells),) * 2).tocsr()
    for routes, origins, ends, fault in (
        (graph, cells == START, goals, "this goal cannot be reached from any start"),
        (graph.T, goals, cells == START, "no goal can be reached from this start"),
    ):
        cut_off = ends & np.isinf(dijkstra(routes, indices=np.flatnonzero(origins), min_only=True))
        if cut_off.any():
            row, column = divmod(int(cut_off.argmax()), drawn.grid.shape[1])
            others = ", other goals" * int(goals.sum() > 1)
            advice = f"Open a route past walls, pits{others} and one-way cells"
            raise drawn.error(row, column, f"{fault}. {advice}")
