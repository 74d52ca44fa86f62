"""Time runs one way, and what an agent is judged by."""

import polars as pl
import pytest
from helpers import MINE, SMALL, maze, plain_agent, write

from resweep import api
from resweep.experiment import built_worlds
from resweep.experiment.run import Run

BLOCKING = "env=blocking_maze", "change=sequence", "runs=2", "schedule.after=600"


@pytest.mark.parametrize("agent", ["dyna_q_plus", "old_model", "step_transfer"])
def test_a_later_phase_alters_no_earlier_row(run, agent):
    def rows(*phases):
        return run(*BLOCKING, f"change.phases=[{','.join(phases)}]", agent=agent).curves

    walls, chance = "{change:move_walls}", "{change:failure,length:1}"
    assert rows(walls, chance).filter(pl.col("phase") < 2).equals(rows(walls))
    assert rows(chance).filter(phase=0).equals(rows(walls).filter(phase=0))


def test_the_task_says_nothing_of_what_is_to_come(run):
    body = """
    def __init__(self, task, rng): super().__init__(task, rng); self.task = task
    def learn(self, step): return self.task.n_outcomes + self.task.stochastic
    """
    plain_agent(body)
    still, failing = run(*SMALL, "change=none,failure", **MINE).curves.partition_by("change")
    assert still.filter(phase=0)["backups"].equals(failing.filter(phase=0)["backups"])


def test_an_auto_model_starts_to_count_when_chance_comes():
    run = Run(api.plan(*SMALL, "agent=dyna_q", "change=failure", "schedule.after=99").cells[0], 0)
    run.train_phase()
    assert run.learner.memory.model.latest
    run.finish()
    edges = run.learner.memory.model.edges
    most_tried = edges[edges["tries"].argmax()]
    assert most_tried.sibling and 0.2 < min(most_tried.prob, 1 - most_tried.prob) < 0.4


def test_events_are_counted_when_told_makes_a_new_memory(run):
    source = """
from typing import NamedTuple
from resweep import kit
class Memory(NamedTuple):
    values: kit.Values
    epsilon: float
    events: kit.Events
class Mine(kit.Agent):
    event_names = ("reached the goal",)
    def create(self, task):
        return Memory(kit.new_values(task.n_states, task.n_actions), 1.0, kit.new_events())
    def told(self, memory, notice):
        return self.create(notice.task)
    @staticmethod
    def learn(memory, step, rng):
        if step.terminated:
            kit.report(memory.events, step, 0)
        return 0
"""
    write("conf/agent/mine.py", source)
    write("conf/agent/mine.yaml", "_target_: mine.Mine")
    scores = run(*SMALL, "change=larger_reward", **MINE).scores
    assert scores.filter(run=0)["events"].to_list() == [8, 4]


@pytest.mark.parametrize(
    ("near", "far", "cost", "shift", "mean"),
    [(3, 4, 1, -1, 0.5), (0.3, 0.4, 0.1, -0.1, 0.05), (0.7, 1.4, 0.7, -0.1, -0.15)],
)
def test_routes_that_differ_only_by_rounding_tie(run, near, far, cost, shift, mean):
    """The two routes are worth the same, until a toll on each step falls twice on the longer."""
    world = *maze("AS.G"), f"env.goals={{A:{near},G:{far}}}", f"env.step_cost={cost}"
    agent = "agent=frozen", "agent.gamma=1", "agent.alpha=1", "agent.theta=0", "agent.epsilon=0.5"
    rest = "env.discount=1", "env.horizon=40", "change=shift_rewards", f"change.amount={shift}"
    curves = run(*world, *agent, *rest, "schedule.before=300", "schedule.after=1", runs=2).curves
    assert curves.filter(phase=1)["eval_return"].to_list() == pytest.approx([mean] * 4)


@pytest.mark.parametrize(
    ("overrides", "gamma"),
    [
        ("env=dyna_maze agent=auto_transfer", 0.95),
        ("env=dyna_maze env.discount=0.8 agent=dyna_q", 0.8),
        ("env=dyna_maze env.discount=0.8 agent=dyna_q agent.gamma=0.5", 0.5),
        ("env=dyna_maze env.discount=1 agent=dyna_q", 0.95),
        ("env=cycle agent=auto_transfer", 0.99),
    ],
)
def test_an_agent_plans_with_the_discount_that_it_is_judged_by(overrides, gamma):
    cell = api.plan(*overrides.split()).cells[0]
    assert cell.agent.gamma == cell.config["agent"]["gamma"] == gamma


def test_auto_transfer_takes_the_near_goal_that_the_discount_favours(run):
    corridor = *maze("G.S" + "." * 20 + "A"), "env.goals={G:1,A:2}"
    scores = run(*corridor, agent="auto_transfer", runs=2).scores
    assert scores["final_performance"].to_list() == pytest.approx([0.95] * 4)


@pytest.mark.parametrize("budget_for_one", [False, True])
def test_many_worlds_are_built_once_however_many_runs_there_are(run, monkeypatch, budget_for_one):
    built, build = [], built_worlds.BuiltWorld.__init__
    monkeypatch.setattr(
        built_worlds.BuiltWorld, "__init__", lambda *both: built.append(build(*both))
    )
    monkeypatch.setattr(
        built_worlds, "_LEAST", built_worlds.BUDGET if budget_for_one else built_worlds._LEAST
    )
    phases = ",".join(f"{{change:{{name:scale_rewards,factor:{n}}},length:1}}" for n in range(70))
    run(*SMALL, "agent=dyna_q", "change=sequence", f"change.phases=[{phases}]", runs=8)
    assert len(built) == 71
