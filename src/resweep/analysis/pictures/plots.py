"""The plotnine figures."""

import math
import textwrap
from typing import Any

import pandas as pd
import plotnine as p9
import polars as pl

from resweep.analysis.batches import Batches
from resweep.analysis.measures.curves import AXIS_NAMES, backups_to_solve
from resweep.analysis.pictures.panels import MAX_PANELS, PALETTE, Panels, Style, styled_roles
from resweep.analysis.pictures.scenes import plain_text
from resweep.errors import UserError
from resweep.experiment.manifest import Manifest
from resweep.experiment.settings import Figure

MEASURE_NAMES = {
    "scaled_regret": "scaled regret (0 is optimal; 1 is random in most worlds)",
    "reward_behind_best": "training reward behind the best, as a share",
}


def titled(plot: p9.ggplot, figure: Figure) -> p9.ggplot:
    return plot + p9.labs(title=_text(figure.title, 90)) if figure.title is not None else plot


def plot_curves(panels: Panels) -> p9.ggplot:
    """A panel for each setting: mean curves, 95% bands, the optimal return and changes."""
    settings = panels.points["setting"].unique(maintain_order=True)
    points = panels.points.filter(pl.col("setting").is_in(settings[:MAX_PANELS].to_list()))
    points = points.with_columns(line=pl.struct("cell", "phase").rle_id())
    optimal = points.drop_nulls("optimal").group_by("setting", "phase", "x", maintain_order=True)
    changes = points.filter("marked").unique(["setting", "start"], maintain_order=True)
    order = {"setting": settings[:MAX_PANELS].to_list(), "series": list(panels.styles)}
    plot = p9.ggplot(to_pandas(points, order), p9.aes("x", "mean", group="line"))
    notes = []
    if points["competitor"].n_unique() <= len(PALETTE):
        plot += p9.geom_ribbon(p9.aes(ymin="low", ymax="high", fill="series"), alpha=0.2, size=0)
        notes.append("bands: 95% intervals of the mean")
    if points["optimal"].is_not_null().any():
        best = to_pandas(optimal.agg(pl.col("optimal").mean()), order)
        plot += p9.geom_line(p9.aes(y="optimal", group="phase"), best, linetype="dotted", size=0.5)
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
    labels = p9.labs(x=panels.x_name, y=panels.y_name, caption="; ".join(notes))
    return plot + labels + _scales(panels.styles) + _facets(points, len(panels.styles))


def plot_ranking(ranking: pl.DataFrame, figure: Figure, most: int = 30) -> p9.ggplot:
    """Each competitor's mean and interquartile mean, with 95% intervals."""
    best = ranking.drop_nulls("mean").head(most)
    parts = [
        best.select(
            "competitor",
            statistic=pl.lit(title),
            value=name,
            low=pl.coalesce(f"{name}_low", name),
            high=pl.coalesce(f"{name}_high", name),
        )
        for name, title in (("mean", "mean"), ("iqm", "interquartile mean"))
    ]
    order = {
        "competitor": best["competitor"].to_list()[::-1],
        "statistic": ["mean", "interquartile mean"],
    }
    fewest, most_runs = min(best["n_runs"]), max(best["n_runs"])
    runs = f"{fewest} to {most_runs}" if fewest < most_runs else fewest
    caption = (
        f"95% bootstrap intervals; groups of worlds: {best['groups'][0]}; runs in each: {runs}"
    )
    if ranking["settings_left_out"].sum():
        caption += "; settings that not all agents have are left out"
    return (
        p9.ggplot(to_pandas(pl.concat(parts), order), p9.aes("value", "competitor"))
        + p9.geom_segment(p9.aes(x=0, xend="value", yend="competitor"), colour="#C9DFEC", size=4)
        + p9.geom_errorbarh(p9.aes(xmin="low", xmax="high"), height=0.35, colour=PALETTE[0])
        + p9.geom_point(colour=PALETTE[0], size=1.2)
        + p9.facet_wrap("statistic")
        + p9.labs(
            x=MEASURE_NAMES[best["measure"][0]],
            y="",
            title=_text(figure.title or "Ranking", 90),
            caption=caption,
        )
        + theme(7.2, 1.6 + 0.25 * len(best))
    )


