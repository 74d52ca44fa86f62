"""A cell's labels: its agent and swept options make a competitor, and the rest a setting."""

from collections.abc import Iterable, Sequence

import polars as pl

from resweep.experiment.cell import Labels
from resweep.experiment.cell import competitor as competitor
from resweep.experiment.manifest import CellEntry
from resweep.experiment.quantities import TUNED_FOR

REPEATS = ("seed", "runs")
"""Cells that differ only in these keys hold runs of the same thing."""


def is_agents(key: str) -> bool:
    return key == "agent" or key.startswith("agent.")


def variant(labels: Labels) -> str:
    """The competitor, and the ranking that this cell of its is tuned for."""
    tuned = f" (tuned for {labels[TUNED_FOR]})" if TUNED_FOR in labels else ""
    return competitor(labels) + tuned


def has_rivals(cells: Iterable[Labels]) -> bool:
    """Whether there is more than one competitor to rank."""
    return len(set(map(competitor, cells))) > 1


def setting(cell: CellEntry, without: Sequence[str] = ()) -> str:
    rest = (f"{key}={value}" for key, value in options_of_setting(cell, without).items())
    case = f"{cell.labels['case']}: " if "case" in cell.labels else ""
    return case + ", ".join([str(cell.labels["env"]), change_name(cell), *rest])


def options_of_setting(cell: CellEntry, without: Sequence[str] = ()) -> Labels:
    named = ("env", "change", "case", TUNED_FOR, *without)
    return {k: v for k, v in cell.labels.items() if k not in named and not is_agents(k)}


def change_name(cell: CellEntry) -> str:
    """The change as tables and figures name it. With no training after it, they show phase 0."""
    unmet = cell.scored_phases == [0] and any(phase.change for phase in cell.phases)
    return f"before {cell.labels['change']}" if unmet else str(cell.labels["change"])


def label_frame(cells: Sequence[Labels]) -> pl.DataFrame:
    """A row for each cell. A key of mixed types is text, and one that a cell lacks is null."""
    columns = []
    for key in dict.fromkeys(key for labels in cells for key in labels):
        values = [labels.get(key) for labels in cells]
        kinds = {type(value) for value in values if value is not None}
        if kinds == {int, float}:
            values = [None if value is None else float(value) for value in values]
        elif len(kinds) > 1:
            values = [None if value is None else str(value) for value in values]
        columns.append(pl.Series(key, values))
    return pl.DataFrame(columns)


def roles(cells: Sequence[CellEntry]) -> pl.DataFrame:
    """Each cell's competitor, setting and group. A case's settings form one group.

    To the ranking another seed is more runs, so its `ranked_setting` names no seed.
    """
    ranked = [setting(cell, REPEATS) for cell in cells]
    return pl.DataFrame(
        {
            "cell": pl.Series(range(len(cells)), dtype=pl.UInt32),
            "competitor": [competitor(cell.labels) for cell in cells],
            "variant": [variant(cell.labels) for cell in cells],
            "setting": [setting(cell) for cell in cells],
            "ranked_setting": ranked,
            "group": [c.labels.get("case") or name for c, name in zip(cells, ranked, strict=True)],
        }
    )


def baselines(cells: Sequence[CellEntry], agent: str) -> dict[int, int]:
    """For each cell, the baseline agent's cell in the same setting and with the same options.

    One with the cell's own seed is preferred, as their runs are paired. If the baseline is tuned
    for each ranking, a cell that is not gets the greedy one.
    """
    found: dict[int, int] = {}
    for without in ((), REPEATS):
        candidates: dict[str, list[int]] = {}
        for number, cell in enumerate(cells):
            if cell.labels["agent"] == agent and not cell.failure:
                candidates.setdefault(setting(cell, without), []).append(number)
        for number, cell in enumerate(cells):
            for other in candidates.get(setting(cell, without), []):
                if number in found:
                    break
                if _has_options_of(cell.labels, cells[other].labels):
                    found[number] = other
    return found


def _has_options_of(labels: Labels, other: Labels) -> bool:
    ranking = labels.get(TUNED_FOR, "greedy")
    if other.get(TUNED_FOR, ranking) != ranking:
        return False
    return all(labels.get(k, v) == v for k, v in other.items() if k.startswith("agent."))
