"""Overrides, an experiment's sweep and its cases, as the axes of a grid."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from resweep.config.composer import GROUPS, Composer
from resweep.config.interpolation import Resolver, interpolates
from resweep.config.quoting import quoted
from resweep.config.sweeps import values_of
from resweep.config.trees import SAME_THING, file_of, written_in
from resweep.errors import UserError

PARAMS = "hydra.sweeper.params"
ONE_EXPERIMENT = "a command runs one experiment or study. Run each by itself."


class Axis(NamedTuple):
    values: list[Any]
    swept: bool


Axes = dict[str, Axis]


def axes_of(composer: Composer, lines: Sequence[str]) -> Axes:
    """A later override of a key replaces an earlier one. `+` and `++` are allowed, not needed."""
    axes: Axes = {}
    for override in composer.parse(lines):
        key, line = override.key_or_group, str(override.input_line)
        if override.is_delete() or override.package is not None:
            raise UserError(f"`{line}`: resweep takes no `~` or `@` overrides. Write key=value.")
        if key.startswith(f"{PARAMS}."):  # a line of the sweep is an override like any other
            value = override.value()
            text = value if isinstance(value, str) else line.partition("=")[2]
            found = axes_of(composer, [quoted(f"{key.removeprefix(f'{PARAMS}.')}={text}")])
        else:
            found = {key: Axis(values_of(override, composer.options), override.is_sweep_override())}
        if "experiment" in axes and found.get("experiment") not in (None, axes["experiment"]):
            raise UserError(ONE_EXPERIMENT)
        axes = {name: axis for name, axis in axes.items() if name not in found} | found
    return axes


def axes_in(composer: Composer, mapping: Any, key: str, study: Resolver) -> Axes:
    """From YAML in the form of `hydra.sweeper.params`: text is read as on the command line.

    `${...}` is left for each cell to resolve, unless it decides which cells there are.
    """
    if interpolates(mapping):
        mapping = study.value(mapping, key)
    if not isinstance(mapping, dict | None):
        raise UserError(f"{key} must hold `key: value,value` lines.")
    axes: Axes = {}
    for name, value in (mapping or {}).items():
        bare, file = str(name).lstrip("+"), file_of(value)
        if interpolates(value) and (bare in GROUPS or re.match(r"\w+\(", value)):
            value = study.value(value, f"{key}.{name}")
        if isinstance(value, str) and "\n" not in value:
            for each, axis in axes_of(composer, [quoted(f"{name}={value}")]).items():
                axes[each] = Axis(written_in(file, axis.values), axis.swept)
        elif isinstance(value, list) and bare in GROUPS:
            raise UserError(f"{key}.{name}: write a sweep without brackets, as a,b,c.")
        else:
            axes[bare] = Axis([value], False)
    return axes


def layered(*layers: Axes) -> Axes:
    """The axes in the order in which their values are set: a later layer wins."""
    axes: Axes = {}
    for layer in layers:
        given = {key for key, axis in layer.items() if axis.values != [None]}
        cleared = {key: _same_thing(key) for key in given}
        for key in sorted(key for key, other in cleared.items() if other in given):
            raise UserError(f"give {key} or {cleared[key]}, not both.")
        replaced = {*layer, *cleared.values()}
        axes = {key: axis for key, axis in axes.items() if key not in replaced} | layer
    return axes


def _same_thing(key: str) -> str | None:
    group, _, name = key.rpartition(".")
    return f"{group}.{SAME_THING[name]}" if name in SAME_THING else None


def size(axes: Axes) -> int:
    return math.prod(len(axis.values) for axis in axes.values())


def points(axes: Axes) -> Iterator[dict[str, Any]]:
    for values in itertools.product(*(axis.values for axis in axes.values())):
        yield dict(zip(axes, values, strict=True))
