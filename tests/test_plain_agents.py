"""Ordinary Python classes as agents."""

import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from helpers import MINE, SMALL, maze, plain_agent, write

import resweep
from resweep import UserError
from resweep.cli import main

EAST = """
def act(self, state): return 1
def values(self, state): return [0, 1, 0, 0]
"""


def test_a_fixed_policy_by_hand(run):
    plain_agent(EAST)
    curves = run(*maze("S..G"), "schedule.before=2", "schedule.after=0", runs=1, **MINE).curves
    rows = curves.filter(phase=0).select("steps", "reward", "backups", "eval_return").rows()
    assert rows == [(0, 0, 0, 0.95**2), (3, 1, 0, 0.95**2), (6, 2, 0, 0.95**2)]


def test_what_the_class_is_given_and_in_what_order(run):
    body = """
    def __init__(self, task, rng, **rest): self.note("init", task.horizon, task.discount, rest)
    def begin(self, state): self.note("begin", state)
    def learn(self, step): self.note(*step); return 7
    def told(self, notice): self.note("told", notice.state, notice.task.stochastic)
    def act(self, state): return 1
    def values(self, state): return [0] * 4
    def note(self, *words): print(json.dumps(words), file=open("calls", "a"))
    """
    plain_agent(body, "import json", "colour: red")
    steps = "schedule.unit=steps", "schedule.before=1", "schedule.after=1", "env.horizon=9"
    change = "change=failure", "change.prob=1e-9"
    assert run(*maze("S.G"), *steps, *change, runs=1, **MINE).curves["backups"][-1] == 14
    assert [*map(json.loads, Path("calls").read_text().splitlines())][-5:] == [
        ["init", 9, 0.95, {"colour": "red"}],
        ["begin", 0],
        [0, 1, 1, 0.0, 1, False, False, 1],
        ["told", 1, True],
        [1, 1, 5, 1.0, 2, True, False, 2],
    ]


def test_it_learns_in_a_sweep_with_compiled_agents_and_takes_only_its_own_options(run):
    plain_agent()
    sweep = "agent=mine,dyna_q", "agent.planning_steps=0,5", "agent.alpha=1", "schedule.before=60"
    summary = run(*SMALL, *sweep, config_dir="conf").summary
    assert summary["agent.planning_steps"].to_list() == [None, 0, 5]
    assert summary["final_performance"].to_list() == pytest.approx([0.95**2] * 3)


def test_rows_are_the_same_in_other_processes_uncompiled_and_from_the_cache(run):
    """The first process waits until another has taken a run."""
    body = """
    def begin(self, state):
        if "loky" in " ".join(sys.orig_argv):
            open("joined", "w").close()
        while os.path.exists("wait") and not os.path.exists("joined"):
            time.sleep(0.01)
    def learn(self, step):
        super().learn(step)
        return np.random.randint(9) + random.randrange(9)
    """
    plain_agent(body, "import os, random, sys, time")
    cell = *SMALL, "change=swap_actions", "runs=6"
    alone = run(*cell, **MINE, workers=1, cache_dir="alone").curves
    assert alone.equals(run(*cell, **MINE, compile=False).curves)
    write("wait", "")
    assert alone.equals(run(*cell, **MINE, workers=2).curves)
    Path("joined").unlink()  # any new run would now wait for ever
    assert alone.equals(run(*cell, **MINE, workers=1).curves)


def test_a_worker_prints_at_once_and_ends_with_a_command_that_is_killed():
    body = """
    def begin(self, state):
        if "loky" in " ".join(sys.orig_argv):
            print("in a worker")
        time.sleep(100)
    """
    plain_agent(body, "import sys, time")
    words = [sys.executable, "-m", "resweep", *SMALL, "-cd", "conf", "agent=mine", "workers=2"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=buffered) as command:
        line = command.stdout.readline()
        command.kill()
        command.communicate(timeout=30)  # the pipe stays open while a worker lives
    assert line == "in a worker\n"


