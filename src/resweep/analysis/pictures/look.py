"""How a figure looks on the page: its size, its font, its words and its legend."""

import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

import matplotlib
import plotnine as p9
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path

from resweep.analysis.names import Names
from resweep.analysis.pictures.scenes import plain_text
from resweep.analysis.pictures.styles import styled_roles
from resweep.errors import note_once
from resweep.experiment.manifest import Manifest

FONTS = {"sans": "DejaVu Sans", "serif": "STIXGeneral"}
"""They come with Matplotlib, so a figure is the same on every machine."""
UNBROKEN = "\N{NO-BREAK SPACE}"
KEY = 2.7
"""The length of a line in a legend, in font sizes."""


def embed_fonts() -> None:
    """Publishers refuse Type 3 fonts, which Matplotlib writes by default.

    It reads this setting as a file is written, by whatever route, so it must stay set.
    """
    matplotlib.rcParams.update({"pdf.fonttype": 42, "ps.fonttype": 42})


@cache
def _letters_of(family: str) -> frozenset[int]:
    """The character codes that a font can draw."""
    return frozenset(get_font(findfont(FontProperties(family=[family]))).get_charmap())


class Look:
    """Lengths are in inches, and sizes of text in points."""

    def __init__(self, manifest: Manifest) -> None:
        embed_fonts()
        self.cells, self.figure = manifest.cells, manifest.settings.figure
        self.names, self.family = Names(manifest.settings.names), FONTS[self.figure.font]
        self.roles, self.styles = styled_roles(manifest)
        self.size = self.figure.font_size or 9.0
        """Of the names of axes."""
        self.small = self.figure.font_size or 7.2
        """Of all other text."""
        self.line = self.small * 1.25 / 72
        """The height of a line of that text."""
        self.margin = 0.1 + 3.2 * self.line
        """About what the y axis takes, with its ticks and its name."""
        self._legend = 0.0
        """The width of the widest that has been laid out."""

    def series_names(self) -> dict[str, str]:
        agents = {name: self.names.value("agent", name) for name in self.styles}
        return agents | self.names.competitors(self.cells)

    def length(self, text: str, size: float | None = None) -> float:
        font = FontProperties(family=[self.family], size=size or self.small)
        with warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
            widths = (
                text_to_path.get_text_width_height_descent(line, font, ismath=False)[0]
                for line in text.splitlines()
            )
            return max(widths, default=0) / 72

    def fitted(self, text: object, room: float, lines: int = 3, size: float | None = None) -> str:
        """The text in lines that are at most so long, and safe to draw."""
        words = " ".join(str(text).split()).replace(" = ", f"{UNBROKEN}={UNBROKEN}")
        known = _letters_of(self.family)
        if lacking := [each for each in words if each.isprintable() and ord(each) not in known]:
            note_once(
                f"the figures' {self.figure.font} font has no {lacking[0]}, so a box is drawn. "
                "Try the other figure.font, or other letters in `names`."
            )
        letters = math.ceil(1.1 * len(words) * room / (self.length(words, size) or 1))
        for most in range(max(min(letters, len(words)), 4), 3, -1):
            wrapped = textwrap.fill(words, most, max_lines=lines, placeholder="...")
            if self.length(wrapped, size) <= room:
                break
        return plain_text(wrapped.replace(UNBROKEN, " "))

    def most_columns(self, width: float) -> int:
        """How many panels can stand in a row and still be read."""
        return max(1, int(width / (0.2 * self.small)))

    def legend_rows(self, names: Sequence[str], width: float) -> int:
        """The fewest rows in which a legend fits a figure. It is filled column by column."""
        lengths = [self.length(name) + (KEY + 1.2) * self.small / 72 for name in names]
        for rows in range(1, len(names) + 1):
            needed = sum(max(lengths[at : at + rows]) for at in range(0, len(names), rows))
            if needed <= width - 0.15:
                break
        self._legend = max(self._legend, needed)
        return rows

    def words(self, notes: Iterable[str], width: float, title: object = None) -> dict[str, str]:
        """A plot's title, and the notes below it unless a caption is to have them."""
        title = self.figure.title if title is None else title
        words = {}
        if title is not None:
            words["title"] = self.fitted(title, width - 0.15, size=self.size + 1.5)
        if self.figure.caption is None and (text := "; ".join(notes)):
            words["caption"] = self.fitted(text, width - 0.15, lines=12)
        return words

    def axis_names(self, x: str, y: str, width: float, height: float) -> dict[str, str]:
        """The figure's own or else these, for panels that are together so large."""
        own = self.figure.x_label, self.figure.y_label
        x, y = (
            usual if name is None else str(name) for name, usual in zip(own, (x, y), strict=True)
        )
        return {
            "x": self.fitted(x, width - self.margin, 2, self.size),
            "y": self.fitted(y, max(height - self.line, 0.5), 3, self.size),
        }

    def height_of(self, words: dict[str, str]) -> float:
        lines = {name: 1.5 + text.count("\n") for name, text in words.items()}
        return self.line * (1.4 * lines.get("title", 0) + lines.get("caption", 0))

    def theme(self, width: float, height: float, *, has_titles: bool = True) -> p9.theme:
        small: dict[str, Any] = {"size": self.small}
        return p9.theme_bw(base_size=self.size) + p9.theme(
            figure_size=(width, height),
            text=p9.element_text(family=self.family, linespacing=1.1),
            axis_title_x=p9.element_text(margin={"t": 3, "unit": "pt"}),
            axis_title_y=p9.element_text(margin={"r": 4, "unit": "pt"}),
            axis_text=p9.element_text(colour="#222222", **small),
            strip_text=p9.element_text(**small) if has_titles else p9.element_blank(),
            legend_text=p9.element_text(margin={"l": 0.3 * self.small, "unit": "pt"}, **small),
            legend_key_spacing_x=0.8 * self.small,
            legend_position="bottom",
            legend_title=p9.element_blank(),
            legend_key=p9.element_blank(),
            legend_key_height=1.1 * self.small,
            legend_key_width=KEY * self.small,
            legend_key_spacing_y=1,
            # A legend is centred under the panels, unless it needs the y axis's room too.
            legend_justification="right" if self._legend > width - self.margin else "center",
            legend_box="vertical",
            legend_box_just="center",
            legend_spacing=2,
            legend_box_spacing=0.04 / width,
            plot_margin=0.04 / width,
            panel_spacing=0.08 / width,
            panel_grid_major=p9.element_line(size=0.5),
            panel_grid_minor=p9.element_blank(),
            panel_border=p9.element_rect(size=0.6),
            axis_ticks_major=p9.element_line(size=0.6),
            axis_ticks_minor=p9.element_blank(),
            strip_background=p9.element_rect(fill="#F2F2F2", colour="#7F7F7F", size=0.6),
            plot_title=p9.element_text(size=self.size + 1.5, ha="left"),
            plot_title_position="plot",
            plot_caption=p9.element_text(colour="#555555", ha="left", ma="left", **small),
            plot_caption_position="plot",
        )
