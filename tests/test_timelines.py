"""Drift, switches and wandering rewards, and the online regret in them, worked by hand."""

from pathlib import Path

import gymnasium
import numpy as np
import polars as pl
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import maze

import resweep
import resweep.gym
from resweep import UserError, api, kit
from resweep.cli import main

SWAP = "{name:swap_actions,actions:[0,1]}"
SWITCH = "change=switch", f"change.among=[none,{SWAP}]"
DRIFT = "change=drift", f"change.to={SWAP}"
SMALL = "{name:move_walls,map:S.G}"
ARMS = kit.World.from_outcomes([[[(1.0, 0, 1.0, True)], [(1.0, 0, 0.0, True)]]], 0, 1)
"""Action 0 pays 1, until the two are swapped."""


class First:
    """It always takes action 0, and counts what it is told."""

    logs = ("notices",)

    def __init__(self, task, rng):
        self.notices, self.n_actions = 0, task.n_actions

    def act(self, state):
        return 0

    def learn(self, step):
        pass

    def values(self, state):
        return np.arange(self.n_actions) == 0

    def told(self, notice):
        self.notices += 1


def schedule(before, after, unit="steps", every=1):
    lengths = f"schedule.before={before}", f"schedule.after={after}"
    return *lengths, f"schedule.unit={unit}", f"eval.every={every}"


def arms(*overrides, runs=1, agent=First, env=ARMS, **options):
    return resweep.run(*overrides, env=env, agent=agent, runs=runs, **options)


def later(results, column):
    return results.curves.filter(phase=1)[column].to_list()


@pytest.mark.parametrize("unit", ["steps", "episodes"])
def test_a_switch_by_hand(unit):
    results = arms(*SWITCH, "change.every=2", *schedule(1, 6, unit))
    assert later(results, "world") == [0, 0, 1, 1, 0, 0, 0]
    assert later(results, "eval_return") == [1, 1, 0, 0, 1, 1, 1]
    assert later(results, "reward") == [1, 2, 3, 3, 3, 4, 5]
    assert later(results, "online_regret") == [0, 0, 0, 1, 2, 2, 2]
    assert later(results, "notices") == [0, 0, 1, 1, 2, 2, 2]
    changes = results.changes.select("run", "phase", "t", "world", "online_regret")
    assert changes.rows() == [(0, 1, 2, 1, 0), (0, 1, 4, 0, 2)]
    assert results.scores["random_online_regret"].to_list() == [0.5, 3]


def test_a_phase_begins_with_a_change_only_if_its_world_is_another():
    phases = (
        "change.phases=[{change:{name:switch,among:[swap_actions,swap_actions,none],every:2}},"
        "{change:none},{change:{name:drift,to:swap_actions}},{change:swap_actions},{change:none}]"
    ).replace("swap_actions", SWAP)
    results = arms("change=sequence", phases, *schedule(1, 6))
    assert results.changes.select("phase", "t", "world").rows() == [(1, 0, 1), (1, 4, 0), (5, 0, 0)]
    assert results.curves["notices"][-1] == 3


def test_a_hazard_differs_between_runs_and_not_between_agents():
    lines = *SWITCH, "change.hazard=0.05", "eval=none"
    results = arms(*lines, *schedule(0, 2000, every=500), agent=["dyna_q", "fresh_start"], runs=20)
    ours, theirs = results.changes.select("agent", "run", "t").partition_by("agent")
    assert ours.drop("agent").equals(theirs.drop("agent"))
    assert ours.group_by("run").agg("t")["t"].n_unique() == 20
    assert len(ours) == pytest.approx(20 * 2000 * 0.05, abs=4 * 44)
    gaps = ours.select(pl.col("t").diff().over("run")).drop_nulls()["t"]
    assert gaps.std() == pytest.approx(0.95**0.5 / 0.05, rel=0.12)
    shorter = arms(*lines, *schedule(0, 700, every=500), agent="dyna_q", runs=20).changes
    assert shorter.select("run", "t").equals(ours.filter(pl.col("t") < 700).drop("agent"))


