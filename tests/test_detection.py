"""Detection, retention and aligned curves, on timelines that are written by hand."""

from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from made_up import cell, edited, results, with_timeline

from resweep.analysis.caveats import caveats
from resweep.analysis.measures.detection import DETECTION

ALARM = "Alarm: look"
SWITCH = "env=blocking_maze", "change=switch", "change.among=[none,move_walls]", "runs=3"


def flat(*lengths, runs=1):
    """With a first phase of 10, so that later changes can be noticed."""
    return cell("a", *([[0] * (length + 1)] * runs for length in (10, *lengths)))


def detected(made, changes, alarms, **options):
    """Alarms, detected, missed, false and delay in each phase from 2 on."""
    changes = [(0, phase, t, 0, 0.0) for phase, t in changes]
    made = with_timeline(made, changes, [(0, *each, ALARM) for each in alarms], **options)
    return results(made).scores.filter(pl.col("phase") > 1).select(DETECTION).rows()


def test_the_first_alarm_after_a_change_is_true_and_one_at_its_time_came_before_it():
    changes, alarms = [(2, 0), (2, 10), (2, 20), (2, 30)], [(2, 3), (2, 5), (2, 10), (2, 30)]
    assert detected(flat(40), changes, alarms) == [(4, 2, 2, 2, (3 + 10) / 2)]


def test_an_alarm_in_a_later_phase_counts_for_the_phase_of_its_change():
    found = detected(flat(5, 9), [(2, 0)], [(3, 2), (3, 4)])
    assert found == [(0, 1, 0, 0, 7), (2, 0, 0, 1, None)]


def test_under_a_drift_alarms_are_only_counted_and_detect_no_earlier_change():
    found = detected(flat(5, 9), [(2, 0)], [(3, 2), (3, 4)], gradual=[3])
    assert found == [(0, 0, 1, 0, None), (2, None, None, None, None)]
    assert detected(flat(9), [(2, 3)], [(2, 1), (2, 7), (2, 8)], gradual=[2]) == [
        (3, 1, 0, None, 4)
    ]


def test_a_change_before_the_first_step_cannot_be_missed():
    made = with_timeline(cell("a", [[0] * 5]), [(0, 1, 0, 1, 0.0)], [(0, 1, 2, "other")])
    assert results(made).summary.select(DETECTION).row(0) == (0, 0, 0, 0, None)


def test_detection_is_unknown_without_alarms_or_with_lost_events():
    changes = [(0, 2, 0, 1, 0.0)]
    assert results(with_timeline(flat(5), changes)).scores["missed_changes"].count() == 0
    lossy = results(edited(with_timeline(flat(5), changes, []), notes={"events": [0, 0, 1]}))
    assert lossy.scores["missed_changes"].count() == 0 and "100,000 events" in caveats(lossy)[0]


def test_a_delay_is_a_mean_over_the_runs_and_changes_that_have_one():
    changes = [(run, phase, t, 0, 0.0) for run in (0, 1) for phase, t in ((2, 0), (2, 4), (3, 0))]
    alarms = [(0, 2, 1, ALARM), (0, 2, 5, ALARM), (0, 3, 7, ALARM)]
    found = results(with_timeline(flat(8, 20, runs=2), changes, alarms))
    assert found.summary["detection_delay"].to_list() == [None, 1, 7]
    assert found.whole_summary.select("detection_delay", "missed_changes").row(0) == (3, 1.5)


def there_and_back(totals):
    """World 0 for 4 units, 1 for 2, 0 for 2, and 1 for 4. `totals` is the running regret."""
    changes = [(0, 1, t, world, float(totals[t])) for t, world in ((4, 1), (6, 0), (8, 1))]
    rows = {"online_regret": [0, *totals], "world": [0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1, 1]}
    return results(with_timeline(edited(cell("a", [[0] * 13]), rows=rows), changes))


@pytest.mark.parametrize(
    ("regrets", "expected"),
    [
        ([4, 3, 9, 9, 2, 1, 1, 0, 1, 0, 9, 9], (10, 2, 0.8)),
        ([1e-6, 0, 0, 0, 0, 0, 1, 1, 1, 1, 0, 0], (1e-6, 4, -1 + 2.5e-7)),
        ([0] * 12, (0, 0, None)),
    ],
)
def test_retention_compares_equal_spans(regrets, expected):
    summary = there_and_back(np.cumsum([0, *regrets])).summary
    row = summary.select("regret_at_first", "regret_on_return", "retention").row(0)
    assert row == pytest.approx(expected)


def test_aligned_online_regret_by_hand():
    found = there_and_back(np.cumsum([0, 9, 9, 9, 6, 2, 1, 4, 2, 3, 3, 5, 7]))
    points = found.panels(y="online_regret", aligned=True).points
    assert points["x"].to_list() == [-1, 0, 0, 1, 2, 3, 4]
    assert points["mean"].to_list() == pytest.approx([-3, 0, 0, 3, 5, 11, 18])


def test_real_runs_against_a_plain_loop(run, monkeypatch):
    monkeypatch.setattr("resweep.analysis.batches.BATCH_ROWS", 500)
    found = run(*SWITCH, "agent=auto_transfer", "change.hazard=0.01", "eval=none", "eval.every=1")
    for row in found.scores.filter(phase=1).iter_rows(named=True):
        own = {"run": row["run"], "phase": 1}
        edges = [*found.changes.filter(**own)["t"], found.curves["t"].max()]
        alarms = found.events.filter(**own)["t"].to_list()
        after = [[t - a for t in alarms if a < t <= b] for a, b in pairwise(edges)]
        delays = [each[0] for each in after if each]
        assert row["detection_delay"] == pytest.approx(np.mean(delays))
        assert row["missed_changes"] == len(after) - len(delays) > 0
        assert row["false_alarms"] == len(alarms) - len(delays)

        totals = found.curves.filter(run=row["run"]).unique("steps").sort("steps")["online_regret"]
        starts = [0, *(1000 + t for t in edges)]
        stays, first, again = list(zip(starts, np.diff(starts).tolist(), strict=False)), 0, 0
        for number, (start, length) in list(enumerate(stays))[2:]:
            met, span = stays[number % 2][0], min(length, stays[number % 2][1])
            first += totals[met + span] - totals[met]
            again += totals[start + span] - totals[start]
        assert (row["regret_at_first"], row["regret_on_return"]) == pytest.approx((first, again))


@pytest.mark.parametrize(
    ("clock", "every", "words"),
    [
        ("change.every=50", 100, "every checkpoint falls on a jump"),
        ("change.hazard=0.01", 100, "fewer than 4 checkpoints"),
        ("change.every=500", 100, None),
    ],
)
def test_checkpoints_that_cannot_see_between_the_jumps(run, clock, every, words):
    lines = caveats(run(*SWITCH, "agent=dyna_q", clock, f"eval.every={every}"))
    assert [words in line for line in lines] == [True] * bool(words)


def test_the_strip_shows_several_runs_only_where_they_differ(run):
    for clock, rows in ("change.every=500", 1), ("change.hazard=0.002", 3):
        strips = run(*SWITCH, "agent=dyna_q", clock).panels().strips
        assert strips["run"].n_unique() == rows and set(strips["fill"]) == {0, 1}
