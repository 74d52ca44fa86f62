"""Every built-in agent under noise, drift, wandering rewards and many jumps."""

from itertools import product

import numpy as np
import polars as pl
import pytest
from helpers import ROOT, maze
from hydra import compose, initialize_config_dir

from resweep import api
from resweep.agents.parts import find
from resweep.agents.parts.model import Model
from resweep.experiment.memory import _bytes_in
from resweep.experiment.run import Run

AGENTS = sorted(file.stem for file in (ROOT / "conf/agent").glob("*.yaml"))
TWO_GOALS = (*maze("A.S.G"), "env.goals={A:0.5,G:1}")
NEW_HOLES = "{name:gym_arguments,kwargs:{desc:[SFFF,FFFH,FHFH,HFFG]}}"
WORLDS = {  # each with two changes
    "env=blocking_maze": ("move_walls", "swap_actions"),
    "env=diagonal": ("{name:new_destination,package:0}", "pickup_penalty"),
    "env=gym": (NEW_HOLES, "scale_rewards"),
}
UNITS = {"steps": 600, "episodes": 30}


def timelines(first, second):
    yield "change=wander", "change.every=5"
    yield "change=switch", f"change.among=[none,{first},{second}]", "change.every=2"
    for shape in "linear", "sine", "walk":
        yield "change=drift", f"change.to=[{first},{second}]", f"change.shape={shape}"


def last_rows(curves):
    return curves.group_by("run", maintain_order=True).last()


CASES = [case for case in product(AGENTS, WORLDS) if case != ("mb_2_r", "env=diagonal")]
"""Mail's two-step model is refused for its size."""


@pytest.mark.parametrize(("name", "env"), CASES)
def test_every_agent_gets_through_every_timeline(name, env):
    """Noise and the unit take turns, so that each timeline meets each of them in some world."""
    for turn, change in enumerate(timelines(*WORLDS[env]), list(WORLDS).index(env)):
        unit, length = list(UNITS.items())[turn // 2 % 2]
        schedule = f"schedule.unit={unit}", f"schedule.before={length}", f"schedule.after={length}"
        world = env, f"env.reward_noise={turn % 2 / 10}", "env.horizon=30"
        one = Run(api.plan(f"agent={name}", *world, *change, *schedule, "eval=none").cells[0], 0)
        one.train_phase()
        one.finish()
        assert one.clock[0].t == length
        if one.learner.agent.has_values:
            assert np.isfinite(
                [one.learner.values(state) for state in range(one.learner.task.n_states)]
            ).all()


@pytest.mark.parametrize("name", ["auto_transfer", "surprise", "dyna_q", "step_transfer"])
def test_the_better_goal_wins_under_noise(run, name):
    """An epsilon-greedy agent that meets A first needs time to come across G, noise or none."""
    schedule = "schedule.before=3000", "schedule.after=0", "eval.every=3000"
    patient = schedule if name in ("dyna_q", "step_transfer") else ()
    curves = run(f"agent={name}", *TWO_GOALS, "env.reward_noise=0.1", *patient, runs=40).curves
    assert last_rows(curves)["goal_G"].mean() >= 0.9


@pytest.mark.parametrize("name", ["auto_transfer", "surprise", "dyna_q", "old_model"])
@pytest.mark.parametrize("noise_before", [0, 0.1])
def test_a_fall_in_a_noisy_reward_is_followed(run, name, noise_before):
    """A mean of all 2,000 rewards from G would stay near 1."""
    change = "change=reconfigure", "change.env={goals:{A:0.5,G:0.1},reward_noise:0.1}"
    options = f"env.reward_noise={noise_before}", "schedule.before=2000", "schedule.after=200"
    curves = run(f"agent={name}", *TWO_GOALS, *change, *options, "eval.every=100", runs=20).curves
    assert last_rows(curves.filter(pl.col("phase") == 0))["goal_G"].mean() >= 0.9
    assert last_rows(curves)["goal_A"].mean() >= 0.9


def test_noise_raises_no_alarm_and_a_smaller_reward_does(run):
    options = "agent=auto_transfer", "env.reward_noise=1", "schedule.before=1000", "eval=none"
    for change, alarmed in ("none", 0), ("smaller_reward", 10):
        scores = run(*options, f"change={change}", runs=10).scores
        assert (scores["events"] > 0).sum() == alarmed


def test_noise_alone_does_not_end_trust(run):
    """The goal is out of reach, so next states differ after the swap, and rewards only by noise."""
    corridor = *maze("S......G"), "env.failure_prob=0.2", "env.reward_noise=0.1"
    lines = "agent=step_transfer", *corridor, "env.horizon=6", "runs=10"
    assert run(*lines, "change=swap_actions").scores["events"].sum() == 0
    real_change = "change=[swap_actions,{name:shift_rewards,amount:-3}]"
    assert run(*lines, real_change).scores["events"].sum() > 0


@pytest.mark.parametrize("name", ["step_transfer", "path_transfer"])
@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_route_survives_two_thousand_notices_in_the_same_memory(name, noise):
    change = "change=switch", "change.among=[none,scale_rewards]", "change.every=1"
    options = f"env.reward_noise={noise}", "schedule.after=2000"
    one = Run(api.plan(f"agent={name}", *maze("S..G"), *change, *options).cells[0], 0)
    one.train_phase()
    one.next_phase()
    one.advance(np.array([10]))
    size = _bytes_in(one.learner.memory)
    row = one.advance(np.array([1999]))[0]
    assert (
        _bytes_in(one.learner.memory) == size and find(one.learner.memory, Model).n_siblings[0] == 0
    )
    assert row["eval_return"] == pytest.approx(row["optimal_return"])


@pytest.mark.parametrize("name", ["dyna_q_plus", "old_model_unlimited", "frozen", "step_transfer"])
def test_an_inherited_search_space_holds_only_values_that_the_agent_takes(name):
    with initialize_config_dir(str(ROOT / "conf"), version_base=None):
        space = compose(f"agent/{name}").agent._search_
    sweeps = [
        f"agent.{key}={','.join(map(str, values))}" for key, values in space.items() if values
    ]
    assert 12 <= len(api.plan(f"agent={name}", "env=dyna_maze", *sweeps).cells) <= 36
