from collections import Counter

import numpy as np
import polars as pl
import pytest

import resweep
from resweep import api
from resweep.agents.auto_transfer.memory import USES
from resweep.agents.era_transfer.settings import OFF
from resweep.config.composer import Composer
from resweep.config.planning import make_plan
from resweep.config.request import Request
from resweep.config.trees import leaves
from resweep.errors import UserError

PARTS = "benchmark_tuning", "benchmark_held_out", "families_tuning", "families_held_out"


def cases(experiment):
    return set(api.plan(f"experiment={experiment}", "agent=auto_transfer").settings.cases)


def test_the_parts_are_disjoint_and_make_the_whole():
    parts = {name: cases(name) for name in PARTS}
    whole = api.plan("experiment=benchmark", "agent=frozen").settings
    assert sorted(case for part in parts.values() for case in part) == sorted(whole.cases)
    assert {name: set(part) for name, part in whole.stats.parts.items()} == parts
    assert len(whole.cases) >= 40 and cases("ablation") == parts["benchmark_tuning"]


def test_the_search_sees_nothing_that_is_held_out():
    def worlds(experiment):
        cells = api.plan(f"experiment={experiment}", "agent=frozen").cells
        return {repr((cell.config["env"], cell.config["change"])) for cell in cells}

    assert worlds("benchmark_search") <= worlds("benchmark_tuning") | worlds("families_tuning")


def test_every_entrant_has_as_many_candidates_and_enters_with_two_of_them():
    def agents(experiment, **options):
        lines = f"experiment={experiment}", "env=bandit", "runs=1"
        cells = make_plan(Composer(), lines, **options).cells
        return [
            (cell.labels["agent"], repr(sorted(leaves(cell.config["agent"], "")))) for cell in cells
        ]

    candidates = set(agents("benchmark_entrants", searches=True))
    counts = Counter(name for name, _ in candidates)
    assert set(counts.values()) == {16}
    winners = agents("benchmark_rivals")
    assert set(winners) <= candidates
    assert Counter(name for name, _ in winners) == dict.fromkeys(counts, 2)
    field = Request(Composer(), ["experiment=benchmark"]).params["agent"].values
    assert set(counts) <= set(field)


def test_every_change_defeats_a_frozen_policy(run):
    agent = "agent=frozen", "agent.epsilon=0.7", "agent.planning_steps=50"
    halves = (run(f"experiment={half}", *agent, runs=2).scores for half in PARTS[:2])
    scores = pl.concat(half.select("case", "change", "phase", "scaled_regret") for half in halves)
    changed = scores.filter(pl.col("phase") == 1, pl.col("change") != "none")
    regret = dict(changed.group_by("case").agg(pl.col("scaled_regret").mean()).iter_rows())
    assert regret.pop("paper") < 0.1  # only a new destination calls for new behaviour
    assert min(regret.values()) > 0.2


@pytest.mark.parametrize(("name", "parts"), [("ablation", USES.names), ("era_ablation", OFF)])
def test_an_ablation_switches_off_every_part(name, parts):
    switched = {tuple(cell.agent.without) for cell in api.plan(f"experiment={name}").cells}
    assert switched == {(), *((part,) for part in parts)}


def test_a_random_maze_is_fixed_by_its_number_and_can_be_solved():
    def maze(layout, redrawn=0):
        return resweep.world("env=random_maze", env={"layout": layout, "redrawn": redrawn})

    assert maze(1).digest() == maze(1).digest() != maze(2).digest()
    assert 0.5 < np.mean(maze(1).next == maze(1, 0.3).next) < 1
    assert all(api.optimal_return(maze(layout, 0.5)) > 0 for layout in range(10))


def test_a_random_maze_without_walls_is_crossed_directly():
    world = resweep.world("env=random_maze", "env.walls=0", "env.size=4")
    assert api.optimal_return(world) == pytest.approx(0.95**5)


def test_too_many_walls_are_refused(monkeypatch):
    monkeypatch.setattr("resweep.worlds.random_maze.ATTEMPTS", 1)
    with pytest.raises(UserError, match=r"Lower env\.walls"):
        resweep.world("env=random_maze", "env.walls=0.4", "env.size=100")
