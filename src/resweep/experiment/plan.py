"""A plan: the checked cells of an experiment, with its settings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from resweep.errors import UserError, describe
from resweep.experiment.cell import Cell, Config, Labels, name_of
from resweep.experiment.phases import MisfitError
from resweep.experiment.plugins import searching
from resweep.experiment.settings import Settings
from resweep.experiment.stage import stage_of

MAX_CELLS = 20_000
MAX_ROWS = 50_000_000
MAX_WORK = 10**14


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    settings: Settings
    code_folders: list[str]
    """Where users' Python files are looked for."""
    command: str
    name: str | None = None
    """The experiment file's name, if there is one."""

    def check_size(self) -> None:
        """Refuse results that would not fit in memory."""
        check_rows(sum(cell.runs * cell.n_checkpoints for cell in self.cells))


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(
            f"the results would have at least {rows:,} rows; the limit is {MAX_ROWS:,}. "
            "Raise eval.every, or lower runs, the schedule or the number of cells."
        )


def make_cells(configs: Iterable[tuple[Labels, Config]], code_folders: list[str]) -> list[Cell]:
    """Check every cell. The first fault is raised, naming its cell if there are several."""
    entries, cells = list(configs), []
    stage_of.cache_clear()  # files and code may have been edited since worlds were last built
    with searching(code_folders):
        for labels, config in entries:
            try:
                cells.append(Cell(labels, config))
                _check_work(cells[-1])
            except Exception as error:
                where = f"in the cell {name_of(labels)}: " if len(entries) > 1 else ""
                fault = UserError(where + describe(error))
                raise fault from (error if isinstance(error, MisfitError) else None)
    return cells


def _check_work(cell: Cell) -> None:
    length = sum(phase.length for phase in cell.phases)
    backups = cell.agent.backups_per_step
    work = cell.runs * (length * backups + cell.n_checkpoints * cell.protocol.eval.sampled)
    if work > MAX_WORK:
        raise UserError(
            f"runs, the schedule and planning ask for at least {work:,} steps and backups, "
            f"days of work; the limit for a cell is {MAX_WORK:,}."
        )


def as_yaml(config: Any) -> str:
    return yaml.dump(config, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(getattr(yaml, "CSafeDumper", yaml.SafeDumper)):  # type: ignore[misc]
    """Writes a map as a block, a row a line."""


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, style="|" if "\n" in text else None
    ),
)
