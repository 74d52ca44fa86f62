"""Catching a ball that rolls over a torus, in a direction that is drawn."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Drawn
from resweep.worlds.legend import FREE
from resweep.worlds.maze import DISCOUNT
from resweep.worlds.view import View
from resweep.worlds.world import World

STEPS = {"up": (-1, 0), "right": (0, 1), "down": (1, 0), "left": (0, -1), "wait": (0, 0)}
ROLLS = np.array([(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)])


class Pursuit(Drawn):
    """The state is the catcher's place, seen from the ball. Episodes start anywhere else."""

    size: int = Field(ge=2, le=300, description="Cells along each side.")
    goal_reward: Reward = Field(description="What a catch pays.")

    def build(self) -> World:
        size, ball = self.size, self.size // 2 * (self.size + 1)
        roll = self.parts(lambda rng: {"roll": rng.choice(ROLLS, 1)})["roll"]
        places = np.argwhere(np.ones((size, size)))[:, None]
        after = (places + np.array(list(STEPS.values())) - roll) % size @ np.array([[size], [1]])
        cells = np.where(np.arange(size**2) == ball, "G", FREE)
        return World(
            prob=np.ones(after.shape),
            next=after,
            reward=(after == ball) * float(self.goal_reward),
            terminal=after == ball,
            start=(cells == FREE) / (size**2 - 1),
            horizon=4 * size,
            view=View(tuple(map("".join, cells.reshape(size, size)))),
            action_names=tuple(STEPS),
            discount=DISCOUNT,
        )
