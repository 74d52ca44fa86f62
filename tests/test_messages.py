"""Bad input gets a message that is true, and that names the cause and the next step."""

import shlex

import pytest
from helpers import write
from made_up import cell, edited, results, with_losses, with_timeline

import resweep
from resweep import UserError, api
from resweep.analysis.caveats import caveats
from resweep.cli import main, printing
from resweep.kit import World

SHORT = "runs=1", "workers=1", "plot=false", "schedule.before=1", "schedule.after=1"


@pytest.fixture
def refusal(capsys):
    def call(line):
        assert main(shlex.split(line)) == 2
        return capsys.readouterr().err

    return call


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run", "An experiment needs no command"),
        ("env=cycle dyna_q", "as in agent=dyna_q"),
        ("env=cycle,lock", "Add -m to sweep them.\n"),
        ("agent=[dyna_q,psrl]", "write agent=a,b"),
        ("agent.alpha=[0.1,0.2]", "write agent.alpha=0.1,0.2"),
        ("alpha=0.1", "as agent.alpha"),
        ("'figure.title=a, b'", "a comma needs quotes"),
        ("'figure.title=Regret (online)'", "put quotes"),
        ("""'names={"a b": x'""", """`names={"a b": x`"""),
        ("figure.lines.psrl=wavy", 'figure.lines.psrl: "wavy" is not allowed. It must be one of'),
        ("env=dyna_maze env.goals.G=x", 'env.goals.G: "x" is not allowed. It must be a finite'),
        ("claims=[a]", 'claims.0: "a" is not allowed. It must be a mapping.'),
        ("change=swap_actions change.actions=[0]", "needs at least 2 entries"),
        ("cache_dir=", "cache_dir is empty"),
        ("change.every=3", "That is for change=none"),
        ("env=bandit env.map_file=a.txt", "unknown key env.map_file"),
        ("env=maze env.map=maze.txt", "give it as map_file"),
        ("change=drift", "change.to needs a value: the change to move toward"),
        ("change=reconfigure change.env.foo=1", "after the change, unknown key env.foo"),
        ("env=bandit change=reconfigure change.env.arms=2", "its actions go from 10 to 2."),
        ("env=bandit change=reconfigure change.env.per_run=true", "Set env.per_run"),
        ("env=dyna_maze env.scale=5 env.discount=1", "the horizon is 1,175,000 steps"),
        ("figure.x=nope", "figure.x: there is no key nope"),
        ("stats.baseline=nope", "stats.baseline: there is no agent"),
        ("claims=[{claim:a,value:{where:{},span:[5,1]},above:1}]", "earlier time first"),
        ("tune env=bandit agent=dyna_q tune.recheck=[nope]", "tune.recheck: there is no"),
        ("report nowhere", "there is no such folder"),
    ],
)
def test_a_command(refusal, line, message):
    assert message in refusal(line)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs:3", "a space after the colon"),
        ("defaults: 3", "`defaults` must be a list"),
        ("defaults: [{agent: psrl}]", "override /agent"),
        ("figure: {colours: {psrl: #0072B2}}", "# in quotes"),
    ],
)
def test_a_study(refusal, text, message):
    write("study.yaml", text)
    assert message in refusal("study.yaml")


def test_a_missing_library_is_not_taken_for_the_users_module(refusal):
    write("conf/agent/mine.yaml", "_target_: absent_agent.Mine")
    write("conf/agent/absent_agent.py", "import absent")
    assert "line 1: ModuleNotFoundError: No module named 'absent'" in refusal("-cd conf agent=mine")
    assert "must lie in a subfolder agent/" in refusal("-cd conf/agent agent=mine")


def test_a_finished_folder(refusal):
    resweep.save(resweep.run("env=bandit", "agent=dyna_q", *SHORT), "out")
    assert "is a file. Give the folder" in refusal("report out/summary.csv")
    for key in "stats.rank_by=nope", "stats.by=[nope]", "stats.baseline=nope", "names.nope=x":
        assert "nope" in refusal(f"rerun out {key}")


@pytest.mark.parametrize("override", ["names.dyna_q=Régis", 'names={"dyna_q": Régis}'])
def test_report_takes_the_symbols_that_a_run_does(override, capsys):
    resweep.save(resweep.run("env=bandit", "agent=dyna_q", *SHORT), "out")
    assert main(["report", "out", "--table", "latex", override]) == 0
    assert "gis" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.plan(["env=bandit"]), "Unpack a list"),
        (lambda: api.plan(agent="dyna_q,psrl"), "give a list of names"),
        (lambda: resweep.table("out"), r"as run\(\) or load\(\) gives"),
        (lambda: resweep.world("env=bandit", phase="1"), "a phase from 0 to 1, not '1'"),
        (lambda: resweep.save(results(cell("a", [[0, 0]])), None), "folder must be text"),
        (lambda: resweep.load(), "no folder is named"),
        (lambda: World.from_outcomes([[(1, 0, 0, False)]], 0, 5), "must list outcomes as"),
        (lambda: World.from_outcomes([[[(1, 0, 0)]]], 0, 5), "state 0, action 0 must list"),
    ],
)
def test_python(call, message):
    with pytest.raises(UserError, match=message):
        call()


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ("dyna_maze", "never reached a goal"),
        ("cycle", "never reached a terminal state"),
        ("random_mdp", None),
        ("bandit", None),
    ],
)
def test_goals_are_spoken_of_only_where_there_are_some(env, words, tmp_path, capsys):
    printing.results(resweep.run(f"env={env}", "env.horizon=1", "agent=dyna_q", *SHORT), tmp_path)
    said = [line for line in capsys.readouterr().out.splitlines() if "never" in line]
    assert [words in line for line in said] == [True] * bool(words)


def test_a_switch_that_never_jumps_is_pointed_out():
    made = cell("a", [[5] * 11])
    assert "no run met a jump" in "".join(caveats(results(edited(made, {1: {"jumps": True}}))))
    assert not caveats(results(with_timeline(made, [(0, 1, 2, 1, 0.0)])))


def test_a_ranking_by_a_measure_that_no_run_has():
    found = results(with_losses("a", [1]), with_losses("b", [2]), stats={"rank_by": "retention"})
    assert "no run has retention. Choose another stats.rank_by" in "".join(caveats(found))


def test_a_curve_that_is_drawn_in_place_of_another_is_pointed_out(capsys):
    results(cell("a", [[0, 0]], rewards=[1])).plot(y="share")
    assert "figure.y=share needs a greedy policy" in capsys.readouterr().err
