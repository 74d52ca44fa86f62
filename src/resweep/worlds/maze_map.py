"""Reading a maze's map from text."""

import codecs
import io
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from resweep.errors import UserError, note_once
from resweep.worlds.legend import BLANK, START, Legend
from resweep.worlds.map_layout import lay_out
from resweep.worlds.world import MAX_STATES

MAX_BYTES = 8 * MAX_STATES
_LONGEST_SYMBOL = 40
_FILE_NAME = re.compile(r".*\w\.(txt|csv|tsv|map|lay)")

Grid = NDArray[np.str_]
files_read: dict[str, str] = {}
"""The key and file that each map's text came from, for messages. A config holds only the text."""


class Map:
    """A grid of our symbols that remembers where in the text each one stood."""

    def __init__(self, text: str, legend: Legend, key: str) -> None:
        self.name, self._legend = name_of_map(text, key), legend
        if len(text) > MAX_BYTES:
            raise UserError(f"{self.name} has more than {MAX_BYTES:,} characters, the limit.")
        self._layout = lay_out(text, legend)
        rows = [row.cells for row in self._layout.rows]
        if not rows:
            raise UserError(f"{self.name} is empty.")
        symbols = set().union(*rows)
        self._meanings = {each: legend.meaning(each, symbols) or "" for each in symbols}
        self._check_labels(rows)
        self._check_symbols(rows)
        if self._layout.doubt:
            raise self.error(*self._layout.doubt)
        for number, row in enumerate(rows):
            if len(row) != len(rows[0]):
                fault = f"this row has {len(row)} cells, but the first has {len(rows[0])}"
                raise self.error(number, min(len(row), len(rows[0])), fault)
        ours = ["".join(map(self._meanings.__getitem__, row)) for row in rows]
        self.grid: Grid = np.array(ours).view("U1").reshape(len(rows), -1)
        for what, marks in ("start", [START]), ("goal", legend.goals):
            if not set(marks) & set(self._meanings.values()):
                raise UserError(
                    f"{self.name} has no {what}: mark one with {' or '.join(marks)}, or say in "
                    f"env.legend which symbol is the {what}."
                )
        self._note_empty_edges(rows)

    def error(self, row: int, column: int, fault: str) -> UserError:
        line, _, skipped = self._layout.rows[row]
        unit = "cell" if self._layout.separator else "column"
        return UserError(f"{self.name}, line {line + 1}, {unit} {skipped + column + 1}: {fault}.")

    def _check_symbols(self, rows: list[Sequence[str]]) -> None:
        unknown = {symbol for symbol, meaning in self._meanings.items() if not meaning}
        for number, row in enumerate(rows):
            if unknown.isdisjoint(row):
                continue
            column = next(place for place, symbol in enumerate(row) if symbol in unknown)
            shown = sorted(symbol[:_LONGEST_SYMBOL] for symbol in unknown)
            advice = self._legend.to_write(shown, self._meanings)
            if len(rows) == 1 and _FILE_NAME.fullmatch("".join(row)):
                advice = "If this is the name of a file, give it as map_file"
            if (mark := self._layout.separator) in (",", ";") and len(row[column]) > 1:
                advice += f". Cells are parted at each {mark!r}, unless the legend names it"
            fault = f"unknown symbol {row[column][:_LONGEST_SYMBOL]!r}. {advice}"
            raise self.error(number, column, fault)

    def _note_empty_edges(self, rows: list[Sequence[str]]) -> None:
        """Some programs end each line with a separator, and spreadsheets keep emptied rows."""
        if not self._layout.separator or BLANK in self._legend.entries:
            return
        edges = {
            "first row": rows[0],
            "last row": rows[-1],
            "first column": [row[0] for row in rows],
            "last column": [row[-1] for row in rows],
        }
        if empty := [name for name, cells in edges.items() if set(cells) == {BLANK}]:
            note_once(
                f"{self.name} has an empty {' and '.join(empty)}, read as floor. Remove what is no "
                "part of the maze, or confirm it with `space: floor` in env.legend."
            )

    def _check_labels(self, rows: list[Sequence[str]]) -> None:
        """Refuse a row or a column that counts up, beside what is a whole maze without it."""
        if not self._layout.separator:
            return
        for what, edge, rest in (
            ("row", rows[0], rows[1:]),
            ("column", [row[0] for row in rows if row], (row[1:] for row in rows)),
        ):
            if _counts_up(edge):
                meanings = {self._meanings[symbol] for row in rest for symbol in row}
                if START in meanings and not meanings.isdisjoint(self._legend.goals):
                    fault = (
                        f"the first {what} counts up, as a table's labels do. Remove the labels "
                        "(in pandas: header=False, index=False) or, if these are cells, write one "
                        "of them with our own symbol"
                    )
                    raise self.error(0, 0, fault)


def _counts_up(cells: Sequence[str]) -> bool:
    labels = list(cells[1:] if BLANK in cells[:1] else cells)
    runs = ([str(first + n) for n in range(len(labels))] for first in (0, 1))
    return len(labels) > 1 and labels in runs


def name_of_map(text: str, key: str) -> str:
    return files_read.get(text, key)


def read_map(file: str, key: str) -> str:
    """A spreadsheet's "Unicode text" is UTF-16, and starts with a mark that says so."""
    try:
        with Path(file).expanduser().open("rb") as opened:
            is_wide = opened.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            with io.TextIOWrapper(opened, "utf-16" if is_wide else "utf-8-sig") as decoded:
                text = decoded.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{key}: cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise UserError(f"{key}: {file} is not UTF-8 text. Save it as text or CSV, in UTF-8.")
    files_read[text] = f"{key}={file}"
    return text
