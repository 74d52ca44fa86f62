"""report.html: one file that needs no network."""

import base64
import io
from pathlib import Path
from typing import Any

import jinja2
import polars as pl
from matplotlib.ticker import MaxNLocator

from resweep.analysis.caveats import caveats
from resweep.analysis.pictures.panels import Panels
from resweep.analysis.pictures.plots import MEASURE_NAMES
from resweep.analysis.pictures.scenes import scene_image
from resweep.analysis.results import Results
from resweep.analysis.tables import SHOWN, logged_means, number, with_interval
from resweep.experiment.manifest import CellEntry
from resweep.experiment.plan import as_yaml
from resweep.worlds.view import Scene

MAX_PICTURES = 64
MAX_BANDS = 12
WIDTH, HEIGHT = 420, 190
"""Of a chart's plotting area, in SVG units."""


def render_report(results: Results) -> str:
    manifest, panels = results.manifest, results.panels
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    pages = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    pages.filters.update(number=number, interval=with_interval, yaml=as_yaml)
    cards = _cards(results, panels)
    used = dict.fromkeys(phase.scene for card in cards for phase in card["cell"].phases)
    ranking = results.ranking.drop_nulls("mean").to_dicts()
    overall = results.comparisons.filter(pl.col("setting") == pl.col("setting").first())
    return pages.get_template("report.html.jinja").render(
        manifest=manifest,
        title=manifest.settings.figure.title or manifest.name or "resweep report",
        failures=results.failures,
        ranking=ranking,
        ranking_scale=_Scale(
            [0, *(r[k] or 0 for r in ranking for k in ("mean", "mean_low", "mean_high"))], 100
        ),
        measure=MEASURE_NAMES[ranking[0]["measure"]] if ranking else "",
        overall=overall.to_dicts(),
        caveats=caveats(results),
        claims=results.claims.to_dicts(),
        panels=panels,
        cards=cards,
        measures=[
            name
            for name in (*SHOWN, *logged_means(results))
            if results.cell_summary[name].is_not_null().any()
        ],
        pictures={name: _picture(manifest.scenes[name]) for name in list(used)[:MAX_PICTURES]},
        size=(WIDTH, HEIGHT),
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


def _cards(results: Results, panels: Panels) -> list[dict[str, Any]]:
    """A card for each setting: its chart, its worlds and its competitors' measures."""
    points = panels.points.partition_by("cell", as_dict=True)
    summary = results.cell_summary.join(results.roles, on="cell", maintain_order="left")
    cards = []
    for (setting,), table in summary.partition_by("setting", as_dict=True).items():
        numbers = table["cell"].unique(maintain_order=True).to_list()
        cells: list[CellEntry] = [results.manifest.cells[n] for n in numbers]
        curves = [points[n,] for n in numbers if (n,) in points]
        rows = table.sort("phase", "regret", -pl.col("training_reward"), maintain_order=True)
        cards.append(
            {
                "name": setting,
                "cell": cells[0],
                "agents": dict(
                    zip(table["competitor"].unique(maintain_order=True), cells, strict=True)
                ),
                "rows": rows.to_dicts(),
                "chart": _chart(pl.concat(curves), len(curves) <= MAX_BANDS) if curves else None,
            }
        )
    return cards


def _chart(points: pl.DataFrame, bands: bool) -> dict[str, Any]:
    drawn = ("low", "high", "optimal") if bands else ("mean", "optimal")
    heights = pl.concat(points[name].drop_nulls() for name in drawn).round_sig_figs(4).to_numpy()
    x = _Scale([points["x"].to_numpy().min(), points["x"].to_numpy().max()], WIDTH)
    y = _Scale([heights.min(), heights.max()], HEIGHT)

    def path(name: str) -> pl.Expr:
        return pl.format("{},{}", x(pl.col("x")).round(1), (HEIGHT - y(pl.col(name))).round(1))

    lines = points.group_by("cell", "phase", maintain_order=True).agg(
        pl.col("competitor", "series", "start", "marked").first(),
        mean=path("mean").str.join(" "),
        optimal=path("optimal").gather([0, -1]).str.join(" "),
        band=path("high").str.join(" ") + " " + path("low").reverse().str.join(" ")
        if bands
        else None,
    )
    return {"x": x, "y": y, "lines": lines.to_dicts()}


def _picture(scene: Scene) -> str:
    file = io.BytesIO()
    scene_image(scene, dpi=180).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()
