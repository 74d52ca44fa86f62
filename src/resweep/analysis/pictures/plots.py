"""The figure of curves: a panel for each setting."""

import math
from collections.abc import Sequence
from typing import Any

import plotnine as p9
import polars as pl
from polars import col

from resweep.analysis.names import distinct
from resweep.analysis.pictures.axes import Axis, View, log_notes
from resweep.analysis.pictures.frames import (
    Order,
    Plot,
    colours_of,
    legend_of,
    line_scales,
    plot_of,
    to_pandas,
)
from resweep.analysis.pictures.look import Look
from resweep.analysis.pictures.panels import MAX_PANELS, NothingToDrawError, Panels
from resweep.analysis.pictures.styles import PALETTE, Style

STRIP_GAP, STRIP_HEIGHT = 0.04, 0.11
"""As shares of the height of a panel's curves."""
LEADERS = 8
"""With more series than colours, so many keep their own, and the rest are grey."""
OTHERS = "\tothers"


def plot_curves(panels: Panels, look: Look, ranked: Sequence[str] = ()) -> Plot:
    """Mean curves, 95% bands, the optimal return and the timeline. `ranked` has the best first."""
    figure = look.figure
    x, y = Axis(figure.x_log, *figure.x_limits), Axis(figure.y_log, *figure.y_limits)
    points, left_out = _visible(panels.points, x, y)
    settings = points["setting"].unique(maintain_order=True).to_list()
    points = points.filter(col("setting").is_in(settings[:MAX_PANELS]))
    points, styles = _with_leaders(points, panels.styles, ranked)
    columns, width = _grid(points, look)
    panel_width = (width - look.margin) / columns - 0.3 * (columns > 1)

    names = look.series_names() | {OTHERS: "the other agents"}
    series, legend_rows = legend_of(look, {name: names[name] for name in styles}, width)
    titles = {name: look.fitted(panels.titles[name], panel_width) for name in settings[:MAX_PANELS]}
    order = {"setting": distinct(titles), "series": series}
    layers, notes = _layers(points, order, x)
    if len(settings) > MAX_PANELS:
        notes.append(f"the first {MAX_PANELS} of {len(settings)} panels: report.html has all")
    if OTHERS in styles:
        notes.append(f"in colour: the {LEADERS} agents that rank best")
    notes += [*panels.notes(points), *log_notes(x, y), *left_out]

    fills, guides = colours_of(styles, series), {"colour": p9.guide_legend(nrow=legend_rows)}
    strips = panels.strips.filter(col("setting").is_in(list(titles)))
    worlds = {f"\t{fill}": each for fill, each in panels.fills.items() if len(strips)}
    named = {
        key: look.fitted(look.names.world(name), width - look.margin - 0.4, 1)
        for key, (_, name) in worlds.items()
        if name
    }
    if worlds:
        timelines, y = _timelines(strips, points, order | {"world": {k: k for k in worlds}}, x, y)
        layers += timelines
        fills |= {key: colour for key, (colour, _) in worlds.items()}
    if named:
        world_rows = look.legend_rows(list(named.values()), width)
        guides["fill"], legend_rows = p9.guide_legend(nrow=world_rows), legend_rows + world_rows
    legend = {"breaks": list(named), "labels": list(named.values())} if named else {"guide": None}

    rows, words = math.ceil(len(titles) / columns), look.words(notes, width)
    around = look.height_of(words) + look.line * (2 + 1.15 * legend_rows)
    beside = look.line * (3 + max(title.count("\n") for title in titles.values()))
    usual = min(0.66 * panel_width, 2.3) + beside
    height = figure.height or around + rows * max(usual, 1.9 * (figure.width is None))
    tall = (height - around) / rows - beside
    if min(tall, panel_width) < 0.3:
        raise NothingToDrawError.for_lack_of_room(len(titles), width, height)
    has_strips = strips["setting"].n_unique() == len(titles)
    longest = look.length(f"{max(points['x'].abs()):,.0f}")
    x_ticks, y_ticks = int(panel_width / (1.3 * longest + 0.08)), int(tall / look.line / 1.7)
    plot = plot_of(points, order, notes, "x", "mean", group="line")
    plot += [
        *layers,
        *line_scales(styles, series),
        p9.scale_fill_manual(fills, **legend),
        p9.scale_x_continuous(**x.scale(min(max(x_ticks, 2), 6), (0.03, 0.03))),
        p9.scale_y_continuous(
            **y.scale(
                min(max(y_ticks, 2), 6), (0.005 if has_strips else 0.04, 0.04), 0.1 * has_strips
            )
        ),
        View(x, y),
        p9.facet_wrap("setting", ncol=columns, scales="free"),
        p9.guides(**guides),
        p9.labs(**words, **look.axis_names(panels.x_name, panels.y_name, width, height - around)),
        look.theme(width, height, has_titles=any(titles.values())),
    ]
    return plot


