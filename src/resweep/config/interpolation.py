"""Resolving `${...}` in a plain tree, and setting one of its keys."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property
from typing import Any, NoReturn

from hydra.core.utils import setup_globals
from omegaconf import DictConfig, ListConfig, OmegaConf
from omegaconf.errors import InterpolationResolutionError

from resweep.config.hydra_private import resolvers_restored
from resweep.config.parts import as_mapping, takes_part
from resweep.config.trees import (
    MISSING,
    Tree,
    as_text,
    file_of,
    overlay,
    plain,
    written_in,
)
from resweep.errors import UserError

Place = tuple[Any, ...]
"""The keys and list indices that lead to a value."""
_REFERENCE = re.compile(r"\$\{(\w+(?:\.\w+)*)\}")


class Resolver:
    """Looks up a value that is just `${a.b}` itself, for speed. OmegaConf does all others."""

    def __init__(self, tree: Tree, now: datetime) -> None:
        self.tree, self.now = tree, now

    def at(self, *place: Any) -> Any:
        return self._resolved(_found(self.tree, place), place)

    def value(self, value: Any, key: str) -> Any:
        """Resolve a value that is not in the tree. `key` names it in messages."""
        return Resolver({**self.tree, f"`{key}`": value}, self.now).at(f"`{key}`")

    def assigned(self, place: Sequence[str], value: Any) -> Resolver:
        """The resolver of a copy of the tree, with this value set. A mapping is merged in."""
        return Resolver(self._assigned(self.tree, (), place, value), self.now)

    def _assigned(self, node: Any, here: Place, rest: Sequence[str], value: Any) -> Any:
        if (rest or isinstance(value, dict)) and interpolates(node):
            node = self._resolved(node, here)
        if not rest:
            return overlay(node, value)
        name = rest[0]
        if isinstance(node, list):
            if not (name.isdecimal() and int(name) < len(node)):
                raise UserError(
                    f"{_key(here)} is a list of {len(node)}, with no entry {name}. "
                    "Entries count from 0."
                )
            copy, index = node[:], int(name)
            copy[index] = self._assigned(node[index], (*here, index), rest[1:], value)
            return copy
        if not isinstance(node, dict):
            is_part = isinstance(node, str) and node != MISSING and takes_part(_key(here))
            node = as_mapping(node) if is_part else {}
        inner = self._assigned(node.get(name), (*here, name), rest[1:], value)
        return {**node, name: inner} if rest[1:] else overlay({**node, name: None}, {name: inner})

    def _resolved(self, node: Any, place: Place) -> Any:
        if isinstance(node, dict):
            return {key: self._resolved(value, (*place, key)) for key, value in node.items()}
        if isinstance(node, list):
            return [self._resolved(value, (*place, i)) for i, value in enumerate(node)]
        if node == MISSING:
            raise UserError(f"{_key(place)} needs a value: it has no default.")
        if not interpolates(node):
            return node
        if reference := _REFERENCE.fullmatch(node):
            target = tuple(reference[1].split("."))
            try:
                found = _found(self.tree, target)
            except LookupError, TypeError, ValueError:
                found = MISSING
            if found != unknown(reference[1]) and found != MISSING:  # else OmegaConf explains
                return self._resolved(found, target)
        with resolvers(self.now):
            value = _found(self._config, place)
            value = plain(value, resolve=True) if OmegaConf.is_config(value) else value
        return written_in(file_of(node), value)

    @cached_property
    def _config(self) -> DictConfig:
        return OmegaConf.create(as_text(self.tree))


def interpolates(value: Any) -> bool:
    return isinstance(value, str) and "${" in value


def shared(one: Any, other: Any, key: str = "") -> Any:
    """What two cells' trees agree on. Reading any other value is an error."""
    if one is other or one == other:
        return one
    if not (isinstance(one, dict) and isinstance(other, dict)):
        return unknown(key.lstrip("."))
    both = (name for name in one if name in other and one[name] is not other[name])
    return {**other, **one, **{n: shared(one[n], other[n], f"{key}.{n}") for n in both}}


def unknown(key: str) -> str:
    """Stands for a value that the command as a whole does not have."""
    return f"${{unknown:'{key}'}}"


@contextmanager
def resolvers(now: datetime) -> Iterator[None]:
    """Hydra's resolvers. `${hydra:...}` reads the config that it is in, not a global one."""

    def hydra(path: str, *, _root_: DictConfig) -> Any:
        try:
            return OmegaConf.create({"value": f"${{hydra.{path}}}"}, parent=_root_).value
        except InterpolationResolutionError as error:  # raised anew, to name the user's key
            raise InterpolationResolutionError(str(error).splitlines()[0]) from None

    def refuse(key: str) -> NoReturn:
        raise InterpolationResolutionError(
            f"this holds for the whole command, which has no one value of {key}."
        )

    with resolvers_restored():
        setup_globals()
        OmegaConf.register_new_resolver("now", lambda form: now.strftime(form), replace=True)
        OmegaConf.register_new_resolver("hydra", hydra, replace=True)
        OmegaConf.register_new_resolver("unknown", refuse, replace=True)
        yield


def _found(node: Any, place: Place) -> Any:
    for part in place:
        node = node[int(part) if isinstance(node, list | ListConfig) else part]
    return node


def _key(place: Place) -> str:
    return ".".join(map(str, place))
