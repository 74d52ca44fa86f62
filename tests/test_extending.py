"""Users' own agents, worlds, changes and YAML."""

import shutil
from pathlib import Path

import polars as pl
import pytest
from helpers import EXAMPLES, TINY, maze, write

import resweep
from resweep import UserError, api

Q_LEARNING = (EXAMPLES / "agent/q_learning.py").read_text()
LAST_LINE = "        return 1  # the number of backups made\n"
LINE = Q_LEARNING.count("\n")
ACT = "        return 1\n    @staticmethod\n    def act(memory, state, rng):\n        return {}\n"
MINE = {"agent": "q_learning", "config_dir": "conf"}


@pytest.fixture
def conf():
    shutil.copytree(EXAMPLES, "conf")


def edit(new, extra=""):
    write("conf/agent/q_learning.py", Q_LEARNING.replace(LAST_LINE, new) + extra)


def test_q_learning_is_dyna_q_with_no_planning(run):
    cell = "env=dyna_maze", "agent.alpha=0.5", "runs=3"
    mine = run(*cell, "agent=q_learning", config_dir=EXAMPLES).curves
    dyna = run(*cell, "agent=dyna_q", "agent.planning_steps=0").curves
    assert mine.drop("agent").equals(dyna.drop("agent"))


def test_exercise_8_4(run):
    cell = "env=shortcut_maze", "change=move_walls", "eval=none", "agent=action_bonus,dyna_q"
    steps = [
        [part["episodes"].to_list() for part in results.curves.partition_by("agent")]
        for kappa in (0, 0.01)
        for results in [run(*cell, f"agent.kappa={kappa}", runs=2, config_dir=EXAMPLES)]
    ]
    assert steps[0][0] == steps[0][1] and steps[1][0] != steps[1][1]


def test_a_new_world_and_a_new_change(run):
    cell = "env=river", "env.length=2", "env.current=0", "change=toll", "agent=dyna_q_plus"
    scores = run(*cell, runs=3, config_dir=EXAMPLES).scores
    assert scores.filter(run=0)["optimal_return"].to_list() == pytest.approx([19, 19 - 2])
    assert scores.filter(phase=0)["final_performance"].to_list() == [19] * 3


def test_a_whole_study_in_one_file(cli):
    cli(EXAMPLES / "study.yaml", "runs=10", "hydra.run.dir=out")
    assert pl.read_csv("out/summary.csv")["phase"].to_list() == [1, 2] * 3
    assert pl.read_csv("out/claims.csv")["holds"].to_list() == [True]


def test_an_edit_is_never_hidden_even_in_a_file_that_the_agent_imports(conf, run, cli):
    edit("        return COST\n", "\nfrom costs import COST\n")
    for cost in 2, 3:
        write("conf/agent/costs.py", f"COST = {cost}")
        curves = run(*TINY, **MINE).curves
        assert (curves["backups"] == cost * curves["steps"]).all()
    write("conf/agent/costs.py", "COST = 4")
    cli(*TINY, "agent=q_learning", "-cd", "conf", "plot=false", "hydra.run.dir=out")
    assert (pl.read_parquet("out/curves.parquet")["backups"] == 4 * curves["steps"]).all()


def test_data_that_a_module_loads_as_a_constant_is_in_the_key(conf, cli):
    edit("        return COST\n", "\nCOST = int(open('cost.txt').read())\n")
    for cost in 2, 3:
        write("cost.txt", str(cost))
        cli(*TINY, "agent=q_learning", "-cd", "conf", "plot=false", "hydra.run.dir=out")
        curves = pl.read_parquet("out/curves.parquet")
        assert (curves["backups"] == cost * curves["steps"]).all()


