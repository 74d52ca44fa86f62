"""LoCA's learners, against dense versions of their equations and the authors' numbers."""

import numpy as np
import polars as pl
import pytest
from helpers import agent, maze, rng, step, task

from resweep import api, kit

STATES, ACTIONS, GAMMA = 5, 2, 0.9


@pytest.fixture(autouse=True)
def streams_overflow():
    with np.errstate(over="ignore"):
        yield


def experience(learner, memory, length=400):
    """Its steps in a world of pure chance, each given once it has been learned from."""
    world, stream, state = np.random.default_rng(0), rng(), None
    for _ in range(length):
        if state is None:
            state = 0
            learner.begin(memory, state, stream)
        action, ending = learner.act(memory, state, stream), world.integers(20)
        outcome = world.normal(), int(world.integers(STATES)), ending == 0, ending == 1
        taken = step(ACTIONS, state, action, *outcome)
        learner.learn(memory, taken, stream)
        yield taken
        state = None if ending < 2 else taken.next


@pytest.mark.parametrize(("cutoff", "error"), [(0, 1e-12), (1e-2, 0.05)])
def test_sarsa_is_the_books_true_online_sarsa(cutoff, error):
    alpha, decay = 0.3, GAMMA * 0.8
    options = {"alpha": alpha, "gamma": GAMMA, "trace_decay": 0.8, "cutoff": cutoff}
    learner = agent("sarsa_lambda", **options, initial_value=2, optimism=0)
    memory = learner.create(task(STATES, ACTIONS))
    features = np.eye(STATES * ACTIONS)
    w, z, q_old, promised = np.full(len(features), 2.0), 0 * features[0], 0.0, None
    for taken in experience(learner, memory):
        assert promised in (None, taken.action)
        promised = memory.next_action[0]
        x, x_next = features[taken.pair], features[taken.next * ACTIONS + promised]
        q, q_next = w @ x, w @ x_next * (not taken.terminated)
        delta = taken.reward + GAMMA * q_next - q
        z = decay * z + (1 - alpha * decay * z @ x) * x
        w += alpha * (delta + q - q_old) * z - alpha * (q - q_old) * x
        q_old = q_next
        if taken.terminated or taken.truncated:
            z, q_old, promised = 0 * z, 0.0, None
        assert memory.values.q == pytest.approx(w, abs=error)


def test_a_step_of_sarsa_moves_only_the_values_with_a_trace():
    learner = agent("sarsa_lambda", gamma=1, trace_decay=0.5, cutoff=0.1)
    memory = learner.create(task(100, 1))
    moved = [learner.learn(memory, step(1, state, 0, 0, state + 1), rng()) for state in range(7)]
    assert moved == [1, 2, 3, 4, 4, 4, 4]  # traces of 1, 1/2, 1/4 and 1/8


@pytest.mark.parametrize(("name", "two_steps"), [("mb_su", 0), ("mb_vi", 0), ("mb_1_c", 1)])
def test_the_models_are_dense_rows_that_move_toward_each_outcome(name, two_steps):
    options = {"gamma": GAMMA, "initial_value": 4, "optimism": 0, "model_steps": 1 + two_steps}
    learner = api.plan("env=loca", f"agent={name}").cells[0].agent.model_copy(update=options)
    memory = learner.create(task(STATES, ACTIONS))
    p, r, v = np.zeros((STATES, ACTIONS, STATES)), np.full((STATES, ACTIONS), 4.0), np.full(5, 4.0)
    discount, last = GAMMA ** (1 + two_steps), None
    for taken in experience(learner, memory, 150):
        for state in [*range(STATES)] * 5 if name == "mb_vi" else [taken.state]:
            v[state] = max(r[state] + discount * p[state] @ v)
        rows = [(last, last.reward + GAMMA * taken.reward)] if last and two_steps else []
        rows += [(taken, taken.reward)] * int(taken.terminated or not two_steps)
        for origin, reward in rows:
            at = origin.state, origin.action
            p[at] += 0.2 * (np.eye(STATES)[taken.next] * (not taken.terminated) - p[at])
            r[at] += 0.2 * (reward - r[at])
        last = None if taken.terminated or taken.truncated else taken
        values = [learner.values_in(memory, state, ACTIONS) for state in range(STATES)]
        assert np.array(values) == pytest.approx(r + discount * p @ v)


def test_optimism_follows_the_best_return_seen():
    learner = agent("optimistic_q", alpha=0.5, gamma=0.5, optimism=2)
    memory = learner.create(task(3, 1))
    learner.learn(memory, step(1, 0, 0, 4, 1), rng())  # a return of 4, so all start from 8
    assert memory.values.q.tolist() == [8, 8, 8]
    learner.learn(memory, step(1, 1, 0, 3, 2, terminated=True), rng())  # 4 / 2 + 3, so from 10
    assert memory.values.q.tolist() == [10, 6.5, 10]
    learner.learn(memory, step(1, 0, 0, 5, 2, terminated=True), rng())  # no better than before
    assert memory.values.q.tolist() == [7.5, 6.5, 10]


@pytest.mark.parametrize("scale", [1e-6, 1e6])
@pytest.mark.parametrize(
    "name", ["sarsa_lambda", "optimistic_q", "mb_1_r", "rl_cd", "restart_q_ucb"]
)
def test_each_comes_to_prefer_the_better_goal_under_noise_at_any_scale(run, name, scale):
    world = (
        *maze("A.S.G"),
        f"env.goals={{A:{scale / 2},G:{scale}}}",
        f"env.reward_noise={scale / 10}",
    )
    results = run(*world, f"agent={name}", "schedule.before=0", "schedule.after=400", "runs=20")
    assert results.curves.filter(pl.col("t") > 300)["goal_G"].mean() > 0.9


def test_a_two_step_model_that_would_not_fit_is_refused():
    with pytest.raises(kit.UserError, match=r"2,004 states would take \d.\d GB .* limit is 2 GB"):
        api.plan("env=cycle", "agent=mb_2_r")


def test_the_regrets_of_2020_from_scratch_are_the_authors(run):
    results = run("experiment=loca_2020", "schedule.before=0", "schedule.after=80000", "runs=2")
    curves = results.curves.filter(pl.col("t") > 0, case="from_scratch")
    regrets = dict(curves.group_by("agent").agg(80 * (1 - pl.col("goal_B").mean())).iter_rows())
    theirs = {"mb_vi": 7.30, "mb_su": 10.29, "sarsa_lambda": 29.05, "optimistic_q": 68.11}
    assert regrets == pytest.approx(theirs, rel=0.1)
