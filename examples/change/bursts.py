"""A schedule of one's own: the second world comes in bursts, which grow rarer."""

import math

from resweep import kit


class Bursts(kit.Jumps):
    lasting: int
    fading: float

    def moves(self, length, rng):
        for t in range(0, length, self.lasting):
            yield t, int(rng.random() < math.exp(-self.fading * t))
