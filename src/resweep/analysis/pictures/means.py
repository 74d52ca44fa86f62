"""The figures of means with their intervals: a ranking, a measure, and a search for options."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import plotnine as p9
import polars as pl
from polars import col

from resweep.analysis import labels
from resweep.analysis.measures.curves import banded
from resweep.analysis.measures.rankings import Ranking
from resweep.analysis.names import distinct
from resweep.analysis.pictures.axes import Axis, View, log_notes
from resweep.analysis.pictures.frames import Plot, legend_of, line_scales, plot_of
from resweep.analysis.pictures.look import Look
from resweep.analysis.pictures.panels import MAX_PANELS, NothingToDrawError, drawn_cells
from resweep.analysis.pictures.styles import PALETTE
from resweep.errors import UserError
from resweep.experiment.matching import check_name, options_of
from resweep.experiment.measures import RunMeasure

MOST_RANKED = 30


def plot_ranking(rankings: Sequence[Ranking], look: Look) -> Plot:
    """A panel for each ranking: means and interquartile means, with 95% intervals."""
    best = pl.concat(
        each.table.drop_nulls("mean").with_columns(ranking=pl.lit(each.name)) for each in rankings
    )
    every = best["competitor"].unique(maintain_order=True).to_list()
    names, called = every[:MOST_RANKED], look.names.competitors(look.cells)
    best = best.filter(col("competitor").is_in(names)).with_columns(
        pl.coalesce(name + end, name) for name in ("mean", "iqm") for end in ("_low", "_high")
    )
    groups, runs = (
        " to ".join(map(str, sorted({min(best[name]), max(best[name])})))
        for name in ("groups", "n_runs")
    )
    notes = ["dot: mean", "diamond: interquartile mean", "95% bootstrap intervals"]
    notes += [f"groups of worlds: {groups}", f"runs in each: {runs}"]
    if any(len(each.losses.shared) < len(each.losses.groups) for each in rankings):
        notes.append("settings that not all agents have are left out")
    if len(every) > len(names):
        notes.append(f"the first {len(names)} of {len(every)} agents")

    width = look.figure.width or max(7.2, 1.2 + 2.6 * len(rankings))
    rows = distinct({name: look.fitted(called[name], 0.36 * width, 2) for name in names[::-1]})
    room = (width - max(map(look.length, rows.values())) - 0.2) / len(rankings) - 0.15
    heads = {each.name: look.names.own(each.losses.measure, each.label) for each in rankings}
    if any(look.length(head) > 1.7 * room for head in heads.values()):
        notes += [head for head in heads.values() if " (" in head]
        heads = {name: head.partition(" (")[0] for name, head in heads.items()}
    titles = distinct({name: look.fitted(head, room, 6) for name, head in heads.items()})
    words = look.words(
        notes, width, look.figure.title or (None if look.figure.caption else "Ranking")
    )
    lines = 4 + max(title.count("\n") for title in titles.values()) + 2.1 * len(names)
    up, down = p9.position_nudge(y=0.13), p9.position_nudge(y=-0.25)
    grey: dict[str, Any] = {"colour": "#555555", "position": down}
    blue: dict[str, Any] = {"colour": PALETTE[0], "position": up}
    bar = p9.aes(x=0, xend="mean", yend="competitor")
    ticks = min(max(int(room / 0.07 / look.small), 2), 6)
    plot = plot_of(best, {"competitor": rows, "ranking": titles}, notes, "mean", "competitor")
    plot += [
        p9.geom_segment(bar, colour="#C9DFEC", size=0.5 * look.small, position=up),
        p9.geom_segment(p9.aes(x="mean_low", xend="mean_high", yend="competitor"), **blue),
        p9.geom_point(size=1.4, **blue),
        p9.geom_segment(p9.aes(x="iqm_low", xend="iqm_high", yend="competitor"), size=0.3, **grey),
        p9.geom_point(p9.aes(x="iqm"), shape="D", size=0.9, fill="white", stroke=0.4, **grey),
        p9.scale_x_continuous(**Axis(False, None, None).scale(ticks, (0.06, 0.08))),
        p9.facet_wrap("ranking", nrow=1, scales="free_x"),
        p9.labs(**words),
        look.theme(width, look.height_of(words) + look.line * lines),
        p9.theme(axis_title=p9.element_blank()),
    ]
    return plot


def plot_sensitivity(curves: pl.DataFrame, label: str, look: Look) -> Plot:
    """From `agent, option, value, mean, low, high`: a panel for each option."""
    # Each option has its own values, in its own order, on what must be one scale.
    points = curves.with_columns(
        series="agent", setting="option", x=pl.col("option") + "\t" + pl.col("value")
    )
    options, width = points["option"].unique(maintain_order=True), look.figure.width or 7.2
    columns = min(2 if len(options) == 4 else 3, len(options), max(1, int(width / 1.6)))
    room = (width - look.margin) / columns - 0.1
    styles = {name: style for name, style in look.styles.items() if name in points["series"]}
    series, rows = legend_of(look, {n: look.names.value("agent", n) for n in styles}, width)
    order = {
        "setting": distinct({key: look.fitted(look.names.key(key), room) for key in options}),
        "x": {each: each for each in points["x"]},
        "series": series,
    }
    notes = ["on the tuning seed", "bars: 95% intervals"]
    words, tall = look.words(notes, width), min(2.2, room) * math.ceil(len(options) / columns) + 0.3

    def values(places: Sequence[str]) -> list[str]:
        pairs = (place.split("\t", 1) for place in places)
        return [
            look.fitted(look.names.value(*each), max(room / len(places), 0.5)) for each in pairs
        ]

    x_name = "value, with the agent's other options at their best"
    plot = plot_of(points, order, notes, "x", "mean", colour="series", group="series")
    plot += [
        p9.geom_line(p9.aes(linetype="series"), size=0.6),
        p9.geom_pointrange(p9.aes(ymin="low", ymax="high"), size=0.4, fatten=3, show_legend=False),
        p9.scale_x_discrete(labels=values),
        p9.facet_wrap("setting", scales="free_x", ncol=columns),
        *line_scales(styles, series),
        p9.guides(colour=p9.guide_legend(nrow=rows)),
        p9.labs(x=look.fitted(x_name, width - look.margin, size=look.size), **words),
        p9.labs(y=look.fitted(label, tall - 0.3, 4, look.size)),
        look.theme(width, tall + look.height_of(words) + look.line * (2 + 1.15 * rows)),
    ]
    return plot


def plot_measure(runs: Iterable[pl.DataFrame], measure: RunMeasure, look: Look) -> Plot:
    """Each agent's mean of a measure, for each value of `figure.x`. `runs` have `cell, value`."""
    figure, names = look.figure, look.names
    roles, places, x_name = _along_x(look, drawn_cells(look.cells, figure, measure.name))
    roles, legend = _in_lines(roles, look)
    roles = _in_panels(roles, look)
    means = (banded(each, ["cell"], col("value").null_count().alias("lacking")) for each in runs)
    points = pl.concat(means).join(roles, on="cell", maintain_order="left")
    notes, called = ["bars: 95% intervals"], names.competitors(look.cells)
    if measure.optional:
        lacking = points.group_by("competitor", maintain_order=True).agg(pl.sum("lacking"))
        counts = ", ".join(f"{called[name]} {count}" for name, count in lacking.iter_rows())
        notes.append(f"runs with no such number: {counts}")
    x = Axis(figure.x_log, *figure.x_limits)
    y = Axis(figure.y_log or measure.logarithmic, *figure.y_limits)
    notes += log_notes(x, y)
    if len(points.filter(~y.shows(col("mean")))):
        notes.append("points at or below 0 are left out of the log axis")
    points = points.drop_nulls("mean").filter(y.shows(col("mean")))
    if points.is_empty():
        raise NothingToDrawError(
            f"figure.y={measure.name} leaves nothing to draw: no run has it. "
            "Choose another measure."
        )
    if y.is_log and len(points.filter(col("low") <= 0)):
        notes.append("bars that reach 0 are cut off at the foot of the axis")
        low = pl.when(col("low") > 0).then("low")
        points = points.with_columns(low.fill_null(pl.min_horizontal(low, "mean").min() / 2))
    is_inside = y.within(col("mean"))
    if is_numbered := x != (False, None, None):
        points, is_inside = _at_numbers(points, x), is_inside & x.within(col("x"))
    if len(points.filter(~is_inside)):
        notes.append("points past the limits of the axes are cut off")

    width, titles = figure.width or 6.4, points["panel"].unique(maintain_order=True)
    if len(titles) > MAX_PANELS:
        notes.append(f"the first {MAX_PANELS} of {len(titles)} panels")
        titles = titles.head(MAX_PANELS)
        points = points.filter(col("panel").is_in(titles.to_list()))
    columns = min(figure.columns or look.most_columns(width), len(titles))
    panel_width = (width - look.margin) / columns
    styles = {name: style for name, style in look.styles.items() if name in points["series"]}
    series, rows = legend_of(look, {name: legend[name] for name in styles}, width)
    panels = distinct({title: look.fitted(title, panel_width - 0.1) for title in titles})
    order, words = {"series": series, "panel": panels}, look.words(notes, width)
    around = look.height_of(words) + look.line * (3.5 + 1.15 * rows)
    tall = min(0.55 * width / columns, 2.9) + 3 * look.line * (len(titles) > 1)
    height = figure.height or around + tall * math.ceil(len(titles) / columns)
    if min((height - around) / math.ceil(len(titles) / columns), panel_width) < 0.3:
        raise NothingToDrawError.for_lack_of_room(len(titles), width, height)
    if is_numbered:
        ticks = min(max(int(panel_width / 0.07 / look.small), 2), 5)
        apart, along = p9.position_identity(), p9.scale_x_continuous(**x.scale(ticks, (0.05, 0.05)))
    else:
        apart, along = p9.position_dodge(0.15), p9.scale_x_discrete()
        room = 0.88 * panel_width / len(places)
        order["x"] = distinct({key: look.fitted(each, room, 4) for key, each in places.items()})
    bars = p9.aes(ymin="low", ymax="high")
    y_name = names.own(measure.name, measure.label)
    plot = plot_of(points, order, notes, "x", "mean", colour="series", group="line")
    plot += [
        p9.geom_line(p9.aes(linetype="series"), size=0.65, position=apart),
        p9.geom_pointrange(bars, size=0.5, fatten=3, position=apart, show_legend=False),
        *line_scales(styles, series),
        along,
        View(x, y),
        p9.facet_wrap("panel", ncol=columns),
        p9.scale_y_continuous(**y.scale(5, (0.05, 0.05))),
        p9.guides(colour=p9.guide_legend(nrow=rows)),
        p9.labs(**words, **look.axis_names(x_name, y_name, width, height - around)),
        look.theme(width, height, has_titles=any(titles)),
    ]
    return plot


