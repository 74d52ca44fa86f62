"""The plotnine figures."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd
import plotnine as p9
import polars as pl
from polars import col

from resweep.analysis.measures.curves import banded
from resweep.analysis.measures.rankings import Ranking
from resweep.analysis.pictures.panels import (
    MAX_PANELS,
    PALETTE,
    NothingToDrawError,
    Panels,
    Style,
    styled_roles,
)
from resweep.analysis.pictures.scenes import plain_text
from resweep.experiment.manifest import Manifest
from resweep.experiment.measures import RunMeasure
from resweep.experiment.settings import Figure

STRIP_GAP, STRIP_HEIGHT = 0.04, 0.11
"""As shares of the height of a panel's curves."""


def titled(plot: p9.ggplot, figure: Figure) -> p9.ggplot:
    return plot + p9.labs(title=_text(figure.title, 90)) if figure.title is not None else plot


def plot_curves(panels: Panels) -> p9.ggplot:
    """A panel for each setting: mean curves, 95% bands, the optimal return and the timeline."""
    panels = panels.retitled()
    settings = panels.points["setting"].unique(maintain_order=True)
    points = panels.points.filter(col("setting").is_in(settings[:MAX_PANELS].to_list()))
    points = points.with_columns(line=pl.struct("cell", "part").rle_id())
    optimal = points.drop_nulls("optimal").group_by("setting", "part", "x", maintain_order=True)
    changes = points.filter("marked").unique(["setting", "start"], maintain_order=True)
    order = {"setting": settings[:MAX_PANELS].to_list(), "series": list(panels.styles)}
    plot = p9.ggplot(to_pandas(points, order), p9.aes("x", "mean", group="line"))
    notes, scales = [], _scales(panels.styles, fills=panels.strips.is_empty())
    if points["competitor"].n_unique() <= len(PALETTE):
        band = p9.aes(ymin="low", ymax="high", fill="series")
        plot += p9.geom_ribbon(band, alpha=0.2, size=0, show_legend=False)
        notes.append("bands: 95% intervals of the mean")
    if points["optimal"].is_not_null().any():
        best = to_pandas(optimal.agg(pl.mean("optimal")), order)
        plot += p9.geom_line(p9.aes(y="optimal", group="part"), best, linetype="dotted", size=0.5)
        notes.append("dotted: optimal")
    if len(changes):
        marks = to_pandas(changes.select("setting", "start"), order)
        plot += p9.geom_vline(p9.aes(xintercept="start"), marks, colour="#999999", size=0.4)
        notes.append("vertical line: a change")
    if len(settings) > MAX_PANELS:
        notes.append(f"the first {MAX_PANELS} of {len(settings)} panels: report.html has all")
    plot += p9.geom_line(p9.aes(colour="series", linetype="series"), size=0.7)
    if (points.group_by("line").len()["len"] == 1).any():
        plot += p9.geom_point(p9.aes(colour="series"), size=1)
    named = sum(bool(name) for _, name in panels.fills.values())
    if len(panels.strips):
        scales += _timelines(panels, points, order)
    caption = _text("; ".join([*notes, *panels.notes(points)]), 115)
    labels = p9.labs(x=panels.x_name, y=_text(panels.y_name, 40), caption=caption)
    return plot + labels + _facets(points, len(panels.styles), named) + scales


def _timelines(panels: Panels, points: pl.DataFrame, order: dict[str, list[str]]) -> list[Any]:
    """Each panel's strip goes below its lowest point. Bands and worlds share the scale of fills."""
    ends = points.group_by("setting").agg(
        floor=pl.min("low"), top=pl.max_horizontal("high", "optimal").max()
    )
    size = pl.when(col("top") > col("floor")).then(col("top") - col("floor")).otherwise(1)
    corners = panels.strips.join(ends, on="setting", maintain_order="left").with_columns(
        mean=col("floor") - size * (STRIP_GAP + STRIP_HEIGHT * (1 - col("y"))),
        line=pl.struct("cell", "run", "fill").rle_id(),
        world=pl.format("\t{}", "fill"),
    )
    keys = {f"\t{fill}": each for fill, each in panels.fills.items()}
    named = {key: _text(name, 44, 1) for key, (_, name) in keys.items() if name}
    colours = _colours(panels.styles) | {key: colour for key, (colour, _) in keys.items()}
    data = to_pandas(corners, {"setting": order["setting"], "world": list(keys)})
    legend = {"breaks": list(named), "labels": list(named.values())} if named else {"guide": None}
    return [
        p9.geom_polygon(p9.aes(fill="world"), data, size=0),
        p9.scale_fill_manual(colours, **legend),
        p9.scale_y_continuous(expand=(0.005, 0, 0.04, 0)),
    ]


