"""summary.csv: each measure's mean over a cell's runs, with its interval."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import Any

import numpy as np
import polars as pl

from resweep.analysis.batches import Batches
from resweep.analysis.measures.intervals import bootstrap, resample_sums
from resweep.analysis.measures.phases import PHASE
from resweep.analysis.measures.samples import Lineup, RunNames
from resweep.analysis.measures.scores import pooled
from resweep.engine.records import Floats
from resweep.experiment.manifest import CellEntry
from resweep.experiment.own_measures import Measures

_ENDS = ("", "_low", "_high")
_FIRST = (
    *("jumpstart", "final_performance", "area", "transfer_ratio", "time_to_threshold"),
    *("regret", "scaled_regret", "shortfall", "dip", "training_reward"),
)
"""The order of the first columns, on which older programs may rely."""


def summarise(
    scores: Batches,
    cells: Sequence[CellEntry],
    measures: Measures,
    baselines: dict[int, int],
    phases_of: Callable[[CellEntry], Sequence[int]] = attrgetter("reported_phases"),
) -> pl.DataFrame:
    """A row for each cell and each of its chosen phases."""
    rows = []
    for batch in scores:
        # With no baseline at hand, the untrained agent is the uniformly random one.
        over_random = pl.col("initial") - pl.col("random_return")
        parts = batch.with_columns(jumpstart=over_random).partition_by(PHASE, as_dict=True)
        for number in batch["cell"].unique(maintain_order=True):
            cell, other = cells[number], baselines.get(number, number)
            scored = set(cell.scored_phases)
            for phase in (each for each in phases_of(cell) if (number, each) in parts):
                runs, entry, baseline = parts[number, phase], cell.phases[phase], None
                if number in baselines:
                    baseline = parts.get((other, phase))
                    if baseline is None:
                        baseline = scores.of_cell(other).filter(phase=phase)
                if entry.moves:  # that agent's return at the first checkpoint is not on record
                    runs = runs.drop("jumpstart")
                row = _means(runs, measures) | _counts(runs)
                if baseline is not None and len(baseline) and "area" in row:
                    both = _against_baseline((runs, baseline), (cell.seed, cells[other].seed))
                    row |= _spread(dict(zip(("jumpstart", "transfer_ratio"), both, strict=True)))
                rows.append({"cell": number, "phase": phase, "scored": phase in scored, **row})
    return _frame(rows, measures)


def summarise_whole(
    scores: Batches, cells: Sequence[CellEntry], measures: Measures
) -> pl.DataFrame:
    """A row for each cell, over all its scored phases. Its `phase` is null."""
    rows = [
        {"cell": number, **_means(runs, measures)}
        for batch in scores
        for (number,), runs in pooled(batch, cells, measures).group_by("cell", maintain_order=True)
    ]
    return _frame(rows, measures)


def _frame(rows: list[dict[str, Any]], measures: Measures) -> pl.DataFrame:
    schema = {
        "cell": pl.UInt32,
        "phase": pl.Int64,
        "n_runs": pl.Int64,
        "optimal_return": pl.Float64,
        **{name + end: pl.Float64 for name in _FIRST for end in _ENDS},
        "never_reached": pl.Int64,
        "never_finished": pl.Int64,
        "events": pl.Float64,
        "changes": pl.Float64,
        "scored": pl.Boolean,
        **{name + end: pl.Float64 for name in measures for end in _ENDS},
    }
    return pl.DataFrame(rows, schema=schema).fill_nan(None)


def _means(runs: pl.DataFrame, measures: Measures) -> dict[str, Any]:
    """Measures that the same runs have are resampled together."""
    alike: dict[bytes, dict[str, Floats]] = {}
    for name in (name for name in ("jumpstart", *measures) if name in runs):
        values, is_optional = runs[name].to_numpy(), name in measures and measures[name].optional
        having = ~np.isnan(values)
        if having.any() if is_optional else having.all():
            alike.setdefault(having.tobytes(), {})[name] = values[having]
    row = {"n_runs": len(runs), "events": runs["events"].mean(), "changes": runs["changes"].mean()}
    for columns in alike.values():
        data = np.stack(list(columns.values()))
        numbers = zip(data.mean(axis=1), *bootstrap(data), strict=True)
        row |= _spread(dict(zip(columns, numbers, strict=True)))
    return row


def _counts(runs: pl.DataFrame) -> dict[str, Any]:
    return {
        "optimal_return": runs["optimal_return"].mean(),
        "never_reached": None if runs["reached"].has_nulls() else (~runs["reached"]).sum(),
        "never_finished": (runs["terminations"] == 0).sum(),
    }


def _spread(found: dict[str, Any]) -> dict[str, float]:
    """A column for each mean and for each end of its interval."""
    return {
        name + end: float(value)
        for name, values in found.items()
        for end, value in zip(_ENDS, values, strict=True)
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

    def measures(sums: Floats) -> Floats:
        first, their_first, area, their_area = sums
        return np.stack([first - their_first, area / np.where(their_area > 0, their_area, np.nan)])

    with warnings.catch_warnings(action="ignore"):  # of an interval that SciPy cannot give
        interval = resample_sums(measures, table, lineup.strata, lineup.fewest)
    return zip(measures(table.sum(axis=-1)), *interval, strict=True)
