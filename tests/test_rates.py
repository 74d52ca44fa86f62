"""Long-run reward per step, against other methods and against sums worked by hand."""

import numpy as np
import pytest
from helpers import maze
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, linprog

import resweep
from resweep import kit
from resweep.engine.solver import solution


def random_world(seed, horizon, ending=0.15):
    draw = np.random.default_rng(seed)
    shape = (draw.integers(2, 8), draw.integers(1, 4), 2)
    first = draw.choice([0.25, 0.5, 1, 1], shape[:2])
    return kit.World(
        prob=np.stack([first, 1 - first], axis=2),
        next=draw.integers(0, shape[0], shape),
        reward=draw.integers(-3, 4, shape).astype(float),
        terminal=draw.random(shape) < ending,
        start=draw.dirichlet(np.ones(shape[0])),
        horizon=horizon,
        discount=0.5,
        view=kit.View.plain(shape[0]),
        action_names=("a", "b", "c")[: shape[1]],
    ).checked()


def rates(world):
    solved = solution(world.table(), by_steps=True)
    return solved.best_earning, solved.random_earning


def root(world, choose):
    """The cost at which a policy's undiscounted return is 0, with every step of the horizon."""

    def net(cost):
        values = np.zeros(world.n_states)
        for _ in range(world.horizon):
            q = world.prob * (world.reward - cost + values[world.next] * ~world.terminal)
            values = choose(q.sum(axis=2), axis=1)
        return world.start @ values

    return brentq(net, -4, 4, xtol=1e-12)


def linear_programme(world):
    """The best steady flow through the pairs, with each episode's end leading to the start."""
    n, pairs = world.n_states, world.n_states * world.n_actions
    arriving = np.where(world.terminal[..., None], world.start, np.eye(n)[world.next])
    into = (world.prob[..., None] * arriving).sum(axis=2).reshape(pairs, n)
    balance = np.vstack([(np.eye(n).repeat(world.n_actions, axis=0) - into).T, np.ones(pairs)])
    pay = (world.prob * world.reward).sum(axis=2).ravel()
    return -linprog(-pay, A_eq=balance, b_eq=[0] * n + [1]).fun


@given(st.integers(0, 10**6), st.sampled_from([1, 2, 7, 40, 1300]), st.sampled_from([0, 0.02, 0.2]))
def test_rates_are_the_roots_of_the_net_return(seed, horizon, ending):
    world = random_world(seed, horizon, ending)
    assert rates(world) == pytest.approx((root(world, np.max), root(world, np.mean)), abs=1e-9)


@given(st.integers(0, 10**6))
def test_the_best_rate_with_no_horizon_is_a_linear_programmes(seed):
    world = random_world(seed, 10**9).failing(0.05)
    ends = world.terminal.copy()
    ends[..., -1] = True  # so that no policy is stuck for ever
    world = world.replace(terminal=ends)
    assert rates(world)[0] == pytest.approx(linear_programme(world), abs=1e-8)


@pytest.mark.parametrize(("phase", "steps"), [(0, 10), (1, 16)])
def test_the_blocking_maze_pays_once_a_route(phase, steps):
    world = resweep.world("env=blocking_maze", "change=move_walls", phase=phase)
    assert rates(world)[0] == pytest.approx(1 / steps, rel=1e-12)


def test_a_random_walk_down_a_corridor():
    """From the closed end of n cells, with a move each way in four, it takes 2n(n + 1) steps."""
    world = resweep.world(*maze("S" + "." * 19 + "G"), "env.horizon=1000000000")
    assert rates(world) == pytest.approx((1 / 20, 1 / 840), rel=1e-8)


def test_a_cycle_that_is_barely_better_than_the_goal_is_found():
    """The detour costs 5, and the loop gains 0.0001 a step on the goal for a billion steps."""
    outcomes = [
        [[(1.0, 0, 1.0, True)], [(1.0, 1, -4.0, False)]],
        [[(1.0, 0, 0.0, True)], [(1.0, 2, 2.0002, False)]],
        [[(1.0, 0, 0.0, True)], [(1.0, 1, 0.0, False)]],
    ]
    horizon = 10**9 + 1
    world = kit.World.from_outcomes(outcomes, 0, horizon, discount=0.9)
    assert rates(world)[0] == pytest.approx((1.0001 * 10**9 - 4) / horizon, rel=1e-11)


@pytest.mark.parametrize("length", [7, 11])
def test_a_ring_of_any_length_with_no_end_in_sight(length):
    ring = [[[(1.0, (state + 1) % length, float(state == 0), False)]] for state in range(length)]
    world = kit.World.from_outcomes(ring, 0, 10**12, discount=0.9)
    assert rates(world)[0] == pytest.approx(1 / length, rel=1e-9)
