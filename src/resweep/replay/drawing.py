"""Pictures of what an agent believes."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from resweep.analysis.pictures.graphs import (
    ACTION_COLOURS,
    draw_links,
    fill_nodes,
    frame_of,
    is_bandit,
)
from resweep.analysis.pictures.scenes import draw_scene, plain_text
from resweep.replay.beliefs import Beliefs, Move
from resweep.replay.trace import Trace
from resweep.worlds.graph import GraphView
from resweep.worlds.legend import OPEN
from resweep.worlds.view import Link, View

BLUE, RED, GREEN, PURPLE = ACTION_COLOURS[:4]
STRIP_COLUMNS, STRIP_STEPS = 7, 21
NUMBERED_UP_TO = 12


def when(trace: Trace, beliefs: Beliefs, *, in_prose: bool = True) -> str:
    """Unless `in_prose`, a world is named as configs write it."""
    shown, has_changed = trace.rows["phase"][0], trace.has_changed
    if beliefs.phase != shown:
        return "before the change" if has_changed else f"at the end of phase {beliefs.phase}"
    unit = trace.cell.protocol.schedule.unit.removesuffix("s" * (beliefs.t == 1))
    if beliefs.in_force is not None:
        world = trace.cell.worlds.names[beliefs.in_force]
        world = trace.names.world(f"world {beliefs.in_force}: {world}") if in_prose else world
        return f"after {beliefs.t:,} {unit} ({world}{beliefs.moved})"
    since = f"into phase {shown}" if shown else "from the start"
    return f"{beliefs.t:,} {unit} {'after the change' if has_changed else since}"


def draw_beliefs(trace: Trace) -> Figure:
    """A row for each moment: the route and values, where the model is wrong, and what is swept."""
    height = min(3.0, 3.3 * _tallness(trace.moments[0].view)) + 0.75
    figure = Figure(figsize=(10.5, height * len(trace.moments)))
    margins = {"left": 0.01, "right": 0.99, "bottom": 0.02, "top": 1 - 0.6 / height, "wspace": 0.06}
    parts = figure.subfigures(len(trace.moments), squeeze=False)[:, 0]
    for part, beliefs in zip(parts, trace.moments, strict=True):
        route, wrong, swept = part.subplots(1, 3, gridspec_kw=margins)
        part.suptitle(
            plain_text(when(trace, beliefs)) + _returned(beliefs),
            x=0.01,
            y=0.97,
            ha="left",
            weight="bold",
            size=11,
        )
        draw_route(route, beliefs, value_range(trace.moments))
        route.set_title("greedy route" + " and values" * (beliefs.values is not None), size=9)
        for axes in (wrong, swept):
            draw_scene(axes, beliefs.view.scene(), background=True)
        _draw_moves(wrong, beliefs, beliefs.wrong or [], RED)
        _draw_moves(swept, beliefs, beliefs.queued, PURPLE, shift=-0.12)
        _draw_moves(swept, beliefs, beliefs.swept, GREEN)
        count = "not shown" if beliefs.wrong is None else f"{len(beliefs.wrong):,} pair(s)"
        wrong.set_title(f"what the model wrongly expects: {count}", size=9)
        swept.set_title(
            f"just backed up (green): {len(beliefs.swept):,}; "
            f"queued (purple): {len(beliefs.queued):,}",
            size=9,
        )
    return figure


def _tallness(view: View) -> float:
    if not isinstance(view, GraphView):
        return view.shape[0] / view.shape[1]
    top, left, bottom, right = frame_of(view.graph)
    return 0.5 if is_bandit(view.graph) else (bottom - top) / (right - left)


def draw_steps(trace: Trace, beliefs: Beliefs) -> Figure:
    """The greedy route, a picture a step, for worlds whose states are more than a place."""
    steps = list(route_steps(beliefs))
    rows = math.ceil(len(steps) / STRIP_COLUMNS)
    figure = Figure(figsize=(1.6 * STRIP_COLUMNS, 1.9 * rows + 0.4))
    top = 1 - 0.75 / (1.9 * rows + 0.4)
    grid = figure.add_gridspec(
        rows, STRIP_COLUMNS, left=0.01, right=0.99, bottom=0.01, top=top, wspace=0.08, hspace=0.35
    )
    for number, (state, caption, colour) in enumerate(steps):
        axes = figure.add_subplot(grid[number])
        draw_scene(axes, beliefs.world.view.scene(state))
        axes.set_title(caption, size=8, color=colour)
    title = (
        f"The greedy route {when(trace, beliefs)}{_returned(beliefs)}. In red: the model is wrong."
    )
    figure.suptitle(plain_text(title), x=0.01, y=1 - 0.05 / rows, ha="left", size=11)
    return figure


def route_steps(beliefs: Beliefs) -> Iterator[tuple[int, str, str]]:
    """Each state of the route, with a caption and its colour."""
    wrong = {move[:2] for move in beliefs.wrong or []}
    route = beliefs.route[: STRIP_STEPS - 1]
    for number, move in enumerate(route, 1):
        pays = f" {move.reward:+g}" if move.reward else ""
        caption = (
            f"{number}. {beliefs.world.action_names[move.action]}{pays}\nvalue {move.value:.3g}"
        )
        yield move.state, plain_text(caption), RED if move[:2] in wrong else "black"
    last, caption = route[-1], "the end"
    if len(route) < len(beliefs.route):
        caption = "and so on"
    elif not last.ends and last.next in (move.state for move in route):
        caption = "and round again"
    yield last.next, caption, "black"


def draw_route(axes: Axes, beliefs: Beliefs, limits: tuple[float, float]) -> None:
    view = beliefs.view
    scene = view.scene()
    draw_scene(axes, scene, background=True)
    if scene.graph and beliefs.values is not None:
        fill_nodes(axes, scene.graph, beliefs.values, limits)
    elif beliefs.values is not None:
        values = np.full(view.shape, np.nan)
        values.flat[: len(beliefs.values)] = beliefs.values
        values[~np.isin([list(row) for row in scene.tiles], list(OPEN))] = np.nan
        axes.imshow(
            values, cmap="YlGn", vmin=limits[0], vmax=limits[1], alpha=0.6, interpolation="none"
        )
        for row, column in (
            np.argwhere(~np.isnan(values)) if max(view.shape) <= NUMBERED_UP_TO else ()
        ):
            axes.text(
                column + 0.46,
                row + 0.46,
                f"{values[row, column]:.2g}",
                size=5.5,
                ha="right",
                va="bottom",
            )
    _draw_moves(axes, beliefs, beliefs.route, BLUE, reach=0.85)


def _draw_moves(
    axes: Axes,
    beliefs: Beliefs,
    moves: Sequence[Move],
    colour: str,
    reach: float = 0.48,
    shift: float = 0,
) -> None:
    """An arrow toward the cell that each move leads to, or a ring if it stays; counts if many."""
    view = beliefs.view
    if isinstance(view, GraphView):
        links = [Link(move.state, move.action, None if move.ends else move.next) for move in moves]
        draw_links(axes, view.graph, links, colour, zorder=3)
        return
    counts = Counter((*view.cell(move.state), *view.cell(move.next)) for move in moves)
    if not counts:
        return
    row, column, to_row, to_column = np.array(list(counts), float).T
    down, right = to_row - row, to_column - column
    length = np.hypot(down, right)
    down, right, stays = down / np.maximum(length, 1), right / np.maximum(length, 1), length == 0
    roomy = beliefs.values is None  # several states share a cell
    aside = shift + 0.08 * roomy
    x, y = column - aside * down + 0.14 * right * roomy, row + aside * right + 0.14 * down * roomy
    reach -= 0.14 * roomy
    arrows = (x[~stays], y[~stays], reach * right[~stays], reach * down[~stays])
    width = 0.018 if roomy else 0.07
    axes.quiver(
        *arrows,
        color=colour,
        angles="xy",
        scale_units="xy",
        scale=1,
        units="xy",
        width=width,
        headwidth=3.5,
        headlength=3,
        headaxislength=3,
        zorder=7,
    )
    axes.scatter(
        column[stays] + shift,
        row[stays],
        min(90, (100 / max(view.shape)) ** 2),
        "none",
        edgecolors=colour,
        linewidths=1.5,
        zorder=7,
    )
    for i, count in enumerate(counts.values()):
        if roomy and count > 1:
            place = (
                x[i] + reach / 2 * right[i] - 0.07 * down[i],
                y[i] + reach / 2 * down[i] + 0.07 * right[i],
            )
            at = (column[i] + shift, row[i] - 0.12) if stays[i] else place
            axes.text(*at, str(count), color=colour, size=7, ha="center", va="center", zorder=8)


def value_range(moments: Sequence[Beliefs]) -> tuple[float, float]:
    tables = [each.values for each in moments if each.values is not None] or [np.zeros(1)]
    low, high = min(table.min() for table in tables), max(table.max() for table in tables)
    return low, high if high > low else low + 1


def _returned(beliefs: Beliefs) -> str:
    return "" if math.isnan(beliefs.eval_return) else f": return {beliefs.eval_return:.3g}"