def _visible(points: pl.DataFrame, x: Axis, y: Axis) -> tuple[pl.DataFrame, list[str]]:
    """The points that the axes can show, each in a `line`, and a note on any others."""
    is_shown = x.shows(col("x")) & y.shows(col("mean"))
    own = points.with_columns(shown=is_shown, inside=x.within(col("x")))
    own = own.with_columns(line=pl.struct("cell", "part", "shown").rle_id())
    # A line runs on to the edge of its panel, and so needs the first point past it.
    beside = (col("inside").shift(n, fill_value=False).over("line") for n in (-1, 1))
    own = own.filter(pl.any_horizontal("inside", *beside))
    kept = own.filter("shown")
    if kept.filter("inside").is_empty():
        raise NothingToDrawError(
            "figure.x_limits, x_log or y_log leave nothing to draw. Widen the limits; "
            "a log axis shows only values above 0."
        )
    if y.is_log:  # a band that reaches 0 runs to the foot of its panel
        low = pl.when(col("low") > 0).then("low")
        least = pl.min_horizontal(low, "mean", pl.lit(y.low, pl.Float64)).min().over("setting")
        optimal = pl.when(col("optimal") > 0).then("optimal")
        kept = kept.with_columns(low=low.fill_null(least), optimal=optimal)
    is_lost = ~col("shown") & (col("x") != 0)
    notes = ["points at or below 0 are left out of the log axis"] * any(
        own.select(is_lost).to_series()
    )
    if y.low is not None or y.high is not None:
        notes += ["curves are cut off at the limits of the y axis"] * any(
            kept.select(col("inside") & ~y.within(col("mean"))).to_series()
        )
    return kept, notes


def _with_leaders(
    points: pl.DataFrame, styles: dict[str, Style], ranked: Sequence[str]
) -> tuple[pl.DataFrame, dict[str, Style]]:
    series = dict(points.select("competitor", "series").unique().iter_rows())
    styles = {name: style for name, style in styles.items() if name in series.values()}
    if len(styles) <= len(PALETTE) or not ranked:
        return points, styles
    leaders = list(dict.fromkeys(series[name] for name in ranked if name in series))[:LEADERS]
    own = pl.when(col("series").is_in(leaders)).then("series").otherwise(pl.lit(OTHERS))
    # Later lines are drawn over earlier ones.
    points = points.with_columns(series=own).with_columns(
        line=col("line") + (col("series") != OTHERS) * (col("line").max() + 1)
    )
    return points, {name: styles[name] for name in leaders} | {OTHERS: Style("#D0D0D0", ())}


def _grid(points: pl.DataFrame, look: Look) -> tuple[int, float]:
    """The panels in a row, and the figure's width."""
    count, figure = points["setting"].n_unique(), look.figure
    envs = points["setting"].str.split(",").list.first().n_unique()
    each = count // envs
    columns = (
        each if count % envs == 0 and 2 < each <= 6 else min(count, max(3, math.ceil(count**0.5)))
    )
    columns = 2 if count == 4 else columns
    if figure.width:
        columns = min(columns, look.most_columns(figure.width))
    columns = min(figure.columns or columns, count)
    return columns, figure.width or min(max(6.4 if count == 1 else 7.2, 2.3 * columns), 24)


