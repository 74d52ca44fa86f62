"""From Polars' frames and our styles to what plotnine takes."""

from typing import Any

import pandas as pd
import plotnine as p9
import polars as pl

from resweep.analysis.names import distinct
from resweep.analysis.pictures.look import Look
from resweep.analysis.pictures.styles import Style
from resweep.errors import note_once

Order = dict[str, dict[str, str]]
"""For each column of text: its values in order, each with what is drawn for it."""


class Plot(p9.ggplot):  # type: ignore[misc]
    """A plot that knows what its caption must say."""

    notes: list[str]


def plot_of(points: pl.DataFrame, order: Order, notes: list[str], *x_y: str, **more: str) -> Plot:
    plot = Plot(to_pandas(points, order), p9.aes(*x_y, **more))
    plot.notes = notes
    return plot


def to_pandas(frame: pl.DataFrame, order: Order) -> pd.DataFrame:
    """Column by column, to need no pyarrow. Text in `order` becomes categories."""
    data = {
        name: frame[name].to_numpy() for name in frame.columns if frame[name].dtype.is_numeric()
    }
    for name in order.keys() & set(frame.columns):
        codes = frame[name].cast(pl.Enum(list(order[name]))).to_physical().to_numpy()
        data[name] = pd.Categorical.from_codes(codes, list(order[name].values()))
    return pd.DataFrame(data)


def line_scales(styles: dict[str, Style], drawn: dict[str, str]) -> list[Any]:
    for style in dict.fromkeys(styles.values()):
        if len(alike := [name for name, own in styles.items() if own == style]) > 1:
            note_once(
                f"{alike[0]} and {alike[1]} are drawn alike. "
                "Give one of them its own entry in figure.colours or figure.lines."
            )
    dashes = {drawn[n]: (0, each.dash) if each.dash else "solid" for n, each in styles.items()}
    return [p9.scale_colour_manual(colours_of(styles, drawn)), p9.scale_linetype_manual(dashes)]


def colours_of(styles: dict[str, Style], drawn: dict[str, str]) -> dict[str, str]:
    return {drawn[name]: style.colour for name, style in styles.items()}


def legend_of(look: Look, series: dict[str, str], width: float) -> tuple[dict[str, str], int]:
    """Each series' name as it is drawn in a figure so wide, and the legend's number of rows."""
    room = width - look.margin
    drawn = distinct({key: look.fitted(name, room - 0.6, 2) for key, name in series.items()})
    return drawn, look.legend_rows(list(drawn.values()), width)
