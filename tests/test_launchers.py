"""Hydra's launchers give the rows of a local run. The Slurm tests need .ci/with-slurm."""

import os
import re
import shutil
import signal
from contextlib import suppress
from pathlib import Path

import polars as pl
import pytest
from helpers import EXAMPLES, TINY, write

from resweep.config.jobs import ended_by_signals

needs_slurm = pytest.mark.skipif(
    not os.environ.get("RESWEEP_TEST_SLURM"), reason="needs the Slurm of .ci/with-slurm"
)
LAUNCHERS = ["joblib", pytest.param("submitit_slurm", marks=needs_slurm)]
SWEEP = *TINY, "change=smaller_reward", "agent=q_learning,step_transfer,path_transfer"


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_sweep_with_a_users_agent(cli, run, launcher):
    shutil.copytree(EXAMPLES, "conf")
    words = "-m", "-cd", "conf", *SWEEP, f"hydra/launcher={launcher}", "plot=false"
    cli(*words, "hydra.sweep.dir=out")
    local = run(*SWEEP, config_dir="conf", cache_dir="local")
    assert pl.read_parquet("out/curves.parquet").equals(local.curves)
    assert {"0", "1"} <= {job.name for job in Path("out/jobs").iterdir()}
    cli(*words, "hydra.sweep.dir=again")
    assert not Path("again/jobs").exists()


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_one_cell_is_split_across_jobs(cli, run, launcher):
    words = *TINY, "runs=10", "jobs=3", f"hydra/launcher={launcher}", "plot=true"
    assert "pruned" not in cli("-m", *words, "hydra.sweep.dir=out").stdout  # a font library's log
    assert len(list(Path("out/jobs").glob("[0-9]"))) == 3
    assert pl.read_parquet("out/curves.parquet").equals(run(*TINY, runs=10, cache_dir="x").curves)


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_cell_that_fails_in_a_job_is_named(cli, launcher):
    shutil.copytree(EXAMPLES, "conf")
    source = Path("conf/agent/q_learning.py")
    source.write_text(
        source.read_text().replace("return 1 ", "assert step.time < 9, 'no luck'; return 1 ")
    )
    words = "-m", "-cd", "conf", *SWEEP, f"hydra/launcher={launcher}", "plot=false"
    done = cli(*words, "hydra.sweep.dir=out", status=1)
    assert "agent=q_learning failed" in done.stderr and "no luck" in done.stderr
    assert len(pl.read_csv("out/summary.csv")) == 2


SIGNALLED = """
import os, time
from resweep.agents.dyna import DynaQ

class Signalled(DynaQ):
    signal: int

    def create(self, task):
        if "SLURM_JOB_ID" in os.environ:
            os.kill(os.getpid(), self.signal)
            time.sleep(5)
        return super().create(task)
"""


@needs_slurm
@pytest.mark.parametrize(
    ("number", "cause"),
    [(signal.SIGUSR2, "it ran out of time"), (signal.SIGKILL, "it ended as FAILED")],
)
def test_when_a_slurm_job_dies_the_rest_are_waited_for_and_it_is_named(cli, number, cause):
    """Slurm sends SIGUSR2 as a job's time runs out. Jobs run in turn, the doomed one first."""
    write("conf/agent/signalled.py", SIGNALLED)
    write("conf/agent/signalled.yaml", "defaults: [dyna_q, _self_]\n_target_: signalled.Signalled")
    sweep = *TINY, "agent=signalled,dyna_q", f"agent.signal={number.value}", "plot=false"
    slurm = "hydra.launcher.timeout_min=9", "hydra.launcher.array_parallelism=1"
    launcher = "hydra/launcher=submitit_slurm", *slurm
    done = cli("-m", "-cd", "conf", *sweep, *launcher, "hydra.sweep.dir=out", status=1)
    assert re.search(rf"agent=signalled.* job \d+_0 failed: {cause}", done.stderr)
    assert pl.read_csv("out/summary.csv")["agent"].to_list() == ["dyna_q"]


@pytest.mark.parametrize("error", [TimeoutError("out of time"), SystemExit(-1)])
def test_a_signal_that_ends_a_job_is_not_taken_for_an_agents_error(error):
    def handler(*_):
        raise error

    before = signal.signal(signal.SIGUSR2, handler)
    try:
        with pytest.raises(type(error)), ended_by_signals(), suppress(Exception, SystemExit):
            signal.raise_signal(signal.SIGUSR2)
        assert signal.getsignal(signal.SIGUSR2) is handler
    finally:
        signal.signal(signal.SIGUSR2, before)


@needs_slurm
@pytest.mark.parametrize(
    ("word", "message"),
    [("jobs=1002", "MaxArraySize"), ("hydra.launcher.partition=other", "invalid partition")],
)
def test_what_slurm_would_not_take_is_refused_with_the_reason(cli, word, message):
    done = cli(*TINY, "runs=1002", "hydra/launcher=submitit_slurm", word, status=2)
    assert message in done.stderr
