"""Scores, intervals and tests of significance, each against an answer that is worked by hand."""

import numpy as np
import pytest
from made_up import cell, edited, results, with_losses, with_timeline

import resweep
from resweep.analysis.measures.intervals import _expanded_confidence

T_OF_THREE = 4.302653
"""The 97.5% point of Student's t with 2 degrees of freedom."""


def test_over_several_phases_the_final_return_is_the_last_ones():
    found = results(cell("a", [[1, 2]], [[3, 4]]))
    assert found.whole_summary["final_performance"].to_list() == [4]


def test_a_stand_in_for_the_worst_return_is_no_higher_than_a_random_policys():
    """From 2 to 10 the threshold is 9.6. From the other cell's 5 it would be 9.75."""
    unrecorded = cell("a", [[9.7, 9.7]], random=2, worst=np.nan)
    found = results(unrecorded, cell("b", [[9, 9]], random=9, worst=5))
    assert found.summary["never_reached"][0] == 0


def test_a_jumpstart_is_paired_with_the_baselines_runs():
    firsts = 0, 3, 6, 9
    baseline = cell("fresh_start", [[first, 10] for first in firsts])
    found = results(baseline, cell("a", [[first + 1, 10] for first in firsts]))
    assert found.summary.select("jumpstart_low", "jumpstart_high").row(1) == pytest.approx((1, 1))


def test_counts_in_the_summary():
    changes = [(0, 1, 1, 1, 0.0), (0, 1, 2, 0, 0.0), (1, 1, 1, 1, 0.0)]
    events = [(0, 1, t, "other") for t in (1, 2, 3)] + [(2, 1, 1, "other")] * 3
    made = with_timeline(cell("a", [[0] * 4] * 3), changes, events)
    found = results(edited(made, notes={"terminations": [0, 0, 0, 1, 0, 2]}))
    assert found.summary.select("changes", "events", "never_finished").row(0) == (1, 2, 1)


def test_the_expanded_percentile_interval():
    """With 5 runs, each tail is the normal one beyond sqrt(5 / 4) x 2.776 = 3.104."""
    assert (1 - _expanded_confidence(5)) / 2 == pytest.approx(0.000954, rel=1e-3)


def test_cases_weigh_the_same_and_so_do_the_settings_of_one():
    """The means are (10 + (20 + 60) / 2) / 2 = 25 and (50 + (20 + 40) / 2) / 2 = 40."""
    losses = {("one", "u"): (10, 50), ("two", "v"): (20, 20), ("two", "w"): (60, 40)}
    cells = [
        with_losses(agent, [loss] * (6 if env == "w" else 2), case=case, env=env)
        for (case, env), both in losses.items()
        for agent, loss in zip("ab", both, strict=True)
    ]
    found = results(*cells)
    assert found.ranking["mean"].to_list() == pytest.approx([0.25, 0.4])
    assert found.comparisons.filter(setting="all")["difference"][0] == pytest.approx(0.15)


def test_the_chance_of_improvement_is_a_mean_over_groups():
    """It is 1 in one world, and 1/4 in the other."""
    losses = {"u": ([1, 2], [50, 60]), "v": ([2, 4], [1, 3])}
    cells = [
        with_losses(agent, own, env=env)
        for env, both in losses.items()
        for agent, own in zip("ab", both, strict=True)
    ]
    row = results(*cells).comparisons.filter(setting="all").row(0, named=True)
    assert (row["better"], row["probability_of_improvement"]) == ("a", 0.625)


def test_holms_family_has_the_pairs_that_are_not_listed():
    """Of the 136 pairs of 17 agents, 16 are listed. A sign test of 20 runs gives 2^-19."""
    found = results(*(with_losses(f"a{n}", [n] * 20) for n in range(17))).comparisons
    assert len(found) == 16 and found["p_holm"].min() == pytest.approx(136 * 2**-19)


def test_a_tie_with_the_best_allows_for_the_number_of_rivals():
    """Differences of 2, 3 and 4 give t² = 27, so p = 1 - √(27/29) = 3.5%: for two rivals, 7%."""
    cells = [with_losses("a", [1, 1, 1]), *(with_losses(name, [3, 4, 5]) for name in "bc")]
    tables = (resweep.table(results(*cells[:n]), measures=["regret"]) for n in (2, 3))
    assert [text.count(r"\textbf") for text in tables] == [1, 3]


def test_an_online_difference_that_goes_the_other_way():
    """Online, b is ahead by 0.1, 0.2 and 0.3."""
    a = cell("a", [[9, 9]] * 3, online=np.array([0.1, 0.2, 0.3]))
    pair = results(a, cell("b", [[5, 5]] * 3)).comparisons
    half = T_OF_THREE * 0.1 / 3**0.5
    ends = pair.select("online_difference_low", "online_difference_high").row(0)
    assert pair["better"][0] == "a" and ends == pytest.approx((-0.2 - half, -0.2 + half))


def test_a_ratios_interval_allows_for_another_rival_being_the_best():
    """b always loses 20. c loses 21 on average, but 2 in a quarter of the resamples."""
    losses = {"a": [10, 10], "b": [20, 20], "c": [2, 40]}
    found = results(*(with_losses(*each) for each in losses.items())).breakdown
    assert found.select("ratio", "ratio_low", "ratio_high").row(0) == pytest.approx((0.5, 0.5, 5))


def test_a_band_is_a_t_interval():
    points = results(cell("a", [[1, 1], [2, 2], [3, 3]])).panels().points
    assert points.select("mean", "high").row(0) == pytest.approx((2, 2 + T_OF_THREE / 3**0.5))


def test_a_phases_last_checkpoint_belongs_to_the_window_that_it_ends():
    points = results(cell("a", [[1, 3, 5, 7, 9]])).panels(window=2).points
    assert points.select("x", "mean").rows() == [(0.5, 2), (3, 7)]


@pytest.mark.parametrize(
    ("bound", "holds"), [("at_least", True), ("at_most", True), ("above", False), ("below", False)]
)
def test_a_claim_on_its_bound_about_each_runs_own_total(bound, holds):
    """In the last phase, the two runs add 2 x 1 and 2 x 3 to their online regret."""
    made = cell("a", [[0, 0]] * 2, [[0, 0, 0]] * 2, online=np.array([1.0, 3.0]))
    claim = {"claim": "x", "value": {"where": {}, "of": "online_regret"}, bound: 4}
    assert results(made, claims=[claim]).claims.select("value", "holds").row(0) == (4, holds)
