"""A plan: the checked cells of an experiment, with its settings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from resweep.errors import UserError, describe
from resweep.experiment.built_worlds import forget_built_worlds
from resweep.experiment.cell import Cell, Config, Labels, name_of
from resweep.experiment.identity import identity_of
from resweep.experiment.kernels import forget_loops
from resweep.experiment.modules import searching
from resweep.experiment.phases import MisfitError
from resweep.experiment.settings import Settings
from resweep.experiment.solved_stays import forget_solutions
from resweep.experiment.workload import MAX_CELL_ROWS, check_workload

MAX_CELLS = 50_000
MAX_ROWS = 50_000_000
MAX_RUNS = 10_000_000
"""The ranking holds one number for each run."""


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]
    settings: Settings
    code_folders: list[str]
    """Where users' Python files are looked for."""
    command: str
    name: str | None = None
    """The experiment file's name, if there is one."""

    def check_size(self, *, keeps_rows: bool = True) -> None:
        """Refuse results that are too large to analyse or, if its rows are kept, to write."""
        rows = [cell.runs * cell.n_checkpoints for cell in self.cells]
        if keeps_rows:
            check_rows(sum(rows))
        if max(rows) > MAX_CELL_ROWS:
            raise UserError(
                f"the cell {self.cells[rows.index(max(rows))].name} would have {max(rows):,} rows; "
                f"the limit for a cell is {MAX_CELL_ROWS:,}. "
                "Raise eval.every, or lower runs or the schedule."
            )
        if (runs := sum(cell.runs for cell in self.cells)) > MAX_RUNS:
            raise UserError(
                f"the cells have {runs:,} runs in all; the limit is {MAX_RUNS:,}. "
                "Lower runs, or the number of cells."
            )


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise UserError(
            f"the results would have at least {rows:,} rows; the limit is {MAX_ROWS:,}. "
            "Raise eval.every, or lower runs, the schedule or the number of cells."
        )


def make_cells(
    configs: Iterable[tuple[Labels, Config]], code_folders: list[str], *, afresh: bool = True
) -> list[Cell]:
    """Check every cell. The first fault is raised, naming its cell if there are several.

    Users' files are imported `afresh`, unless the caller has just done so.
    """
    entries, cells, by_setting = list(configs), [], dict[str, Cell]()
    for forget in forget_built_worlds, forget_solutions, identity_of.cache_clear, forget_loops:
        forget()  # files and code may have been edited since the last plan
    with searching(code_folders, afresh=afresh):
        for labels, config in entries:
            try:
                cells.append(Cell(labels, config, by_setting))
                check_workload(cells[-1])
            except Exception as error:
                where = f"in the cell {name_of(labels)}: " if len(entries) > 1 else ""
                fault = UserError(where + describe(error) + _whose_key(error, labels) * (not where))
                raise fault from (error if isinstance(error, MisfitError) else None)
    return cells


def _whose_key(error: Exception, labels: Labels) -> str:
    """An unknown key may be meant for another env, change or agent than the default one."""
    if found := re.match(r"unknown key (env|change|agent)\.\w+\. ", str(error)):
        return f" (That is for {found[1]}={labels[found[1]]}. Another {found[1]} has other keys.)"
    return ""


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
