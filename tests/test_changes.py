"""Changes that fit any world, several at once, and sequences of phases."""

import polars as pl
import pytest
from helpers import EXAMPLES, maze

import resweep
from resweep import UserError

CORRIDOR = (*maze("S..G"), "env.horizon=10", "env.discount=1")


@pytest.mark.parametrize(
    ("overrides", "best"),
    [
        (["change=larger_reward"], 1.5),
        (["change=scale_rewards", "change.factor=-1"], 0),
        (["change=shift_rewards", "change.amount=-0.25"], 0.25),
        (["change=disable_actions", "change.actions=[East]"], 0),
        (["change=failure", "change.prob=0.5"], 1 - (1 + 10 + 45) / 1024),  # 3 of 10 succeed
        (["change=reconfigure", "change.env={step_cost:0.1}"], 0.7),
        (["change=[shift_rewards,{name:scale_rewards,factor:10}]"], 7),
        (["change=[smaller_reward,{name:move_walls,map:'G..S'}]"], 0.5),
    ],
)
def test_best_return_after_a_change(overrides, best):
    world = resweep.world(*CORRIDOR, *overrides, phase=1)
    assert resweep.optimal_return(world) == pytest.approx(best)


def test_actions_swap_and_rotate():
    old = resweep.world("env=dyna_maze")
    for actions, order in ("[east,west]", [0, 3, 2, 1]), ("[0,1,2,3]", [1, 2, 3, 0]):
        swap = "change=swap_actions", f"change.actions={actions}"
        assert (resweep.world("env=dyna_maze", *swap, phase=1).next == old.next[:, order]).all()


def test_a_change_that_does_not_fit_lists_those_that_do():
    with pytest.raises(UserError, match=r"pickup_penalty means nothing.*move_walls") as caught:
        resweep.world("env=dyna_maze", "change=pickup_penalty")
    assert "broken_action" not in str(caught.value)


def test_phases_count_upward_each_with_its_length_and_starts(run):
    phases = "[{change:smaller_reward,length:3},{change:none,eval_starts:[[0,2]]},{change:none}]"
    schedule = "schedule.before=2", "schedule.after=5"
    curves = run(*maze("S..G"), "change=sequence", f"change.phases={phases}", *schedule).curves
    table = curves.group_by("phase", maintain_order=True).agg(pl.max("t"), pl.max("optimal_return"))
    assert table["t"].to_list() == [2, 3, 5, 5]
    assert table["optimal_return"].to_list() == pytest.approx([0.9025, 0.45125, 1, 0.9025])
    assert curves["episodes"].max() == 15


def test_training_starts_of_a_phase(run):
    phases = "change.phases=[{change:none,starts:[[0,2]],eval_starts:[[0,0]]}]"
    greedy = "agent=old_model", "agent.epsilon=0"
    curves = run(*maze("S..G"), "change=sequence", phases, *greedy, runs=3).curves
    ends = curves.filter(phase=1).group_by("run").agg(pl.max("steps") - pl.min("steps"))
    assert ends["steps"].to_list() == [100] * 3  # one step for each of 100 episodes


def test_walls_move_in_mid_episode_and_the_agent_stays_where_it_is(run):
    corridor = *maze("S" + "." * 8 + "G"), "agent=old_model", "agent.epsilon=0", "eval=none"
    steps = "schedule.unit=steps", "schedule.before=20000", "schedule.after=18", "eval.every=1"
    still, moved = (
        run(*corridor, *steps, change=c, runs=8).curves for c in ("none", "larger_reward")
    )
    assert still.filter(phase=1)["episodes"].equals(moved.filter(phase=1)["episodes"])
    first_goal = moved.filter(phase=1).group_by("run").agg(pl.col("reward").diff().arg_max())
    assert first_goal["reward"].min() < 9  # sooner than from the start


def test_with_no_change_nobody_is_told(run):
    curves = run("env=dyna_maze", "agent=fresh_start,old_model", runs=3).curves
    fresh, old = (part.drop("agent") for part in curves.partition_by("agent"))
    assert fresh.equals(old)


@pytest.mark.parametrize(
    ("order", "mean"),
    [
        ("toll,failure", -0.1 * 0.7),  # a step that fails pays what an idle one does
        ("failure,toll", -0.1),
        ("toll,{name:reconfigure,env:{failure_prob:0.3}},larger_reward", -0.15 * 0.7),
    ],
)
def test_changes_apply_in_the_order_given(order, mean):
    words = *CORRIDOR, "env.failure_prob=0.5", f"change=[{order}]"
    world = resweep.world(*words, config_dir=EXAMPLES, phase=1)
    assert world.prob[0, 1] @ world.reward[0, 1] == pytest.approx(mean)
    assert world.prob[0, 1].tolist() == pytest.approx([0.7, 0.3])
