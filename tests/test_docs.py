"""The docs against the product. The tutorial runs on a built wheel, in a folder of its own."""

import os
import re
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, write

from resweep import api
from resweep.cli.arguments import parse
from resweep.config.composer import Composer
from resweep.config.planning import make_plan
from resweep.config.reference import reference

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def save_files(page):
    """Do what "Save this as" says."""
    pattern = r"[Ss]ave this as\s+`(.*?)`.*?```\w+\n(.*?)```"
    for name, text in re.findall(pattern, page.read_text(), re.DOTALL):
        write(name, text)


def test_the_tutorial_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist"]
    subprocess.run(build, cwd=ROOT, check=True)
    with zipfile.ZipFile(next((tmp_path / "dist").glob("*.whl"))) as wheel:
        wheel.extractall("site-packages")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(tmp_path / "site-packages")}
    page = ROOT / "docs/tutorial.md"
    save_files(page)
    where = "python -c 'import resweep.paths as p; print(p.BUILT_IN)'\n"
    script = where + "".join(blocks(page, "sh"))
    printed = subprocess.check_output(["bash", "-ec", script], env=environment, text=True)
    assert printed.startswith(str(tmp_path / "site-packages/resweep/conf"))
    assert (
        "<b>step_transfer</b> is best, ahead of q_learning" in Path("mine/report.html").read_text()
    )
    assert Path("why/adaptation.gif").exists() and r"q\_learning" in printed
    for name in "agent/plain_q.py", "agent/q_learning.py":
        assert Path("conf", name).read_text() == (EXAMPLES / name).read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_commands_are_valid_and_python_runs(page):
    save_files(page)
    Path("examples").symlink_to(EXAMPLES)
    script = "".join(blocks(page, "sh")).replace("\\\n", " ").replace("python run.py", "resweep")
    for line in re.findall(r"(?m)^resweep (.*)", script):
        if "--help" not in line:
            options = parse(shlex.split(line, comments=True))
            if options.command in ("experiment", "tune", "check"):
                request = Composer.for_arguments(options.overrides, options.config_dir)
                assert make_plan(*request, launched=options.command != "check").cells
    for code in blocks(page, "python"):
        exec(code, {})


def test_the_yaml_on_the_worlds_page():
    save_files(ROOT / "docs/worlds.md")
    assert api.world("env=canyon", config_dir="conf").n_states == 21
    plan = api.plan("env=blocking_maze", "change=there_and_back", config_dir="conf")
    assert len(plan.cells[0].phases) == 4


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_config_reference_is_current():
    assert (ROOT / "docs/config.md").read_text() == reference(), "run `make docs`"
