"""A maze's symbols, and the legend that says what another tool's symbols mean in them."""

import json
import re
import shlex
from collections.abc import Collection, Mapping

WALL, FREE, START, PIT = "#", ".", "S", "P"
ONE_WAY = "^>V<"
"""North, east, south and west: the order of the actions."""
RESERVED = WALL + FREE + START + PIT + ONE_WAY
OPEN = FREE + START + ONE_WAY
"""The tiles that an agent can stand on."""
BLANK = " "
"""A space, or an empty cell."""
WORDS = {"wall": WALL, "floor": FREE, "start": START, "goal": "G", "pit": PIT}
"""A legend may use these, which need no quotes in YAML or on a command line."""
NUMBER = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
EMOJI_STYLE = "\ufe0f"
"""An invisible mark that may follow a symbol."""
_PLAIN = re.compile(r"[A-Za-z]|-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_MOST_SHOWN = 12
_FROZEN_LAKE = {"F": "floor", "H": "pit"}


def spelling(cell: str) -> str:
    """One way to write a cell. The numbers 1, 1.0 and 1.000e+00 are one symbol."""
    cell = cell.strip()
    if NUMBER.fullmatch(cell) and not cell.isdecimal():
        return repr(float(cell) + 0.0).removesuffix(".0")
    return cell or BLANK


def entries_of(legend: object) -> object:
    """A legend as it was written, with each symbol and meaning in its one spelling."""
    if isinstance(legend, str):
        raise ValueError(
            "it must be a mapping. In a shell, put the whole override in quotes, as in "
            + _override(_FROZEN_LAKE)
        )
    if not isinstance(legend, dict):
        return {} if legend is None else legend
    entries: dict[str, str] = {}
    # An override gives a digit as text, where YAML gave a number. The later one wins.
    for written, meant in {str(key): value for key, value in legend.items()}.items():
        symbol = BLANK if written == "space" else spelling(written.replace(EMOJI_STYLE, ""))
        if meant is None or meant == "":
            raise ValueError(
                f'{written!r} has no meaning. For a wall, write wall, or "#" in quotes'
            )
        meaning = WORDS.get(str(meant).lower(), str(meant).strip().upper() or FREE)
        if entries.setdefault(symbol, meaning) != meaning:
            raise ValueError(f"{symbol!r} has two meanings")
    return entries


class Legend:
    """A symbol with no entry keeps the meaning that it has in our own maps."""

    def __init__(self, entries: Mapping[str, str], goals: Collection[str]) -> None:
        self.entries, self.goals = entries, list(goals)
        self.ours = [*RESERVED, *goals]

    @property
    def meanings(self) -> str:
        """In words, for messages."""
        return f"{', '.join(WORDS)}, or one of {' '.join(self.ours)}"

    def meaning(self, symbol: str, among: Collection[str] = ()) -> str | None:
        """Letter case matters only where the symbols `among` which it stands have both cases."""
        if symbol in self.entries:
            return self.entries[symbol]
        if symbol in self.ours or symbol == BLANK:
            return FREE if symbol == BLANK else symbol
        for other in self.entries:
            if other.lower() == symbol.lower():
                return None if other in among else self.entries[other]
        return symbol.upper() if symbol.isascii() and symbol.upper() in self.ours else None

    def has_floor(self, symbols: Collection[str]) -> bool:
        """Whether any of these, blanks apart, stands for floor."""
        return any(each != BLANK and self.meaning(each) == FREE for each in symbols)

    def to_write(self, unknown: list[str], symbols: Collection[str]) -> str:
        """Advice for a map with these symbols, some of which have no meaning."""
        if not self.entries and {each.upper() for each in symbols} == {*"SFHG"}:
            return f"For FrozenLake's letters, set {_override(_FROZEN_LAKE)}"
        words = {symbol: word for word, symbol in WORDS.items()}
        known = {symbol: words.get(meant, meant) for symbol, meant in self.entries.items()}
        override = _override(known | dict.fromkeys(unknown[:_MOST_SHOWN], "?"))
        advice = f"Set {override}, where each ? is {self.meanings}"
        if len(unknown) > _MOST_SHOWN:
            advice += f". There are {len(unknown) - _MOST_SHOWN:,} more unknown symbols"
        kept = [f"{each} as {words[each]}" for each in words if each in {*symbols} - {*known}]
        if kept:
            advice += f". Unless the legend says otherwise, it reads {', '.join(kept)}"
        return advice


def _override(entries: Mapping[str, str]) -> str:
    """As a shell takes it. The mapping is YAML too, where a word such as `null` needs quotes."""

    def quoted(text: str) -> str:
        is_plain = text in (*WORDS, "space") or _PLAIN.fullmatch(text)
        return text if is_plain else json.dumps(text, ensure_ascii=False)

    pairs = ((quoted("space" if k == BLANK else k), quoted(v)) for k, v in entries.items())
    return shlex.quote("env.legend={" + ", ".join(map(": ".join, pairs)) + "}")
