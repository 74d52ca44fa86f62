"""The worlds that a phase can be in, and the order in which a run meets them."""

import math
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from resweep.engine.digest import digest
from resweep.engine.random import stream
from resweep.engine.records import Floats, Ints, Records
from resweep.engine.stays import NEVER, STAY
from resweep.engine.tables import Mixture, Share, weighted_mean
from resweep.errors import UserError
from resweep.experiment.branches import Branch, Changes, in_words, reported_at, walk
from resweep.experiment.built_worlds import built_world
from resweep.worlds.base import Change, Env, Recipe
from resweep.worlds.timelines import Gradual, Wander
from resweep.worlds.world import World

MAX_WORLDS = 100_000
"""In one phase: its timelines' levels, multiplied together."""


class _Part(NamedTuple):
    recipe: Recipe
    changes: tuple[Change, ...] = ()
    weight: float = 1.0
    wanders: bool = False
    key: str | None = None
    """The config key of the timeline's change that led to it."""


class Outline(NamedTuple):
    """What an agent may know of a world."""

    n_states: int
    n_actions: int
    horizon: int
    discount: float
    starts: tuple[int, ...]


class Course:
    """The worlds of one phase, and the timelines that move among them.

    Each world is a mixture of those that `recipes` make, and is named by its place in `mixtures`,
    here called `table`. A phase with no timeline has one world.
    """

    def __init__(self, env: Env, changes: Changes) -> None:
        self.branches = [each for each in walk(changes) if isinstance(each, Branch)]
        wanders = [each.timeline for each in self.branches if isinstance(each.timeline, Wander)]
        self._check(len(wanders))
        self.wander_size = wanders[0].size if wanders else None
        self._made: dict[tuple[str, int], Recipe] = {}
        self._outlines: dict[int, Outline] = {}
        first, every_level = _Part(Recipe(env)), [range(each.n_levels) for each in self.branches]
        keys = [each.key for each in self.branches]
        mixed = [
            self._mixed([first], changes, dict(zip(keys, levels, strict=True)))
            for levels in product(*every_level)
        ]
        firsts: dict[str, _Part] = {}
        for part in (part for parts in mixed for part in parts):
            firsts.setdefault(part.recipe.key, part)
        places = {key: place for place, key in enumerate(firsts)}
        self.recipes = [part.recipe for part in firsts.values()]
        self.places = [[places[part.recipe.key] for part in parts] for parts in mixed]
        """For each combination of the timelines' levels, its parts' places in `recipes`."""
        self.keys = [part.key for part in firsts.values()]
        self.names = [in_words(part.changes) for part in firsts.values()]
        self.mixtures = [_mixture(parts, places) for parts in mixed]
        self._origins = np.array([own[0] for own in self.places])
        self._drifts = np.array([sum(part.weight for part in parts[1:]) for parts in mixed], float)

    @cached_property
    def key(self) -> str:
        """A digest of its worlds, but not of their order in time."""
        return digest(*(recipe.key for recipe in self.recipes), self.mixtures, self.wander_size)

    @cached_property
    def has_chance(self) -> bool:
        return any(branch.timeline.has_chance for branch in self.branches)

    def differs(self, table: int, shifts: Floats, other: Course, its_table: int) -> bool:
        """Whether going from one of its worlds to one of another course's is a change."""
        has_wandered = any(each.wanders for each in self.mixtures[table]) and shifts.any()
        return bool(has_wandered) or self._contents(table) != other._contents(its_table)

    def numbered_like(self, other: Course, numbers: tuple[int, ...]) -> tuple[int, ...]:
        """Number its recipes as their counterparts in another course of the same phase are.

        A change that looks at the policy can give each run another course.
        """
        found: dict[int, int] = {}
        for own, theirs in zip(self.places, other.places, strict=True):
            found = dict(zip(own, (numbers[place] for place in theirs), strict=True)) | found
        return tuple(found[place] for place in range(len(self.recipes)))

    def world(self, table: int, shifts: Floats | None = None) -> World:
        """One of its worlds, with the rewards as they have wandered."""
        mixture = self.mixtures[table]
        return World.mixed(self.parts(table, shifts), [each.weight for each in mixture])

    def outline(self, table: int) -> Outline:
        if table not in self._outlines:
            parts, weights = self.parts(table), [each.weight for each in self.mixtures[table]]
            self._outlines[table] = Outline(
                parts[0].n_states,
                parts[0].n_actions,
                round(weighted_mean([part.horizon for part in parts], weights)),
                float(weighted_mean([part.discount for part in parts], weights)),
                tuple(np.flatnonzero(sum(part.start for part in parts)).tolist()),
            )
        return self._outlines[table]

    def parts(self, table: int, shifts: Floats | None = None) -> list[World]:
        worlds = []
        for share in self.mixtures[table]:
            world = built_world(self.recipes[share.table]).world
            if share.wanders and shifts is not None:
                world = world.replace(reward=world.reward + shifts.reshape(world.n_states, -1, 1))
            worlds.append(world)
        return worlds

    def stays(self, length: int, numbers: tuple[int, ...], *names: object) -> Records:
        """One run's stays, not yet solved. `names` seed its chance.

        `numbers` are what the results call the worlds of `recipes`.
        """
        moves = [
            branch.levels(length, np.random.default_rng(stream(*names, "timeline", place)))
            for place, branch in enumerate(self.branches)
        ]
        # The times at which any timeline moves.
        times = np.sort(np.concatenate([[0], *(own for own, _ in moves)]), kind="stable")
        times = times[np.diff(times, prepend=-1) > 0]
        # The world at each of them, and the one that it would be if nothing had jumped just then.
        tables, unjumped = np.zeros((2, len(times)), np.int64)
        wanders = np.zeros(len(times), np.bool_)
        for branch, (own, levels) in zip(self.branches, moves, strict=True):
            latest = own.searchsorted(times, "right") - 1
            before = np.concatenate([latest[:1], latest[:-1]])
            tables = tables * branch.n_levels + levels[latest]
            held = levels[before if branch.timeline.is_sudden else latest]
            unjumped = unjumped * branch.n_levels + held
            if isinstance(branch.timeline, Wander):
                wanders = latest != before
        # A stay begins wherever the world changes, or its rewards wander.
        same, supports = self._classes
        kept = np.flatnonzero((np.diff(tables, prepend=-1) != 0) | wanders)
        stays: Records = np.zeros(len(kept) + 1, STAY)
        stays["t"][-1] = NEVER
        real: Records = stays[:-1]
        chosen = tables[kept]
        real["t"], real["table"], real["wanders"] = times[kept], same[chosen], wanders[kept]
        real["jumps"] = (same[tables] != same[unjumped])[kept]
        firsts = np.full(len(supports), len(kept))
        np.minimum.at(firsts, supports[chosen], np.arange(len(kept)))
        stays["has_new_part"][firsts] = True
        real["world"] = np.take(numbers, self._origins[chosen])
        real["drift"] = self._drifts[chosen]
        return stays

    def _contents(self, table: int) -> list[tuple[str, float]]:
        return sorted((self.recipes[each.table].key, each.weight) for each in self.mixtures[table])

    @cached_property
    def _classes(self) -> tuple[Ints, Ints]:
        """For each world, the first that is the same, and the first that has the same parts."""
        same: dict[object, int] = {}
        alike: dict[object, int] = {}
        found = [
            (same.setdefault(mixture, place), alike.setdefault(parts, place))
            for place, mixture in enumerate(self.mixtures)
            for parts in [tuple(each.table for each in mixture)]
        ]
        return np.array(found).T[0], np.array(found).T[1]

    def _check(self, n_wanders: int) -> None:
        if n_wanders > 1:
            raise UserError(
                f"{self.branches[-1].key}: a phase can have only one wander. Remove the others."
            )
        if (count := math.prod(each.n_levels for each in self.branches)) > MAX_WORLDS:
            keys = " and ".join(each.key for each in self.branches if each.n_levels > 1)
            raise UserError(
                f"{keys} together make {count:,} worlds in one phase; the limit is "
                f"{MAX_WORLDS:,}. Lower their `levels`, or shorten their `among`."
            )

    def _mixed(self, parts: list[_Part], changes: Changes, levels: dict[str, int]) -> list[_Part]:
        """The parts after these changes, with each timeline at its level."""
        for change in changes:
            if isinstance(change, Change):
                parts = [self._changed(part, change) for part in parts]
            elif isinstance(change.timeline, Wander):
                parts = [part._replace(wanders=True) for part in parts]
            elif isinstance(change.timeline, Gradual):
                weight = levels[change.key] / change.timeline.levels
                parts = [
                    part._replace(weight=part.weight * share)
                    for end, share in enumerate((1 - weight, weight))
                    for part in self._branched(parts, change, end, levels)
                ]
            else:
                parts = self._branched(parts, change, levels[change.key], levels)
        return parts

    def _branched(
        self, parts: list[_Part], branch: Branch, place: int, levels: dict[str, int]
    ) -> list[_Part]:
        key = f"{branch.key}.{list(branch.timeline.changes())[place]}".rstrip(".")
        parts = [each._replace(key=key) for each in parts]
        with reported_at(key):
            return self._mixed(parts, branch.among[place], levels)

    def _changed(self, part: _Part, change: Change) -> _Part:
        key = part.recipe.key, id(change)
        if key not in self._made:
            self._made[key] = part.recipe.then(change)
        return part._replace(recipe=self._made[key], changes=(*part.changes, change))


def _mixture(parts: list[_Part], places: dict[str, int]) -> Mixture:
    """Equal parts are joined, and those with no weight left out."""
    weights: dict[tuple[int, bool], float] = {}
    for part in parts:
        if part.weight:
            key = places[part.recipe.key], part.wanders
            weights[key] = weights.get(key, 0.0) + part.weight
    return tuple(
        Share(place, weight if len(weights) > 1 else 1.0, wanders)
        for (place, wanders), weight in sorted(weights.items())
    )
