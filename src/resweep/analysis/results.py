"""An experiment's results, and the frames that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import polars as pl

from resweep.analysis import labels
from resweep.analysis.batches import Batches
from resweep.analysis.measures.claims import judge_claims
from resweep.analysis.measures.comparisons import compare
from resweep.analysis.measures.losses import Losses, losses_of
from resweep.analysis.measures.ranking import rank
from resweep.analysis.measures.scores import score_runs, stand_ins_for_worst
from resweep.analysis.measures.summary import summarise
from resweep.analysis.pictures.panels import Panels, make_panels
from resweep.experiment.cell import name_of
from resweep.experiment.manifest import Manifest
from resweep.experiment.rows import Frames

if TYPE_CHECKING:
    from plotnine import ggplot


@dataclass(frozen=True, repr=False)
class Results:
    """`rows` and `notes` name cells by their place in the manifest; the frames below by labels."""

    manifest: Manifest
    rows: Batches
    notes: Batches
    cell_changes: Batches
    cell_events: Batches

    def __repr__(self) -> str:
        return f"<Results of {len(self.manifest.cells)} cells, {self.rows.n_rows:,} rows>"

    @property
    def curves(self) -> pl.DataFrame:
        """A row for each run and checkpoint: curves.parquet, all of it in memory."""
        return self.labelled(self.rows.whole())

    @property
    def scores(self) -> pl.DataFrame:
        """A row for each run and phase, with its measures: runs.parquet."""
        return self.labelled(self.cell_scores.whole())

    @property
    def changes(self) -> pl.DataFrame:
        """A row for each sudden change that a run met: changes.parquet."""
        return self.labelled(self.cell_changes.whole())

    @property
    def events(self) -> pl.DataFrame:
        """A row for each event that an agent reported: events.parquet."""
        return self.labelled(self.cell_events.whole())

    @property
    def summary(self) -> pl.DataFrame:
        """A row for each cell and phase after a change: summary.csv."""
        return self.labelled(self.cell_summary)

    @cached_property
    def ranking(self) -> pl.DataFrame:
        """The competitors across all settings, best first: ranking.csv."""
        return rank(self.losses)

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        """Differences between competitors: comparisons.csv."""
        return compare(self.losses)

    @cached_property
    def claims(self) -> pl.DataFrame:
        """The experiment's claims, tested: claims.csv."""
        manifest = self.manifest
        return judge_claims(
            manifest.name or "", manifest.settings.claims, self.rows, manifest.cells
        )

    @property
    def has_rivals(self) -> bool:
        """Whether there is more than one competitor to rank."""
        return self.roles["competitor"].n_unique() > 1

    @property
    def failures(self) -> dict[str, str]:
        """What went wrong in each cell that has no rows."""
        return {name_of(cell.labels): cell.failure for cell in self.manifest.cells if cell.failure}

    @cached_property
    def panels(self) -> Panels:
        return make_panels(self.rows, self.manifest)

    def plot(self) -> "ggplot":
        """The figure of curves.png, to show, extend or save."""
        from resweep.analysis.pictures.plots import plot_backups, plot_curves, titled

        figure = self.manifest.settings.figure
        if figure.y == "backups":
            return titled(plot_backups(self.rows, self.manifest), figure)
        return titled(plot_curves(self.panels), figure)

    @cached_property
    def roles(self) -> pl.DataFrame:
        return labels.roles(self.manifest.cells)

    @cached_property
    def lacks_worst_returns(self) -> bool:
        """Whether some evaluated runs come from a folder of format version 1."""
        lacking = pl.col("worst_return").is_null() & pl.col("random_return").is_not_null()
        return any(notes.select(lacking.any()).item() for notes in self.notes)

    @cached_property
    def cell_scores(self) -> Batches:
        threshold, stand_ins = self.manifest.settings.stats.threshold, None
        if self.lacks_worst_returns:
            stand_ins = stand_ins_for_worst(self._batches(), self.roles)
        return Batches(
            map(partial(score_runs, threshold=threshold, stand_ins=stand_ins), self._batches())
        )

    @cached_property
    def cell_summary(self) -> pl.DataFrame:
        cells = self.manifest.cells
        baselines = labels.baselines(cells, self.manifest.settings.stats.baseline)
        return summarise(self.cell_scores, cells, baselines)

    @cached_property
    def losses(self) -> Losses:
        return losses_of(self.cell_scores, self.manifest.cells)

    def labelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self._labels[frame["cell"]].hstack(frame.drop("cell"))

    @cached_property
    def _labels(self) -> pl.DataFrame:
        return labels.label_frame([cell.labels for cell in self.manifest.cells])

    def _batches(self) -> Iterator[Frames]:
        def with_the_rest(rows: pl.DataFrame, notes: pl.DataFrame) -> Frames:
            rest = (each.of_cells(notes["cell"]) for each in (self.cell_changes, self.cell_events))
            return Frames(rows, notes, *rest)

        return map(with_the_rest, self.rows, self.notes)
