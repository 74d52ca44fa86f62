"""A cached row equals the row of a fresh run, however a user's code comes by its numbers."""

import os
from pathlib import Path

import polars as pl
import pytest
from helpers import MINE, SMALL, plain_agent, write

import resweep
from resweep import UserError, api
from resweep.cli import main

COMPILED = """
import json, importlib, os
from pathlib import Path
from typing import NamedTuple
import numpy as np
from resweep import kit
HERE = Path(__file__).parent
{top}
class Memory(NamedTuple):
    values: kit.Values
    epsilon: float
    cost: int
class Mine(kit.Agent):
    def create(self, task):
        cost = 0
        {create}
        return Memory(kit.new_values(task.n_states, task.n_actions), 1.0, cost)
    def told(self, memory, notice):
        cost = memory.cost
        {told}
        return memory._replace(cost=cost)
    @staticmethod
    def learn(memory, step, rng):
        return {learn}
"""
READ = "int((HERE / 'cost.txt').read_text())"
JITTED = "jitted = numba.njit(lambda: C[0], cache=True)"


def compiled_agent(top="", create="", told="", learn="memory.cost"):
    write("conf/agent/mine.py", COMPILED.format(top=top, create=create, told=told, learn=learn))
    write("conf/agent/mine.yaml", "_target_: mine.Mine")


def set_cost(cost, monkeypatch):
    """In every place that an agent might take it from."""
    write("conf/agent/cost.txt", str(cost))
    write("conf/agent/cost.csv", f"cost\n{cost}")
    write("conf/agent/helper.py", f"COST = {cost}")
    write("conf/agent/reader.py", "COST = int(open('conf/agent/cost.txt').read())")
    monkeypatch.setenv("COST", str(cost))


def cost_of_a_step(results):
    last = results.curves.tail(2)
    return last["backups"].diff()[-1] / last["steps"].diff()[-1]


def cached_files():
    return sorted(Path("outputs/cache").rglob("*.run"))


@pytest.mark.parametrize(
    ("parts", "cached"),
    [
        ({"top": f"COSTS = ({READ}, 0)", "learn": "COSTS[0]"}, True),
        ({"top": "import reader", "learn": "reader.COST + 0"}, True),
        ({"create": "import helper; cost = helper.COST"}, True),
        ({"create": "cost = importlib.import_module('hel' + 'per').COST"}, True),
        ({"create": f"cost = {READ}"}, True),
        ({"create": "cost = int(os.environ['CO' + 'st'.upper()])"}, True),
        ({"told": "from reader import COST as cost"}, True),
        ({"told": "cost = int(os.environ['COST'])"}, True),
        ({"top": "NAME = 'COST'", "told": "cost = int(os.environ[NAME])"}, True),
        ({"top": f"import numba\nC = ({READ},)\n{JITTED}", "learn": "jitted()"}, True),
        ({"told": "import polars; cost = polars.read_csv(HERE / 'cost.csv').item()"}, True),
        ({"told": f"cost = {READ}"}, False),
        ({"told": "cost = importlib.import_module('helper').COST"}, False),
        ({"told": "cost = int(os.popen('cat conf/agent/cost.txt').read())"}, False),
        (
            {
                "top": f"import functools\nload = functools.cache(lambda: {READ})",
                "told": "cost = load()",
            },
            False,
        ),
    ],
)
def test_a_number_from_outside_the_code(run, monkeypatch, capsys, parts, cached):
    compiled_agent(**parts)
    for cost, is_new in (2, True), (3, True), (2, False):
        set_cost(cost, monkeypatch)
        before = cached_files()
        assert cost_of_a_step(run(*SMALL, "change=larger_reward", **MINE)) == cost
        assert (cached_files() != before) == (cached and is_new)
        assert ("not cached" in capsys.readouterr().err) != cached


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("COST = int(open('conf/agent/cost.txt').read())\ndef learn(s, step): return s.COST", ""),
        ("def learn(self, step, cost=reader.COST): return cost", "import reader"),
        ("def learn(self, step):\n    import reader\n    return reader.COST", ""),
        ("def learn(self, step): return int(np.loadtxt('conf/agent/cost.txt'))", ""),
        ("def learn(self, step): return cost()", "import reader\ncost = reader.COST.__int__"),
    ],
)
def test_a_plain_agents_number_from_outside(run, monkeypatch, body, top):
    plain_agent(body, top)
    for cost in 2, 3:
        set_cost(cost, monkeypatch)
        assert cost_of_a_step(run(*SMALL, **MINE)) == cost


