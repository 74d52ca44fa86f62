"""The figure of a breakdown: each ranking with its intervals, and heat tables beside it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from polars import col

from resweep.analysis.measures.rankings import Ranking
from resweep.analysis.names import distinct
from resweep.analysis.pictures.look import Look
from resweep.analysis.pictures.panels import NothingToDrawError
from resweep.analysis.pictures.scenes import plain_text
from resweep.analysis.pictures.styles import PALETTE
from resweep.errors import note_once
from resweep.experiment.measures import RANKINGS
from resweep.experiment.settings import WHOLE

MOST_ROWS, MOST_COLUMNS = 40, 30
SHORTEST, LONGEST = 8, 36
"""The letters that a long name is cut to: at the least, and where there is room."""
SIZE = 8
"""Of the text, in points. The lengths below are in inches, and grow with `figure.font_size`."""
ROW, COLUMN, BARS, GAP, LETTER = 0.18, 0.31, 1.05, 0.12, 0.066
WIDEST = 13
"""Rankings that would need more stand one above the other."""
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
_SHADES = [to_hex(colour) for colour in colormaps["YlOrBr"](np.linspace(0, 0.62, 101))]


class _Block(NamedTuple):
    """One ranking, or those of its tables that go on below it."""

    label: str
    whole: pl.DataFrame | None
    tables: dict[str, pl.DataFrame]
    """By the key that breaks it down."""

    @property
    def drawn_width(self) -> float:
        tables = sum(COLUMN * each["value"].n_unique() + GAP for each in self.tables.values())
        return tables + 2 * GAP + (0 if self.whole is None else BARS + COLUMN + GAP)

    @property
    def width(self) -> float:
        return max(self.drawn_width, LETTER * len(self.label))

    def within(self, room: float) -> Iterator[_Block]:
        """Itself, in pieces that are at most so wide."""
        piece = self._replace(tables={})
        for key, rows in self.tables.items():
            values = rows["value"].unique(maintain_order=True).to_list()
            while values:
                count = int((room - piece.drawn_width - GAP) / COLUMN)
                if count < len(values) and (piece.whole is not None or piece.tables):
                    yield piece
                    piece = _Block("", None, {})
                    continue
                piece.tables[key] = rows.filter(col("value").is_in(values[:count]))
                values = values[count:]
        yield piece


class _Page:
    """A figure whose lengths are those for text of `SIZE`, measured from its top left."""

    def __init__(self, width: float, height: float, scale: float, small: float) -> None:
        self.figure, self.size, self.small = (
            Figure((width * scale, height * scale)),
            SIZE * scale,
            small,
        )
        self._width, self._height = width, height

    def text(self, x: float, y: float, text: str, **style: Any) -> None:
        self.figure.text(x / self._width, 1 - y / self._height, text, va="top", **style)

    def axes(self, x: float, y: float, width: float, n_rows: int) -> Axes:
        across, down, height = self._width, self._height, ROW * n_rows
        box = x / across, 1 - (y + height) / down, width / across, height / down
        axes = self.figure.add_axes(box)
        axes.set(ylim=(n_rows - 0.5, -0.5), yticks=[])
        axes.tick_params(labelsize=self.size, length=0)
        axes.spines[:].set_visible(False)
        return axes


def shaded(rows: pl.DataFrame, ranking: Ranking) -> pl.DataFrame:
    """With a `shade`, darker for worse. Scaled regrets share one scale; others, one a column."""
    loss, column = ranking.losses.sign * col("mean"), ["part", "by", "value"]
    if ranking.name not in RANKINGS:
        loss = ((loss - loss.min()) / (loss.max() - loss.min())).over(column).fill_nan(0)
    step = (100 * loss.clip(0, 1)).round().cast(pl.Int64)
    return rows.with_columns(shade=step.replace_strict(range(len(_SHADES)), _SHADES))


def draw_breakdown(rows: pl.DataFrame, rankings: Sequence[Ranking], look: Look) -> Figure:
    """From one part's rows of breakdown.csv."""
    if rows.is_empty():
        raise NothingToDrawError("no setting in this part has a score for every agent.")
    part = None if rows["part"][0] == WHOLE else look.names.word(rows["part"][0])
    title = ": ".join(str(each) for each in (look.figure.title, part) if each is not None)
    rows = _in_words(rows, look)
    blocks = [_block(rows, each, look) for each in rankings if each.name in rows["ranking"]]
    every = rows.filter(col("by").is_null())["competitor"].unique(maintain_order=True)
    names = every.head(MOST_ROWS).to_list()
    notes = ["bars: 95% intervals of the mean", "bold: the best mean"]
    notes += [f"the first {MOST_ROWS} of {len(every)} agents"] * (len(every) > MOST_ROWS)
    notes += [f"the first {MOST_COLUMNS} columns of a table"] * any(
        own["value"].n_unique() > MOST_COLUMNS for own in rows.drop_nulls("by").partition_by("by")
    )
    figure = _lay_out(blocks, names, title, "; ".join(notes), look)
    for text in figure.findobj(Text):
        text.set_fontfamily(look.family)
    return figure


