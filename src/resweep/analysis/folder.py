"""A results folder: writing one and reading it back."""

import io
import json
from pathlib import Path

import numpy as np
import polars as pl
from pydantic import ValidationError

from resweep.analysis.results import Results
from resweep.analysis.tables import write_csv
from resweep.errors import UserError
from resweep.experiment.manifest import FORMAT_VERSION, Manifest
from resweep.files import MANIFEST

_ROWS = "run phase t episodes steps reward backups eval_return optimal_return".split()  # noqa: SIM905
_NOTES = ["run", "phase", "random_return", "worst_return", "terminations", "events"]


def write_tables(results: Results, folder: Path) -> None:
    for name, frame in ("curves", results.curves), ("runs", results.scores):
        packed = io.BytesIO()  # Polars would report a full disk as a fault of the format
        frame.write_parquet(packed, compression_level=1)
        (folder / f"{name}.parquet").write_bytes(packed.getbuffer())
    for name in ("summary", "claims", *(("ranking", "comparisons") if results.has_rivals else ())):
        if len(table := getattr(results, name)):
            write_csv(table, folder / f"{name}.csv")
    (folder / MANIFEST).write_text(results.manifest.model_dump_json(indent=1), encoding="utf-8")


def write_pictures(results: Results, folder: Path) -> None:
    from resweep.analysis.figures import save_plot, save_results
    from resweep.analysis.plots import plot_ranking
    from resweep.analysis.report import render_report

    save_results(results, folder / "curves")
    if results.has_rivals and len(results.ranking) and results.ranking["groups"][0] > 1:
        save_plot(plot_ranking(results), folder / "ranking")
    (folder / "report.html").write_text(render_report(results), encoding="utf-8")


def read_manifest(folder: Path) -> Manifest:
    file = folder if folder.is_file() else folder / MANIFEST
    try:
        data = json.loads(file.read_text(encoding="utf-8-sig"))
        if data["format_version"] != FORMAT_VERSION:
            raise UserError(
                f"{file} has format version {data['format_version']}, and this resweep reads "
                f"version {FORMAT_VERSION}. Upgrade resweep."
            )
        return Manifest.model_validate(data)
    except FileNotFoundError:
        raise UserError(f"{folder} holds no finished results: it has no {MANIFEST}.") from None
    except (ValueError, LookupError, TypeError, ValidationError):
        raise UserError(f"{file} is damaged, or is not a manifest of resweep's.") from None


def read_folder(folder: Path) -> Results:
    manifest = read_manifest(folder)
    n_notes = [0 if c.failure else int(c.config["runs"]) * len(c.phases) for c in manifest.cells]
    return Results(
        manifest,
        _read_frame(folder / "curves.parquet", _ROWS, [cell.n_rows for cell in manifest.cells]),
        _read_frame(folder / "runs.parquet", _NOTES, n_notes),
    )


def _read_frame(file: Path, columns: list[str], counts: list[int]) -> pl.DataFrame:
    again = "`resweep rerun` makes the folder again."
    try:
        frame = pl.read_parquet(file, columns=columns, glob=False)
    except (OSError, pl.exceptions.PolarsError):
        raise UserError(f"{file} is missing or damaged. {again}") from None
    if len(frame) != sum(counts):
        raise UserError(f"{file} does not match its manifest. {again}")
    cells = np.repeat(np.arange(len(counts), dtype=np.uint32), counts)
    return frame.insert_column(0, pl.Series("cell", cells))
