"""An ordinary Python class as an agent. The compiled loop calls back into its methods."""

import copy
import inspect
import math
import random
import re
import reprlib
from annotationlib import Format
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from resweep.agents.base import Agent, Notice, Task
from resweep.agents.parts.events import Events, new_events, report
from resweep.engine.callbacks import Callback, answer, callback
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Floats
from resweep.errors import UserError, choices

GLOBAL_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
"""Each run seeds them."""
_STEP_TYPES = tuple(Step.__annotations__.values())


class _Methods(NamedTuple):
    begin: Callback
    act: Callback
    learn: Callback
    look_up: Callback
    """Fills `row` with a state's values."""
    row: Floats
    events: Events


class Bridge(_Methods):
    """A plain agent's memory. Compiled code sees the tuple alone."""

    instance: Any
    functions: tuple[Callback, ...]
    """Those that the callbacks call."""


class PlainAgent(Agent):
    """Any class with `act` and `learn`, or an instance of one."""

    given: Any
    """The class; or an instance, of which each run gets a copy."""
    options: dict[str, Any]

    is_plain = True

    @classmethod
    def of(cls, given: Any, options: dict[str, Any]) -> PlainAgent:
        """Check the class and its options, without making an instance."""
        paths = {
            key: Path(options[key])
            for key in path_options(given)
            if isinstance(options.get(key), str)
        }
        agent = cls(given=given, options=options | paths)
        for method in "act", "learn":
            if not callable(getattr(given, method, None)):
                raise UserError(f"{agent.class_name()} is no agent: it has no method `{method}`.")
        known = parameters_of(given)
        for key in (key for key in options if not takes_option(given, key)):
            rest = choices(key, known) if known else f"{agent.class_name()} takes no options."
            raise UserError(f"unknown key agent.{key}. {rest}")
        for key, parameter in known.items():
            if key not in options and parameter.default is parameter.empty:
                raise UserError(
                    f"agent.{key} is missing: {agent.class_name()} has no default for it."
                )
        try:
            if isinstance(given, type):
                _signature(given).bind(None, None, **options)
        except TypeError:
            raise UserError(
                f"{agent.class_name()}.__init__ must start with (self, task, rng)."
            ) from None
        return agent

    def class_name(self) -> str:
        return (self.given if isinstance(self.given, type) else type(self.given)).__name__

    @property
    def has_values(self) -> bool:
        return callable(getattr(self.given, "values", None))

    @property
    def logs(self) -> tuple[str, ...]:  # type: ignore[override]
        return getattr(self.given, "logs", ())

    @property
    def event_names(self) -> tuple[str, ...]:  # type: ignore[override]
        return getattr(self.given, "event_names", ())

    @property
    def is_told(self) -> bool:  # type: ignore[override]
        return callable(getattr(self.given, "told", None))

    def wrapped(self) -> Any:
        return self.given

    def identity(self) -> str:
        return f"{id(self.given)}{self.options}"

    def first_memory(self, task: Task, rng: Rng) -> Bridge:
        generator = np.random.default_rng(int(rng[0]))
        if isinstance(self.given, type):
            return _bridge(
                self.given(task, generator, **copy.deepcopy(self.options)), task, self.logs
            )
        return _bridge(_copy_drawing_from(self.given, generator), task, self.logs)

    def told(self, memory: Bridge, notice: Notice) -> Bridge:
        memory.instance.told(notice)
        return memory

    def state_of(self, memory: Bridge) -> Any:
        return memory.instance

    def values_in(self, memory: Bridge, state: int, n_actions: int) -> list[float]:
        if not self.has_values:
            raise UserError(
                f"this needs a greedy policy, but {self.class_name()} has no method `values`. "
                "Add one, or choose a change that does not look at the policy."
            )
        return _checked_values(memory.instance, state, n_actions)

    @staticmethod
    def begin(memory: Bridge, state: int, rng: Rng) -> None:
        answer(memory.begin(state))

    @staticmethod
    def act(memory: Bridge, state: int, rng: Rng) -> int:
        return answer(memory.act(state))

    @staticmethod
    def learn(memory: Bridge, step: Step, rng: Rng) -> int:
        return answer(memory.learn(*step))

    @staticmethod
    def value(memory: Bridge, state: int, action: int) -> float:
        if action == 0:  # the loop asks for a state's actions in order
            answer(memory.look_up(state))
        return memory.row[action]


def parameters_of(given: Any) -> dict[str, inspect.Parameter]:
    """The options that a plain class names in its constructor, after `task` and `rng`."""
    named = (p for p in _parameters(given) if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD))
    return {parameter.name: parameter for parameter in list(named)[2:]}