def plot_sensitivity(curves: pl.DataFrame, measure: str, styles: dict[str, Style]) -> p9.ggplot:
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
            y=_text(MEASURE_NAMES[measure], 30),
            caption="on the tuning seed; bars: 95% intervals",
        )
        + theme(7.2, 1.4 + 2.2 * math.ceil(len(order["setting"]) / columns))
    )


def plot_backups(rows: Batches, manifest: Manifest) -> p9.ggplot:
    """The backups that each agent needs to solve each world."""
    key = manifest.settings.figure.x or "env"
    roles, styles = styled_roles(manifest)
    places = pl.Series([str(cell.labels.get(key)) for cell in manifest.cells])
    points = pl.concat(backups_to_solve(batch, manifest.cells) for batch in rows).join(
        roles.with_columns(x=places), on="cell", maintain_order="left"
    )
    unsolved = points.group_by("competitor", maintain_order=True).agg(pl.col("unsolved").sum())
    never = ", ".join(f"{name} {count}" for name, count in unsolved.iter_rows())
    order = {"x": places.unique(maintain_order=True).to_list(), "series": list(styles)}
    points = points.drop_nulls("mean").with_columns(low=pl.col("low").clip(1))
    if points.is_empty():
        raise UserError("figure.y=backups leaves nothing to draw: no evaluated run got there.")
    return (
        p9.ggplot(to_pandas(points, order), p9.aes("x", "mean", colour="series", group="series"))
        + p9.geom_line(p9.aes(linetype="series"), size=0.7)
        + p9.geom_pointrange(p9.aes(ymin="low", ymax="high"), size=0.5, fatten=3)
        + p9.scale_y_log10(labels=lambda values: [f"{value:,.0f}" for value in values])
        + _scales(styles)
        + p9.labs(
            x=_text(key, 80),
            y=_text(AXIS_NAMES["backups"], 28),
            caption=_text(f"bars: 95% intervals; runs that never got there: {never}", 110),
        )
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


def _facets(points: pl.DataFrame, n_series: int) -> list[Any]:
    count = points["setting"].n_unique()
    envs = points["setting"].str.split(",").list.first().n_unique()
    each = count // envs
    columns = (
        each if count % envs == 0 and 2 < each <= 6 else min(count, max(3, math.ceil(count**0.5)))
    )
    columns = 2 if count == 4 else columns
    rows, width = math.ceil(count / columns), max(6.4 if count == 1 else 7.2, 2.3 * columns)
    legend_rows = math.ceil(n_series / 4)
    height = (2.6 if count == 1 else 1.95) * rows + 0.95 + 0.2 * legend_rows
    return [
        p9.facet_wrap("setting", ncol=columns, scales="free"),
        theme(width, height),
        p9.guides(colour=p9.guide_legend(nrow=legend_rows)),
    ]


def _scales(styles: dict[str, Style]) -> list[Any]:
    names = _distinct(list(styles))
    colours = dict(zip(names, (style.colour for style in styles.values()), strict=True))
    dashes = [(0, style.dash) if style.dash else "solid" for style in styles.values()]
    return [
        p9.scale_colour_manual(colours),
        p9.scale_fill_manual(colours, guide=None),
        p9.scale_linetype_manual(dict(zip(names, dashes, strict=True))),
    ]


def _distinct(names: list[str]) -> list[str]:
    """Names as drawn. Those that shortening makes equal get a number."""
    drawn = [name if "\t" in name else _text(name, 34) for name in names]
    return [f"{name} ({i + 1})" if drawn.count(name) > 1 else name for i, name in enumerate(drawn)]


def _text(text: object, width: int) -> str:
    return plain_text(textwrap.fill(str(text), width, max_lines=3, placeholder="..."))
