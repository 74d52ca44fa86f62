"""summary.csv: each measure's mean over a cell's runs, with its interval."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from resweep.analysis.batches import Batches
from resweep.analysis.measures.intervals import bootstrap, resample
from resweep.analysis.measures.samples import Lineup, RunNames
from resweep.analysis.measures.scores import LOGGED
from resweep.engine.records import Floats, Ints
from resweep.experiment.manifest import CellEntry

MEASURES = (
    "jumpstart",
    "final_performance",
    "area",
    "transfer_ratio",
    "time_to_threshold",
    "regret",
    "scaled_regret",
    "shortfall",
    "dip",
    "training_reward",
)
_ENDS = ("", "_low", "_high")
_SCHEMA = {
    "cell": pl.UInt32,
    "phase": pl.Int64,
    "n_runs": pl.Int64,
    "optimal_return": pl.Float64,
    **{name + end: pl.Float64 for name in MEASURES for end in _ENDS},
    "never_reached": pl.Int64,
    "never_finished": pl.Int64,
    "events": pl.Float64,
}


def summarise(
    scores: Batches, cells: Sequence[CellEntry], baselines: dict[int, int]
) -> pl.DataFrame:
    """A row for each cell and phase that is scored."""
    rows = []
    for batch in scores:
        parts = batch.partition_by("cell", "phase", as_dict=True)
        for (cell, phase), runs in parts.items():
            if phase not in cells[cell].scored_phases:
                continue
            baseline, other = None, baselines.get(cell, cell)
            if cell in baselines:
                baseline = parts.get((other, phase))
                if baseline is None:
                    baseline = scores.of_cell(other).filter(phase=phase)
            row = summary_row(runs, baseline, (cells[cell].seed, cells[other].seed))
            rows.append({"cell": cell, "phase": phase, **row})
    logged = logged_measures(scores.empty)
    schema = _SCHEMA | {name + end: pl.Float64 for name in logged for end in _ENDS}
    return pl.DataFrame(rows, schema=schema).fill_nan(None)


def logged_measures(scores: pl.DataFrame) -> list[str]:
    return [name for name in scores.columns if name.startswith(LOGGED)]


def summary_row(
    runs: pl.DataFrame, baseline: pl.DataFrame | None, seeds: tuple[int, int]
) -> dict[str, Any]:
    """From one phase's scores of a cell and of its baseline, and the seeds of the two."""
    columns = {name: runs[name] for name in (*MEASURES, *logged_measures(runs)) if name in runs}
    # With no baseline at hand, the untrained agent is the uniformly random one.
    columns["jumpstart"] = runs["initial"] - runs["random_return"]
    known = {k: v.cast(pl.Float64).to_numpy() for k, v in columns.items() if not v.null_count()}
    data = np.stack(list(known.values()))
    found = dict(zip(known, zip(data.mean(axis=1), *bootstrap(data), strict=True), strict=True))
    if baseline is not None and len(baseline) and "area" in known:
        found["jumpstart"], found["transfer_ratio"] = _against_baseline((runs, baseline), seeds)
    return {
        "n_runs": len(runs),
        "optimal_return": runs["optimal_return"].mean(),
        **{
            name + end: float(value)
            for name, values in found.items()
            for end, value in zip(_ENDS, values, strict=True)
        },
        "never_reached": (~runs["reached"]).sum() if "area" in known else None,
        "never_finished": (runs["terminations"] == 0).sum(),
        "events": runs["events"].mean(),
    }


def _against_baseline(both: Sequence[pl.DataFrame], seeds: Sequence[int]) -> Iterator[Any]:
    """The jumpstart and the transfer ratio, each with its interval, from every run of both cells.

    The ratio has no meaning unless the baseline's mean area is positive.
    """
    names = RunNames()
    samples = [
        names.sample(seed, runs[column].to_numpy())
        for column in ("initial", "area")
        for runs, seed in zip(both, seeds, strict=True)
    ]
    lineup = Lineup(samples)
    table = np.stack([lineup.spread(sample) / len(sample.runs) for sample in samples])

    def measures(drawn: Ints) -> Floats:
        first, their_first, area, their_area = table[:, drawn].sum(axis=-1)
        return np.stack([first - their_first, area / np.where(their_area > 0, their_area, np.nan)])

    with warnings.catch_warnings(action="ignore"):  # of an interval that SciPy cannot give
        interval = resample(measures, lineup.strata, lineup.fewest, table.size)
    return zip(measures(np.arange(lineup.size)), *interval, strict=True)
