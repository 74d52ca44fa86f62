"""The compiled loop for each kind of agent."""

from typing import Any, NamedTuple

import numpy as np

from resweep.agents.base import Agent
from resweep.agents.plain import PlainAgent
from resweep.engine.compiler import Kernel
from resweep.engine.digest import compiled_core, digest
from resweep.engine.loop import make_loop
from resweep.experiment.fingerprint import Fingerprinter, UnknowableError


class Loop(NamedTuple):
    kernel: Kernel
    size: int
    """The length of the agent's code, which is a guide to how long it takes to compile."""


_by_key: dict[str, Kernel] = {}
"""A file that is imported again, unchanged, finds its kernel here."""


_by_kind: dict[object, Loop] = {}
"""It is cleared for each plan, since a class may by then refer to other values."""
forget_loops = _by_kind.clear


def loop_for(agent: Agent, memory: Any, *variant: object) -> Loop:
    """`variant` is whatever else decides the types of the loop's arguments."""
    kind = agent.classes, type(memory), variant
    return _by_kind.get(kind) or _by_kind.setdefault(kind, _new_loop(agent, memory, variant))


def _new_loop(agent: Agent, memory: Any, variant: object) -> Loop:
    hooks, fingerprinter = agent.hooks(), Fingerprinter(agent.classes[-1].__module__)
    name = "the loop for plain agents" if isinstance(agent, PlainAgent) else agent.class_name()
    try:  # Numba builds the values of globals into the code, so they count too
        key = digest(compiled_core(), fingerprinter(tuple(hooks)), _layout(memory), variant)
    except UnknowableError:
        return Loop(Kernel(make_loop(hooks), name, None), fingerprinter.size)
    return Loop(_by_key.setdefault(key, Kernel(make_loop(hooks), name, key)), fingerprinter.size)


def _layout(memory: Any) -> Any:
    if isinstance(memory, tuple):
        return type(memory).__name__, getattr(memory, "_fields", ()), [*map(_layout, memory)]
    return (memory.dtype, memory.ndim) if isinstance(memory, np.ndarray) else type(memory).__name__