def path_options(given: Any) -> list[str]:
    """Those that are annotated as a `Path`."""
    annotations = {name: str(each.annotation) for name, each in parameters_of(given).items()}
    return [name for name, text in annotations.items() if re.search(r"\bPath\b", text)]


def takes_option(given: Any, name: str) -> bool:
    return name in parameters_of(given) or any(p.kind == p.VAR_KEYWORD for p in _parameters(given))


def _parameters(given: Any) -> list[inspect.Parameter]:
    return [*_signature(given).parameters.values()] if isinstance(given, type) else []


def _signature(kind: type) -> inspect.Signature:
    """Its annotations stay text, as they may name types that are never imported."""
    return inspect.signature(kind, annotation_format=Format.STRING)


def _copy_drawing_from(instance: Any, generator: np.random.Generator) -> Any:
    """A copy in which every random generator, at any depth, is the run's or is seeded from it."""
    seen: dict[int, Any] = {}
    copy.deepcopy(instance, seen)
    replaced: dict[int, Any] = {}
    for original in seen.get(id(seen), ()):  # `deepcopy` keeps all that it has copied here
        if any(original is each for each in GLOBAL_GENERATORS):
            replaced[id(original)] = original
        elif isinstance(original, np.random.Generator):
            replaced[id(original)] = generator
        elif isinstance(original, random.Random | np.random.RandomState):
            replaced[id(original)] = type(original)(int(generator.integers(2**32)))
    return copy.deepcopy(instance, replaced)


def _bridge(instance: Any, task: Task, logs: tuple[str, ...]) -> Bridge:
    """Callbacks that hold the instance's answers to the contract."""
    name, row = type(instance).__name__, np.zeros(task.n_actions)
    actions = {action: action for action in range(task.n_actions)}
    own_begin = getattr(instance, "begin", None)
    declared = getattr(instance, "logs", ())
    if not logs and declared and isinstance(declared, tuple):
        raise UserError(f"{name}.logs must be set on the class, not in `__init__`.")
    events, kinds = new_events(), [*getattr(instance, "event_names", ())]
    if kinds and not hasattr(instance, "events"):
        instance.events = []

    def begin(state: int) -> int:
        if callable(own_begin):
            own_begin(state)
        return 0

    def act(state: int) -> int:
        chosen = instance.act(state)
        try:
            return actions[chosen]
        except KeyError, TypeError:
            if (action := _whole_number(chosen)) in actions:
                return actions[action]
        fault = "out of range" if isinstance(chosen, Integral) else "not a whole number in range"
        raise UserError(
            f"{name}.act returned {_shown(chosen)} in state {state}, which is {fault}: "
            f"the actions are 0 to {task.n_actions - 1}."
        )

    def learn(*step: Any) -> int:
        returned = instance.learn(tuple.__new__(Step, step))
        if (backups := 0 if returned is None else _whole_number(returned)) < 0:
            raise UserError(
                f"{name}.learn returned {_shown(returned)}. "
                "It must return the number of backups that it made, or nothing."
            )
        for event in instance.events if kinds else ():
            if event not in kinds:
                raise UserError(f"{name}.events: {event!r} is not one of its `event_names`.")
            report(events, Step(*step), kinds.index(event))
        if kinds:
            instance.events.clear()
        return backups

    def look_up(state: int) -> int:
        row[:] = _checked_values(instance, state, task.n_actions)
        return 0

    bridge = Bridge(
        callback(begin, int),
        callback(act, int),
        callback(learn, *_STEP_TYPES),
        callback(look_up, int),
        row,
        events,
    )
    bridge.instance, bridge.functions = instance, (begin, act, learn, look_up)
    return bridge


def _checked_values(instance: Any, state: int, n_actions: int) -> list[float]:
    returned = instance.values(state)
    try:
        listed = returned.tolist() if hasattr(returned, "tolist") else returned
        values = [] if isinstance(listed, (dict, set, str)) else [*map(float, listed)]
    except TypeError, ValueError:
        values = []
    if len(values) != n_actions:
        raise UserError(
            f"{type(instance).__name__}.values returned {_shown(returned)} for state {state}. "
            f"It must return a list or an array of {n_actions} numbers, one for each action."
        )
    if not all(map(math.isfinite, values)):
        action = [*map(math.isfinite, values)].index(False)
        raise UserError(
            f"{type(instance).__name__}.values gave {values[action]} for action {action} "
            f"in state {state}. Every value must be finite."
        )
    return values


def _whole_number(value: Any) -> int:
    """The value as an `int`, or -1 if it is not a whole number."""
    try:
        return int(value) if int(value) == value else -1
    except TypeError, ValueError, OverflowError:
        return -1


def _shown(value: Any) -> str:
    return reprlib.repr(value.tolist() if hasattr(value, "tolist") else value)
