"""Bootstrap intervals. Runs are the only independent units, so runs are what is resampled."""

import math
from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import scipy  # its parts load on first use

from resweep.engine.records import Floats, Ints

CONFIDENCE = 0.95
RESAMPLES = 1999
_BATCH = 200_000  # numbers at once: they stay in the processor's cache


def bootstrap(data: Floats) -> tuple[Floats, Floats]:
    """The interval of the mean, with runs along the last axis."""
    runs = data.shape[-1]
    return resample(
        lambda drawn: data[..., drawn].mean(axis=-1), [np.arange(runs)], runs, data.size
    )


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


@cache
def _expanded_confidence(runs: int) -> float:
    width = math.sqrt(runs / (runs - 1)) * t_quantile(np.asarray(runs))
    return min(2 * float(scipy.special.ndtr(width)) - 1, 1 - 1e-9)
