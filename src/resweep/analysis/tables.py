"""Tables for the terminal, for Markdown and for spreadsheets. Users' text stays text in each."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
from tabulate import tabulate

from resweep.analysis.labels import change_name
from resweep.analysis.results import Results
from resweep.experiment.measures import CONDUCT
from resweep.experiment.quantities import is_goal

SHOWN = (
    *("regret", "final_performance", "dip", "time_to_threshold"),
    *("training_reward", "online_regret"),
)
OCCASIONAL = ("detection_delay", "missed_changes", "false_alarms", "alarms", "retention")
MOST_PHASES = 4
"""With more, tables have one row for all the scored phases of a cell."""
Rows = Sequence[dict[str, Any]]
ColumnText = Callable[[Rows, str], list[str]]
"""Writes out the estimates of one name."""


def write_csv(frame: pl.DataFrame, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.with_columns(cs.string().str.replace(r"^([=+\-@\t\r])", "'$1"))
    file.write_bytes(safe.write_csv().encode())


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{0 if abs(value) < 1e-300 else value:.3g}"


def with_interval(row: dict[str, Any], name: str, text: Callable[[Any], str] = number) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return text(row[name]) + ("" if low is None else f" [{text(low)}, {text(high)}]")


def with_intervals(rows: Rows, name: str) -> list[str]:
    return [with_interval(row, name) for row in rows]


def has_many_phases(results: Results) -> bool:
    return any(len(cell.reported_phases) > MOST_PHASES for cell in results.manifest.cells)


def shown_summary(results: Results) -> pl.DataFrame:
    """The summary, by cell, with each `phase` in words."""
    if has_many_phases(results):
        summary = results.whole_summary
        counts = (len(results.manifest.cells[number].scored_phases) for number in summary["cell"])
        return summary.with_columns(phase=pl.Series([f"all {n} scored" for n in counts]))
    note = pl.when("scored").then(pl.lit("")).otherwise(pl.lit(" (not scored)"))
    return results.cell_summary.with_columns(pl.col("phase").cast(pl.String) + note)


def further_measures(results: Results) -> list[str]:
    """Those that only some agents or worlds have, and users' own."""
    logs = dict.fromkeys(name for cell in results.manifest.cells for name in cell.logs)
    logged = (f"last_{name}" if is_goal(name) else f"mean_{name}" for name in logs)
    return [*OCCASIONAL, *logged, *results.manifest.settings.measures]


def summary_table(results: Results, measures: Sequence[str] | None = None) -> pl.DataFrame:
    """Measures as text, each with its interval. Rows and columns that have none are left out."""
    return summary_with_text(results, shown_summary(results), measures)[1]


def summary_with_text(
    results: Results,
    summary: pl.DataFrame,
    measures: Sequence[str] | None = None,
    texts: ColumnText = with_intervals,
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Those rows of `summary` that have a measure to show, and their table."""
    wanted = (*SHOWN, *further_measures(results)) if measures is None else measures
    names = [name for name in wanted if summary[name].count()]
    phases = ["phase"] * (summary["phase"].n_unique() > 1 or has_many_phases(results))
    runs = ["n_runs"] * (summary["n_runs"].n_unique() > 1)
    summary = summary.filter(pl.any_horizontal(False, *(pl.col(n).is_not_null() for n in names)))
    changes = [change_name(results.manifest.cells[number]) for number in summary["cell"]]
    labelled = results.labelled(summary.select("cell", *phases, *runs))
    rows = summary.to_dicts()
    return summary, labelled.with_columns(
        pl.Series("change", changes, pl.String),
        *(pl.Series(name, texts(rows, name)) for name in names),
    )


def ranking_table(results: Results, texts: ColumnText = with_intervals) -> pl.DataFrame:
    """The rankings side by side, as text. It says where runs differ, and what is left out."""
    first, *others = results.rankings
    names, columns = first.table["competitor"], dict[str, Any]()
    for ranking in first, *(each for each in others if each.losses.shared):
        own = names.to_frame().join(ranking.table, on="competitor", maintain_order="left")
        rows = own.to_dicts()
        if others:
            columns[f"{ranking.name} rank"] = own["rank"]
        columns[f"mean {ranking.losses.measure}"] = texts(rows, "mean")
        if ranking is first:
            columns["interquartile mean"] = texts(rows, "iqm")
    if first.comparisons["unpaired_runs"].sum():
        columns["runs (not all paired)"] = first.table["n_runs"]
    if len(first.losses.shared) < len(first.losses.groups):
        columns["settings left out"] = first.table["settings_left_out"]
    conduct = names.to_frame().join(
        results.conduct(first), on="competitor", how="left", maintain_order="left"
    )
    columns |= {head: conduct[name] for name, head in CONDUCT.items() if conduct[name].count()}
    return pl.DataFrame({"agent": names} | columns)


def conduct_note(heads: Iterable[str]) -> list[str]:
    """What a ranking's short headings mean, if it has those of alarms."""
    meanings = {
        "alarms": "in a run",
        "false": "in a run with no change",
        "detected": "share of the sudden changes",
        "delay": "from a change to its alarm",
    }
    shown = {head.split()[0] for head in heads if head}
    words = "; ".join(f"{head}: {meaning}" for head, meaning in meanings.items() if head in shown)
    return [f"{words}."] * ("alarms" in shown)


def leaders_table(results: Results, most: int) -> pl.DataFrame:
    """The breakdown in short: who leads each ranking in each slice or, if they are many, part."""
    where = ["part", "by", "value"]
    best = results.breakdown.unique(["ranking", *where], keep="first", maintain_order=True)
    if best.n_unique(where) > most:
        best = best.filter(pl.col("by").is_null())
    rows: dict[tuple[str, ...], dict[str, str]] = {}
    for row in best.to_dicts():
        head = {"part": row["part"], "within it": f"{row['by']}={row['value']}" * bool(row["by"])}
        own = rows.setdefault(tuple(head.values()), head)
        own[f"best {row['ranking']}"] = f"{row['competitor']} {number(row['mean'])}"
        if row["ratio"] is not None:
            own[f"{row['ranking']} ratio to the next"] = with_interval(row, "ratio")
    table = pl.DataFrame(list(rows.values()), infer_schema_length=None)
    unused = {"within it": not best["by"].count(), "part": best["part"].n_unique() == 1}
    return table.drop((name for name, is_unused in unused.items() if is_unused), strict=False)


def render(table: pl.DataFrame, style: str = "text", bold: Collection[tuple[int, int]] = ()) -> str:
    """As `text` or `markdown`. `bold` has the row and the column of each cell to stress."""
    rows = [[as_text(value, style) for value in row] for row in table.iter_rows()]
    for row, column in bold:
        rows[row][column] = f"**{rows[row][column]}**"
    heads = [as_text(head, style) for head in table.columns]
    form = {"text": "simple", "markdown": "github"}[style]
    return tabulate(rows, heads, form, disable_numparse=True)


def as_text(value: Any, style: str = "text") -> str:
    text = number(value) if isinstance(value, float | None) else str(value)
    text = re.sub(r"[\x00-\x1f\x7f]+", " ", text)
    if style == "markdown":  # an underscore inside a word is safe
        return re.sub(r"([\\`*|<>$&~]|\](?=[(\[])|\b_|_\b)", r"\\\1", text)
    return text
