"""The figure of a breakdown: each ranking with its intervals, and heat tables beside it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib import colormaps
from matplotlib.axes import Axes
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
from resweep.experiment.measures import RANKINGS
from resweep.experiment.settings import WHOLE

MOST_ROWS, MOST_COLUMNS = 40, 30
SIZE = 8
"""Of the text, in points. The lengths below are in inches."""
ROW, COLUMN, BARS, GAP, LETTER = 0.18, 0.31, 1.05, 0.12, 0.066
WIDEST = 13
"""Rankings that would need more stand one above the other."""
_SHADES = [to_hex(colour) for colour in colormaps["YlOrBr"](np.linspace(0, 0.62, 101))]


class _Block(NamedTuple):
    label: str
    whole: pl.DataFrame
    tables: dict[str, pl.DataFrame]
    """By the key that breaks it down."""

    @property
    def width(self) -> float:
        columns = [table["value"].n_unique() for table in self.tables.values()]
        drawn = BARS + COLUMN * (1 + sum(columns)) + GAP * (len(columns) + 3)
        return max(drawn, LETTER * len(self.label))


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
    every = pl.concat(block.whole["competitor"] for block in blocks).unique(maintain_order=True)
    names = every.head(MOST_ROWS).to_list()
    heads = [value for block in blocks for each in block.tables.values() for value in each["value"]]
    left = GAP + LETTER * max(len(_short(name)) for name in names)
    above = 0.4 + 0.75 * LETTER * max((len(_short(each)) for each in heads), default=4)
    tall = above + ROW * len(names) + 0.3
    overhang = 0.7 * LETTER * len(_short(heads[-1])) if heads else 0
    beside = left + sum(block.width for block in blocks) <= WIDEST
    width = left + (sum if beside else max)(block.width for block in blocks) + overhang
    figure = Figure((max(width, 5), 0.55 + tall * (1 if beside else len(blocks))))
    x, y = left, figure.get_figheight() - 0.25
    for block in blocks:
        figure.text(x, y - 0.2, plain_text(block.label), _in_inches(figure), size=SIZE)
        _draw_block(figure, block, names, x, y - above, is_named=x == left)
        x, y = (x + block.width, y) if beside else (x, y - tall)
    notes = ["bars: 95% intervals of the mean", "bold: the best mean"]
    notes += [f"the first {MOST_ROWS} of {len(every)} agents"] * (len(every) > MOST_ROWS)
    notes += [f"the first {MOST_COLUMNS} columns of a table"] * any(
        own["value"].n_unique() > MOST_COLUMNS for own in rows.drop_nulls("by").partition_by("by")
    )
    top = figure.get_figheight() - 0.2
    figure.text(GAP, top, plain_text(title), _in_inches(figure), size=SIZE + 2.5)
    figure.text(GAP, 0.1, "; ".join(notes), _in_inches(figure), size=SIZE - 1, color="#555555")
    for text in figure.findobj(Text):
        text.set_fontfamily(look.family)
    return figure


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


def _draw_block(
    figure: Figure, block: _Block, names: list[str], x: float, top: float, *, is_named: bool
) -> None:
    def axes_at(x: float, width: float) -> Axes:
        (across, up), height = figure.get_size_inches(), ROW * len(names)
        axes = figure.add_axes((x / across, (top - height) / up, width / across, height / up))
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.tick_params(labelsize=SIZE, length=0)
        axes.spines[:].set_visible(False)
        return axes

    def placed(rows: pl.DataFrame) -> pl.DataFrame:
        row = col("competitor").replace_strict(names, range(len(names)), default=None)
        return rows.with_columns(row=row).drop_nulls("row")

    bars = axes_at(x, BARS)
    _draw_bars(bars, placed(block.whole))
    if is_named:
        bars.set_yticks(range(len(names)), [plain_text(_short(name)) for name in names])
    x += BARS + GAP / 2
    for key, rows in {"": block.whole.with_columns(value=pl.lit("mean")), **block.tables}.items():
        width = COLUMN * rows["value"].n_unique()
        axes = axes_at(x, width)
        _draw_table(axes, placed(rows))
        axes.set_xlabel(plain_text(f"by {key}") if key else "", size=SIZE)
        x += width + GAP


def _draw_bars(axes: Axes, rows: pl.DataFrame) -> None:
    axes.barh(rows["row"], rows["mean"], height=0.62, color="#C9DFEC")
    ends = rows.drop_nulls("mean_low")
    axes.hlines(ends["row"], ends["mean_low"], ends["mean_high"], color=PALETTE[0], linewidth=1)
    axes.plot(rows["mean"], rows["row"], "o", color=PALETTE[0], markersize=2.2)
    axes.locator_params("x", nbins=3)
    axes.grid(axis="x", color="#E5E5E5", linewidth=0.5)
    axes.set_axisbelow(True)


def _draw_table(axes: Axes, rows: pl.DataFrame) -> None:
    rows = rows.with_columns(column=col("value").rle_id())
    heads = rows["value"].unique(maintain_order=True)
    style: dict[str, Any] = {
        "color": rows["shade"].to_list(),
        "edgecolor": "white",
        "linewidth": 0.5,
    }
    axes.bar(rows["column"], 1, 1, rows["row"] - 0.5, **style)
    for column, row, mean, rank in rows.select("column", "row", "mean", "rank").iter_rows():
        text = f"{round(mean, 2) + 0:.2f}" if abs(mean) < 10 else f"{mean:.3g}"
        weight = "bold" if rank == 1 else "normal"
        axes.text(column, row, text, size=SIZE - 1, ha="center", va="center", weight=weight)
    axes.set_xlim(-0.5, len(heads) - 0.5)
    axes.xaxis.tick_top()
    axes.tick_params(length=0)
    slanted: dict[str, Any] = {"rotation": 45, "ha": "left", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(heads)), [plain_text(_short(each)) for each in heads], **slanted)


def _in_inches(figure: Figure) -> dict[str, object]:
    return {"transform": figure.dpi_scale_trans}


def _short(name: str) -> str:
    return name if len(name) <= 36 else f"{name[:20]}...{name[-13:]}"
