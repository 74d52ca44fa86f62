"""Classes, instances, worlds and functions in place of names."""

import importlib
import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
import pytest
from helpers import PLAIN, SMALL, maze, write
from jupyter_client.manager import run_kernel

import resweep
from resweep import UserError, kit
from resweep.agents.dyna import DynaQ
from resweep.cli import main
from resweep.experiment import runner
from resweep.worlds.changes import ScaleRewards

SHORT = "schedule.before=3", "schedule.after=2", "runs=2"


class Always:
    def __init__(self, task, rng, action=1):
        self.action, self.rng = action, rng

    def act(self, state):
        return self.action

    def learn(self, step):
        return int(self.rng.integers(1000))

    def values(self, state):
        return np.arange(2) == self.action


def bandit(*rewards):
    return kit.World.from_outcomes([[[(1.0, 0, reward, True)] for reward in rewards]], 0, 1)


def halved(world):
    return world.replace(reward=world.reward / 2)


def unlabelled(results):
    return results.curves.drop("env", "change", "agent")


def test_a_class_a_world_and_a_function_by_hand(run):
    world = bandit(8, 2)
    results = run(*SHORT, "agent.action=0,1", agent=Always, env=world, change=halved)
    shown = results.summary.select("env", "change", "agent", "regret", "training_reward")
    assert shown.rows() == [
        ("world", "halved", "Always", 0, 8),
        ("world", "halved", "Always", 3, 2),
    ]
    assert world.reward.flags.writeable


def test_each_run_gets_a_copy_of_an_instance_with_a_generator_of_its_own(run):
    instances = [Always(None, np.random.default_rng(), action) for action in (0, 1)]
    results = run(*SHORT, agent=[*instances, "dyna_q"], env=bandit(8, 2))
    assert results.summary["agent"].to_list() == ["Always", "Always_2", "dyna_q"]
    from_class = run(*SHORT, agent=Always, env=bandit(8, 2))
    assert (
        results.curves.filter(agent="Always_2")
        .drop("agent")
        .equals(from_class.curves.drop("agent"))
    )


def test_objects_of_the_kit_give_the_rows_of_their_names(run):
    options = {"alpha": 0.5, "epsilon": 0.2, "gamma": 0.9, "planning_steps": 3}
    agent = DynaQ(**options, model="auto", rewards="latest")
    named = run(*SMALL, "agent=dyna_q", "change=scale_rewards", "change.factor=3", agent=options)
    given = run(*SMALL, agent=agent, change=ScaleRewards(factor=3), cache_dir="other")
    assert unlabelled(given).equals(unlabelled(named))


def test_a_gymnasium_environment_gives_the_rows_of_its_id(run):
    given = run(*SHORT, agent="dyna_q", env=gymnasium.make("FrozenLake-v1"), change="failure")
    assert given.summary["env"].to_list() == ["FrozenLake-v1"]
    assert unlabelled(given).equals(
        unlabelled(run(*SHORT, "env=gym", "change=failure", "agent=dyna_q"))
    )


def test_functions_stand_in_lists_and_phases(run):
    def plus(amount):
        return lambda world: world.replace(reward=world.reward + amount)

    cell = {"agent": Always, "env": [bandit(0, 4), bandit(0, 6)]}
    together = run(*SHORT, **cell, change=[plus(2), halved, "smaller_reward"]).summary
    assert together["optimal_return"].to_list() == [1.5, 2]
    assert together["change"][0] == "lambda+halved+smaller_reward"
    phases = {"phases": [{"change": plus(1)}, {"change": [plus(2)]}]}
    in_turn = run(*SHORT, "change=sequence", **cell, change=phases).summary
    assert in_turn["optimal_return"].to_list() == [5, 6, 7, 8]


