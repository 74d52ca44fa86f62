"""era_transfer: its posterior against brute force, its plans by hand, and what it does in runs."""

import itertools
import math
from pathlib import Path
from typing import get_args

import numpy as np
import polars as pl
import pytest
from helpers import agent, rng, step
from scipy.stats import t as student

import resweep
from resweep import api
from resweep.agents.era_transfer import eras, likelihood, posterior
from resweep.agents.era_transfer.counts import noise_of
from resweep.agents.era_transfer.memory import ERA, SHARES
from resweep.agents.era_transfer.settings import OFF, Part
from resweep.cli import main
from resweep.experiment.run import Run
from resweep.kit import Task

OURS = {"agent": "era_transfer"}
BLOCKING = ("env=blocking_maze", "change=move_walls")
BACK_AND_FORTH = (
    *("env=blocking_maze", "change=switch", "change.among=[move_walls,none]"),
    *("change.every=1000", "schedule.after=6000"),
)


def live(memory, steps):
    """Each step is a state, an action, a reward and a next state."""
    own = agent("era_transfer")
    with np.errstate(over="ignore"):
        for state, *rest in steps:
            own.begin(memory, state, rng())
            own.learn(memory, step(2, state, *rest), rng())


@pytest.fixture
def third_era():
    """Two stored worlds of four pairs, and a few tries in a third era. No alarm can go off."""
    memory = agent("era_transfer", without="[alarms]").create(Task(2, 2, 8, True))
    memory = memory._replace(settings=memory.settings._replace(returns=0.0))
    draws = np.random.default_rng(5)
    for era, (tries, chances, means) in enumerate(
        [
            (60, [0.9, 0.2, 0.5, 0.7], [1, 0, 0, 0]),
            (40, [0.1, 0.2, 0.5, 0.7], [0, 0, 1, 0]),
            (10, [0.9, 0.6, 0.5, 0.7], [0.6, 0, 0.5, 0]),
        ]
    ):
        for number in range(tries):
            pair = number % (3 if era == 1 else 4)  # the second world's last pair stays in doubt
            reward, after = draws.normal(means[pair], 0.2), int(draws.random() < chances[pair])
            live(memory, [(*divmod(pair, 2), reward, after)])
            if era and not number:
                eras.begin_era(memory, memory.now[0].time)
    for pair in range(4):
        posterior.take_in(memory, pair)
    return memory


def likelihood_ratio(memory, pair, world):
    """Of a pair's tries in this era, if kept and if redrawn: drawn one by one from Pólya's urn."""
    tables, now = memory.tables, memory.now[0]
    edges = np.flatnonzero((tables.model.edges["pair"] == pair) & (tables.model.edges["count"] > 0))
    old, new = tables.of_edge[edges, world], tables.of_edge[edges, ERA]

    def urn(balls, unknown=0.0):
        chance = 1.0
        for outcome in np.repeat(np.arange(len(edges)), new["count"].astype(int)):
            chance *= balls[outcome] / (balls.sum() + unknown)
            balls[outcome] += 1
        return chance

    def about(counts):
        half = likelihood.concentration(memory, counts.sum()) / 2
        return urn(counts + half / len(edges), unknown=half)

    both = (old["count"] > 0) & (new["count"] > 0)
    weights = 1 / (1 / old["count"][both] + 1 / new["count"][both])
    shifts = new["total"][both] / new["count"][both] - old["total"][both] / old["count"][both]
    blur = now.unit / 100 * (1 + now.era - now.changed_eras)
    variance = noise_of(memory, pair) / weights.sum() + blur**2
    same_reward, other_reward = (
        student.pdf(np.average(shifts, weights=weights), 5, scale=math.sqrt(each))
        for each in (variance, variance + 2 * now.spread)
    )
    same_moves, other_moves = about(old["count"]), about(np.zeros(len(edges)))
    if len(edges) > 1:
        other_moves = 0.6 * other_moves + 0.4 * urn(np.ones(len(edges)))
    redrawn = 0.65 * other_moves * same_reward
    redrawn += 0.35 * (0.55 * same_moves + 0.45 * other_moves) * other_reward
    return same_moves * same_reward / redrawn


