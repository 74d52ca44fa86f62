"""Parts to build agents from: a table of values, a model, a priority queue and a log of events."""

import operator
from typing import Any

lazy from resweep.agents.base import Task


def find[Part](memory: Any, kind: type[Part]) -> Part | None:
    """The first part of this kind in an agent's memory, however deeply it is nested."""
    if isinstance(memory, kind):
        return memory
    for field in memory if isinstance(memory, tuple) else ():
        if isinstance(field, tuple) and (part := find(field, kind)) is not None:
            return part
    return None


def refitted(memory: Any, old: Task, new: Task) -> Any:
    """The memory with room for a task that a change has added to.

    Each part that has a `refitted` method makes its own. A part that stands twice stays one part.
    """
    return _refitted(memory, old, new, {})


def _refitted(field: Any, old: Task, new: Task, remade: dict[int, Any]) -> Any:
    if not isinstance(field, tuple):
        return field
    if hasattr(field, "refitted"):
        if id(field) not in remade:
            remade[id(field)] = field.refitted(old, new)
        return remade[id(field)]
    inner = [_refitted(each, old, new, remade) for each in field]
    is_same = all(map(operator.is_, inner, field, strict=True))
    return field if is_same else getattr(field, "_make", tuple)(inner)
