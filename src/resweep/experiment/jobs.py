"""Blocks as plain data, which another process or another machine can rebuild."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from resweep.errors import UserError
from resweep.experiment.blocks import Block
from resweep.experiment.cell import Cell, Config, Labels
from resweep.experiment.given import Given
from resweep.experiment.identity import stamp_of
from resweep.experiment.keys import Keys
from resweep.experiment.plan import Plan, make_cells
from resweep.experiment.settings import Settings
from resweep.experiment.store import Store


class Piece(NamedTuple):
    entries: list[tuple[Labels, Config]]
    keys: list[Keys]
    runs: range
    unroll: bool

    @classmethod
    def of(cls, block: Block) -> "Piece":
        entries = [(cell.labels, cell.config) for cell in block.cells]
        keys = [cell.keys._replace(users_parts=[]) for cell in block.cells]
        return cls(entries, keys, block.runs, block.unroll)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(keys.rows for keys in self.keys)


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
        sent = {
            keys.rows: (keys, entry)
            for piece in pieces
            for keys, entry in zip(piece.keys, piece.entries, strict=True)
        }
        made = make_cells([entry for _, entry in sent.values()], self.code_folders)
        cells = dict(zip(sent, made, strict=True))
        for name, (keys, _) in sent.items():
            _adopt(cells[name], keys)
        return [Block(tuple(cells[name] for name in p.names), p.runs, p.unroll) for p in pieces]


def _adopt(cell: Cell, sent: Keys) -> None:
    """Give a rebuilt cell the key that it was sent with, if it is the same cell."""
    if sent.doubt or _has_objects(cell.config):  # its key cannot be made again, or need not be
        same = all(stamp_of(file) == stamp for file, stamp in sent.files.items())
    else:
        same = cell.key == sent.rows
    if not same:
        raise UserError("the code or a file differs from when the command began.")
    cell.keys = cell.keys._replace(rows=sent.rows, doubt=sent.doubt or cell.keys.doubt)


def _has_objects(config: Any) -> bool:
    inner = config.values() if isinstance(config, dict) else config
    return (
        any(map(_has_objects, inner))
        if isinstance(config, dict | list)
        else isinstance(config, Given)
    )
