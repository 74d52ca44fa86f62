"""SysAdmin: a ring of computers that fail, of which one can be rebooted at each step."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World

CONTAGION = 0.1
"""Added to a computer's chance of failing while the one before it is down."""


class SysAdmin(Drawn):
    """Bit i of the state says that computer i is down. It stays down until it is rebooted."""

    computers: int = Field(ge=1, le=8, description="Each draws its worth and its chance to fail.")
    top_worth: Reward = Field(description="The most that a computer earns in a step that it is up.")

    def build(self) -> World:
        drawn, count = self.parts(self._draw), self.computers
        states = np.arange(2**count)
        down = (states[:, None] >> np.arange(count)) & 1
        fails = np.where(down, 1, drawn["frailty"] + CONTAGION * np.roll(down, 1, axis=1))
        # By state, action, next state and computer.
        fails = (fails[:, None] * (1 - np.eye(count)))[:, :, None]
        prob = np.where(down, fails, 1 - fails).prod(axis=3)
        return World(
            prob=prob,
            next=np.broadcast_to(states, prob.shape),
            reward=np.broadcast_to((1 - down) @ drawn["worth"], prob.shape),
            terminal=np.zeros(prob.shape, np.bool_),
            start=1.0 * (states == 0),
            horizon=25,
            view=View.plain(len(states)),
            action_names=tuple(f"reboot {computer}" for computer in range(count)),
        )

    def _draw(self, rng: np.random.Generator) -> Arrays:
        return {
            "worth": self.top_worth * rng.random(self.computers) ** 2,
            "frailty": rng.uniform(0.05, 0.6, self.computers),
        }
