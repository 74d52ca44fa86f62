"""A RiverSwim that forks: a small sure reward at the mouth, and a prize at each far source."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.world import Outcome, World

MOUTH = 0
SWEPT_BACK = 0.05
AT_MOUTH = 0.02
"""What resting at the mouth pays, as a share of the prize."""


class Tributaries(Drawn):
    """Each branch has its own action for swimming up it. Any other action floats down."""

    branches: int = Field(ge=1, le=30, description="Each draws its current and its prize's chance.")
    length: int = Field(ge=1, le=1000, description="States in each branch.")
    prize: Reward = Field(description="What swimming on at a source may pay.")

    def build(self) -> World:
        drawn = self.parts(self._draw)
        rest: list[Outcome] = [(1.0, MOUTH, AT_MOUTH * self.prize, False)]
        outcomes = [[rest]]
        for branch, (gain, luck) in enumerate(zip(drawn["gain"], drawn["luck"], strict=True)):
            first = 1 + branch * self.length
            outcomes[MOUTH].append([(gain, first, 0.0, False), (1 - gain, MOUTH, 0.0, False)])
            for state in range(first, first + self.length):
                below = MOUTH if state == first else state - 1
                if state < first + self.length - 1:
                    chance, after, pay = gain, state + 1, 0.0
                else:
                    chance, after, pay = luck, state, self.prize
                row: list[list[Outcome]] = [[(1.0, below, 0.0, False)]] * (self.branches + 1)
                row[branch + 1] = [
                    (chance, after, pay, False),
                    (1 - chance - SWEPT_BACK, state, 0.0, False),
                    (SWEPT_BACK, below, 0.0, False),
                ]
                outcomes.append(row)
        names = ("down", *(f"up {branch}" for branch in range(self.branches)))
        return World.from_outcomes(outcomes, MOUTH, 6 * self.length, action_names=names)

    def _draw(self, rng: np.random.Generator) -> Arrays:
        return {
            "gain": rng.uniform(0.35, 0.9, self.branches),
            "luck": rng.uniform(0, 0.9, self.branches),
        }
