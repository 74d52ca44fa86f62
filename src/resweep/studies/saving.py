"""Putting results in a folder."""

from collections.abc import Callable
from pathlib import Path

from resweep.analysis.folder import write_pictures, write_tables
from resweep.analysis.results import Results
from resweep.files import MANIFEST, written_whole

OURS = (
    *("curves.parquet", "runs.parquet", "summary.csv", "ranking.csv", "comparisons.csv"),
    *("claims.csv", "curves.png", "curves.pdf", "ranking.png", "ranking.pdf", "report.html"),
    *("tuning.csv", "tuned.yaml", "sensitivity.png", "sensitivity.pdf"),
)
"""Files that results may have. All of them go when other results take the folder."""


def write_folder(
    results: Results,
    folder: Path,
    extras: Callable[[Path], None] | None = None,
    *,
    redraw: bool = False,
) -> None:
    """Write results in place of any earlier ones. `redraw` renews only a folder's pictures."""
    with written_whole(folder) as aside:
        if results.manifest.settings.plot:
            write_pictures(results, aside)
        if redraw:
            return
        write_tables(results, aside)
        if extras:
            extras(aside)
        if (folder / MANIFEST).exists():
            for stale in (MANIFEST, *OURS):
                (folder / stale).unlink(missing_ok=True)
