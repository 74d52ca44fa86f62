"""The base of an agent that runs another inside it, compiled or plain."""

from typing import Any, ClassVar

from pydantic import Field

from resweep.agents.base import Agent, Era, Notice, Task
from resweep.engine.random import Rng


class Wrapper(Agent):
    """Its memory has the other's as `inner`. Whatever it is asked, it passes on."""

    inner: Any = Field(
        exclude=True, description="Another agent: its name, or a mapping of `name` and options."
    )

    own_events: ClassVar[tuple[str, ...]] = ()
    """The names of its own events, which are numbered after the inner agent's."""

    def holding(self, memory: Any, inner: Any) -> Any:
        """The memory, with this one for the inner agent."""
        return memory._replace(inner=inner)

    def new_inner(self, task: Task, rng: Rng) -> Any:
        return self.inner.inherit(self.inner.before_change().first_memory(task, rng), task)

    @property
    def layers(self) -> tuple[Agent, ...]:
        return self, *self.inner.layers

    @property
    def event_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return *self.inner.event_names, *self.own_events

    @property
    def logs(self) -> tuple[str, ...]:  # type: ignore[override]
        return self.inner.logs

    @property
    def is_plain(self) -> bool:  # type: ignore[override]
        return self.inner.is_plain

    @property
    def is_told(self) -> bool:  # type: ignore[override]
        return self.inner.is_told

    @property
    def has_values(self) -> bool:
        return self.inner.has_values

    @property
    def backups_per_step(self) -> int:
        return self.inner.backups_per_step

    def class_name(self) -> str:
        return f"{type(self).__name__}({self.inner.class_name()})"

    def check(self, task: Task) -> None:
        self.inner.check(task)

    def told(self, memory: Any, notice: Notice) -> Any:
        return self.holding(memory, self.inner.told(memory.inner, notice))

    def before_change(self) -> Agent:
        return self.model_copy(update={"inner": self.inner.before_change()})

    def inherit(self, memory: Any, task: Task) -> Any:
        return self.holding(memory, self.inner.inherit(memory.inner, task))

    def shown(self, memory: Any) -> Any:
        return self.inner.shown(memory.inner)

    def era(self, memory: Any) -> Era | None:
        return self.inner.era(memory.inner)

    def state_of(self, memory: Any) -> Any:
        return self.inner.state_of(memory.inner)

    def values_in(self, memory: Any, state: int, n_actions: int) -> list[float]:
        return self.inner.values_in(memory.inner, state, n_actions)

    @staticmethod
    def value(memory: Any, state: int, action: int) -> float:
        raise NotImplementedError("a wrapper writes `hooks`, around those of its inner agent")
