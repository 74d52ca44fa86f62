"""Finding the cells and the quantities that claims and figures name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from resweep.errors import UserError, choices
from resweep.experiment.cell import Cell, Config, Labels, label_of, name_of
from resweep.experiment.settings import QUANTITIES, Claim, Settings

Entries = Sequence[tuple[Labels, Config]]


def options_of(config: Config) -> Labels:
    """Every option of a cell, by the key and in the form that it would have as a label."""
    flat: Labels = {}
    for key, value in config.items():
        pairs = (
            {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
        )
        flat |= {name: label_of(inner) for name, inner in pairs.items()}
    return flat


def matches(where: Mapping[str, Any], labels: Labels, config: Config) -> bool:
    """Whether a cell has all these values, as labels or as options that were not swept."""
    known = labels if where.keys() <= labels.keys() else options_of(config) | labels
    return where.items() <= known.items()


def check_claims(
    claims: Sequence[Claim], cells: Sequence[Cell], written: Callable[[], Entries]
) -> None:
    """Refuse a claim about no cell.

    `written` gives the cells of the experiment as its file has them. A claim about one of those is
    sound, though overrides have left its cells out.
    """
    entries = [(cell.labels, cell.config) for cell in cells]

    @cache
    def as_written() -> Entries:
        try:
            return written()
        except UserError:  # the file is not whole without the overrides
            return []

    for number, claim in enumerate(claims):
        for part, measure in claim.measures().items():
            if not (_any_match(measure.where, entries) or _any_match(measure.where, as_written())):
                raise UserError(f"claims.{number}.{part}.where{_fault(measure.where, entries)}")


def check_quantities(settings: Settings, cells: Sequence[Cell]) -> None:
    """Refuse a figure or a claim about a quantity that no cell has."""
    known = {*QUANTITIES, *(name for cell in cells for name in cell.columns)}
    wanted = {"figure.y": settings.figure.y} | {
        f"claims.{number}.{part}.of": measure.of
        for number, claim in enumerate(settings.claims)
        for part, measure in claim.measures().items()
        if _any_match(measure.where, [(cell.labels, cell.config) for cell in cells])
    }
    for key, name in wanted.items():
        if name not in known:
            raise UserError(f"{key}: there is no quantity {name}. {choices(name, known)}")


def _any_match(where: Mapping[str, Any], entries: Entries) -> bool:
    return any(matches(where, labels, config) for labels, config in entries)


def _fault(where: Mapping[str, Any], entries: Entries) -> str:
    cells = [options_of(config) | labels for labels, config in entries]
    for key, value in where.items():
        values = [cell[key] for cell in cells if key in cell]
        if not values:
            keys = {name for cell in cells for name in cell if not name.endswith("_target_")}
            return f": no cell has the key {key}. {choices(key, keys)}"
        if value not in values:
            return f": no cell has {key}={value}. {choices(str(value), {*map(str, values)})}"
    return f": no one cell has all of {name_of(dict(where))}."
