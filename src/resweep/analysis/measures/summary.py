"""summary.csv: each measure's mean over a cell's runs, with its interval."""

import warnings
from collections.abc import Callable, Sequence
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

Columns = dict[str, Floats]
"""The scores of some runs, with NaN for null."""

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
        parts = _split(batch.with_columns(jumpstart=over_random), PHASE)
        for number in batch["cell"].unique(maintain_order=True):
            cell, other = cells[number], baselines.get(number)
            scored = set(cell.scored_phases)
            for phase in (each for each in phases_of(cell) if (number, each) in parts):
                runs = parts[number, phase]
                if cell.phases[phase].moves:  # a random policy's first return is not on record
                    del runs["jumpstart"]
                row = _means(runs, measures) | _counts(runs)
                if other is not None and "area" in row:
                    if (other, phase) not in parts:  # it is in another batch
                        parts |= _split(scores.of_cell(other).filter(phase=phase), PHASE)
                    if baseline := parts.get((other, phase)):
                        row |= _against_baseline((runs, baseline), (cell.seed, cells[other].seed))
                rows.append({"cell": number, "phase": phase, "scored": phase in scored, **row})
    return _frame(rows, measures)


def summarise_whole(
    scores: Batches, cells: Sequence[CellEntry], measures: Measures
) -> pl.DataFrame:
    """A row for each cell, over all its scored phases. Its `phase` is null."""
    rows = [
        {"cell": number, **_means(runs, measures)}
        for batch in scores
        for (number,), runs in _split(pooled(batch, cells, measures), ["cell"]).items()
    ]
    return _frame(rows, measures)


def _split(scores: pl.DataFrame, by: list[str]) -> dict[tuple[int, ...], Columns]:
    """Each group's rows as arrays, which are far quicker to read than thousands of small frames."""
    table = scores.cast(pl.Float64).to_numpy().T
    groups = scores.with_row_index().group_by(by, maintain_order=True).agg("index")
    return {
        tuple(key): dict(zip(scores.columns, table[:, places], strict=True))
        for *key, places in groups.iter_rows()
    }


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


def _means(runs: Columns, measures: Measures) -> dict[str, Any]:
    """Measures that the same runs have are resampled together."""
    alike: dict[bytes, dict[str, Floats]] = {}
    for name in (name for name in ("jumpstart", *measures) if name in runs):
        values, is_optional = runs[name], name in measures and measures[name].optional
        having = ~np.isnan(values)
        if having.any() if is_optional else having.all():
            alike.setdefault(having.tobytes(), {})[name] = values[having]
    row: dict[str, Any] = {name: _mean(runs[name]) for name in ("events", "changes")}
    row["n_runs"] = len(runs["run"])
    for columns in alike.values():
        data = np.stack(list(columns.values()))
        numbers = zip(data.mean(axis=1), *bootstrap(data), strict=True)
        row |= _spread(dict(zip(columns, numbers, strict=True)))
    return row


def _counts(runs: Columns) -> dict[str, Any]:
    reached = runs["reached"]
    return {
        "optimal_return": _mean(runs["optimal_return"]),
        "never_reached": None if np.isnan(reached).any() else int((reached == 0).sum()),
        "never_finished": int((runs["terminations"] == 0).sum()),
    }


def _mean(values: Floats) -> Any:
    return pl.Series(values[~np.isnan(values)]).mean()


def _spread(found: dict[str, Any]) -> dict[str, float]:
    """A column for each mean and for each end of its interval."""
    return {
        name + end: float(value)
        for name, values in found.items()
        for end, value in zip(_ENDS, values, strict=True)
    }


def _against_baseline(both: Sequence[Columns], seeds: Sequence[int]) -> dict[str, float]:
    """The jumpstart and the transfer ratio, each with its interval, from every run of both cells.

    The ratio has no meaning unless the baseline's mean area is positive.
    """
    names = RunNames()
    samples = [
        names.sample(seed, runs[column])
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
    jumpstart, ratio = zip(measures(table.sum(axis=-1)), *interval, strict=True)
    return _spread({"jumpstart": jumpstart, "transfer_ratio": ratio})
