"""Deep Sea: only one of 2^size ways down reaches the treasure, and each of its steps costs."""

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World

COST = 0.01
"""The total cost of going right all the way."""


class DeepSea(Drawn):
    """Each step sinks a row, to the left or the right. Each cell draws which action goes right."""

    size: int = Field(ge=2, le=1000, description="Rows, columns, and steps in an episode.")

    def build(self) -> World:
        size = self.size
        rightward = self.parts(lambda rng: {"action": rng.integers(2, size=size**2)})["action"]
        right = (rightward[:, None] == np.arange(2))[..., None]
        row, column = np.divmod(np.arange(size**2)[:, None, None], size)
        after = np.minimum(row + 1, size - 1) * size + (column + 2 * right - 1).clip(0, size - 1)
        return World(
            prob=np.ones(right.shape),
            next=after,
            reward=right * ((column == size - 1) - COST / size),
            terminal=np.broadcast_to(row == size - 1, right.shape),
            start=1.0 * (np.arange(size**2) == 0),
            horizon=size,
            view=View(tuple(("." * cells).ljust(size, "#") for cells in range(1, size + 1))),
            action_names=("0", "1"),
        )
