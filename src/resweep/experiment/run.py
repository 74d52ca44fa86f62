"""One run: an agent's way through the phases. The compiled loop does the work within each."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from resweep.agents.base import Agent, Notice
from resweep.agents.parts import with_parts
from resweep.agents.parts.counts import Counts
from resweep.agents.parts.model import Model
from resweep.agents.parts.values import UNROLL
from resweep.engine.callbacks import Callback, CallbackError, callback
from resweep.engine.evaluation import IDLE, evaluation_address
from resweep.engine.evaluator import Evaluator, new_evaluator
from resweep.engine.loop import BETWEEN_EPISODES, ROW, ActionError, new_clock
from resweep.engine.random import stream
from resweep.engine.records import Flags, Floats, Ints, Records
from resweep.engine.ties import least_tied
from resweep.errors import UserError
from resweep.experiment.cell import Cell
from resweep.experiment.event_log import EventLog
from resweep.experiment.itinerary import StoppedError
from resweep.experiment.kernels import Loop, loop_for
from resweep.experiment.leg import Leg
from resweep.experiment.record import Runs
from resweep.experiment.sandbox import Sandbox
from resweep.experiment.survey import task_in
from resweep.worlds.world import World


class Run:
    """It starts in phase 0, where the agent's `before_change()` trains.

    It reads the clock's fields by key, which in Python is many times quicker than by attribute.
    """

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
        cell = cell.of_run(number)
        self.cell, self.number, self.compile, self.unroll = cell, number, compile, unroll
        self.stop = np.zeros(1, np.bool_) if stop is None else stop
        self.agent, self.phase, self.task = cell.agent.before_change(), 0, cell.worlds.task
        self.clock, self.events = new_clock(), EventLog()
        self.leg = Leg(cell, number, 0, cell.worlds.courses[0], self.stop)
        self._on_read = on_read
        self._streams = [stream(cell.protocol.seed, number, use) for use in ("world", "agent")]
        self._worlds_met = {cell.worlds.digests[0]}
        self._record, self._changes = np.zeros(1, cell.record_type), b""
        self._filled = 0
        """How many of the record's rows."""
        self._sandbox: AbstractContextManager[None] = nullcontext()
        self.memory: Any = None
        self._evaluator = IDLE
        self._begin_phase()
        self._in_python(self._start)

    @property
    def loop(self) -> Loop:
        unrolled_for = self.unroll and self.task.n_actions
        return loop_for(self.agent, self.memory, unrolled_for, bool(self.agent.logs))

    @property
    def world(self) -> World:
        """The one in force."""
        return self.leg.world(int(self.clock[0]["stay"]))

    def advance(self, checkpoints: Ints) -> Records:
        """Train up to each `t` of this phase in turn. Returns a row for each, and records none."""
        rows, widths = (
            np.zeros(len(checkpoints), ROW),
            (self.cell.worlds.goals, self.cell.agent.logs),
        )
        self._train(checkpoints, rows, *(np.zeros((len(rows), len(each))) for each in widths))
        return rows

    def prepare(self) -> None:
        """Compile this phase's loop."""
        nothing = np.zeros(0, np.int64), np.zeros(0, ROW), np.zeros((0, 0)), np.zeros((0, 0))
        self.loop.kernel.prepare(*self._arguments(*nothing, evaluate=0))

    def train_phase(self) -> None:
        checkpoints, record = self.cell.phases[self.phase].checkpoints, self._record
        own = np.s_[0, self._filled : self._filled + len(checkpoints)]
        self._train(checkpoints, record["rows"][own], record["goals"][own], record["logged"][own])
        self._filled += len(checkpoints)
        changes, events = self.leg.changes(), self.events
        self._changes += changes.tobytes()
        counts = len(changes), events.in_phase, events.kept_in_phase
        record["notes"][0, self.phase] = (*self.leg.itinerary.note, *counts)

    def next_phase(self) -> None:
        clock, earlier = self.clock[0], self.leg
        phase, stay = self.cell.phases[self.phase + 1], int(clock["stay"])
        regret = float(clock["regret"])
        self.phase += 1
        self._begin_phase()
        if self.phase == 1:
            self._in_python(self._inherit)
        with self._sandbox if phase.runs_users_code else nullcontext():
            course = phase.fixed or phase.course(earlier.world(stay), self.policy)
            self.leg = Leg(self.cell, self.number, self.phase, course, self.stop)
        clock["t"], clock["stay"], clock["earned"], clock["earlier_regret"] = 0, 0, 0.0, regret
        if phase.reset and clock["state"] != BETWEEN_EPISODES:
            clock["state"], clock["episodes"] = BETWEEN_EPISODES, clock["episodes"] + 1
        self.leg.follow(earlier, regret)
        self._arrive(self.leg.begins_with_jump)

    def hand_over(self) -> None:
        """Let the cell's own agent take over, with no change, to see what it must compile."""
        self._in_python(self._inherit)

    def finish(self) -> Runs:
        """Train the phases after 0. Returns all that is kept of the run."""
        while self.phase + 1 < len(self.cell.phases):
            self.next_phase()
            self.train_phase()
        return Runs(self._record, self._changes, self.events.kept())

    def fork(self, cell: Cell) -> "Run":
        """An independent copy at the end of phase 0, to go on as another cell that shares it."""
        other = copy.copy(self)
        other.cell, other._worlds_met = cell.of_run(self.number), self._worlds_met.copy()
        other.memory, other.clock, other._streams, other.events = copy.deepcopy(
            (self.memory, self.clock, self._streams, self.events)
        )
        other._record = np.zeros(1, cell.record_type)
        for field in "rows", "goals", "logged", "notes":
            length = 1 if field == "notes" else self._filled
            other._record[field][0, :length] = self._record[field][0, :length]
        return other

    def values(self, state: int) -> list[float]:
        """What evaluation sees of each action in a state."""
        return self.agent.values_in(self.memory, state, self.task.n_actions)

    def policy(self, state: int) -> int:
        values = self.values(state)
        least = least_tied(max(values))
        return next((action for action, value in enumerate(values) if value >= least), 0)

    def _train(self, checkpoints: Ints, rows: Records, goals: Floats, logged: Floats) -> None:
        """Call the loop until it has filled every row, and do what it pauses for."""
        clock, evaluate = self.clock[0], evaluation_address() if self.cell.is_evaluated else 0
        if evaluate and self._evaluator is IDLE:
            self._evaluator = self._new_evaluator()
        clock["row"], goals[:], logged[:] = 0, np.nan, np.nan
        while True:
            self._call_loop(self._arguments(checkpoints, rows, goals, logged, evaluate))
            if self.events.take(clock) and self.agent.reacts_to_events:
                self._in_python(self._react)
            if clock["row"] == len(checkpoints):
                return
            if clock["arrived"]:
                self._arrive(bool(self.leg.stays[clock["stay"]]["jumps"]))

    def _call_loop(self, arguments: tuple[Any, ...]) -> None:
        try:
            with self._sandbox if self.agent.is_plain else nullcontext():
                self.loop.kernel(*arguments, compile=self.compile)
        except CallbackError as error:
            raise error.cause() from None
        except ActionError:
            raise UserError(
                f"{self.agent.class_name()}.act returned {self.clock[0]['bad_action']:g}, "
                f"which is out of range: the actions are 0 to {self.task.n_actions - 1}."
            ) from None
        if self.stop[0]:
            raise StoppedError

    def _arguments(
        self, checkpoints: Ints, rows: Records, goals: Floats, logged: Floats, evaluate: int
    ) -> tuple[Any, ...]:
        by_steps = self.cell.protocol.schedule.unit == "steps"
        log = _logger(self.agent, self.memory, self.cell.agent.logs, logged)
        return (
            *(self.leg.tables, self.leg.route, self.memory, self.events.ring, self.clock),
            *(*self._streams, by_steps, self.agent.is_told, checkpoints, rows, goals, self.stop),
            *(self._evaluator, evaluate, log),
        )

    def _begin_phase(self) -> None:
        cell, self._evaluator = self.cell, IDLE
        if cell.keys.users_parts:
            on_read = partial(self._on_read, cell)
            self._sandbox = Sandbox(on_read, cell.protocol.seed, self.number, self.phase)
        self.events.begin_phase()

    def _in_python(self, make_memory: Callable[[], Any]) -> None:
        """Give the agent the memory that its own Python code makes."""
        unroll = UNROLL.set(self.unroll)
        try:
            with self._sandbox:
                self.memory = make_memory()
        finally:
            UNROLL.reset(unroll)
        self.events.watch(self.agent, self.memory, self.clock[0])

    def _start(self) -> Any:
        return self.agent.first_memory(self.task, self._streams[1])

    def _inherit(self) -> Any:
        self.agent = self.cell.agent
        return self.agent.inherit(self.memory, self.task)

    def _react(self) -> Any:
        return self.agent.reacted(self.memory, self.task, self._streams[1])

    def _arrive(self, by_jump: bool) -> None:
        """Make room for the world now in force, and tell the agent if it came by a jump."""
        clock, old = self.clock[0], self.task
        clock["arrived"] = False
        outline, stages = self.leg.outline(int(clock["stay"])), self.leg.stages(int(clock["stay"]))
        new = [stage for digest, stage in stages.items() if digest not in self._worlds_met]
        self._worlds_met.update(stages)
        self.task = task_in(outline, new, old, is_mixed=len(stages) > 1)
        if self.task != old:
            self.memory = with_parts(self.memory, Model, lambda m: m.refitted(old, self.task))
            self.memory = with_parts(self.memory, Counts, lambda c: c.refitted(self.task))
        if by_jump and self.agent.is_told:
            standing = None if clock["state"] == BETWEEN_EPISODES else int(clock["state"])
            notice = Notice(self.task, standing, outline.starts, outline.horizon)
            self._in_python(partial(self._told, notice))

    def _told(self, notice: Notice) -> Any:
        if (memory := self.agent.told(self.memory, notice)) is None:
            raise UserError(f"{self.agent.class_name()}.told must return a memory.")
        return memory

    def _new_evaluator(self) -> Evaluator:
        protocol = self.cell.protocol
        evaluator = new_evaluator(self.leg.tables, protocol.eval.sampled, self.cell.worlds.goals)
        evaluator.seed[:] = stream(protocol.seed, self.number, "evaluation", self.phase)
        return evaluator


def _logger(agent: Agent, memory: Any, names: tuple[str, ...], logged: Floats) -> Callback | None:
    """What the loop calls at each checkpoint. The agent of phase 0 may not log all the names."""

    def log(checkpoint: int) -> int:
        for column, name in enumerate(names):
            if name in agent.logs:
                logged[checkpoint, column] = agent.logged(memory, name)
        return 0

    return callback(log, int) if agent.logs else None
