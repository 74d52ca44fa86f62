"""RestartQ-UCB traced by hand, and the combination lock."""

import numpy as np
import pytest
from helpers import agent, maze, rng, step

from resweep import api, kit
from resweep.agents.restart_q_ucb import next_length

PAPER = {"first_stage": "null", "monotone": True, "max_reward": 1, "optimism": 0, "bonus": 0.1}
TWO_STEPS = kit.Task(2, 1, 4, True, horizon=2)


def episode(learner, memory, first, second):
    with np.errstate(over="ignore"):
        learner.begin(memory, 0, rng())
        for state, reward in enumerate((first, second)):
            learner.act(memory, state, rng())
            learner.learn(memory, step(1, state, 0, reward, 1, truncated=state == 1), rng())
    return [learner.value(memory, state, 0) for state in (0, 1)]


def test_stages_have_the_papers_lengths():
    lengths = [5.0]
    for _ in range(7):
        lengths.append(next_length(lengths[-1], 5))
    assert lengths == [5, 6, 7, 8, 9, 10, 12, 14]
    assert next_length(1.0, 20) == 1.05


@pytest.mark.parametrize("monotone", [True, False])
def test_two_stages_by_hand(monotone):
    learner = agent("restart_q_ucb", **PAPER | {"monotone": monotone})
    memory = learner.create(TWO_STEPS)
    assert episode(learner, memory, 0, 0.2) == [2, 1]  # H - h, until a stage of 2 visits ends
    first = [0.25 + 1 + 0.1 / 2**0.5, 0.3 + 0.1 / 2**0.5]
    assert episode(learner, memory, 0.5, 0.4) == pytest.approx(first)
    episode(learner, memory, 0, 1)
    assert episode(learner, memory, 0, 1) == pytest.approx(first)  # the next stage has 3
    second = [first[1] + 0.1 / 3**0.5, first[1] if monotone else 1 + 0.1 / 3**0.5]
    assert episode(learner, memory, 0, 1) == pytest.approx(second)


def test_a_restart_clears_the_bounds_and_the_stages():
    learner = agent("restart_q_ucb", **PAPER, period=3, unit="episodes")
    memory = learner.create(TWO_STEPS)
    seen = [episode(learner, memory, 0, 0.5) for _ in range(6)]
    assert seen[3:] == seen[:3]
    assert seen[2] != seen[3] == [2, 1]


def test_restarts_are_reported_on_their_clock(run):
    results = run(
        "env=lock", "agent=restart_q_ucb", "agent.period=2", "schedule.after=25", "runs=1"
    )
    assert results.events["step"].to_list() == [40, 80, 120]  # the lock has 20 pairs


def test_a_table_for_each_step_of_a_long_episode_is_refused():
    with pytest.raises(kit.UserError, match=r"1,000,000 tables of 216 pairs .* 6.9 GB .* is 2 GB"):
        api.plan(
            "env=dyna_maze", "env.horizon=1000000", "agent=restart_q_ucb", "agent.max_tables=1e6"
        )


@pytest.mark.parametrize(("change", "best"), [("lock_abrupt", 4567), ("lock_gradual", 3737)])
def test_the_most_that_the_lock_can_pay(run, change, best):
    results = run("env=lock", f"change={change}", "agent=restart_q_ucb", "runs=1", "eval=none")
    last = results.curves.row(-1, named=True)
    assert last["reward"] + last["online_regret"] == pytest.approx(best, abs=0.5)


def test_a_lock_of_another_length_by_hand(run):
    results = run("env=lock", "env.length=2", "agent=restart_q_ucb", "runs=1", "schedule.after=1")
    best = 0.98 * (0.98 * 1 + 0.02 * 0.25) + 0.02 / 16
    assert results.scores["optimal_return"][-1] == pytest.approx(best)


def test_the_locks_changes_fit_no_other_world():
    with pytest.raises(kit.UserError, match="swap_ends means nothing"):
        api.plan(*maze("SG"), "change=lock_abrupt")


def test_maos_claims_hold(run):
    assert run("experiment=mao_2021", "runs=30").claims["holds"].to_list() == [True] * 4
