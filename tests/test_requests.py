"""Overrides, sweeps and Hydra's keys: each is used or refused."""

import re
from datetime import datetime
from decimal import Decimal
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, TINY, configs, write
from hydra import compose, initialize_config_dir
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

import resweep
from resweep import UserError, api
from resweep.cli import main
from resweep.config.cell_config import CellComposer
from resweep.config.composer import Composer, hydra_errors
from resweep.config.defaults_lists import DefaultsLists
from resweep.config.grid import axes_of
from resweep.config.hydra_private import Loader
from resweep.config.launch import Launch
from resweep.config.planning import make_plan, with_entrants
from resweep.config.request import Request

STUDY = """
hydra:
  run: {dir: "out/${hydra:runtime.choices.env}-${seed}-${agent.planning_steps}"}
  sweeper:
    params: {env: shortcut_maze, seed: 4, agent: "dyna_q,old_model"}
"""


def values(text):
    with hydra_errors():
        return axes_of(Composer(), [f"agent={text}"])["agent"].values


def folder(*words, multirun=False):
    launch = Launch(*Composer.for_arguments(words, []), multirun)
    return str(launch.folder.relative_to(Path.cwd()))


@pytest.mark.parametrize(
    "overrides",
    [
        *(["env=cliff", f"agent={file.stem}"] for file in (ROOT / "conf/agent").glob("[dps]*")),
        *([f"experiment={name}"] for name in ("sutton_8_2", "paper_tuned", "benchmark")),
        ["env=gym", "change=swap_actions", "change.actions.1=2", "++env.kwargs={a:{b:1}}"],
        ["env=river", "change=toll", "agent=action_bonus", "eval=sampled"],
        ["env=cycle", "env.suggests.alpha=0.3", "seed=${runs}", "figure.title=n${seed}"],
        ["env.suggests={before:7}", "schedule.after=${schedule.before}", "runs=${.seed}"],
    ],
    ids=" ".join,
)
def test_it_composes_what_hydra_does(overrides):
    with initialize_config_dir(str(ROOT / "conf"), version_base="1.3"):
        theirs = compose("config", [*overrides, f"hydra.searchpath=[file://{EXAMPLES}]"])
    theirs = OmegaConf.to_container(theirs, resolve=True)
    composer = Composer([EXAMPLES])
    with hydra_errors():
        request = Request(composer, overrides)
        ours = request.study if request.params else request.drafts[0].resolver
        assert {key: ours.at(key) for key in ours.tree if key != "hydra"} == theirs


@pytest.mark.parametrize(
    ("files", "study"),
    [
        ({}, "defaults: [_self_]"),
        ({"config": "defaults: [config, {extra: '${env}_${agent}'}]"}, "seed: 1"),
        ({"agent/mine": "defaults: [dyna_q, {/extra: ours_mine}]"}, "seed: 1"),
        (
            {
                "env/ours": "defaults: [dyna_maze, {/extra: _blank__mine}]",
                "agent/mine": "defaults: [dyna_q, {override /extra@_global_.env.extra: ours_mine}]",
            },
            "seed: 1",
        ),
    ],
)
def test_options_that_affect_each_other_are_merged_as_hydra_lists_them(files, study):
    usual = {"env/ours": "defaults: [dyna_maze]", "agent/mine": "defaults: [dyna_q]"}
    extras = {f"extra/{a}_{b}": "seed: 1" for a in ("ours", "_blank_") for b in ("mine", "_blank_")}
    for name, text in (usual | extras | {"experiment/study": study} | files).items():
        write(f"conf/{name}.yaml", text)
    composer, choices = Composer(["conf"]), {"agent": "mine", "env": "ours", "experiment": "study"}
    with hydra_errors():
        ours = DefaultsLists(composer.loader, "config", composer.parse).of(choices)
        lines = composer.parse([f"{group}={name}" for group, name in choices.items()])
        assert ours == composer.loader.defaults("config", lines)


def test_hydra_is_asked_for_each_option_and_not_for_each_cell(monkeypatch):
    asked, defaults = [], Loader.defaults
    monkeypatch.setattr(Loader, "defaults", lambda *args: asked.append(1) or defaults(*args))
    envs, changes = "cycle,diagonal,horizontal", "none,failure,swap_actions,scale_rewards"
    cells = api.plan(f"env={envs}", f"change={changes}", "agent=dyna_q,frozen,old_model").cells
    assert len(asked) < len(cells) / 2
    assert len({id(cell.worlds) for cell in cells}) == 12


