"""Bandits, random MDPs, worlds drawn for each run, and the pictures of graphs."""

import gymnasium
import numpy as np
import polars as pl
import pytest
from scipy import stats

import resweep
import resweep.gym
from resweep import UserError, kit
from resweep.cli import main
from resweep.worlds.graph import pictured
from resweep.worlds.view import Link

SHORT = "schedule.before=20", "schedule.after=20"


def means(world):
    return (world.prob * world.reward).sum(axis=2)


def test_the_testbeds_best_arm_is_worth_the_books_figure(run):
    """The largest of ten standard normal draws has a mean of 1.5388, and an sd of 0.587."""
    lines = "env=bandit", "env.per_run=true", "schedule.before=0", "schedule.after=0"
    optima = run(*lines, "agent=dyna_q", runs=400).scores.filter(phase=0)["optimal_return"]
    assert optima.mean() == pytest.approx(1.5388, abs=3 * 0.587 / 20)
    assert optima.n_unique() == 400


@pytest.mark.parametrize("rewards", ["exact", "coin", "gaussian"])
def test_rewards_have_their_distribution_scale_and_offset(rewards):
    lines = "env=bandit", f"env.rewards={rewards}", "env.contexts=100"
    plain = resweep.world(*lines)
    moved = resweep.world(*lines, "env.reward_scale=-5", "env.reward_offset=2")
    kind = "norm" if rewards == "gaussian" else "uniform"
    assert stats.kstest(means(plain).ravel(), kind).pvalue > 0.001
    assert means(moved) == pytest.approx(2 - 5 * means(plain))
    assert moved.reward_noise == 5 * (rewards == "gaussian")
    assert (set(plain.reward.ravel()) == {0, 1}) == (rewards == "coin")


@pytest.mark.parametrize(("states", "successors"), [(5, 5), (400, 4)])
def test_a_random_mdps_pairs_lead_to_so_many_states(states, successors):
    world = resweep.world("env=random_mdp", f"env.states={states}", f"env.successors={successors}")
    assert {len(set(row)) for row in world.next.reshape(-1, successors)} == {successors}
    assert stats.chisquare(np.bincount(world.next.ravel())).pvalue > 0.001
    assert (means(world) > 0).mean() == pytest.approx(0.3, abs=1.5 / (3 * states) ** 0.5)


@pytest.mark.parametrize(("env", "pairs"), [("bandit", 3), ("random_mdp", 18)])
def test_a_redraw_changes_its_share_of_the_pairs(env, pairs):
    first = resweep.world(f"env={env}")
    one, other = (
        resweep.world(f"env={env}", "change=redraw", f"change.draw={n}", phase=1) for n in (1, 2)
    )
    differs = (first.reward != one.reward) | (first.prob != one.prob)
    assert differs.any(axis=2).sum() == pairs and one.digest() != other.digest()


def test_a_redrawn_maze_keeps_most_of_its_walls():
    lines = "env=random_maze", "env.size=40", "env.walls=0.2", "change=redraw"
    old, new = (np.array([*"".join(resweep.world(*lines, phase=n).view.tiles)]) for n in (0, 1))
    assert (old != new).mean() == pytest.approx(0.3 * 2 * 0.2 * 0.8, abs=0.025)


@pytest.mark.parametrize("env", ["random_mdp", "random_maze"])
def test_all_agents_meet_the_same_world_in_a_run(run, env):
    lines = f"env={env}", "env.per_run=true", "change=switch", "change.among=[redraw,none]"
    lines = *lines, "change.every=8", *SHORT, "eval.every=4"
    results = run(*lines, "agent=old_model,fresh_start", runs=5)
    ours, theirs = results.curves.partition_by("agent")
    assert ours["optimal_return"].equals(theirs["optimal_return"])
    assert ours.group_by("run").agg("optimal_return")["optimal_return"].n_unique() > 1
    assert results.changes.filter(agent="old_model")["world"].to_list() == [1, 0, 1] * 5
    alone = run(*lines, "agent=fresh_start", runs=5, cache_dir="other").curves
    assert alone.equals(theirs)
    exported = gymnasium.make("resweep/World-v0", overrides=lines).unwrapped
    exported.reset(seed=0, options={"run": 3})
    assert resweep.optimal_return(exported.world) == ours.filter(run=3)["optimal_return"][0]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (("env=bandit", "env.arms=1000"), "1,000 actions; the limit"),
        (("env=random_mdp", "env.states=1000000000"), "states; the limit"),
        (("env=random_mdp", "env.successors=21"), "env.successors is 21"),
        (("env=dyna_maze", "change=redraw"), "means nothing in this env"),
    ],
)
def test_bad_drawn_worlds_are_refused(lines, message):
    with pytest.raises(UserError, match=message):
        resweep.world(*lines)


def test_a_chain_is_drawn_in_a_row_with_its_outcomes_joined():
    outcomes = [
        [[(0.25, 2, 4.0, False), (0.25, 2, 0.0, False), (0.5, 0, 0.0, False)]],
        [[(1.0, 1, 7.0, True)]],
        [[(1.0, 1, 0.0, False)]],
    ]
    world = kit.World.from_outcomes(outcomes, 0, 5)
    graph = pictured(world, world).scene().graph
    assert graph.places == ((0, 0), (0, 2), (0, 1))
    assert set(graph.links) == {
        *(Link(0, 0, 2, 0.5, 2), Link(0, 0, 0, 0.5, 0)),
        *(Link(1, 0, None, 1, 7), Link(2, 0, 1, 1, 0)),
    }


@pytest.mark.parametrize("env", ["bandit", "random_mdp"])
def test_graphs_are_reported_and_replayed(env):
    lines = f"env={env}", "env.per_run=true", "change=redraw", "agent=dyna_q", "runs=2"
    assert main([*lines, "schedule.before=5", "schedule.after=2", "hydra.run.dir=out"]) == 0
    assert all(scene.graph for scene in resweep.load("out").manifest.scenes.values())
    assert main(["replay", "out", "--run", "1", "--out", "seen"]) == 0
    assert pl.read_csv("seen/pairs.csv")["where"][0] == "state 0"