def test_a_random_order_goes_to_each_other_world_alike():
    lines = "change.among=[none,larger_reward,smaller_reward]", "change.order=random"
    results = arms("change=switch", *lines, "change.every=1", *schedule(0, 3000, every=3000))
    strides = np.diff(results.changes["world"], prepend=0) % 3
    assert np.bincount(strides) == pytest.approx([0, 1500, 1500], abs=110)


@pytest.mark.parametrize(
    ("shape", "weights"),
    [
        ("linear", [0, 0.25, 0.25, 0.5, 0.5, 0.75, 0.75, 1, 1]),
        ("sine", [0, 0.25, 0.5, 0.75, 1, 0.75, 0.5, 0.25, 0]),
    ],
)
def test_a_drift_by_hand(shape, weights):
    results = arms(*DRIFT, f"change.shape={shape}", "change.levels=4", *schedule(0, 8))
    assert later(results, "drift") == weights
    assert later(results, "eval_return") == [1 - w for w in weights]
    assert later(results, "optimal_return") == [max(w, 1 - w) for w in weights]
    ideal = np.add(later(results, "online_regret"), later(results, "reward"))
    assert np.diff(ideal) == pytest.approx([max(w, 1 - w) for w in weights[:-1]])
    assert results.changes.is_empty() and set(later(results, "notices")) == {0}


def test_a_drifts_steps_come_from_the_changed_world_as_often_as_its_weight():
    results = arms(*DRIFT, *schedule(0, 40_000, every=10_000))
    assert np.diff(later(results, "reward")) / 10_000 == pytest.approx(
        [0.875, 0.625, 0.375, 0.125], abs=0.02
    )


def test_a_walk_moves_a_level_at_a_time_and_stays_inside():
    lines = "change.shape=walk", "change.levels=4", "change.every=1"
    one, other = arms(*DRIFT, *lines, *schedule(0, 300), runs=2).curves.partition_by("run")
    weights = one.filter(phase=1)["drift"][:-1]
    assert set(weights.diff()[1:].abs()) == {0.25} and set(weights) == {0, 0.25, 0.5, 0.75, 1}
    assert not one["drift"].equals(other["drift"])


def test_the_optimum_of_a_drifting_maze_is_that_of_the_mixed_table():
    lines = "env=blocking_maze", "env.slip=0.1", "change=drift", "change.to=move_walls"
    results = resweep.run(*lines, *schedule(500, 400, every=100), "agent=dyna_q", runs=1)
    ends = [resweep.world(*lines[:2], "change=move_walls", phase=phase) for phase in (0, 1)]
    for weight, got in zip(later(results, "drift"), later(results, "optimal_return"), strict=True):
        values = np.zeros(54)
        for _ in range(700):
            q = [(w.prob * (w.reward + 0.95 * values[w.next] * ~w.terminal)).sum(2) for w in ends]
            values = ((1 - weight) * q[0] + weight * q[1]).max(axis=1)
        assert got == pytest.approx(ends[0].start @ values, rel=1e-10)


def test_rewards_wander_by_steps_of_their_own():
    lines = "change=wander", "change.every=2", "change.size=0.5", *schedule(0, 1000)
    results = arms(*lines, agent=[First, "dyna_q"], runs=4)
    own = results.curves.filter(agent="First", phase=1, run=0)
    means = own["eval_return"].to_numpy()
    assert np.diff(own["reward"]) == pytest.approx(means[:-1])
    steps = np.diff(means[:-1:2])
    assert np.all(means[:-1:2] == means[1::2]) and steps.std() == pytest.approx(0.5, rel=0.12)
    best = own["optimal_return"].to_numpy()
    assert np.all(best >= means)
    assert np.diff(own["online_regret"]) == pytest.approx((best - means)[:-1], abs=1e-9)
    optima = results.curves.filter(phase=1).group_by("run", "agent").agg("optimal_return")
    assert optima["optimal_return"].n_unique() == 4
    assert results.scores.filter(agent="First")["regret"].max() > 0
    assert results.changes.is_empty() and own["notices"].max() == 0


