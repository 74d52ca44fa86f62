"""An imported environment keeps its limit and its table; an exported one obeys the contract."""

import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Discrete
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import TimeLimit

import resweep
import resweep.gym
from resweep import UserError
from resweep.worlds.gym_env import world_of


class Wheel(gymnasium.Env):
    """Action 0 waits. Action 1 spins, and ends the episode with `prize` one time in three."""

    observation_space, action_space = Discrete(2), Discrete(2)
    initial_state_distrib = (1, 0)

    def __init__(self, third=1 / 3, prize=1.0, listed=None, cut=lambda age, rng: False, cost=0):
        self.prize, self.cut, self.cost = prize, cut, cost
        win, wait = (third, 1, listed or prize, True), (third, 0, 0, False)
        self.P = {state: [[(1, 0, 0, False)], [win, wait, wait]] for state in (0, 1)}

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age = 0
        return 0, {}

    def step(self, action):
        self.age += 1
        won = action == 1 and self.np_random.random() < 1 / 3
        return int(won), self.prize * won - self.cost, won, self.cut(self.age, self.np_random), {}


def cut_at(limit):
    return lambda age, rng: age >= limit


gymnasium.register("Wheel-v0", Wheel, kwargs={"cut": cut_at(3)})


@pytest.mark.parametrize(
    ("env", "horizon"),
    [
        (Wheel(cut=cut_at(1)), 1),
        (Wheel(cut=cut_at(400)), 400),  # no walk that tries both actions gets this far
        (Wheel(cut=cut_at(2500)), 2500),
        (TimeLimit(Wheel(cut=cut_at(4)), 50), 4),
        (TimeLimit(TimeLimit(Wheel(), 70_000), 90_000), 70_000),
        (Wheel(), 1000),
    ],
)
def test_an_environments_own_time_limit(env, horizon):
    world = world_of(env)
    assert world.horizon == horizon
    assert resweep.optimal_return(world) == pytest.approx(1 - (2 / 3) ** horizon)


def test_the_limit_by_name_and_overridden():
    assert resweep.world("env=gym", "env.id=Wheel-v0").horizon == 3
    assert resweep.world("env=gym", "env.id=Wheel-v0", "env.horizon=9").horizon == 9


def test_truncation_at_no_one_length_asks_for_a_horizon():
    env = Wheel(cut=lambda age, rng: rng.random() < 0.01)
    with pytest.raises(UserError, match=r"env\.horizon"):
        world_of(env)
    assert world_of(env, 7).horizon == 7


def test_a_limit_that_poses_as_termination_is_refused():
    class Ending(gymnasium.Wrapper):
        def step(self, action):
            state, reward, terminated, truncated, info = super().step(action)
            return state, reward, terminated or truncated, False, info

    with pytest.raises(UserError, match="does not match its `step`"):
        world_of(Ending(Wheel(cut=cut_at(400))))


@pytest.mark.parametrize(("name", "env"), [("Cycle", "cycle"), ("DynaMaze", "dyna_maze")])
def test_our_worlds_keep_their_limit(name, env):
    assert world_of(gymnasium.make(f"resweep/{name}-v0")).horizon == resweep.world(env=env).horizon


class Reversed(gymnasium.ObservationWrapper):
    """It numbers the states backwards, so the table and the start beneath it do not hold."""

    def __init__(self, env):
        super().__init__(env)
        self.P = {
            self.observation(state): {
                action: [(p, self.observation(after), *rest) for p, after, *rest in outcomes]
                for action, outcomes in row.items()
            }
            for state, row in env.P.items()
        }

    def observation(self, state):
        return 3 - state


def test_the_table_on_the_outermost_wrapper_that_has_one():
    world = world_of(TimeLimit(Reversed(FrozenLakeEnv(desc=["SFFG"], is_slippery=False)), 3))
    assert world.start.tolist() == [0, 0, 0, 1] and resweep.optimal_return(world) == 1


@pytest.mark.parametrize("third", [np.float32(1 / 3), 0.333, 0.33, 0.3334])
def test_rounded_chances(third):
    world = world_of(Wheel(third, cut=cut_at(2)))
    assert resweep.optimal_return(world) == pytest.approx(5 / 9, abs=1e-12)


