"""No command removes or replaces a file of the user's, or one of its own inputs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import MINE, TINY, plain_agent, write

import resweep
from resweep import UserError
from resweep.cli import main
from resweep.files import claim, new_subfolder
from resweep.files.record import RECORD
from resweep.studies import execute, saving

SMALL = *TINY, "agent=dyna_q"
BARE = *SMALL, "plot=false"
TUNE = "tune", *TINY, "agent=dyna_q", "agent.alpha=0.5,1"
FIGURE = "figures", "sutton_8_2", "runs=2"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


def names(folder):
    return {file.name for file in Path(folder).iterdir()}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A folder of each kind, made once."""
    root = tmp_path_factory.mktemp("made")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        assert main([*TUNE, "hydra.sweep.dir=tuned"]) == 0
        assert main([*BARE, "seed=5", "hydra.run.dir=plain"]) == 0
        assert main(["replay", "plain", "--at", "0", "--out", "shown"]) == 0
        assert main([*FIGURE, "--out", "drawn"]) == 0
    shutil.rmtree(root / "outputs")
    return root


@pytest.fixture
def folders(made):
    shutil.copytree(made, ".", dirs_exist_ok=True)


@pytest.fixture
def refused(capsys):
    """The command gives one message, computes nothing and leaves every file as it was."""

    def check(*words, naming):
        before = contents(".")
        capsys.readouterr()
        assert main(words) == 2
        message = capsys.readouterr().err
        assert naming in message and message.count("\n") == 1, message
        assert contents(".") == before

    return check


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ((*SMALL, "hydra.run.dir=out"), "manifest.json"),
        ((*SMALL, "hydra.run.dir=out"), "summary.csv"),
        ((*SMALL, "hydra.run.dir=out"), "curves.png"),
        (("-m", *TINY, "agent=dyna_q,old_model", "hydra.sweep.dir=out"), "ranking.csv"),
        (("experiment=sutton_8_2", "hydra.sweep.dir=out"), "claims.csv"),
        ((*TUNE, "hydra.sweep.dir=out"), "tuned.yaml"),
        (("rerun", "plain", "hydra.run.dir=out"), "runs.parquet"),
        (("report", "plain", "--out", "out"), "report.html"),
        (("replay", "plain", "--out", "out"), "events.csv"),
        ((*FIGURE, "--out", "out"), "sutton_8_2.pdf"),
        (("assumptions", "runs=1", "--out", "out"), "claims.csv"),
        ((*SMALL, "hydra.run.dir=out"), RECORD),
    ],
)
def test_a_users_file_in_the_way_stops_every_command(folders, refused, words, name):
    write(f"out/{name}", '{"mine": 1}')
    refused(*words, naming=name)


def test_and_saving_from_python(run):
    write("out/summary.csv", "mine")
    with pytest.raises(UserError, match=r"summary\.csv"):
        resweep.save(run(*BARE), "out")
    assert contents("out") == {Path("summary.csv"): b"mine"}


def test_files_that_are_not_in_the_way_stay_through_later_commands():
    mine = {"report.html", "ranking.csv", "tuned.yaml", "claims.csv"}
    for name in mine:
        write(name, "mine")
    for seed in 1, 2:
        assert main([*BARE, f"seed={seed}", "hydra.run.dir=."]) == 0
    assert {Path(name).read_text() for name in mine} == {"mine"}


def test_an_edited_file_is_the_users(folders, refused):
    for name in "report.html", "tuned.yaml":
        write(f"tuned/{name}", Path("tuned", name).read_text() + "\n")
    refused("report", "tuned", naming="report.html")
    assert main([*BARE, "hydra.run.dir=tuned"]) == 0
    assert names("tuned") == names("plain") | {"report.html", "tuned.yaml"}


@pytest.mark.parametrize("target", ["../moved.csv", "../nowhere", ".."])
def test_a_link_is_the_users(folders, refused, target):
    Path("plain/summary.csv").rename("moved.csv")
    Path("plain/summary.csv").symlink_to(target)
    refused(*BARE, "hydra.run.dir=plain", naming="summary.csv")


def test_one_kind_of_output_does_not_replace_another(folders, refused):
    refused("assumptions", "runs=1", "--out", "drawn", naming="another command's figures")
    before = contents("shown")
    for _ in range(2):
        assert main([*BARE, "hydra.run.dir=shown"]) == 0
    assert names("shown") == {file.name for file in before} | names("plain")


