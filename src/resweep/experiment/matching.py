"""Finding the cells and the quantities that claims and figures name."""

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache
from typing import Any

from resweep.errors import UserError, choices
from resweep.experiment.cell import Cell, Config, Labels, label_of, name_of
from resweep.experiment.presentation import Only
from resweep.experiment.quantities import QUANTITIES, TUNED_FOR
from resweep.experiment.settings import Claim, Measure, Settings, Stats
lazy from resweep.experiment.measures import OF_CELLS, RANKINGS
lazy from resweep.experiment.own_measures import held_expressions, measures_of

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
    as_written = cache(lambda: _whole(written))
    for number, claim in enumerate(claims):
        for part, measure in claim.measures().items():
            if not (_any_match(measure.where, entries) or _any_match(measure.where, as_written())):
                raise UserError(f"claims.{number}.{part}.where{_fault(measure.where, entries)}")


def check_quantities(settings: Settings, cells: Sequence[Cell], folders: Sequence[str]) -> None:
    """Refuse a measure that cannot be taken, and any setting that names what no cell has."""
    is_usual = settings.figure.y == "auto" and settings.stats.rank_by == "greedy"
    named = settings.claims or settings.measures or settings.figures or settings.table.measures
    if is_usual and not named:
        return  # without loading Polars
    columns = [name for cell in cells for name in cell.columns]
    measures = measures_of(settings, columns, held_expressions(settings, folders))
    curves = {*QUANTITIES, *columns}
    check_name("figure.y", settings.figure.y, {*curves, *measures})
    for name, figure in settings.named_figures().items():
        check_name(f"figures.{name}.y", figure.y, {*curves, *measures})
    for name in settings.table.measures:
        check_name("table.measures", name, set(measures), "measure")
    if (rank_by := settings.stats.rank_by) not in RANKINGS:
        ranked = (name for name, each in measures.items() if each.better or name == rank_by)
        check_name("stats.rank_by", rank_by, {*RANKINGS, *ranked}, "measure")
        if not measures[rank_by].better:
            own = f"Set measures.{rank_by}.better to higher or lower."
            other = f"Make it your own: measures.mine={{expression:{rank_by},better:higher}}."
            remedy = own if rank_by in settings.measures else other
            raise UserError(f"stats.rank_by: which way is {rank_by} better? {remedy}")
    for number, claim in enumerate(settings.claims):
        for part, measure in claim.measures().items():
            if own_cells := [c for c in cells if matches(measure.where, c.labels, c.config)]:
                key = f"claims.{number}.{part}"
                _check_reading(key, measure, own_cells, curves, {*measures, *OF_CELLS})


def check_breakdown(stats: Stats, cells: Sequence[Cell]) -> None:
    """Refuse a part with no case, and a key that does not tell settings apart."""
    cases = {cell.labels["case"] for cell in cells if "case" in cell.labels}
    for part, patterns in stats.parts.items():
        if not (cases and patterns):
            raise UserError(f"stats.parts.{part} must list one or more of the study's `cases`.")
        for pattern in map(str, patterns):
            if not any(fnmatchcase(case, pattern) for case in cases):
                check_name(f"stats.parts.{part}", pattern, cases, "case")
    if not stats.by:
        return
    keys = {key for cell in cells for key in options_of(cell.config) | cell.labels}
    of_settings = {key for key in keys if not key.startswith("agent") and "._" not in key}
    of_settings -= {"seed", "runs", TUNED_FOR}
    for key in stats.by:
        if key in keys - of_settings:
            raise UserError(f"stats.by: {key} is no part of a setting. Try case, env or change.")
        check_name("stats.by", key, of_settings, "key")


def is_among(only: Only, labels: Labels, config: Config) -> bool:
    """Whether a cell has one of the listed values of each key. An agent may lack an option."""
    known = labels if only.keys() <= labels.keys() else options_of(config) | labels
    return all(
        known[key] in values if key in known else key.startswith(("agent.", TUNED_FOR))
        for key, values in only.items()
    )


def check_presentation(
    settings: Settings,
    entries: Entries,
    written: Callable[[], Entries] = list,
    known: Settings | None = None,
) -> None:
    """Refuse a figure or a table that picks what no cell has. `written` is as for claims.

    What the `known` settings pick has been checked before.
    """
    checked = list(_picks(known).values()) if known else []
    for part, only in _picks(settings).items():
        if not only or only in checked:
            continue
        for where in ({key: value} for key, values in only.items() for value in values):
            if not (_any_match(where, entries) or _any_match(where, _whole(written))):
                raise UserError(f"{part}.only{_fault(where, entries)}")
        if not any(is_among(only, *entry) for entry in entries):
            raise UserError(f"{part}.only leaves none of these cells.")


def _picks(settings: Settings) -> dict[str, Only]:
    named = {f"figures.{name}": each.only for name, each in settings.named_figures().items()}
    return {"figure": settings.figure.only, "table": settings.table.only, **named}


def _whole(written: Callable[[], Entries]) -> Entries:
    try:
        return written()
    except UserError:  # the file is not whole without the overrides
        return []


def check_name(key: str, name: str, known: set[str], kind: str = "quantity") -> None:
    if name not in known:
        raise UserError(f"{key}: there is no {kind} {name}. {choices(name, known)}")


def _check_reading(
    key: str, measure: Measure, cells: Sequence[Cell], curves: set[str], summaries: set[str]
) -> None:
    check_name(f"{key}.of", measure.of, curves | summaries)
    last = max(len(cell.phases) for cell in cells) - 1
    if isinstance(measure.phase, int) and measure.phase > last:
        raise UserError(f"{key}.phase: there is no phase {measure.phase}. The last is {last}.")
    if measure.phase == "all":
        check_name(f"{key}.of, with phase: all", measure.of, summaries, "measure")
    is_curve = measure.of in curves and measure.phase != "all"
    if not is_curve and (measure.span or measure.take in ("min", "max", "first")):
        raise UserError(
            f"{key}: {measure.of} is one number for each run here, so it has no `span` or `take`."
        )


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
