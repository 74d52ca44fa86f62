"""A slippery square with pits at random, and a goal of its own worth in each corner."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.legend import FREE, PIT, START
from resweep.worlds.maze import ACTIONS, slippery_moves
from resweep.worlds.view import View
from resweep.worlds.world import World


class PitGrid(Drawn):
    """Episodes start in the middle, and end in a pit or a corner. Pits may cut a corner off."""

    size: int = Field(ge=3, le=300, description="Cells along each side.")
    pits: float = Field(ge=0, le=1, description="Chance that a cell is a pit.")
    slip: float = Field(ge=0, le=1, description="Chance of moving at a right angle, either way.")
    goal_reward: Reward = Field(description="Each corner pays a uniform draw from 0 to this.")
    pit_reward: Reward = Field(description="What falling into a pit pays.")
    step_cost: float = Field(ge=0, le=1e12, description="Taken off the reward of every step.")

    def build(self) -> World:
        size, drawn = self.size, self.parts(self._draw)
        corners, middle = [0, size - 1, size**2 - size, size**2 - 1], size // 2 * (size + 1)
        cells = np.where(drawn["pit"], PIT, FREE)
        cells[corners], cells[middle] = list("ABCD"), START
        pays = np.where(cells == PIT, float(self.pit_reward), 0.0)
        pays[corners] = drawn["pay"][corners]
        grid = cells.reshape(size, size)
        prob, after = slippery_moves(grid, self.slip)
        return World(
            prob=prob,
            next=after,
            reward=pays[after] - self.step_cost,
            terminal=~np.isin(cells, [FREE, START])[after],
            start=1.0 * (cells == START),
            horizon=size**2,
            view=View(tuple(map("".join, grid))),
            action_names=ACTIONS,
            idle_reward=0.0 - self.step_cost,
        )

    def _draw(self, rng: np.random.Generator) -> Arrays:
        pit, pay = rng.random((2, self.size**2))
        return {"pit": pit < self.pits, "pay": pay * self.goal_reward}
