"""Writing into a folder of the user's."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from resweep.errors import UserError

MANIFEST = "manifest.json"


def check_writable(folder: Path) -> None:
    """Fail before the work, not after it."""
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    try:
        tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}.") from None


@contextmanager
def written_whole(folder: Path) -> Iterator[Path]:
    """A place to write files, which are moved into `folder` only if all of them get written."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".writing-", dir=folder) as name:
        yield Path(name)
        for file in sorted(Path(name).iterdir(), key=lambda file: file.name == MANIFEST):
            file.replace(folder / file.name)  # the manifest, which marks results as whole, is last
