"""One run: an agent's way through the phases. The compiled loop does the work within each."""

import copy
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np

from resweep.engine.callbacks import CallbackError
from resweep.engine.evaluation import IDLE, evaluation_address
from resweep.engine.evaluator import Evaluator, new_evaluator
from resweep.engine.loop import BETWEEN_EPISODES, ROW, ActionError, new_clock
from resweep.engine.random import stream
from resweep.engine.records import Flags, Floats, Ints, Records, fields_of
from resweep.errors import UserError
from resweep.experiment.cell import Cell
from resweep.experiment.event_log import EventLog
from resweep.experiment.learner import Learner
from resweep.experiment.phase_run import PhaseRun
from resweep.experiment.record import Runs
from resweep.experiment.sandbox import Sandbox
from resweep.experiment.solved_stays import StoppedError
from resweep.worlds.world import World


class Run:
    """It starts in phase 0, where the agent's `before_change()` trains."""

    def __init__(
        self,
        cell: Cell,
        number: int,
        *,
        compile: bool = True,
        unroll: bool = False,
        stop: Flags | None = None,
        on_read: Callable[[Cell, str], None] = lambda cell, file: None,
    ) -> None:
        """`unroll` asks for faster code that serves this number of actions alone.

        `on_read` hears of each file that a user's code reads.
        """
        self.cell, self.number, self.compile, self.phase = cell.of_run(number), number, compile, 0
        self.stop = np.zeros(1, np.bool_) if stop is None else stop
        self.clock, self.events = new_clock(), EventLog()
        self.now = fields_of(self.clock)
        worlds, seed = self.cell.worlds, cell.protocol.seed
        self.phase_run = PhaseRun(self.cell, number, 0, worlds.courses[0], self.stop)
        agent, rng = cell.agent.before_change(), stream(seed, number, "agent")
        self.learner = Learner(agent, worlds.task, worlds.digests[0], rng, unroll)
        self._world_rng, self._on_read = stream(seed, number, "world"), on_read
        self._record, self._changes = np.zeros(1, cell.record_type), b""
        self._filled = 0
        """How many of the record's rows have been filled."""
        self._evaluator, self._cpu_seconds = IDLE, 0.0
        self._begin_phase()
        self.learner.start()

    @property
    def world(self) -> World:
        """The world in force."""
        return self.phase_run.world(self.now["stay"])

    def advance(self, checkpoints: Ints) -> Records:
        """Train up to each `t` of this phase in turn. Returns a row for each, and records none."""
        rows, count = np.zeros(len(checkpoints), ROW), len(checkpoints)
        goals = np.zeros((count, len(self.cell.worlds.goals)))
        self._train(checkpoints, rows, goals, np.zeros((count, len(self.cell.agent.logs))))
        return rows

    def prepare(self) -> None:
        """Compile this phase's loop."""
        nothing = np.zeros(0, np.int64), np.zeros(0, ROW), np.zeros((0, 0)), np.zeros((0, 0))
        self.learner.loop.kernel.prepare(*self._arguments(*nothing, evaluate=0))

    def train_phase(self) -> None:
        checkpoints, record = self.cell.phases[self.phase].checkpoints, self._record
        own = 0, slice(self._filled, self._filled + len(checkpoints))
        self._train(checkpoints, record["rows"][own], record["goals"][own], record["logged"][own])
        self._filled += len(checkpoints)
        changes, events = self.phase_run.changes(), self.events
        self._changes += changes.tobytes()
        notes = record["notes"][0, self.phase :]
        notes[:1] = self.phase_run.solved.note
        note = fields_of(notes)
        note["changes"], note["events"] = len(changes), events.in_phase
        note["events_kept"] = events.kept_in_phase

    def next_phase(self) -> None:
        now, earlier, learner = self.now, self.phase_run, self.learner
        self.phase += 1
        self._begin_phase()
        phase = self.cell.phases[self.phase]
        if self.phase == 1:
            learner.become(self.cell.agent)
        with learner.sandbox if phase.runs_users_code else nullcontext():
            course = phase.fixed or phase.course(self.world, learner.policy)
            self.phase_run = PhaseRun(self.cell, self.number, self.phase, course, self.stop)
        now["t"], now["stay"], now["earned"], now["earlier_regret"] = 0, 0, 0.0, now["regret"]
        if phase.reset and now["state"] != BETWEEN_EPISODES:
            now["state"], now["episodes"] = BETWEEN_EPISODES, now["episodes"] + 1
        self.phase_run.follow(earlier, now["regret"])
        if self.phase_run.begins_with_jump or course.branches:
            self._arrive(self.phase_run.begins_with_jump)

    def finish(self) -> Runs:
        """Train the phases after 0. Returns all that is kept of the run."""
        while self.phase + 1 < len(self.cell.phases):
            self.next_phase()
            self.train_phase()
        cost = np.float64(self._cpu_seconds).tobytes()
        return Runs(self._record, self._changes, self.events.kept(), cost)

    def fork(self, cell: Cell) -> Run:
        """An independent copy at the end of phase 0, to go on as another cell that shares it."""
        other = copy.copy(self)
        other.cell, other.learner = cell.of_run(self.number), self.learner.fork()
        other.clock, other._world_rng = self.clock.copy(), self._world_rng.copy()
        other.now, other.events = fields_of(other.clock), self.events.fork()
        other._record = np.zeros(1, cell.record_type)
        for field in "rows", "goals", "logged", "notes":
            length = 1 if field == "notes" else self._filled
            other._record[field][0, :length] = self._record[field][0, :length]
        return other

    def _train(self, checkpoints: Ints, rows: Records, goals: Floats, logged: Floats) -> None:
        """Call the loop until it has filled every row, and do what it pauses for."""
        now, evaluate = self.now, evaluation_address() if self.cell.is_evaluated else 0
        if evaluate and self._evaluator is IDLE:
            self._evaluator = self._new_evaluator()
        now["row"], goals[:], logged[:] = 0, np.nan, np.nan
        while now["row"] < len(checkpoints):
            self._call_loop(self._arguments(checkpoints, rows, goals, logged, evaluate))
            if self.events.take(now) and self.learner.agent.reacts_to_events:
                self._charge(self.learner.react)
            if now["arrived"]:
                now["arrived"] = False
                self._arrive(self.phase_run.stays["jumps"][now["stay"]])

    def _call_loop(self, arguments: tuple[Any, ...]) -> None:
        learner = self.learner
        try:
            with learner.sandbox if learner.agent.is_plain else nullcontext():
                kernel, began = learner.loop.kernel, time.thread_time_ns()
                kernel(*arguments, compile=self.compile)
                self._charge_training(time.thread_time_ns() - began)
        except CallbackError as error:
            raise error.cause() from None
        except ActionError:
            raise UserError(
                f"{learner.agent.class_name()}.act returned {self.now['bad_action']:g}, "
                f"which is out of range: the actions are 0 to {learner.task.n_actions - 1}."
            ) from None
        if self.stop[0]:
            raise StoppedError

    def _charge_training(self, cpu: int) -> None:
        """Training gets its share of the thread's CPU time in a call to the loop.

        The CPU clock is too slow to read at each checkpoint, so the loop measures that share on
        the wall clock.
        CPU time beyond the loop's own went to calling or compiling it.
        """
        busy, evaluating = int(self.now["busy"]), int(self.now["evaluating"])
        self._cpu_seconds += 1e-9 * min(cpu, busy) * (1 - evaluating / max(busy, 1))

    def _charge(self, method: Callable[..., None], *arguments: Any) -> None:
        """Call one of the agent's methods outside the loop, and count its time as training."""
        began = time.thread_time()
        method(*arguments)
        self._cpu_seconds += time.thread_time() - began

    def _arguments(
        self, checkpoints: Ints, rows: Records, goals: Floats, logged: Floats, evaluate: int
    ) -> tuple[Any, ...]:
        learner, by_steps = self.learner, self.cell.protocol.schedule.unit == "steps"
        ring = self.events.watch(learner.agent, learner.memory, self.now)
        return (
            *(
                self.phase_run.tables,
                self.phase_run.state,
                learner.memory,
                ring,
                self.clock,
                self._world_rng,
            ),
            *(learner.rng, by_steps, learner.agent.is_told, checkpoints, rows, goals, self.stop),
            *(self._evaluator, evaluate, learner.logger(self.cell.agent.logs, logged)),
        )

    def _begin_phase(self) -> None:
        cell, self._evaluator = self.cell, IDLE
        if cell.keys.users_parts:
            on_read = partial(self._on_read, cell)
            self.learner.sandbox = Sandbox(on_read, cell.protocol.seed, self.number, self.phase)
        self.events.begin_phase()

    def _arrive(self, by_jump: bool) -> None:
        """Make room for the world now in force, and tell the agent if it came by a jump."""
        stay, state = self.now["stay"], int(self.now["state"])
        self.learner.meet(self.phase_run.outline(stay), self.phase_run.parts(stay))
        if by_jump and self.learner.agent.is_told:
            where = None if state == BETWEEN_EPISODES else state
            self._charge(self.learner.tell, self.phase_run.outline(stay), where)

    def _new_evaluator(self) -> Evaluator:
        protocol = self.cell.protocol
        evaluator = new_evaluator(
            self.phase_run.tables, protocol.eval.sampled, self.cell.worlds.goals
        )
        evaluator.seed[:] = stream(protocol.seed, self.number, "evaluation", self.phase)
        return evaluator
