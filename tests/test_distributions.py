"""The kit's draws, compiled, against SciPy's distributions."""

import numpy as np
import pytest
from helpers import rng
from scipy import special, stats

from resweep import kit
from resweep.engine.compiler import Kernel

N = 20_000


def fill(kind, stream, numbers, out):
    for i in range(len(out)):
        if kind == 0:
            out[i, 0] = kit.normal(stream, numbers[0], numbers[1])
        elif kind == 1:
            out[i, 0] = kit.gamma(stream, numbers[0], numbers[1])
        elif kind == 2:
            out[i, 0] = kit.beta(stream, numbers[0], numbers[1])
        elif kind == 3:
            kit.dirichlet(stream, numbers, out[i])
        else:
            out[i, 0] = kit.softmax(stream, numbers[1:], numbers[0])


FILL = Kernel(fill, "draws", None)
KINDS = ["normal", "gamma", "beta", "dirichlet", "softmax"]


def draws(kind, *numbers, n=N, compile=True):
    out = np.zeros((n, len(numbers)))
    FILL(KINDS.index(kind), rng(1), np.array(numbers, float), out, compile=compile)
    return out if kind == "dirichlet" else out[:, 0]


@pytest.mark.parametrize(
    ("kind", "numbers", "known"),
    [
        ("normal", (3, 2), stats.norm(3, 2)),
        *(("gamma", (shape, 2), stats.gamma(shape, scale=2)) for shape in (0.05, 0.7, 1, 4, 1e6)),
        *(("beta", pair, stats.beta(*pair)) for pair in ((0.3, 0.5), (1, 1), (40, 2))),
    ],
)
def test_continuous_draws(kind, numbers, known):
    assert stats.kstest(draws(kind, *numbers), known.cdf).pvalue > 0.001


def test_each_share_of_a_dirichlet_is_beta_and_a_concentration_of_0_gets_nothing():
    shares = draws("dirichlet", 0.2, 1, 0, 5)
    assert shares.sum(axis=1) == pytest.approx(1) and not shares[:, 2].any()
    for column, own in (0, 0.2), (1, 1), (3, 5):
        assert stats.kstest(shares[:, column], stats.beta(own, 6.2 - own).cdf).pvalue > 0.001


def test_tiny_shapes_give_corners_and_never_nan():
    corners = draws("dirichlet", 1e-6, 3e-6)
    assert corners.mean(axis=0) == pytest.approx([0.25, 0.75], abs=0.015)
    assert draws("beta", 1e-6, 3e-6).mean() == pytest.approx(0.25, abs=0.015)


def test_softmax_with_large_preferences_and_a_masked_one():
    counts = np.bincount(draws("softmax", 2, 1e6, 1e6 + 1, 1e6 + 3, -np.inf).astype(int))
    assert stats.chisquare(counts, N * special.softmax([0, 0.5, 1.5])).pvalue > 0.001


@pytest.mark.parametrize("kind", KINDS)
def test_uncompiled_draws_are_the_same(kind):
    assert (draws(kind, 0.5, 2, 3, n=50) == draws(kind, 0.5, 2, 3, n=50, compile=False)).all()


@pytest.mark.parametrize(
    ("kind", "numbers"),
    [("gamma", (0, 1)), ("beta", (1, np.nan)), ("dirichlet", (0, 0)), ("softmax", (0, 1, 2))],
)
def test_bad_parameters_are_refused(kind, numbers):
    with pytest.raises(ValueError, match="above 0"):
        draws(kind, *numbers)


def test_the_normal_is_right_in_every_layer_and_in_its_tails():
    tails = [1e-5, 4e-5, 1.3e-4, 1e-3]  # the ziggurat's own tail holds 1.29e-4
    shares = np.r_[0, tails, np.linspace(0.005, 0.995, 199), 1 - np.array(tails[::-1]), 1]
    counts = np.histogram(draws("normal", 0, 1, n=4_000_000), stats.norm.ppf(shares))[0]
    assert stats.chisquare(counts, 4_000_000 * np.diff(shares)).pvalue > 0.001
