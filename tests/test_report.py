"""report.html in a real browser, and the other things made from finished folders."""

import json
import os
import shutil
from pathlib import Path

import polars as pl
import pytest
from helpers import TINY, write
from made_up import results, with_losses
from playwright.sync_api import sync_playwright

import resweep
from resweep import UserError
from resweep.analysis.latex import Grid, tabular
from resweep.analysis.tables import render

HOSTILE = "=1+1 <img src=x onerror=alert(1)> $\\frac{$ & |"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program and not os.environ.get("CI"):
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Open a report offline. Afterwards, it must have asked for nothing and raised nothing."""
    page, trouble = browser.new_context(offline=True).new_page(), []
    page.on("request", lambda r: r.url.endswith("report.html") or trouble.append(r.url))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))

    def go(folder):
        page.goto(Path(folder, "report.html").absolute().as_uri())
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        return page

    yield go
    assert trouble == []


def test_two_cells(cli, visit):
    sweep = "env=blocking_maze", "change=move_walls", "agent=dyna_q,dyna_q_plus", "runs=40"
    cli("-m", *sweep, "hydra.sweep.dir=out")
    page = visit("out")
    assert page.inner_text(".verdict").startswith("dyna_q_plus is best, ahead of dyna_q")
    assert page.locator("polyline.curve").count() == 8  # two agents, two phases, two charts
    assert page.locator("figcaption").all_inner_texts() == ["before", "after: move_walls"]
    assert page.inner_text(".command").startswith("resweep -m env=blocking_maze")
    page.click("text=Config")
    assert ".########" in page.inner_text(".card pre")


def test_a_timeline_and_rankings_that_disagree(run, visit):
    switch = "change=switch", "change.among=[none,move_walls]", "change.every=300"
    agents = "env=blocking_maze", "agent=dyna_q", "agent.epsilon=0.3,1", "schedule.after=30000"
    resweep.save(run(*switch, *agents, "eval.every=50", runs=4), "out")
    page = visit("out")
    assert page.locator(".chart").count() == 3 and page.locator(".strip").count() == 4
    assert page.locator("figcaption").all_inner_texts()[1] == "world 1: move_walls"
    assert "epsilon=0.3 earns more in training" in page.inner_text(".disagreement")
    assert {file.stem for file in Path("out").glob("*.pdf")} == {
        "curves",
        "online_regret",
        "aligned",
    }


@pytest.mark.parametrize(
    ("env", "titles"),
    [
        ("dyna_maze", ["a", "b"]),
        ("cliff", ["a: Dyna maze", "b: Cliff"]),
    ],
)
def test_cases_that_share_all_else_are_titled_by_name(run, env, titles):
    cases = f"{{a: {{env: dyna_maze}}, b: {{env: {env}, agent.alpha: 0.3}}}}"
    write("study.yaml", f"defaults: [{{override /agent: dyna_q}}]\nruns: 1\ncases: {cases}")
    plot = run("study.yaml", "schedule.before=2", "schedule.after=2").plot()
    assert list(plot.data["setting"].cat.categories) == titles


def test_five_hundred_cells(run, visit):
    resweep.save(run(*TINY, "agent=dyna_q,old_model", "seed=range(250)"), "out")
    page = visit("out")
    assert page.locator(".card:visible").count() == 250
    page.fill("#filter", "maze SEED=137")
    assert page.locator(".card:visible h3").all_inner_texts() == ["dyna_maze, none, seed=137"]
    assert Path("out/report.html").stat().st_size < 3e6


def test_users_text_stays_text(run, visit):
    study = {"cases": {HOSTILE: {"seed": 1}, "b": {"seed": 2}}, "figure": {"title": HOSTILE}}
    write("study.yaml", json.dumps(study))
    write("agent/-$x$.yaml", "defaults: [dyna_q]")
    resweep.save(run("study.yaml", *TINY, "agent='-$x$',old_model"), "out")
    page = visit("out")
    assert page.inner_text("h1") == HOSTILE and HOSTILE in page.inner_text("h3")
    assert page.locator("img").count() == 0
    first = pl.read_csv("out/summary.csv").row(0, named=True)
    assert (first["case"], first["agent"]) == (f"'{HOSTILE}", "'-$x$")
    assert pl.read_parquet("out/curves.parquet")["case"][0] == HOSTILE


def test_tables_escape_their_cells():
    table = pl.DataFrame({"a_b": ["[x|<y> 5% & $"]})
    assert r"[x\|\<y\> 5% \& \$" in render(table, "markdown")
    latex = tabular(Grid(table.columns, table.rows(), ()))
    assert r"a\_b" in latex and r"{}[x" in latex and r"5\% \& \$" in latex


def test_redrawing_merging_and_exporting_train_nothing(cli, run):
    for folder, cell in ("a", ["agent=dyna_q"]), ("b", ["agent=dyna_q,frozen", "agent.alpha=1"]):
        resweep.save(run(*TINY, *cell, plot=False), folder)
    shutil.rmtree("outputs")
    cli("report", "a")
    cli("report", "a", "b", "a", "--out", "both")
    assert Path("a/report.html").exists() and Path("both/report.html").exists()
    merged = pl.read_csv("both/summary.csv").select("agent", "agent.alpha").rows()
    assert merged == [("dyna_q", 0.1), ("dyna_q", 1), ("frozen", 1)]
    assert cli("report", "both", "--table", "latex").stdout.startswith("\\begin{tabular}")
    assert cli("report", "both", "--table", "markdown", "--ranking").stdout.count("|\n") == 5
    assert not Path("outputs").exists()


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("manifest.json", lambda b: b.replace(b'version": 2', b'version": 3'), "format version 3"),
        ("manifest.json", lambda b: b[:50], "damaged"),
        ("curves.parquet", lambda b: b[:50], "damaged"),
    ],
)
def test_a_folder_that_cannot_be_read(run, file, spoil, message):
    resweep.save(run(*TINY, plot=False), "out")
    Path("out", file).write_bytes(spoil(Path("out", file).read_bytes()))
    with pytest.raises(UserError, match=message):
        resweep.load("out")


def test_a_breakdown_and_picking_out_a_line(visit):
    cells = [
        with_losses(agent, [loss, loss + 2], case=case, change=change)
        for case in (HOSTILE, "b")
        for change in ("none", "drift")
        for agent, loss in (("good", 9), ("bad", 39))
    ]
    stats = {"parts": {"first": ["=*"]}, "by": ["case", "change"]}
    resweep.save(results(*cells, stats=stats, plot=True), "out")
    page = visit("out")
    first = page.locator(".part .heat").first
    assert first.locator("thead th").all_inner_texts() == ["by case", "mean", "ratio", HOSTILE]
    assert first.locator("td").all_inner_texts()[1].startswith("0.25\n[")
    assert Path("out/breakdown_first.pdf").exists() and page.locator("img").count() == 0
    page.click(".legend >> text=bad")
    opacities = page.locator(".chart").first.locator(".curve")
    assert opacities.evaluate_all("all => all.map(e => getComputedStyle(e).opacity)") == [
        "0.12",
        "1",
    ]
