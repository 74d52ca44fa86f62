"""Splitting a map's text into cells: a character each, or parted by a separator."""

import csv
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from resweep.worlds.legend import BLANK, EMOJI_STYLE, FREE, NUMBER, WALL, Legend, spelling
from resweep.worlds.world import check_size

_SAY_SO = "add `space: floor` to env.legend"
UNCLEAR_SPACE = f"this space may be floor or only layout. Remove it or, if it is floor, {_SAY_SO}"
UNCLEAR_CELL = f"this empty cell may be floor or an oversight. Fill it in, or {_SAY_SO}"
UNCLEAR_LINE = f"this empty line may be floor or only layout. Remove it, or {_SAY_SO}"
THREE_AXES = "the lists are nested three deep, but a map has only rows and cells. Give one grid"
_NESTED = re.compile(r"\[\s*\[")
_LIST = re.compile(r"\[([^][]*)\]")
_ARRAY = re.compile(r"\s*array\((\[.*\])(,\s*dtype=[^()]*)?\)\s*", re.DOTALL)
_QUOTED_ROW = re.compile(r"""["']([^"',\n]{2,})["']""")
_NUMBERS = re.compile(r"[-+.,;eE\d\s]*")
_COMMENT = re.compile(r"# .*[A-Za-z]{3}")


class Row(NamedTuple):
    line: int
    cells: Sequence[str]
    skipped: int = 0
    """How many characters or cells of its line come before its own."""


class Layout(NamedTuple):
    rows: list[Row]
    separator: str | None = None
    doubt: tuple[int, int, str] | None = None
    """A row and a column that can be read in two ways, and what to say of them."""


def lay_out(text: str, legend: Legend) -> Layout:
    lines = _lines(text, legend)
    if not any(line.strip() for line in lines):
        return Layout([])
    separator = _separator(lines, legend)
    layout = _parted(lines, separator, legend) if separator else _drawn(lines, legend)
    if "[" not in legend.entries and len(_NESTED.findall(text)) > 1:
        return layout._replace(doubt=(0, 0, THREE_AXES))
    return layout


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _lines(text: str, legend: Legend) -> list[str]:
    """The lines, without the brackets, marks and comments that programs write around a grid."""
    text = text.removeprefix("\ufeff").replace(EMOJI_STYLE, "").replace("\xa0", BLANK)
    if array := _ARRAY.fullmatch(text):  # NumPy's repr
        text = array[1]
    if rows := _listed_rows(text, legend):
        return rows
    is_lists = "[" in text and re.fullmatch(r"[][,\s]*", _LIST.sub("", text))
    if is_lists and "[" not in legend.entries:  # as Python, NumPy and JSON print them
        return [" ".join(row.split()).replace("'", '"') for row in _LIST.findall(text)]
    lines = text.splitlines()
    if lines and re.fullmatch(r"sep=.", lines[0]):  # Excel's
        lines[0] = ""
    uncommented = ["" if _COMMENT.match(line) else line for line in lines]  # numpy.savetxt's
    is_numbers = all(map(_NUMBERS.fullmatch, uncommented))
    return uncommented if is_numbers and re.search(r"\d", "".join(uncommented)) else lines


def _listed_rows(text: str, legend: Legend) -> list[str]:
    """The rows of a flat list of strings, as FrozenLake keeps its maps. Else none."""
    if not re.fullmatch(r"\s*\[[,\s]*\]\s*", _QUOTED_ROW.sub("", text)):
        return []
    rows = _QUOTED_ROW.findall(text)
    return [] if any(spelling(row) in legend.entries for row in rows) else rows


def _separator(lines: list[str], legend: Legend) -> str | None:
    """A mark that the legend names is a symbol, and parts nothing."""
    bare = [line.strip() for line in lines if line.strip()]
    for mark in "\t;,":
        parted = sum(mark in row for row in bare)
        single = sum(mark not in row and _is_one_cell(row, legend) for row in bare)
        if parted and 2 * (parted + single) > len(bare) and mark not in legend.entries:
            return mark
    if _is_one_symbol_among_tabs(lines) and not legend.has_floor(bare):
        return "\t"
    return BLANK if _is_spaced(bare, legend) else None


