"""Turning plots and scenes into PNG and PDF files."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import matplotlib
import plotnine as p9
from matplotlib.figure import Figure

from resweep.analysis.pictures.scenes import draw_scenes, plain_text
from resweep.analysis.results import Results
from resweep.experiment.manifest import CellEntry
from resweep.worlds.view import Scene

DPI = 200
MOST_SCENES = 8
STRIP = 1.6  # inches for a row of worlds


def save_plot(plot: p9.ggplot, stem: Path, scenes: Sequence[tuple[str, Scene]] = ()) -> None:
    """Draw once and save twice. `scenes` go in a strip above the plot."""
    width, height = plot.theme.getp("figure_size")
    if scenes:
        plot += p9.theme(figure_size=(width, height + STRIP), plot_margin_top=STRIP / width + 0.015)
    with warnings.catch_warnings(action="ignore"):  # plotnine's, about one-point lines and the like
        figure = (plot + p9.theme(dpi=DPI)).draw()
    if scenes:
        draw_scenes(figure, scenes, bottom=height / (height + STRIP))
    save_figure(figure, stem)


def save_figure(figure: Figure, stem: Path) -> None:
    fonts = matplotlib.rc_context({"pdf.fonttype": 42})  # publishers refuse Type 3 fonts
    with fonts, warnings.catch_warnings(action="ignore"):  # about letters that the font lacks
        figure.savefig(f"{stem}.png", dpi=DPI, pil_kwargs={"compress_level": 3})
        figure.set_layout_engine("none")
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})


def save_results(results: Results, stem: Path) -> None:
    manifest, scenes = results.manifest, []
    if manifest.settings.figure.worlds == "only":
        envs = {str(c.labels["env"]): manifest.scenes[c.phases[0].scene] for c in manifest.cells}
        figure = Figure(figsize=(2.4 * len(envs), 2.8))
        draw_scenes(figure, list(envs.items()), top=0.95)
        title = plain_text(str(manifest.settings.figure.title or ""))
        figure.suptitle(title, x=0.02, ha="left", size=10.5)
        save_figure(figure, stem)
        return
    if manifest.settings.figure.worlds == "above":
        scenes = [(title, manifest.scenes[name]) for title, name in _worlds_of(manifest.cells[0])]
    save_plot(results.plot(), stem, scenes[:MOST_SCENES])


def _worlds_of(cell: CellEntry) -> list[tuple[str, str]]:
    """Titles, and the names of their scenes."""
    if cell.keeps_changing and cell.worlds:
        return [(f"world {number}", world.scene) for number, world in enumerate(cell.worlds)]
    shown = [phase for phase in cell.phases if phase.length] or cell.phases[:1]
    titles = {1: [str(cell.labels["env"])], 2: ["before the change", "after the change"]}
    names = titles.get(len(shown)) or [f"phase {number}" for number in range(len(shown))]
    return [(name, phase.scene) for name, phase in zip(names, shown, strict=True)]