def _lay_out(blocks: list[_Block], names: list[str], title: str, notes: str, look: Look) -> Figure:
    """The rankings stand side by side if they fit, and else one above the other."""
    size = look.figure.font_size or SIZE
    scale, small = size / SIZE, look.figure.font_size or SIZE - 1
    given = look.figure.width and look.figure.width / scale
    heads = [_short(v) for block in blocks for own in block.tables.values() for v in own["value"]]
    # Slanted headings reach so far upward, and to the right.
    slant = 0.75 * LETTER * max(map(len, heads), default=4)
    overhang = max(slant - 2 * GAP, 0)
    least = max(BARS, overhang) + COLUMN + 3 * GAP  # beside the names
    letters = int(np.clip(((given or math.inf) - least - 2 * GAP) / LETTER, SHORTEST, LONGEST))
    shown = [plain_text(_short(name, letters)) for name in names]
    left = 2 * GAP + LETTER * min(letters, max(map(len, names)))
    if given and given < left + least:
        given = left + least
        note_once(
            f"a breakdown needs {given * scale:.2f} inches, so it is wider than figure.width. "
            "Lower figure.font_size, or shorten its headings with `names`."
        )
    beside = left + sum(block.width for block in blocks) + overhang <= (given or WIDEST)
    width = given or max(left + (sum if beside else max)(b.width for b in blocks) + overhang, 5)
    pieces = [piece for block in blocks for piece in block.within(width - left - overhang + 1e-9)]

    def fitted(text: str, room: float, size: float) -> tuple[str, float]:
        lines = look.fitted(text, room * scale, 4, size) if text else ""
        return lines, len(lines.splitlines()) * 1.25 * size / 72 / scale

    title, top = fitted(title, width - 2 * GAP, size + 2.5)
    notes, foot = fitted(notes, width - 2 * GAP, small)
    bands = [pieces] if beside else [[piece] for piece in pieces]
    labels = {each.label: fitted(each.label, 0.92 * (width - left), size) for each in pieces}
    aboves = [0.15 + slant + max(labels[each.label][1] for each in band) for band in bands]
    below = ROW * len(names) + 0.3
    page = _Page(width, top + sum(aboves) + below * len(bands) + foot + 2 * GAP, scale, small)
    page.text(GAP, GAP / 2, title, size=size + 2.5)
    y = top + GAP
    for band, above in zip(bands, aboves, strict=True):
        x = left
        for block in band:
            page.text(x, y, labels[block.label][0], size=size)
            first, *_ = _draw_block(page, block, names, x, y + above)
            if x == left:
                first.set_yticks(range(len(names)), shown)
            x += block.width
        y += above + below
    page.text(GAP, y, notes, size=small, color="#555555")
    return page.figure