def _along_x(look: Look, is_drawn: pl.Series) -> tuple[pl.DataFrame, dict[str, str], str]:
    """The drawn cells' roles, each with its place `x`; the places' names; and the axis's."""
    roles, names, key = look.roles.filter(is_drawn), look.names, look.figure.x or "env"
    cells = [look.cells[number] for number in roles["cell"]]
    known = [options_of(cell.config) | cell.labels for cell in cells]
    check_name("figure.x", key, {name for each in known for name in each}, "key")
    places = pl.Series([str(each.get(key)) for each in known])
    if not look.figure.x and places.n_unique() < roles["setting"].n_unique():
        return roles.with_columns(x="setting"), names.settings(cells), "setting"
    called = {str(each.get(key)): names.value(key, each.get(key)) for each in known}
    x_name = names.own(key, "world") if key == "env" else names.key(key)
    return roles.with_columns(x=places), called, x_name


def _in_lines(roles: pl.DataFrame, look: Look) -> tuple[pl.DataFrame, dict[str, str]]:
    """Each cell's `line`, and each series' name. A line joins the values of an agent's option."""
    legend, lines = look.series_names(), []
    for number, series, competitor in roles.select("cell", "series", "competitor").iter_rows():
        rest = look.cells[number].labels.copy()
        if look.figure.x and look.figure.x.startswith("agent."):
            rest.pop(look.figure.x, None)
        lines.append(labels.competitor(rest))
        if series == competitor:
            legend[series] = look.names.competitor(rest)
    line = pl.Series(lines).rank("dense")
    return roles.with_columns(line=line).with_columns(pl.first("series").over("line")), legend


