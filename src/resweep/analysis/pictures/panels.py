"""Curves laid out in panels: what the figure and the report both draw."""

from typing import NamedTuple

import polars as pl

from resweep.analysis import labels
from resweep.analysis.batches import Batches
from resweep.analysis.measures.curves import (
    AXIS_NAMES,
    mean_curves,
    restarted,
    shows_training_before,
    timeline,
)
from resweep.errors import UserError
from resweep.experiment.manifest import Manifest

PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#6B6B6B", "#E69F00", "#CC79A7", "#56B4E9", "#000000"),
    *("#882255", "#332288", "#999933", "#44AA99"),
)
"""Okabe and Ito's colours, with grey for their yellow, then four of Paul Tol's muted set."""
DASHES = ((), (3, 1.2), (5, 1.2, 1, 1.2), (10, 1.5))
"""Lines differ in dash as well as colour, for print."""
MAX_PANELS = 24
"""In a figure. The report draws every setting."""
MAX_POINTS = 1000
"""On one line."""
POINTS_IN_ALL = 200_000
"""For the figure's lines together, and again for the others. Many lines get fewer points each."""


class Style(NamedTuple):
    colour: str
    dash: tuple[float, ...]


class Panels(NamedTuple):
    points: pl.DataFrame
    """setting, competitor, series, cell, phase, start, marked, x, mean, low, high, optimal."""
    styles: dict[str, Style]
    """By series: a competitor or, when there are more than colours, an agent."""
    x_name: str
    y_name: str


def make_panels(rows: Batches, manifest: Manifest) -> Panels:
    cells, figure = manifest.cells, manifest.settings.figure
    quantity: str = figure.y
    evaluated = any(cell.evaluated for cell in cells)
    if quantity in ("auto", "backups") or (not evaluated and quantity in ("return", "share")):
        quantity = "return" if evaluated else "reward"
    from_zero, phases = shows_training_before(cells), timeline(cells)
    roles, styles = styled_roles(manifest)
    units = [cell.config["schedule"]["unit"] for cell in cells]
    if len(set(units)) > 1:
        roles = roles.with_columns(pl.col("setting") + " (" + pl.Series(units) + ")")
    first = roles["setting"].unique(maintain_order=True).head(MAX_PANELS)
    in_figure = pl.col("setting").is_in(first.to_list())
    most = (POINTS_IN_ALL // pl.len().over(in_figure)).clip(2, MAX_POINTS)
    lines = phases.join(roles, on="cell", maintain_order="left").with_columns(most=most)

    def points_of(batch: pl.DataFrame) -> pl.DataFrame:
        if quantity in ("reward", "online_regret") and not from_zero:
            batch = batch.join(phases, on=["cell", "phase"], how="semi", maintain_order="left")
            batch = restarted(batch, quantity)
        place, count = pl.int_range(pl.len()).over("cell", "phase"), pl.len().over("cell", "phase")
        thinning = lines.select("cell", "phase", "most")
        return (
            mean_curves(batch, quantity)
            .join(thinning, on=["cell", "phase"], maintain_order="left")
            .filter((place % (1 + count // pl.col("most")) == 0) | (place == count - 1))
            .drop("most")
        )

    points = (
        pl.concat(map(points_of, rows))
        .join(lines, on=["cell", "phase"], maintain_order="left")
        .with_columns(x=pl.col("start") + pl.col("t"))
        .filter(pl.col("x") >= (figure.since or 0))
    )
    if points.is_empty():
        raise UserError(
            f"figure.y={quantity} and figure.since={figure.since} leave nothing to draw."
        )
    x_name = " or ".join(sorted(set(units))) + ("" if from_zero else " since the change")
    return Panels(points, styles, x_name, AXIS_NAMES.get(quantity, quantity))


def styled_roles(manifest: Manifest) -> tuple[pl.DataFrame, dict[str, Style]]:
    """The cells' roles with a `series` column, and each series' style."""
    roles = labels.roles(manifest.cells)
    series = roles["competitor"]
    if series.n_unique() > len(PALETTE):
        series = pl.Series([str(cell.labels["agent"]) for cell in manifest.cells])
    names = series.unique(maintain_order=True).to_list()
    places = {n: p for n, p in manifest.settings.figure.colours.items() if n in names}
    free = (place for place in range(len(names) + len(places)) if place not in places.values())
    styles = {}
    for name in names:
        place = places[name] if name in places else next(free)
        dash = DASHES[(place + place // len(PALETTE)) % len(DASHES)] if len(names) > 1 else ()
        styles[name] = Style(PALETTE[place % len(PALETTE)], dash)
    return roles.with_columns(series=series), styles
