"""What the model expects a transition to pay, given rewards whose truth is known."""

import copy

import numpy as np
import pytest
from helpers import task

from resweep import kit
from resweep.agents.parts.model import noise_of
from resweep.agents.parts.rewards import REWARDS, add_reward, start_at

EXACT = task(2, 1)
NOISY = EXACT._replace(noisy=True)


def expected(rewards, model=None):
    """After each of the rewards."""
    model, found = model or kit.new_model(EXACT, 0.9), []
    for reward in rewards:
        kit.observe(model, 0, float(reward), 1, False, 1.0)
        found.append(float(model.edges[1].reward))
    assert model.n_siblings[0] == 0
    return found


def noisy(mean, sd, count, seed=0):
    return np.random.default_rng(seed).normal(mean, sd, count)


@pytest.mark.parametrize(
    "rewards",
    [[1] * 50 + [3] * 50, [1] + [3] * 50, ([1] * 20 + [3] * 20) * 3, noisy(0, 1, 50).cumsum()],
    ids=["a change", "an early change", "switching", "wandering"],
)
def test_an_exact_reward_is_expected_to_stay_as_it_last_was(rewards):
    assert expected(rewards) == list(rewards)


def test_a_reward_that_comes_back_is_averaged():
    assert expected([1, 1, 1, 6, 1]) == pytest.approx([1, 1, 1, 6, 2])


@pytest.mark.parametrize("chance", [0.1, 0.5])
def test_two_rewards_that_come_by_chance_are_averaged(chance):
    paid = np.random.default_rng(0).random(2000) < chance
    assert np.mean(np.abs(np.array(expected(paid)[500:]) - chance)) < 0.03


def test_noisy_rewards_are_averaged_and_their_noise_is_measured():
    rewards, model = noisy(1, 0.5, 500), kit.new_model(NOISY, 0.9)
    assert expected(rewards, model)[-1] == pytest.approx(rewards.mean())
    stats = model.rewards[1]
    assert stats["count"] + stats["run_count"] == 500
    assert noise_of(model) == pytest.approx(0.5, rel=0.1)
    assert (copy.deepcopy(model).rewards == model.rewards).all()


def test_a_mean_that_noise_explains_is_taken_for_zero():
    assert expected(noisy(0, 0.5, 200), kit.new_model(NOISY, 0.9))[-1] == 0


@pytest.mark.parametrize(("shift", "within"), [(10, 3), (3, 12), (1, 100)])
def test_a_shifted_mean_is_followed(shift, within):
    for seed in range(5):
        rewards = noisy(20, 1, 1000 + within, seed)
        rewards[1000:] += shift
        last = expected(rewards, kit.new_model(NOISY, 0.9))[-1]
        assert last == pytest.approx(20 + shift, abs=shift / 3)


def test_noise_alone_shows_no_shift():
    stats = np.zeros(1, REWARDS)[0]
    start_at(stats, 0.0, 1.0)
    assert not any(add_reward(stats, reward, 1.0) for reward in noisy(0, 1, 10_000))


def test_noise_that_comes_later_is_averaged_with_what_was_known():
    model = kit.new_model(EXACT, 0.9)
    expected([1] * 100, model)
    later = expected(noisy(1, 1, 100), model.refitted(EXACT, NOISY))
    assert later == pytest.approx([1] * 100, abs=0.15)
