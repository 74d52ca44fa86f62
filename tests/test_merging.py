"""Folders that differ in runs, seeds, settings or format, read as one."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest
from helpers import ROOT, maze
from made_up import cell, means, results, with_losses
from polars.testing import assert_frame_equal

import resweep
from resweep import UserError
from resweep.cli import main

SAME_AS_VERSION_1 = (
    *maze("S..\n.#G"),
    "change=swap_actions",
    "schedule.before=8",
    "schedule.after=6",
)
ADDED = "online_regret", "world", "drift"


def saved(**folders):
    for name, cells in folders.items():
        resweep.save(results(*cells), name)
    return list(folders)


@pytest.fixture
def old():
    """A folder of format version 1, as release 0.1.0 wrote it."""
    return str(shutil.copytree(ROOT / "tests/folders/version_1", "old"))


def test_every_run_counts_and_the_terminal_and_tables_say_what_is_unpaired(capsys):
    folders = saved(
        many=[with_losses("fresh_start", [0, 0, 60, 60, 60, 60])], few=[with_losses("b", [20, 30])]
    )
    assert main(["report", *folders, "--out", "both"]) == 0
    assert pl.read_csv("both/ranking.csv").select("competitor", "n_runs", "mean").rows() == [
        ("b", 2, 0.25),
        ("fresh_start", 6, 0.4),
    ]
    pair = pl.read_csv("both/comparisons.csv")
    assert pair.select("better", "difference", "paired_runs", "unpaired_runs").rows() == [
        ("b", 0.15, 2, 4)
    ]
    row = pl.read_csv("both/summary.csv").row(1, named=True)
    assert (row["jumpstart"], row["transfer_ratio"]) == pytest.approx((75 - 60, 75 / 60))
    assert "compared unpaired" in capsys.readouterr().out
    assert "compared unpaired" in Path("both/report.html").read_text()


def test_another_seed_is_more_runs_of_the_same_setting(capsys):
    folders = saved(
        one=[with_losses("fresh_start", [10, 20]), with_losses("b", [20, 40])],
        two=[with_losses("b", [60], seed=5), with_losses("c", [0, 10], seed=5)],
    )
    merged = resweep.load(*folders)
    assert means(merged) == {"c": 0.05, "fresh_start": 0.15, "b": 0.4}
    assert merged.ranking["groups"].to_list() == [1] * 3
    assert merged.summary.filter(agent="c")["jumpstart"][0] == pytest.approx(10)
    assert main(["report", *folders, "--table", "markdown", "--ranking"]) == 0
    assert "not all paired" in capsys.readouterr().out


def test_a_run_that_is_in_two_cells_counts_once():
    found = results(with_losses("a", [0, 30], runs=2), with_losses("a", [0, 30, 60], runs=3))
    assert found.ranking.select("n_runs", "mean").rows() == [(3, 0.3)]


def test_settings_that_not_all_have_are_named(capsys):
    folders = saved(
        one=[with_losses("a", [10, 10], env="v"), with_losses("a", [90, 90], env="lonely")],
        two=[with_losses("b", [20, 20], env="v"), cell("c", [[0, 0]], rewards=[1], env="blind")],
    )
    assert main(["report", *folders, "--out", "both"]) == 0
    assert pl.read_csv("both/ranking.csv").select("competitor", "mean", "left_out").rows() == [
        ("a", 0.1, "lonely, none"),
        ("b", 0.2, None),
        ("c", None, "blind, none"),
    ]
    for text in capsys.readouterr().out, Path("both/report.html").read_text():
        assert "greedy ranking leaves out" in text
        assert "has a score: lonely, none; blind, none." in text


def test_with_no_shared_setting_there_is_still_a_table(capsys):
    folders = saved(one=[with_losses("a", [1, 2], env="v")], two=[with_losses("b", [1, 2])])
    assert main(["report", *folders, "--table", "latex", "--ranking"]) == 0
    assert main(["report", *folders, "--out", "both"]) == 0
    printed = capsys.readouterr().out
    assert "settings left out" in printed and "There is no ranking" in printed


def test_labels_in_another_order_or_spelling_name_the_same_setting():
    folders = saved(
        one=[with_losses("a", [10], x=1, y=2)], two=[with_losses("b", [20], y=2.0, x=1)]
    )
    assert means(resweep.load(*folders)) == {"a": 0.1, "b": 0.2}


def test_one_cell_with_different_rows_is_refused():
    entry, frames = with_losses("a", [10, 30])
    other = entry.model_copy(update={"key": "other"}), frames
    with pytest.raises(UserError, match="different code"):
        resweep.load(*saved(one=[with_losses("a", [10, 20, 30])], two=[other]))


def test_columns_that_only_some_cells_have_are_carried_along(monkeypatch):
    monkeypatch.setattr("resweep.analysis.batches.BATCH_ROWS", 1)
    entry, frames = with_losses("b", [20])
    logged = entry, frames._replace(rows=frames.rows.with_columns(bonus=0.5))
    folders = saved(one=[with_losses("a", [10]), logged], two=[with_losses("c", [30])])
    resweep.save(resweep.load(*folders), "both")
    curves = pl.read_parquet("both/curves.parquet")
    assert curves["bonus"].to_list() == [None] * 3 + [0.5] * 3 + [None] * 3
    assert resweep.load("both").curves.equals(curves)


def test_a_version_1_folder_opens_whole(old):
    found = resweep.load(old)
    assert found.curves.drop(ADDED).equals(pl.read_parquet("old/curves.parquet"))
    lacking = "worst_return", "online_regret", "scaled_online_regret", "alarms", "retention"
    assert found.scores.select(lacking).count().row(0) == (0,) * 5
    assert found.ranking["online_mean"].is_null().all()
    then = pl.read_csv("old/summary.csv")
    assert found.summary.columns[: then.width] == then.columns
    for now, earlier in zip(found.summary.select(then.columns).rows(), then.rows(), strict=True):
        assert now == pytest.approx(earlier)


def test_a_version_1_folder_is_reported_rerun_and_replayed(old, capsys):
    assert main(["report", old, "--out", "again"]) == 0
    assert "no worst return on record" in capsys.readouterr().out
    assert json.loads(Path("again/manifest.json").read_text())["format_version"] == 2
    assert main(["rerun", old, "hydra.run.dir=new"]) == 0
    new, again = (resweep.load(name).curves.drop(ADDED) for name in ("new", "again"))
    assert_frame_equal(new, again, rel_tol=1e-11, abs_tol=0)
    assert main(["replay", old, "agent=dyna_q", "--at", "0"]) == 0


def test_a_version_1_folder_merges_with_a_new_one_that_repeats_a_cell(old, run):
    resweep.save(run(*SAME_AS_VERSION_1, "agent=dyna_q,old_model", runs=4, plot=False), "new")
    merged = resweep.load(old, "new")
    fresh = run(*SAME_AS_VERSION_1, "agent=frozen", runs=3)
    assert means(merged) == means(fresh) | means(resweep.load("new"))
    assert dict(merged.summary.select("agent", "n_runs").rows()) == {
        "frozen": 3,
        "dyna_q": 4,
        "old_model": 4,
    }


def test_old_runs_have_no_part_in_an_online_ranking_and_it_says_so(old, run, capsys):
    options = {"stats": {"rank_by": "online"}, "measures": {"total": "sum(online_regret)"}}
    resweep.save(run(*SAME_AS_VERSION_1, "agent=old_model", runs=3, plot=False, **options), "new")
    assert main(["report", "new", old, "--out", "both"]) == 0
    for name in "online_regret", "total":
        assert pl.read_csv("both/summary.csv")[name].is_null().to_list() == [False, True, True]
    ranking = pl.read_csv("both/ranking.csv")
    assert (ranking["mean"].count(), ranking["greedy_mean"].count()) == (1, 3)
    assert "The online ranking lacks dyna_q; frozen" in capsys.readouterr().out


@pytest.mark.parametrize(("known", "unit"), [(-6, 8), (float("nan"), 4)])
def test_a_setting_has_one_scale_where_worst_returns_are_missing(known, unit):
    unrecorded = cell("a", [[8, 8]], random=9, worst=float("nan"))
    found = results(unrecorded, cell("b", [[2, 6]], random=9, worst=known))
    assert means(found) == {"a": 2 / unit, "b": 6 / unit}
