"""Users' YAML files: which one a name stands for, what its paths mean, and how YAML reads it."""

from pathlib import Path

import pytest
from helpers import configs, write

import resweep
from resweep import UserError, api
from resweep.cli import main

SHORT, LONG, OTHER = "S.G", "S...G", "G...S"


def tiles(*overrides, **options):
    return resweep.world(*overrides, config_dir="conf", **options).view.tiles[0]


def test_a_users_file_wins_and_that_is_said_once(capsys):
    write("conf/agent/dyna_q.yaml", "defaults: [dyna_q, _self_]\nalpha: 0.75")
    for _ in range(2):
        mine, plus = configs("agent=dyna_q,dyna_q_plus", "env=dyna_maze", config_dir="conf")
    assert (mine["agent"]["alpha"], mine["agent"]["planning_steps"]) == (0.75, 5)
    assert plus["agent"]["alpha"] == 0.1  # it builds on the built-in
    file = Path("conf/agent/dyna_q.yaml").absolute()
    assert capsys.readouterr().err == (
        f"Note: {file} is used in place of the built-in agent/dyna_q.\n"
    )


def test_users_files_build_on_each_other_and_unused_ones_are_not_mentioned(capsys):
    write("conf/env/maze.yaml", "defaults: [/env/maze@_here_, _self_]\nslip: 0.25")
    write("conf/env/mine.yaml", f"defaults: [maze, _self_]\nmap: {SHORT}")
    write("conf/env/diagonal.yaml", "defaults: [cycle]")
    write("conf/change/together.yaml", "defaults: [failure]")
    built_in = configs("env=dyna_maze", "change=[none,{name:failure}]", config_dir="conf")[0]
    assert built_in["env"]["slip"] == 0 and len(built_in["change"]["changes"]) == 2
    assert not capsys.readouterr().err
    assert configs("env=mine", config_dir="conf")[0]["env"]["slip"] == 0.25


def test_a_built_in_experiment_runs_the_users_agent_with_the_users_options():
    write("conf/agent/dyna_q_plus.yaml", "defaults: [auto_transfer, _self_]")
    write("study.yaml", "defaults: [benchmark_rivals, _self_]")
    cells = configs("study.yaml", "agent=dyna_q_plus", config_dir="conf")
    assert cells[0]["agent"]["_target_"].endswith("AutoTransfer")


def test_one_name_in_two_of_the_users_folders_is_refused():
    write("a/agent/dyna_q.yaml", "defaults: [old_model]")
    write("b/agent/dyna_q.yaml", "defaults: [frozen]")
    with pytest.raises(UserError, match="has the same name as"):
        api.plan("agent=dyna_q", config_dir=["a", "b"])


def test_config_yaml_is_the_root_only_in_a_named_folder():
    write("here/config.yaml", "runs: 7")
    write("here/study.yaml", "seed: 3")
    assert configs("here/config.yaml", config_dir="here")[0]["runs"] == 7
    assert configs("here/study.yaml")[0]["runs"] == 100
    with pytest.raises(UserError, match=r"defaults: \[config, _self_\]"):
        api.plan(config_dir="here")
    write("here/config.yaml", "defaults: [config, _self_]\nruns: 7")
    assert configs("env=cycle", config_dir="here")[0]["runs"] == 7


@pytest.fixture
def maps():
    """The same name in three folders. `base` names the file beside it."""
    write("map.txt", OTHER)
    write("conf/env/map.txt", SHORT)
    write("studies/map.txt", LONG)
    write("conf/env/base.yaml", "defaults: [maze, _self_]\nmap_file: map.txt")


def test_the_latest_map_wins_as_text_or_as_a_file(maps):
    write("conf/env/drawn.yaml", "defaults: [base, _self_]\nmap: SG")
    write("conf/env/filed.yaml", "defaults: [drawn, _self_]\nmap_file: ../../studies/map.txt")
    write("studies/drawn.yaml", "defaults: [{override /env: base}]\nenv: {map: GS}")
    write("studies/swept.yaml", "hydra: {sweeper: {params: {env: base, env.map_file: 'a,b'}}}")
    assert [tiles(f"env={name}") for name in ("base", "drawn", "filed")] == [SHORT, "SG", LONG]
    assert tiles("studies/drawn.yaml") == "GS"
    assert tiles("studies/drawn.yaml", "env.map_file=map.txt") == OTHER
    assert tiles("studies/swept.yaml", "env.map=GS") == "GS"


def test_a_map_and_its_file_in_one_place_are_refused(maps):
    write("conf/env/both.yaml", "defaults: [maze, _self_]\nmap: SG\nmap_file: map.txt")
    for words in ["env=both"], ["env=maze", "env.map=SG", "env.map_file=map.txt"]:
        with pytest.raises(UserError, match=r"env\.map or env\.map_file, not both"):
            tiles(*words)


@pytest.mark.parametrize(
    "study",
    [
        "defaults: [{override /change: move_walls}]\nchange: {map_file: map.txt}",
        "hydra: {sweeper: {params: {change: move_walls, change.map_file: map.txt}}}",
        "cases: {a: {change: move_walls, change.map_file: 'm${oc.select:none,ap}.txt'}}",
        "cases: {a: {change: reconfigure, change.env: {map_file: map.txt}}}",
        "cases: {a: {change: '[none,{name:move_walls,map_file:map.txt}]'}}",
        "defaults: [{override /change: sequence}]\n"
        "change: {phases: [{change: [{name: move_walls, map_file: map.txt}]}]}",
    ],
)
def test_a_path_starts_from_its_file_wherever_it_stands(maps, study):
    write("studies/study.yaml", study)
    assert tiles("studies/study.yaml", "env=maze", "env.map=S..GS", phase=1) == LONG


