"""The Python API: the command line's code and cache, with frames and figures as the result."""

import shlex
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from resweep.config.composer import Composer
from resweep.config.keywords import as_override, axes_of_keywords
from resweep.config.planning import make_plan
from resweep.errors import UserError
from resweep.experiment.plan import Plan
from resweep.worlds.world import World
lazy from resweep.analysis.exports import export
lazy from resweep.analysis.merge import read_folders
lazy from resweep.analysis.results import Results
lazy from resweep.engine.solver import solution
lazy from resweep.studies.execute import execute
lazy from resweep.studies.saving import save_in

Folders = str | Path | Sequence[str | Path]


def run(*overrides: str, config_dir: Folders = (), **options: Any) -> Results:
    """Run an experiment: `run("agent=old_model,step_transfer", env="cycle", runs=20)`.

    Each override is read as on the command line, where it may sweep or name a study's YAML file.
    Keywords are single Python values; a mapping sets a group's options, as in `agent={"alpha": 1}`.
    `agent`, `env` and `change` take objects as well as names, and the first two a list to sweep.
    Only the cache is written. If a cell fails, the error's `results` holds the other cells.
    """
    results = execute(_plan(overrides, config_dir, options, keeps_rows=True))
    for name, why in results.failures.items():
        raise CellsFailedError(f"{len(results.failures)} cell(s) failed. {name}: {why}", results)
    return results


def world(*overrides: str, phase: int = 0, config_dir: Folders = (), **options: Any) -> World:
    """Build a world: `world("env=blocking_maze", "change=move_walls", phase=1)`.

    It is the one that the phase begins in. A change that looks at the policy sees
    one that always takes action 0.
    """
    cells = plan(*overrides, config_dir=config_dir, **options).cells
    if len(cells) > 1:
        raise UserError(f"world() takes one cell, not {len(cells)}. Give each key one value.")
    if phase not in (phases := range(len(cells[0].phases))):
        raise UserError(f"world() takes a phase from 0 to {phases[-1]}, not {phase!r}.")
    return cells[0].worlds.courses[phase].world(int(cells[0].first_stays(phase)[0].table))


def optimal_return(world: World) -> float:
    """The best expected return within the world's horizon."""
    _check_kind(world, World, "optimal_return()")
    return float(solution(world.checked().table()).optimal_return)


def load(*folders: str | Path) -> Results:
    """Read a finished folder, or merge several."""
    _check_separate(folders, str | PathLike, "folder")
    return read_folders([Path(folder) for folder in folders])


def save(results: Results, folder: str | Path) -> None:
    """Write the folder that the command line would, report and all."""
    _check_kind(results, Results, "save()")
    _check_separate([folder], str | PathLike, "folder")
    save_in(results, Path(folder))


def table(results: Results, kind: str = "summary", style: str = "latex", **keys: Any) -> str:
    """The `summary`, `ranking` or `breakdown`, as `latex` or `markdown`.

    Keywords replace `table`'s keys, and `names` adds to the study's.
    """
    _check_kind(results, Results, "table()")
    return export(results.styled(names=keys.pop("names", {}), table=keys), style, kind)


def plan(*overrides: str, config_dir: Folders = (), **options: Any) -> Plan:
    """Compose and check every cell, and run nothing."""
    return _plan(overrides, config_dir, options, keeps_rows=False)


def _plan(
    overrides: Sequence[str], config_dir: Folders, options: dict[str, Any], *, keeps_rows: bool
) -> Plan:
    _check_separate(overrides, str | PathLike, "override")
    overrides = [str(each) for each in overrides]
    folders = [config_dir] if isinstance(config_dir, str | Path) else list(config_dir or ())
    composer, lines = Composer.for_arguments(overrides, folders)
    extra = axes_of_keywords(options, lines)
    words = [*overrides, *(as_override(key, axis) for key, axis in extra.items())]
    flags = [word for folder in folders for word in ("--config-dir", str(folder))]
    command = shlex.join(["resweep", "-m", *flags, *words])
    return make_plan(composer, lines, command=command, extra=extra, keeps_rows=keeps_rows)


def _check_kind(value: object, kind: type, function: str) -> None:
    if not isinstance(value, kind):
        source = "world()" if kind is World else "run() or load()"
        raise UserError(
            f"{function} first takes a {kind.__name__}, as {source} gives; "
            f"not {type(value).__name__}."
        )


def _check_separate(arguments: Sequence[object], kinds: Any, what: str) -> None:
    for each in arguments:
        if not isinstance(each, kinds):
            hint = "Unpack a list with *." if isinstance(each, list | tuple) else ""
            raise UserError(f"each {what} must be text, not {type(each).__name__}. {hint}".strip())


class CellsFailedError(UserError):
    def __init__(self, message: str, results: Results) -> None:
        super().__init__(message)
        self.results = results
