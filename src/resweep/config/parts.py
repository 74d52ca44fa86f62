"""Options whose value is another agent or change: a wrapper's `inner`, a drift's `to` and so on."""

import re
from typing import Any

from resweep.config.trees import Tree
from resweep.experiment.given import Given

INNER = "agent.inner"
"""The agent that a wrapper runs. Keys below it are that agent's options."""
_PART = re.compile(r"agent(\.inner)+|change(\..+)?\.(change|changes|to|among)(\.\d+)?")


def takes_part(key: str) -> bool:
    return bool(_PART.fullmatch(key))


def as_mapping(part: Any) -> Tree:
    """A part may also be given by its name or, in Python, as an object."""
    if isinstance(part, dict):
        return part
    return part.config if isinstance(part, Given) else {"name": part}


def parts_first(values: Tree) -> Tree:
    """Each part is chosen before its options are set, in whatever order they were given."""
    parts = [f"{key}." for key in values if takes_part(key)]
    return dict(sorted(values.items(), key=lambda item: sum(map(item[0].startswith, parts))))