def test_a_path_keeps_its_start_through_a_reference(maps):
    write("conf/change/again.yaml", "defaults: [move_walls, _self_]\nmap_file: ${env.map_file}")
    assert tiles("env=base", "change=[again]", phase=1) == SHORT


def test_a_map_that_is_only_in_the_current_folder_gets_the_path_to_write(maps):
    Path("conf/env/map.txt").unlink()
    with pytest.raises(UserError, match=r"write \.\./\.\./map\.txt in .*base\.yaml"):
        tiles("env=base")
    write("conf/env/base.yaml", "defaults: [maze, _self_]\nmap_file: ${hydra:runtime.cwd}/map.txt")
    assert tiles("env=base") == OTHER


def test_options_that_a_class_declares_to_be_paths():
    source = """
from pathlib import Path
from typing import Literal
from pydantic import FilePath
from resweep.worlds.changes import NoChange

class Logged(NoChange):
    map_file: FilePath
    others: dict[str, list[Path | Literal["auto"] | None]]
    pair: tuple[str, Path]
    name: str
"""
    write("conf/change/logged.py", source)
    write("conf/change/a", "")
    write("a", "")
    options = "map_file: a\nothers: {x: [b, auto, null]}\npair: [c, d]\nname: a"
    write("conf/change/logged.yaml", f"_target_: logged.Logged\n{options}")
    near = Path("conf/change").absolute()
    assert configs("change=logged", config_dir="conf")[0]["change"] == {
        "_target_": "logged.Logged",
        "map_file": f"{near}/a",
        "others": {"x": [f"{near}/b", "auto", None]},
        "pair": ["c", f"{near}/d"],
        "name": "a",
    }
    given = configs("change=logged", change={"map_file": Path("a")}, config_dir="conf")
    assert given[0]["change"]["map_file"] == str(Path("a").absolute())


def test_a_suggestion_that_nothing_reads_is_refused():
    write("conf/env/mine.yaml", "defaults: [dyna_maze, _self_]\nsuggests: {pace: 0.25}")
    with pytest.raises(UserError, match=r"unknown key env\.suggests\.pace"):
        api.plan("env=mine", config_dir="conf")
    with pytest.raises(UserError, match="Did you mean epsilon"):
        api.plan("env.suggests.epsilom=1")
    assert configs("env=mine", "agent.alpha=${env.suggests.pace}", config_dir="conf")
    write("conf/agent/paced.yaml", "defaults: [dyna_q, _self_]\nalpha: ${env.suggests.pace}")
    assert configs("env=mine", "agent=paced", config_dir="conf")[0]["agent"]["alpha"] == 0.25
    assert configs("env=mine", "agent=dyna_q", config_dir="conf")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("env:\n  map:\n    S.G\n    ##.\n", "line 4: YAML takes a row that starts with #"),
        ("env:\n  map:\n    S.G\n    ##.\n    ...\n", "line 4: YAML takes a row"),
        ("env:\n  map:\n  - S.G\n  - ##.\n", "line 4: YAML takes a row"),
        ("env:\n  moved_map: #S.G\n", "line 2: YAML takes a row"),
        ("cases:\n  a:\n    env.map:\n      S.G\n      ...\n", "joins the rows of env.map"),
        ("env:\n  map: >\n    S.G\n    ...\n", "joins the rows"),
        ("env:\n  map: |\n     S.G\n    ###.\n", "line 4: this row of map starts left"),
        ("cases:\n  Off: {seed: 1}\n", "line 2: YAML reads Off as false.*quotes"),
        ("cases:\n  null: {seed: 1}\n", "YAML reads null as null"),
        ("figure: {title: no}", "YAML reads no as false"),
        ("seed: 017", "base 8"),
        ("env: {map: [2000, 0113]}", "0113 as a number in base 8.*in quotes"),
        ("env:\n  legend:\n    x: wall\n    #: floor\n", "line 4: .* legend for a comment"),
        ("env: {legend: {%: wall}}", "% .* in quotes"),
        ("runs: 1:30", "base 60"),
        ("stats: {baseline: off}", "YAML reads yes, no, on and off"),
        ("agent.alpha: 0.1", r"write it as `agent: \{alpha: \.\.\.\}`"),
        ("hydra.run.dir: out", "unknown key hydra.run.dir"),
        ("cases:\n  empty:\n", "cases.empty must hold"),
    ],
)
def test_yaml_that_would_be_misread(text, message):
    write("study.yaml", text)
    with pytest.raises(UserError, match=message):
        api.plan("study.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "map: | # the corridor\n  S.G\n  ##.\n# the end\n#####\nslip: 0",
        "map:\n  # the corridor\n  - S.G\n  - '##.'",
        "map: [S.G,\n  '##.']",
        'map: "S.G\\n##."',
        "map: |2\n  S G\n  ## \n",
    ],
)
def test_ways_to_write_a_map_in_yaml(text):
    write("conf/env/mine.yaml", f"defaults: [maze, _self_]\npit_ends: yes\n{text}")
    assert resweep.world("env=mine", config_dir="conf").view.tiles == ("S.G", "##.")


def test_cases_may_be_named_by_quoted_words_and_by_numbers():
    write("study.yaml", "cases: {'on': {seed: 1}, 2: {}}")
    assert [cell.labels["case"] for cell in api.plan("study.yaml").cells] == ["on", "2"]


def test_cfg_prints_what_users_files_hold(maps, capsys):
    write("study.yaml", "cases: {a: {env: base}}\nagent_settings: {dyna_q: {model: counts}}")
    assert main(["study.yaml", "-cd", "conf", "--cfg", "job"]) == 0
    assert "map: S.G" in capsys.readouterr().out
