"""Refusing a figure's keys that do nothing for what it draws."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from resweep.errors import UserError
from resweep.experiment.presentation import Figure
from resweep.experiment.quantities import QUANTITIES
from resweep.experiment.settings import Settings

_UNSET = {"x": None, "window": None, "aligned": False, "since": None}


def keys_set(settings: Settings) -> dict[str, Any]:
    """Those that only some figures use, such as `figure.x`, with their values."""
    given = {"figure": vars(settings.figure)}
    given |= {f"figures.{name}": keys for name, keys in settings.figures.items()}
    return {
        f"{part}.{key}": keys[key]
        for part, keys in given.items()
        for key, unset in _UNSET.items()
        if keys.get(key, unset) != unset
    }


def keys_changed(settings: Settings, before: Settings) -> list[str]:
    earlier = keys_set(before)
    return [key for key, value in keys_set(settings).items() if earlier.get(key) != value]


def check_figure_keys(settings: Settings, columns: Iterable[str], keys: Collection[str]) -> None:
    """Each of these `keys` must be used by its figure, or by one that inherits it.

    `columns` are the cells' goals and logged numbers.
    """
    curves = {*QUANTITIES, *columns}
    idle = {part: dict(_idle(each, curves)) for part, each in settings.all_figures().items()}
    for part, _, key in (each.rpartition(".") for each in keys):
        heirs = [f"figures.{name}" for name, own in settings.figures.items() if key not in own]
        readers = [part, *heirs] if part == "figure" else [part]
        if all(key in idle[each] for each in readers):
            raise UserError(f"{part}.{key} does nothing {idle[part][key]}")


def _idle(figure: Figure, curves: set[str]) -> Iterator[tuple[str, str]]:
    """The keys that it does not read, each with the reason and the next step."""
    if figure.y not in curves:
        why = f"with y={figure.y}, which is one number for each run. Drop it, or set y to a curve."
        yield from ((key, why) for key in ("window", "aligned", "since"))
        return
    yield "x", f"with y={figure.y}, a curve against time. Drop it, or set y to a measure."
    if figure.aligned:
        yield "window", "with aligned=true, which chooses its own bins. Drop one of the two."
        yield "since", "with aligned=true, which counts from each change. Drop it, or use x_limits."
