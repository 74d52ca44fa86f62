from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from helpers import TINY, maze
from PIL import Image

import resweep
from resweep import UserError
from resweep.analysis.batches import Batches
from resweep.cli import main
from resweep.replay.drawing import route_steps, when
from resweep.replay.output import _account
from resweep.replay.trace import trace_run


def test_step_transfers_loss_of_trust(cli):
    sweep = "env=cycle", "change=new_destination", "agent=old_model,step_transfer", "runs=2"
    cli("-m", *sweep, "schedule.after=30", "eval=sampled", "plot=false", "hydra.sweep.dir=out")
    assert "2 cells match" in cli("replay", "out", status=2).stderr
    done = cli("replay", "out", "agent=step_transfer", "--run", 1, "--at", "0", "--out", "shown")
    (event,) = pl.read_csv("shown/events.csv").to_dicts()
    assert event["action"] == "exchange" and event["t"] >= 2
    assert event["got"].endswith("reward 0") and event["usual"].endswith("reward 10")
    assert f"step {event['step']:,} of the run" in done.stdout
    wrong = pl.read_csv("shown/pairs.csv").filter(phase=1, kind="wrong")
    assert event["state"] in wrong["state"]
    with Image.open("shown/adaptation.gif") as film:
        assert film.n_frames > 10
    assert Path("shown/route-phase1-t0.png").exists() and Path("shown/beliefs.png").exists()


def test_at_the_change_the_model_is_wrong_just_where_the_walls_moved(run):
    results = run("env=blocking_maze", "change=move_walls", "agent=dyna_q_plus", runs=1)
    before, after, later = trace_run(results, 0, 0, None, [0, 33], []).moments
    assert before.wrong == [] and before.route[-1].reward == 1
    wrong = {(after.world.view.cell(move.state), move.action) for move in after.wrong}
    assert ((4, 8), 0) in wrong and wrong <= {((4, 8), 0), ((2, 8), 2), ((4, 0), 0), ((2, 0), 2)}
    assert after.values[after.route[0].state] == after.route[0].value > 0.5
    assert 0 < len(later.swept) <= 11


def test_a_run_that_no_longer_gives_its_rows_is_not_shown(run):
    results = run(*TINY)
    rows = Batches(batch.with_columns(pl.col("steps") + 1) for batch in results.rows)
    altered = replace(results, rows=rows)
    with pytest.raises(UserError, match="no longer gives its stored rows"):
        trace_run(altered, 0, 0, None, None, [])


def test_a_maze_replay_with_no_evaluation(cli):
    cli(*TINY, "eval=none", "plot=false", "hydra.run.dir=out")
    assert "--run must be from 0 to 2" in cli("replay", "out", "--run", 3, status=2).stderr
    cli("replay", "out")
    assert len(list(Path("out").glob("replay-*/adaptation.gif"))) == 1


def test_a_route_goes_up_a_river_where_most_strokes_fail(capsys):
    lines = "env=riverswim", "agent=ucbvi", "schedule.before=100", "schedule.after=0", "runs=1"
    assert main([*lines, "plot=false", "hydra.run.dir=out"]) == 0
    assert main(["replay", "out", "--at", "100", "--out", "seen"]) == 0
    assert "Route of 6: right right right right right right" in capsys.readouterr().out


def test_a_route_that_is_cut_short_does_not_claim_to_end(run):
    corridor = *maze("S" + "." * 24 + "G"), "agent=old_model", "agent.theta=0", "runs=1"
    beliefs = trace_run(run(*corridor), 0, 0, None, [0], []).moments[0]
    assert len(beliefs.route) == 25 and list(route_steps(beliefs))[-1][1] == "and so on"
    last_steps = beliefs._replace(route=beliefs.route[-3:])
    assert list(route_steps(last_steps))[-1][1] == "the end"


def test_the_account_keeps_the_letter_case_of_a_change(run):
    switch = "change.among=[{name:disable_actions,actions:[North]},none]", "change.every=2"
    results = run(*TINY, "agent=old_model", "change=switch", *switch)
    assert "After 1 episode (disable_actions actions=['North'])" in _account(
        trace_run(results, 0, 0, None, [1], [])
    )


def test_pictures_take_the_studys_names():
    among = "change.among=[none,{name:swap_actions,actions:[0,1]}]"
    lines = "agent=dyna_q", "change=switch", among, "change.every=5", "schedule.after=10"
    found = resweep.run(*maze("S.\n.G"), *lines, "schedule.before=5", "runs=1")
    trace = trace_run(found.styled(names={"world 0": "Home"}), 0, 0, None, [2, 8], [])
    assert [when(trace, each).partition(" (")[2] for each in trace.moments[1:]] == [
        "Home)",
        "world 1: swap actions, actions = [0, 1])",
    ]


def test_with_no_change_a_replay_speaks_of_none(run):
    trace = trace_run(run("env=dyna_maze", "agent=dyna_q", runs=1), 0, 0, 1, [3], [])
    titles = [when(trace, beliefs) for beliefs in trace.moments]
    assert titles == ["at the end of phase 0", "3 episodes into phase 1"]
