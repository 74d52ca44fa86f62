import gc

import numpy as np
import pytest
from made_up import cell, results
from scipy import stats

from resweep.analysis.measures.comparisons import compare, holm
from resweep.analysis.measures.intervals import bootstrap
from resweep.analysis.measures.losses import Losses
from resweep.analysis.measures.ranking import rank
from resweep.analysis.measures.samples import RunNames


def summary_of(*cells, **options):
    """Each cell is a list of runs. The last one's row, with the first as its baseline if two."""
    names = ["fresh_start", "other"][-len(cells) :]
    made = (cell(name, runs, **options) for name, runs in zip(names, cells, strict=True))
    return results(*made).summary.row(-1, named=True)


def losses_of(tables, seeds=None):
    """From {competitor: {setting: losses}}, and the seeds of those whose seed is not 0."""
    names, samples = RunNames(), {}
    for name, settings in tables.items():
        for setting, values in settings.items():
            sample = names.sample((seeds or {}).get(name, 0), np.array(values, float))
            samples.setdefault(setting, {})[name] = sample
    return Losses("m", samples, {each: each for each in samples}, tables)


def test_measures_by_hand():
    row = summary_of([[2, 4, 6, 8]], [[8, 2, 10, 10]], random=2.0, every=2)
    expected = {
        "jumpstart": 6,
        "final_performance": 10,
        "area": 10 + 12 + 20,
        "transfer_ratio": 42 / 30,
        "time_to_threshold": 4,
        "regret": 2.5,
        "scaled_regret": 2.5 / 8,
        "shortfall": 0.25,
        "dip": 6,
        "training_reward": 3,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected)
    assert row["regret_low"] is None  # one run has no interval


def test_with_no_baseline_jumpstart_is_over_a_random_policy():
    row = summary_of([[8, 8]], random=3.0)
    assert (row["jumpstart"], row["transfer_ratio"]) == (5, None)


def test_negative_returns():
    row = summary_of([[-20, -10.4, -10]], optimal=-10.0, random=-110.0, worst=-110.0)
    assert (row["time_to_threshold"], row["shortfall"]) == (1, None)
    assert row["scaled_regret"] == pytest.approx(10.4 / 3 / 100)


def test_five_runs_give_a_wide_interval_that_more_checkpoints_do_not_narrow():
    few, many = (summary_of([[y] * n for y in (0, 0, 0, 10, 10)]) for n in (2, 500))
    assert few["regret_high"] - few["regret_low"] >= 8
    assert (few["regret_low"], few["regret_high"]) == (many["regret_low"], many["regret_high"])


@pytest.mark.parametrize("baseline", [0, -3])
def test_no_transfer_ratio_without_a_positive_baseline(baseline):
    row = summary_of([[baseline] * 2] * 3, [[5, 5]] * 3)
    assert [row[f"transfer_ratio{end}"] for end in ("", "_low", "_high")] == [None] * 3


def test_time_to_threshold_counts_from_the_recovery_and_keeps_runs_that_never_arrive():
    row = summary_of([[10, 3, 6, 10, 10], [10, 10, 10, 10, 10], [10, 10, 10, 10, 3]])
    assert row["time_to_threshold"] == pytest.approx((3 + 0 + 4) / 3)
    assert row["never_reached"] == 1


@pytest.mark.parametrize(
    ("runs", "draw", "least"),
    [
        (10, lambda rng, shape: rng.normal(1, 1, shape), 0.93),
        (30, lambda rng, shape: 2.0 * (rng.random(shape) < 0.5), 0.93),
        (100, lambda rng, shape: rng.exponential(1, shape), 0.93),
        (10, lambda rng, shape: rng.exponential(1, shape), 0.87),
    ],
)
def test_coverage_by_simulation(runs, draw, least):
    low, high = bootstrap(draw(np.random.default_rng(1), (4000, runs)))
    assert least <= np.mean((low <= 1) & (high >= 1)) <= 0.975


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03]), 3) == pytest.approx([0.06, 0.03, 0.06])
    assert holm(np.array([0.01]), 5) == pytest.approx([0.05])