def _is_one_symbol_among_tabs(lines: list[str]) -> bool:
    """Whether the rows are equally long, with at most a symbol each, and not in one column."""
    rows = [line for line in lines if line]
    if any(len(row.strip("\t")) > 1 or BLANK in row for row in rows):
        return False
    places = {indent_of(row) for row in rows if row.strip()}
    return len({row.count("\t") for row in rows}) == 1 and len(places) > 1


def _is_one_cell(word: str, legend: Legend) -> bool:
    return len(word) == 1 or word in legend.entries or bool(NUMBER.fullmatch(word))


def _is_spaced(bare: list[str], legend: Legend) -> bool:
    """Spaces part the cells if a cell has several characters, or the legend has another floor."""
    if BLANK in legend.entries or not any(BLANK in row for row in bare):
        return False
    words = {word for row in bare for word in row.split()}
    return all(_is_one_cell(word, legend) for word in words) and any(
        legend.entries.get(word) == FREE
        or (len(word) > 1 and (word in legend.entries or not word.isdecimal()))
        for word in words
    )


def _parted(lines: list[str], separator: str, legend: Legend) -> Layout:
    spelled = cache(spelling)
    rows = [Row(n, [*map(spelled, _split(line, separator))]) for n, line in enumerate(lines)]
    while not rows[-1].cells:
        rows.pop()
    rows = rows[next(n for n, row in enumerate(rows) if row.cells) :]
    symbols = {cell for row in rows for cell in row.cells}
    is_named = BLANK in legend.entries
    if legend.has_floor(symbols) and not is_named:
        return _within_margin([row for row in rows if row.cells], separator, legend)
    if separator != "\t":
        return Layout([row for row in rows if row.cells], separator)
    doubt = _empty_line(rows)
    if not legend.entries and all(len(line.strip()) == 1 for line in lines if line):
        doubt = 0, [*rows[0].cells, BLANK].index(BLANK), UNCLEAR_CELL  # the tabs may be indentation
    return Layout(_padded(rows), separator, None if is_named else doubt)


def _split(line: str, separator: str) -> list[str]:
    if separator == BLANK or not (separator in line or line.strip()):
        return line.split()
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell is too long to be a symbol, and will be reported as unknown
        return line.split(separator)


def _within_margin(rows: list[Row], separator: str, legend: Legend) -> Layout:
    """In a map that writes its floor, empty rows and columns around it are no part of it."""
    filled = [[n for n, cell in enumerate(row.cells) if cell != BLANK] for row in rows]
    used = [number for number, columns in enumerate(filled) if columns]
    left, right = min(filled[n][0] for n in used), max(filled[n][-1] for n in used) + 1
    inner = [Row(row.line, row.cells[left:right], left) for row in rows[used[0] : used[-1] + 1]]
    has_margin = len(inner) < len(rows) or len(inner[0].cells) < len(rows[0].cells)
    symbols = {cell for row in inner for cell in row.cells}
    if has_margin or len(used) < len(inner) or legend.has_floor(symbols - {FREE}):
        for number, row in enumerate(inner):
            if BLANK in row.cells:
                return Layout(inner, separator, (number, row.cells.index(BLANK), UNCLEAR_CELL))
    return Layout(inner, separator)


