"""The Mail domain against values that are known independently."""

from collections import deque

import numpy as np
import pytest

import resweep
from resweep import api

NORTH, EAST, SOUTH, WEST, EXCHANGE = range(5)


def distances(world):
    """Steps from the start to every reachable state, without failures."""
    start = int(world.start.argmax())
    found, frontier, terminal = {start: 0}, deque([start]), set()
    while frontier:
        state = frontier.popleft()
        for after, ends in zip(world.next[state, :, 0], world.terminal[state, :, 0], strict=True):
            if after not in found:
                found[after] = found[state] + 1
                terminal.add(after) if ends else frontier.append(after)
    return found, terminal


def walk(world, *actions):
    state, rewards = int(world.start.argmax()), []
    for action in actions:
        rewards.append(world.reward[state, action, 0])
        state = int(world.next[state, action, 0])
    return world.view.describe(state), rewards


@pytest.mark.parametrize(("env", "steps"), [("cycle", 9), ("horizontal", 11), ("diagonal", 14)])
def test_reachable_states_and_shortest_delivery(env, steps):
    found, terminal = distances(resweep.world(env=env))
    assert min(found[state] for state in terminal) == steps
    assert (len(found), len(terminal)) == (1104, 4)


def test_best_return_with_failures():
    world = resweep.world("env=diagonal", "env.failure_prob=0.3")
    assert resweep.optimal_return(world) == pytest.approx(35.552157, abs=1e-6)


def test_a_delivery_pays_and_the_same_exchange_picks_up():
    where, rewards = walk(resweep.world(env="cycle"), EXCHANGE, NORTH, EAST, EXCHANGE)
    assert (where, rewards) == ("room 1, holding 1, packages --23", [0, 0, 0, 10])


def test_a_failure_moves_nothing_and_pays_nothing():
    world = resweep.world(env="cycle")
    assert (world.prob[..., 1] == 0.01).all()
    assert (world.next[..., 1] == np.arange(world.n_states)[:, None]).all()
    assert not world.reward[..., 1].any()


@pytest.mark.parametrize(
    ("change", "rewards"),
    [
        ("larger_reward", [0, 0, 15, 0]),
        ("smaller_reward", [0, 0, 5, 0]),
        ("pickup_penalty", [-5, 0, 5, 0]),
        ("[larger_reward,pickup_penalty]", [-5, 0, 10, 0]),
    ],
)
def test_reward_changes(change, rewards):
    world = resweep.world("env=cycle", f"change={change}", phase=1)
    assert walk(world, EXCHANGE, EAST, EXCHANGE, EXCHANGE)[1] == rewards


@pytest.mark.parametrize(
    ("actions", "room"), [([EAST], 3), ([SOUTH, EAST], 1), ([EAST, EAST], 3), ([EAST, WEST], 2)]
)
def test_broken_east(actions, room):
    world = resweep.world("change=broken_action", phase=1)
    assert walk(world, *actions)[0].startswith(f"room {room}")


def test_changes_keep_their_meaning_on_two_by_three():
    grid = "env.cols=3", "env.destinations=[1,2,3,4,5,0]"
    world = resweep.world(*grid, "change=[broken_action,pickup_penalty]", phase=1)
    assert world.n_states == 225_798
    where, rewards = walk(world, EXCHANGE, EAST, NORTH, EXCHANGE, EAST)
    assert (where, rewards) == ("room 5, holding 1, packages --2345", [-5, 0, 0, 5, 0])


@pytest.mark.parametrize("chance", ["failure_prob=0.01", "failure_prob=0.7", "random_action=0.2"])
def test_new_destination_takes_the_package_delivered_last(chance):
    cell = api.plan("env=cycle", f"env.{chance}", "change=new_destination").cells[0]
    world, route = resweep.world(env="cycle"), {}
    state = int(world.start.argmax())
    for action in [EXCHANGE, EAST, EXCHANGE, SOUTH, EXCHANGE, WEST, EXCHANGE, NORTH, EXCHANGE]:
        route[state], state = action, int(world.next[state, action, 0])

    def destinations(policy):
        return (
            cell.phases[1]
            .course(resweep.world("env=cycle", f"env.{chance}"), policy)
            .recipes[0]
            .env.destinations
        )

    # Packages 0, 1, 3 and 2 are delivered in turn. Room 1 is neither 2's start nor its old goal.
    assert destinations(lambda s: route.get(s, 0)) == [1, 3, 1, 2]
    # A courier who delivers nothing: the highest-numbered package.
    assert destinations(lambda s: NORTH) == [1, 3, 0, 0]


def test_states_keep_their_numbers_across_a_new_destination():
    fixed = "change=new_destination", "change.package=0", "change.room=2"
    old, new = resweep.world(*fixed), resweep.world(*fixed, phase=1)
    assert (old.next[:, :EXCHANGE] == new.next[:, :EXCHANGE]).all()
    assert walk(new, EXCHANGE, SOUTH, EXCHANGE)[1] == [0, 0, 10]
    assert set(distances(new)[0]) - set(distances(old)[0])