def plot_ranking(rankings: Sequence[Ranking], figure: Figure, most: int = 30) -> p9.ggplot:
    """A panel for each ranking: means and interquartile means, with 95% intervals."""
    names = pl.concat(each.table.drop_nulls("mean")["competitor"] for each in rankings)
    names = names.unique(maintain_order=True).head(most)
    titles = [each.label for each in rankings]
    best = pl.concat(
        each.table.drop_nulls("mean").with_columns(ranking=pl.lit(title))
        for each, title in zip(rankings, titles, strict=True)
    ).filter(col("competitor").is_in(names.to_list()))
    best = best.with_columns(
        pl.coalesce(name + end, name) for name in ("mean", "iqm") for end in ("_low", "_high")
    )
    order = {"competitor": names.to_list()[::-1], "ranking": titles}
    groups, runs = (
        " to ".join(map(str, sorted({min(best[name]), max(best[name])})))
        for name in ("groups", "n_runs")
    )
    caption = (
        "dot: mean; diamond: interquartile mean; 95% bootstrap intervals; "
        f"groups of worlds: {groups}; runs in each: {runs}"
    )
    if any(len(each.losses.shared) < len(each.losses.groups) for each in rankings):
        caption += "; settings that not all agents have are left out"
    up, down = p9.position_nudge(y=0.13), p9.position_nudge(y=-0.25)
    grey: dict[str, Any] = {"colour": "#555555", "position": down}
    blue: dict[str, Any] = {"colour": PALETTE[0], "position": up}
    return (
        p9.ggplot(to_pandas(best, order), p9.aes("mean", "competitor"))
        + p9.geom_segment(
            p9.aes(x=0, xend="mean", yend="competitor"), colour="#C9DFEC", size=4, position=up
        )
        + p9.geom_segment(p9.aes(x="mean_low", xend="mean_high", yend="competitor"), **blue)
        + p9.geom_point(size=1.4, **blue)
        + p9.geom_segment(p9.aes(x="iqm_low", xend="iqm_high", yend="competitor"), size=0.3, **grey)
        + p9.geom_point(p9.aes(x="iqm"), shape="D", size=0.9, fill="white", stroke=0.4, **grey)
        + p9.facet_wrap("ranking", nrow=1, scales="free_x")
        + p9.labs(
            x="", y="", title=_text(figure.title or "Ranking", 90), caption=_text(caption, 125)
        )
        + theme(max(7.2, 1.2 + 2.6 * len(rankings)), 1.7 + 0.3 * len(names))
    )


def plot_sensitivity(curves: pl.DataFrame, label: str, styles: dict[str, Style]) -> p9.ggplot:
    """From `agent, option, value, mean, low, high`: a panel for each option."""
    # Each option has its own values, in its own order, on what must be one scale.
    points = curves.with_columns(
        series="agent", setting="option", x=pl.col("option") + "\t" + pl.col("value")
    )
    order = {name: points[name].unique(maintain_order=True).to_list() for name in ("setting", "x")}
    order["series"] = list(styles)
    columns = 2 if len(order["setting"]) == 4 else min(len(order["setting"]), 3)
    return (
        p9.ggplot(to_pandas(points, order), p9.aes("x", "mean", colour="series", group="series"))
        + p9.geom_line(size=0.6)
        + p9.geom_pointrange(p9.aes(ymin="low", ymax="high"), size=0.4, fatten=3)
        + p9.scale_x_discrete(labels=lambda xs: [str(x).rpartition("\t")[2] for x in xs])
        + p9.facet_wrap("setting", scales="free_x", ncol=columns)
        + _scales(styles)
        + p9.labs(
            x="value, with the agent's other options at their best",
            y=_text(label, 30),
            caption="on the tuning seed; bars: 95% intervals",
        )
        + theme(7.2, 1.4 + 2.2 * math.ceil(len(order["setting"]) / columns))
    )


