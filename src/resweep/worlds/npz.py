"""Reading an .npz a piece at a time, so that an array's zeros take no memory.

`numpy.load` would read a whole array before its shape could be refused.
"""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from resweep.engine.records import Floats, Ints
from resweep.errors import UserError

SAVE = 'numpy.savez("world.npz", P=P, R=R)'
_PIECE = 2**20
"""Entries that are read at once."""


@contextmanager
def opened(file: Path) -> Iterator[zipfile.ZipFile]:
    """The archive. A fault that is found while it is open is reported with the file's name."""
    try:
        with zipfile.ZipFile(file) as archive:
            yield archive
    except OSError as error:
        raise UserError(f"env.file: cannot read {file}: {error.strerror}.") from None
    except zipfile.BadZipFile, zlib.error, EOFError:
        raise UserError(
            f"env.file: {file} is not an .npz, or is damaged. Save the arrays with {SAVE}."
        ) from None
    except UserError as error:
        raise UserError(f"env.file: in {file}, {error}") from None


def checksums(archive: zipfile.ZipFile) -> list[tuple[str, int, int]]:
    """They change with the arrays, and take no time to read."""
    return [(each.filename, each.file_size, each.CRC) for each in archive.infolist()]


def names_in(archive: zipfile.ZipFile) -> list[str]:
    names = [name.removesuffix(".npy") for name in archive.namelist() if name.endswith(".npy")]
    if not names:
        raise zipfile.BadZipFile
    return names


class SavedArray:
    """An array of numbers in an open archive. Making one reads only its header."""

    def __init__(self, archive: zipfile.ZipFile, name: str) -> None:
        self._archive, self.name = archive, name
        with self._open() as stream:
            self.shape, self._is_fortran, self.dtype = _header(stream)
        self.size = math.prod(self.shape)
        if self.dtype.hasobject:
            raise UserError(
                f"{name} holds Python objects, which are not read, since loading them can run "
                "code. Save plain numbers: for sparse matrices, "
                f"{name}=[each.toarray() for each in {name}]."
            )
        if self.dtype.kind not in "biuf":
            raise UserError(f"{name} must hold real numbers, not {self.dtype.name}.")

    def whole(self) -> Floats:
        flat = np.concatenate([piece for _, piece in self._pieces()], dtype=float)
        return flat.reshape(self.shape, order="F" if self._is_fortran else "C")

    def nonzero(self) -> Iterator[tuple[Ints, Floats]]:
        """The entries that are not 0, some at a time: their flat indices in C order, and values."""
        for first, piece in self._pieces():
            found = np.flatnonzero(piece != 0)
            indices = found + first
            if self._is_fortran:
                indices = _transposed(indices, self.shape[::-1])
            yield indices, piece[found].astype(float)

    def at(self, indices: Ints) -> Floats:
        """The entries at these flat indices in C order."""
        stored = _transposed(indices, self.shape) if self._is_fortran else indices
        order = np.argsort(stored, kind="stable")
        stored, values = stored[order], np.zeros(len(indices))
        for first, piece in self._pieces():
            within = slice(*stored.searchsorted([first, first + len(piece)]))
            values[order[within]] = piece[stored[within] - first]
        return values

    def _open(self) -> IO[bytes]:
        return self._archive.open(f"{self.name}.npy")

    def _pieces(self) -> Iterator[tuple[int, np.ndarray[Any]]]:
        with self._open() as stream:
            _header(stream)
            for first in range(0, self.size, _PIECE):
                wanted = min(_PIECE, self.size - first) * self.dtype.itemsize
                if len(data := stream.read(wanted)) < wanted:
                    raise EOFError
                yield first, np.frombuffer(data, self.dtype)


def _header(stream: IO[bytes]) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    try:
        is_first_version = npy.read_magic(stream) == (1, 0)
        read = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
        return read(stream)
    except ValueError:
        raise zipfile.BadZipFile from None


def _transposed(indices: Ints, shape: tuple[int, ...]) -> Ints:
    """Where these flat indices lie once an array of this shape has its axes reversed."""
    return np.ravel_multi_index(np.unravel_index(indices, shape), shape, order="F")