@pytest.mark.parametrize(
    ("cost", "top"),
    [
        ("fetch('COST')", "from os import getenv as fetch"),
        ("variables['COST']", "from os import environ as variables"),
        ("globals()['_C']", "_C = C[0]"),
        ("sys.modules[__name__].C[0]", "import sys"),
        ("ONES.sum()", "ONES = np.ma.array([1, 1, 1], mask=[0, 0, C[0] == 2])"),
        ("Model().x", "import pydantic\nclass Model(pydantic.BaseModel): x: int = C[0]"),
        ("Model()._x", "import pydantic\nclass Model(pydantic.BaseModel): _x: int = C[0]"),
        ("f(0)", "f = np.frompyfunc(lambda x: C[0], 1, 1)"),
        (
            "f(0)",
            "import functools\nf = functools.singledispatch(id)\nf.register(int, lambda x: C[0])",
        ),
        ("jitted()", f"import numba\n{JITTED}\njitted()"),
    ],
)
def test_a_number_that_is_hard_to_find(run, monkeypatch, cost, top):
    read = "C = (int(open('conf/agent/cost.txt').read()),)"
    plain_agent(f"def learn(self, step): return int({cost})", f"{read}\n{top}")
    for number in 2, 3:
        set_cost(number, monkeypatch)
        assert cost_of_a_step(run(*SMALL, **MINE)) == number


def test_a_variable_that_the_code_does_not_name_changes_no_key(monkeypatch):
    plain_agent("def learn(self, _): return int(environ['COST'])", "from os import environ")
    before = api.plan(*SMALL, **MINE).cells[0].key
    for name in "SLURM_JOB_ID", "_":
        monkeypatch.setenv(name, "7")
    assert api.plan(*SMALL, **MINE).cells[0].key == before


def test_two_files_that_swap_their_contents(run):
    body = """
    def __init__(self, task, rng, files):
        super().__init__(task, rng)
        self.file = files[0]
    def learn(self, step): return int(open(self.file).read())
    """
    plain_agent(body, options="files: [a.txt, b.txt]")
    for first, second in "23", "32":
        write("a.txt", first)
        write("b.txt", second)
        assert cost_of_a_step(run(*SMALL, **MINE)) == int(first)


def test_a_change_that_reads_a_file_as_it_chooses(run):
    write("conf/change/mine.yaml", "_target_: mine.Mine")
    source = """
from resweep import kit
from resweep.worlds.changes import ScaleRewards
class Mine(kit.Change):
    def choose(self, world, policy):
        return ScaleRewards(factor=int(open("factor.txt").read()) if policy(0) else 1)
"""
    write("conf/change/mine.py", source)
    for factor in 2, 3:
        write("factor.txt", str(factor))
        cell = "env=maze", "env.map=SG", "agent=dyna_q", "change=mine", "runs=1"
        assert run(*cell, config_dir="conf").curves["optimal_return"][-1] == factor


@pytest.mark.parametrize(
    "body",
    [
        "SEEN = []\ndef learn(self, step): self.SEEN.append(step)",
        "def __init__(self, task, rng): super().__init__(task, np.random.default_rng())",
        "import threading; lock = threading.Lock()",
    ],
)
def test_what_cannot_be_known_is_run_but_not_cached(run, capsys, body):
    plain_agent(body)
    assert len(run(*SMALL, **MINE).scores) == 6
    assert not cached_files() and capsys.readouterr().err.count("not cached") == 1


def test_writing_a_log_does_not_stop_caching(run):
    plain_agent("def begin(self, state): print(state, file=open('states.log', 'a'))")
    for _ in range(2):
        run(*SMALL, **MINE)
        assert len(Path("states.log").read_text().split()) == 3 * 12


def test_the_callers_own_import_is_left_alone_and_hides_no_edit(run, monkeypatch):
    plain_agent("def learn(self, step): return helper.COST", "import helper")
    monkeypatch.syspath_prepend("conf/agent")
    set_cost(2, monkeypatch)
    import helper

    set_cost(33, monkeypatch)
    assert cost_of_a_step(run(*SMALL, **MINE)) == 33
    assert os.sys.modules.pop("helper") is helper and helper.COST == 2


def test_the_module_beside_the_yaml_wins_over_another_of_its_name(run, monkeypatch):
    plain_agent("def learn(self, step): return 5")
    for other in "mine.py", "conf/mine.py":
        write(other, Path("conf/agent/mine.py").read_text().replace("return 5", "return 6"))
    monkeypatch.syspath_prepend(".")
    assert cost_of_a_step(run(*SMALL, **MINE)) == 5


def test_a_file_that_only_shares_an_options_word_changes_no_key():
    compiled = "from resweep.agents.dyna import DynaQ\nclass Mine(DynaQ): pass"
    write("conf/agent/mine.py", compiled)
    write("conf/agent/mine.yaml", "defaults: [dyna_q, _self_]\n_target_: mine.Mine")

    def keys():
        return [c.key for c in api.plan(*SMALL, "agent=dyna_q,mine", config_dir="conf").cells]

    before = keys()
    write("latest", "unrelated")
    assert keys() == before


