"""Built worlds, kept while they are in use, with what is derived from each."""

import threading
from functools import cached_property
from weakref import WeakValueDictionary

from cachetools import LRUCache, cached

from resweep.engine.table import Table
from resweep.worlds.base import Recipe
from resweep.worlds.graph import pictured
from resweep.worlds.view import Scene

BUDGET = 20_000_000
"""Worlds that no thread holds are kept until they have this many outcomes in all."""
_LEAST = 1000  # what a tiny world counts as


class BuiltWorld:
    """The world that one recipe makes."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe, self.world = recipe, recipe.build()
        self._scenes: dict[str, Scene] = {}

    @cached_property
    def table(self) -> Table:
        return self.world.table()

    @cached_property
    def digest(self) -> str:
        return self.world.digest()

    @cached_property
    def rounded_digest(self) -> str:
        return self.world.digest(rounded=True)

    @cached_property
    def stochastic(self) -> bool:
        return self.world.stochastic

    @cached_property
    def can_end(self) -> bool:
        return bool((self.world.terminal & (self.world.prob > 0)).any())

    @cached_property
    def goals(self) -> str:
        return self.world.goals

    def scene(self, first: BuiltWorld) -> Scene:
        """Its picture, laid out like that of the first world."""
        if first.digest not in self._scenes:
            self._scenes[first.digest] = pictured(self.world, first.world).scene()
        return self._scenes[first.digest]


_in_use: WeakValueDictionary[str, BuiltWorld] = WeakValueDictionary()
_this_thread = threading.local()


def built_world(recipe: Recipe) -> BuiltWorld:
    return _in_use.get(recipe.key) or _built(recipe)


@cached(
    LRUCache(BUDGET, getsizeof=lambda built: min(max(built.world.prob.size, _LEAST), BUDGET)),
    key=lambda recipe: recipe.key,
    condition=threading.Condition(),
)
def _built(recipe: Recipe) -> BuiltWorld:
    built = _in_use[recipe.key] = BuiltWorld(recipe)
    return built


def hold(worlds: list[BuiltWorld]) -> None:
    """Keep these built, whatever their size, until this thread holds others."""
    _this_thread.held = worlds


def forget_built_worlds() -> None:
    _built.cache_clear()
    _in_use.clear()
    hold([])
