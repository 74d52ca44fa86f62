"""Blocks as plain data, which another process or another machine can rebuild."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from resweep.errors import UserError
from resweep.experiment.blocks import Block
from resweep.experiment.cell import Cell, Config, Labels
from resweep.experiment.plan import Plan, make_cells
from resweep.experiment.settings import Settings
from resweep.experiment.store import Store


class ChangedError(UserError):
    def __init__(self, *_: object) -> None:
        super().__init__("the code or a file differs from when the command began.")


class Piece(NamedTuple):
    entries: list[tuple[Labels, Config]]
    keys: list[str]
    runs: range
    unroll: bool

    @classmethod
    def of(cls, block: Block) -> "Piece":
        entries = [(cell.labels, cell.config) for cell in block.cells]
        return cls(entries, [cell.key for cell in block.cells], block.runs, block.unroll)


@dataclass(frozen=True)
class Site:
    """What all the work of one command shares, wherever it is done."""

    settings: Settings
    code_folders: list[str]
    store: Store
    cwd: Path

    @classmethod
    def of(cls, plan: Plan, store: Store) -> "Site":
        return cls(plan.settings, plan.code_folders, store, Path.cwd())

    def rebuild(self, pieces: list[Piece]) -> list[Block]:
        os.chdir(self.cwd)
        entries = {k: e for piece in pieces for k, e in zip(piece.keys, piece.entries, strict=True)}
        cells: dict[str, Cell] = {}
        for key, cell in zip(entries, make_cells(entries.values(), self.code_folders), strict=True):
            if cell.key != key and not cell.keys.doubt:
                raise ChangedError
            cell.keys, cells[key] = cell.keys._replace(rows=key), cell
        return [Block(tuple(cells[key] for key in p.keys), p.runs, p.unroll) for p in pieces]