def test_an_edit_to_a_memory_that_built_in_functions_read(cli, run):
    write("conf/agent/mine.yaml", "defaults: [old_model, _self_]\n_target_: mine.Mine")
    source = """
from collections import namedtuple
from resweep.agents.sweeping import PrioritizedSweeping
Memory = namedtuple("Memory", "values model queue {} theta planning_steps")
class Mine(PrioritizedSweeping):
    def create(self, task):
        return Memory(**super().create(task)._asdict())
"""
    cell = *TINY, "agent.alpha=0.9"
    built_in = run(*cell, "agent=old_model").curves.drop("agent")
    for order in "alpha epsilon", "epsilon alpha":
        write("mine.py", source.format(order))
        cli(*cell, "agent=mine", "-cd", "conf", "plot=false", "hydra.run.dir=out")
        assert pl.read_parquet("out/curves.parquet").drop("agent").equals(built_in)


def test_a_file_that_an_option_names_is_in_the_key():
    write("conf/agent/mine.yaml", "defaults: [dyna_q, _self_]\n_target_: mine.Mine\nfile: w.txt")
    write("mine.py", "from resweep.agents.dyna import DynaQ\nclass Mine(DynaQ):\n    file: str")
    keys = set()
    for content in "1", "2", "1":
        write("w.txt", content)
        keys.add(api.plan("agent=mine", config_dir="conf").cells[0].key)
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("return memory.missing", "missing"),
        ("return helper(1)", "needs @compiled"),
        ("return len(np.zeros(3))", "allocates=True"),
        ("import os", "cannot be compiled"),
    ],
)
def test_code_that_cannot_be_compiled_gets_a_short_message_with_its_line(conf, run, line, cause):
    edit(f"        {line}\n", "\nimport numpy as np\ndef helper(x):\n    return x\n")
    with pytest.raises(UserError) as caught:
        run(*TINY, **MINE)
    message = str(caught.value)
    assert f"q_learning.py, line {LINE}" in message and cause in message and len(message) < 700


@pytest.mark.parametrize("compile", [True, False])
def test_a_learn_that_returns_nothing(conf, run, compile):
    edit("")
    with pytest.raises(UserError, match="`learn` must return the number of backups"):
        run(*TINY, **MINE, compile=compile)


def test_numbers_from_the_kit_subtract_as_integers_do(conf, run):
    edit(
        "        return int(kit.below(rng, 1) - step.next <= 0 <= step.next - kit.below(rng, 1))\n"
    )
    curves = run(*TINY, **MINE).curves
    assert (curves["backups"] == curves["steps"]).all()


def test_a_helper_may_allocate_if_it_says_so(conf, run):
    helper = "\nimport numpy as np\n@kit.compiled(allocates=True)\ndef two(n):\n"
    edit("        return two(4)\n", helper + "    return len(np.flatnonzero(np.arange(n) > 1))\n")
    curves = run(*TINY, **MINE).curves
    assert (curves["backups"] == 2 * curves["steps"]).all()


@pytest.mark.parametrize(
    "fault",
    [
        "        memory.values.q[10**7] = 1\n        return 1\n",
        ACT.format(4),
        ACT.format(-1),
    ],
)
def test_an_index_or_an_action_out_of_range_is_reported(conf, run, fault):
    edit(fault)
    for compile in True, False:
        with pytest.raises(UserError, match=r"out of (range|bounds)"):
            run(*TINY, **MINE, compile=compile)


def test_uncompiled_code_prints_and_names_its_line(conf, run, capsys):
    edit("        print(f'at {step.state!r}'); return 1 // (step.time - 2)\n")
    with pytest.raises(UserError, match=f"line {LINE}: ZeroDivisionError"):
        run(*TINY, **MINE, compile=False)
    assert capsys.readouterr().out.startswith("at 18\n")


def test_uncompiled_code_runs_even_if_its_rows_are_cached(conf, run, capsys):
    edit("        print(step.state)\n        return 1\n")
    for _ in range(2):
        run(*TINY, **MINE, compile=False)
        assert capsys.readouterr().out.startswith("18\n")