@pytest.mark.parametrize(
    ("prize", "listed"),
    [(0.1, np.float32(0.1)), (np.float32(0.1), 0.1), (2 / 3, 0.667), (2 / 3, 0.67), (0.667, 2 / 3)],
)
def test_rounded_rewards(prize, listed):
    assert world_of(Wheel(prize=prize, listed=listed), 1).reward.max() == listed


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"third": 0.3}, "do not sum to 1"),
        ({"prize": 2 / 3, "listed": 0.66}, "does not match"),
        ({"prize": 1.02, "listed": 1}, "does not match"),
        ({"prize": 0.25, "cost": 0.001}, "does not match"),
        ({"cost": 0.001}, "does not match"),
    ],
)
def test_more_than_rounding_is_refused(options, reason):
    with pytest.raises(UserError, match=reason):
        world_of(Wheel(**options))


def corridor(before, unit="steps", **options):
    """A goal that pays 1 at the east end; after the change, a goal one cell nearer."""
    return gymnasium.make(
        "resweep/World-v0",
        overrides=["env=maze", "env.map='S..G'", "change=move_walls", "change.map='S.G#'"],
        schedule={"before": before, "after": 5, "unit": unit},
        **options,
    ).unwrapped


@pytest.mark.parametrize("unit", ["steps", "episodes"])
@pytest.mark.parametrize("before", [0, 1, 2])
def test_check_env_at_the_moment_of_a_change(before, unit):
    with warnings.catch_warnings(action="error"):
        check_env(corridor(before, unit), skip_render_check=True)


@pytest.mark.parametrize("unit", ["steps", "episodes"])
@pytest.mark.parametrize("before", [0, 1, 3, 7])
def test_every_step_is_in_the_table_read_before_it_and_a_seed_repeats_them(before, unit):
    env = corridor(before, unit)

    def walk():
        state, steps = env.reset(seed=3)[0], []
        for action in np.random.default_rng(0).choice([1, 1, 3], 80):
            listed, phase = env.P[state][action], env.phase
            state, reward, terminated, truncated, info = step = env.step(action)
            assert listed == [(1, state, reward, terminated)] and info["phase"] == phase
            assert [*map(type, step)] == [int, float, bool, bool, dict]
            steps.append(step)
            if terminated or truncated:
                state = env.reset()[0]
        return steps

    steps = walk()
    assert walk() == steps
    early = [step for step in steps if step[4]["phase"] == 0]
    assert before == (len(early) if unit == "steps" else sum(step[2] for step in early))


def test_the_picture_at_a_change():
    env = corridor(1, render_mode="ansi")
    env.reset()
    env.step(1)
    assert env.render().startswith("S@G#")
    env = corridor(1, "episodes", render_mode="ansi")
    env.reset()
    assert [env.step(1)[2] for _ in range(3)] == [False, False, True]
    assert env.render().startswith("S..@")
    env.reset()
    assert env.render().startswith("@.G#")


def test_a_shorter_horizon_in_mid_episode():
    change = "change=reconfigure", "change.env={horizon:2}", "schedule.before=4"
    env = gymnasium.make("resweep/BlockingMaze-v0", overrides=change).unwrapped
    env.reset()
    assert not any(env.step(2)[3] for _ in range(4)) and env.max_episode_steps == 2
    assert env.step(2)[3] is True


def test_actions_and_the_order_of_calls():
    env = corridor(2, render_mode="ansi")
    for early in env.render, lambda: env.step(1):
        with pytest.raises(ResetNeeded):
            early()
    env.reset()
    for action in -1, 4, 1.5, "east", None, np.array([1, 1]):
        with pytest.raises(UserError, match="the actions are 0 to 3"):
            env.step(action)
    assert env.step(np.array(1))[0] == 1
    assert env.step(np.uint8(1))[0] == 2


def test_a_wrapper_that_alters_a_reward_which_random_play_misses_is_refused():
    lake = gymnasium.make("FrozenLake8x8-v1")
    with pytest.raises(UserError, match="reward 2"):
        world_of(gymnasium.wrappers.TransformReward(lake, lambda reward: 2 * reward))
