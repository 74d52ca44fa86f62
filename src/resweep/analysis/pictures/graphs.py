"""Drawing a world as a graph or, if every step ends the episode, as its arms' mean rewards."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Circle

from resweep.engine.records import Floats
from resweep.worlds.view import Graph, Link

ACTION_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#997700", "#56B4E9")
START_FILL = "#CFE6F5"
RADIUS = 0.2
MOST_REWARDS, MOST_NUMBERED = 8, 40
"""With more different rewards or more states, their numbers are left out."""


def is_bandit(graph: Graph) -> bool:
    return all(link.next is None for link in graph.links)


def frame_of(graph: Graph) -> tuple[float, float, float, float]:
    """The top, left, bottom and right of its picture. The actions' names go below any reward."""
    places = np.array(graph.places)
    (top, left), (bottom, right) = places.min(axis=0) - 0.75, places.max(axis=0) + 0.75
    return top, left, bottom + 0.2, right


def draw_graph(axes: Axes, graph: Graph, names: Iterable[str], faint: bool = False) -> None:
    """An arrow's colour is its action, and its width its chance. `faint` makes it a background."""
    if is_bandit(graph):
        return _draw_arms(axes, graph, faint)
    top, left, bottom, right = frame_of(graph)
    axes.set(xlim=(left, right), ylim=(bottom, top), xticks=[], yticks=[], aspect="equal")
    axes.set_frame_on(False)
    unit = _unit(axes)
    colours = ["#CCCCCC"] if faint else ACTION_COLOURS
    draw_links(
        axes, graph, graph.links, [colours[each.action % len(colours)] for each in graph.links]
    )
    for state, (row, column) in enumerate(graph.places):
        fill = START_FILL if state in graph.starts else "white"
        axes.add_patch(
            Circle((column, row), RADIUS, fc=fill, ec="#333333", lw=0.015 * unit, zorder=4)
        )
        if len(graph.places) <= MOST_NUMBERED:
            size = min(0.22 * unit, 10)
            axes.text(
                column, row, str(state), ha="center", va="center_baseline", size=size, zorder=6
            )
    if not faint:
        _label_rewards(axes, graph, float(np.clip(0.2 * unit, 4.5, 9)))
        _label_actions(axes, list(names), float(np.clip(0.2 * unit, 5, 9)))
    return None


def draw_links(
    axes: Axes, graph: Graph, links: Iterable[Link], colours: Any, zorder: float = 2
) -> None:
    links = list(links)
    if not links:
        return
    if is_bandit(graph):  # a mark on each arm
        arms, rows = [link.action for link in links], [link.state for link in links]
        axes.scatter(arms, rows, 99, colours, marker="^", edgecolors="white", zorder=zorder + 5)
        return
    curves = np.array([_curve(graph, link) for link in links])
    chances = np.array([link.prob for link in links])
    widths = min(_unit(axes), 45) * (0.006 + 0.03 * chances)
    tips, along = curves[:, -1], curves[:, -1] - curves[:, -3]
    along *= ((0.07 + 0.06 * chances) / np.linalg.norm(along, axis=1))[:, None]
    across = along[:, ::-1] * [0.4, -0.4]
    heads = np.stack([tips, tips - along + across, tips - along - across], axis=1)
    style = {"zorder": zorder, "alpha": 0.9 if len(links) < 100 else 0.55}
    axes.add_collection(LineCollection(curves[:, :-1], linewidths=widths, colors=colours, **style))  # type: ignore[arg-type]
    axes.add_collection(PolyCollection(heads, facecolors=colours, linewidths=0, **style))  # type: ignore[arg-type]


def fill_nodes(axes: Axes, graph: Graph, values: Floats, limits: tuple[float, float]) -> None:
    """Colour each state by its value."""
    shades = colormaps["YlGn"](0.7 * (values - limits[0]) / (limits[1] - limits[0]))
    for (row, column), shade in zip(graph.places, shades, strict=True):
        if not is_bandit(graph):
            axes.add_patch(Circle((column, row), 0.92 * RADIUS, fc=shade, lw=0, zorder=5))


