"""Finished runs on disk: `runs/<cell key>/<first>-<stop>.run`, each a checksum and then numbers."""

import hashlib
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from resweep.engine.records import Flags, Floats
from resweep.experiment.cell import Cell
from resweep.experiment.run import record_length

_NAME = re.compile(r"(\d+)-(\d+)\.run")
_CHECKSUM = hashlib.sha256().digest_size


class Store:
    """An entry appears whole or not at all, so commands share a store with no locks."""

    def __init__(self, cache_dir: str | Path) -> None:
        self.root = Path(cache_dir).expanduser().absolute() / "runs"

    def save(self, cell: Cell, first: int, records: list[Floats]) -> None:
        """Keep consecutive runs."""
        entry = self.root / cell.key / f"{first}-{first + len(records)}.run"
        entry.parent.mkdir(parents=True, exist_ok=True)
        body = np.concatenate(records).astype("<f8", copy=False).tobytes()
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

    def load(self, cell: Cell) -> Floats | None:
        """A record for each run, or None if any is missing."""
        whole, have = np.empty((cell.runs, record_length(cell))), np.zeros(cell.runs, np.bool_)
        for first, records in self._entries(cell):
            whole[first : first + len(records)], have[first : first + len(records)] = records, True
        return whole if have.all() else None

    def files(self) -> list[Path]:
        """The store's own files, and nothing else that lies in its folder."""
        keys = "[0-9a-f]" * 32
        ours = re.compile(rf"{_NAME.pattern}|{keys}\.part")
        return [file for file in self.root.glob(f"{keys}/*") if ours.fullmatch(file.name)]

    def clear(self) -> None:
        for file in self.files():
            file.unlink(missing_ok=True)
            with suppress(OSError):  # it is not empty yet
                file.parent.rmdir()

    def _entries(self, cell: Cell) -> Iterator[tuple[int, Floats]]:
        for entry in (self.root / cell.key).glob("*.run"):
            name = _NAME.fullmatch(entry.name)
            if not name or (first := int(name[1])) >= cell.runs:
                continue
            with suppress(OSError):  # unreadable is damaged: the runs are computed again
                data = memoryview(entry.read_bytes())
                if data[:_CHECKSUM] == _checksum(entry, data[_CHECKSUM:]):
                    records = np.frombuffer(data[_CHECKSUM:], "<f8").reshape(
                        -1, record_length(cell)
                    )
                    yield first, records[: cell.runs - first]


def _checksum(entry: Path, body: bytes | memoryview) -> bytes:
    hashed = hashlib.sha256(f"{entry.parent.name}/{entry.name}".encode())
    hashed.update(body)
    return hashed.digest()
