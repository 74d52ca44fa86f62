"""Mazes with walls scattered at random, from one corner to the other."""

import random

import numpy as np
from pydantic import Field
lazy from scipy.ndimage import label

from resweep.engine.records import Flags
from resweep.errors import UserError
from resweep.worlds.drawn import Drawn
from resweep.worlds.legend import FREE, START, WALL
from resweep.worlds.maze import Maze
from resweep.worlds.world import World

ATTEMPTS = 200


class RandomMaze(Drawn):
    """The start is bottom left and the goal, which pays 1, top right. There is always a route."""

    size: int = Field(ge=2, le=300, description="Cells along each side.")
    walls: float = Field(ge=0, le=0.4, description="Chance that a cell is a wall.")
    redrawn: float = Field(ge=0, le=1, description="Share of cells drawn a second time.")
    slip: float = Field(ge=0, le=1, description="Chance of moving at a right angle, either way.")

    def build(self) -> World:
        draws = random.Random(self.layout)
        first = self._redraw(np.zeros((self.size, self.size), np.bool_), 1.0, draws)
        walls = self._redraw(first, self.redrawn, draws)
        for share, draw in self.redraws:
            walls = self._redraw(walls, share, random.Random(f"{self.layout} {draw}"))
        grid = np.where(walls, WALL, FREE)
        grid[-1, 0], grid[0, -1] = START, "G"
        plain = {"moved_map": None, "pit_reward": 0, "pit_ends": True, "step_cost": 0, "scale": 1}
        drawn = {"map": "\n".join(map("".join, grid)), "goals": {"G": 1}, "slip": self.slip}
        return Maze.parse(plain | drawn, "env").build()

    def _redraw(self, walls: Flags, share: float, draws: random.Random) -> Flags:
        """Draw a share of the cells again, until the corners are joined."""
        for _ in range(ATTEMPTS):
            picks, fills = np.reshape(
                [draws.random() for _ in range(2 * walls.size)], (2, *walls.shape)
            )
            drawn = np.where(picks < share, fills < self.walls, walls)
            drawn[-1, 0] = drawn[0, -1] = False
            regions = label(~drawn)[0]
            if regions[-1, 0] == regions[0, -1]:
                return drawn
        raise UserError(f"none of {ATTEMPTS} random mazes had a route. Lower env.walls.")
