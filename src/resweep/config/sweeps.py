"""The values of an override, as Hydra's manual defines its sweep functions.

Hydra's own float ranges can include their stop, and its `sort` changes a range's values.
"""

import math
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from hydra.core.override_parser.types import (
    ChoiceSweep,
    Glob,
    IntervalSweep,
    Override,
    QuotedString,
    RangeSweep,
    Sweep,
)

from resweep.config.quoting import as_typed, decoded
from resweep.errors import UserError
from resweep.experiment.plan import MAX_CELLS


def values_of(override: Override, options: Callable[[str], list[str]]) -> list[Any]:
    """`options` lists a group's files, for `glob`."""
    value: Any = override.value()
    try:
        if isinstance(value, IntervalSweep):
            raise ValueError("it is not a list of values. Use a,b,c or range(start,stop,step)")
        if isinstance(value, Glob):
            values = value.filter(options(override.key_or_group))
        elif isinstance(value, ChoiceSweep | RangeSweep):
            values = _listed(value)
            if value.shuffle:
                random.Random().shuffle(values)
        else:
            values = [_unquoted(value)]
        if not values:
            raise ValueError("it gives no values")
    except ValueError as error:
        raise UserError(f"`{as_typed(override.input_line)}`: {error}.") from None
    return values


def sorting_values(sort: Callable[..., Any]) -> Callable[..., Any]:
    """Hydra's `sort`, given a sweep's values in place of the sweep."""

    def spelled_out(value: Any) -> Any:
        if isinstance(value, ChoiceSweep | RangeSweep):
            return ChoiceSweep(list=_listed(value))
        return _unquoted(value)

    def mended(*arguments: Any, **named: Any) -> Any:
        return sort(*map(spelled_out, arguments), **{k: spelled_out(v) for k, v in named.items()})

    return mended


def check_count(cells: int) -> None:
    if cells > MAX_CELLS:
        raise UserError(
            f"the sweep has {cells:,} cells or more; the limit is {MAX_CELLS:,}. "
            "Sweep fewer values, or run it in parts and merge them with `resweep report`."
        )


def _listed(sweep: ChoiceSweep | RangeSweep) -> list[Any]:
    if isinstance(sweep, ChoiceSweep):
        return _unquoted(sweep.list)
    numbers: list[Any] = [sweep.start, sweep.stop, sweep.step]
    if not all(map(math.isfinite, numbers)) or not sweep.step:
        raise ValueError("a range needs finite numbers, and a step that is not 0")
    start, stop, step = (Fraction(str(number)) for number in numbers)  # exactly as typed
    count = math.ceil((stop - start) / step)
    check_count(count)
    kind = int if all(isinstance(number, int) for number in numbers) else float
    return [kind(start + step * i) for i in range(count)]


def _unquoted(value: Any) -> Any:
    if isinstance(value, Sweep | Glob):
        raise ValueError("a sweep cannot be part of a list or of another sweep")
    if isinstance(value, list):
        return [_unquoted(each) for each in value]
    if isinstance(value, dict):
        return {_unquoted(key): _unquoted(each) for key, each in value.items()}
    if isinstance(value, str):
        return decoded(value)
    return value.text if isinstance(value, QuotedString) else value
