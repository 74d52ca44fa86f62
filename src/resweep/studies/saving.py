"""Putting results in a folder."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from resweep.analysis.folder import check_folders, read_manifest
from resweep.analysis.labels import has_rivals
from resweep.analysis.merge import read_folders
from resweep.analysis.results import Results
from resweep.analysis.writing import picture_names, write_pictures, write_tables
from resweep.config.composer import Composer
from resweep.config.settings import restyled
from resweep.errors import UserError
from resweep.experiment.manifest import Manifest
from resweep.experiment.plan import Plan
from resweep.files import MANIFEST, Output, claim, figure_files

DATA = (MANIFEST, "curves.parquet", "runs.parquet", "changes.parquet", "events.parquet")
"""The files from which a folder's results are read."""


def result_names(source: Plan | Manifest, *, tuned: bool = False) -> list[str]:
    """The files that these results will have."""
    settings, names = source.settings, [*DATA, "summary.csv", "costs.csv"]
    names += ["breakdown.csv"] * settings.stats.breaks_down
    if has_rivals(cell.labels for cell in source.cells):
        names += ["ranking.csv", "comparisons.csv"]
    if settings.claims or (tuned and settings.tune.recheck):
        names += ["claims.csv"]
    if settings.plot:
        manifest = source if isinstance(source, Manifest) else Manifest.of(source, {})
        names += picture_names(manifest)
    if tuned:
        names += ["tuning.csv", "tuned.yaml"]
        names += figure_files("sensitivity") * settings.plot
    return names


def inputs_of(composer: Composer, plans: Sequence[Plan]) -> Iterator[Path]:
    """The files that YAML and users' code were read from, and any file that an option may name."""
    yield from composer.files_read
    yield from {Path(file) for plan in plans for cell in plan.cells for file in cell.keys.files}
    words = {word for plan in plans for cell in plan.cells for word in _words(cell.config)}
    for folder in composer.code_folders:
        yield from (Path(folder, word) for word in words)


def write_folder(
    results: Results, output: Output, extras: Callable[[Path], None] | None = None
) -> None:
    """Write results in place of any earlier ones."""
    with output.writing() as aside:
        if results.manifest.settings.plot:
            write_pictures(results, aside)
        write_tables(results, aside)
        if extras:
            extras(aside)


def save_in(results: Results, folder: Path) -> None:
    """Write finished results. If the folder is already theirs, its tuning files stay.

    Results do not say which configs were read, so tuned.yaml is always taken for an input.
    """
    words = {word for cell in results.manifest.cells for word in _words(cell.config)}
    with claim(folder, "results", adding=_is_home_of(results, folder)) as output:
        output.expect(result_names(results.manifest), [folder / "tuned.yaml", *words])
        write_folder(results, output)


def read_restyled(folders: Sequence[Path], overrides: Sequence[str]) -> Results:
    """The folders as one, under overrides of their figures, tables and names."""
    results = read_folders(folders)
    if not overrides:
        return results
    return results.restyled(restyled(Composer(), overrides, results.manifest.settings))


def report_on(folders: Sequence[Path], out: Path, overrides: Sequence[str] = ()) -> Results:
    """Merge the folders into `out`, with pictures. If it is the one folder, only draw it again."""
    check_folders(folders)
    in_place = all(folder.exists() and out.exists() and out.samefile(folder) for folder in folders)
    with claim(out, "results", adding=in_place) as output:
        results = read_restyled(folders, overrides)
        manifest = results.manifest
        manifest.settings = manifest.settings.model_copy(update={"plot": True})
        names = picture_names(manifest) if in_place else result_names(manifest)
        output.expect(names, (folder / name for folder in folders for name in DATA))
        with output.writing() as aside:
            write_pictures(results, aside)
            if not in_place:
                write_tables(results, aside)
    return results


def _is_home_of(results: Results, folder: Path) -> bool:
    try:
        return read_manifest(folder) == results.manifest
    except UserError, OSError:
        return False


def _words(config: Any) -> Iterator[str]:
    if isinstance(config, str):
        yield config
    elif isinstance(config, dict | list):
        for inner in config.values() if isinstance(config, dict) else config:
            yield from _words(inner)
