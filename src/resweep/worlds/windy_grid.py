"""A windy gridworld, in which each column draws its wind."""

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Drawn
from resweep.worlds.legend import FREE, START
from resweep.worlds.maze import ACTIONS, moves
from resweep.worlds.view import View
from resweep.worlds.world import World


class WindyGrid(Drawn):
    """Every step costs 1. The wind of the column that it leaves shifts it up or down."""

    rows: int = Field(ge=1, le=300, description="The start and the goal are in the middle one.")
    columns: int = Field(ge=3, le=300, description="The goal is in the last but one.")
    strongest: int = Field(ge=0, le=300, description="The most rows that a steady wind shifts.")
    gusts: float = Field(ge=0, le=1, description="Chance of a shift by one more row, either way.")

    def build(self) -> World:
        most = self.strongest
        wind = self.parts(lambda rng: {"up": rng.integers(-most, most + 1, self.columns)})["up"]
        grid = np.full((self.rows, self.columns), FREE)
        row, column = np.divmod(moves(grid)[..., None], self.columns)
        shift = np.tile(wind, self.rows)[:, None, None] + np.array([-1, 0, 1])
        after = (row - shift).clip(0, self.rows - 1) * self.columns + column
        grid[self.rows // 2, [0, -2]] = START, "G"
        return World(
            prob=np.broadcast_to([self.gusts / 2, 1 - self.gusts, self.gusts / 2], after.shape),
            next=after,
            reward=np.full(after.shape, -1.0),
            terminal=grid.ravel()[after] == "G",
            start=1.0 * (grid.ravel() == START),
            horizon=grid.size,
            view=View(tuple(map("".join, grid))),
            action_names=ACTIONS,
            idle_reward=-1.0,
        )
