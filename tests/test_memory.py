"""Results are worked through in batches, which changes no number and keeps memory flat."""

import gc
import json
import pickle
import subprocess
import sys
import weakref
from pathlib import Path

import polars as pl
import pytest
from helpers import EXAMPLES, TINY, write

import resweep
from resweep import api
from resweep.agents.parts import find
from resweep.agents.parts.model import Model
from resweep.experiment.run import Run

UNDER_A_CAP = """
import re, resource
from pathlib import Path
from resweep.cli import main

def work(study, out):
    assert main([study, "hydra.sweep.dir=" + out]) == 0
    assert main(["report", out, "few", "--table", "markdown", "--ranking"]) == 0

work("few.yaml", "few")  # libraries, threads and a batch's worth of memory are now in place
used = int(re.search(r"VmData:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 300_000_000,) * 2)
work("many.yaml", "many")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_more_rows_than_fit_in_memory_are_written_and_merged():
    """Eight million rows take 900 MB as a frame. The cases are all alike, so one is computed."""
    for name, cases in ("few", 8), ("many", 80):
        study = {
            "defaults": [{"override /env": "blocking_maze"}, {"override /agent": "dyna_q"}],
            "schedule": {"before": 0, "after": 19_999},
            "agent": {"planning_steps": 0},
            "eval": {"every": 1},
            "runs": 5,
            "plot": False,
            "cases": {f"case {number}": {"seed": 0} for number in range(cases)},
            "claims": [{"claim": "x", "value": {"where": {}}, "above": 0}],
        }
        write(f"{name}.yaml", json.dumps(study))
    subprocess.run([sys.executable, "-c", UNDER_A_CAP], check=True, timeout=600)
    assert pl.scan_parquet("many/curves.parquet").select(pl.len()).collect().item() == 8_000_400


def test_small_batches_on_disk_give_the_same_results(run, monkeypatch):
    sweep = *TINY, "agent=dyna_q,fresh_start", "change=none,swap_actions", "plot=false"
    whole = run(*sweep, "claims=[{claim:x,value:{where:{},take:min},above:0}]")
    for module in "batches", "folder":
        monkeypatch.setattr(f"resweep.analysis.{module}.BATCH_ROWS", 20)
    monkeypatch.setattr("resweep.analysis.batches.HELD_BYTES", 1)
    resweep.save(whole, "out")
    parted = pickle.loads(pickle.dumps(resweep.load("out")))
    assert len(list(parted.rows)) == 4
    for name in "curves", "scores", "summary", "ranking", "comparisons", "claims":
        assert getattr(parted, name).equals(getattr(whole, name)), name
    assert parted.panels().points.equals(whole.panels().points)


def test_many_lines_share_a_budget_of_points(run, monkeypatch):
    monkeypatch.setattr("resweep.analysis.pictures.panels.POINTS_IN_ALL", 100)
    found = run(*TINY, "agent=dyna_q", "schedule.before=0", "schedule.after=200", "seed=range(5)")
    lines = found.panels().points.group_by("cell").agg(pl.len(), t=pl.first("x"), end=pl.last("x"))
    assert lines["len"].is_between(10, 21).all()
    assert lines.select("t", "end").unique().rows() == [(0, 200)]


A_LARGE_WORLD = """
import re, resource, sys
from pathlib import Path
from resweep import UserError, api
from resweep.studies.execute import execute

plan = api.plan("env=dyna_maze", "env.scale=45", "env.slip=0.1", "agent=dyna_q", "runs=1")
used = int(re.search(r"VmData:\\s*(\\d+)", Path("/proc/self/status").read_text())[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 200_000_000,) * 2)
try:
    execute(plan)
except UserError as error:
    sys.exit(str(error))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_world_that_does_not_fit_in_memory_is_refused_before_any_work():
    command = [sys.executable, "-c", A_LARGE_WORLD]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert "cannot have so much memory" in done.stderr and "Traceback" not in done.stderr
    assert "Compiling" not in done.stderr and not list(Path("outputs").rglob("*.run"))


@pytest.mark.parametrize("agent", ["step_transfer", "plain_q"])
def test_a_finished_run_is_freed_without_the_garbage_collector(agent):
    """The command line seldom collects, and a run's arrays do not count toward its next time."""
    lines = f"agent={agent}", "change=smaller_reward", "schedule.before=3", "schedule.after=3"
    cell = api.plan(*lines, config_dir=EXAMPLES).cells[0]

    def watched():
        run = Run(cell, 0)
        run.train_phase()
        run.finish()
        memory = run.learner.memory
        return weakref.ref(memory.instance if agent == "plain_q" else find(memory, Model).edges)

    watched()
    gc.disable()
    try:
        assert watched()() is None
    finally:
        gc.enable()