def test_such_results_are_saved_and_say_why_they_cannot_be_rerun(run, capsys):
    results = run(*SHORT, agent=[Always, "dyna_q"], env=bandit(8, 2), change=halved)
    resweep.save(results, "out")
    assert resweep.load("out").summary.equals(results.summary)
    assert main(["rerun", "out"]) == 2
    assert "the env world was given as an object in Python" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"agent": object()}, "agent takes a name or a class with `act`"),
        ({"env": halved}, "env takes a name or a World"),
        ({"change": bandit(1)}, "change takes a name or a function"),
        ({"change": lambda world: None}, "must return a World"),
        ({"env": gymnasium.make("CartPole-v1")}, "CartPole-v1 cannot be used"),
        ({"agent": []}, "an empty list"),
        ({"agent": {"alpha": object()}}, "agent.alpha takes numbers"),
    ],
)
def test_an_object_of_the_wrong_kind(keywords, message):
    with pytest.raises(UserError, match=message):
        resweep.world(**keywords)


def test_logged_numbers_reach_curves_summaries_claims_and_the_figure(run):
    class Counting(Always):
        logs = ("tries", "mean")
        tries, mean = 0, None

        def learn(self, step):
            self.tries, self.mean = self.tries + 1, np.float32(step.reward)

    claim = {"claim": "c", "value": {"where": {"agent": "Counting"}, "of": "tries"}, "above": 3.9}
    cell = {"agent": [Counting, "dyna_q"], "env": bandit(8, 2), "claims": [claim]}
    resweep.save(run(*SHORT, "figure.y=tries", **cell), "out")
    curves = pl.read_parquet("out/curves.parquet")
    own = curves.filter(agent="Counting", run=1)
    assert own["tries"].to_list() == [0, 1, 2, 3, 3, 4, 5]
    assert own["mean"].to_list() == [None, *[2] * 6]
    assert curves.filter(agent="dyna_q")["tries"].is_null().all()
    results = resweep.load("out")
    assert results.summary.select("mean_tries", "last_tries").rows() == [(4, 5), (None, None)]
    assert results.claims.select("value", "holds").row(0) == (4, True)
    assert (
        results.panels().y_name == "tries" and "mean tries" in Path("out/report.html").read_text()
    )
    with pytest.raises(
        UserError, match=r"figure\.y: there is no quantity trys\. Did you mean tries"
    ):
        run(*SHORT, "figure.y=trys", **cell)


def test_a_compiled_agent_logs_and_draws_as_an_episode_begins(run):
    from typing import NamedTuple

    class Memory(NamedTuple):
        values: kit.Values
        epsilon: float
        drawn: np.ndarray

    class Drawing(kit.Agent):
        logs = ("drawn",)

        def create(self, task):
            return Memory(kit.new_values(task.n_states, task.n_actions), 1.0, np.zeros(1))

        @staticmethod
        def begin(memory, state, rng):
            memory.drawn[0] = kit.normal(rng, 5.0)

        @staticmethod
        def learn(memory, step, rng):
            return 0

    curves = run(*maze("SG"), "schedule.before=400", runs=1, agent=Drawing).curves
    drawn = curves.filter(pl.col("t") > 0)["drawn"]
    assert (drawn.mean(), drawn.std()) == pytest.approx((5, 1), abs=0.15)


IMPORTED = """
import os, sys, time

COST = 1

class Imported(Mine):
    def begin(self, state):  # the first process waits until another has joined it or given up
        if "loky" in " ".join(sys.orig_argv):
            open("go", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.01)
    def learn(self, step):
        return COST
"""


@pytest.mark.parametrize("cost", [1, 5])
def test_other_processes_run_an_imported_class_only_as_it_is_in_memory(run, monkeypatch, cost):
    write(f"library/costs_{cost}.py", PLAIN + IMPORTED)
    monkeypatch.syspath_prepend(Path("library").absolute())
    module, notes = importlib.import_module(f"costs_{cost}"), []
    module.COST = cost
    monkeypatch.setattr(runner, "note", lambda text: (notes.append(text), write("go", "")))
    curves = run(*SMALL, agent=module.Imported, workers=3, runs=6).curves
    assert curves["backups"].equals(curves["steps"] * cost)
    assert ["differs from its file" in note for note in notes] == [True] * (cost != 1)


def test_every_cell_is_refused_that_draws_from_a_global_generator_in_compiled_code(run):
    class Drawing(DynaQ):
        @staticmethod
        def learn(memory, step, rng):
            return np.random.randint(9)

    options = {"epsilon": 0.2, "gamma": 0.9, "planning_steps": 0, "model": "auto"}
    agents = [Drawing(**options, alpha=alpha, rewards="latest") for alpha in (0.5, 1)]
    with pytest.raises(UserError, match=r"2 cell\(s\) failed.*draws from np\.random"):
        run(*SMALL, agent=[*agents, "dyna_q"], workers=1)


