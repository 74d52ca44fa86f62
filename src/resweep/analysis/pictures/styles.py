"""Each competitor's colour and line, which all of a study's figures and its report share."""

from itertools import count
from typing import NamedTuple

import polars as pl

from resweep.analysis import labels
from resweep.experiment.manifest import Manifest

PALETTE = (
    *("#0072B2", "#D55E00", "#009E73", "#6B6B6B", "#E69F00", "#CC79A7", "#56B4E9", "#000000"),
    *("#882255", "#332288", "#999933", "#44AA99"),
)
"""Okabe and Ito's colours, with grey for their yellow, then four of Paul Tol's muted set."""
LINES: dict[str, tuple[float, ...]] = {
    "solid": (),
    "dashed": (3, 1.2),
    "dashdot": (5, 1.2, 1, 1.2),
    "longdash": (10, 1.5),
    "dotted": (1, 1.2),
}
DASHES = tuple(LINES.values())[:4]
"""Lines differ in dash as well as colour, for print. Dots are left for the optimal return."""


class Style(NamedTuple):
    colour: str
    dash: tuple[float, ...]


def styled_roles(manifest: Manifest) -> tuple[pl.DataFrame, dict[str, Style]]:
    """The cells' roles with a `series` column, and each series' style.

    A series is a competitor or, when there are more than colours, an agent. A colour or a line
    that is given for an agent serves all its competitors, which then differ in the other.
    """
    roles, figure = labels.roles(manifest.cells), manifest.settings.figure
    series, agents = roles["competitor"], [str(cell.labels["agent"]) for cell in manifest.cells]
    if series.n_unique() > len(PALETTE):
        series = pl.Series(agents)
    agent_of = dict(zip(series, agents, strict=True))
    given = {name: each for name, each in figure.colours.items() if isinstance(each, str)}
    colours = {name: given.get(name, given.get(agent)) for name, agent in agent_of.items()}
    places = {n: p for n, p in figure.colours.items() if n in agent_of and isinstance(p, int)}
    taken = {*places.values(), *(p for p, each in enumerate(PALETTE) if each in colours.values())}
    free, styles = (place for place in count() if place not in taken), dict[str, Style]()
    for name, agent in agent_of.items():
        if name not in places and (colour := colours[name]):
            dash = sum(style.colour == colour for style in styles.values())
        else:
            place = places[name] if name in places else next(free)
            colour = PALETTE[place % len(PALETTE)]
            dash = (place + place // len(PALETTE)) * (len(agent_of) > 1)
        used = {style.dash for style in styles.values()}
        while len(agent_of) <= len(DASHES) and DASHES[dash % len(DASHES)] in used:
            dash += 1  # a few lines can all differ, even in print
        line = figure.lines.get(name, figure.lines.get(agent))
        styles[name] = Style(colour, LINES[line] if line else DASHES[dash % len(DASHES)])
    return roles.with_columns(series=series), styles
