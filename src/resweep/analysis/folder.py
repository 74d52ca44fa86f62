"""Reading a results folder back."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import polars as pl

from resweep.analysis.batches import BATCH_ROWS
from resweep.errors import UserError
from resweep.experiment.manifest import FORMAT_VERSION, Manifest
from resweep.experiment.rows import COLUMNS, Costs, Frames
from resweep.files import MANIFEST

_NOTES = {
    **dict.fromkeys(("run", "phase"), pl.Int64),
    **dict.fromkeys(("random_return", "worst_return"), pl.Float64),
    **dict.fromkeys(("ideal_earnings", "random_online_regret"), pl.Float64),
    **dict.fromkeys(("changes", "events", "events_kept", "terminations"), pl.Int64),
}
_ADDED_TO_ROWS = {"online_regret": pl.Float64, "world": pl.Int64, "drift": pl.Float64}
_MOMENT = dict.fromkeys(("run", "phase", "t"), pl.Int64)
_LISTS: dict[str, tuple[str, dict[str, Any]]] = {
    "changes": ("changes", _MOMENT | {"world": pl.Int64, "online_regret": pl.Float64}),
    "events": ("events_kept", _MOMENT | {"step": pl.Int64, "event": pl.String}),
}
"""Files with any number of rows for a run and phase: the note that counts them, and the columns."""
_WHICH_FOLDER = "Give the folder that a run prints after `Results:`."
_AGAIN = "`resweep rerun` makes the folder again."


def check_folders(folders: Sequence[Path]) -> None:
    if not folders:
        raise UserError(f"no folder is named. {_WHICH_FOLDER}")
    for folder in folders:
        if folder.is_file():
            raise UserError(f"{folder} is a file. {_WHICH_FOLDER}")


def read_manifest(folder: Path) -> Manifest:
    file = folder if folder.is_file() else folder / MANIFEST
    try:
        data = json.loads(file.read_text(encoding="utf-8-sig"))
        if data["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise UserError(
                f"{file} has format version {data['format_version']}, and this resweep reads "
                f"versions 1 to {FORMAT_VERSION}. Upgrade resweep."
            )
        return Manifest.model_validate(data)
    except FileNotFoundError:
        why = f"it has no {MANIFEST}" if folder.exists() else "there is no such folder"
        raise UserError(f"{folder} holds no finished results: {why}. {_WHICH_FOLDER}") from None
    except ValueError, LookupError, TypeError:
        raise UserError(
            f"{file} is damaged, or is not a manifest of resweep's. "
            "Run the experiment again: runs in the cache are not trained twice."
        ) from None


def read_cells(folder: Path, manifest: Manifest, numbers: dict[int, int]) -> Iterator[Frames]:
    """The frames of some cells in turn. `numbers` gives each the number that it is to go by."""
    cells = manifest.cells
    curves, runs = folder / "curves.parquet", folder / "runs.parquet"
    labels = {key for cell in cells for key in cell.labels}
    is_old = manifest.format_version == 1
    with _reading(curves):
        rows = _scan(curves, _ADDED_TO_ROWS if is_old else {})
        rows = rows.select(*COLUMNS, pl.exclude(*COLUMNS, *labels))
    n_notes = [0 if cell.failure else cell.runs * len(cell.phases) for cell in cells]
    with _reading(runs):
        kept = [name for name, own in manifest.settings.measures.items() if own.sql is None]
        notes = _scan(runs, _NOTES if is_old else {}).select(*_NOTES, *kept)
    numbers = {old: new for old, new in numbers.items() if not cells[old].failure}
    read = [
        _read_slices(curves, rows, [cell.n_rows for cell in cells], numbers),
        _read_slices(runs, notes, n_notes, numbers),
    ]
    for name, (counter, schema) in _LISTS.items():
        file = folder / f"{name}.parquet"
        with _reading(runs):
            so_far = notes.select(pl.col(counter).fill_null(0).cum_sum()).collect().to_series()
            ends = [so_far[end - 1] if end else 0 for end in accumulate(n_notes)]
        with _reading(file):
            scan = pl.LazyFrame(schema=schema) if is_old else _scan(file, {}).select(*schema)
        read.append(_read_slices(file, scan, [b - a for a, b in pairwise([0, *ends])], numbers))
    return map(Frames, *read, strict=True)


def read_costs(folder: Path, manifest: Manifest, numbers: dict[int, int]) -> Costs:
    """Of some cells, as for `read_cells`. Nothing else needs the file, so it may be missing."""
    file = folder / "costs.csv"
    if not file.exists():
        return {}
    with _reading(file):
        table = pl.read_csv(file.read_bytes(), infer_schema=False)
        rows = table.select(pl.col("steps").cast(int), pl.col("cpu_seconds").cast(float)).rows()
    if len(rows) != len(manifest.cells):
        raise UserError(f"{file} does not match its manifest. {_AGAIN}")
    return {new: rows[old] for old, new in numbers.items() if None not in rows[old]}


def _scan(file: Path, wanted: Mapping[str, Any]) -> pl.LazyFrame:
    """The file, with nulls for any `wanted` columns that it lacks."""
    scan = pl.scan_parquet(file, glob=False)
    lacking = [name for name in wanted if name not in scan.collect_schema()]
    return scan.with_columns(pl.lit(None, wanted[name]).alias(name) for name in lacking)


def _read_slices(
    file: Path, scan: pl.LazyFrame, counts: list[int], numbers: dict[int, int]
) -> Iterator[pl.DataFrame]:
    """The file is read a batch at a time, as one read for each small cell would be slow."""
    starts = [0, *accumulate(counts)]
    with _reading(file):
        if scan.select(pl.len()).collect().item() != starts[-1]:
            raise UserError(f"{file} does not match its manifest. {_AGAIN}")
        batch, at = scan.clear().collect(), 0
    for old, new in numbers.items():
        start, count = starts[old], counts[old]
        if count and not at <= start <= at + len(batch) - count:
            batch = pl.DataFrame()  # makes room
            slices = (scan.slice(i, BATCH_ROWS) for i in range(start, start + count, BATCH_ROWS))
            with _reading(file):
                batch, at = pl.concat(each.collect() for each in slices), start
        yield batch.slice(start - at, count).select(pl.lit(new, pl.UInt32).alias("cell"), pl.all())


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except OSError, IndexError, pl.exceptions.PolarsError:
        raise UserError(f"{file} is missing or damaged. {_AGAIN}") from None
