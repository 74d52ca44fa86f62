"""A user's own measure, from YAML and from Python."""

import json

import polars as pl
import pytest
from helpers import SMALL, write
from made_up import cell, means, results

import resweep
from resweep import UserError, api
from resweep.cli import main

LOWEST = pl.col("eval_return").min()
SWEEP = *SMALL, "change=swap_actions", "plot=false"


def test_sql_on_curves_and_on_runs_in_summaries_rankings_and_claims():
    measures = {"top": {"expression": "max(eval_return)", "better": "higher"}, "half": "top / 2"}
    claim = {"claim": "x", "value": {"where": {"agent": "b"}, "of": "half"}, "above": 3}
    cells = cell("a", [[1, 5, 2], [3, 0, 0]]), cell("b", [[9, 0, 0], [0, 0, 5]])
    found = results(*cells, measures=measures, rank_by="top", claims=[claim])
    assert found.summary.select("top", "half").rows() == [(4, 2), (7, 3.5)]
    assert list(means(found).items()) == [("b", 7), ("a", 4)]
    assert found.ranking.select("mean_low", "mean_high", "greedy_rank").row(0) == (5, 9, 1)
    assert found.comparisons.select("better", "difference").row(0) == ("b", 3)
    assert found.claims.select("value", "holds").row(0) == (3.5, True)


def test_what_a_run_cannot_give_is_null():
    measures = {"total": "sum(eval_return)", "ratio": "1 / online_regret"}
    found = results(cell("a", [[0, 0]], rewards=[1]), measures=measures)
    assert found.summary.select("total", "ratio").row(0) == (None, None)


def test_an_expression_from_python_survives_as_its_values(run):
    measures = {"low": {"expression": LOWEST, "better": "higher"}}
    found = run(*SWEEP, "agent=dyna_q,frozen", measures=measures, stats={"rank_by": "low"})
    by_hand = found.curves.group_by("agent", "run", "phase", maintain_order=True).agg(LOWEST)
    assert found.scores["low"].to_list() == by_hand["eval_return"].to_list()
    resweep.save(found, "one")
    resweep.save(run(*SWEEP, "agent=old_model"), "two")
    assert resweep.load("one").ranking.equals(found.ranking)
    resweep.save(resweep.load("two", "one"), "both")
    assert resweep.load("both").summary["low"].to_list() == [None, *found.summary["low"]]
    assert main(["rerun", "one", "hydra.run.dir=again"]) != 0
    resweep.save(run(*SWEEP, "agent=old_model", measures={"low": LOWEST * 2}), "three")
    with pytest.raises(UserError, match="different measures called low"):
        resweep.load("one", "three")


def test_tune_aims_at_an_expression_in_a_file():
    write("mine.py", "import polars as pl\n\nwork = pl.col('backups').last()")
    study = {"measures": {"work": {"_target_": "mine.work", "better": "higher"}}}
    write("study.yaml", json.dumps(study | {"stats": {"rank_by": "work"}}))
    grid = "agent=dyna_q", "agent.planning_steps=0,50,5"
    assert main(["tune", "study.yaml", *SWEEP, *grid, "hydra.sweep.dir=out"]) == 0
    assert pl.read_csv("out/tuning.csv")["agent.planning_steps"].to_list() == [50, 5, 0]
    assert main(["rerun", "out", "hydra.run.dir=again"]) == 0
    assert resweep.load("again").summary.equals(resweep.load("out").summary)


def claim(**value):
    return {"claims": [{"claim": "x", "value": {"where": {}, **value}, "above": 0}]}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"measures": {"m": "avg(rewrd)"}}, "no column rewrd. Did you mean reward"),
        ({"measures": {"m": "avg(reward"}}, "not a SQL expression"),
        ({"measures": {"m": "(select 1)"}}, "no query inside"),
        ({"measures": {"m": "reward * 2"}}, "a number for each checkpoint"),
        ({"measures": {"m": "max(reward) / dip"}}, "a measure of its own"),
        ({"measures": {"m": pl.col("t").max().cast(pl.String)}}, "must give a number"),
        ({"measures": {"m": pl.col("t").str.len_chars().max()}}, "cannot be computed"),
        ({"measures": {"m": len}}, "takes a Polars expression"),
        ({"measures": {"m": {"better": "lower"}}}, "either `expression` or `_target_`"),
        ({"measures": {"m": {"_target_": "nowhere.m"}}}, "cannot find nowhere.m"),
        ({"measures": {"regret": "max(t)"}}, "choose another name"),
        ({"measures": {"m": "max(t)"}, "stats": {"rank_by": "m"}}, "Set measures.m.better"),
        ({"stats": {"rank_by": "onlin"}}, "Did you mean online"),
        (claim(of="dip", span=[1, 2]), "no `span` or `take`"),
        (claim(of="return", phase="all"), "no measure return"),
        (claim(phase=2), "no phase 2"),
    ],
)
def test_bad_ones_are_refused_before_any_work(options, message):
    with pytest.raises(UserError, match=message):
        api.plan(*SMALL, **options)