def test_timelines_compose_with_changes_and_with_each_other():
    switch = "{name:switch,among:[none,{name:shift_rewards,amount:10}],every:2}"
    drift = "{name:drift,levels:4,to:" + SWAP + "}"
    results = arms(f"change=[{switch},{drift},smaller_reward]", *schedule(0, 4))
    assert later(results, "eval_return") == [0.5, 0.375, 5.25, 5.125, 5]
    assert results.changes["t"].to_list() == [0, 2]
    nested = arms(
        "change=switch", f"change.among=[none,{drift}]", "change.every=2", *schedule(0, 4)
    )
    assert later(nested, "eval_return") == [1, 1, 0.5, 0.25, 0]


def test_a_change_that_looks_at_the_policy_can_come_back(run):
    lines = "change=switch", "change.among=[new_destination,none]", "change.every=5"
    results = run("env=diagonal", *lines, "schedule.before=300", "schedule.after=15", runs=3)
    assert results.changes["world"].to_list() == [1, 0, 1] * 3


def test_online_regret_in_episodes_is_discounted_and_from_the_training_starts():
    """North bumps the wall twice, and the optimum is two steps east."""
    lines = *maze("S.G"), "env.horizon=2", "env.step_cost=1", "env.discount=0.5"
    results = resweep.run(*lines, "env.eval_starts=[1]", *schedule(3, 0, "episodes"), agent=First)
    first = results.curves.filter(run=0, phase=0)
    assert first["online_regret"].to_list() == [0, 0.5, 1, 1.5]
    assert set(first["optimal_return"]) == {0}


@pytest.mark.parametrize(("reset", "episodes"), [("true", 1), ("false", 0)])
def test_a_phase_can_end_the_running_episode(reset, episodes):
    class East(First):
        def act(self, state):
            return 1

    phases = f"change.phases=[{{change:none,reset:{reset}}}]"
    results = resweep.run(*maze("S..G"), "change=sequence", phases, *schedule(2, 1), agent=East)
    last = results.curves.filter(run=0, phase=1)
    assert last["episodes"][0] == episodes and last["reward"][-1] == 1 - episodes


def test_noise_and_random_actions():
    results = arms("env.reward_noise=0.3", "env.random_action=0.5", *schedule(4000, 0))
    rewards = np.diff(results.curves.filter(phase=0)["reward"])
    assert rewards.mean() == pytest.approx(0.75, abs=0.035)
    assert rewards.var() == pytest.approx(0.3**2 + 0.75 * 0.25, rel=0.08)
    assert set(results.curves["eval_return"]) == set(results.curves["optimal_return"]) == {0.75}


@pytest.mark.parametrize(("env", "own"), [("diagonal", 0.95), ("gym", 0.99), ("random_maze", 0.95)])
def test_every_env_takes_a_discount_that_agents_aim_at(env, own):
    plan = api.plan(f"env={env}", "env.discount=0.8,1", "env.horizon=50", "agent=dyna_q")
    assert [(c.worlds.task.discount, c.agent.gamma) for c in plan.cells] == [(0.8, 0.8), (1, own)]


def test_an_env_that_declares_one_of_those_options_applies_it_itself():
    class Own(kit.Env):
        reward_noise: float = 2.0

        def build(self):
            return ARMS

    assert resweep.world(env=Own).reward_noise == 0


@pytest.mark.parametrize("mode", ["exact", "sampled"])
def test_the_share_of_episodes_that_end_at_each_goal(run, mode):
    """An untrained policy walks at random: a gambler's ruin, or one step within the horizon."""
    lines = *maze("AS.G"), "env.goals={A:1,G:1}", f"eval={mode}", "eval.goals=true"
    results = run(*lines, "env.horizon=1,5000", *schedule(0, 0), agent="dyna_q", runs=30)
    shares = results.curves.filter(phase=0).group_by("env.horizon").agg(pl.mean("^goal_.*$"))
    shares = shares.sort("env.horizon")
    assert shares.select("goal_A", "goal_G").to_numpy() == pytest.approx(
        np.array([[0.25, 0], [2 / 3, 1 / 3]]), abs=1e-11 if mode == "exact" else 0.035
    )