def _in_words(rows: pl.DataFrame, look: Look) -> pl.DataFrame:
    names, keys = look.names, rows["by"].drop_nulls().unique(maintain_order=True)
    value = col("value")
    for key in keys:
        values = rows.filter(by=key)["value"].unique(maintain_order=True)
        called = distinct({each: names.value(key, each) for each in values})
        value = pl.when(col("by") == key).then(col("value").replace(called)).otherwise(value)
    return rows.with_columns(
        col("competitor").replace(names.competitors(look.cells)),
        col("by").replace(distinct({key: names.key(key) for key in keys})),
        value=value,
    )


def _block(rows: pl.DataFrame, ranking: Ranking, look: Look) -> _Block:
    own = shaded(rows.filter(ranking=ranking.name), ranking)
    fits = (col("value").rle_id() < MOST_COLUMNS).over("by")
    tables = own.filter(col("by").is_not_null() & fits).partition_by("by", as_dict=True)
    whole = own.filter(col("by").is_null())
    label = look.names.own(ranking.losses.measure, ranking.label)
    return _Block(label, whole, {str(key): each for (key,), each in tables.items()})


def _draw_block(page: _Page, block: _Block, names: list[str], x: float, y: float) -> list[Axes]:
    def placed(rows: pl.DataFrame) -> pl.DataFrame:
        row = col("competitor").replace_strict(names, range(len(names)), default=None)
        return rows.with_columns(row=row).drop_nulls("row")

    drawn, tables = [], block.tables
    if block.whole is not None:
        drawn.append(page.axes(x, y, BARS, len(names)))
        _draw_bars(drawn[-1], placed(block.whole))
        x += BARS + GAP / 2
        tables = {"": block.whole.with_columns(value=pl.lit("mean")), **tables}
    for key, rows in tables.items():
        width = COLUMN * rows["value"].n_unique()
        drawn.append(page.axes(x, y, width, len(names)))
        _draw_table(drawn[-1], placed(rows), page.small)
        drawn[-1].set_xlabel(plain_text(f"by {key}") if key else "", size=page.size)
        x += width + GAP
    return drawn


def _draw_bars(axes: Axes, rows: pl.DataFrame) -> None:
    axes.barh(rows["row"], rows["mean"], height=0.62, color="#C9DFEC")
    ends = rows.drop_nulls("mean_low")
    axes.hlines(ends["row"], ends["mean_low"], ends["mean_high"], color=PALETTE[0], linewidth=1)
    axes.plot(rows["mean"], rows["row"], "o", color=PALETTE[0], markersize=2.2)
    axes.locator_params("x", nbins=3)
    axes.grid(axis="x", color="#E5E5E5", linewidth=0.5)
    axes.set_axisbelow(True)


def _draw_table(axes: Axes, rows: pl.DataFrame, size: float) -> None:
    rows = rows.with_columns(column=col("value").rle_id())
    heads = rows["value"].unique(maintain_order=True)
    squares = rows.select("column", "row").to_numpy()[:, None] + _CORNERS
    shades = rows["shade"].to_list()
    axes.add_collection(PolyCollection(list(squares), fc=shades, ec="white", lw=0.5), autolim=False)
    for column, row, mean, rank in rows.select("column", "row", "mean", "rank").iter_rows():
        text = f"{round(mean, 2) + 0:.2f}" if abs(mean) < 10 else f"{mean:.3g}"
        weight = "bold" if rank == 1 else "normal"
        axes.text(column, row, text, size=size, ha="center", va="center", weight=weight)
    axes.set_xlim(-0.5, len(heads) - 0.5)
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    slanted: dict[str, Any] = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(heads)), [plain_text(_short(each)) for each in heads], **slanted)


def _short(name: str, most: int = LONGEST) -> str:
    end = (most - 3) * 2 // 5
    return name if len(name) <= most else f"{name[: most - 3 - end]}...{name[-end:]}"
