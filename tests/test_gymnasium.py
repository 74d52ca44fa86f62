import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.utils.env_checker import check_env

import resweep
import resweep.gym
from resweep import UserError

OURS = [name for name in gymnasium.registry if name.startswith("resweep/")]


def imported(name, *overrides, **options):
    return resweep.world("env=gym", f"env.id={name}", *overrides, **options)


class Lying(FrozenLakeEnv):
    def step(self, action):
        return super().step((action + 2) % 4)


class Stickier(FrozenLakeEnv):
    """Its table lists the right outcomes with the wrong chances."""

    def step(self, action):
        if self.np_random.random() < 0.6:
            _, self.s, reward, terminated = self.P[self.s][action][1]
            return self.s, reward, terminated, False, {}
        return super().step(action)


class Unpublished(FrozenLakeEnv):
    def __init__(self):
        super().__init__(desc=["SFFG", "SFFF"], is_slippery=False)
        self.hidden = self.__dict__.pop("initial_state_distrib")

    def reset(self, *, seed=None, options=None):
        gymnasium.Env.reset(self, seed=seed)
        self.s = 4 * int(self.np_random.random() < 0.25)
        return self.s, {}


for kind in (Lying, Stickier, Unpublished):
    gymnasium.register(f"{kind.__name__}-v0", kind)


@pytest.mark.parametrize(
    ("name", "best"), [("FrozenLake-v1", 0.744190), ("CliffWalking-v1", -13), ("Taxi-v4", 7.93)]
)
def test_optimal_returns(name, best):
    assert resweep.optimal_return(imported(name)) == pytest.approx(best, abs=1e-6)


def test_outcomes_with_one_next_state_and_two_rewards_stay_apart():
    world = imported("CliffWalkingSlippery-v1")
    back_at_start = world.next[36, 0] == 36
    assert sorted(world.reward[36, 0][back_at_start]) == [-100, -1]


def test_random_starts():
    assert np.count_nonzero(imported("Taxi-v4").start) == 300
    assert imported("Unpublished-v0").start[[0, 4]] == pytest.approx([0.75, 0.25], abs=0.01)


@pytest.mark.parametrize(
    ("overrides", "reason"),
    [
        (["CartPole-v1"], "publishes no outcome table"),
        (["Lying-v0"], "does not match its `step`"),
        (["Stickier-v0"], "does not match its `step`"),
        (["Taxi-v4", "env.kwargs.fickle_passenger=true"], "does not match its `step`"),
        (["FrozenLake-v1", "env.kwargs.map_name=null"], "differs each time"),
        (["Nothing-v0"], "doesn't exist"),
    ],
)
def test_refusals(overrides, reason):
    with pytest.raises(UserError, match=reason):
        imported(*overrides)


def test_other_arguments_as_a_change():
    change = "change=gym_arguments", "change.kwargs={is_slippery:false}"
    assert resweep.optimal_return(imported("FrozenLake-v1", *change, phase=1)) == 1
    with pytest.raises(UserError, match="must keep the world's size"):
        imported("FrozenLake-v1", "change=gym_arguments", "change.kwargs={map_name:8x8}")


@pytest.mark.parametrize("name", OURS)
def test_our_worlds_pass_check_env(name):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(name, render_mode="rgb_array").unwrapped)


def test_rendering():
    env = gymnasium.make("resweep/DynaMaze-v0", render_mode="ansi")
    env.reset(seed=0)
    env.step(1)
    assert env.render().splitlines()[2] == "S@#....#."


def test_an_exported_world_changes_on_schedule_across_resets():
    env = gymnasium.make("resweep/ShortcutMaze-v0", change="move_walls", schedule={"before": 12})
    route = [1] * 5 + [0] * 5

    def episode(**reset):
        env.reset(**reset)
        *_, (_, *last, info) = map(env.step, route)
        return *last, info["phase"]

    assert episode(seed=0) == (0, False, False, 0)
    assert episode() == (1, True, False, 1)
    assert episode(options={"restart": True}) == (0, False, False, 0)
    assert episode(seed=1, options={"restart": False}) == (1, True, False, 1)
    assert episode(seed=1) == (0, False, False, 0)


def test_the_horizon_truncates_and_episodes_count():
    env = gymnasium.make(
        "resweep/Cycle-v0", overrides=["change=smaller_reward", "schedule.before=1"]
    )
    env.reset(seed=0)
    assert [env.step(0)[2:4] for _ in range(20)] == [(False, False)] * 19 + [(False, True)]
    assert env.reset()[1] == {"phase": 1, "world": 1, "drift": 0, "changed": True, "jumped": True}


def test_there_and_back():
    back = imported("resweep/Diagonal-v0")
    assert resweep.optimal_return(back) == pytest.approx(resweep.optimal_return(resweep.world()))