def test_locas_world_in_yaml_has_its_optimal_returns(run):
    results = run("env=loca", "change=loca_phases", "runs=1", "agent=dyna_q")
    optima = results.scores["optimal_return"].to_list()
    assert optima == pytest.approx([2.5966, 1.2954, 1.2954], abs=5e-5)


def test_every_event_is_kept_with_its_episode():
    class Noisy(First):
        event_names = ("alarm", "note")

        def learn(self, step):
            self.events += ["note", "alarm"] * (step.time % 2)

    two_steps = ARMS.replace(terminal=~ARMS.terminal, horizon=2)
    results = arms(*schedule(1, 400, "episodes", 400), agent=Noisy, env=two_steps, runs=2)
    events = results.events.filter(run=1, event="alarm")
    assert events["t"].to_list() == [1, *range(1, 401)]
    assert events["step"].to_list() == list(range(1, 802, 2))
    resweep.save(results, "out")
    assert resweep.load("out").events.equals(results.events)


class Bursts(kit.Jumps):
    on: int

    def moves(self, length, rng):
        start = 0
        while True:
            start += 5
            yield from [(start, 1), (start + self.on, 0)]


def test_a_schedule_of_ones_own():
    results = arms(*schedule(0, 12), change=Bursts(among=["none", "smaller_reward"], on=2))
    assert results.changes["t"].to_list() == [5, 7, 10]


@pytest.mark.parametrize(
    ("moves", "message"),
    [
        ([(3, 1), (2, 0)], "whole times from 0 upward, in order"),
        ([(3, 2)], "the place 2 at t = 3; the places are 0 to 1"),
        ([(3, 0.5)], "the place 0.5"),
        ([3, 4], "pairs of numbers"),
        (None, "pairs of numbers"),
    ],
)
def test_a_schedule_of_ones_own_is_checked(moves, message):
    class Wrong(kit.Jumps):
        def moves(self, length, rng):
            return moves

    with pytest.raises(UserError, match=message):
        resweep.world(env=ARMS, change=Wrong(among=["none", "smaller_reward"]))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ((*SWITCH, "change.hazard=1.5"), "change.hazard: 1.5 is not allowed"),
        ((*SWITCH, "change.hazard=0.1", "change.every=3"), "change.hazard, not both"),
        (SWITCH, "give change.every or change.hazard"),
        (("change=switch", "change.among=[]", "change.every=3"), "change.among: list 1 to 1,000"),
        (("change=switch", "change.every=3"), "change.among"),
        (("change=drift",), "change.to"),
        ((*DRIFT, "change.period=9"), "change.period does nothing"),
        (("change=drift", "change.to=broken_action"), "means nothing in this env"),
        (("change=drift", "change.to={name:reconfigure,env:{scale:2}}"), "change.to.*size"),
        ((*SWITCH, "change.every=1", "schedule.after=100000000000"), "Raise change.every"),
        ((*SWITCH, "change.hazard=0.5", "schedule.after=100000000000"), "change.hazard"),
        ((*SWITCH, "change.every=1", "schedule.after=1000000"), "changes in all"),
        (("change=drift", "change.to={name:swap_actions,actions:[0,9]}"), "^change.to.actions"),
        (("change=[wander,wander]",), "only one wander"),
        ((*SWITCH, "change.every=3", f"change.among=[none,{SMALL}]"), "^change.among.1.map is 1"),
        (("change=drift", f"change.to={{name:drift,to:{SMALL}}}"), "^change.to.to.map is 1"),
        (("change=drift", "change.to={name:reconfigure,env:{slip:2}}"), "^change.to: .*env.slip"),
        (
            ("change=[failure,{name:wander,every:1}]", "schedule.after=100000000000"),
            "Raise change.changes.1.every",
        ),
    ],
)
def test_bad_timelines_are_refused_before_any_work(lines, message):
    with pytest.raises(UserError, match=message):
        api.plan("env=dyna_maze", *lines)


