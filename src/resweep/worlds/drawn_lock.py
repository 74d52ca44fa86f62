"""The combination lock, with a combination that is drawn."""

import numpy as np

from resweep.worlds.drawn import Drawn
from resweep.worlds.lock import Lock
from resweep.worlds.world import World


class DrawnLock(Drawn, Lock):
    """Each state of `lock` draws whether its two actions trade places."""

    def build(self) -> World:
        world = super().build()
        traded = self.parts(lambda rng: {"traded": rng.integers(2, size=world.n_states)})["traded"]
        pairs = np.arange(world.n_states)[:, None], traded[:, None] ^ np.arange(2)
        arrays = ("prob", "next", "reward", "terminal")
        return world.replace(**{name: getattr(world, name)[pairs] for name in arrays})