def test_an_exception_shows_the_users_lines_and_finished_runs_are_kept(capsys):
    body = """
    def learn(self, step):
        if step.time == 5 and os.path.exists("outputs/cache/runs"):
            self.look_up(step)
    def look_up(self, step):
        return {}["missing"]
    """
    plain_agent(body, "import os")
    words = [*SMALL, "-cd", "conf", "agent=mine", "workers=1", "plot=false"]
    assert main(words) != 0
    message = capsys.readouterr().err
    assert "agent=mine failed: run 1, step 5" in message and "KeyError: 'missing'" in message
    assert "in learn\n    self.look_up(step)" in message and 'return {}["missing"]' in message
    assert "resweep/" not in message.partition("failed")[2]
    assert main([*words, "runs=1"]) == 0 and "Computing" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def act(self, state): return 4", "step 1: Mine.act returned 4 in state 0.*0 to 3"),
        ("def act(self, state): return -1", "returned -1"),
        ("def act(self, state): return 0.5", "returned 0.5"),
        ("def act(self, state): pass", "returned None"),
        ("def act(self, state): return np.arange(2)", r"returned \[0, 1\]"),
        ("def values(self, state): return [0, np.inf, 0, 0]", "inf for action 1 in state 0"),
        ("def values(self, state): return [np.nan] * 4", "nan for action 0"),
        ("def values(self, state): return [0]", "4 numbers, one for each action"),
        ("def values(self, state): return dict.fromkeys(range(4), 0)", "a list or an array"),
        ("def learn(self, step): return 0.25", "learn returned 0.25"),
        ("def learn(self, step): raise SystemExit(0)", "SystemExit"),
        ("def __init__(self, task, rng): 1 / 0", r"run 0: .*mine.py, line \d+: ZeroDivision"),
        ("def __init__(self, task): pass", r"must start with \(self, task, rng\)"),
        ("def __init__(self, task, rng, size): pass", "agent.size is missing"),
        ("act = None", "has no method `act`"),
        ("logs = 'error'", "must be a tuple of names"),
        ("logs = ('steps',)", "already use the name steps"),
        ("logs = ('q',)", "q is not one number"),
        ("logs = ('absent',)", "names absent, which it does not have"),
    ],
)
def test_a_breach_of_the_contract_is_named(run, body, message):
    plain_agent(body)
    with pytest.raises(UserError, match=message):
        run(*SMALL, **MINE)


def test_an_unknown_option(run):
    plain_agent()
    with pytest.raises(UserError, match=r"unknown key agent\.alpah\. Did you mean alpha"):
        run(*SMALL, "agent.alpah=1", **MINE)


def test_a_class_with_no_values_trains_and_is_not_evaluated(run):
    plain_agent("values = None")
    curves = run(*SMALL, **MINE).curves
    assert curves["eval_return"].null_count() == len(curves) and curves["reward"][-1] == 12


def test_it_is_checked_tuned_and_replayed():
    plain_agent()
    assert len(resweep.check(**MINE)) == 3
    words = [*SMALL, "-cd", "conf", "agent=mine", "plot=false", "hydra.sweep.dir=out"]
    assert main(["tune", *words, "change=swap_actions", "agent.alpha=0,0.5"]) == 0
    assert pl.read_csv("out/tuning.csv").filter("chosen")["agent.alpha"].to_list() == [0.5]
    assert main(["replay", "out", "--out", "shown"]) == 0
    assert "every row matches" in Path("shown/replay.txt").read_text()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("def act(self, state): return np.random.default_rng().integers(4)", "the second time"),
        ("def values(self, state): return self.rng.random(len(self.q[0]))", "evaluation changes"),
    ],
)
def test_the_checker_finds_breaches(body, message):
    plain_agent(body)
    with pytest.raises(UserError, match=message):
        resweep.check(**MINE)
