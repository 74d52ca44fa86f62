"""Which of two competitors is better, and how sure that is."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
import scipy  # its parts load on first use
lazy from statsmodels.stats.multitest import multipletests

from resweep.analysis.measures.intervals import t_quantile
from resweep.analysis.measures.losses import Losses
from resweep.analysis.measures.ranking import DIGITS, Groups, blend, mean_loss, weighted
from resweep.analysis.measures.samples import Lineup, Sample
from resweep.engine.records import Floats

SIGNIFICANT = 0.05
ALL = "all"
"""What the table calls the shared settings together, if there are several."""
ALL_PAIRS_UP_TO = 16
"""With more competitors than this, each is compared only with the best."""

_SCHEMA = {
    **dict.fromkeys(("setting", "measure", "better", "worse"), pl.String),
    **dict.fromkeys(("difference", "difference_low", "difference_high"), pl.Float64),
    **dict.fromkeys(("probability_of_improvement", "p", "p_holm"), pl.Float64),
    **dict.fromkeys(("paired_runs", "unpaired_runs"), pl.Int64),
}


def compare(losses: Losses) -> pl.DataFrame:
    """Differences over all shared settings, and in each setting. Holm's family is the table."""
    blocks = [(setting, [setting]) for setting in losses.samples]
    if len(blocks) > 1:
        blocks.insert(0, (ALL, losses.shared))
    tables, family = [pl.DataFrame(schema=_SCHEMA)], 0
    for name, settings in blocks:
        grouped = losses.grouped(settings)
        family += math.comb(len(grouped), 2)
        rows = [{"setting": name, "measure": losses.measure, **row} for row in _pairs(grouped)]
        tables.append(pl.DataFrame(rows, _SCHEMA))
    table = pl.concat(tables, rechunk=True)
    if table.is_empty():
        return table
    return table.with_columns(p_holm=holm(table["p"].to_numpy(), family))


def best_and_tied(grouped: dict[str, Groups]) -> set[str]:
    """The lowest mean loss, and those that a t-test with Holm's correction cannot tell from it.

    With a single run, or a difference that never varies, only equal means tie.
    """
    if len(grouped) < 2:
        return set()
    best, *others = sorted(grouped, key=lambda name: round(mean_loss(grouped[name]), DIGITS))
    tests = [_t_test(grouped[best], grouped[name]) for name in others]
    corrected = holm(np.array([test["p"] for test in tests]), len(tests))
    return {best} | {
        name
        for name, test, p in zip(others, tests, corrected, strict=True)
        if not test["difference"]
        or (p >= SIGNIFICANT and test.get("difference_low") != test.get("difference_high"))
    }


def holm(p: Floats, family: int) -> Floats:
    """Holm's correction. Comparisons of the family that were not made count as p = 1."""
    if family > 10**6:
        return np.minimum(p * family, 1.0)  # Bonferroni's, which is then all but the same
    padded = np.pad(p, (0, family - len(p)), constant_values=1)
    return multipletests(padded, method="holm")[1][: len(p)]


def _pairs(grouped: dict[str, Groups]) -> Iterator[dict[str, Any]]:
    names = sorted(grouped, key=lambda name: round(mean_loss(grouped[name]), DIGITS))
    in_order = {
        name: [np.sort(blend(group)[0].values.round(DIGITS)) for group in groups]
        for name, groups in grouped.items()
    }
    most = None if len(names) <= ALL_PAIRS_UP_TO else len(names) - 1
    for better, worse in itertools.islice(itertools.combinations(names, 2), most):
        chances = list(map(_chance_of_lower, in_order[better], in_order[worse], strict=True))
        yield {
            "better": better,
            "worse": worse,
            "probability_of_improvement": sum(chances) / len(chances),
            **_t_test(grouped[better], grouped[worse]),
        }


def _chance_of_lower(ours: Floats, theirs: Floats) -> float:
    """That one of our runs is below one of theirs, ties counting half. `ours` must be sorted."""
    below = np.searchsorted(ours, theirs, "left") + np.searchsorted(ours, theirs, "right")
    return float(below.sum() / (2 * len(ours) * len(theirs)))


def _t_test(better: Groups, worse: Groups) -> dict[str, Any]:
    """The difference of two means, from every run of both.

    Each run adds its deviation to the error, and paired runs add theirs before it is squared.
    With all runs paired this is the paired t-test, and with none it is Welch's.
    """
    terms = [*weighted(worse), *((-weight, sample) for weight, sample in weighted(better))]
    lineup = Lineup([sample for _, sample in terms])
    difference = round(mean_loss(worse) - mean_loss(better), DIGITS) + 0.0
    found = {"difference": difference, "p": 1.0, **_count_pairs(better, worse)}
    if lineup.fewest < 2:
        return found
    deviations = np.zeros(lineup.size)
    for weight, sample in terms:
        n, values = len(sample.runs), sample.values
        deviations[lineup.places(sample)] += (
            weight * (values - values.mean()) / (n * (n - 1)) ** 0.5
        )
    variances = np.array([(deviations[stratum] ** 2).sum() for stratum in lineup.strata])
    error, half = math.sqrt(variances.sum()), 0.0
    if round(error, DIGITS):
        own_freedom = np.array([max(len(stratum) - 1, 1) for stratum in lineup.strata])
        freedom = error**4 / (variances**2 / own_freedom).sum()  # Satterthwaite's
        half = error * float(t_quantile(freedom + 1))
        found["p"] = 2 * float(scipy.special.stdtr(freedom, -abs(difference) / error))
    elif difference:  # it never varies: the sign test
        found["p"] = 2.0 ** (1 - lineup.fewest)
    return found | {"difference_low": difference - half, "difference_high": difference + half}


def _count_pairs(better: Groups, worse: Groups) -> dict[str, int]:
    """The pairs of runs that share a setting, seed and number, and the runs that are in no pair."""
    both: list[tuple[Sample, Sample]] = list(
        zip(itertools.chain(*better), itertools.chain(*worse), strict=True)
    )
    paired = sum(len(np.intersect1d(a.runs, b.runs, assume_unique=True)) for a, b in both)
    every = sum(len(a.runs) + len(b.runs) for a, b in both)
    return {"paired_runs": paired, "unpaired_runs": every - 2 * paired}
