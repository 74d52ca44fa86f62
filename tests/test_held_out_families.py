"""The worlds of the held-out families, each against an answer that is known without its table."""

import numpy as np
import pytest
from helpers import LAYOUTS, drawn

from resweep import api


@LAYOUTS
def test_the_first_of_two_steps_aims_at_the_better_leaf(layout):
    world, rng = drawn("decision_tree", layout, "env.depth=2")
    worse, better = sorted(rng.random((3, 2))[1:].max(axis=1))
    assert api.optimal_return(world) == pytest.approx(0.8 * better + 0.2 * worse)


@LAYOUTS
def test_a_lossless_battery_of_one_unit_earns_every_rise_in_price(layout):
    world, rng = drawn("battery", layout, "env.capacity=1", "env.efficiency=1")
    assert api.optimal_return(world) == pytest.approx(np.diff(100 * rng.random(12)).clip(0).sum())


@LAYOUTS
def test_the_first_reboot_saves_the_largest_expected_loss(layout):
    world, rng = drawn("sysadmin", layout, "env.horizon=1")
    worth, frailty = rng.random(4) ** 2, rng.uniform(0.05, 0.6, 4)
    assert api.optimal_return(world) == pytest.approx(worth @ (1 - frailty) + max(worth * frailty))


@LAYOUTS
def test_a_steady_wind_shifts_a_step_by_its_columns_draw(layout):
    world, rng = drawn("windy_grid", layout, "env.gusts=0")
    row, column = np.divmod(world.next[24:31, 1, 1], 8)  # eastward from the middle row
    assert list(column) == list(range(1, 8))
    assert list(3 - row) == list(rng.integers(-1, 2, 8)[:7])
    assert (
        api.optimal_return(drawn("windy_grid", layout, "env.strongest=0", "env.gusts=0")[0]) == -6
    )


@LAYOUTS
def test_a_ball_is_caught_once_it_rolls_within_reach(layout):
    """After t steps the catcher can be anywhere within t cells of its start."""
    world, rng = drawn("pursuit", layout)
    rolls = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
    steps = np.arange(1, 61)
    offsets = np.array([cell for cell in np.ndindex(15, 15) if any(cell)])
    gaps = (offsets[:, None] + steps[:, None] * rng.choice(rolls, 1)) % 15
    caught = np.minimum(gaps, 15 - gaps).sum(axis=2) <= steps
    assert api.optimal_return(world) == pytest.approx(np.mean(0.95 ** caught.argmax(axis=1)))


@LAYOUTS
def test_the_drawn_combination_opens_the_lock(layout):
    world, rng = drawn("drawn_lock", layout, "env.success=1")
    combination = rng.integers(2, size=16)
    for state in range(0, 14, 2):
        assert (
            world.next[state, combination[state]] @ world.prob[state, combination[state]]
            == state + 2
        )
    assert api.optimal_return(world) == pytest.approx(1)
