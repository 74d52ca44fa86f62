"""Finished runs on disk: `runs/<cell key>/<first>-<stop>.run`, each a checksum and then records."""

import hashlib
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from resweep.engine.records import Flags, Records
from resweep.experiment.cell import Cell
from resweep.experiment.settings import Settings

_NAME = re.compile(r"(\d+)-(\d+)\.run")
_CHECKSUM = hashlib.sha256().digest_size


class Store:
    """One command's view of the cache. It alone decides which runs are kept and served.

    Runs that may not be cached go to a folder of the command's own, which is removed at the end of
    a `with` block. An entry appears whole or not at all, so commands share a cache with no locks.
    """

    def __init__(self, settings: Settings) -> None:
        self.root = Path(settings.cache_dir).expanduser().absolute() / "runs"
        self._own = self.root / f"uncached-{uuid.uuid4().hex}"
        self._compiled = settings.compile  # uncompiled code is there to be seen running

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._own, ignore_errors=True)

    def save(self, cell: Cell, first: int, records: list[Records], *, keep: bool = True) -> None:
        """Store consecutive runs; with `keep` false, for this command alone."""
        entry = self._folders(cell)[-1 if keep else 0] / f"{first}-{first + len(records)}.run"
        entry.parent.mkdir(parents=True, exist_ok=True)
        body = b"".join(record.tobytes() for record in records)
        partial = entry.with_name(f"{uuid.uuid4().hex}.part")
        try:
            partial.write_bytes(_checksum(entry, body) + body)
            partial.replace(entry)
        finally:
            partial.unlink(missing_ok=True)

    def finished(self, cell: Cell) -> Flags:
        """Which of the cell's runs are here and undamaged."""
        have = np.zeros(cell.runs, np.bool_)
        for first, records in self._entries(cell):
            have[first : first + len(records)] = True
        return have

    def load(self, cell: Cell) -> Records | None:
        """A record for each run, or None if any is missing."""
        size = cell.record_type.itemsize
        whole, have = np.empty((cell.runs, size), np.uint8), np.zeros(cell.runs, np.bool_)
        for first, records in self._entries(cell):
            whole[first : first + len(records)], have[first : first + len(records)] = records, True
        return whole.view(cell.record_type)[:, 0] if have.all() else None

    def files(self) -> list[Path]:
        """The store's own files, and nothing else that lies in its folder."""
        key = "[0-9a-f]" * 32
        folders = key, f"uncached-{key}/{key}"  # a command that was killed leaves the second kind
        ours = re.compile(rf"{_NAME.pattern}|{key}\.part")
        found = (file for folder in folders for file in self.root.glob(f"{folder}/*"))
        return [file for file in found if ours.fullmatch(file.name)]

    def clear(self) -> None:
        for file in self.files():
            file.unlink(missing_ok=True)
            with suppress(OSError):  # they are not empty yet
                for folder in file.relative_to(self.root).parents[:-1]:
                    (self.root / folder).rmdir()

    def _folders(self, cell: Cell) -> list[Path]:
        """This command's own folder for the cell; and then the lasting one, if it may be used."""
        lasting = self._compiled and not cell.keys.doubt
        return [self._own / cell.key, *[self.root / cell.key] * lasting]

    def _entries(self, cell: Cell) -> Iterator[tuple[int, Records]]:
        """The first run of each entry, and a row of bytes for each of its runs."""
        for entry in (each for folder in self._folders(cell) for each in folder.glob("*.run")):
            name = _NAME.fullmatch(entry.name)
            if not name or (first := int(name[1])) >= cell.runs:
                continue
            with suppress(OSError):  # unreadable is damaged: the runs are computed again
                data = memoryview(entry.read_bytes())
                if data[:_CHECKSUM] == _checksum(entry, data[_CHECKSUM:]):
                    body = np.frombuffer(data[_CHECKSUM:], np.uint8)
                    yield first, body.reshape(-1, cell.record_type.itemsize)[: cell.runs - first]


def _checksum(entry: Path, body: bytes | memoryview) -> bytes:
    hashed = hashlib.sha256(f"{entry.parent.name}/{entry.name}".encode())
    hashed.update(body)
    return hashed.digest()
