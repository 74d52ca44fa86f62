import gc

import numpy as np
import polars as pl
import pytest

from resweep.analysis import ranking
from resweep.analysis.measures.intervals import bootstrap
from resweep.analysis.measures.scores import score_runs, with_notes
from resweep.analysis.measures.summary import summarise


def scores_of(*cells, optimal=10.0, random=0.0, every=1):
    """Each cell is a list of runs, and each run a list of evaluated returns."""
    rows = pl.DataFrame(
        {
            "cell": cell,
            "phase": 1,
            "run": run,
            "t": every * i,
            "reward": 100.0 + i,
            "eval_return": float(y),
        }
        for cell, runs in enumerate(cells)
        for run, curve in enumerate(runs)
        for i, y in enumerate(curve)
    ).with_columns(optimal_return=pl.lit(optimal))
    notes = rows.select("cell", "phase", "run").unique()
    notes = notes.with_columns(random_return=pl.lit(random), terminations=1, events=0)
    return with_notes(score_runs(rows, 0.95), notes)


def summary_of(*cells, **options):
    """The last cell's row, with the first as its baseline if there are two."""
    return summarise(scores_of(*cells, **options), {1: 0}).row(-1, named=True)


def losses_of(tables):
    """From {competitor: {setting: losses}}."""
    return pl.DataFrame(
        {
            "competitor": name,
            "setting": setting,
            "group": setting,
            "run": run,
            "loss": float(loss),
            "measure": "m",
        }
        for name, settings in tables.items()
        for setting, values in settings.items()
        for run, loss in enumerate(values)
    )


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
    row = summary_of([[-20, -10.4, -10]], optimal=-10.0, random=-110.0)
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
    assert ranking.holm(np.array([0.04, 0.01, 0.03]), 3) == pytest.approx([0.06, 0.03, 0.06])
    assert ranking.holm(np.array([0.01]), 5) == pytest.approx([0.05])


def test_a_paired_difference_by_hand():
    table = ranking.compare(losses_of({"a": {"w": [11, 22, 33]}, "b": {"w": [10, 20, 30]}}))
    row = table.row(0, named=True)
    assert (row["better"], row["difference"]) == ("b", 2)
    # Differences 1, 2, 3: t = 2 sqrt(3) on 2 degrees of freedom, whose 97.5% point is 4.3027.
    assert row["p"] == pytest.approx(1 - (12 / 14) ** 0.5)
    assert row["difference_high"] == pytest.approx(2 + 4.3027 / 3**0.5, abs=1e-3)
    assert row["probability_of_improvement"] == pytest.approx(6 / 9)


def test_equal_agents_are_not_told_apart_and_two_runs_prove_nothing():
    same = ranking.compare(losses_of({"a": {"w": [1, 2]}, "b": {"w": [1, 2]}})).row(0, named=True)
    assert (same["p_holm"], same["probability_of_improvement"]) == (1, 0.5)
    assert ranking.compare(losses_of({"a": {"w": [0, 0]}, "b": {"w": [1, 1]}}))["p"][0] == 0.5


def test_false_discoveries_are_held_to_five_per_cent():
    rng = np.random.default_rng(2)
    tables = ({name: {"w": rng.normal(size=12)} for name in "abcde"} for _ in range(200))
    gc.freeze()  # statsmodels collects garbage on every call
    found = [ranking.compare(losses_of(table))["p_holm"].min() < 0.05 for table in tables]
    assert np.mean(found) < 0.08


def test_the_interquartile_mean_across_worlds():
    table = {"a": {"v": [0, 1, 2, 3], "w": [4, 5, 6, 99]}, "b": {"v": [9] * 4, "w": [9] * 4}}
    ranked = ranking.rank(losses_of(table))
    assert ranked.select("competitor", "mean", "iqm").rows() == [("b", 9, 9), ("a", 15, 3.5)]


def test_a_ranking_uses_only_what_every_competitor_has():
    table = {"a": {"v": [1, 1, 7], "w": [50, 50]}, "b": {"v": [2, 2]}}
    assert ranking.rank(losses_of(table)).select("mean", "n_runs").rows() == [(1, 2), (2, 2)]
