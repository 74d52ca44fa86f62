"""LaTeX that compiles with booktabs and graphicx alone. Users' text stays text."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise, starmap
from typing import NamedTuple

COLUMN, PAGE = 3.25, 6.7
"""In inches: the narrowest column, and page, among the usual two-column styles."""

_MATH = {
    **{"\\": r"\backslash", "~": r"\sim", "<": "<", ">": ">", "|": "|", "{": r"\{", "}": r"\}"},
    **{"±": r"\pm", "≤": r"\leq", "≥": r"\geq", "≈": r"\approx", "∞": r"\infty", "→": r"\to"},
    **{"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": r"\times", "·": r"\cdot"},
    **{"\N{MICRO SIGN}": r"\mu", "ϵ": r"\epsilon", "ε": r"\varepsilon", "λ": r"\lambda"},
    **{"Λ": r"\Lambda", "°": r"^\circ", "²": "^2", "³": "^3", "ς": r"\varsigma"},
}
_TEXT = {
    **{each: f"\\{each}" for each in "&%$#_"},
    **{"^": r"\^{}", '"': "''", "`": "{}`{}", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}"},
    **{"ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}", "…": r"\ldots{}", "“": "``", "”": "''"},
    **{"\N{EN DASH}": "--", "\N{EM DASH}": "---", "\N{NO-BREAK SPACE}": "~"},
    **{"\N{LEFT SINGLE QUOTATION MARK}": "`", "\N{RIGHT SINGLE QUOTATION MARK}": "'"},
}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_GREEK = {
    *("alpha", "beta", "gamma", "delta", "zeta", "eta", "theta", "iota", "kappa", "mu", "nu"),
    *("xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
    *("Gamma", "Delta", "Theta", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega"),
}


class Grid(NamedTuple):
    """A table of plain text."""

    heads: list[str]
    rows: list[list[str]]
    bold: Collection[tuple[int, int]]
    """The row and the column of each cell to stress."""
    labels: int = 1
    """How many columns come before those of numbers."""
    spans: Sequence[tuple[str, int]] = ()
    """Titles above the columns of numbers, each with the number of columns that it covers."""

    @property
    def width(self) -> float:
        """A generous guess in inches, for 9-point text."""
        letters = [
            max(*map(len, _lines(head, column)), *(len(each) for each in column), 1)
            for head, *column in zip(self.heads, *self.rows, strict=True)
        ]
        lengths, at = [4.7 * n + 8 for n in letters], self.labels
        total = sum(lengths[:at])
        for title, count in self.spans or [("", len(lengths) - at)]:
            total, at = total + max(sum(lengths[at : at + count]), 4.7 * len(title) + 8), at + count
        return total / 72


def escaped(text: object) -> str:
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]+", " ", unicodedata.normalize("NFC", str(text)))
    return re.sub(r"-(?=-)|[^-]", lambda found: _letter(found[0]), text)


def caption(text: object, notes: Iterable[str]) -> str:
    """The user's words and then each note, all as sentences."""
    parts = [str(text).strip(), *(note[:1].upper() + note[1:] for note in notes)]
    return " ".join(each if each[-1] in ".?!" else f"{each}." for each in parts if each)


def figure(name: str, width: float, words: str) -> str:
    """A float for a PDF of this name, at its own size so that its text keeps its size."""
    kind = "figure*" if width > 1.25 * COLUMN else "figure"
    body = [rf"\includegraphics{{{name}.pdf}}", _caption(words, f"fig:{name}")]
    return _float(kind, body) + "\n"


def table(grids: Sequence[Grid], words: str, label: str) -> str:
    """A float. It spans both columns if it must, and shrinks only if that is not enough."""
    width = max(grid.width for grid in grids)
    parts = [tabular(grid, breaks_heads=True) for grid in grids]
    if width > PAGE:
        fit = r"\ifdim\width>\linewidth\linewidth\else\width\fi"
        parts = [f"\\resizebox{{{fit}}}{{!}}{{%\n{part}}}" for part in parts]
    body = [_caption(words, f"tab:{label}"), r"\medskip\small\setlength{\tabcolsep}{4pt}"]
    return _float("table*" if width > COLUMN else "table", [*body, stacked(parts)])


def stacked(tabulars: Iterable[str]) -> str:
    return "\n\\par\\medskip\n".join(tabulars)


def tabular(grid: Grid, *, breaks_heads: bool = False) -> str:
    def line(cells: Iterable[str]) -> str:
        text = " & ".join(cells) + r" \\"
        return "{}" * text.startswith(("[", "*")) + text  # else it would belong to the line break

    def cell(row: int, column: int, text: str) -> str:
        if column >= grid.labels:
            text = re.sub(r"(?<!\w)-(?=\d)", "\N{MINUS SIGN}", text)
        return rf"\textbf{{{escaped(text)}}}" if (row, column) in grid.bold else escaped(text)

    def head(place: int, text: str) -> str:
        if not breaks_heads:
            return escaped(text)
        lines = [escaped(each) for each in _lines(text, [row[place] for row in grid.rows])]
        side = "l" if place < grid.labels else "r"
        joined = r"\\{}".join(lines)
        return (
            rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}"
            if lines[1:]
            else joined
        )

    lines = [rf"\begin{{tabular}}{{{'l' * grid.labels}{'r' * (len(grid.heads) - grid.labels)}}}"]
    lines.append(r"\toprule")
    if grid.spans:
        titles = (rf"\multicolumn{{{n}}}{{c}}{{{escaped(title)}}}" for title, n in grid.spans)
        ends = list(accumulate((n for _, n in grid.spans), initial=grid.labels))
        rules = (rf"\cmidrule(lr){{{start + 1}-{end}}}" for start, end in pairwise(ends))
        lines += [line([*[""] * grid.labels, *titles]), " ".join(rules)]
    lines += [line(starmap(head, enumerate(grid.heads))), r"\midrule"]
    lines += (
        line(cell(r, c, text) for c, text in enumerate(row)) for r, row in enumerate(grid.rows)
    )
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])


def _lines(head: str, column: Sequence[str]) -> list[str]:
    """A heading is broken between words, so that it does not widen its column much."""
    room = max([14, *map(len, column)])
    return textwrap.wrap(head, room, break_long_words=False, break_on_hyphens=False) or [""]


def _caption(words: str, label: str) -> str:
    return f"\\caption{{{escaped(words)}}}\n\\label{{{label}}}"


def _float(kind: str, body: list[str]) -> str:
    return "\n".join([rf"\begin{{{kind}}}[t]", r"\centering", *body, rf"\end{{{kind}}}"])


def _letter(letter: str) -> str:
    if letter == "-":  # before another, which would make a dash of the two
        return "-{}"
    if letter in _TEXT:
        return _TEXT[letter]
    if letter in _MATH:
        return f"${_MATH[letter]}$"
    if letter.isascii():
        return letter
    parts = unicodedata.normalize("NFD", letter)
    if len(parts) == 2 and parts[0].isascii() and parts[0].isalpha() and parts[1] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1]]}{{{parts[0]}}}"
    if found := re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, "")):
        name = found[2].lower() if found[1] == "SMALL" else found[2].capitalize()
        if name in _GREEK:
            return f"$\\{name}$"
    # XeLaTeX and LuaLaTeX take any letter. pdfLaTeX would stop, so it gets the letter's number.
    return rf"\ifdefined\Umathcode {letter}\else (U+{ord(letter):04X})\fi{{}}"
