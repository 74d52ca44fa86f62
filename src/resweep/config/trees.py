"""Configs as plain dicts and lists, which are many times faster than OmegaConf's nodes."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from resweep.experiment.given import Given

Tree = dict[str, Any]
MISSING = "???"
SAME_THING = {"map": "map_file", "map_file": "map"}
"""Two ways to give one value. Setting either clears the other."""


class Written(str):
    """Text from a YAML file. If it proves to be a path, it starts from that file."""

    file: Path | None = None


def plain(config: Any, *, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)


def file_of(value: Any) -> Path | None:
    return value.file if isinstance(value, Written) else None


def written_in(file: Path | None, tree: Any) -> Any:
    """A copy in which every text remembers this file."""

    def remember(text: str) -> str:
        written = Written(text)
        written.file = file
        return written

    return _map_texts(tree, remember) if file else tree


def unmarked(tree: Any) -> Any:
    """A copy with ordinary strings."""
    return _map_texts(tree, str)


def as_text(tree: Any) -> Any:
    """A copy with ordinary strings even for objects that were given in Python."""
    return _map_texts(tree, str, also=Given)


def _map_texts(node: Any, function: Callable[[str], str], also: type = str) -> Any:
    if isinstance(node, dict):
        return {key: _map_texts(value, function, also) for key, value in node.items()}
    if isinstance(node, list):
        return [_map_texts(value, function, also) for value in node]
    return function(node) if type(node) in (str, Written, also) else node


def overlay(under: Any, over: Any) -> Any:
    """OmegaConf's merge: mappings merge, and all else replaces."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return under if over == MISSING and under is not None else over
    merged = {**under, **{key: overlay(under.get(key), value) for key, value in over.items()}}
    for key, other in SAME_THING.items():
        if over.get(key) not in (None, MISSING) and other in under and other not in over:
            merged[other] = None
    return merged


def leaves(node: Any, key: str) -> Iterator[tuple[str, Any]]:
    """Each value within nested mappings, with its dotted key."""
    if isinstance(node, dict):
        for name, value in node.items():
            yield from leaves(value, f"{key}.{name}")
    else:
        yield key, node