def _in_panels(roles: pl.DataFrame, look: Look) -> pl.DataFrame:
    """Each cell's `panel`, whose title tells it from the others at the same place on its line."""
    names, cells = look.names, [look.cells[number].labels for number in roles["cell"]]
    keys = dict.fromkeys(key for each in cells for key in each if not labels.is_agents(key))
    places: list[tuple[Any, ...]] = roles.select("line", "x").rows()
    words: list[list[str]] = [[] for _ in cells]
    for key in sorted(keys, key=lambda key: key != "case"):
        finer = [(*place, each.get(key)) for place, each in zip(places, cells, strict=True)]
        if len(set(finer)) > len(set(places)):
            name = names.value if key in ("env", "change", "case") else names.option
            for own, each in zip(words, cells, strict=True):
                own += [name(key, each[key])] if key in each else []
        places = finer
    return roles.with_columns(panel=pl.Series([", ".join(filter(None, own)) for own in words]))


def _at_numbers(points: pl.DataFrame, x: Axis) -> pl.DataFrame:
    points = points.with_columns(col("x").cast(pl.Float64, strict=False))
    if points["x"].has_nulls() or len(points.filter(~x.shows(col("x")))):
        raise UserError(
            "figure.x_log and x_limits need a figure.x whose values are numbers, above 0 for a log."
        )
    return points