def _curve(graph: Graph, link: Link) -> Floats:
    """Points from the rim of one node to the rim of another. An episode's end leads outward."""
    start = complex(*graph.places[link.state][::-1])
    spread = link.action / max(len(graph.actions) - 1, 1)
    if link.next is None or link.next == link.state:
        way = np.exp(1j * np.pi * (0.5 - spread)) * (1 if len(graph.actions) > 1 else -1)
        if link.next is None:
            way = np.exp(1j * np.pi * (0.15 - 0.3 * spread))
            controls = start + way * np.linspace(RADIUS, 0.6, 4)
        else:
            rim, far = RADIUS * np.exp([0.5j, -0.5j]), 0.66 * np.exp([0.55j, -0.55j])
            controls = start + way * np.array([rim[0], far[0], far[1], rim[1]])
    else:
        end = complex(*graph.places[link.next][::-1])
        bend = np.exp(-1j * (0.2 + 0.35 * spread))
        way, reach = (end - start) / abs(end - start), RADIUS + (abs(end - start) - 2 * RADIUS) / 3
        out, into = way * bend, way / bend
        controls = np.array(
            [start + RADIUS * out, start + reach * out, end - reach * into, end - RADIUS * into]
        )
    t = np.linspace(0, 1, 24)[:, None]
    points = (
        np.array([1, 3, 3, 1]) * t ** np.arange(4) * (1 - t) ** np.arange(3, -1, -1)
    ) @ controls
    return np.column_stack([points.real, points.imag])


def _label_rewards(axes: Axes, graph: Graph, size: float) -> None:
    """Each different reward is written once, by the likeliest arrow that pays it, in its colour.

    Of a few places along that arrow, it takes the one that hides least.
    """
    paying = {link.reward: link for link in sorted(graph.links, key=lambda link: link.prob)}
    if len(paying) > MOST_REWARDS:
        return
    curves = np.array([_curve(graph, link) for link in graph.links])
    chances = np.array([link.prob for link in graph.links])
    taken = [(np.array(place[::-1]), np.full(2, RADIUS)) for place in graph.places]
    for reward, link in paying.items():
        if not reward:
            continue
        text, own = f"{reward:+g}", _curve(graph, link)
        half = np.array([0.36 * len(text) + 0.15, 0.62]) * size / _unit(axes)
        along = own[[-1] if link.next is None else [12, 9, 15, 6, 18]]
        outward = np.sign(along[:, 1:] - graph.places[link.state][0]) * [0, half[1]]
        places = np.concatenate([along + outward, along, along - outward])
        hidden = (np.abs(places[:, None, None] - curves) < half).all(axis=-1).sum(axis=-1)
        cost = hidden @ np.where([each == link for each in graph.links], 0, chances)
        for centre, reach in taken:
            cost += 100 * (np.abs(places - centre) < half + reach).all(axis=-1)
        x, y = best = places[cost.argmin()]
        taken.append((best, half))
        box = {"boxstyle": "round,pad=0.12", "fc": "#FFF8D0", "lw": 0}
        colour = ACTION_COLOURS[link.action % len(ACTION_COLOURS)]
        axes.text(x, y, text, c=colour, size=size, ha="center", va="center", bbox=box, zorder=7)


def _label_actions(axes: Axes, names: list[str], size: float) -> None:
    """In a row at the foot, small enough not to touch."""
    if len(names) > len(ACTION_COLOURS):
        return
    texts = [f"action {name}" if name.isdecimal() else name for name in names]
    room = _unit(axes) * np.ptp(axes.get_xlim()) / len(texts)
    size = min(size, room / (0.66 * max(map(len, texts)) + 0.3))
    for action, text in enumerate(texts):
        style = {"color": ACTION_COLOURS[action], "size": size, "ha": "center", "va": "top"}
        axes.text((action + 0.5) / len(texts), 0.02, text, style, transform=axes.transAxes)


def _draw_arms(axes: Axes, graph: Graph, faint: bool) -> None:
    """Bars for one state, and a row of shades for each of several."""
    means = np.zeros((len(graph.places), len(graph.actions)))
    for link in graph.links:
        means[link.state, link.action] += link.prob * link.reward
    if len(means) == 1:
        best, other = ("#AAAAAA", "#DDDDDD") if faint else ("#009E73", "#999999")
        axes.bar(range(means.size), means[0], color=np.where(means[0] == means.max(), best, other))
        axes.spines[["top", "right"]].set_visible(False)
        axes.tick_params(axis="y", direction="in", pad=-3, length=2, labelsize=5)
        for label in axes.get_yticklabels():
            label.set_horizontalalignment("left")
        axes.set_xlim(-0.5 - 0.16 * means.size, means.size - 0.5)
    else:
        axes.imshow(
            means, cmap="Greys" if faint else "YlGn", aspect="auto", alpha=0.5 if faint else 1
        )
        axes.set_yticks([])
    axes.set_xticks([])
    caption = "mean reward by arm" + " and context" * (len(means) > 1)
    bottom, top = axes.get_ylim()
    axes.set_ylim(bottom - 0.12 * (top - bottom), top)
    axes.text(0.5, 0.02, caption, size=6, ha="center", va="bottom", transform=axes.transAxes)


def _unit(axes: Axes) -> float:
    """The length of 1 in the picture, in points."""
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    across, down = np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())
    return min(box.width / across, box.height / down) * 72 / axes.figure.dpi
