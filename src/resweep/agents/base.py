"""What an agent is: options, a memory, and a few functions of that memory."""

import inspect
import math
from annotationlib import Format
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, NamedTuple

from pydantic import Field

from resweep.agents.parts.values import epsilon_greedy, value_of
from resweep.engine.compiler import compiled
from resweep.engine.loop import Hooks, Step
from resweep.engine.random import Rng
from resweep.errors import UserError
from resweep.options import Options

Alpha = Annotated[float, Field(gt=0, le=1, description="Step size of a backup.")]
Epsilon = Annotated[float, Field(ge=0, le=1, description="Chance of a random action.")]
Gamma = Annotated[float, Field(gt=0, le=1, description="The agent's own discount.")]
PlanningSteps = Annotated[
    int, Field(ge=0, le=10**6, description="Most backups from the model after each step.")
]


class Task(NamedTuple):
    """What an agent may know of its world. It says nothing of the changes to come."""

    n_states: int
    n_actions: int
    n_outcomes: int
    """At least as many as the distinct outcomes of all pairs, in the worlds so far."""
    stochastic: bool
    """Whether any world so far has had chance."""
    horizon: int = 1_000_000
    """The most steps in an episode."""
    discount: float = 1.0
    """The discount that the agent is judged by."""
    noisy: bool = False
    """Whether any world so far has had Gaussian noise on its rewards."""


class Notice(NamedTuple):
    """The announcement of a change. It says nothing of what changed."""

    task: Task
    state: int | None
    """Where the agent stands; None between episodes."""
    starts: tuple[int, ...]
    horizon: int


class Era(NamedTuple):
    """Where an agent believes that it is. A world goes by the first era that was spent in it."""

    number: int
    """From 0."""
    world: int
    origins: dict[int, float]
    """The chance that this era's world was made from each earlier one."""
    redrawn: float
    """The share of that world which it expects to have changed."""


class Agent(Options):
    """Subclass this, add your options as fields, and write `create` and `learn`.

    The static methods are compiled. The rest are plain Python, and run between phases.
    """

    event_names: ClassVar[tuple[str, ...]] = ()
    """What each kind in the memory's `Events` means. An alarm's name starts with "alarm"."""
    logs: ClassVar[tuple[str, ...]] = ()
    """Numbers in the memory, by name, that become columns of the curves."""
    undiscounted_gamma: ClassVar[float] = 0.95
    """What `gamma: as_judged` stands for where returns are not discounted."""
    is_plain: ClassVar[bool] = False
    """Whether its methods run as Python. Its memory is then never copied."""
    is_greedy_in_values: ClassVar[bool] = True
    """Whether evaluation reads `memory.values`. Writing `value` declares that it does not."""
    is_told: ClassVar[bool] = False
    """Whether it hears of each jump. Writing `told` declares that it does."""
    reacts_to_events: ClassVar[bool] = False
    """Whether `reacted` is called after each step in which it reports an event."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.is_greedy_in_values = cls.value is Agent.value
        if not isinstance(cls.is_told, property):
            cls.is_told = cls.told is not Agent.told

    @property
    def layers(self) -> tuple[Agent, ...]:
        """Itself, and any agents that it runs inside it."""
        return (self,)

    @property
    def classes(self) -> tuple[type, ...]:
        """Agents with the same ones have the same compiled code."""
        return tuple(map(type, self.layers))

    @property
    def has_values(self) -> bool:
        """Whether there is a greedy policy to evaluate."""
        return True

    @property
    def backups_per_step(self) -> int:
        """A lower bound on a step's work, to refuse requests that could never finish."""
        return 1

    def check(self, task: Task) -> None:
        """Raise `UserError` if it cannot run in this task. It is asked before any work."""

    def create(self, task: Task) -> Any:
        """A new memory: a NamedTuple of arrays, numbers and parts."""
        raise NotImplementedError(f"{type(self).__name__} needs a `create` method")

    def first_memory(self, task: Task, rng: Rng) -> Any:
        """The memory that a run starts with."""
        return self.create(task)

    @staticmethod
    def begin(memory: Any, state: int, rng: Rng) -> None:
        """An episode starts in `state`. One that does not draw may leave out `rng`."""

    @staticmethod
    def act(memory: Any, state: int, rng: Rng) -> int:
        """The action to take in training."""
        return epsilon_greedy(memory.values, state, memory.epsilon, rng)

    @staticmethod
    def learn(memory: Any, step: Step, rng: Rng) -> int:
        """Learn from one step. Returns the number of backups made."""
        raise NotImplementedError("an agent needs a `learn` method")

    @staticmethod
    def value(memory: Any, state: int, action: int) -> float:
        """What evaluation is greedy in. It must not alter the memory."""
        return value_of(memory.values, state, action)

    def told(self, memory: Any, notice: Notice) -> Any:
        """The memory to go on with after a change. Most agents are not told: they ignore it."""
        return memory

    def reacted(self, memory: Any, task: Task, rng: Rng) -> Any:
        """The memory to go on with after an event of its own."""
        return memory

    def before_change(self) -> Agent:
        """The agent that trains in phase 0. Cells that name equal ones share that training."""
        return self

    def inherit(self, memory: Any, task: Task) -> Any:
        """This agent's memory, made from that of `before_change()` at the end of phase 0."""
        return memory

    def shown(self, memory: Any) -> Any:
        """Where a replay looks for the agent's model."""
        return memory

    def era(self, memory: Any) -> Era | None:
        """What a replay shows of an agent that divides time into eras."""
        return None

    def state_of(self, memory: Any) -> Any:
        """The object that holds what the agent knows."""
        return memory

    def values_in(self, memory: Any, state: int, n_actions: int) -> list[float]:
        return [self.value(memory, state, action) for action in range(n_actions)]

    def event_name(self, kind: int) -> str:
        return self.event_names[kind] if 0 <= kind < len(self.event_names) else f"event {kind}"

    def logged(self, memory: Any, name: str) -> float:
        """The number that one of `logs` stands for now; NaN if it has none yet."""
        if not hasattr(self.state_of(memory), name):
            raise UserError(
                f"{self.class_name()}.logs names {name}, which it does not have. "
                "Set it when the agent is made."
            )
        value = getattr(self.state_of(memory), name)
        try:
            number = math.nan if value is None else float(getattr(value, "item", lambda: value)())
        except TypeError, ValueError, RuntimeError:
            raise UserError(f"{self.class_name()}.logs: {name} is not one number.") from None
        if math.isinf(number):
            raise UserError(
                f"{self.class_name()}.logs: {name} is {number}. For no value, log None."
            )
        return number

    @classmethod
    def hooks(cls) -> Hooks:
        draws = len(inspect.signature(cls.begin, annotation_format=Format.STRING).parameters) > 2
        return Hooks(cls.begin if draws else _given_rng(cls.begin), cls.act, cls.learn, cls.value)


def _given_rng(begin: Callable[..., None]) -> Callable[[Any, int, Rng], None]:
    without_rng = compiled(begin)
    return lambda memory, state, rng: without_rng(memory, state)
