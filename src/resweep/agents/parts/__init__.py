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
    remade: dict[int, Any] = {}

    def visit(field: Any) -> Any:
        if isinstance(field, tuple) and hasattr(field, "refitted"):
            if id(field) not in remade:
                remade[id(field)] = field.refitted(old, new)
            return remade[id(field)]
        if not isinstance(field, tuple):
            return field
        inner = [visit(each) for each in field]
        return (
            field
            if all(map(operator.is_, inner, field, strict=True))
            else getattr(field, "_make", tuple)(inner)
        )

    return visit(memory)
