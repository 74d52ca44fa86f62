"""Following a cell's schedule from Python, for an agent that the loop does not run."""

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np
from cachetools import LRUCache

from resweep.engine.random import stream
from resweep.engine.stays import WANDER
from resweep.experiment.built_worlds import built_world
from resweep.experiment.cell import Cell
from resweep.experiment.course import Course
from resweep.worlds.world import World

_WORLDS_KEPT = 128


class InForce:
    """One of a course's worlds."""

    def __init__(self, course: Course, table: int, shifts: np.ndarray) -> None:
        self.parts = course.parts(table, shifts)
        self.weights = [share.weight for share in course.mixtures[table]]
        self.horizon = course.outline(table).horizon

    @cached_property
    def world(self) -> World:
        return World.mixed(self.parts, self.weights)


class Follower[Kind: InForce]:
    """It stands at one stay of one run, and its attributes describe that stay."""

    in_force: Kind
    phase: int
    world: int
    drift: float
    length: float
    """In episodes or steps. That of the last stay is infinite."""
    changed: bool
    jumped: bool
    """Whether the world differs from that of the stay before, and whether by a sudden change."""

    def __init__(self, cell: Cell, kind: type[Kind]) -> None:
        self._cell, self._kind = cell, kind
        self._held = [built_world(recipe) for recipe in cell.worlds.recipes]
        self._kept: LRUCache[tuple[int, int], Kind] = LRUCache(_WORLDS_KEPT)

    def restart(self, seed: int, run: int) -> None:
        self._stays = self._follow(seed, run)
        self.move_on()

    def move_on(self) -> bool:
        """Go to the next stay that has any length. Returns whether that ends a running episode."""
        self.changed = self.jumped = resets = False
        for begins_with_reset in self._stays:
            resets |= begins_with_reset
            if self.length:
                break
        return resets

    def _follow(self, seed: int, run: int) -> Iterator[bool]:
        """Set the attributes for each stay in turn. Yields whether it begins with a reset."""
        cell, task = self._cell.of_run(run, seed), self._cell.worlds.task
        if cell is not self._cell:
            self._kept.clear()
        earlier, table, shifts = cell.worlds.courses[0], 0, np.zeros(0)
        for self.phase, phase in enumerate(cell.phases):
            course, names = cell.worlds.courses[self.phase], (seed, run, self.phase)
            stays = course.stays(phase.length, cell.worlds.numbers[self.phase], *names)[:-1]
            stays["jumps"][0] = earlier.differs(table, shifts, course, int(stays[0].table))
            is_last = phase is cell.phases[-1]
            lengths = np.diff(stays["t"], append=math.inf if is_last else phase.length)
            wandering = course.wander_size is not None
            shifts = np.zeros(task.n_states * task.n_actions * wandering)
            rng = stream(*names, "wander")
            fields = (stays[name] for name in ("t", "table", "world", "drift", "wanders", "jumps"))
            for self.length, t, table, world, drift, wanders, jumps in zip(
                lengths, *fields, strict=True
            ):
                if wanders:
                    WANDER(shifts, course.wander_size, rng)
                if wandering or (self.phase, table) not in self._kept:
                    self._kept[self.phase, table] = self._kind(course, table, shifts)
                self.in_force = self._kept[self.phase, table]
                self.world, self.drift = int(world), float(drift)
                self.changed |= bool(t or jumps)
                self.jumped |= bool(jumps)
                yield phase.reset and not t
            earlier = course
