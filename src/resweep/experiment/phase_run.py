"""One phase of one run: the worlds that it stays in, and how far it has come."""

import numpy as np

from resweep.engine.loop import PhaseState
from resweep.engine.random import stream
from resweep.engine.records import Flags, Records
from resweep.errors import UserError
from resweep.experiment.built_worlds import BuiltWorld, built_world
from resweep.experiment.cell import Cell
from resweep.experiment.course import Course, Outline
from resweep.experiment.solved_stays import Conditions, solved_stays, tables_of
from resweep.experiment.survey import check_same_size
from resweep.worlds.world import World

_NO_SHIFTS, _NO_RNG = np.zeros(0), stream()


class PhaseRun:
    def __init__(self, cell: Cell, run: int, place: int, course: Course, stop: Flags) -> None:
        """`place` is the phase's number. This solves any world that no earlier run has solved."""
        phase, numbers = cell.phases[place], cell.worlds.numbers[place]
        self.course, self._has_length = course, phase.length > 0
        self._built = [built_world(recipe) for recipe in course.recipes]
        if phase.fixed:
            self._check_unchanged([cell.worlds.digests[number] for number in numbers])
        else:
            numbers = course.numbered_like(cell.worlds.courses[place], numbers)
            for built in self._built:
                check_same_size(built_world(cell.worlds.recipes[0]).world, built.world, phase.key)
        names = (cell.protocol.seed, run, place) if course.has_chance else ()
        conditions = Conditions(
            numbers, cell.protocol.schedule.unit == "steps", cell.is_evaluated, names
        )
        self.tables = tables_of(course)
        self.solved = solved_stays(course, phase, conditions, stop)
        self.stays, self.begins_with_jump = self.solved.stays, False
        self._tables = self.stays["table"]
        wandering = _NO_SHIFTS, _NO_RNG
        if course.wander_size is not None:
            pairs = self.tables.n_states * self.tables.n_actions
            wandering = np.zeros(pairs), stream(*names, "wander")
        self.state = PhaseState(self.stays, np.zeros(len(self.stays)), *wandering)

    def follow(self, earlier: PhaseRun, regret: float) -> None:
        """Begin where another phase has ended."""
        last = earlier._tables[-2]  # the stay after it only marks the end of the list
        self.begins_with_jump = earlier.course.differs(
            last, earlier.state.shifts, self.course, self._tables[0]
        )
        self.state.regrets[0] = regret

    def changes(self) -> Records:
        """The sudden changes that the run has met. Ask for them once the phase is over."""
        met = slice(0 if self.begins_with_jump and self._has_length else 1, None)
        changes = self.solved.changes[met].copy()
        changes["online_regret"] = self.state.regrets[self.solved.jumps[met]]
        return changes

    def outline(self, stay: int) -> Outline:
        return self.course.outline(self._tables[stay])

    def world(self, stay: int) -> World:
        return self.course.world(self._tables[stay], self.state.shifts)

    def parts(self, stay: int) -> dict[str, BuiltWorld]:
        """What a stay's world is mixed from, by digest."""
        mixture = self.course.mixtures[self._tables[stay]]
        return {self._built[each.table].digest: self._built[each.table] for each in mixture}

    def _check_unchanged(self, digests: list[str]) -> None:
        if [built.digest for built in self._built] != digests:
            raise UserError(
                "the world is not what it was when the command began. Either a file has changed, "
                "or it differs each time it is built: take any seed as an option."
            )