def brute_force(memory):
    """Every world, share and set of redrawn pairs, one by one."""
    era, kept = np.zeros((2, len(SHARES))), np.zeros((4, 2))
    for world in range(2):
        ratios = np.array([likelihood_ratio(memory, pair, world) for pair in range(4)])
        for place, share in enumerate(SHARES):
            prior = 1 if world == memory.now[0].last_world or place == 0 else 0.1
            keeps = (1 - share) * memory.tables.of_pair["trust"][:, world]
            for flags in map(np.array, itertools.product([False, True], repeat=4)):
                chance = prior * np.where(flags, keeps * ratios, 1 - keeps).prod()
                era[world, place] += chance
                kept[flags, world] += chance
    return era / era.sum(), kept / era.sum()


def test_the_posterior_is_that_of_brute_force(third_era):
    memory = third_era
    assert memory.now[0].n_worlds == 2 and memory.tables.of_pair["trust"][3, 1] < 0.9
    era, kept = brute_force(memory)
    assert 0.05 < era[0].sum() < 0.95, "the case must leave the world in doubt"
    posterior.infer(memory)
    for pair in range(4):
        posterior.weigh(memory, pair)
    assert memory.posterior[:2] == pytest.approx(era, rel=1e-9)
    assert memory.tables.of_pair["weight"][:, :2] == pytest.approx(kept, rel=1e-9)


def test_a_pairs_own_tries_count_before_the_posterior_is_worked_out_again(third_era):
    memory = third_era
    posterior.infer(memory)
    for table in memory.tables.of_pair[1, ERA], memory.tables.of_edge[2, ERA]:
        table.count, table.total = table.count + 3, table.total + 0.9
    posterior.take_in(memory, 1)
    posterior.weigh(memory, 1)
    assert memory.tables.of_pair["weight"][1, :2] == pytest.approx(brute_force(memory)[1][1])


def test_a_new_era_takes_the_steps_since_the_change_from_the_old():
    memory = agent("era_transfer", without="[alarms]").create(Task(2, 2, 8, True))
    live(memory, [(0, 0, 1, 0)] * 7 + [(0, 0, 3, 1)] * 2)
    eras.begin_era(memory, 8)
    stored, era = memory.tables.of_pair[0, [0, ERA]]
    assert (stored.count, stored.total) == pytest.approx((7, 7))
    assert (era.count, era.total) == (2, 6)
    assert memory.pairs[0].squares == 0 and memory.doublings["novel"].sum() == 0


@pytest.mark.parametrize(("horizon", "stages"), [(3, 3), (1000, 1)])
def test_values_worked_by_hand(horizon, stages):
    """Action 1 leads from state 0 to state 1, where it pays 1 for ever. Action 0 goes back."""
    memory = agent("era_transfer", gamma=0.5).create(Task(2, 2, 4, False, horizon))
    live(memory, [(0, 0, 0, 0), (0, 1, 0, 1), (1, 1, 1, 1), (1, 0, 0, 0)] * 30)
    by_hand = [0.25, 0.75, 0.25, 1.75] if horizon == 3 else [0.5, 1, 0.5, 2]
    assert memory.acting.shape == (4, stages)
    assert memory.values.q == pytest.approx(by_hand, abs=0.01)


def test_it_keeps_the_agents_contract():
    assert resweep.check("env=random_mdp", "env.rewards=coin", "change=redraw", **OURS)


@pytest.mark.parametrize(
    "world", ["env=dyna_maze", "env=gym", "env=bandit", "env=riverswim", "env=random_mdp"]
)
def test_a_still_world_raises_hardly_any_alarm(world):
    scores = resweep.run(world, "change=none", "eval=none", runs=100, **OURS).scores
    assert scores["alarms"].sum() / 100 <= 0.05


def test_a_blocked_route_is_noticed_and_the_other_found():
    after = resweep.run(*BLOCKING, runs=20, **OURS).scores.filter(phase=1)
    assert after["detected_changes"].min() == 1 and after["false_alarms"].max() == 0
    assert after["final_performance"].to_numpy() == pytest.approx(0.95**15)


