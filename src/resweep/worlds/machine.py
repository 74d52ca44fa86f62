"""Machine replacement: a machine yields less as it wears, and a new one has a price."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.world import MAX_ACTIONS, World


class Machine(Drawn):
    """The state is its wear. Each mode of running it draws a yield, and a chance of more wear."""

    levels: int = Field(ge=2, le=1000, description="Of wear. At the last it yields nothing.")
    modes: int = Field(ge=1, lt=MAX_ACTIONS, description="Ways to run it, beside replacing it.")
    top_yield: Reward = Field(description="The most that a new machine can yield in a step.")
    price: Reward = Field(description="Of a new machine.")
    income: Reward = Field(description="What is added to every reward.")

    def build(self) -> World:
        drawn, last = self.parts(self._draw), self.levels - 1
        outcomes = []
        for level in range(self.levels):
            pays = self.income + self.top_yield * drawn["yield"] * (1 - level / last)
            running = [
                [(wear, min(level + 1, last), pay, False), (1 - wear, level, pay, False)]
                for wear, pay in zip(drawn["wear"], pays, strict=True)
            ]
            outcomes.append([*running, [(1.0, 0, self.income - self.price, False)]])
        names = (*(f"mode {mode}" for mode in range(self.modes)), "replace")
        return World.from_outcomes(
            outcomes, 0, 200, action_names=names, discount=0.95, idle_reward=self.income
        )

    def _draw(self, rng: np.random.Generator) -> Arrays:
        return {"yield": rng.random(self.modes), "wear": rng.uniform(0.1, 0.9, self.modes)}
