"""One run: an agent's way through the phases. The compiled loop does the work within each."""

import copy
from functools import cache
from typing import Any

import numpy as np

from resweep.agents.base import Notice, Task
from resweep.agents.parts import find
from resweep.agents.parts.events import Events
from resweep.engine.compiler import Kernel
from resweep.engine.digest import compiled_core, digest
from resweep.engine.evaluation import NO_JUDGE, Judge, make_judge
from resweep.engine.loop import BETWEEN_EPISODES, COLUMNS, Hooks, make_loop, new_clock
from resweep.engine.random import stream
from resweep.engine.records import Flags, Floats, Ints
from resweep.errors import UserError
from resweep.experiment.cell import Cell, check_same_size
from resweep.experiment.plugins import code_of
from resweep.experiment.stage import stage_of

NOTES = ("optimal_return", "random_return", "worst_return", "events")
"""What is kept once for each phase of a run."""


class StoppedError(Exception):
    """The stop flag was set while a run was under way."""


def record_length(cell: Cell) -> int:
    return cell.n_checkpoints * len(COLUMNS) + len(cell.phases) * len(NOTES)


@cache
def _kernel(hooks: Hooks, memory: type, n_actions: int) -> Kernel:
    """One for each layout of memory and each number of actions: the code builds both in."""
    code = [(code_of(part.__module__), part.__qualname__) for part in (*hooks, memory)]
    return Kernel(make_loop(hooks), digest(compiled_core(), code))


class Run:
    """It starts in phase 0, where `cell.first_agent` trains."""

    def __init__(
        self,
        cell: Cell,
        number: int,
        *,
        compile: bool = True,
        task: Task | None = None,
        stop: Flags | None = None,
    ) -> None:
        self.cell, self.number, self.compile = cell, number, compile
        self.task = task or cell.task
        self.stop = np.zeros(1, np.bool_) if stop is None else stop
        self.agent, self.phase, self.stage = cell.first_agent, 0, stage_of(cell.origin)
        self.memory: Any = self.agent.create(self.task)
        self.clock = new_clock()
        self._streams = [stream(cell.protocol.seed, number, use) for use in ("world", "agent")]
        self._rows: list[Floats] = []
        self._notes: list[float] = []
        self._judge = self._new_judge()

    def advance(self, checkpoints: Ints) -> Floats:
        """Train up to each `t` of this phase in turn. Returns a row of `COLUMNS` for each."""
        rows = np.empty((len(checkpoints), len(COLUMNS)))
        by_steps = self.cell.protocol.schedule.unit == "steps"
        _kernel(self.agent.hooks(), self.memory.__class__, self.task.n_actions)(
            *(self.stage.table, self._judge, self.memory, self.clock, *self._streams),
            *(by_steps, checkpoints, rows, self.stop),
            compile=self.compile,
        )
        if self.stop[0]:
            raise StoppedError
        return rows

    def train_phase(self) -> None:
        self._rows.append(self.advance(self.cell.phases[self.phase].checkpoints).ravel())
        events = find(self.memory, Events) if self.agent.event_names else None
        evaluated = self.cell.protocol.eval.mode != "none"
        self._notes += [
            self.stage.optimal_return,
            self.stage.random_return if evaluated else np.nan,
            self.stage.worst_return if evaluated else np.nan,
            events.total[0] if events else 0,
        ]

    def next_phase(self) -> None:
        """Change the world, and tell the agent if that makes it another."""
        if self.phase == 0:
            self.agent = self.cell.agent
            self.memory = self.agent.inherit(self.memory, self.task)
        self.phase += 1
        old = self.stage
        self.stage = stage_of(self.cell.phases[self.phase].recipe(old.world, self.policy))
        if self.stage.recipe.key != old.recipe.key:
            check_same_size(old.world, self.stage.world)
            state, table = int(self.clock[0].state), self.stage.table
            standing = None if state == BETWEEN_EPISODES else state
            notice = Notice(self.task, standing, tuple(table.starts.states.tolist()), table.horizon)
            self.memory = self.agent.told(self.memory, notice)
            if self.memory is None:
                raise UserError(f"{type(self.agent).__name__}.told must return a memory.")
        self.clock[0].t = 0
        self._judge = self._new_judge()

    def finish(self) -> Floats:
        """Train the phases after 0. Returns the whole run: every row, then every phase's notes."""
        while self.phase + 1 < len(self.cell.phases):
            self.next_phase()
            self.train_phase()
        return np.concatenate([*self._rows, self._notes])

    def fork(self, cell: Cell) -> "Run":
        """An independent copy at the end of phase 0, to go on as another cell that shares it."""
        other = copy.copy(self)
        other.cell, other._rows, other._notes = cell, self._rows[:], self._notes[:]
        other.memory, other.clock, other._streams = copy.deepcopy(
            (self.memory, self.clock, self._streams)
        )
        return other

    def values(self, state: int) -> list[float]:
        """What evaluation sees of each action in a state."""
        return [self.agent.value(self.memory, state, a) for a in range(self.task.n_actions)]

    def policy(self, state: int) -> int:
        values = self.values(state)
        return values.index(max(values))

    def _new_judge(self) -> Judge:
        options, stage = self.cell.protocol.eval, self.stage
        if options.mode == "none":
            return NO_JUDGE
        optimal = stage.optimal_return
        judge = make_judge(stage.table, options.sampled, optimal, stage.top_reward)
        judge.seed[:] = stream(self.cell.protocol.seed, self.number, "evaluation", self.phase)
        return judge
