"""The two-step task of studies of human learning, with any number of steps."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.world import Outcome, World


class DecisionTree(Drawn):
    """Each action commonly leads to its own child. In a leaf it tosses a coin for the prize."""

    depth: int = Field(ge=1, le=16, description="Choices in an episode.")
    common: float = Field(ge=0, le=1, description="Chance that an action leads to its own child.")
    prize: Reward = Field(description="What a winning toss pays.")

    def build(self) -> World:
        drawn, forks = self.parts(self._draw), 2 ** (self.depth - 1) - 1

        def choose(state: int, action: int) -> list[Outcome]:
            if state >= forks:
                luck = drawn["luck"][state, action]
                return [(luck, state, self.prize, True), (1 - luck, state, 0.0, True)]
            own = action ^ drawn["traded"][state]
            return [
                (self.common, 2 * state + 1 + own, 0.0, False),
                (1 - self.common, 2 * state + 2 - own, 0.0, False),
            ]

        outcomes = [[choose(state, 0), choose(state, 1)] for state in range(2 * forks + 1)]
        return World.from_outcomes(outcomes, 0, self.depth)

    def _draw(self, rng: np.random.Generator) -> Arrays:
        states = 2**self.depth - 1
        return {"luck": rng.random((states, 2)), "traded": rng.integers(2, size=states)}
