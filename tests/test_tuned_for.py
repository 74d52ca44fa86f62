"""An agent with one setting for each ranking is still one competitor."""

from pathlib import Path

import pytest
from helpers import write

import resweep
from resweep import UserError, api
from resweep.experiment.blocks import missing_blocks
from resweep.experiment.store import Store

WORLD = ("env=blocking_maze", "change=move_walls", "schedule.after=600", "runs=3", "workers=1")
STUDY = """
hydra: {sweeper: {params: {agent: "dyna_q,dyna_q_plus"}}}
agent_settings: {dyna_q: {alpha: 0.7, epsilon: 0.2}}
tuned_for:
  online: {dyna_q: {epsilon: 0.05}}
  greedy: {dyna_q: {epsilon: 0.9}}
claims:
  - {claim: a, value: {where: {agent: dyna_q}, of: scaled_online_regret}, above: 0}
  - {claim: b, value: {where: {tuned_for: greedy}, of: scaled_online_regret}, above: 0}
"""


@pytest.fixture(autouse=True)
def study(in_a_new_folder):
    write("study.yaml", STUDY)


def epsilons(*overrides):
    cells = api.plan("study.yaml", *WORLD, *overrides).cells
    return [(cell.labels.get("tuned_for"), cell.config["agent"]["epsilon"]) for cell in cells]


def test_each_ranking_reads_its_own_cells(run):
    both = run("study.yaml", *WORLD)
    row = both.ranking.filter(competitor="dyna_q").row(0, named=True)
    alone = {
        name: run(*WORLD, "agent=dyna_q", "agent.alpha=0.7", f"agent.epsilon={epsilon}").ranking
        for name, epsilon in (("online", 0.05), ("greedy", 0.9))
    }
    assert len(both.ranking) == 2 and both.ranking["settings_left_out"].sum() == 0
    for name, other in ("online", "greedy"), ("greedy", "online"):
        column = f"{name}_mean"
        assert row[column] == alone[name][column][0] != alone[other][column][0]
    online = [alone[name]["online_mean"][0] for name in ("online", "greedy")]
    assert both.claims["value"].to_list() == pytest.approx(online)
    assert both.summary["tuned_for"].to_list() == ["greedy", "online", None]
    assert set(both.panels().points["cell"]) == {0, 2}
    assert set(both.panels(y="online_regret").points["cell"]) == {1, 2}
    assert set(both.plot(y="training_reward").data["cell"]) == {1, 2}


@pytest.mark.parametrize(
    ("overrides", "greedy", "online"),
    [
        ([], 0.9, 0.05),
        (["agent.epsilon=0.5"], 0.5, 0.5),
        (["agent_settings.dyna_q.epsilon=0.5"], 0.5, 0.5),
        (["tuned_for.online.dyna_q.epsilon=0.3", "agent_settings.dyna_q.epsilon=0.5"], 0.5, 0.3),
    ],
)
def test_the_command_line_wins(overrides, greedy, online):
    assert epsilons(*overrides)[:2] == [("greedy", greedy), ("online", online)]


def test_a_ranking_that_does_not_name_the_agent_gets_its_usual_options():
    write("study.yaml", STUDY.replace("  greedy: {dyna_q: {epsilon: 0.9}}\n", ""))
    assert epsilons() == [("greedy", 0.2), ("online", 0.05), (None, 0.1)]


def test_equal_settings_are_computed_once():
    plan = api.plan("study.yaml", *WORLD, "agent=dyna_q", "agent.epsilon=0.5")
    assert len(plan.cells) == 2
    assert sum(block.size for block in missing_blocks(plan.cells, Store(plan.settings))) == 3


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("tuned_for.onlin.dyna_q.alpha=1", "Did you mean online?"),
        ("tuned_for.online.dyna_q.alhpa=1", "tuned_for.online.dyna_q.alhpa. Did you mean alpha?"),
        ("tuned_for.online.dynaq.alpha=1", "Did you mean dyna_q?"),
        ("tuned_for.online.dyna_q=1", "tuned_for.online.dyna_q must hold"),
        ("tuned_for=online", "tuned_for must hold"),
    ],
)
def test_slips_are_refused(override, message):
    with pytest.raises(UserError, match=message):
        epsilons(override)


def test_merging_keeps_one_competitor(run):
    resweep.save(run("study.yaml", *WORLD, plot=False), "a")
    resweep.save(run("study.yaml", *WORLD, seed=1, plot=False), "b")
    resweep.save(run(*WORLD, "agent=dyna_q", "agent.alpha=0.7", plot=False), "untuned")
    ranking = resweep.load("a", "b").ranking
    assert sorted(ranking.select("competitor", "n_runs").rows()) == [
        ("dyna_q", 6),
        ("dyna_q_plus", 6),
    ]
    ranking = resweep.load("a", "untuned").ranking.drop_nulls(["greedy_mean", "online_mean"])
    assert {"dyna_q epsilon=0.9/0.05", "dyna_q epsilon=0.1"} < set(ranking["competitor"])


def test_rerun_replay_report_and_tune(cli):
    cli("study.yaml", *WORLD, "hydra.run.dir=a")
    assert "dyna_q (tuned for online)" in Path("a/report.html").read_text()
    cli("rerun", "a", "hydra.run.dir=b", "plot=false")
    assert Path("a/ranking.csv").read_text() == Path("b/ranking.csv").read_text()
    assert "tuned_for=online" in cli("replay", "a", "agent=dyna_q", status=2).stderr
    search = "agent=dyna_q", "agent.alpha=0.3,1", "stats.rank_by=online", "claims=[]"
    cli("tune", "study.yaml", *WORLD, *search, "plot=false", "hydra.run.dir=c")
    assert [cell.config["agent"]["epsilon"] for cell in resweep.load("c").manifest.cells] == [0.05]
