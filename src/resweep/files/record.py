"""A folder's hidden record of the files that resweep wrote there."""

import hashlib
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from resweep.errors import UserError

RECORD = ".resweep-files.json"
MANIFEST = "manifest.json"

Kind = Literal["results", "figures", "assumptions", "replay"]
"""What a file is part of. Output of one kind never replaces that of another."""


class Entry(BaseModel):
    kind: Kind
    sha256: str

    @classmethod
    def of(cls, file: Path, kind: Kind) -> Entry:
        with file.open("rb") as stream:
            return cls(kind=kind, sha256=hashlib.file_digest(stream, "sha256").hexdigest())

    def matches(self, file: Path) -> bool:
        """Whether the file is still as resweep wrote it."""
        return is_plain_file(file) and Entry.of(file, self.kind) == self


Record = dict[Annotated[str, Field(pattern=r"^[^/\\]+$")], Entry]
"""By file name. A name never leads out of the folder."""
_FORMAT = TypeAdapter(Record)


def read_record(folder: Path) -> Record | None:
    file = folder / RECORD
    try:
        return _FORMAT.validate_json(file.read_bytes())
    except FileNotFoundError:
        return None
    except OSError, ValueError:
        raise UserError(
            f"{file}, the list of resweep's files there, cannot be read. "
            "Remove it, or choose another folder."
        ) from None


def write_record(record: Record, folder: Path) -> None:
    (folder / RECORD).write_bytes(_FORMAT.dump_json(dict(sorted(record.items())), indent=1))


def figure_files(*stems: str) -> list[str]:
    """Every figure is saved in two forms."""
    return [f"{stem}.{form}" for stem in stems for form in ("png", "pdf")]


def is_plain_file(path: Path) -> bool:
    """resweep writes no links, so a link is always the user's."""
    return path.is_file() and not path.is_symlink()
