"""Bootstrap intervals. Runs are the only independent units, so runs are what is resampled."""

import math
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np
import scipy  # its parts load on first use

from resweep.engine.records import Floats, Ints

CONFIDENCE = 0.95
RESAMPLES = 1999
_FEW_RUNS = 200
_BATCH = 200_000  # numbers at once: they stay in the processor's cache


def bootstrap(data: Floats) -> tuple[Floats, Floats]:
    """The interval of the mean, with runs along the last axis."""
    runs, first = data.shape[-1], data[..., :1]
    shares = (data - first) / runs  # equal values then give no rounding
    return resample_sums(lambda sums: first + sums, shares, [np.arange(runs)], runs)


def resample_sums(
    statistic: Callable[[Floats], Floats], table: Floats, strata: Sequence[Ints], runs: int
) -> tuple[Floats, Floats]:
    """As `resample`, for a statistic of a table's sums over its last axis, which holds the runs.

    The statistic gets resamples along that axis. With few runs, all of them paired, every table
    shares one set of resamples, as a study may have thousands.
    """
    if len(strata) > 1 or not 1 < runs <= _FEW_RUNS:

        def of_runs(drawn: Ints) -> Floats:
            found = statistic(table[..., np.atleast_2d(drawn)].sum(axis=-1))
            return found if drawn.ndim > 1 else found[..., 0]

        return resample(of_runs, strata, runs, table.size)
    ordered = np.sort(statistic(np.einsum("...i,ij->...j", table, _shared_counts(runs))))
    ordered[np.isnan(ordered[..., -1])] = np.nan
    tail = (1 - _expanded_confidence(runs)) / 2
    return _quantile(ordered, tail), _quantile(ordered, 1 - tail)


def resample(
    statistic: Callable[[Ints], Floats], strata: Sequence[Ints], runs: int, size: int
) -> tuple[Floats, Floats]:
    """The interval of a statistic of runs, whose places it gets along the last axis.

    Each stratum is resampled by itself, so every sample keeps its number of runs. `runs` is the
    smallest such number: with one run there is no interval. `size` counts the statistic's inputs.
    It is Hesterberg's (2015) expanded percentile interval: for few runs the plain one is narrow.
    """
    varying = [stratum for stratum in strata if len(stratum) > 1]
    alone = np.array([stratum[0] for stratum in strata if len(stratum) == 1], np.int64)
    if runs < 2 or not varying:
        unknown = np.full(np.shape(statistic(np.concatenate(strata))), np.nan)
        return unknown, unknown

    def of_draws(*drawn: Ints, axis: int) -> Floats:
        kept = np.broadcast_to(alone, (*drawn[0].shape[:-1], len(alone)))
        return statistic(np.concatenate([*drawn, kept], axis=axis))

    result = scipy.stats.bootstrap(
        varying,
        of_draws,
        n_resamples=RESAMPLES,
        batch=max(1, _BATCH // size),
        confidence_level=_expanded_confidence(runs),
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return result.confidence_interval.low, result.confidence_interval.high


def t_quantile(runs: Floats) -> Floats:
    """How many standard errors wide each side of a mean's interval is."""
    return scipy.special.stdtrit(runs - 1, (1 + CONFIDENCE) / 2)


def counts_of(drawn: Ints) -> Ints:
    """How often each place was drawn, along the last axis."""
    *outer, size = drawn.shape
    starts = size * np.arange(math.prod(outer)).reshape(*outer, 1)
    return np.bincount((starts + drawn).ravel(), minlength=drawn.size).reshape(drawn.shape)


@lru_cache(maxsize=32)
def _shared_counts(runs: int) -> Floats:
    """By run and resample: how often it was drawn. They are the draws that SciPy makes."""
    drawn = np.random.default_rng(0).integers(runs, size=(RESAMPLES, runs))
    return np.ascontiguousarray(counts_of(drawn).T, np.float64)


def _quantile(ordered: Floats, share: float) -> Floats:
    place, rest = divmod(share * (RESAMPLES - 1), 1)
    below, above = ordered[..., int(place)], ordered[..., int(place) + 1]
    return below + rest * (above - below)


@cache
def _expanded_confidence(runs: int) -> float:
    width = math.sqrt(runs / (runs - 1)) * t_quantile(np.asarray(runs))
    return min(2 * float(scipy.special.ndtr(width)) - 1, 1 - 1e-9)