def test_private_hydra_is_in_one_file():
    private = re.compile(r"(hydra|omegaconf)\._|omegaconf\.basecontainer")
    users = [file.name for file in (ROOT / "src").rglob("*.py") if private.search(file.read_text())]
    assert users == ["hydra_private.py"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("range(0.2,0.8,0.2)", [0.2, 0.4, 0.6]),
        ("range(0,10,3.3)", [0.0, 3.3, 6.6, 9.9]),
        ("range(0.3,-0.2,-0.1)", [0.3, 0.2, 0.1, 0.0, -0.1]),
        ("range(-3,step=-1)", [0, -1, -2]),
        ("float(range(2))", [0.0, 1.0]),
        ("int(range(1.0,3.5))", [1, 2]),
        ("sort(range(0,8,3),reverse=true)", [6, 3, 0]),
        ("sort(sweep=range(9,0,-4))", [1, 5, 9]),
        ("sort(shuffle(range(30)))", list(range(30))),
        ("sort(3,1,2,reverse=true)", [3, 2, 1]),
        ("sort(['b','a'])", [["a", "b"]]),
        ("choice('a,b',[1,'c'])", ["a,b", [1, "c"]]),
        ("tag(log,choice(1,2))", [1, 2]),
        ("str(1,true)", ["1", "true"]),
        ("bool(0,'True')", [False, True]),
        ("glob([dyna*,frozen],exclude=*plus)", ["dyna_q", "frozen"]),
    ],
)
def test_sweep_functions_as_hydras_manual_defines_them(text, expected):
    assert repr(values(text)) == repr(expected)


def test_shuffle_changes_only_the_order():
    shuffled = values("shuffle(range(0,3,0.1))")
    assert sorted(shuffled) == [n / 10 for n in range(30)] != shuffled


@given(st.integers(-99, 99), st.integers(1, 40), st.integers(-30, 30).filter(bool))
def test_a_range_of_decimals_is_a_range_of_whole_numbers_scaled(start, count, step):
    numbers = (f"{Decimal(n) / 100:.2f}" for n in (start, start + count * step, step))
    expected = [n / 100 for n in range(start, start + count * step, step)]
    assert values(f"range({','.join(numbers)})") == expected


def test_the_folders_name_comes_from_what_runs():
    write("study.yaml", STUDY)
    assert folder("study.yaml", multirun=True) == "out/shortcut_maze-4-50"
    assert folder("study.yaml", "env=dyna_maze", "seed=2") == "out/dyna_maze-2-5"
    with pytest.raises(UserError, match=r"hydra\.run\.dir: .* no one value of seed"):
        folder("study.yaml", "seed=1,2")
    assert folder("hydra.run.dir=o/${hydra.job.override_dirname}", "runs=3") == "o/runs=3"


def test_the_folder_that_was_set_is_the_one_used():
    write("studies/one.yaml", "hydra: {sweep: {dir: many}}")
    write("studies/both.yaml", "hydra: {sweep: {dir: many}, run: {dir: one}}")
    assert folder("studies/one.yaml") == "many"
    assert folder("studies/one.yaml", "hydra.run.dir=typed", multirun=True) == "typed"
    assert folder("studies/both.yaml") == "one"
    assert folder("studies/both.yaml", "hydra.mode=MULTIRUN") == "many"


@pytest.mark.parametrize("form", ["{}=frozen,surprise", "++{}='frozen,surprise'"])
def test_the_sweep_can_be_set_under_its_own_key(form):
    write("study.yaml", STUDY)
    cells = api.plan("study.yaml", form.format("hydra.sweeper.params.agent")).cells
    assert [cell.labels["agent"] for cell in cells] == ["frozen", "surprise"]


def test_the_command_line_wins_over_a_case_that_sets_the_same_value_another_way():
    write("study.yaml", "cases: {a: {change: reconfigure, change.env: {horizon: 5}}}")
    assert configs("study.yaml", "change.env.horizon=9")[0]["change"]["env"] == {"horizon": 9}
    assert configs("study.yaml", "cases.a.agent.alpha=0.25")[0]["agent"]["alpha"] == 0.25


