"""Objects that the Python API takes in place of names."""

import copy
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

lazy from loky.backend.reduction import dumps

from resweep.agents.base import Agent
from resweep.agents.plain import GLOBAL_GENERATORS, PlainAgent
from resweep.errors import UserError
from resweep.options import Options
from resweep.worlds.base import Alteration, Env
from resweep.worlds.given import GivenChange, GivenWorld
from resweep.worlds.world import World
lazy from resweep.worlds.gym_env import world_of

IN_PYTHON = "given_in_python"
"""Stands for the module, in the `_target_` of an object that no file defines."""

_WANTED = {
    "agent": (Agent, "a class with `act` and `learn` or an instance of one"),
    "env": (Env, "a World, a Gymnasium environment or a kit.Env"),
    "change": (Alteration, "a function from a world to a world, or a kit.Change"),
}


class Given(str):
    """A `_target_` that brings its class along. A manifest keeps only the text."""

    label: str
    kind: type
    options: dict[str, Any]
    """An instance's options, which go into the config."""
    held: dict[str, Any]
    """What the class needs besides its options."""
    like: str | None
    """The built-in env whose suggestions suit it."""

    @property
    def config(self) -> dict[str, Any]:
        return {"_target_": self, **self.options}


def is_object(value: Any) -> bool:
    """Whether this is more than a name, or a value that YAML could hold."""
    plain = type(None), bool, int, float, str, list, tuple, dict
    return not isinstance(value, plain)


def given(value: Any, group: str, horizon: int | None = None) -> Given:
    """`horizon` takes the place of a Gymnasium environment's own time limit."""
    base, wanted = _WANTED[group]
    kind = value if isinstance(value, type) else type(value)
    if issubclass(kind, base):
        options = {} if value is kind else Options.model_dump(value)
        return _made(kind, kind.__name__, options=options)
    if group == "agent" and hasattr(value, "act"):
        held = {} if value is kind else {"given": value}
        return _made(PlainAgent if held else kind, kind.__name__, held=held)
    if group == "change" and callable(value) and value is not kind:
        name = GivenChange(given=value).class_name().strip("<>")
        return _made(GivenChange, name, held={"given": value})
    if group == "env" and isinstance(value, World):
        return _made(GivenWorld, "world", held={"given": copy.deepcopy(value).checked()})
    if group == "env" and hasattr(value, "unwrapped") and value is not kind:
        name = value.spec.id if value.spec else type(value.unwrapped).__name__
        try:
            return _made(GivenWorld, name, held={"given": world_of(value, horizon)}, like="gym")
        except UserError as error:
            raise UserError(f"the environment {name} cannot be used: {error}") from None
    raise UserError(f"{group} takes a name or {wanted}; not {kind.__name__}.")


def _made(
    kind: type,
    label: str,
    options: dict[str, Any] | None = None,
    held: dict[str, Any] | None = None,
    like: str | None = None,
) -> Given:
    module = sys.modules.get(kind.__module__)
    in_file = kind.__module__ != "__main__" and getattr(module, label, None) is kind and not held
    target = Given(f"{kind.__module__ if in_file else IN_PYTHON}.{label}")
    target.label, target.kind, target.like = label, kind, like
    target.options, target.held = options or {}, held or {}
    return target


def pickled(value: Any) -> bytes:
    """For another process. What it cannot import, such as a notebook's class, goes by value."""
    reducers = {type(each): _reduce_generator for each in GLOBAL_GENERATORS}
    return bytes(dumps(value, {**reducers, type(cache(len)): _reduce_cached}))


def _reduce_generator(generator: Any) -> Any:
    """Each run seeds the global generators, and would not seed a copy. SciPy's objects hold one."""
    if generator in GLOBAL_GENERATORS:
        return _global_generator, (GLOBAL_GENERATORS.index(generator),)
    return generator.__reduce__()


def _global_generator(index: int) -> Any:
    return GLOBAL_GENERATORS[index]


def _reduce_cached(function: Any) -> Any:
    """Pickle sends a `functools.cache` by its name, which another process may not know."""
    name, module = function.__qualname__, function.__module__
    if module != "__main__" and module in sys.modules and "<locals>" not in name:
        return name
    return _cached, (function.__wrapped__, function.cache_parameters())


def _cached(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
