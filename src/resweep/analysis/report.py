"""report.html: one file that needs no network."""

import base64
import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from matplotlib.ticker import MaxNLocator

from resweep.analysis.caveats import caveats, disagreement
from resweep.analysis.measures.comparisons import SIGNIFICANT
from resweep.analysis.measures.rankings import Ranking
from resweep.analysis.pictures.heat import shaded
from resweep.analysis.pictures.panels import FURTHER, NothingToDrawError, Panels, further_figures
from resweep.analysis.pictures.scenes import scene_image
from resweep.analysis.pictures.strips import WORLD_COLOURS
from resweep.analysis.results import Results
from resweep.analysis.tables import (
    SHOWN,
    conduct_note,
    further_measures,
    has_many_phases,
    number,
    shown_summary,
    with_interval,
)
from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import CONDUCT
from resweep.experiment.plan import as_yaml
from resweep.experiment.settings import WHOLE
from resweep.worlds.view import Scene

SHORT_NAME = 14
"""With an agent's name of more letters, two rankings do not fit side by side."""
MAX_PICTURES = 64
MAX_WORLDS = 8
"""On one card."""
MAX_BANDS = 12
WIDTH, HEIGHT, STRIP = 420, 190, 25
"""Of a chart's plotting area and of the timeline below it, in SVG units."""
MOST_COLUMNS = 8


def render_report(results: Results) -> str:
    manifest, figures = results.manifest, _figures(results)
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.filters.update(number=number, interval=with_interval, yaml=as_yaml)
    cards = _cards(results, figures)
    used = dict.fromkeys(world["scene"] for card in cards for world in card["worlds"])
    return pages.get_template("report.html.jinja").render(
        manifest=manifest,
        title=manifest.settings.figure.title or manifest.name or "resweep report",
        failures=results.failures,
        rankings=[_ranking(each, results) for each in results.rankings if each.losses.shared],
        parts=_parts(results) if manifest.settings.stats.breaks_down else {},
        disagreement=disagreement(results),
        caveats=caveats(results),
        claims=results.claims.to_dicts(),
        styles={name: style for each in figures for name, style in each.styles.items()},
        cards=cards,
        is_pooled=has_many_phases(results),
        pictures={name: _picture(manifest.scenes[name]) for name in list(used)[:MAX_PICTURES]},
        size=(WIDTH, HEIGHT),
        significant=SIGNIFICANT,
    )


class _Scale:
    """Maps data to a length, with round ticks."""

    def __init__(self, values: list[float], length: float) -> None:
        self.low, self.high, self.length = min(values), max(values), length
        self.high += self.high == self.low
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(self.low, self.high)
        self.ticks = [float(tick) for tick in ticks if -0.01 < self(tick) / length < 1.01]

    def __call__(self, value: Any) -> Any:
        return (value - self.low) * self.length / (self.high - self.low)


def _ranking(ranking: Ranking, results: Results) -> dict[str, Any]:
    table = ranking.table.join(results.conduct(ranking), on="competitor", maintain_order="left")
    rows = table.drop_nulls("mean").to_dicts()
    conduct = {name: head for name, head in CONDUCT.items() if table[name].count()}
    ends = (row[name] or 0 for row in rows for name in ("mean", "mean_low", "mean_high"))
    return {
        "name": ranking.name,
        "label": ranking.label,
        "better": "Lower" if ranking.losses.sign > 0 else "Higher",
        "rows": rows,
        "conduct": conduct,
        "notes": conduct_note(conduct.values()),
        "is_wide": len(conduct) > 1 or max(map(len, table["competitor"])) > SHORT_NAME,
        "scale": _Scale([0, *ends], 100),
        "pairs": ranking.overall.to_dicts(),
    }


def _parts(results: Results) -> dict[str, list[dict[str, Any]]]:
    """For each part of the breakdown, a table for each ranking. The whole comes last."""
    parts: dict[str, list[dict[str, Any]]] = {}
    for part in (*results.manifest.settings.stats.parts, WHOLE):
        for ranking in results.rankings:
            own = shaded(results.breakdown.filter(part=part, ranking=ranking.name), ranking)
            within = own.drop_nulls("by")
            table = {
                "ranking": ranking,
                "rows": own.filter(pl.col("by").is_null()).to_dicts(),
                "columns": within.group_by("by", maintain_order=True)
                .agg(pl.col("value").unique(maintain_order=True))
                .rows(),
                "cells": within.rows_by_key(["competitor", "by", "value"], named=True, unique=True),
            }
            if len(own):
                parts.setdefault(part, []).append(table)
    return parts