@pytest.mark.parametrize(
    ("chosen", "key", "place"),
    [
        (["change=drift", "change.to=scale_rewards"], "change.to.factor", ["change", "to"]),
        (
            ["change=switch", "change.every=9", "change.among=[none,scale_rewards]"],
            "change.among.1.factor",
            ["change", "among", 1],
        ),
        (["agent=detect_restart", "agent.inner=dyna_q"], "agent.inner.alpha", ["agent", "inner"]),
    ],
)
def test_a_part_that_is_chosen_by_name_takes_options(chosen, key, place):
    for words in [*chosen, f"{key}=0.25"], [f"{key}=0.25", *chosen]:
        part = reduce(getitem, place, configs("env=dyna_maze", *words)[0])
        assert part[key.rpartition(".")[2]] == 0.25
        assert part["_target_"].endswith((".ScaleRewards", ".DynaQ"))


def test_interpolation_works_everywhere():
    study = """
runs: 2
cache_dir: cache/${now:%Y}
tune: {runs: "${runs}"}
figure: {title: "${hydra:runtime.choices.env} at seed ${seed}"}
agent_settings: {dyna_q: {alpha: "${env.suggests.epsilon}"}}
cases: {long: {schedule.after: "${schedule.before}", agent.gamma: "0.5,${env.discount}"}}
hydra: {sweeper: {params: {env: cliff, seed: 6, agent: "dyna_q,${stats.baseline}"}}}
"""
    write("study.yaml", study)
    plan = api.plan("study.yaml")
    settings, first = plan.settings, plan.cells[0].config
    assert (settings.cache_dir, settings.tune.runs) == (f"cache/{datetime.now().year}", 2)
    assert settings.figure.title == "cliff at seed 6"
    assert (first["agent"]["alpha"], first["schedule"]["after"]) == (0.1, 300)
    assert [(cell.labels["agent"], cell.labels["agent.gamma"]) for cell in plan.cells] == [
        (agent, gamma) for agent in ("dyna_q", "fresh_start") for gamma in (0.5, 0.95)
    ]
    write("study.yaml", "runs: 2\nhydra: {sweeper: {params: {seed: 'range(${runs})'}}}")
    assert [config["seed"] for config in configs("study.yaml")] == [0, 1]


def test_multirun_mode_in_a_file_allows_a_sweep(capsys):
    write("study.yaml", "hydra: {mode: MULTIRUN, output_subdir: null, job: {chdir: false}}")
    assert main(["study.yaml", "seed=1,2", "--cfg", "job"]) == 0
    assert capsys.readouterr().out.count("# env=") == 2


def test_resolve_shows_hydras_values(capsys):
    write("study.yaml", STUDY)
    assert main(["study.yaml", "--cfg", "hydra", "--resolve"]) == 0
    assert capsys.readouterr().out.count("dir: out/shortcut_maze-4-50") == 2


def test_cache_reads_a_studys_cache_dir(capsys):
    write("studies/study.yaml", "cache_dir: kept")
    assert main(["cache", "studies/study.yaml"]) == 0
    assert str(Path("kept").absolute()) in capsys.readouterr().out


