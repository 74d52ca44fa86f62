"""The Python API's keywords, as axes of a grid."""

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
lazy from polars import Expr

from resweep.config.grid import Axes, Axis
from resweep.config.parts import takes_part
from resweep.config.request import NAMED
from resweep.errors import UserError
from resweep.experiment.given import Given, given, is_object
from resweep.experiment.settings import InPython


def axes_of_keywords(keywords: dict[str, Any], overrides: Sequence[str]) -> Axes:
    """A mapping sets a group's options. A list of agents or envs is swept."""
    values: dict[str, Any] = {}
    for key, value in keywords.items():
        inner = value.items() if isinstance(value, dict) else None
        values |= {key: value} if inner is None else {f"{key}.{k}": v for k, v in inner}
    horizon = values.get("env.horizon", _typed_horizon(overrides))
    axes: Axes = {}
    for key, value in values.items():
        swept = key in ("agent", "env") and isinstance(value, list | tuple)
        if swept and not value:
            raise UserError(f"{key} is an empty list.")
        axes[key] = Axis(_plain(value if swept else [value], key, horizon), swept)
        _tell_apart(axes[key].values)
    return axes


def as_override(key: str, axis: Axis) -> str:
    """In Hydra's grammar, with an object under its label."""
    return f"{key}={','.join(map(_as_text, axis.values))}"


def _typed_horizon(overrides: Sequence[str]) -> int | None:
    typed = [line.lstrip("+").removeprefix("env.horizon=") for line in overrides]
    return next((int(text) for text in reversed(typed) if text.isdecimal()), None)


def _plain(value: Any, key: str, horizon: int | None) -> Any:
    """The value as a config holds it."""
    if isinstance(value, np.generic | np.ndarray):
        value = (value.astype(str) if value.dtype.kind == "S" else value).tolist()
    if isinstance(value, PathLike):
        return str(value)
    if isinstance(value, dict):
        return {name: _plain(inner, f"{key}.{name}", horizon) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, key, horizon) for each in value]
    if key.startswith("measures.") and is_object(value):
        if not isinstance(value, Expr):
            raise UserError(f"{key} takes a Polars expression or SQL, not {type(value).__name__}.")
        return InPython.of(value)
    if not is_object(value):
        return value
    if key not in NAMED and not takes_part(key):
        raise UserError(
            f"{key} takes numbers, text, lists and mappings; not {type(value).__name__}."
        )
    return given(value, key.partition(".")[0], horizon)


def _tell_apart(values: list[Any]) -> None:
    """Objects that would share a label are numbered."""
    seen = Counter(value for value in values if type(value) is str)
    for value in values:
        if isinstance(value, Given):
            seen[value.label] += 1
            if seen[value.label] > 1:
                value.label += f"_{seen[value.label]}"


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_as_text(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_as_text, value)) + "]"
    value = value.label if isinstance(value, Given) else value
    if isinstance(value, str) and not value.isidentifier():
        return "'" + value.replace("'", "\\'") + "'"
    return "null" if value is None else str(value)
