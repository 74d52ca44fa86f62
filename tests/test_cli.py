import json
import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from helpers import TINY

from resweep.cli import main
from resweep.config.completion import candidates

COLUMNS = (
    "run phase t episodes steps reward backups eval_return optimal_return online_regret world drift"
)
FILES = {
    "curves.parquet",
    "summary.csv",
    "curves.png",
    "curves.pdf",
    "report.html",
    "manifest.json",
}


def names(folder):
    return {file.name for file in Path(folder).iterdir()}


def test_one_run_writes_its_folder_and_prints_the_summary(cli):
    done = cli("env=diagonal", "change=new_destination", "agent=step_transfer", "runs=2")
    folder = Path(done.stdout.split("Results: ")[1].strip())
    assert folder.is_relative_to(Path.cwd() / "outputs") and names(folder) >= FILES
    assert "regret" in done.stdout
    curves = pl.read_parquet(folder / "curves.parquet")
    assert curves.columns == ["env", "change", "agent", *COLUMNS.split()]
    assert curves.filter(phase=1, run=1)["t"].to_list() == list(range(201))
    manifest = json.loads((folder / "manifest.json").read_text())
    assert manifest["format_version"] == 2 and "numba" in manifest["versions"]
    assert manifest["cells"][0]["config"]["agent"]["theta"] == 0.1


