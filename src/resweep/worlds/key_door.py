"""Two rooms: the key lies in the first, and the goal behind a locked door."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Drawn
from resweep.worlds.legend import FREE, START, WALL
from resweep.worlds.maze import ACTIONS, DISCOUNT, moves
from resweep.worlds.view import View
from resweep.worlds.world import World


class KeyDoor(Drawn):
    """The places of the key, the door and the goal are drawn. Stepping on the key picks it up."""

    rows: int = Field(ge=2, le=300, description="Of each room.")
    columns: int = Field(ge=1, le=300, description="Of each room.")
    goal_reward: Reward = Field(description="What the goal pays.")

    def build(self) -> World:
        key, door, goal = self.parts(lambda rng: {"place": rng.random(3)})["place"]
        room = self.rows * self.columns
        locked = np.full((self.rows, 2 * self.columns + 1), FREE)
        locked[:, self.columns] = WALL
        opened = locked.copy()
        opened[int(door * self.rows), self.columns] = FREE
        opened[:, self.columns + 1 :].flat[int(goal * room)] = "G"
        locked[0, 0] = START
        # The states are the cells without the key, and then the cells with it.
        after = np.vstack([moves(locked), moves(opened) + locked.size])[..., None]
        row, column = divmod(1 + int(key * (room - 1)), self.columns)
        after[after == row * locked.shape[1] + column] += locked.size
        grid = np.vstack([locked, opened])
        ends = grid.ravel()[after] == "G"
        return World(
            prob=np.ones(after.shape),
            next=after,
            reward=ends * float(self.goal_reward),
            terminal=ends,
            start=1.0 * (grid.ravel() == START),
            horizon=10 * room,
            view=View(tuple(map("".join, grid))),
            action_names=ACTIONS,
            discount=DISCOUNT,
        )
