"""The scale of regret, the threshold, and properties that every ranking has."""

from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import maze
from made_up import cell, edited, means, results

from resweep import kit
from resweep.cli import main
from resweep.engine.solver import solution


def summary(*phases, **world):
    return results(cell("a", *phases, **world)).summary.row(0, named=True)


@pytest.mark.parametrize(
    ("optimal", "random", "worst", "got", "scaled"),
    [
        (10, 2, 0, 2, 1),  # an ordinary world: random play is 1
        (10, 2, 0, 0, 1.25),
        (1, 1, 0, 0, 2),  # random play is optimal
        (1, 1 - 1e-7, 0, 0.75, 0.5),
        (0, -8, -10, -4, 0.5),
        (-1e6, -1e6 - 8, -1e6 - 10, -1e6 - 0.0078125, 1 / 1024),
        (1e-40, 0, 0, 0, 1),
        (0, -8, -10, -1e-15, 0),  # only rounding
        (5, 5, 5 - 1e-15, 4, 0),  # all policies are equal, and sampling is noisy
        (0, 0, 0, 0, 0),
        (5, 5 - 1e-6, 5 - 2e-6, 4, 2),  # the noise is far larger than the range
        (5, 5 - 1e-6, 5 - 2e-6, 6, -2),
    ],
)
def test_scaled_regret(optimal, random, worst, got, scaled):
    row = summary([[got, got]], optimal=optimal, random=random, worst=worst)
    assert row["scaled_regret"] == pytest.approx(scaled, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("optimal", "worst", "curve", "time", "never"),
    [
        (10, -100, [0, 9.4, 9.5, 10], 2, 0),
        (101, 100, [100, 100.9, 100.96, 101], 2, 0),
        (-0.19, -0.2, [-0.2, -0.195, -0.195, -0.195], 3, 1),
        (0, -1, [-1, -1e-16, 0, 0], 1, 0),
        (3, 3, [2.9, 3.1, 2.9, 2.9], 0, 0),
    ],
)
def test_time_to_threshold(optimal, worst, curve, time, never):
    row = summary([curve], optimal=optimal, random=worst, worst=worst)
    assert (row["time_to_threshold"], row["never_reached"]) == (time, never)


def test_an_agent_that_never_finds_a_costly_goal_never_reaches_the_threshold(run):
    far = *maze("S" + "." * 110 + "G"), "env.step_cost=0.02", "schedule.unit=steps"
    found = run(*far, "agent=dyna_q", "schedule.before=0", "schedule.after=50", runs=2)
    assert found.summary.select("time_to_threshold", "never_reached").row(0) == (50, 2)


def test_where_random_play_is_optimal_the_stuck_agent_is_last(run):
    corridor = *maze("S..G"), "env.discount=1", "env.horizon=2000", "change=swap_actions"
    found = run(*corridor, "change.actions=[east,west]", "agent=frozen,dyna_q", runs=3)
    assert found.scores["random_return"].min() == pytest.approx(1)
    assert list(means(found)) == ["dyna_q", "frozen"] and means(found)["frozen"] == 2


def test_phases_weigh_by_their_length():
    found = results(cell("late", [[10] * 3], [[9] * 99]), cell("early", [[0] * 3], [[10] * 99]))
    assert means(found) == {"early": 0.02, "late": 0.098}


def test_with_no_evaluation_or_online_regret_rewards_near_zero_cannot_decide():
    old = partial(cell, online=np.nan)
    flat = [[0, 0]] * 2
    found = results(
        old("a", flat, rewards=[100, -100 + 1e-9], env="noise"),
        old("b", flat, rewards=[100, -100 - 1e-9], env="noise"),
        old("a", flat, rewards=[-10, -10], env="costs"),
        old("b", flat, rewards=[-8, -8], env="costs"),
        *(old(name, flat, rewards=[0, 0], env="nothing") for name in "ab"),
    )
    assert means(found) == pytest.approx({"b": 0, "a": 0.2 / 3}, abs=1e-9)


def test_greedy_measures_follow_an_optimum_that_moves():
    """The regrets are 0, 0, 2 and 0.1. The fall from 10 to 2 is the world's, not the agent's."""
    made = cell("a", [[10, 2, 4, 5.9]], worst=-100, random=1)
    found = results(edited(made, {1: {"jumps": True}}, {"optimal_return": [10, 10, 2, 6, 6]}))
    expected = {"optimal_return": 6, "regret": 0.525, "dip": 2, "time_to_threshold": 3}
    expected |= {"shortfall": 0.525 / 6, "scaled_regret": 0.525 / 53, "jumpstart": None}
    assert found.summary.select(*expected).row(0, named=True) == pytest.approx(expected)
    assert found.panels().points["optimal"].to_list() == [10, 2, 6, 6]


def test_tuning_is_not_blind_where_random_play_is_optimal():
    words = *maze("S...\n.##.\n...G"), "env.discount=1", "env.horizon=2000", "change=swap_actions"
    grid = "agent=dyna_q", "agent.alpha=0.000001,1", "change.actions=[east,west]"
    assert main(["tune", *words, *grid, "runs=5", "plot=false", "hydra.sweep.dir=out"]) == 0
    search = pl.read_csv("out/tuning.csv")
    assert search["mean"].n_unique() == 2 and search["mean"].is_between(0, 2).all()


