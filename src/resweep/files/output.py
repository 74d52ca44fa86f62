"""The one place that decides which files a command may replace or remove."""

import hashlib
import os
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from resweep.errors import UserError, note
from resweep.files.record import MANIFEST, RECORD, Entry, Kind, read_record, write_record
from resweep.files.unrecorded import infer_record


@contextmanager
def claim(folder: Path, kind: Kind, *, adding: bool = False) -> Iterator[Output]:
    """Hold a folder for one command. Nothing appears in it until the command writes.

    New files take the place of all earlier ones of their kind, unless `adding` to them.
    """
    real = Path(os.path.realpath(folder))
    check_writable(real)
    # The lock lies elsewhere, as the folder may not exist yet. It ends when its process does.
    name = f"resweep-{hashlib.sha256(bytes(real)).hexdigest()[:32]}.lock"
    lock = FileLock(Path(tempfile.gettempdir(), name), timeout=0, mode=0o666)
    try:
        lock.acquire()
    except Timeout:
        raise UserError(
            f"another command is writing to {real}. Wait for it, or choose another folder."
        ) from None
    try:
        yield Output(real, kind, adding)
    finally:
        lock.release()


class Output:
    """A claimed folder. Call `expect` before the work, and `writing` after it."""

    def __init__(self, folder: Path, kind: Kind, adding: bool) -> None:
        self.folder, self._kind, self._adding = folder, kind, adding
        self._found = read_record(folder)
        self._record = infer_record(folder) if self._found is None else self._found
        self._inputs: set[str] = set()

    def expect(self, names: Collection[str], inputs: Iterable[str | Path] = ()) -> None:
        """Refuse now if these files could not be written. `inputs` stay, whatever names them."""
        here = {_identity(self.folder / name): name for name in self._record}
        if here:
            self._inputs |= {here[each] for each in map(_identity, inputs) if each and each in here}
        if self._displaced(names) and not self._adding:
            note(f"these results will replace the earlier ones in {self.folder}.")

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A place to write files. Either all of them reach the folder, or it stays as it was."""
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=_nearest(self.folder)) as place:
            new, old = Path(place, "new"), Path(place, "old")
            new.mkdir()
            old.mkdir()
            yield new
            self._commit(new, old)

    def _commit(self, new: Path, old: Path) -> None:
        written = {file.name: Entry.of(file, self._kind) for file in new.iterdir()}
        if read_record(self.folder) != self._found:  # the lock does not reach other machines
            raise UserError(
                f"another command has written to {self.folder} meanwhile. Choose another folder."
            )
        displaced = self._displaced(written)
        staying = {
            name: entry
            for name, entry in self._record.items()
            if name not in displaced and (self.folder / name).exists()
        }
        write_record(staying | written, new)
        # The manifest marks results as whole, so it is the first to leave and the last to arrive.
        leaving = sorted(displaced, key=lambda name: name != MANIFEST)
        leaving += [RECORD] * (self._found is not None)
        arriving = [RECORD, *sorted(written, key=lambda name: name == MANIFEST)]
        self.folder.mkdir(parents=True, exist_ok=True)
        _move_all(
            [(self.folder / name, old / name) for name in leaving]
            + [(new / name, self.folder / name) for name in arriving]
        )

    def _displaced(self, names: Collection[str]) -> list[str]:
        """The files that make way for these. Any that is in the way and must stay is an error."""
        in_the_way = [name for name in names if os.path.lexists(self.folder / name)]
        for name in in_the_way:
            if reason := self._why_it_stays(name):
                raise UserError(
                    f"{self.folder / name} would be replaced, but {reason}. "
                    "Move it, or choose another folder."
                )
        earlier = [] if self._adding else [name for name in self._record if name not in names]
        return in_the_way + [name for name in earlier if not self._why_it_stays(name)]

    def _why_it_stays(self, name: str) -> str | None:
        entry = self._record.get(name)
        if entry is None:
            return "it is not known to be resweep's own"
        if not entry.matches(self.folder / name):
            return "it has changed since resweep wrote it"
        if name in self._inputs:
            return "it is an input of this command"
        if entry.kind != self._kind:
            return f"it belongs to another command's {entry.kind}"
        return None


def new_subfolder(folder: Path, name: str) -> Path:
    """Make `name`, or else `name-2` and so on, for files that another program writes."""
    folder = Path(os.path.realpath(folder))
    folder.mkdir(parents=True, exist_ok=True)
    paths = (folder / (f"{name}-{n}" if n > 1 else name) for n in count(1))
    unused = next(path for path in paths if not os.path.lexists(path))
    unused.mkdir()
    return unused


def check_writable(folder: Path) -> None:
    """Fail before the work, not after it."""
    try:
        tempfile.TemporaryFile(dir=_nearest(folder)).close()
    except OSError as error:
        raise UserError(
            f"cannot write to {folder}: {error.strerror}. Choose another folder."
        ) from None


def _nearest(folder: Path) -> Path:
    """The folder itself or, until it is made, the nearest one above it."""
    try:
        folder.stat()
    except FileNotFoundError:
        return _nearest(folder.parent)
    return folder


def _identity(path: str | Path) -> tuple[int, int] | None:
    """The same for every path and link that leads to one file. None if there is no file."""
    with suppress(OSError, ValueError):
        status = Path(path).stat()
        return status.st_dev, status.st_ino
    return None


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    """If one move fails or is interrupted, the others are undone."""
    with ExitStack() as undo:
        for source, target in moves:
            undo.callback(_move_back, source, target)
            source.rename(target)
        undo.pop_all()


def _move_back(source: Path, target: Path) -> None:
    if not source.exists():
        target.rename(source)
