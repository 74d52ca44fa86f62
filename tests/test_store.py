"""Nothing is lost or computed twice."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import polars as pl
import pytest
from helpers import TINY

from resweep import api
from resweep.experiment.run import Run
from resweep.experiment.store import Store

LONG = "env=shortcut_maze", "agent=dyna_q", "eval=none", "agent.planning_steps=3000", "runs=80"
LONG += "plot=false", "eval.every=1000"


@pytest.fixture
def trained(monkeypatch):
    """The (phase, run) of every phase that is really trained."""
    phases, train = [], Run.train_phase

    def counted(run):
        phases.append((run.phase, run.number))
        train(run)

    monkeypatch.setattr(Run, "train_phase", counted)
    return phases


def entries(cache="outputs/cache"):
    return sorted(Path(cache).glob("runs/*/*.run"))


def start(*words):
    command = [sys.executable, "-m", "resweep", *words]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_only_what_is_missing_is_computed(run, trained):
    first = run(*TINY).curves
    trained.clear()
    assert run(*TINY, workers=1).curves.equals(first) and not trained
    assert run(*TINY, runs=2).curves.equals(first.filter(pl.col("run") < 2)) and not trained
    run(*TINY, runs=5)
    assert sorted(trained) == [(0, 3), (0, 4), (1, 3), (1, 4)]


def test_training_before_the_change_is_done_once(run, trained):
    agents = "agent=fresh_start,old_model,path_transfer,step_transfer"
    run(*TINY, agents, "change=larger_reward,smaller_reward", runs=1)
    assert sorted(trained) == [(0, 0)] + [(1, 0)] * 8


@pytest.mark.parametrize(
    "other",
    [
        "seed=1",
        "agent.epsilon=0.9",
        "agent.carry_weight=2",
        "env.slip=0.1",
        "env.horizon=9",
        "change.factor=9",
        "eval=sampled",
        "eval.every=2",
        "schedule.after=4",
        "schedule.unit=steps",
    ],
)
def test_any_option_that_matters_is_in_the_key(run, trained, other):
    run(*TINY, "change=scale_rewards")
    trained.clear()
    run(*TINY, "change=scale_rewards", other)
    assert len(trained) == 6


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("change.phases=[{change:none,reset:?}]", ("true", "false")),
        ("change.phases=[{change:{name:switch,among:[none,failure],every:?}}]", "12"),
        ("change.phases=[{change:{name:wander,size:?}}]", "12"),
    ],
)
def test_what_leaves_the_worlds_alone_is_in_the_key_too(line, values):
    plans = (api.plan(*TINY, "change=sequence", line.replace("?", each)) for each in values)
    assert len({plan.cells[0].key for plan in plans}) == 2


def test_cells_with_more_training_before_the_change_do_not_share_it(run):
    last = run(*TINY, "schedule.before=2,4").curves.group_by("schedule.before").last()
    assert sorted(last["episodes"]) == [2 + 3, 4 + 3]


def stored_runs(count):
    """A cell whose runs differ in their changes and events, its store, and each of the runs."""
    switch = "change=switch", "change.among=[none,swap_ends]", "change.hazard=0.2"
    restarts = "agent=restart_q_ucb", "agent.period=7", "agent.unit=steps", "schedule.after=20"
    plan = api.plan("env=lock", *switch, *restarts, "eval=none", runs=count)
    runs = [Run(plan.cells[0], number, compile=False) for number in range(count)]
    for run in runs:
        run.train_phase()
    return plan.cells[0], Store(plan.settings), [run.finish() for run in runs]


def test_entries_that_overlap_give_each_run_once():
    cell, store, runs = stored_runs(4)
    assert len({run.changes for run in runs}) == len({run.events for run in runs}) == 4
    store.save(cell, 0, runs[:2])
    store.save(cell, 1, runs[1:])
    loaded = store.load(cell)
    for field, found in loaded._asdict().items():
        assert bytes(found) == b"".join(bytes(getattr(run, field)) for run in runs), field


def test_an_entry_under_another_name_is_not_served():
    cell, store, runs = stored_runs(2)
    store.save(cell, 0, runs[:1])
    entries()[0].copy(entries()[0].with_name("1-2.run"))
    assert store.finished(cell).tolist() == [True, False]


def test_an_edited_map_file_is_not_served_stale(run):
    best = []
    for text in "S.G", "SG.":
        Path("map.txt").write_text(text)
        best.append(run("env=maze", "env.map_file=map.txt", runs=1).curves["optimal_return"][0])
    assert best == [0.95, 1]


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-8], lambda b: b"", lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:]]
)
def test_a_damaged_entry_is_computed_again(run, trained, damage):
    first = run(*TINY).curves
    entries()[1].write_bytes(damage(entries()[1].read_bytes()))
    trained.clear()
    assert run(*TINY).curves.equals(first)
    assert trained == [(0, 1), (1, 1)]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_after_an_interruption(cli, run, how):
    with start(*LONG, "hydra.run.dir=out") as process:
        while not entries() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(how)
        errors = process.communicate()[1]
    assert process.returncode == (130 if how == signal.SIGINT else -9)
    assert "Traceback" not in errors and not Path("out").exists()
    done = cli(*LONG, "hydra.run.dir=out")
    assert "Computing" in done.stderr and "Computing 80" not in done.stderr
    assert pl.read_parquet("out/curves.parquet").equals(run(*LONG, cache_dir="other").curves)


@pytest.mark.parametrize("room", [100, 3000])
def test_the_same_command_resumes_after_the_disk_fills(cli, run, room):
    """With no room for the runs, and with room for them but not for the results."""
    whole = run(*TINY, cache_dir="other").curves

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    done = cli(*TINY, "hydra.run.dir=out", status=1, preexec_fn=limit)
    assert "too large" in done.stderr and not list(Path("out").glob("*"))
    cli(*TINY, "hydra.run.dir=out", "plot=false")
    assert pl.read_parquet("out/curves.parquet").equals(whole)


def test_two_commands_share_a_cache():
    with (
        start(*LONG, "hydra.run.dir=a") as one,
        start(*LONG, "hydra.run.dir=b", "workers=3") as two,
    ):
        one.communicate(), two.communicate()
    assert (one.returncode, two.returncode) == (0, 0)
    assert pl.read_parquet("a/curves.parquet").equals(pl.read_parquet("b/curves.parquet"))


def test_the_cache_shows_its_size_and_clears_only_its_own_files(cli, run):
    run(*TINY, "seed=0,1", cache_dir="kept")
    Path("kept/runs/mine.txt").write_text("mine")
    assert "MB for 2 cells" in cli("cache", "cache_dir=kept").stdout
    cli("cache", "--clear", "cache_dir=kept")
    assert [file.name for file in Path("kept/runs").iterdir()] == ["mine.txt"]
