"""The grids that agents bring to `tune`, and the study that it writes."""

from pathlib import Path

import pytest
import yaml
from helpers import ROOT, TINY

from resweep import api
from resweep.cli import main
from resweep.config.composer import Composer
from resweep.config.planning import make_plan
from resweep.experiment.cell import label_of


@pytest.mark.parametrize("name", sorted(file.stem for file in ROOT.glob("conf/agent/*.yaml")))
def test_every_combination_is_a_valid_agent_of_its_own(name):
    composer, lines = Composer.for_arguments([*TINY, f"agent={name}"], [])
    cells = make_plan(composer, lines, searches=True).cells
    space = composer.merge({"agent": name}).tree["agent"].get("_search_") or {}
    assert len({cell.key for cell in cells}) == len(cells)
    for option, values in space.items():
        tried = {cell.labels.get(f"agent.{option}") for cell in cells}
        assert not values or tried == set(map(label_of, values))


def test_another_inner_agent_is_not_given_the_usual_ones_options():
    request = Composer.for_arguments([*TINY, "agent=detect_restart", "agent.inner=dyna_q"], [])
    cells = make_plan(*request, searches=True).cells
    assert len(cells) == len({cell.agent.hazard for cell in cells}) > 1


@pytest.mark.parametrize("inner", ["optimistic_q", "optimistic_q,dyna_q"])
def test_a_tuned_inner_agent_still_follows_the_world(inner):
    grid = "agent=detect_restart", f"agent.inner={inner}", "agent.inner.alpha=0.3,0.7"
    brief = "env=maze", "env.map=SG", "schedule.before=2", "schedule.after=2", "runs=2"
    assert main(["tune", *grid, *brief, "compile=false", "plot=false", "hydra.sweep.dir=out"]) == 0
    settings = yaml.safe_load(Path("out/tuned.yaml").read_text())["agent_settings"]
    chosen = settings["detect_restart"]["inner"]
    assert chosen.keys() == {"name", "alpha"} and chosen["name"] in inner.split(",")
    agent = api.plan("out/tuned.yaml", "agent=detect_restart", "env=gym").cells[0].agent.inner
    assert (agent.alpha, agent.gamma) == (chosen["alpha"], 0.99)