def _drawn(lines: list[str], legend: Legend) -> Layout:
    """Spaces around the rows are layout, unless it takes them to make the map a rectangle."""
    is_named = BLANK in legend.entries
    has_floor = legend.has_floor(set().union(*lines)) and not is_named
    rows = _rows(lines, whole_rows_of_floor=not has_floor)
    drawn = [lines[row.line] for row in rows]
    bare = [line.strip() for line in drawn]
    indents = [indent_of(line) for line in drawn]
    stripped = [Row(row.line, bare[n], indents[n]) for n, row in enumerate(rows)]
    margin = min(indent for indent, row in zip(indents, bare, strict=True) if row)
    shifted = [row for row, indent in enumerate(indents) if bare[row] and indent > margin]
    has_gaps = any(BLANK in row for row in bare)
    is_even = len(set(map(len, bare))) == 1 and not has_gaps
    if any("\t" in line for line in drawn) or (is_even and not (shifted or is_named)):
        return Layout(stripped, doubt=_first_space(stripped))
    if len(set(map(len, drawn))) == 1:
        return _with_spaces_for_floor(rows, legend)
    if has_floor or not (shifted or has_gaps or is_named):
        return Layout(stripped, doubt=_first_space(stripped))
    if len({len(row) for row in bare if row}) == 1 and not (has_gaps or is_named):
        return Layout(rows, doubt=(shifted[0], margin, UNCLEAR_SPACE))
    if len({len(line.rstrip()) for line in drawn}) == 1:  # the spaces at the ends are strays
        rows = [Row(row.line, lines[row.line].rstrip()) for row in rows]
    if not is_named and (doubt := _empty_line(rows)):
        return Layout(rows, doubt=doubt)
    return _with_spaces_for_floor(_padded(rows), legend)


def _rows(lines: list[str], *, whole_rows_of_floor: bool) -> list[Row]:
    filled = [number for number, line in enumerate(lines) if line.strip()]
    first, last = filled[0], filled[-1]
    if whole_rows_of_floor:
        floor = BLANK * len(lines[first])
        while first > 0 and lines[first - 1] == floor:
            first -= 1
        while last + 1 < len(lines) and lines[last + 1] == floor:
            last += 1
    return [Row(number, lines[number]) for number in range(first, last + 1)]


def _with_spaces_for_floor(rows: list[Row], legend: Legend) -> Layout:
    """A margin that lies beyond a whole column of wall could never be entered, and is dropped."""
    if BLANK in legend.entries:
        return Layout(rows)
    columns = [set(cells) for cells in zip(*(row.cells for row in rows), strict=True)]
    used = [number for number, symbols in enumerate(columns) if symbols != {BLANK}]

    def is_wall(column: int) -> bool:
        return all(legend.meaning(symbol) == WALL for symbol in columns[column])

    left = used[0] if is_wall(used[0]) else 0
    right = used[-1] + 1 if is_wall(used[-1]) else len(columns)
    rows = [Row(row.line, row.cells[left:right], left) for row in rows]
    unclear = _like_layout([symbols == {BLANK} for symbols in columns[left:right]], len(rows))
    return Layout(rows, doubt=(0, unclear[0], UNCLEAR_SPACE) if unclear else None)


def _padded(rows: list[Row]) -> list[Row]:
    """An editor may have stripped spaces and tabs from the ends of the lines."""
    width = max(len(row.cells) for row in rows)
    check_size(width * len(rows), 4, 1, "the map")
    return [Row(row.line, [*row.cells, *BLANK * (width - len(row.cells))]) for row in rows]


def _first_space(rows: list[Row]) -> tuple[int, int, str] | None:
    spaced = (number for number, row in enumerate(rows) if BLANK in row.cells)
    return next(((n, rows[n].cells.index(BLANK), UNCLEAR_SPACE) for n in spaced), None)


def _empty_line(rows: list[Row]) -> tuple[int, int, str] | None:
    """Where every other line is empty, the file may be double-spaced."""
    is_double_spaced = len(rows) > 1 and not any(row.cells for row in rows[1::2])
    return (1, 0, UNCLEAR_LINE) if is_double_spaced else None


def _like_layout(is_empty: list[bool], n_rows: int) -> list[int]:
    """Columns of spaces that could be a margin, or the gaps between symbols or between rows."""
    empty = [column for column, flag in enumerate(is_empty) if flag]
    if n_rows == 1 or all(is_empty[1::2]):
        return empty
    return [column for column in empty if column in (0, len(is_empty) - 1)]
