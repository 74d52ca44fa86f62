"""A run's stays in a phase, solved. What runs have in common is worked out once."""

import threading
from functools import partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached

from resweep.engine.random import stream
from resweep.engine.records import Flags, Floats, Ints, Records
from resweep.engine.solver import solve
from resweep.engine.stays import SOLVED, STAY
from resweep.engine.tables import Tables, mix
from resweep.experiment.built_worlds import BUDGET, built_world
from resweep.experiment.course import Course
from resweep.experiment.phases import Phase
from resweep.experiment.record import CHANGE, NOTE

_STAYS_KEPT = 500_000
_LEAST = 100  # the cache counts a shorter list of stays as this long


class StoppedError(Exception):
    """The stop flag was set while a run was under way."""


class SolvedStays(NamedTuple):
    stays: Records
    jumps: Ints
    """The places of the first stay, and of those that begin with a jump."""
    changes: Records
    """A record for each of `jumps`. Each run fills in its own regret."""
    note: Records
    """The phase's note, without the counts that differ from run to run."""


class Conditions(NamedTuple):
    """All that decides a run's solved stays, besides the course and the phase."""

    numbers: tuple[int, ...]
    by_steps: bool
    evaluated: bool
    names: tuple[int, ...]
    """What seeds its chance: the seed, the run and the phase. It is empty if there is no chance."""


def solved_stays(course: Course, phase: Phase, conditions: Conditions, stop: Flags) -> SolvedStays:
    """Keep those that all runs share, and those of a wander, whose worlds are slow to solve.

    Any other is quick to draw again.
    """
    if conditions.names and course.wander_size is None:
        return _solve_stays(course, phase, conditions, stop)
    return _solve_stays_once(course, phase, conditions, stop)


@cached(
    LRUCache(BUDGET, getsizeof=lambda tables: min(max(len(tables.outcomes), 1000), BUDGET)),
    key=lambda course: course.key,
    condition=threading.Condition(),
)
def tables_of(course: Course) -> Tables:
    tables = [built_world(recipe).table for recipe in course.recipes]
    return mix(tables, course.mixtures, course.wander_size or 0.0)


def forget_solutions() -> None:
    for kept in tables_of, _solve_stays_once, _solutions:
        kept.cache_clear()


def _solve_stays(course: Course, phase: Phase, conditions: Conditions, stop: Flags) -> SolvedStays:
    stays = course.stays(phase.length, conditions.numbers, *conditions.names)
    own, by_steps, evaluated = stays[:-1], conditions.by_steps, conditions.evaluated
    at_checkpoints = own["t"].searchsorted(phase.checkpoints, "right") - 1
    if course.wander_size is None:
        solved = _solutions(course, by_steps, evaluated).of(own["table"], course)
        for field in SOLVED:
            own[field] = solved[field][own["table"]]
    else:
        own["has_checkpoint"][at_checkpoints], rng = True, stream(*conditions.names, "wander")
        solve(tables_of(course), own, by_steps=by_steps, evaluated=evaluated, rng=rng, stop=stop)
        if stop[0]:
            raise StoppedError
    lengths = np.diff(own["t"], append=phase.length)
    stays["ideal"][1:] = (own["best_earning"] * lengths).cumsum()
    note = np.zeros(1, NOTE)
    for field in "random_return", "worst_return":
        note[field] = _mean(own[field][at_checkpoints])
    note["ideal_earnings"] = stays["ideal"][-1]
    note["random_online_regret"] = ((own["best_earning"] - own["random_earning"]) * lengths).sum()
    jumps = np.concatenate([[0], np.flatnonzero(own["jumps"])])
    changes = np.zeros(len(jumps), CHANGE)
    changes["t"], changes["world"] = own["t"][jumps], own["world"][jumps]
    return SolvedStays(stays, jumps, changes, note)


_solve_stays_once = cached(
    LRUCache(_STAYS_KEPT, getsizeof=lambda kept: min(max(len(kept.stays), _LEAST), _STAYS_KEPT)),
    key=lambda course, phase, conditions, stop: (course.key, phase.timing, conditions),
    condition=threading.Condition(),
)(_solve_stays)


def _mean(values: Floats) -> float:
    """Equal values give just that value, with no rounding."""
    return float(values[0] + (values - values[0]).mean())


class _Solutions:
    """A course's worlds, each solved when a run first needs it."""

    def __init__(self, count: int, by_steps: bool, evaluated: bool) -> None:
        self._stays, self._done = np.zeros(count, STAY), np.zeros(count, np.bool_)
        self._stays["table"], self._stays["has_checkpoint"] = np.arange(count), True
        self._locks: dict[int, threading.Lock] = {}
        self._solve = partial(solve, by_steps=by_steps, evaluated=evaluated)

    def of(self, wanted: Ints, course: Course) -> Records:
        """By world. Threads first take the worlds that no other is solving, and then wait."""
        for waits in False, True:
            for place in np.unique(wanted[~self._done[wanted]]).tolist():
                lock = self._locks.setdefault(place, threading.Lock())
                if lock.acquire(blocking=waits):
                    try:
                        if not self._done[place]:
                            self._solve(tables_of(course), self._stays[place : place + 1])
                            self._done[place] = True
                    finally:
                        lock.release()
        return self._stays


@cached(
    LRUCache(1000),
    key=lambda course, *options: (course.key, *options),
    condition=threading.Condition(),
)
def _solutions(course: Course, by_steps: bool, evaluated: bool) -> _Solutions:
    return _Solutions(len(course.mixtures), by_steps, evaluated)
