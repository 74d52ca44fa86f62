"""Turning plots and scenes into PNG and PDF files, and their captions into LaTeX."""

import warnings
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import plotnine as p9
from matplotlib.figure import Figure

from resweep.analysis import latex
from resweep.analysis.names import Names
from resweep.analysis.pictures.frames import Plot
from resweep.analysis.pictures.look import Look, embed_fonts
from resweep.analysis.pictures.panels import drawn_cells
from resweep.analysis.pictures.scenes import draw_scenes, plain_text
from resweep.analysis.results import Results
from resweep.experiment.manifest import CellEntry
from resweep.worlds.view import Scene

DPI = 200
MOST_SCENES = 8
STRIP = 1.6  # inches for a row of worlds


def save_plot(plot: p9.ggplot, stem: Path) -> None:
    save_figure(_drawn(plot), stem)


def save_figure(figure: Figure, stem: Path) -> None:
    """Lay it out once, and save it as a PNG and a PDF."""
    embed_fonts()
    with warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)  # or each file would be drawn twice
        figure.savefig(f"{stem}.png", dpi=DPI, pil_kwargs={"compress_level": 3})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def save_results(results: Results, stem: Path) -> None:
    """The figure that `figure` describes and, if it has a caption, its LaTeX."""
    manifest, look = results.manifest, Look(results.manifest)
    own, notes = look.figure, list[str]()
    cells = list(compress(manifest.cells, drawn_cells(manifest.cells, own, own.y)))
    if own.worlds == "only":
        envs = {c.labels["env"]: manifest.scenes[c.phases[0].scene] for c in cells}
        figure = Figure(figsize=(own.width or 2.4 * len(envs), own.height or 2.8))
        scenes = [(look.names.value("env", name), scene) for name, scene in envs.items()]
        draw_scenes(figure, scenes, top=0.95, size=look.size, family=look.family)
        title = plain_text(str(own.title or ""))
        figure.suptitle(title, x=0.02, ha="left", size=look.size + 1.5, family=look.family)
    elif own.worlds == "above":
        worlds = _worlds_of(cells[0], look.names)[:MOST_SCENES]
        figure, notes = _below(
            [(title, manifest.scenes[name]) for title, name in worlds], results, look
        )
    else:
        plot = results.plot()
        figure, notes = _drawn(plot), plot.notes
    save_figure(figure, stem)
    if own.caption is not None:
        text = latex.figure(stem.name, figure.get_figwidth(), latex.caption(own.caption, notes))
        Path(f"{stem}.tex").write_text(text, encoding="utf-8")


def _drawn(plot: p9.ggplot) -> Figure:
    with warnings.catch_warnings(action="ignore"):  # plotnine's, about one-point lines and the like
        return (plot + p9.theme(dpi=DPI)).draw()


def _below(
    scenes: Sequence[tuple[str, Scene]], results: Results, look: Look
) -> tuple[Figure, list[str]]:
    """The plot below a strip of scenes, and its notes. A given height is that of both."""
    own = look.figure
    strip = min(STRIP, 0.3 * (own.width or 7), 0.35 * (own.height or 7))
    plot: Plot = results.plot(height=max(own.height - strip, 1)) if own.height else results.plot()
    width, height = plot.theme.getp("figure_size")
    height = own.height or height + strip
    figure = _drawn(
        plot + p9.theme(figure_size=(width, height), plot_margin_top=strip / width + 0.015)
    )
    draw_scenes(figure, scenes, bottom=1 - strip / height, size=look.size, family=look.family)
    return figure, plot.notes


def _worlds_of(cell: CellEntry, names: Names) -> list[tuple[str, str]]:
    """Titles, and the names of their scenes."""
    if cell.keeps_changing and cell.worlds:
        return [(names.world(f"world {n}"), world.scene) for n, world in enumerate(cell.worlds)]
    first, *later = [n for n, phase in enumerate(cell.phases) if phase.length] or [0]
    shown = [first, *(number for number in later if cell.phases[number].change)]
    env = names.value("env", cell.labels["env"])
    titles = {1: [env], 2: ["before the change", "after the change"]}
    called = titles.get(len(shown)) or [f"phase {number}" for number in shown]
    scenes = (cell.phases[number].scene for number in shown)
    return [(names.own(each, each), scene) for each, scene in zip(called, scenes, strict=True)]
