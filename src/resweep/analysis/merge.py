"""Reading finished experiments as one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from resweep.analysis.batches import keep
from resweep.analysis.folder import read_cells, read_costs, read_manifest
from resweep.analysis.results import Results
from resweep.errors import UserError
from resweep.experiment.cell import Labels, name_of
from resweep.experiment.manifest import CellEntry, Manifest
from resweep.experiment.matching import options_of
from resweep.experiment.quantities import RANKING_NAMES, TUNED_FOR
from resweep.experiment.rows import Frames
from resweep.experiment.settings import OwnMeasure

_DEFAULTS_SINCE_1 = {("agent.rewards", "latest"): "auto"}
"""Defaults of format version 1, and today's. A new default does not make another agent."""


class _Found(NamedTuple):
    """A cell in one of the folders."""

    folder: Path
    manifest: Manifest
    number: int

    @property
    def cell(self) -> CellEntry:
        return self.manifest.cells[self.number]

    def rows(self) -> pl.DataFrame:
        return next(read_cells(self.folder, self.manifest, {self.number: 0})).rows


def read_folders(folders: Sequence[Path]) -> Results:
    """One experiment of one or more. Options that tell same-named cells apart become labels."""
    manifests = {folder: read_manifest(folder) for folder in folders}
    found = [_Found(f, m, i) for f, m in manifests.items() for i in range(len(m.cells))]
    labels = [each.cell.labels for each in found]
    kept: Sequence[int] = range(len(found))
    if len(manifests) > 1:
        labels = _distinguish(found)
        kept = _without_repeats(found, labels)
    numbers: dict[Path, dict[int, int]] = {folder: {} for folder in manifests}
    for new, place in enumerate(kept):
        numbers[found[place].folder][found[place].number] = new

    def frames() -> Iterator[Frames]:
        for folder, manifest in manifests.items():
            yield from read_cells(folder, manifest, numbers[folder])

    parts = list(manifests.values())
    update = {
        "settings": parts[0].settings.model_copy(update={"measures": _own_measures(manifests)}),
        "cells": [found[i].cell.model_copy(update={"labels": labels[i]}) for i in kept],
        "command": "\n".join(dict.fromkeys(each.command for each in parts)),
        "scenes": {name: scene for each in parts for name, scene in each.scenes.items()},
        "code_folders": list(dict.fromkeys(f for each in parts for f in each.code_folders)),
    }
    costs = {
        number: cost
        for folder, manifest in manifests.items()
        for number, cost in read_costs(folder, manifest, numbers[folder]).items()
    }
    return Results(parts[0].model_copy(update=update), *keep(frames()), cell_costs=costs)


def _own_measures(manifests: dict[Path, Manifest]) -> dict[str, OwnMeasure]:
    """Those of every folder. One name must mean one thing."""
    found: dict[str, tuple[Path, OwnMeasure]] = {}
    for folder, manifest in manifests.items():
        for name, own in manifest.settings.measures.items():
            earlier, theirs = found.setdefault(name, (folder, own))
            if (theirs.expression, theirs.target) != (own.expression, own.target):
                raise UserError(f"{earlier} and {folder} have different measures called {name}.")
    return {name: own for name, (_, own) in found.items()}


def _without_repeats(found: list[_Found], labels: list[Labels]) -> list[int]:
    """The places of the cells to keep. Of equal cells, the one with most runs holds them all."""

    def worth(place: int) -> tuple[int, ...]:
        cell, manifest = found[place].cell, found[place].manifest
        return (
            cell.n_rows,
            bool(cell.worlds),
            manifest.format_version,
            len(manifest.settings.measures),
        )

    kept: dict[str, int] = {}
    for place, each in enumerate(found):
        name = name_of(dict(sorted(labels[place].items())))
        earlier = kept.setdefault(name, place)
        if not _agree(found[earlier], each):
            raise UserError(
                f"{found[earlier].folder} and {each.folder} both have {name}, with different "
                "rows: they were made by different code. Rerun the older one."
            )
        kept[name] = max(earlier, place, key=worth)
    return sorted(kept.values())


def _agree(one: _Found, other: _Found) -> bool:
    """Whether the runs that two cells share are the same, up to rounding."""
    if one.cell.key == other.cell.key or one.cell.failure or other.cell.failure:
        return True
    ours, theirs = one.rows(), other.rows()
    shared = [c for c in ours.columns if c in theirs and ours[c].count() and theirs[c].count()]
    length = min(len(ours), len(theirs))
    a, b = (rows.select(shared).head(length).fill_null(0) for rows in (ours, theirs))
    return all(a[name].is_close(b[name], abs_tol=1e-12).all() for name in shared)


def _options_of_competitors(found: list[_Found]) -> list[Labels]:
    """Each cell's options. An agent that is tuned for each ranking stays one competitor, so both
    of its cells get both values of an option in which they differ.
    """
    flat = [options_of(each.cell.config) for each in found]
    twins: dict[tuple[Path, str], dict[str, Labels]] = defaultdict(dict)
    for each, options in zip(found, flat, strict=True):
        if ranking := each.cell.labels.get(TUNED_FOR):
            twins[each.folder, name_of(each.cell.labels | {TUNED_FOR: None})][ranking] = options
    for greedy, online in ([*map(pair.get, RANKING_NAMES)] for pair in twins.values()):
        if greedy and online:
            for key in [key for key in greedy | online if greedy.get(key) != online.get(key)]:
                greedy[key] = online[key] = f"{greedy.get(key)}/{online.get(key)}"
    return flat


def _distinguish(found: list[_Found]) -> list[Labels]:
    """Add every option that differs between cells which chose the same env, change or agent.

    All cells get their labels in one order and spelling, so that equal settings have equal names.
    """
    cells = [each.cell for each in found]
    flat = _options_of_competitors(found)
    keys = dict.fromkeys(key for cell in cells for key in cell.labels)
    seen: dict[tuple[Any, ...], Any] = {}
    for each, cell, options in zip(found, cells, flat, strict=True):
        for key, value in options.items():
            owner = [
                cell.labels[name]
                for name in ("env", "change", "agent")
                if name == "env" or key.startswith(name)
            ]
            place, version = (key, cell.labels.get("case"), *owner), each.manifest.format_version
            today = _DEFAULTS_SINCE_1.get((key, value), value)
            differs_in_version = seen.setdefault((version, *place), value) != value
            differs_today = seen.setdefault(place, today) != today
            if (differs_in_version or differs_today) and key != "runs":
                keys[key] = None
    known = (options | cell.labels for cell, options in zip(cells, flat, strict=True))
    spelling: dict[tuple[str, Any], Any] = {}  # 1 in one folder is 1.0 in another
    return [
        {key: spelling.setdefault((key, values[key]), values[key]) for key in keys if key in values}
        for values in known
    ]
