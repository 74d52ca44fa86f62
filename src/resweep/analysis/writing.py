"""Writing a results folder: its tables, and its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from resweep.analysis.batches import Batches
from resweep.analysis.labels import has_rivals
from resweep.analysis.pictures.panels import FURTHER, NothingToDrawError, further_figures
from resweep.analysis.results import Results
from resweep.analysis.tables import write_csv
from resweep.experiment.manifest import FORMAT_VERSION, Manifest
from resweep.experiment.settings import WHOLE, Stats
from resweep.files import MANIFEST, figure_files
lazy from resweep.analysis.exports import export
lazy from resweep.analysis.figures import save_figure, save_plot, save_results
lazy from resweep.analysis.report import render_report


def write_tables(results: Results, folder: Path) -> None:
    _write_parquet(results, results.rows, folder / "curves.parquet")
    _write_parquet(results, results.cell_scores, folder / "runs.parquet")
    _write_parquet(results, results.cell_changes, folder / "changes.parquet")
    _write_parquet(results, results.cell_events, folder / "events.parquet")
    names = ["summary", "claims", *["ranking", "comparisons"] * results.has_rivals]
    names += ["breakdown"] * results.manifest.settings.stats.breaks_down
    for name in (*names, *["costs"] * bool(results.cell_costs)):
        if len(table := getattr(results, name)):
            write_csv(table, folder / f"{name}.csv")
    manifest = results.manifest.model_copy(update={"format_version": FORMAT_VERSION})
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")


def write_pictures(results: Results, folder: Path) -> None:
    """All that shows the results and is no data: figures, the paper's table and the report."""
    settings = results.manifest.settings
    save_results(results, folder / "curves")
    for name, figure in settings.named_figures().items():
        save_results(results.with_one_figure(figure), folder / name)
    bare = results.styled(figure={"caption": None, "worlds": "none"})
    for name in further_figures(results.manifest):
        with suppress(NothingToDrawError):  # such as changes that never came
            save_plot(bare.plot(**FURTHER[name]), folder / name)
    rankings = [each for each in results.rankings if each.losses.shared] * results.has_rivals
    if any(each.table["groups"][0] > 1 for each in rankings):
        save_plot(bare.plot_ranking(), folder / "ranking")
    if settings.table.measures:
        (folder / "table.tex").write_text(export(results, "latex") + "\n", encoding="utf-8")
    for part, stem in _breakdown_stems(settings.stats).items():
        with suppress(NothingToDrawError):  # no setting of the part counts
            save_figure(results.plot_breakdown(part), folder / stem)
    (folder / "report.html").write_text(render_report(results), encoding="utf-8")


def picture_names(manifest: Manifest) -> list[str]:
    """The files that `write_pictures` may write."""
    settings = manifest.settings
    figures = {"curves": settings.figure, **settings.named_figures()}
    stems = [*figures, *further_figures(manifest)]
    stems += ["ranking"] * has_rivals(cell.labels for cell in manifest.cells)
    stems += _breakdown_stems(settings.stats).values()
    texts = [f"{stem}.tex" for stem, figure in figures.items() if figure.caption is not None]
    texts += ["table.tex"] * bool(settings.table.measures)
    return ["report.html", *texts, *figure_files(*stems)]


def _breakdown_stems(stats: Stats) -> dict[str, str]:
    """The parts that get a figure, and the names of their files."""
    if not stats.breaks_down:
        return {}
    return {part: f"breakdown_{part}" for part in stats.parts} or {WHOLE: "breakdown"}


def _write_parquet(results: Results, batches: Batches, file: Path) -> None:
    def labelled(*_: Any) -> Iterator[pl.DataFrame]:  # a plain copy asks for no filter or columns
        return map(results.labelled, batches.slices())

    source = register_io_source(labelled, schema=results.labelled(batches.empty).schema)
    with file.open("wb") as out:
        try:
            source.sink_parquet(out, compression_level=1)
        except pl.exceptions.ComputeError as error:
            # Polars calls a full disk a fault of the format.
            raise OSError(f"cannot write {file.name}: {str(error).rpartition(': ')[2]}") from error