def test_with_no_training_after_it_the_change_is_not_claimed(capsys):
    words = "env=blocking_maze", "change=move_walls", "agent=dyna_q,frozen", "schedule.after=0"
    assert main(["-m", *words, "runs=2", "hydra.sweep.dir=out"]) == 0
    assert main(["report", "out", "--table", "markdown"]) == 0
    assert capsys.readouterr().out.count("before move_walls") == 4
    assert pl.read_csv("out/comparisons.csv")["setting"][0] == "blocking_maze, before move_walls"
    report = Path("out/report.html").read_text()
    assert "<h3>blocking_maze, before move_walls" in report and "after: move_walls" not in report


def random_world(rng):
    """Its rewards may be shifted, all negative or all zero, and its actions may all be alike."""
    states, actions = rng.integers(2, 5), rng.integers(2, 4)
    prob = rng.dirichlet(np.full(states, 0.3), (states, actions))
    reward = rng.normal(size=(states, actions)) * rng.choice([0, 1e-3, 1, 1, 1e3])
    reward = rng.choice([reward, -abs(reward), reward * (rng.random(reward.shape) < 0.2)])
    if rng.random() < 0.15:
        prob[:], reward[:] = prob[:, :1], reward[:, :1]
    return prob, reward + rng.choice([0, 0, -50, 50]), rng.integers(1, 12), rng.choice([0.9, 1])


def return_of(policy, prob, reward, horizon, discount):
    values = np.zeros(len(prob))
    for _ in range(horizon):
        values = (policy * (reward + discount * prob @ values)).sum(axis=1)
    return values[0]


def random_study(seed, factors=(1, 1, 1)):
    """Agents with random policies in three worlds. `top` is never below `a` at a checkpoint."""
    rng, cells = np.random.default_rng(seed), []
    for number, factor in enumerate(factors):
        prob, reward, horizon, discount = random_world(rng)
        reward = reward * factor
        outcomes = [
            [[(p, to, reward[s, a], False) for to, p in enumerate(ps)] for a, ps in enumerate(row)]
            for s, row in enumerate(prob)
        ]
        world = kit.World.from_outcomes(outcomes, 0, int(horizon), discount=float(discount))
        solved = solution(world.table(), evaluated=True)
        bounds = solved.optimal_return, solved.random_return, solved.worst_return
        facts = dict(zip(("optimal", "random", "worst"), bounds, strict=True), env=f"w{number}")
        policies = np.eye(reward.shape[1])[rng.integers(reward.shape[1], size=(8, len(prob)))]
        returns = [return_of(policy, prob, reward, horizon, discount) for policy in policies]
        lengths = rng.integers(2, 9, size=2)
        curves = {name: [rng.choice(returns, (3, n)) for n in lengths] for name in "abc"}
        curves["top"] = [
            np.where(rng.random(each.shape) < 0.1, max(returns), each) for each in curves["a"]
        ]
        for name, phases in curves.items():
            # Each episode is played by the policy of the checkpoint at its end.
            paid = [(bounds[0] - each) * (np.arange(each.shape[1]) > 0) for each in phases]
            rows = {"online_regret": np.hstack([np.zeros((3, 1)), *paid]).cumsum(axis=1)}
            episodes = np.append(0, lengths - 1)
            notes = {"ideal_earnings": episodes * bounds[0]}
            notes["random_online_regret"] = episodes * (bounds[0] - bounds[1])
            cells.append(edited(cell(name, *phases, **facts), rows=rows, notes=notes))
    return results(*cells)


@pytest.mark.parametrize("seed", range(25))
def test_a_better_agent_never_ranks_lower_and_no_setting_can_decide(seed):
    found = random_study(seed)
    assert means(found)["top"] <= means(found)["a"]
    assert found.scores.filter(pl.col("phase") > 0)["scaled_regret"].is_between(0, 2).all()
    regret = dict(found.summary.group_by("agent").agg(pl.sum("regret")).rows())
    if regret["top"] < regret["a"] * (1 - 1e-9):
        assert means(found)["top"] < means(found)["a"]
    online = means(found, "online_mean")
    assert online["top"] <= online["a"]
    assert found.scores["scaled_online_regret"].is_between(0, 3, "left").all()


@pytest.mark.parametrize("seed", range(25))
def test_scaling_each_worlds_rewards_changes_no_ranking(seed):
    factors = 10 ** np.random.default_rng(seed).uniform(-9, 9, 3)
    plain, scaled = random_study(seed), random_study(seed, factors)
    assert list(means(scaled)) == list(means(plain))
    for column in "mean", "online_mean", "online_rank":
        assert means(scaled, column) == pytest.approx(means(plain, column), abs=1e-6)


@pytest.mark.parametrize("mode", ["exact", "sampled", "none"])
def test_real_agents_rank_the_same_at_any_scale_of_reward(run, mode):
    def ranked(factor):
        rewards = {"goals": {"G": factor}, "step_cost": factor / 64}
        sweep = *maze("S..\n.#.\n..G"), "env.slip=0,0.3", "agent.planning_steps=0,3,9"
        options = {"schedule": {"before": 5, "after": 5}, "eval": mode, "runs": 3}
        return means(run(*sweep, "agent=dyna_q", "change=swap_actions", env=rewards, **options))

    plain, small = ranked(1), ranked(2.0**-20)
    assert list(small) == list(plain) and small == pytest.approx(plain) and any(plain.values())