def test_an_exception_shows_the_lines_of_a_class_that_is_installed(run, monkeypatch):
    write("site-packages/installed.py", PLAIN.replace("row = self.q[state]", "row = {}[state]"))
    monkeypatch.syspath_prepend(Path("site-packages").absolute())
    with pytest.raises(UserError, match=r"installed\.py, line \d+, in act\n +row = \{\}"):
        run(*SMALL, agent=importlib.import_module("installed").Mine, workers=1)


NOTEBOOK = """
import functools, os, sys, time, resweep
from typing import NamedTuple
from resweep import kit
from numpy.random import randint
from random import random
from scipy.stats import beta

def cost(agent, **options):
    curves = resweep.run(*{small}, agent=agent, **options).curves
    return set((curves["backups"] / curves["steps"]).drop_nans())

COST = 2

@functools.cache
def nothing(depth):
    return depth and nothing(depth - 1)

class Plain(Mine):
    def begin(self, state):  # the kernel waits until another process has taken a run
        if "loky" in " ".join(sys.orig_argv):
            open("joined", "w").close()
        while os.path.exists("wait") and not os.path.exists("joined"):
            time.sleep(0.01)
    def learn(self, step):
        return COST + nothing(3)

class Memory(NamedTuple):
    values: kit.Values
    epsilon: float

class Compiled(kit.Agent):
    def create(self, task):
        return Memory(kit.new_values(task.n_states, task.n_actions), 1.0)
    @staticmethod
    def learn(memory, step, rng):
        return COST
"""


def test_classes_in_a_real_notebook(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    cells = [
        PLAIN,
        NOTEBOOK.format(small=SMALL),
        "open('wait', 'w').close(); assert cost(Plain, workers=2, runs=6) == {2}",
        "os.remove('joined'); assert cost(Plain, workers=1) == {2}; os.remove('wait')  # cached",
        "class Draws(Plain):\n    def learn(self, step):\n"
        "        return randint(99) + int(99 * random() + 99 * beta.rvs(1, 1))",
        "alone = cost(Draws, workers=1, runs=6, cache_dir='alone'); open('wait', 'w').close()",
        "assert cost(Draws, workers=2, runs=6) == alone; os.remove('wait')",
        "assert cost(Compiled) == {2}",
        "COST = 3",
        "assert cost([Plain, Compiled]) == {3}",
        "class Plain(Mine):\n    def learn(self, step): return 4",
        "assert cost(Plain) == {4}",
    ]
    with run_kernel(cwd=".") as kernel:
        for code in cells:
            reply = kernel.execute(code, reply=True, timeout=120)["content"]
            assert reply["status"] == "ok", (code, reply.get("evalue"))


def test_generators_deep_in_an_instance_are_the_runs_own(run):
    class Nested:
        __slots__ = ("parts",)

        def __init__(self, draw):
            self.parts = {"draw": [draw]}

        def act(self, state):
            return 0

        def learn(self, step):
            return int(1e6 * self.parts["draw"][0].random())

    draws = np.random.default_rng(0), random.Random(0), np.random.RandomState(0)
    results = run(*SHORT, agent=[*map(Nested, draws)], env=bandit(8, 2))
    totals = results.curves.group_by("agent", "run").agg(pl.last("backups"))
    assert totals["backups"].n_unique() == 6
    assert resweep.check(agent=Nested(draws[0]))


def test_a_world_from_gymnasiums_own_table():
    table = gymnasium.make("FrozenLake-v1").unwrapped.P
    world = kit.World.from_outcomes(table, 0, 100)
    assert resweep.optimal_return(world) == pytest.approx(0.7442, abs=1e-4)


def test_annotations_may_name_types_that_are_never_imported(run):
    class Typed(Always):
        def __init__(self, task: Absent, rng: Absent, action: Absent = 0):  # noqa: F821
            super().__init__(task, rng, action)

    assert run(*SHORT, agent=Typed, env=bandit(8, 2)).summary["regret"].item() == 0
