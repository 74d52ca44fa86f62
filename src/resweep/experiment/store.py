"""Finished runs on disk: `runs/<cell key>/<first>-<stop>.run`, each a checksum and then data.

The data are the runs' records, their changes, their events, and their CPU times.
"""

import hashlib
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import numpy as np

from resweep.engine.events import EVENT
from resweep.engine.records import Flags
from resweep.experiment.cell import Cell
from resweep.experiment.record import CHANGE, Runs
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

    def save(self, cell: Cell, first: int, runs: list[Runs], *, keep: bool = True) -> None:
        """Store consecutive runs; with `keep` false, for this command alone."""
        entry = self._folders(cell)[-1 if keep else 0] / f"{first}-{first + len(runs)}.run"
        entry.parent.mkdir(parents=True, exist_ok=True)
        body = b"".join(
            [
                *(run.records.tobytes() for run in runs),
                *(run.changes for run in runs),
                *(run.events for run in runs),
                *(run.cpu_seconds for run in runs),
            ]
        )
        partial = entry.with_name(f"{uuid.uuid4().hex}.part")
        try:
            partial.write_bytes(_checksum(entry, body) + body)
            partial.replace(entry)
        finally:
            partial.unlink(missing_ok=True)

    def finished(self, cell: Cell) -> Flags:
        """Which of the cell's runs are here and undamaged."""
        have = np.zeros(cell.runs, np.bool_)
        for first, stop, _ in self._entries(cell):
            have[first:stop] = True
        return have

    def load(self, cell: Cell) -> Runs | None:
        """All of the cell's runs, or None if any is missing."""
        kind = cell.record_type
        whole, done = np.empty((cell.runs, kind.itemsize), np.uint8), 0
        changes, events, seconds = bytearray(), bytearray(), bytearray()
        for first, stop, data in self._entries(cell):
            if not first <= done < min(stop, cell.runs):
                continue  # entries may overlap
            size, wanted = (stop - first) * kind.itemsize, slice(done - first, cell.runs - first)
            records = np.frombuffer(data[:size], np.uint8).reshape(-1, kind.itemsize)
            whole[done:stop], notes = records[wanted], records.view(kind)["notes"][:, 0]
            for into, count, each in (changes, "changes", CHANGE), (events, "events_kept", EVENT):
                sizes = notes[count].sum(axis=1) * each.itemsize
                start = size + sizes[: wanted.start].sum()
                into += data[start : start + sizes[wanted].sum()]
                size += sizes.sum()
            seconds += np.frombuffer(data[size:], np.float64)[wanted].tobytes()
            done = stop
        if done < cell.runs:
            return None
        return Runs(whole.view(kind)[:, 0], changes, events, seconds)  # type: ignore[arg-type]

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

    def _entries(self, cell: Cell) -> Iterator[tuple[int, int, memoryview]]:
        """Each undamaged entry's first run, the run after its last, and its data; in order."""
        files = (file for folder in self._folders(cell) for file in folder.glob("*.run"))
        named = ((_NAME.fullmatch(file.name), file) for file in files)
        for first, stop, entry in sorted((int(n[1]), int(n[2]), file) for n, file in named if n):
            with suppress(OSError):  # unreadable is damaged: the runs are computed again
                data = memoryview(entry.read_bytes() if first < cell.runs else b"")
                if data[:_CHECKSUM] == _checksum(entry, data[_CHECKSUM:]):
                    yield first, stop, data[_CHECKSUM:]


def _checksum(entry: Path, body: bytes | memoryview) -> bytes:
    hashed = hashlib.sha256(f"{entry.parent.name}/{entry.name}".encode())
    hashed.update(body)
    return hashed.digest()
