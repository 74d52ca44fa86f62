"""Built worlds, kept while they are in use, with what is derived from each."""

import threading
from functools import cached_property

from cachetools import LRUCache, cached

from resweep.engine.induction import BEST, RANDOM, WORST, expected_return
from resweep.engine.table import Table
from resweep.worlds.base import Recipe
from resweep.worlds.view import Scene

_BUDGET = 50_000_000  # outcomes; the largest world fits
_LEAST = _BUDGET // 64


class Stage:
    """The world of one phase."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.world = recipe, recipe.build()

    @cached_property
    def table(self) -> Table:
        return self.world.table()

    @cached_property
    def digest(self) -> str:
        return self.world.digest()

    @cached_property
    def stochastic(self) -> bool:
        return self.world.stochastic

    @cached_property
    def top_reward(self) -> float:
        return float(abs(self.world.reward).max())

    @cached_property
    def scene(self) -> Scene:
        return self.world.view.scene()

    @cached_property
    def optimal_return(self) -> float:
        return expected_return(self.table, BEST)

    @cached_property
    def random_return(self) -> float:
        return expected_return(self.table, RANDOM, scale=self.optimal_return)

    @cached_property
    def worst_return(self) -> float:
        return expected_return(self.table, WORST, scale=self.optimal_return)


@cached(
    LRUCache(_BUDGET, getsizeof=lambda stage: max(stage.world.prob.size, _LEAST)),
    key=lambda recipe: recipe.key,
    condition=threading.Condition(),
)
def stage_of(recipe: Recipe) -> Stage:
    return Stage(recipe)
