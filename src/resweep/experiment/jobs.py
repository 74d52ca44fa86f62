"""Blocks as plain data, which another process or another machine can rebuild."""

import os
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from resweep.errors import UserError
from resweep.experiment.blocks import Block
from resweep.experiment.cell import Cell
from resweep.experiment.given import Given, pickled
from resweep.experiment.identity import code_digest, stamp_of
from resweep.experiment.keys import Keys
from resweep.experiment.modules import searching
from resweep.experiment.plan import Plan, make_cells
from resweep.experiment.settings import Settings
from resweep.experiment.store import Store
from resweep.paths import PACKAGE


class Piece(NamedTuple):
    entries: list[bytes]
    """Each cell's labels and config, pickled."""
    keys: list[Keys]
    runs: range
    unroll: bool

    @classmethod
    def of(cls, block: Block) -> Piece:
        entries = [pickled((cell.labels, cell.config)) for cell in block.cells]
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
    objects: dict[str, list[str]]
    """By cell key: digests of the objects that were given, as they are in the caller's memory."""

    @classmethod
    def of(cls, plan: Plan, store: Store) -> Site:
        with searching(plan.code_folders):
            objects = {
                cell.key: _code_of(cell)
                for cell in plan.cells
                if not cell.keys.doubt and _has_objects(cell.config)
            }
        return cls(plan.settings, plan.code_folders, store, Path.cwd(), objects)

    def rebuild(self, pieces: list[Piece]) -> list[Block]:
        os.chdir(self.cwd)
        sent = {
            keys.rows: (keys, entry)
            for piece in pieces
            for keys, entry in zip(piece.keys, piece.entries, strict=True)
        }
        made = make_cells([pickle.loads(entry) for _, entry in sent.values()], self.code_folders)
        cells = dict(zip(sent, made, strict=True))
        for name, (keys, _) in sent.items():
            _adopt(cells[name], keys)
            if name in self.objects and _is_imported_here(keys):
                self._check_objects(cells[name])
        return [Block(tuple(cells[name] for name in p.names), p.runs, p.unroll) for p in pieces]

    def _check_objects(self, cell: Cell) -> None:
        with searching(self.code_folders):
            if _code_of(cell) != self.objects[cell.key]:
                raise UserError(
                    "a module of yours, as it is in memory, differs from its file. Restart Python."
                )


def _adopt(cell: Cell, sent: Keys) -> None:
    """Give a rebuilt cell the key that it was sent with, if it is the same cell."""
    if sent.doubt or _has_objects(cell.config):  # its key cannot be made again, or need not be
        same = all(stamp_of(file) == stamp for file, stamp in sent.files.items())
    else:
        same = cell.key == sent.rows
    if not same:
        raise UserError(
            "code, a file or an environment variable differs from when the command began. "
            "Run it again."
        )
    cell.keys = cell.keys._replace(rows=sent.rows, doubt=sent.doubt or cell.keys.doubt)


def _is_imported_here(keys: Keys) -> bool:
    """Whether some of the code was sent by its name alone, and so was read from its file."""
    files = {getattr(module, "__dict__", {}).get("__file__") for module in [*sys.modules.values()]}
    return any(file in files and PACKAGE not in Path(file).parents for file in keys.files)


def _code_of(cell: Cell) -> list[str]:
    return [*map(code_digest, cell.keys.users_parts)]


def _has_objects(config: Any) -> bool:
    inner = config.values() if isinstance(config, dict) else config
    return (
        any(map(_has_objects, inner))
        if isinstance(config, dict | list)
        else isinstance(config, Given)
    )