def plot_measure(
    runs: Iterable[pl.DataFrame], measure: RunMeasure, manifest: Manifest
) -> p9.ggplot:
    """Each agent's mean of a measure, for each value of `figure.x`. `runs` have `cell, value`."""
    roles, styles = styled_roles(manifest)
    key = manifest.settings.figure.x or "env"
    places = pl.Series([str(cell.labels.get(key)) for cell in manifest.cells])
    if not manifest.settings.figure.x and places.n_unique() < roles["setting"].n_unique():
        key, places = "setting", roles["setting"]
    means = (banded(each, ["cell"], col("value").null_count().alias("lacking")) for each in runs)
    serving = pl.Series([cell.serves(measure.name) for cell in manifest.cells])
    roles = roles.with_columns(x=places).filter(serving)
    points = pl.concat(means).join(roles, on="cell", maintain_order="left")
    lacking = points.group_by("competitor", maintain_order=True).agg(pl.sum("lacking"))
    counts = ", ".join(f"{name} {count}" for name, count in lacking.iter_rows())
    caption = "bars: 95% intervals" + f"; runs with no such number: {counts}" * measure.optional
    points = points.drop_nulls("mean")
    if points.is_empty():
        raise NothingToDrawError(f"figure.y={measure.name} leaves nothing to draw: no run has it.")
    styles = {name: style for name, style in styles.items() if name in points["series"]}
    order = {"x": places.unique(maintain_order=True).to_list(), "series": list(styles)}
    scales = _scales(styles)
    if measure.logarithmic:
        points = points.with_columns(col("low").clip(1))
        scales.append(p9.scale_y_log10(labels=lambda values: [f"{each:,.0f}" for each in values]))
    apart = p9.position_dodge(0.15)
    return (
        p9.ggplot(to_pandas(points, order), p9.aes("x", "mean", colour="series", group="series"))
        + p9.geom_line(p9.aes(linetype="series"), size=0.7, position=apart)
        + p9.geom_pointrange(p9.aes(ymin="low", ymax="high"), size=0.5, fatten=3, position=apart)
        + scales
        + p9.labs(x=_text(key, 80), y=_text(measure.label, 28), caption=_text(caption, 110))
        + theme(6.4, 3.8)
    )


def to_pandas(frame: pl.DataFrame, order: dict[str, list[str]]) -> pd.DataFrame:
    """Column by column, to need no pyarrow. Text in `order` becomes categories, safe to draw."""
    data = {
        name: frame[name].to_numpy() for name in frame.columns if frame[name].dtype.is_numeric()
    }
    for name in order.keys() & set(frame.columns):
        codes = frame[name].cast(pl.Enum(order[name])).to_physical().to_numpy()
        data[name] = pd.Categorical.from_codes(codes, _distinct(order[name]))
    return pd.DataFrame(data)


def theme(width: float, height: float) -> p9.theme:
    return p9.theme_bw(base_size=9) + p9.theme(
        figure_size=(width, height),
        legend_position="bottom",
        legend_title=p9.element_blank(),
        legend_key=p9.element_blank(),
        legend_key_width=28,
        legend_box_spacing=0.005,
        panel_grid_minor=p9.element_blank(),
        axis_ticks_minor=p9.element_blank(),
        strip_background=p9.element_rect(fill="#F2F2F2", colour="#7F7F7F"),
        plot_title=p9.element_text(size=10.5, ha="left"),
        plot_caption=p9.element_text(size=7, colour="#555555"),
    )


def _facets(points: pl.DataFrame, n_series: int, n_worlds: int) -> list[Any]:
    count = points["setting"].n_unique()
    envs = points["setting"].str.split(",").list.first().n_unique()
    each = count // envs
    columns = (
        each if count % envs == 0 and 2 < each <= 6 else min(count, max(3, math.ceil(count**0.5)))
    )
    columns = 2 if count == 4 else columns
    rows, width = math.ceil(count / columns), max(6.4 if count == 1 else 7.2, 2.3 * columns)
    legend_rows = math.ceil(n_series / 4)
    world_rows = math.ceil(n_worlds / 2)
    height = (2.6 if count == 1 else 1.95) * rows + 0.95 + 0.2 * legend_rows + 0.4 * world_rows
    guides = {"colour": p9.guide_legend(nrow=legend_rows)}
    if n_worlds:
        guides["fill"] = p9.guide_legend(nrow=world_rows)
    return [
        p9.facet_wrap("setting", ncol=columns, scales="free"),
        theme(width, height)
        + p9.theme(legend_box="vertical", legend_box_just="center", legend_spacing=0),
        p9.guides(**guides),
    ]


def _scales(styles: dict[str, Style], fills: bool = True) -> list[Any]:
    colours = _colours(styles)
    dashes = [(0, style.dash) if style.dash else "solid" for style in styles.values()]
    return [
        p9.scale_colour_manual(colours),
        *[p9.scale_fill_manual(colours, guide=None)] * fills,
        p9.scale_linetype_manual(dict(zip(colours, dashes, strict=True))),
    ]


def _colours(styles: dict[str, Style]) -> dict[str, str]:
    names = _distinct(list(styles))
    return dict(zip(names, (style.colour for style in styles.values()), strict=True))


def _distinct(names: list[str]) -> list[str]:
    """Names as drawn. Those that shortening makes equal get a number."""
    drawn = [name if "\t" in name else _text(name, 34) for name in names]
    return [f"{name} ({i + 1})" if drawn.count(name) > 1 else name for i, name in enumerate(drawn)]


def _text(text: object, width: int, lines: int = 3) -> str:
    return plain_text(textwrap.fill(str(text), width, max_lines=lines, placeholder="..."))