def test_a_paired_difference_by_hand():
    table = compare(losses_of({"a": {"w": [11, 22, 33]}, "b": {"w": [10, 20, 30]}}))
    row = table.row(0, named=True)
    assert (row["better"], row["difference"]) == ("b", 2)
    # Differences 1, 2, 3: t = 2 sqrt(3) on 2 degrees of freedom, whose 97.5% point is 4.3027.
    assert row["p"] == pytest.approx(1 - (12 / 14) ** 0.5)
    assert row["difference_high"] == pytest.approx(2 + 4.3027 / 3**0.5, abs=1e-3)
    assert row["probability_of_improvement"] == pytest.approx(6 / 9)


def test_equal_agents_are_not_told_apart_and_two_runs_prove_nothing():
    same = compare(losses_of({"a": {"w": [1, 2]}, "b": {"w": [1, 2]}})).row(0, named=True)
    assert (same["p_holm"], same["probability_of_improvement"]) == (1, 0.5)
    assert compare(losses_of({"a": {"w": [0, 0]}, "b": {"w": [1, 1]}}))["p"][0] == 0.5


def test_false_discoveries_are_held_to_five_per_cent():
    rng = np.random.default_rng(2)
    tables = ({name: {"w": rng.normal(size=12)} for name in "abcde"} for _ in range(200))
    gc.freeze()  # statsmodels collects garbage on every call
    found = [compare(losses_of(table))["p_holm"].min() < 0.05 for table in tables]
    assert np.mean(found) < 0.08


def test_the_interquartile_mean_across_worlds():
    table = {"a": {"v": [0, 1, 2, 3], "w": [4, 5, 6, 99]}, "b": {"v": [9] * 4, "w": [9] * 4}}
    ranked = rank(losses_of(table))
    assert ranked.select("competitor", "mean", "iqm").rows() == [("b", 9, 9), ("a", 15, 3.5)]


def test_the_interquartile_mean_is_scipys_for_any_number_of_runs():
    for runs in range(1, 9):
        values = np.random.default_rng(runs).normal(size=(3, runs))
        found = rank(losses_of({"a": dict(zip("uvw", values, strict=True))}))["iqm"][0]
        assert found == pytest.approx(stats.trim_mean(values.ravel(), 0.25))


def test_a_ranking_uses_every_run_of_the_settings_that_every_competitor_has():
    table = {"a": {"v": [1, 1, 7], "w": [50, 50]}, "b": {"v": [2, 2]}}
    shown = rank(losses_of(table)).select("competitor", "mean", "n_runs", "left_out")
    assert shown.rows() == [("b", 2, 2, None), ("a", 3, 3, "w")]


def test_settings_weigh_the_same_whatever_their_runs():
    assert rank(losses_of({"a": {"v": [0] * 9, "w": [1, 3]}}))["mean"][0] == 1


def test_runs_with_other_seeds_get_welchs_test():
    ours, theirs = [1, 2, 4, 4.5], [3, 9, 4, 8, 12, 5]
    row = compare(losses_of({"a": {"w": ours}, "b": {"w": theirs}}, {"b": 7})).row(0, named=True)
    welch = stats.ttest_ind(theirs, ours, equal_var=False)
    assert row["p"] == pytest.approx(welch.pvalue)
    assert (row["difference_low"], row["difference_high"]) == pytest.approx(
        welch.confidence_interval()
    )
    assert row["probability_of_improvement"] == stats.mannwhitneyu(theirs, ours).statistic / 24
    assert (row["paired_runs"], row["unpaired_runs"]) == (0, 10)


@pytest.mark.parametrize(("few", "many", "shared"), [(3, 10, 0.9), (10, 11, 0.99), (10, 30, 0)])
def test_partly_paired_runs_give_an_honest_interval(few, many, shared):
    """Two agents are equally good, and `shared` of a run's variance comes from its seed."""
    rng, wrong = np.random.default_rng(3), 0
    gc.freeze()
    for _ in range(300):
        a, b = shared**0.5 * rng.normal(size=many) + (1 - shared) ** 0.5 * rng.normal(
            size=(2, many)
        )
        wrong += compare(losses_of({"a": {"w": a[:few]}, "b": {"w": b}}))["difference_low"][0] > 0
    assert wrong / 300 < 0.08
