"""Drawing a scene of a world with Matplotlib."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Circle, FancyArrowPatch, FancyBboxPatch
from PIL import Image

from resweep.analysis.pictures.graphs import draw_graph
from resweep.worlds.view import Scene

FILLS = {".": "#FFFFFF", "#": "#4D4D4D", "S": "#CFE6F5", "P": "#F0B58F"}
GOAL_FILL, ONE_WAY_FILL = "#8FD9C2", "#EEEEEE"
ARROWS = {"^": "↑", ">": "→", "V": "↓", "<": "←"}
PARCEL_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#AA4499", "#997700", "#555555")
LETTERED_UP_TO = 40
"""In a grid with more rows or columns, cells are too small for lines and letters."""


def plain_text(text: str) -> str:
    """Matplotlib would read what stands between dollar signs as mathematics."""
    return re.sub(r"[\x00-\x09\x0b-\x1f]", " ", text).replace("$", r"\$")


def draw_scene(axes: Axes, scene: Scene, *, background: bool = False) -> None:
    """As a `background`, it leaves out what would compete with the things drawn on it."""
    if scene.graph:
        draw_graph(axes, scene.graph, map(plain_text, scene.graph.actions), faint=background)
        return
    scene = scene._replace(arrows=(), parcels=()) if background else scene
    tiles = np.array(scene.tiles).view("U1").reshape(len(scene.tiles), -1)
    image = np.full((*tiles.shape, 3), to_rgb(GOAL_FILL))
    for symbol, fill in {**FILLS, **dict.fromkeys(ARROWS, ONE_WAY_FILL)}.items():
        image[tiles == symbol] = to_rgb(fill)
    axes.imshow(image, interpolation="none")
    axes.set(xticks=[], yticks=[])
    rows, columns = tiles.shape
    box = axes.get_position(original=True).transformed(axes.figure.transSubfigure)
    cell = min(box.width / columns, box.height / rows) * 72 / axes.figure.dpi  # in points
    if max(rows, columns) <= LETTERED_UP_TO:
        lines = {"colors": "#AAAAAA", "linewidths": 0.5, "zorder": 1.5}
        axes.hlines(np.arange(rows - 1) + 0.5, -0.5, columns - 0.5, **lines)  # type: ignore[arg-type]
        axes.vlines(np.arange(columns - 1) + 0.5, -0.5, rows - 0.5, **lines)  # type: ignore[arg-type]
        for row, column in np.argwhere((tiles != ".") & (tiles != "#")):
            letter = ARROWS.get(tiles[row, column], tiles[row, column])
            axes.text(column, row, letter, ha="center", va="center", size=min(0.6 * cell, 12))
    _draw_things(axes, scene, cell)
    axes.set(xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))


def draw_scenes(
    figure: Figure,
    scenes: Sequence[tuple[str, Scene]],
    bottom: float = 0,
    top: float = 1,
    **font: Any,
) -> None:
    """Titled scenes side by side, in the part of the figure from `bottom` to `top`."""
    width, height = min(1 / len(scenes), 0.42 if len(scenes) > 1 else 1), top - bottom
    for number, (title, scene) in enumerate(scenes):
        left = 0.5 + (number - len(scenes) / 2 + 0.04) * width
        room = 0.8 if title else 0.94
        axes = figure.add_axes((left, bottom + 0.03 * height, 0.92 * width, room * height))
        draw_scene(axes, scene)
        axes.set_title(plain_text(title), pad=4, **font)


def scene_image(scene: Scene, dpi: int) -> Image.Image:
    figure = Figure(figsize=(2.0, 1.6), dpi=dpi)
    draw_scenes(figure, [("", scene)])
    return image_of(figure)


def image_of(figure: Figure) -> Image.Image:
    pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    return Image.frombytes("RGBA", size, pixels).convert("RGB")


def _draw_things(axes: Axes, scene: Scene, cell: float) -> None:
    for row, column, text in scene.labels:  # in the corner furthest from the arrows
        low, right = 2 * row >= len(scene.tiles), 2 * column >= len(scene.tiles[0])
        corner = {"ha": "right" if right else "left", "va": "bottom" if low else "top"}
        style = {"color": "#666666", "size": min(0.11 * cell, 9), **corner}
        axes.text(column - 0.46 + 0.92 * right, row - 0.46 + 0.92 * low, plain_text(text), style)
    colour_at = {(r, c): PARCEL_COLOURS[n % len(PARCEL_COLOURS)] for r, c, n in scene.parcels}
    for row, column, to_row, to_column in scene.arrows:
        arrow = FancyArrowPatch(
            (column, row),
            (to_column, to_row),
            arrowstyle="-|>",
            connectionstyle="arc3,rad=0.2",
            shrinkA=0.19 * cell,
            shrinkB=0.2 * cell,
            mutation_scale=0.17 * cell,
            linewidth=0.022 * cell,
            color=colour_at.get((row, column), "black"),
            zorder=3,
        )
        axes.add_patch(arrow)
    aside = 0.2 if scene.agent is not None and scene.labels else 0.0  # both fit in one room
    for row, column, number in scene.parcels:
        _draw_parcel(axes, column + aside, row + aside, number, cell)
    if scene.agent is not None:
        x, y = scene.agent[1] - aside, scene.agent[0] + aside / 4
        axes.add_patch(Circle((x, y), 0.21 if aside else 0.3, fc="#F0E442", ec="black", zorder=4))
        if scene.carried is not None:
            _draw_parcel(axes, x, y, scene.carried, cell)


def _draw_parcel(axes: Axes, x: float, y: float, number: int, cell: float) -> None:
    colour = PARCEL_COLOURS[number % len(PARCEL_COLOURS)]
    box = FancyBboxPatch(
        (x - 0.09, y - 0.09), 0.18, 0.18, "round,pad=0.025", color=colour, zorder=5
    )
    axes.add_patch(box)
    axes.text(
        x, y, str(number), ha="center", va="center_baseline", c="w", size=0.16 * cell, zorder=6
    )