@pytest.mark.parametrize("out", ["{}/tuned", "link", "plain/../tuned"])
def test_a_report_into_its_own_folder_only_redraws(folders, out):
    Path("link").symlink_to("tuned")
    before = contents("tuned")
    Path("tuned/curves.png").unlink()
    assert main(["report", "tuned", "--out", out.format(Path.cwd())]) == 0
    assert contents("tuned") == before


def test_saving_results_where_they_came_from_keeps_the_tuning(folders):
    before = names("tuned")
    resweep.save(resweep.load("tuned"), "tuned")
    assert names("tuned") == before


def test_saving_from_python_keeps_the_study_that_was_run(folders, run):
    resweep.save(run("tuned/tuned.yaml", *BARE), "tuned")
    assert names("tuned") == names("plain") | {"tuned.yaml"}


def test_saving_from_python_spares_a_file_that_an_option_names(folders, run):
    plain_agent("def __init__(self, task, rng, prior): super().__init__(task, rng)")
    results = run(*TINY, "agent.prior=plain/summary.csv", **MINE)
    with pytest.raises(UserError, match="an input"):
        resweep.save(results, "plain")


@pytest.mark.parametrize(
    "given",
    [["tuned/tuned.yaml"], ["best.yaml"], ["-cd", "conf", "experiment=best"]],
    ids=["study", "link", "config"],
)
def test_an_input_stays_when_the_results_around_it_are_replaced(folders, given):
    Path("conf/experiment").mkdir(parents=True)
    for link in "best.yaml", "conf/experiment/best.yaml":
        Path(link).symlink_to(Path("tuned/tuned.yaml").absolute())
    before = Path("tuned/tuned.yaml").read_bytes()
    assert main([*given, *BARE, "hydra.run.dir=tuned"]) == 0
    assert names("tuned") == names("plain") | {"tuned.yaml"}
    assert Path("tuned/tuned.yaml").read_bytes() == before


def test_an_input_is_not_written_over(folders, refused):
    refused("rerun", "plain", "hydra.run.dir=plain", naming="an input")
    refused("rerun", "plain/manifest.json", "hydra.run.dir=plain", naming="an input")
    refused("report", "plain", "tuned", "--out", "tuned", naming="an input")
    refused(*TUNE, "tuned/tuned.yaml", "hydra.sweep.dir=tuned", naming="an input")


def test_a_file_that_an_option_names_is_an_input(folders, refused):
    write("conf/env/paid.yaml", "defaults: [dyna_maze, _self_]\n_target_: paid.Paid\n")
    write("paid.py", "from resweep.worlds.maze import Maze\nclass Paid(Maze):\n    file: str\n")
    words = "-cd", "conf", *BARE[1:], "env=paid", "+env.file=plain/summary.csv"
    refused(*words, "hydra.run.dir=plain", naming="an input")


def test_replacing_other_results_is_said(folders, capsys):
    assert main(["report", "plain", "--out", "tuned"]) == 0
    assert "replace the earlier" in capsys.readouterr().err
    assert "tuning.csv" not in names("tuned")
    assert main(["report", "tuned"]) == 0
    assert not capsys.readouterr().err


def test_a_second_command_is_refused_until_the_first_is_gone(folders, refused):
    script = """from pathlib import Path; from resweep.files import claim
with claim(Path("new/out"), "results"): print(flush=True); input()"""
    Path("link").symlink_to("new/out")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as first:
        first.stdout.readline()
        refused(*BARE, "hydra.run.dir=new/out", naming="another command")
        refused("report", "plain", "--out", "link", naming="another command")
        first.kill()
    assert not Path("new").exists()
    assert main([*BARE, "hydra.run.dir=link"]) == 0
    assert names("new/out") == names("plain")


@pytest.mark.parametrize(
    ("meanwhile", "message"),
    [
        (lambda: write("out/summary.csv", "mine"), "summary.csv"),
        (lambda: shutil.copytree("plain", "out"), "another command"),  # as from another machine
    ],
)
def test_what_arrives_during_the_work_stays(folders, monkeypatch, capsys, meanwhile, message):
    gather, arrived = execute.gather, {}

    def late(*arguments):
        meanwhile()
        arrived.update(contents("out"))
        return gather(*arguments)

    monkeypatch.setattr(execute, "gather", late)
    assert main([*BARE, "hydra.run.dir=out"]) == 2
    assert message in capsys.readouterr().err and contents("out") == arrived


