"""RiverSwim: a small sure reward on the near bank, and a large one far up against the current."""

from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.worlds.base import Env
from resweep.worlds.view import View
from resweep.worlds.world import World

LEFT, RIGHT = 0, 1
BACK, STAY, ON = 0, 1, 2


class Version(NamedTuple):
    """Chances are those of going back, staying and going on, when swimming right."""

    first: tuple[float, float, float]
    middle: tuple[float, float, float]
    last: tuple[float, float, float]
    near_reward: float
    far_rewards: tuple[float, float, float]
    starts: tuple[int, ...]
    discount: float


VERSIONS = {
    "osband": Version((0, 0.4, 0.6), (0.05, 0.6, 0.35), (0.4, 0.6, 0), 0.005, (1, 1, 0), (0,), 1),
    "strehl": Version((0, 0.7, 0.3), (0.1, 0.6, 0.3), (0.7, 0.3, 0), 5, (0, 1e4, 0), (1, 2), 0.95),
}


class RiverSwim(Env):
    """A chain of states. Swimming left always works; swimming right mostly gets nowhere."""

    length: int = Field(ge=3, le=100_000, description="The number of states.")
    version: Literal["osband", "strehl"] = Field(
        description="That of Osband, Russo and Van Roy (2013), or of Strehl and Littman (2008)."
    )

    def build(self) -> World:
        version, shape = VERSIONS[self.version], (self.length, 2, 3)
        prob, reward, start = np.zeros(shape), np.zeros(shape), np.zeros(self.length)
        prob[:, LEFT, BACK] = 1
        prob[:, RIGHT] = version.middle
        prob[0, RIGHT], prob[-1, RIGHT] = version.first, version.last
        reward[0, LEFT, BACK], reward[-1, RIGHT] = version.near_reward, version.far_rewards
        start[list(version.starts)] = 1 / len(version.starts)
        after = np.arange(self.length)[:, None, None] + np.broadcast_to([-1, 0, 1], shape)
        # Osband's 20 steps for 6 states, and in proportion; Strehl and Littman's one long run.
        horizon = round(self.length * 20 / 6) if self.version == "osband" else 5000
        return World(
            prob=prob,
            next=after.clip(0, self.length - 1),
            reward=reward,
            terminal=np.zeros(shape, np.bool_),
            start=start,
            horizon=horizon,
            view=View.plain(self.length),
            action_names=("left", "right"),
            discount=float(version.discount),
        )