def test_benchmark_adds_agents_however_they_are_given():
    lines = with_entrants(Composer([EXAMPLES]), "paper", ["+agent=q_learning", "agent=glob(a*s)"])
    assert lines[-1].endswith("step_transfer,q_learning,action_bonus")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-m seed=range(0,5,0)", "a step that is not 0"),
        ("-m seed=range(inf)", "finite numbers"),
        ("-m seed=range(5,1)", "gives no values"),
        ("-m seed=interval(0,1)", "not a list of values"),
        ("-m seed=range(2),5", "part of a list or of another sweep"),
        ("-m seed=int(a,b)", "Invalid literal"),
        ("-m seed=shuffle(range(1000000000000))", "the limit is 50,000"),
        ("-m seed=1,2 figure.title=${seed}", "figure.title: this holds for the whole command"),
        ("-m env=cycle,cliff cache_dir=${hydra:runtime.choices.env}", "cache_dir: this holds"),
        ("runs=${runs}", "includes itself"),
        ("runs=${rnus}", "'rnus' not found"),
        ("change=swap_actions change.actions.2=1", "a list of 2, with no entry 2"),
        ("hydra.searchpath=[conf]", "--config-dir"),
        ("hydra.output_subdir=kept", "takes only null"),
        ("hydra.job.chdir=true", "takes only false"),
        ("hydra.verbose=true", "does not use hydra.verbose"),
        ("hydra/job_logging=disabled", "does not use hydra/job_logging"),
        ("hydra.sweep.subdir=x", "does not use"),
        ("hydra.run.dir=", "needs a folder"),
        ("-m hydra.run.dir=a,b", "cannot be swept"),
        ("-m hydra.mode=RUN seed=1,2", "hydra.mode is RUN"),
        ("--resolve", "without --cfg"),
        ("report out --ranking", "without --table"),
        ("jobs=2", "needs a launcher"),
        ("hydra.launcher.partition=main", "needs a launcher"),
        ("hydra/launcher=joblib compile=false", "takes no launcher"),
        ("figures hydra/launcher=joblib", "does nothing here"),
        ("assumptions hydra.run.dir=out", "does nothing here"),
        ("check jobs=2", "does nothing here"),
        ("check -cn other", "unrecognized"),
        ("cache workers=2", "does not take workers"),
        ("cache hydra.run.dir=out", "does not take hydra.run.dir"),
        ("figures experiment=paper", "one experiment"),
        ("benchmark experiment=paper", "one experiment"),
        ("eval.episodes=5", "without eval=sampled"),
        (
            "-m agent=dyna_q,dyna_q_plus agent_settings.dyna_q.kappa=1",
            "agent_settings.dyna_q.kappa",
        ),
        ("agent_settings.frozen.alhpa=1", "Did you mean alpha?"),
    ],
)
def test_what_would_not_be_used_is_refused(capsys, words, message):
    assert main(words.split()) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    "text",
    [
        "hydra: {searchpath: [conf]}",
        "hydra: {callbacks: {mine: {_target_: a.B}}}",
        "defaults: [{override /hydra/job_logging: none}]",
    ],
)
def test_hydras_unused_keys_are_refused_in_a_file_too(text):
    write("study.yaml", text)
    with pytest.raises(UserError, match="does not use hydra"):
        api.plan("study.yaml")


def test_a_study_can_choose_the_launcher_and_an_agents_file_cannot():
    write("study.yaml", "defaults: [{override /hydra/launcher: joblib}]")
    assert not Launch(*Composer.for_arguments(["study.yaml", "jobs=2"], []), True).is_local
    defaults = "[dyna_q@agent, {override /hydra/launcher: joblib}]"
    write("agent/mine.yaml", f"# @package _global_\ndefaults: {defaults}")
    with pytest.raises(UserError, match="only a study"):
        api.plan("agent=mine", config_dir=".")


def test_a_files_keys_may_wait_for_another_command_but_the_apis_may_not():
    study = "defaults: [{override /eval: sampled}]\neval: {episodes: 5}\njobs: 4\n"
    write("study.yaml", study + "hydra: {run: {dir: out}}")
    assert api.plan("study.yaml", "eval=exact").cells and folder("study.yaml") == "out"
    assert len(configs("eval=exact,sampled", "eval.episodes=5")) == 2
    with pytest.raises(UserError, match=r"hydra\.run\.dir does nothing here"):
        resweep.run(hydra={"run": {"dir": "out"}})


def test_rerun_takes_only_what_it_can_use(capsys):
    assert main([*TINY, "agent=dyna_q", "plot=false", "hydra.run.dir=out"]) == 0
    write("study.yaml", "runs: 2")
    for word in "study.yaml", "agent_settings.dyna_q.alpha=1", "hydra.run.dir=s${seed}":
        assert main(["rerun", "out", word]) == 2
    assert main(["rerun", "out", "hydra.run.dir=by-${stats.baseline}"]) == 0
    assert resweep.load("by-fresh_start").curves.equals(resweep.load("out").curves)


def test_too_many_rows_are_refused_before_any_cell_is_composed(monkeypatch):
    monkeypatch.delattr(CellComposer, "config")
    with pytest.raises(UserError, match="rows; the limit is"):
        resweep.run("env=dyna_maze", "seed=range(2000)", "runs=100000")


def test_cells_that_merge_are_counted_once(monkeypatch):
    monkeypatch.setattr("resweep.experiment.plan.MAX_ROWS", 4 * 3 * 8)  # cells, runs, checkpoints
    sweep = *TINY, "agent=dyna_q,dyna_q_plus"
    assert len(make_plan(Composer(), [*sweep, "agent.kappa=0,1,2"]).cells) == 4
    with pytest.raises(UserError, match="at least 120 rows"):
        resweep.run(*sweep, "agent.kappa=0,1,2,3")
    assert main(["-m", *sweep, "agent.kappa=0,1,2,3", "--cfg", "job"]) == 0  # it makes no rows
