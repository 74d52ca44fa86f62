"""Online regret as a score, and the two rankings side by side."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from helpers import SMALL, maze, write
from made_up import cell, edited, means, results, with_losses

import resweep
from resweep.analysis.caveats import caveats, disagreement
from resweep.cli import main

WEST = """
class West:
    def __init__(self, task, rng, action=3):
        self.action = action

    def act(self, state):
        return self.action

    def learn(self, step):
        pass
"""


@pytest.fixture
def blind():
    """An agent with no `values`."""
    write("conf/agent/west.py", WEST)
    write("conf/agent/west.yaml", "_target_: west.West")


@pytest.mark.parametrize(
    ("regret", "at_random", "scaled"),
    [
        (1, 4, 0.25),
        (8, 4, 2),
        (16, 4, 2.5),
        (-16, 4, -2.5),
        (-1, 4, -0.25),
        (5, 1e-13, 0),
        (0, 0, 0),
    ],
)
def test_scaled_online_regret(regret, at_random, scaled):
    made = edited(cell("a", [[0, 0]], online=regret), notes={"random_online_regret": at_random})
    row = results(made).summary.select("online_regret", "scaled_online_regret").row(0)
    assert row == (regret, scaled)


def test_rounding_is_no_regret():
    assert results(cell("a", [[0, 0]], online=1e-13)).summary["online_regret"][0] == 0


def test_scored_phases_are_summed_before_they_are_scaled_and_the_others_keep_their_rows():
    rows, notes = (
        {"online_regret": [0, 0, 3, 3, 50, 50, 51]},
        {"random_online_regret": [0, 1, 1, 7]},
    )
    found = results(edited(cell("a", *[[[0, 0]]] * 3), {2: {"scored": False}}, rows, notes))
    assert means(found, "online_mean") == {"a": (3 + 1) / (1 + 7)}
    shown = found.summary.select("phase", "scored", "online_regret").rows()
    assert shown == [(1, True, 3), (2, False, 47), (3, True, 1)]
    assert found.panels().points["part"].unique().to_list() == [1, 2, 3]


def test_an_agent_that_stays_put_by_hand(run, blind):
    """The best policy earns 1 in 2 steps. A random one moves east 1 time in 4, and needs 12."""
    steps = "schedule.unit=steps", "schedule.before=0", "schedule.after=120", "eval=none"
    found = run(*maze("S.G"), *steps, agent="west", config_dir="conf", runs=1)
    row = found.summary.select("online_regret", "scaled_online_regret").row(0)
    assert row == pytest.approx((60, 60 / (60 - 10)))
    assert found.ranking["measure"][0] == "scaled_online_regret"


def rivals(greedy, online, **settings):
    noise = np.arange(6) / 100
    cells = (
        with_losses(name, loss + noise * sign, online=regret + noise * sign)
        for name, loss, regret, sign in zip("ab", greedy, online, (1, -1), strict=True)
    )
    return results(*cells, **settings)


@pytest.mark.parametrize(("rank_by", "first", "sign"), [("greedy", "a", 1), ("online", "b", -1)])
def test_both_rankings_are_in_the_tables(rank_by, first, sign):
    found = rivals((10, 30), (0.9, 0.2), rank_by=rank_by)
    assert found.ranking["competitor"][0] == found.comparisons["better"][0] == first
    assert means(found) == means(found, f"{rank_by}_mean")
    assert (means(found, "greedy_rank"), means(found, "online_rank")) == (
        {"a": 1, "b": 2},
        {"a": 2, "b": 1},
    )
    gaps = found.comparisons.select("greedy_difference", "online_difference").row(0)
    assert gaps == pytest.approx((sign * 0.1995, sign * -0.75))


@pytest.mark.parametrize(
    ("greedy", "online", "words"),
    [
        (
            (10, 30),
            (0.9, 0.2),
            "a has a better greedy policy than b, but b earns more in training. Both",
        ),
        ((10, 10.06), (0.9, 0.2), "Only the online gap"),
        ((10, 10.05), (0.9, 0.2), "the greedy policies of a and b tie, but b earns more"),
        ((10, 10.06), (0.2, 0.24), "Neither gap"),
    ],
)
def test_a_disagreement_is_said_plainly(greedy, online, words, capsys):
    resweep.save(rivals(greedy, online), "out")
    assert main(["report", "out", "--table", "markdown", "--ranking"]) == 0
    assert words in capsys.readouterr().out


def test_rankings_that_agree_need_no_remark():
    assert disagreement(rivals((10, 30), (0.2, 0.9))) == []


def test_an_agent_with_no_values_is_ranked_online_and_no_setting_is_left_out(run, blind):
    found = run(*SMALL, "agent=dyna_q,west", config_dir="conf")
    assert found.ranking.select("greedy_rank", "online_rank").rows() == [(1, 1), (None, 2)]
    assert caveats(found) == ["The greedy ranking lacks west: no greedy policy was evaluated."]
    assert found.comparisons.select("measure", "worse").rows() == [("scaled_online_regret", "west")]
    assert list(found.panels().styles) == ["dyna_q"]
    assert list(found.panels(y="online_regret").styles) == ["dyna_q", "west"]


def test_tune_aims_at_the_ranking_that_is_named(blind, capsys):
    words = "tune", "-cd", "conf", *maze("S.G"), "runs=2", "plot=false", "hydra.sweep.dir=out"
    words = *words, "schedule.before=0", "schedule.after=4", "agent=dyna_q,west", "agent.action=3,1"
    assert main([*words]) != 0 and "Add stats.rank_by=online" in capsys.readouterr().err
    assert main([*words, "stats.rank_by=online"]) == 0
    assert pl.read_csv("out/tuning.csv").filter("chosen", agent="west")["agent.action"][0] == 1


def test_a_hundred_phases_make_one_row_for_each_agent(capsys):
    phases = [{"change": ["swap_actions", "none"][n % 2], "length": 2} for n in range(100)]
    write("study.yaml", json.dumps({"defaults": [{"override /change": "sequence"}]}))
    found = resweep.run("study.yaml", *SMALL, "agent=dyna_q", change={"phases": phases}, plot=False)
    assert len(found.summary) == 100
    total = found.summary["online_regret"].sum()
    assert found.whole_summary["online_regret"].to_list() == pytest.approx([total])
    assert found.panels().points["part"].n_unique() == 1 and len(found.panels().points) < 40
    resweep.save(found, "out")
    assert main(["report", "out", "--table", "markdown"]) == 0
    assert (
        capsys.readouterr().out.count("all 100 scored") == 1
        and not Path("out/aligned.png").exists()
    )
