"""Worlds that are drawn from a seed, and the change that draws a share of one again."""

import math
from collections.abc import Callable
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from resweep.engine.random import stream
from resweep.worlds.base import Change, Env

Arrays = dict[str, NDArray[Any]]


class Drawn(Env):
    """Subclass this for a family of worlds. Its `build` draws from `generator`."""

    layout: int = Field(0, ge=0, description="Which world; the same number gives the same one.")
    per_run: bool = Field(
        False, description="Draw another world for each run. All agents meet the same ones."
    )
    redraws: list[tuple[float, int]] = Field(
        [], description="Set by `change=redraw`: each share that is drawn again, and its `draw`."
    )

    def generator(self, draw: int = 0) -> np.random.Generator:
        """For the first drawing, or for one of the `redraws`."""
        return np.random.default_rng([self.layout, draw])

    def parts(self, draw: Callable[[np.random.Generator], Arrays]) -> Arrays:
        """The arrays that `draw` gives, with a row for each part, after the `redraws`."""
        arrays = draw(self.generator())
        count = len(next(iter(arrays.values())))
        for share, number in self.redraws:
            rng = self.generator(number)
            chosen = rng.permutation(count)[: math.ceil(round(share * count, 9))]
            for name, again in draw(rng).items():
                arrays[name][chosen] = again[chosen]
        return arrays

    def of_run(self, seed: int, run: int) -> Self:
        if not self.per_run:
            return self
        layout = int(stream(seed, run, "layout", self.layout)[0])
        return self.model_copy(update={"layout": layout})


class Redraw(Change):
    """A share of a drawn world is drawn again."""

    share: float = Field(ge=0, le=1, description="Of its parts, such as pairs or cells.")
    draw: int = Field(ge=1, description="Which redrawing; another number gives another.")

    @classmethod
    def fits(cls, env: Env) -> bool:
        return isinstance(env, Drawn)

    def settings(self, env: Env) -> dict[str, object]:
        return {"redraws": [*cast(Drawn, env).redraws, (self.share, self.draw)]}
