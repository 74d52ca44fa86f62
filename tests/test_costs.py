"""CPU time and alarms beside a rank."""

import shutil
from pathlib import Path

import pytest
from helpers import MINE, ROOT, SMALL, TINY, plain_agent
from made_up import cell, results, with_timeline

import resweep

SPIN = """
import time


def spin(seconds):
    began = time.thread_time()
    while time.thread_time() - began < seconds:
        pass
"""


def test_training_is_timed_and_evaluation_is_not(run):
    slow = """
        def learn(self, step):
            spin(2e-4)

        def values(self, state):
            spin(2e-3)
            return self.q[state]
    """
    plain_agent(slow, SPIN)
    steps = "schedule.unit=steps", "schedule.before=100", "schedule.after=100", "eval.every=25"
    found = run(*SMALL, *steps, workers=1, **MINE)
    assert found.costs["steps"].to_list() == [600]
    # With evaluation it would be over 700. Other work on the machine blurs the split.
    assert 100 < found.standings["microseconds_per_step"][0] < 450


def test_timings_are_cached_and_stay_out_of_other_files(run):
    study = (*TINY, "agent=dyna_q,old_model", "workers=1", "plot=false")
    first = run(*study)
    assert first.costs["cpu_seconds"].min() > 0 and run(*study).costs.equals(first.costs)
    assert (run(*study, "runs=2").costs["cpu_seconds"] < first.costs["cpu_seconds"]).all()
    resweep.save(first, "a")
    resweep.save(run(*study, cache_dir="other"), "b")
    differing = {
        f.name for f in Path("a").iterdir() if f.read_bytes() != Path("b", f.name).read_bytes()
    }
    assert differing == {"costs.csv", "manifest.json", ".resweep-files.json"}
    assert resweep.load("a", "b").costs.equals(first.costs)


def test_a_folder_with_no_timings():
    shutil.copytree(ROOT / "tests/folders/version_1", "old")
    old = resweep.load("old")
    assert old.standings["microseconds_per_step"].to_list() == [None, None]
    resweep.save(old, "again")
    assert not Path("again/costs.csv").exists()


def test_alarms_beside_a_rank():
    flat, alarm = [[5] * 11] * 2, "Alarm: look"
    changes = [(run, 1, t, 1, 0.0) for run in (0, 1) for t in (2, 6)]
    alarms = [(0, 1, 3, alarm), (0, 1, 9, alarm), (1, 1, 4, alarm), (1, 1, 5, alarm)]
    still = with_timeline(cell("a", flat), events=[(0, 1, 1, alarm), (1, 1, 1, "other")])
    still[0].phases[1].change = None
    moving = with_timeline(cell("a", flat, change="switch"), changes, alarms)
    silent = cell("b", flat), cell("b", flat, change="switch")
    columns = "alarms_per_run", "false_alarms_unchanged", "share_detected", "delay_in_episodes"
    found = results(still, moving, *silent).ranking.select(columns).rows()
    assert found == [pytest.approx((5 / 4, 1 / 2, 3 / 4, 2)), (None,) * 4]


def test_delays_in_episodes_and_in_steps_are_kept_apart():
    cells = [
        with_timeline(
            cell("a", [[5] * 11], env=unit), [(0, 1, 2, 1, 0.0)], [(0, 1, t, "Alarm: look")]
        )
        for unit, t in (("episodes", 3), ("steps", 9))
    ]
    cells[1][0].config["schedule"] = {"unit": "steps"}
    assert results(*cells).ranking.select("delay_in_episodes", "delay_in_steps").row(0) == (1, 7)
