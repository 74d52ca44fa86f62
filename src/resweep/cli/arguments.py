"""The command line's grammar and its help."""

import argparse
import shlex
import sys
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn
lazy from importlib.metadata import version

from resweep.errors import UserError, choices
from resweep.paths import BUILT_IN

COMMANDS = {
    "figures": "redraw the paper and the book",
    "assumptions": "retest the paper's claims",
    "benchmark": "rank agents; add agent=yours",
    "tune": "choose options on other seeds",
    "report": "redraw, merge, export tables",
    "rerun": "run a folder's manifest again",
    "replay": "look inside one run",
    "check": "test your agent or world",
    "cache": "show its size, or --clear it",
}
NEEDS = {"resolve": "cfg", "ranking": "table", "breakdown": "table"}
HELP = """\
usage:  resweep [COMMAND] [-m] [-cd FOLDER] [STUDY.yaml] [key=value ...]
as in:  resweep -m env=diagonal change=broken_action agent=old_model,dyna_q
{groups}
keys    runs seed workers plot cache_dir compile schedule.before/after/unit
        eval.every hydra.run.dir, and env.* change.* agent.* (see --cfg job)
-m sweeps a,b,c   -cd adds your configs   -sc install=bash prints completion
{commands}"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. See `{self.prog} --help`.")


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    first = arguments[0] if arguments else "="
    command = first if first in COMMANDS else "experiment"
    if command == "experiment" and first.replace("_", "").isalpha():
        raise UserError(
            f"there is no command {first}, nor is it key=value. {choices(first, COMMANDS)} "
            "An experiment needs no command: `resweep env=dyna_maze agent=dyna_q`, with no spaces "
            "around =. See `resweep --help`."
        )
    options = _parser(command).parse_intermixed_args(arguments[command != "experiment" :])
    options.command, options.line = command, shlex.join(["resweep", *arguments])
    if getattr(options, "help", False):
        print(general_help([Path(folder) for folder in options.config_dir]))
        sys.exit(0)
    for flag, needed in NEEDS.items():
        if getattr(options, flag, False) and not getattr(options, needed):
            raise UserError(f"--{flag} does nothing without --{needed}.")
    return options


def general_help(folders: list[Path]) -> str:
    groups = []
    for group in ("env", "change", "agent", "eval"):
        files = (
            file for folder in (BUILT_IN, *folders) for file in (folder / group).glob("*.yaml")
        )
        names = " ".join(sorted({file.stem for file in files}))
        groups.append(
            textwrap.fill(names, 80, initial_indent=f"{group}=".ljust(8), subsequent_indent=" " * 8)
        )
    texts = ["Commands, each with its own --help:", *(f"{k}: {v}" for k, v in COMMANDS.items())]
    cells = [text.ljust(41) for text in texts]
    rows = ("".join(cells[i : i + 2]).rstrip() for i in range(0, len(cells), 2))
    return HELP.format(groups="\n".join(groups), commands="\n".join(rows))


def _parser(command: str) -> argparse.ArgumentParser:
    own = command != "experiment"
    parser = _Parser(
        prog=f"resweep {command}" if own else "resweep",
        description=COMMANDS.get(command),
        add_help=own,
        allow_abbrev=False,
    )
    add = parser.add_argument
    if command == "report":
        add(
            "folders", nargs="+", help="finished folders, to merge; and keys such as figure.width=3"
        )
        add("--out", type=Path, help="where to write; one folder is redrawn in place by default")
        add("--table", choices=["markdown", "latex"], help="print the summary in this form instead")
        either = parser.add_mutually_exclusive_group().add_argument
        either("--ranking", action="store_true", help="with --table: print the ranking")
        either("--breakdown", action="store_true", help="with --table: print the breakdown")
        return parser
    if command in ("rerun", "replay"):
        add("folder", type=Path, help="a finished folder")
    what = {
        "replay": "labels that pick one cell, such as agent=old_model",
        "rerun": "other settings, such as workers=4 or hydra.run.dir=again",
        "figures": "overrides such as seed=1, and the names of figures if not all",
        "cache": "cache_dir=FOLDER, if it is not the usual one",
    }
    add(
        "overrides",
        nargs="*",
        metavar="key=value",
        help=what.get(command, "overrides, as for a run"),
    )
    add("-cd", "--config-dir", action="append", default=[], metavar="FOLDER", help="your configs")
    parser.set_defaults(config_name="config")
    if command not in ("check", "replay", "rerun"):
        add("-cn", "--config-name", help=argparse.SUPPRESS)
    if command not in ("cache", "replay", "rerun"):
        add("-m", "--multirun", action="store_true", default=own, help=argparse.SUPPRESS)
    if command == "experiment":
        add("-h", "--help", action="store_true")
        add("-c", "--cfg", choices=["job", "hydra"])
        add("--resolve", action="store_true")
        add("-sc", "--shell-completion", metavar="install=bash")
        add("--version", action=_Version, nargs=0)
    if command in ("figures", "assumptions"):
        add("--out", type=Path, default=Path("outputs", command), help="default: %(default)s")
    if command == "cache":
        add("--clear", action="store_true", help="remove every finished run")
    if command == "replay":
        add("--run", type=int, default=0, help="which run; default: 0")
        add("--phase", type=int, help="default: the first after a change")
        add(
            "--at", type=_numbers, metavar="0,5,200", help="episodes or steps of that phase to show"
        )
        add("--out", type=Path, help="default: a new folder inside the results")
    return parser


class _Version(argparse.Action):
    def __call__(self, *_: object, **__: object) -> None:
        print(f"resweep {version('resweep')}")
        sys.exit(0)


def _numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError("takes whole numbers, such as 0,5,200") from None