def _figures(results: Results) -> list[Panels]:
    """The folder's, and online regret in any case: a chart costs little here."""
    figures = [results.panels(only={})]
    for name in dict.fromkeys(["online_regret", *further_figures(results.manifest)]):
        with suppress(NothingToDrawError):
            figures.append(results.panels(only={}, **FURTHER[name]))
    return list({(each.x_name, each.y_name): each for each in figures[::-1]}.values())[::-1]


def _cards(results: Results, figures: list[Panels]) -> list[dict[str, Any]]:
    """A card for each setting: its charts, its worlds and its competitors' measures."""
    points = [each.points.partition_by("cell", as_dict=True) for each in figures]
    summary = shown_summary(results).join(results.roles, on="cell", maintain_order="left")
    names, cards = (*SHOWN, *further_measures(results)), []
    for (setting,), table in summary.partition_by("setting", as_dict=True).items():
        numbers = table["cell"].unique(maintain_order=True).to_list()
        cells: list[CellEntry] = [results.manifest.cells[n] for n in numbers]
        curves = ([own[n,] for n in numbers if (n,) in own] for own in points)
        order = "phase", "regret", -pl.col("training_reward")
        cards.append(
            {
                "name": setting,
                "cell": cells[0],
                "agents": dict(
                    zip(table["variant"].unique(maintain_order=True), cells, strict=True)
                ),
                "tables": _split([name for name in names if table[name].count()]),
                "rows": table.sort(order, nulls_last=True, maintain_order=True).to_dicts(),
                "charts": [_chart(*both) for both in zip(figures, curves, strict=True) if both[1]],
                "worlds": list(_worlds(cells[0]))[:MAX_WORLDS],
                "n_worlds": len(cells[0].worlds),
            }
        )
    return cards


def _split(measures: list[str]) -> list[list[str]]:
    """The measures of each of a card's tables. Too many for one go on in a second."""
    if len(measures) <= MOST_COLUMNS:
        return [measures]
    return [[name for name in measures if (name in SHOWN) == first] for first in (True, False)]


def _worlds(cell: CellEntry) -> Iterator[dict[str, Any]]:
    """With a timeline, each has its number and its colour in the strip."""
    if cell.keeps_changing and cell.worlds:
        for place, world in enumerate(cell.worlds[:MAX_WORLDS]):
            varies = any(phase.varies and place in phase.worlds for phase in cell.phases)
            caption, colour = f"world {place}: {world.name}", WORLD_COLOURS[place]
            yield {"scene": world.scene, "caption": caption, "colour": colour, "varies": varies}
        return
    first = "before" if any(phase.change for phase in cell.phases) else "the world"
    for place, phase in enumerate(cell.phases[: cell.reported_phases[-1] + 1]):
        if phase.change or not place:
            caption = f"after: {phase.change}" if phase.change else first
            yield {"scene": phase.scene, "caption": caption, "varies": phase.varies}


def _chart(panels: Panels, curves: list[pl.DataFrame]) -> dict[str, Any]:
    points, bands = pl.concat(curves), len(curves) <= MAX_BANDS
    strip = panels.strips.filter(setting=points["setting"][0])
    drawn = ("low", "high", "optimal") if bands else ("mean", "optimal")
    heights = pl.concat(points[name].drop_nulls() for name in drawn).round_sig_figs(4).to_numpy()
    times = pl.concat([points["x"], strip["x"]]).to_numpy()
    x, y = _Scale([times.min(), times.max()], WIDTH), _Scale([heights.min(), heights.max()], HEIGHT)

    def path(height: pl.Expr) -> pl.Expr:
        return pl.format("{},{}", x(pl.col("x")).round(1), height.round(1))

    def line(name: str) -> pl.Expr:
        return path(HEIGHT - y(pl.col(name)))

    best = pl.col("optimal")
    turns = ((best != best.shift()) | (best != best.shift(-1))).fill_null(True)
    lines = points.group_by("cell", "part", maintain_order=True).agg(
        pl.col("competitor", "series", "start", "marked").first(),
        mean=line("mean").str.join(" "),
        optimal=line("optimal").filter(turns).str.join(" "),
        band=line("high").str.join(" ") + " " + line("low").reverse().str.join(" ")
        if bands
        else None,
    )
    shapes = strip.group_by("run", "fill", maintain_order=True).agg(
        corners=path(HEIGHT + STRIP - (STRIP - 5) * pl.col("y")).str.join(" ")
    )
    return {
        "panels": panels,
        "notes": panels.notes(points),
        "x": x,
        "y": y,
        "lines": lines.to_dicts(),
        "shapes": shapes.to_dicts(),
        "bottom": HEIGHT + STRIP * bool(len(strip)),
    }


def _picture(scene: Scene) -> str:
    file = io.BytesIO()
    scene_image(scene, dpi=180).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()
