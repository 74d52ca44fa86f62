"""The paper's claims and the book's reference results, from real runs."""

from pathlib import Path

import polars as pl
import pytest

FIGURES = [f"torrey_{n}" for n in range(1, 10)]
FIGURES += ["sutton_8_2", "sutton_8_4", "sutton_8_5", "sutton_example_8_4"]
FIGURES += ["osband_2013", "mao_2021", "loca_2020", "loca_2022"]


def agrees(values, mean, error):
    """Within three standard errors of the difference from a published mean."""
    return abs(values.mean() - mean) < 3 * (error**2 + values.var() / len(values)) ** 0.5


def test_the_figures_are_drawn_and_their_claims_hold(cli):
    cli("figures")
    folder = Path("outputs/figures")
    for name in FIGURES:
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert (folder / f"{name}.pdf").read_bytes().startswith(b"%PDF")
    claims = pl.read_csv(folder / "claims.csv")
    assert claims.columns == ["figure", "claim", "value", "holds"]
    assert claims["figure"].unique(maintain_order=True).to_list() == FIGURES[1:]
    assert claims["holds"].all()


def test_a_claim_can_fail(run):
    """With short training the old model knows too few other routes to collapse."""
    claims = run("experiment=torrey_3", "schedule.before=300", runs=20).claims
    assert not claims["holds"].all()


@pytest.mark.parametrize(
    ("n", "reference"),
    [
        (0, {3: (506, 67), 10: (146, 18), 50: (18.1, 0.6)}),
        (5, {3: (60, 8), 10: (17.1, 0.4), 50: (17.3, 0.4)}),
        (50, {3: (17.1, 0.4), 10: (16.7, 0.4), 50: (16.6, 0.4)}),
    ],
)
def test_figure_8_2(run, n, reference):
    curves = run("experiment=sutton_8_2", f"agent.planning_steps={n}").curves
    lengths = curves.with_columns(pl.col("steps").diff()).filter(phase=0)
    for episode, published in reference.items():
        assert agrees(lengths.filter(t=episode)["steps"], *published)


@pytest.mark.parametrize(
    ("figure", "reference"),
    [
        ("sutton_8_4", {"dyna_q": (82, 9), "dyna_q_plus": (134, 3)}),
        ("sutton_8_5", {"dyna_q": (296, 7), "dyna_q_plus": (364, 2)}),
    ],
)
def test_figures_8_4_and_8_5(run, figure, reference):
    totals = run(f"experiment={figure}").curves.group_by("agent", "run").agg(pl.last("reward"))
    for name, published in reference.items():
        assert agrees(totals.filter(agent=name)["reward"], *published)