def test_a_sweep_adds_columns_and_an_option_goes_to_the_agents_that_have_it(cli):
    sweep = "agent=dyna_q,dyna_q_plus", "agent.kappa=0,0.5", "seed=1,2"
    cli("-m", *TINY, *sweep, "plot=false", "hydra.sweep.dir=out")
    summary = pl.read_csv("out/summary.csv")
    assert summary.filter(seed=2).select("agent", "agent.kappa").rows() == [
        ("dyna_q", None),
        ("dyna_q_plus", 0),
        ("dyna_q_plus", 0.5),
    ]
    assert not names("out") & {"curves.png", "report.html"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("agent=step_transfr", "Did you mean step_transfer?"),
        ("+agent.alpah=1", "unknown key agent.alpah. Did you mean alpha?"),
        (
            "agent.alpha=2",
            "agent.alpha: 2 is not allowed. It must be a finite number above 0 up to 1",
        ),
        ("agent.epsilon=nan", "agent.epsilon: NaN is not allowed"),
        ("runs=0", "runs: 0 is not allowed"),
        ("runs=true", "runs: must be a number"),
        ("runs=1000000000", "up to 1,000,000"),
        ("schedule.after=1000000000", "rows; the limit is 50,000,000"),
        ("schedule.after=200000", "rows; the limit for a cell is 12,500,000"),
        ("-m seed=range(11) runs=1000000 schedule.before=0 schedule.after=1", "runs in all"),
        ("schedule.after=1000000000000 eval.every=100000000000 runs=1000", "the limit for a cell"),
        ("rnus=3", "Did you mean runs?"),
        ("env.destinations=[0,2,1,0]", "package 0 is bound for room 0, its own room"),
        ("env.destinations=[4,2,1,0]", "a room that does not exist. Allowed: 1, 2, 3"),
        ("env.rows=5 env.cols=5", "states; the limit is 2,000,000"),
        ("env=dyna_maze env.scale=1000", "54,000,000 states"),
        ("env=cycle env.rows=1 env.cols=4 change=broken_action", "two rows"),
        ("env=dyna_maze env.starts=[[1,2]]", "is a wall"),
        ("change=swap_actions change.actions=[east,wets]", "Did you mean west?"),
        ("agent=old_model,dyna_q", "Add -m"),
        ("-m agent.alpha=0.5,2", "in the cell"),
        ("-m workers=1,2", "cannot be swept"),
        ("-m seed=range(1000000000)", "the limit is 50,000"),
        ("runs=[1", "cannot read"),
        ("stats.baseline=fresh", "there is no agent called fresh"),
        ("agent_settings.dynaq.alpha=1", "Did you mean dyna_q?"),
        ("claims=[{claim:x,value:{where:{}}}]", "needs at_least"),
        ("figurs", "Did you mean figures?"),
        ("--bogus", "unrecognized arguments"),
        ("-cd nowhere", "there is no folder"),
        ("nothing.yaml", "No such file"),
        ("report nowhere", "holds no finished results"),
        ("tune runs=2 agent._search_=null", "needs options to choose among"),
        ("tune agent.alpha=0.5,1 seed=1000", "another as `tune.seed`"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(capsys, words, message):
    assert main(words.split()) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.err.count("\n") == 1
    assert not printed.out and not names(".")


def test_values_as_people_type_them(cli):
    words = "env=Maze", "env.map=S.#\n..G", "schedule.unit=Steps", "runs=1", "plot=false"
    cli(*words, "hydra.run.dir=mes résultats")
    assert pl.read_csv("mes résultats/summary.csv")["env"].to_list() == ["maze"]


def test_an_agent_that_never_reaches_the_goal_ends_at_its_limit_and_says_so(cli):
    done = cli(*TINY, "env.horizon=5", "plot=false", "hydra.run.dir=out")
    assert "3 of 3 runs never reached a goal" in done.stdout
    assert pl.read_parquet("out/curves.parquet")["steps"].max() == 30


def test_help_fits_a_screen_lists_the_real_options_and_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "resweep", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    lines = done.stdout.splitlines()
    assert len(lines) <= 26 and max(map(len, lines)) <= 80
    assert all(word in done.stdout for word in ("shortcut_maze", "move_walls", "dyna_q_plus"))
    assert "numpy" not in done.stderr
    assert main([*lines[1].partition(" resweep ")[2].split(), "--cfg", "job"]) == 0
    assert "agent=" in lines[1]


def test_cfg_shows_the_resolved_config(cli):
    assert "planning_steps: 50" in cli("env=shortcut_maze", "--cfg", "job").stdout


def test_completion():
    assert candidates("resweep agent=old_model,dy", []) == [
        "agent=old_model,dyna_q",
        "agent=old_model,dyna_q_plus",
    ]
    assert candidates("resweep agent=dyna_q_plus agent.k", []) == ["agent.kappa="]
    assert candidates("resweep re", ["report", "tune"]) == ["report"]


def test_completion_in_bash():
    script = """eval "$(resweep -sc install=bash)"; COMP_LINE='resweep env=di'; COMP_CWORD=1
        hydra_bash_completion; echo "${COMPREPLY[@]}" """
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = subprocess.check_output(["bash", "-c", script], env={**os.environ, "PATH": path})
    assert shell == b"env=diagonal\n"


def test_later_results_replace_earlier_ones_whole_and_leave_other_files(cli):
    cli("-m", *TINY, "agent=dyna_q,old_model", "hydra.sweep.dir=out")
    Path("out/notes.txt").write_text("mine")
    done = cli("-m", *TINY, "agent=frozen", "plot=false", "hydra.sweep.dir=out")
    assert "replace the earlier" in done.stderr
    assert pl.read_parquet("out/curves.parquet")["agent"].unique().to_list() == ["frozen"]
    assert "notes.txt" in names("out") and not names("out") & {"report.html", "comparisons.csv"}


def test_the_manifest_is_enough_to_run_it_again(cli):
    Path("map.txt").write_text("S.#\n..G")
    cli("-m", "env=maze", "env.map_file=map.txt", "seed=3,4", "runs=2", "hydra.sweep.dir=out")
    Path("map.txt").unlink()
    cli("rerun", "out/manifest.json", "cache_dir=empty", "plot=false", "hydra.run.dir=again")
    assert pl.read_parquet("again/curves.parquet").equals(pl.read_parquet("out/curves.parquet"))


def test_tuning_chooses_on_one_seed_and_reports_on_another(cli, run):
    grid = "agent=dyna_q,dyna_q_plus", "agent.planning_steps=0,30", "agent.kappa=0,9"
    cli("tune", *TINY, *grid, "hydra.sweep.dir=out")
    search = pl.read_csv("out/tuning.csv")
    chosen = search.filter("chosen").sort("agent").select("agent.planning_steps", "agent.kappa")
    assert len(search) == 6 and chosen.rows() == [(30, None), (30, 0)]
    best = *TINY, "agent=dyna_q", "agent.planning_steps=30"
    assert pl.read_parquet("out/curves.parquet").filter(agent="dyna_q").equals(run(*best).curves)
    on_tuning_seed = run(*best, seed=1000).ranking["mean"][0]
    assert search.filter("chosen", agent="dyna_q")["mean"][0] == pytest.approx(on_tuning_seed)
    assert names("out") >= {"sensitivity.png", "tuned.yaml", *FILES}


def test_the_study_of_assumptions_covers_each_one(cli):
    cli("assumptions", "runs=1", "env=cycle", "schedule.after=2", "--out", "out")
    claims = pl.read_csv("out/claims.csv")
    assert claims["assumption"].n_unique() == 13 and claims["figure"].n_unique() == 8
    assert claims.filter(pl.col("claim").str.contains("falls below"))["value"].n_unique() > 1
