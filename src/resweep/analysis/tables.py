"""Tables for the terminal, for papers and for spreadsheets. Users' text stays text in each."""

import re
from pathlib import Path
from typing import Any

import polars as pl
import polars.selectors as cs
from tabulate import tabulate

from resweep.analysis.labels import change_name
from resweep.analysis.results import Results

SHOWN = ("regret", "final_performance", "dip", "time_to_threshold", "training_reward")


def write_csv(frame: pl.DataFrame, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.with_columns(cs.string().str.replace(r"^([=+\-@\t\r])", "'$1"))
    file.write_bytes(safe.write_csv().encode())


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{0 if abs(value) < 1e-300 else value:.3g}"


def with_interval(row: dict[str, Any], name: str) -> str:
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return number(row[name]) + ("" if low is None else f" [{number(low)}, {number(high)}]")


def summary_table(results: Results, measures: tuple[str, ...] = SHOWN) -> pl.DataFrame:
    """The summary's main measures as text, each with its interval."""
    changes = [change_name(results.manifest.cells[i]) for i in results.cell_summary["cell"]]
    summary = results.summary.with_columns(change=pl.Series(changes))
    labels = summary.columns[: summary.columns.index("phase") + (summary["phase"].n_unique() > 1)]
    labels += ["n_runs"] * (summary["n_runs"].n_unique() > 1)
    rows = summary.to_dicts()
    return summary.select(labels).with_columns(
        pl.Series(name, [with_interval(row, name) for row in rows])
        for name in (*measures, *logged_means(results))
        if summary[name].is_not_null().any()
    )


def logged_means(results: Results) -> list[str]:
    logs = (name for cell in results.manifest.cells if not cell.failure for name in cell.logs)
    return [f"mean_{name}" for name in dict.fromkeys(logs)]


def ranking_table(results: Results) -> pl.DataFrame:
    """The ranking as text. It says where agents differ in runs or seeds, and what is left out."""
    ranking = results.ranking
    rows = ranking.to_dicts()
    columns: dict[str, Any] = {
        "agent": ranking["competitor"],
        f"mean {rows[0]['measure']}": [with_interval(row, "mean") for row in rows],
        "interquartile mean": [with_interval(row, "iqm") for row in rows],
    }
    if results.comparisons["unpaired_runs"].sum():
        columns["runs (not all paired)"] = ranking["n_runs"]
    if ranking["settings_left_out"].sum():
        columns["settings left out"] = ranking["settings_left_out"]
    return pl.DataFrame(columns)


def render(table: pl.DataFrame, style: str = "text") -> str:
    """As `text`, `markdown` or `latex`."""

    def cell(value: Any) -> str:
        text = number(value) if isinstance(value, float | None) else str(value)
        text = re.sub(r"[\x00-\x1f\x7f]+", " ", text)
        if style == "markdown":  # an underscore inside a word is safe
            return re.sub(r"([\\`*|<>$&~]|\](?=[(\[])|\b_|_\b)", r"\\\1", text)
        return text

    form = {"text": "simple", "markdown": "github", "latex": "latex_booktabs"}[style]
    rows = [[cell(value) for value in row] for row in table.iter_rows()]
    text = tabulate(rows, [*map(cell, table.columns)], form, disable_numparse=True)
    # After a line break LaTeX would read a leading [ or * as part of the break.
    return re.sub(r"(?m)^ ([\[*])", r" {}\1", text) if style == "latex" else text
