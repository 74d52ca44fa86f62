"""RL-CD traced by hand, and in a maze that switches."""

import numpy as np
import polars as pl
import pytest
from helpers import agent, rng, step, task

from resweep import api, kit

PAPER = {"par": 0, "optimism": 0, "gamma": 0.5}
SWITCHING = (
    "env=dyna_maze",
    "change=switch",
    "change.among=[none,{name:swap_actions,actions:[0,1,2,3]}]",
    "change.every=3000",
    "schedule.unit=steps",
    "schedule.before=0",
    "schedule.after=18000",
    "agent=rl_cd",
    "runs=5",
)


def teach(learner, memory, outcomes):
    """State 0's one action has each `(reward, next)` in turn. Returns the models that learned."""
    used = []
    for reward, after in outcomes:
        time = int(memory.last_used.max()) + 1
        learner.learn(memory, step(1, 0, 0, reward, after, time=time), rng())
        used.append(int(memory.context[0]))
    return used


def test_quality_and_capped_counts_by_hand():
    learner = agent("rl_cd", **PAPER, max_count=2, rho=0.5, omega=0.25, min_quality=-1)
    memory = learner.create(task(3, 1))
    qualities = []
    for outcome in (0, 1), (0, 1), (6, 2), (6, 2):
        teach(learner, memory, [outcome])
        qualities.append(memory.quality[0])
    # e is 0 with no count; 1/2 with half of it; -1; and then T = (2/3, 1/3) and R = 2.
    e = 0.25 * (1 - 2 * (4 / 6) ** 2) + 0.75 * (1 - 2 * (2 / 3) ** 2)
    assert qualities == pytest.approx([0, 0.25, -0.375, (-0.375 + e) / 2])
    assert learner.value(memory, 0, 0) == pytest.approx(2 + (6 - 2) / 3)  # N stays at 2


def test_it_starts_a_model_returns_to_one_and_replaces_the_longest_unused():
    learner = agent("rl_cd", **PAPER, max_count=1, rho=1, omega=0, max_models=2)
    memory = learner.create(task(4, 1))
    a, b, c = (1, 1), (2, 2), (3, 3)
    assert teach(learner, memory, [a, a, b, b, a, c]) == [0, 0, 1, 1, 0, 1]
    assert learner.value(memory, 0, 0) == 3  # nothing is left of b
    assert teach(learner, memory, [a]) == [0]
    assert learner.value(memory, 0, 0) == 1
    names = [learner.event_name(kind) for kind in memory.events.entries["kind"][:4]]
    assert names == ["alarm: new model", "alarm: switch"] * 2


def test_a_world_that_comes_back_is_recognised(run):
    results = run(*SWITCHING, "agent.min_quality=-0.1,-2")
    late = results.curves.filter(pl.col("t") > 6000, pl.col("t") % 3000 == 200)
    share = (pl.col("eval_return") / pl.col("optimal_return")).mean()
    shares = dict(late.group_by("agent.min_quality").agg(share).iter_rows())
    assert shares[-0.1] > 0.9
    assert shares[-2] < 0.6  # it can never start a second model
    assert results.events["t"].min() > 3000


def test_a_replay_is_shown_the_model_in_use():
    learner = agent("rl_cd", **PAPER, max_count=1, rho=1, omega=0)
    memory = learner.create(task(3, 1))
    teach(learner, memory, [(1, 1), (2, 2)])
    model, values = learner.shown(memory)
    assert values.q.tolist() == [2, 0, 0]
    edges = model.edges[np.flatnonzero(model.edges["count"])]
    assert edges[["pair", "next"]].tolist() == [(0, 2)]


def test_models_that_would_not_fit_are_refused():
    with pytest.raises(kit.UserError, match=r"1,000 models of 2,004 states .* GB .* limit is 2 GB"):
        api.plan("env=cycle", "agent=rl_cd", "agent.max_models=1000")