def test_a_failure_at_any_move_leaves_the_earlier_results(folders, monkeypatch, run):
    results, before, rename = run(*BARE), contents("tuned"), Path.rename
    for failing in range(len(names("tuned") - {"tuned.yaml"}) + len(names("plain"))):
        moves = iter(range(1000))

        def flaky(source, target, failing=failing, moves=moves):
            if next(moves) == failing:
                raise KeyboardInterrupt
            return rename(source, target)

        monkeypatch.setattr(Path, "rename", flaky)
        with pytest.raises(KeyboardInterrupt):
            resweep.save(results, "tuned")
        assert contents("tuned") == before


def test_a_failure_while_writing_makes_no_folder(monkeypatch):
    monkeypatch.setattr(saving, "write_tables", lambda *_: 1 / 0)
    assert main([*BARE, "hydra.run.dir=new/out"]) == 1
    assert names(".") == {"outputs"}


@pytest.mark.parametrize("out", ["file", "file/out", "loop", "x" * 300])
def test_a_place_that_cannot_be_written(refused, out):
    write("file", "mine")
    Path("loop").symlink_to("loop")
    refused(*BARE, f"hydra.run.dir={out}", naming="cannot write to")


def test_a_record_cannot_name_files_elsewhere(folders, refused):
    shutil.copy("plain/summary.csv", ".")
    write(f"plain/{RECORD}", Path("plain", RECORD).read_text().replace("summary", "../summary"))
    refused(*BARE, "hydra.run.dir=plain", naming=RECORD)


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_a_launchers_logs_go_to_a_new_folder(launcher):
    write("out/jobs/0/resweep.log", "mine")
    write("out/jobs-2", "mine")
    assert new_subfolder(Path("out"), "jobs").name == "jobs-3"
    assert main(["-m", *BARE, f"hydra/launcher={launcher}", "hydra.sweep.dir=out"]) == 0
    assert contents("out/jobs") == {Path("0/resweep.log"): b"mine"}
    assert Path("out/jobs-4/0").is_dir()


def test_clearing_the_cache_leaves_files_among_its_entries(run):
    run(*BARE)
    (cell,) = Path("outputs/cache/runs").iterdir()
    for name in "first.run", "notes.part":
        write(cell / name, "mine")
    assert main(["cache", "--clear"]) == 0
    assert names(cell) == {"first.run", "notes.part"}


# Folders with no record, as version 0.1.0 wrote them.


def unrecord(folder):
    Path(folder, RECORD).unlink()
    for file in Path(folder).iterdir():
        os.utime(file, (1e9, 1e9))


def can_replace(folder, kind, name):
    try:
        with claim(Path(folder), kind) as output:
            output.expect([name])
    except UserError:
        return False
    return True


@pytest.mark.parametrize(
    ("folder", "kind", "last"),
    [
        ("tuned", "results", {"manifest.json", "report.html"}),
        ("drawn", "figures", {"claims.csv"}),
        ("shown", "replay", {"replay.txt"}),
    ],
)
def test_with_no_record_untouched_files_are_still_ours(folders, folder, kind, last):
    unrecord(folder)
    for file in Path(folder).iterdir():
        ours = file.read_bytes()
        assert can_replace(folder, kind, file.name), file
        if file.name not in last:
            file.touch()
            assert not can_replace(folder, kind, file.name), file
        for content, verdict in (b"mine", False), (ours, True):
            file.write_bytes(content)
            os.utime(file, (1e9, 1e9))
            assert can_replace(folder, kind, file.name) == verdict, file


def test_with_no_record_and_no_times_edits_still_show(folders):
    edits = {
        "summary.csv": Path("tuned/summary.csv").read_text() + "looks odd\n",
        "tuned.yaml": "agent_settings:\n  dyna_q:\n    alpha: 0.7\n",
    }
    for name, text in edits.items():
        write(f"tuned/{name}", text)
    unrecord("tuned")
    assert not any(can_replace("tuned", "results", name) for name in edits)


def test_a_manifest_vouches_only_for_what_its_command_wrote(folders):
    added = {"tuned.yaml", "tuning.csv", "curves.png"}
    for name in added:
        shutil.copy(f"tuned/{name}", "plain")
    shutil.copy("drawn/claims.csv", "plain")
    unrecord("plain")
    assert main([*BARE, "hydra.run.dir=plain"]) == 0
    assert names("plain") >= added | {"claims.csv"}


def test_with_no_record_pictures_that_were_drawn_later_are_ours(folders):
    unrecord("plain")
    assert main(["report", "plain"]) == 0
    Path("plain", RECORD).unlink()
    assert main([*BARE, "hydra.run.dir=plain"]) == 0
    assert not names("plain") & {"report.html", "curves.png", "curves.pdf"}
