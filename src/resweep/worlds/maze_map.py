"""Reading a maze's map from text."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from resweep.errors import UserError
from resweep.worlds.world import MAX_STATES

WALL, FREE, START, PIT = "#", ".", "S", "P"
ONE_WAY = "^>V<"
"""North, east, south and west: the order of the actions."""
RESERVED = WALL + FREE + START + PIT + ONE_WAY
MAX_BYTES = 8 * MAX_STATES
UNCLEAR_SPACE = f"this space may be floor or only layout. Write {FREE} for floor, or remove it"

Grid = NDArray[np.str_]


class Map:
    """A grid of symbols that remembers where in the text each one stood."""

    def __init__(self, text: str, goals: Collection[str], key: str) -> None:
        self.key = key
        if len(text) > MAX_BYTES:
            raise UserError(f"{key} has {len(text):,} characters; the limit is {MAX_BYTES:,}.")
        self._lines = text.removeprefix("\ufeff").splitlines()
        filled = [number for number, line in enumerate(self._lines) if line.strip()]
        if not filled:
            raise UserError(f"{key} is empty.")
        self._first, self._spaces_count = filled[0], False
        rows = self._rows(filled[-1], has_dots=FREE in text)
        symbols = [*RESERVED, *goals]
        known = {*symbols, *(symbol.lower() for symbol in symbols)}
        for number, row in enumerate(rows):
            if unknown := set(row) - known:
                column = min(map(row.index, unknown))
                fault = f"unknown symbol {row[column]!r}. Allowed: {' '.join(symbols)}"
                raise self.error(number, column, UNCLEAR_SPACE if row[column] == " " else fault)
            if len(row) != len(rows[0]):
                fault = f"this row has {len(row)} cells, but the first has {len(rows[0])}"
                raise self.error(number, min(len(row), len(rows[0])), fault)
        self.grid: Grid = np.array([row.upper() for row in rows]).view("U1").reshape(len(rows), -1)
        if START not in self.grid:
            raise UserError(f"{key} has no start: mark one with {START}.")
        if not np.isin(self.grid, list(goals)).any():
            raise UserError(f"{key} has no goal: mark one with {' or '.join(goals)}.")

    def _rows(self, last: int, *, has_dots: bool) -> list[str]:
        """Spaces around the rows are layout, unless it takes them to make the map a rectangle."""
        lines, first = self._lines, self._first
        if not has_dots:  # a whole row may be floor
            floor = " " * len(lines[first])
            while first > 0 and lines[first - 1] == floor:
                first -= 1
            while last + 1 < len(lines) and lines[last + 1] == floor:
                last += 1
        self._first, drawn = first, lines[first : last + 1]
        bare = [line.strip() for line in drawn]
        indents = [indent_of(line) for line in drawn]
        shifted = [row for row, indent in enumerate(indents) if bare[row] and indent > min(indents)]
        ragged = len(set(map(len, bare))) > 1 or any(" " in row for row in bare)
        if any("\t" in line for line in drawn) or not (shifted or ragged):
            return bare
        if len(set(map(len, drawn))) == 1:
            self._spaces_count = True
            for column in _like_layout(drawn):
                raise self.error(0, column, UNCLEAR_SPACE)
            return [line.replace(" ", FREE) for line in drawn]
        if shifted and not has_dots:
            self._spaces_count = True
            raise self.error(shifted[0], min(indents), UNCLEAR_SPACE)
        return bare

    def error(self, row: int, column: int, fault: str) -> UserError:
        indent = 0 if self._spaces_count else indent_of(self._lines[self._first + row])
        place = f"line {self._first + row + 1}, column {indent + column + 1}"
        return UserError(f"{self.key}, {place}: {fault}.")


def _like_layout(rows: list[str]) -> list[int]:
    """Columns of spaces that could be a margin, or the gaps between symbols or between rows."""
    width = len(rows[0])
    empty = [n for n, cells in enumerate(zip(*rows, strict=True)) if set(cells) == {" "}]
    if len(rows) == 1 or set(range(1, width, 2)) <= set(empty):
        return empty
    return [column for column in empty if column in (0, width - 1)]


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def read_map(file: str, key: str) -> str:
    try:
        with Path(file).expanduser().open(encoding="utf-8-sig") as opened:
            return opened.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{key}: cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise UserError(f"{key}: {file} is not UTF-8 text. Save it as UTF-8.") from None
