"""One run: an agent's way through the phases. The compiled loop does the work within each."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any

import numpy as np

from resweep.agents.base import Agent, Notice
from resweep.agents.parts import find, with_parts
from resweep.agents.parts.events import Events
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
from resweep.experiment.kernels import Loop, loop_for
from resweep.experiment.sandbox import Sandbox
from resweep.experiment.stage import Stage, stage_of
from resweep.experiment.survey import check_same_size, task_in


class StoppedError(Exception):
    """The stop flag was set while a run was under way."""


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
        self.cell, self.number, self.compile, self.unroll = cell, number, compile, unroll
        self.stop = np.zeros(1, np.bool_) if stop is None else stop
        self.agent, self.phase, self.task = cell.agent.before_change(), 0, cell.worlds.task
        self.clock, self.stage = new_clock(), self._fixed_stage()
        self._on_read = on_read
        self._streams = [stream(cell.protocol.seed, number, use) for use in ("world", "agent")]
        self._worlds_met = {self.stage.digest}
        self._record = np.zeros(1, cell.record_type)
        self._filled = 0
        """How many of the record's rows."""
        self._evaluator, self._events_before = IDLE, 0
        self._sandbox: AbstractContextManager[None] = nullcontext()
        self.memory: Any = None
        self._begin_phase(self._start)

    @property
    def loop(self) -> Loop:
        unrolled_for = self.unroll and self.task.n_actions
        return loop_for(self.agent, self.memory, unrolled_for, bool(self.agent.logs))

    @property
    def n_events(self) -> int:
        """In this phase so far."""
        return self._events_in_memory() - self._events_before

    def advance(self, checkpoints: Ints) -> Records:
        """Train up to each `t` of this phase in turn. Returns a row for each, and records none."""
        rows = np.zeros(len(checkpoints), ROW)
        self._train(checkpoints, rows, np.zeros((len(rows), len(self.cell.agent.logs))))
        return rows

    def prepare(self) -> None:
        """Compile this phase's loop."""
        nothing = np.zeros(0, np.int64), np.zeros(0, ROW), np.zeros(0)
        self.loop.kernel.prepare(*self._arguments(*nothing, evaluate=0))

    def train_phase(self) -> None:
        checkpoints, record = self.cell.phases[self.phase].checkpoints, self._record
        own = np.s_[0, self._filled : self._filled + len(checkpoints)]
        self._train(checkpoints, record["rows"][own], record["logged"][own])
        self._filled += len(checkpoints)
        stage, evaluated = self.stage, self.cell.is_evaluated
        scale = (stage.random_return, stage.worst_return) if evaluated else (np.nan, np.nan)
        record["notes"][0, self.phase] = (stage.optimal_return, *scale, self.n_events)

    def next_phase(self) -> None:
        self.phase += 1
        self.clock["t"] = 0
        fixed = self._fixed_stage() if self.cell.phases[self.phase].fixed else None
        self._begin_phase(partial(self._change, fixed))

    def hand_over(self) -> None:
        """Let the cell's own agent take over, with no change, to see what it must compile."""
        self._begin_phase(self._inherit)

    def finish(self) -> Records:
        """Train the phases after 0. Returns the run's record."""
        while self.phase + 1 < len(self.cell.phases):
            self.next_phase()
            self.train_phase()
        return self._record

    def fork(self, cell: Cell) -> "Run":
        """An independent copy at the end of phase 0, to go on as another cell that shares it."""
        other = copy.copy(self)
        other.cell, other._worlds_met = cell, self._worlds_met.copy()
        other.memory, other.clock, other._streams = copy.deepcopy(
            (self.memory, self.clock, self._streams)
        )
        other._record = np.zeros(1, cell.record_type)
        for field, length in ("rows", self._filled), ("logged", self._filled), ("notes", 1):
            other._record[field][0, :length] = self._record[field][0, :length]
        return other

    def values(self, state: int) -> list[float]:
        """What evaluation sees of each action in a state."""
        return self.agent.values_in(self.memory, state, self.task.n_actions)

    def policy(self, state: int) -> int:
        values = self.values(state)
        least = least_tied(max(values))
        return next((action for action, value in enumerate(values) if value >= least), 0)

    def _train(self, checkpoints: Ints, rows: Records, logged: Floats) -> None:
        evaluate = evaluation_address() if self.cell.is_evaluated else 0
        if evaluate and self._evaluator is IDLE:
            self._evaluator = self._new_evaluator()
        arguments = self._arguments(checkpoints, rows, logged, evaluate)
        try:
            with self._sandbox if self.agent.is_plain else nullcontext():
                self.loop.kernel(*arguments, compile=self.compile)
        except CallbackError as error:
            raise error.cause() from None
        except ActionError:
            raise UserError(
                f"{self.agent.class_name()}.act returned {self.clock[0].bad_action:g}, "
                f"which is out of range: the actions are 0 to {self.task.n_actions - 1}."
            ) from None
        if self.stop[0]:
            raise StoppedError

    def _arguments(
        self, checkpoints: Ints, rows: Records, logged: Floats, evaluate: int
    ) -> tuple[Any, ...]:
        by_steps = self.cell.protocol.schedule.unit == "steps"
        log = _logger(self.agent, self.memory, self.cell.agent.logs, logged)
        return (
            *(self.stage.table, self.memory, self.clock, *self._streams),
            *(by_steps, checkpoints, rows, self.stop, self._evaluator, evaluate, log),
        )

    def _begin_phase(self, make_memory: Callable[[], None]) -> None:
        cell = self.cell
        if cell.keys.users_parts:
            on_read = partial(self._on_read, cell)
            self._sandbox = Sandbox(on_read, cell.protocol.seed, self.number, self.phase)
        unroll = UNROLL.set(self.unroll)
        try:
            with self._sandbox:
                make_memory()
        finally:
            UNROLL.reset(unroll)
        self._events_before, self._evaluator = self._events_in_memory(), IDLE

    def _start(self) -> None:
        self.memory = self.agent.first_memory(self.task, self._streams[1])

    def _inherit(self) -> None:
        self.agent = self.cell.agent
        self.memory = self.agent.inherit(self.memory, self.task)

    def _change(self, fixed: Stage | None) -> None:
        """Change the world, and tell the agent if that makes it another."""
        if self.phase == 1:
            self._inherit()
        old = self.stage
        self.stage = fixed or stage_of(self.cell.phases[self.phase].recipe(old.world, self.policy))
        if self.stage.recipe.key != old.recipe.key:
            check_same_size(old.world, self.stage.world)
            self._tell()

    def _fixed_stage(self) -> Stage:
        stage = stage_of(self.cell.worlds.recipes[self.phase])
        if stage.digest != self.cell.worlds.digests[self.phase]:
            raise UserError(
                "the world is not what it was when the command began. Either a file has changed, "
                "or it differs each time it is built: take any seed as an option."
            )
        return stage

    def _tell(self) -> None:
        old, table, state = self.task, self.stage.table, int(self.clock[0].state)
        self.task = task_in(self.stage, old, is_new=self.stage.digest not in self._worlds_met)
        self._worlds_met.add(self.stage.digest)
        memory = with_parts(self.memory, Model, lambda model: model.refitted(old, self.task))
        standing = None if state == BETWEEN_EPISODES else state
        notice = Notice(self.task, standing, tuple(table.starts.states.tolist()), table.horizon)
        self.memory = self.agent.told(memory, notice)
        if self.memory is None:
            raise UserError(f"{self.agent.class_name()}.told must return a memory.")

    def _events_in_memory(self) -> int:
        events = find(self.memory, Events) if self.agent.event_names else None
        return int(events.total[0]) if events else 0

    def _new_evaluator(self) -> Evaluator:
        stage, protocol = self.stage, self.cell.protocol
        episodes = protocol.eval.sampled
        evaluator = new_evaluator(stage.table, episodes, stage.optimal_return, stage.top_reward)
        evaluator.seed[:] = stream(protocol.seed, self.number, "evaluation", self.phase)
        return evaluator


def _logger(agent: Agent, memory: Any, names: tuple[str, ...], logged: Floats) -> Callback | None:
    """What the loop calls at each checkpoint. The agent of phase 0 may not log all the names."""
    if names:
        logged[:] = np.nan

    def log(checkpoint: int) -> int:
        for column, name in enumerate(names):
            if name in agent.logs:
                logged[checkpoint, column] = agent.logged(memory, name)
        return 0

    return callback(log, int) if agent.logs else None
