"""The worlds of the held-out families, each against an answer that is known without its table."""

import numpy as np
import pytest
from scipy import stats
from scipy.sparse.csgraph import shortest_path

import resweep
from resweep import api

LAYOUTS = pytest.mark.parametrize("layout", range(3))


def drawn(name, layout, *lines):
    """The world, and a fresh copy of the generator that it was drawn from."""
    world = resweep.world(f"env={name}", *lines, env={"layout": layout})
    return world, np.random.default_rng([layout, 0])


@LAYOUTS
def test_the_best_price_has_the_most_revenue(layout):
    world, rng = drawn("pricing", layout)
    prices = np.arange(100, 1201, 100)
    revenue = prices * stats.logistic.sf(prices, 1200 * rng.uniform(0.1, 1), 72)
    assert api.optimal_return(world) == pytest.approx(revenue.max())


@LAYOUTS
def test_one_day_of_inventory_is_the_newsvendors_problem(layout):
    world, rng = drawn("inventory", layout, "env.horizon=1")
    demand, cost = stats.binom(6, rng.uniform(0.05, 0.95)), 10 * rng.uniform(0.1, 0.7)
    order = demand.ppf((10 - cost) / (10 + 3))
    sold = demand.expect(lambda wanted: np.minimum(wanted, order))
    assert api.optimal_return(world) == pytest.approx(10 * sold - cost * order - 3 * (order - sold))


@LAYOUTS
def test_the_first_job_is_served_at_once(layout):
    """A job that comes in the first step waits through the second, and the third if not served."""
    world, rng = drawn("queues", layout, "env.horizon=3")
    cost, service = 30 ** rng.random(3), rng.uniform(0.1, 1, 3)
    first, second = 0.7 * np.mean(cost * (2 - service)), 0.7 * cost.mean()
    assert world.n_states == 216
    assert api.optimal_return(world) == pytest.approx(-first - second)


@LAYOUTS
def test_a_machine_too_dear_to_replace_is_run_until_it_is_worn(layout):
    world, rng = drawn("machine", layout, "env.levels=2", "env.price=1e6", "env.horizon=2000")
    pays, wear = 50 * rng.random(5), rng.uniform(0.1, 0.9, 5)
    assert api.optimal_return(world) == pytest.approx(max(pays / (1 - 0.95 * (1 - wear))))


@LAYOUTS
def test_packets_take_shortest_paths(layout):
    world, _ = drawn("routing", layout)
    delays = np.full((40, 40), np.inf)
    np.minimum.at(delays, (np.arange(40)[:, None], world.next[..., 0]), -world.reward[..., 0])
    assert api.optimal_return(world) == pytest.approx(-shortest_path(delays)[1:, 0].mean())


@LAYOUTS
def test_a_source_is_worth_the_chance_of_reaching_it_in_time(layout):
    """With three steps and two states to climb, only a swim with no setback can win the prize."""
    world, rng = drawn("tributaries", layout, "env.length=2", "env.horizon=3")
    gain, luck = rng.uniform(0.35, 0.9, 3), rng.uniform(0, 0.9, 3)
    assert api.optimal_return(world) >= max(gain**2 * luck) > 3 * 0.02
    ending = resweep.world(
        "env=tributaries", "env.starts=[4,8,12]", "env.horizon=1", env={"layout": layout}
    )
    assert api.optimal_return(ending) == pytest.approx(luck.mean())


@LAYOUTS
def test_the_way_leads_by_the_key_and_the_door(layout):
    world, rng = drawn("key_door", layout)
    key, door, goal = rng.random(3)
    beyond = np.add(divmod(int(18 * goal), 3), (0, 4))
    stops = [(0, 0), divmod(1 + int(17 * key), 3), (int(6 * door), 3), beyond]
    steps = abs(np.diff(stops, axis=0)).sum()
    assert api.optimal_return(world) == pytest.approx(0.95 ** (steps - 1))