@pytest.mark.parametrize(
    "lines",
    [
        (*SWITCH, "change.hazard=0.1"),
        ("change=[{name:switch,among:[none,smaller_reward],every:7},{name:wander,every:3}]",),
    ],
)
def test_the_export_follows_a_runs_timeline(lines):
    lines = *lines, *schedule(4, 60)
    results = arms(*lines, "seed=5", runs=2)
    env = gymnasium.make("resweep/World-v0", overrides=lines, env=ARMS)
    check_env(env.unwrapped)
    for run in (0, 1):
        env.reset(seed=5, options={"run": run})
        steps = [(env.step(0), env.reset())[0] for _ in range(64)][4:]
        earned = np.diff(results.curves.filter(run=run, phase=1)["reward"])
        assert [step[1] for step in steps] == pytest.approx(earned)
        jumps = [t for t, step in enumerate(steps) if step[4]["jumped"]]
        assert jumps == results.changes.filter(run=run)["t"].to_list()


def test_the_export_drifts_with_noise_and_ends_an_episode_for_a_reset():
    lines = *DRIFT, "change.levels=2", "env.reward_noise=0.1", *schedule(0, 8000)
    env = gymnasium.make("resweep/World-v0", overrides=lines, env=ARMS).unwrapped
    env.reset(seed=0)
    steps = [env.step(0) for _ in range(5000)]
    assert [t for t, step in enumerate(steps) if step[4]["changed"]] == [2000]
    assert env.P[0][0] == [(0.5, 0, 1.0, True), (0.5, 0, 0.0, True)]
    rewards = np.array([step[1] for step in steps])
    assert (rewards[:2000].std(), rewards[2000:].mean()) == pytest.approx((0.1, 0.5), rel=0.08)
    lines = "change=sequence", "change.phases=[{change:none,reset:true}]", *schedule(2, 5)
    env = gymnasium.make("resweep/DynaMaze-v0", overrides=lines)
    env.reset(seed=0)
    assert [env.step(0)[3] for _ in range(2)] == [False, True]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ((*SWITCH, "change.hazard=0.02"), "(swap_actions actions=[0, 1])"),
        (DRIFT, "(the original world, 50% drifted)"),
        (("change=wander",), "with rewards that have wandered"),
    ],
)
def test_a_moving_world_is_replayed_and_checked(lines, said, capsys):
    lines = *maze("S.\n.G"), "agent=dyna_q", *lines
    assert main([*lines, *schedule(50, 200, every=20), "runs=2", "hydra.run.dir=out"]) == 0
    assert main(["replay", "out", "--run", "1", "--out", "seen"]) == 0
    assert said in capsys.readouterr().out
    assert resweep.check(*lines)


def test_a_timeline_is_suggested_only_where_its_changes_fit():
    with pytest.raises(UserError, match=r"These changes fit: .*drift.*switch") as refused:
        api.plan("env=dyna_maze", "change=broken_action")
    assert "lock_" not in str(refused.value)
    with pytest.raises(UserError, match=r"These changes fit: .*lock_abrupt, lock_gradual"):
        api.plan("env=lock", "change=broken_action")


def test_a_caption_explains_the_drifts_strip():
    for lines, is_said in (DRIFT, True), ((*SWITCH, "change.every=2"), False):
        panels = arms(*lines, *schedule(1, 6)).panels()
        assert ("the drift's weight" in panels.notes(panels.points)[-1]) == is_said


def test_a_reports_card_has_a_second_table_where_one_would_be_cut_off():
    measures = {f"own_{n}": f"regret + {n}" for n in range(3)}
    resweep.save(arms(*SWITCH, "change.every=2", *schedule(1, 6), measures=measures), "out")
    card = Path("out/report.html").read_text().partition("<article")[2]
    _, first, second = card.split("<table>")
    assert "<th>online regret</th>" in first and "<th>own 2</th>" in second


def test_an_aligned_curve_has_no_point_that_only_the_first_change_gives():
    lines = "change=switch", f"change.among=[{SWAP},none]", "change.every=4", *schedule(4, 16)
    points = arms(*lines).panels(aligned=True).points
    assert points.filter(pl.col("x") <= 0).select("x", "mean").rows() == [(-1, 0.5), (0, 0.5)]