@pytest.mark.parametrize(
    "command",
    [
        "tune agent.alpha=0.5,1 env=maze env.map=SG agent=dyna_q",
        "figures sutton_8_4 env.horizon=5",
    ],
)
def test_no_command_uses_the_cache_uncompiled(monkeypatch, command):
    words = [*command.split(), "runs=1", "schedule.before=2", "schedule.after=2", "plot=false"]
    assert main(words) == 0
    kept, read, read_bytes = cached_files(), [], Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda file: read.append(file) or read_bytes(file))
    assert main([*words, "compile=false"]) == 0
    assert kept and cached_files() == kept
    assert not {file.absolute() for file in kept} & set(read)


def test_the_global_generators_are_seeded_for_each_run_and_left_as_they_were(run):
    import numpy as np

    compiled_agent(top="import random", create="cost = np.random.randint(99) + random.randrange(9)")
    state = np.random.get_state()[1].tolist()
    one, two = (run(*SMALL, **MINE, cache_dir=f"c{n}", workers=n).curves for n in (1, 2))
    assert one.equals(two) and np.random.get_state()[1].tolist() == state
    costs = one.group_by("run").agg(cost=pl.last("backups") / pl.last("steps"))["cost"]
    assert costs.n_unique() == 3


def test_compiled_code_may_not_use_the_global_generators(run):
    compiled_agent(learn="np.random.randint(9)")
    with pytest.raises(UserError, match=r"draws from np\.random"):
        run(*SMALL, **MINE)


def test_a_damaged_file_of_numbas_is_compiled_again(cli):
    script = (
        "import resweep; print(resweep.optimal_return(resweep.world('env=maze','env.map=S.G')))"
    )
    command, environment = [os.sys.executable, "-c", script], {"NUMBA_CACHE_DIR": "numba"}

    def compiles():
        import subprocess

        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        assert done.stdout == "0.95\n", done.stderr
        return "Compiling" in done.stderr

    assert compiles()
    for kind in "nbi", "nbc":
        (file,) = Path("numba").rglob(f"*.{kind}")
        file.write_bytes(b"")
        assert compiles()
    assert not compiles()


def test_a_world_that_changes_under_a_command_is_not_run():
    from resweep.experiment.built_worlds import forget_built_worlds
    from resweep.studies.execute import execute

    source = """
from resweep import kit
class Mine(kit.Env):
    def build(self):
        return kit.World.from_outcomes([[[(1, 0, float(open("r.txt").read()), True)]]], 0, 1)
"""
    write("conf/env/mine.py", source)
    write("conf/env/mine.yaml", "_target_: mine.Mine")
    write("r.txt", "1")
    plan = api.plan("env=mine", "agent=dyna_q", "runs=1", config_dir="conf")
    write("r.txt", "2")
    forget_built_worlds()
    with pytest.raises(resweep.UserError, match="not what it was when the command began"):
        execute(plan)


def test_the_checker_compiles_no_agent_if_told_not_to():
    compiled_agent(learn="int(json.dumps(1))")
    assert len(resweep.check(**MINE, compile=False)) == 3
    with pytest.raises(UserError, match="cannot be compiled"):
        resweep.check(**MINE)


def test_a_lazy_import_counts_by_what_it_brings(run):
    body = "def learn(self, step): return COST"
    plain_agent(body, top="lazy from costs import COST\n")
    for cost in 1, 2:
        write("conf/agent/costs.py", f"COST = {cost}\n")
        assert not api.plan(*SMALL, **MINE).cells[0].keys.doubt
        last = run(*SMALL, **MINE).curves[-1]
        assert last["backups"].item() == cost * last["steps"].item()


def test_compiled_code_may_use_lazy_imports_and_types_that_are_not_imported(run):
    write(
        "conf/agent/costs.py",
        "from resweep import kit\nlazy import math\n"
        "@kit.compiled\ndef root(x: Number) -> Number: return int(math.sqrt(x))\n",
    )
    compiled_agent(top="lazy from costs import root", learn="root(9)")
    assert cost_of_a_step(run(*SMALL, **MINE)) == 3
    assert cached_files()


@pytest.mark.parametrize(
    ("first", "second"), [("int | None", "float | None"), ("re.compile('a')", "re.compile('b')")]
)
def test_unions_and_patterns_count_by_value(first, second):
    keys = []
    for value in first, second, first:
        plain_agent("def learn(self, step): return len(str(HELD))", f"import re\nHELD = {value}")
        keys.append(api.plan(*SMALL, **MINE).cells[0].key)
    assert keys[0] == keys[2] != keys[1]
