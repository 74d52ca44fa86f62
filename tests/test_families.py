"""The benchmark's families, and the worlds of their tuning half."""

import itertools
import pydoc

import numpy as np
import pytest

import resweep
from resweep import api
from resweep.worlds.base import Recipe

KINDS = ["none", "sudden", "gradual", "switch_fixed", "switch_random"]
HALVES = pytest.mark.parametrize("half", ["families_tuning", "families_held_out"])


@HALVES
def test_every_family_meets_every_kind_in_worlds_of_each_runs_own(half):
    families = {}
    for cell in api.plan(f"experiment={half}", "agent=frozen").cells:
        assert cell.config["env"]["per_run"]
        families.setdefault(cell.labels["case"], {})[cell.labels["change"]] = cell.config
    assert len(families) == 7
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
