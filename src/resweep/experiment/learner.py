"""An agent in one run, with its memory: what is done to it in Python, between compiled steps."""

import copy
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from resweep.agents.base import Agent, Notice, Task
from resweep.agents.parts import refitted
from resweep.agents.parts.values import UNROLL
from resweep.engine.callbacks import Callback, callback
from resweep.engine.random import Rng
from resweep.engine.records import Floats
from resweep.engine.ties import least_tied
from resweep.errors import UserError
from resweep.experiment.built_worlds import BuiltWorld
from resweep.experiment.course import Outline
from resweep.experiment.kernels import Loop, loop_for
from resweep.experiment.survey import task_in


class Learner:
    def __init__(self, agent: Agent, task: Task, world: str, rng: Rng, unroll: bool) -> None:
        """`world` is the digest of the first world. It has no memory until it is started."""
        self.agent, self.task, self.rng, self._unroll = agent, task, rng, unroll
        self.memory: Any = None
        self.sandbox: AbstractContextManager[None] = nullcontext()
        self._worlds_met = {world}
        self._log: Callback | None = None
        """Kept alive for the loop's callback, which holds it only weakly."""

    @property
    def loop(self) -> Loop:
        unrolled_for = self._unroll and self.task.n_actions
        return loop_for(self.agent, self.memory, unrolled_for, bool(self.agent.logs))

    def start(self) -> None:
        self._remake(self.agent.first_memory, self.task, self.rng)

    def become(self, agent: Agent) -> None:
        """Hand the memory over to the agent that goes on after phase 0."""
        self.agent = agent
        self._remake(agent.inherit, self.memory, self.task)

    def react(self) -> None:
        self._remake(self.agent.reacted, self.memory, self.task, self.rng)

    def meet(self, outline: Outline, parts: dict[str, BuiltWorld]) -> None:
        """Make room for a world, which is a mixture of these built worlds."""
        old, new = self.task, [parts[digest] for digest in parts.keys() - self._worlds_met]
        self._worlds_met.update(parts)
        self.task = task_in(outline, new, old, is_mixed=len(parts) > 1)
        if self.task != old:
            self.memory = refitted(self.memory, old, self.task)

    def tell(self, outline: Outline, state: int | None) -> None:
        notice = Notice(self.task, state, outline.starts, outline.horizon)
        self._remake(self.agent.told, self.memory, notice)
        if self.memory is None:
            raise UserError(
                f"{self.agent.class_name()}.told must return a memory. End it with `return memory`."
            )

    def fork(self) -> Learner:
        other = copy.copy(self)
        other.memory, other.rng = copy.deepcopy(self.memory), self.rng.copy()
        other._worlds_met = self._worlds_met.copy()
        return other

    def values(self, state: int) -> list[float]:
        """What evaluation sees of each action in a state."""
        return self.agent.values_in(self.memory, state, self.task.n_actions)

    def policy(self, state: int) -> int:
        values = self.values(state)
        least = least_tied(max(values))
        return next((action for action, value in enumerate(values) if value >= least), 0)

    def logger(self, names: tuple[str, ...], logged: Floats) -> Callback | None:
        """What the loop calls at each checkpoint. The agent of phase 0 may not log all names."""
        agent, memory = self.agent, self.memory
        if not agent.logs:
            return None

        def log(checkpoint: int) -> int:
            for column, name in enumerate(names):
                if name in agent.logs:
                    logged[checkpoint, column] = agent.logged(memory, name)
            return 0

        self._log = log
        return callback(log, int)

    def _remake(self, method: Callable[..., Any], *arguments: Any) -> None:
        unroll = UNROLL.set(self._unroll)
        try:
            with self.sandbox:
                self.memory = method(*arguments)
        finally:
            UNROLL.reset(unroll)
