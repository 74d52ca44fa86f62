"""The benchmark's families, and the worlds of those that agents are tuned on."""

import itertools
import pydoc

import numpy as np
import pytest
from helpers import LAYOUTS, drawn
from scipy import stats
from scipy.sparse.csgraph import shortest_path

import resweep
from resweep import api
from resweep.worlds.base import Recipe

KINDS = ["none", "sudden", "gradual", "switch_fixed", "switch_random"]
HALVES = pytest.mark.parametrize("half", ["families_tuning", "families_held_out"])


@pytest.mark.parametrize(("half", "count"), [("families_tuning", 14), ("families_held_out", 7)])
def test_every_family_meets_every_kind_in_worlds_of_each_runs_own(half, count):
    families = {}
    for cell in api.plan(f"experiment={half}", "agent=frozen").cells:
        assert cell.config["env"]["per_run"]
        families.setdefault(cell.labels["case"], {})[cell.labels["change"]] = cell.config
    assert len(families) == count
    for kinds in families.values():
        assert list(kinds) == KINDS
        stay = kinds["switch_fixed"]["change"]["every"]
        assert kinds["switch_random"]["change"]["hazard"] == pytest.approx(1 / stay)
        assert kinds["none"]["schedule"]["after"] == 8 * stay
        assert (
            np.gcd(kinds["none"]["eval"]["every"], stay) == 1
        )  # or checkpoints would follow jumps


def induction(world, policy=None):
    """The return of a policy's chances, or the best return; and the first step's action values."""
    values = np.zeros(world.n_states)
    for _ in range(world.horizon):
        ahead = world.discount * ~world.terminal * values[world.next]
        q = (world.prob * (world.reward + ahead)).sum(axis=2)
        values = q.max(axis=1) if policy is None else (q * policy).sum(axis=1)
    return values @ world.start, q


@HALVES
def test_in_most_draws_the_old_best_policy_loses_a_tenth_of_its_lead_on_random_play(half):
    for cell in api.plan(f"experiment={half}", "agent=frozen", "change=sudden").cells:
        options, share = dict(cell.config["env"]), cell.config["change"]["share"]
        kind, losses = pydoc.locate(options.pop("_target_")), []
        for layout in range(15):
            old, new = (
                Recipe(kind(**options | {"layout": layout, "redraws": redraws})).build()
                for redraws in ([], [(share, 1)])
            )
            kept = np.eye(old.n_actions)[induction(old)[1].argmax(axis=1)]
            best, stale, random = (induction(new, p)[0] for p in (None, kept, 1 / old.n_actions))
            losses.append((best - stale) / (best - random))
        assert np.median(losses) > 0.1, cell.labels["case"]


def test_only_one_way_down_the_deep_sea_finds_the_treasure():
    world = resweep.world("env=deep_sea", "env.size=6", "env.layout=3")
    returns = []
    for actions in itertools.product((0, 1), repeat=6):
        state, total = 0, 0.0
        for depth, action in enumerate(actions):
            assert world.terminal[state, action, 0] == (depth == 5)
            state, total = world.next[state, action, 0], total + world.reward[state, action, 0]
        returns.append(total)
    assert sorted(returns)[-2:] == pytest.approx([0, 0.99])
    assert api.optimal_return(world) == pytest.approx(0.99)


def test_a_redrawn_deep_sea_swaps_the_actions_of_half_its_share():
    lines = "env=deep_sea", "env.size=60", "change=sudden", "env.suggests.share=0.4"
    old, new = (resweep.world(*lines, phase=phase).next[..., 0] for phase in (0, 1))
    swapped = (old != new).any(axis=1)
    assert (old[swapped] == new[swapped, ::-1]).all()
    assert swapped.mean() == pytest.approx(0.2, abs=0.02)


def test_with_no_pits_or_slip_the_best_corner_is_six_steps_away():
    world = resweep.world("env=pit_grid", "env.pits=0", "env.slip=0")
    pays = np.unique(world.reward[world.terminal]) + 0.1
    assert len(pays) == 4 and pays.min() > 0 and pays.max() < 10
    assert api.optimal_return(world) == pytest.approx(pays.max() - 0.6)


def test_among_pits_alone_the_first_step_falls_in():
    assert api.optimal_return(resweep.world("env=pit_grid", "env.pits=1")) == pytest.approx(-5.1)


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