def _layers(points: pl.DataFrame, order: Order, x: Axis) -> tuple[list[Any], list[str]]:
    """What is drawn in each panel, and a note on each thing that the legend does not name."""
    layers: list[Any] = []
    notes = []
    if points["competitor"].n_unique() <= len(PALETTE) and (points["high"] > points["low"]).any():
        band = p9.aes(ymin="low", ymax="high", fill="series")
        layers.append(p9.geom_ribbon(band, alpha=0.2, size=0, show_legend=False))
        notes.append("bands: 95% intervals of the mean")
    if points["optimal"].count():
        best = points.drop_nulls("optimal").group_by("setting", "part", "x", maintain_order=True)
        data = to_pandas(best.agg(pl.mean("optimal")), order)
        layers.append(
            p9.geom_line(p9.aes(y="optimal", group="part"), data, linetype="dotted", size=0.5)
        )
        notes.append("dotted: optimal")
    start = col("start")
    changes = points.filter("marked", x.shows(start), x.within(start))
    if len(changes):
        marks = to_pandas(changes.select("setting", "start").unique(maintain_order=True), order)
        layers.append(p9.geom_vline(p9.aes(xintercept="start"), marks, colour="#999999", size=0.4))
        notes.append("vertical line: a change")
    layers.append(p9.geom_line(p9.aes(colour="series", linetype="series"), size=0.65))
    if len(alone := points.filter(pl.len().over("line") == 1)):
        data = to_pandas(alone, order)
        layers.append(p9.geom_point(p9.aes(colour="series"), data, size=1, show_legend=False))
    return layers, notes


def _timelines(
    strips: pl.DataFrame, points: pl.DataFrame, order: Order, x: Axis, y: Axis
) -> tuple[list[Any], Axis]:
    """Each panel's strip, below its lowest point or the limit; and a y axis with room for it."""
    floor, top = pl.min("low"), pl.max_horizontal("high", "optimal").max()
    ends = points.group_by("setting").agg(
        floor=y.forward(floor if y.low is None else pl.lit(y.low)),
        top=y.forward(top if y.high is None else pl.lit(y.high)),
        first=pl.min("x"),
        last=pl.max("x"),
    )
    size = pl.when(col("top") > col("floor")).then(col("top") - col("floor")).otherwise(1)
    ends = ends.with_columns(size=size if y.low is None else size.max())

    def below(share: Any) -> pl.Expr:
        return y.back(col("floor") - col("size") * share)

    is_cut = x.is_log or x.low is not None or x.high is not None
    corners = strips.join(ends, on="setting", maintain_order="left").with_columns(
        x=col("x").clip("first", "last") if is_cut else col("x"),
        mean=below(STRIP_GAP + STRIP_HEIGHT * (1 - col("y"))),
        line=pl.struct("cell", "run", "fill").rle_id(),
        world=pl.format("\t{}", "fill"),
    )
    layers: list[Any] = [p9.geom_polygon(p9.aes(fill="world"), to_pandas(corners, order), size=0)]
    if len(flat := ends.filter(col("top") <= col("floor"))):  # else the strip fills the panel
        above = to_pandas(flat.with_columns(above=below(-1)), order)
        layers.append(p9.geom_blank(p9.aes("first", "above"), above, inherit_aes=False))
    if y.low is None:
        return layers, y
    lowest = ends.select(below(STRIP_GAP + STRIP_HEIGHT).min()).item()
    blank = to_pandas(ends.with_columns(bottom=lowest, edge=y.low), order)
    box = p9.aes(xmin="first", xmax="last", ymin="bottom", ymax="edge")
    cover = p9.geom_rect(box, blank, inherit_aes=False, fill="white", size=0)
    return [cover, *layers], y._replace(low=lowest)