def test_a_world_that_comes_back_is_recalled():
    def late_regret(*options):
        curves = resweep.run(*BACK_AND_FORTH, *options, runs=10, **OURS).curves.filter(phase=1)
        return np.ptp([curves.filter(t=t)["online_regret"].mean() for t in (2000, 6000)])

    run = Run(api.plan(*BACK_AND_FORTH, **OURS).cells[0], 0)
    run.train_phase()
    run.finish()
    era = run.learner.agent.era(run.learner.memory)
    assert era.number >= 4 and era.world == 0 and era.origins[0] > 0.95
    assert late_regret() < late_regret("agent.without=[recall]")


def test_the_scale_of_rewards_plays_no_part():
    world = ("env=random_mdp", "env.rewards=gaussian", "change=redraw", "eval=none")
    small, large = (
        resweep.run(*world, f"env.reward_scale={scale}", runs=3, **OURS).scores["training_reward"]
        for scale in (2**-20, 2**20)
    )
    assert (small * 2**40).to_list() == pytest.approx(large.to_list())


def test_a_small_reward_nearby_does_not_hide_a_large_one():
    scores = resweep.run("env=riverswim", "change=none", runs=30, **OURS).scores.filter(phase=1)
    assert scores["scaled_online_regret"].max() < 0.2


def test_every_part_can_be_switched_off_and_makes_a_difference():
    assert set(OFF) == set(get_args(Part))
    off = "agent.without=[]," + ",".join(f"[{part}]" for part in OFF)
    worlds = [
        ("env=cycle", "change=new_destination", "schedule.before=3000", "schedule.after=20"),
        ("env=shortcut_maze", "change=move_walls"),
        ("env=random_mdp", "change=switch", "change.among=[redraw,none]", "change.every=50"),
        ("env=pit_grid", "env.reward_noise=0.5", "change=none"),
    ]
    scores = pl.concat(
        resweep.run(*each, off, "eval=none", runs=2, **OURS).scores for each in worlds
    )
    totals = scores.group_by("agent.without").agg(pl.col("training_reward").sum())
    assert totals["training_reward"].n_unique() == len(OFF) + 1


def test_a_replay_shows_the_eras(capsys):
    assert (
        main([*BACK_AND_FORTH, "agent=era_transfer", "runs=1", "plot=false", "hydra.run.dir=out"])
        == 0
    )
    assert main(["replay", "out", "--at", "900,1900", "--out", "why"]) == 0
    told = capsys.readouterr().out
    assert "Era 0: its first world, W0." in told
    assert "Era 1: a new world, W1, which it takes for W0" in told
    assert "it believes that it is in W0 again" in told
    assert Path("why/eras.png").exists()


@pytest.mark.parametrize(
    "case",
    [
        "env=blocking_maze change=move_walls env.discount=0.999",
        "env=random_mdp change=shift_rewards change.amount=10",
        "env=random_mdp change=reconfigure change.env={horizon:60}",
        "env=random_mdp change=scale_rewards change.factor=0.01",
        "env=riverswim change=wander",
    ],
)
def test_it_beats_dyna_q_where_values_scales_or_horizons_are_awkward(case):
    scores = resweep.run(*case.split(), "agent=era_transfer,dyna_q", "eval=none", runs=6).scores
    regret = dict(
        scores.filter(phase=1).group_by("agent").agg(pl.mean("scaled_online_regret")).rows()
    )
    assert regret["era_transfer"] < 0.7 * regret["dyna_q"]


def test_the_world_longest_unused_makes_way_for_a_seventh():
    memory = agent("era_transfer", without="[alarms]").create(Task(2, 2, 8, True))
    for era in range(8):
        live(memory, [(0, 0, 2**era, 0), (0, 1, 0, 0)] * 10)
        live(memory, [(0, 1, 0, 0)])
        eras.begin_era(memory, memory.now[0].time)
    stored = memory.tables.of_pair[0, :ERA]
    assert memory.worlds["era"][:ERA].tolist() == [6, 7, 2, 3, 4, 5]
    assert stored["total"] / stored["count"] == pytest.approx([64, 128, 4, 8, 16, 32], rel=0.02)


def test_it_does_not_chase_states_that_are_hard_to_reach():
    """With keen buyers, a full store comes about once in thousands of tries."""
    world = "env=inventory", "env.per_run=true", "change=none", "eval=none"
    scores = resweep.run(*world, runs=30, **OURS).scores.filter(phase=1)
    assert scores["scaled_online_regret"].max() < 0.3