def test_when_one_cell_fails_the_rest_are_gathered(conf, cli):
    edit("        assert step.time < 9, 'no luck'\n        return 1\n")
    sweep = "-m", *TINY, "agent=dyna_q,q_learning,old_model", "-cd", "conf"
    done = cli(*sweep, "hydra.sweep.dir=out", status=1)
    assert "agent=q_learning failed" in done.stderr and "no luck" in done.stderr
    assert pl.read_csv("out/summary.csv")["agent"].to_list() == ["dyna_q", "old_model"]
    assert "no luck" in Path("out/report.html").read_text() and Path("out/curves.png").exists()
    assert resweep.load("out").curves.equals(pl.read_parquet("out/curves.parquet"))


def test_the_checker_passes_the_examples(cli):
    assert cli("check", "-cd", EXAMPLES, "agent=q_learning").stdout.count("ok ") == 3
    assert len(resweep.check("env=river", "change=toll", config_dir=EXAMPLES)) == 1


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("        import random\n        return random.randrange(9)\n", "the second time"),
        ("        return -1\n", "number of backups"),
        (
            "        return 1\n    @staticmethod\n    def value(memory, state, action):\n"
            "        memory.values.q[state * 4] = 9\n        return 0.0\n",
            "evaluation changes what is learned",
        ),
    ],
)
def test_the_checker_finds_breaches_in_agents(conf, fault, message):
    edit(fault)
    with pytest.raises(UserError, match=message):
        resweep.check(**MINE)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1 - self.current", "0.5", "state 0, action 1 has probabilities that do not sum to 1"),
        ("min(state + 1, top)", "state + 1", "state 4, action 1 leads to a state outside 0 to 4"),
        ("0.01 if", "__import__('random').random() if", "differs each time"),
        ("start=0", "start=9", "the start must be a state"),
        ("self.length - 1", "self.lenght", r"river.py, line \d+: AttributeError"),
    ],
)
def test_the_checker_finds_breaches_in_worlds(conf, old, new, message):
    write("conf/env/river.py", (EXAMPLES / "env/river.py").read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        resweep.check("env=river", config_dir="conf")


YAML = "# @package _global_\ndefaults: [maze, _self_]\nenv:\n  map: |\n    S.\n    #G\n"


@pytest.mark.parametrize("saved", [YAML, "\ufeff" + YAML, YAML.replace("\n", "\r\n") + "\r\n"])
def test_yaml_as_people_save_it(saved):
    write("conf/env/mine.yaml", saved.replace("[maze", "[maze@env"))
    assert resweep.world("env=mine", config_dir="conf").digest() == (
        resweep.world(*maze("S.\n#G")).digest()
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine", "defaults: [maze]\ngoals:\n\tG: 1", r"mine.yaml, line 3, column 1: a tab"),
        ("mine", "slip: 0\nmap: SG\nslip: 1", r"mine.yaml, line 3.*duplicate key slip"),
        ("mine", "- a\n- b", "not a list"),
        ("mine", "map: SG", "needs a `_target_`"),
        ("mine", "_target_: nowhere.Env", "no module nowhere"),
        ("mine", "_target_: os.system", "no env class called system"),
        ("mine", "defaults: [mine]", "includes itself"),
        ("mine", "defaults: [mase]", "no env called mase"),
    ],
)
def test_bad_yaml(name, text, message):
    write(f"conf/env/{name}.yaml", text)
    with pytest.raises(UserError, match=message):
        resweep.world(f"env={name}", config_dir="conf")


def test_a_map_file_is_found_beside_its_yaml():
    write("conf/env/mine.yaml", "defaults: [maze, _self_]\nmap_file: mine.txt")
    write("conf/env/mine.txt", "S.G")
    assert resweep.world("env=mine", config_dir="conf").view.tiles == ("S.G",)
    assert resweep.world("env=mine", "env.map=[SG,..]", config_dir="conf").view.tiles == (
        "SG",
        "..",
    )
