"""An experiment's results, and the frames that follow from them."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import polars as pl
lazy from matplotlib.figure import Figure as Drawing

from resweep.analysis import labels
from resweep.analysis.batches import Batches
from resweep.analysis.measures.breakdown import break_down, slices_of
from resweep.analysis.measures.claims import Phase, evaluate_claims
from resweep.analysis.measures.conduct import (
    COSTS,
    PER_STEP,
    alarm_totals,
    conduct,
)
from resweep.analysis.measures.curves import curves_of
from resweep.analysis.measures.losses import label_of, losses_of, measure_to_rank_by
from resweep.analysis.measures.rankings import Ranking, pair_by_pair, side_by_side
from resweep.analysis.measures.scores import pooled, score_runs, stand_ins_for_worst
from resweep.analysis.measures.summary import summarise, summarise_whole
from resweep.analysis.pictures.panels import NothingToDrawError, Panels, make_panels, quantity_of
from resweep.analysis.pictures.styles import PALETTE
from resweep.errors import UserError, note_once
from resweep.experiment.cell import name_of
from resweep.experiment.figure_keys import check_figure_keys, keys_changed
from resweep.experiment.manifest import Manifest
from resweep.experiment.matching import check_name, check_presentation
from resweep.experiment.measures import ALARM_COLUMNS, CPU, RANKINGS
from resweep.experiment.nameable import check_names
from resweep.experiment.own_measures import Expressions, Measures, measures_of
from resweep.experiment.presentation import Figure
from resweep.experiment.quantities import ranking_behind
from resweep.experiment.rows import Costs, Frames
from resweep.experiment.settings import PRESENTATION, WHOLE, Settings
lazy from resweep.analysis.pictures.frames import Plot
lazy from resweep.analysis.pictures.heat import draw_breakdown
lazy from resweep.analysis.pictures.look import Look
lazy from resweep.analysis.pictures.means import plot_measure, plot_ranking
lazy from resweep.analysis.pictures.plots import plot_curves


@dataclass(frozen=True, repr=False)
class Results:
    """`rows` and `notes` name cells by their place in the manifest; the frames below by labels."""

    manifest: Manifest
    rows: Batches
    notes: Batches
    cell_changes: Batches
    cell_events: Batches
    held: Expressions = field(default_factory=dict, kw_only=True)
    """Users' measures from Python. After a folder is read, the notes have their values instead."""
    cell_costs: Costs = field(default_factory=dict, kw_only=True)
    study: Settings | None = field(default=None, kw_only=True)
    """If these results have been restyled, the settings that they first had."""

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
        alarms = self.conduct(self.rankings[0]).select("competitor", *ALARM_COLUMNS)
        table = side_by_side(self.rankings)
        return table.join(alarms, on="competitor", how="left", maintain_order="left")

    @property
    def standings(self) -> pl.DataFrame:
        """The ranking, with each competitor's CPU time. Unlike the rest, that never repeats."""
        cpu = self.conduct(self.rankings[0]).select("competitor", CPU)
        return self.ranking.join(cpu, on="competitor", how="left", maintain_order="left")

    @property
    def costs(self) -> pl.DataFrame:
        """A row for each cell, with the CPU time of its training: costs.csv."""
        return self.labelled(self._costs.with_columns(PER_STEP))

    @cached_property
    def breakdown(self) -> pl.DataFrame:
        """The rankings in each of `stats.parts`, and by each of `stats.by`: breakdown.csv."""
        slices = slices_of(self.manifest.cells, self.manifest.settings.stats)
        return break_down(self.rankings, list(slices))

    @cached_property
    def comparisons(self) -> pl.DataFrame:
        """Differences between competitors: comparisons.csv."""
        return pair_by_pair(self.rankings)

    @cached_property
    def claims(self) -> pl.DataFrame:
        """The experiment's claims, tested: claims.csv."""
        name, claims = self.manifest.name or "", self.manifest.settings.claims
        return evaluate_claims(name, claims, self.rows, self.manifest.cells, self._summary_of)

    @cached_property
    def has_rivals(self) -> bool:
        """Whether there is more than one competitor to rank."""
        return labels.has_rivals(cell.labels for cell in self.manifest.cells)

    @property
    def failures(self) -> dict[str, str]:
        """What went wrong in each cell that has no rows."""
        return {name_of(cell.labels): cell.failure for cell in self.manifest.cells if cell.failure}

    def styled(self, **settings: Any) -> Results:
        """The same results, with these keys of `figure`, `figures`, `table` or `names` replaced."""
        own = self.manifest.settings
        for key, value in settings.items():
            check_name("styled", key, set(PRESENTATION), "setting")
            if not isinstance(value, dict):
                raise UserError(f"{key} takes a mapping, not {type(value).__name__}.")
        values = own.model_dump(exclude={"measures"})
        values |= {key: values[key] | value for key, value in settings.items()}
        values["figure"] = own.figure.changed(settings.get("figure", {}))
        if values["table"]["measures"] != own.table.measures:  # the caption was for the others
            values["table"]["caption"] = settings["table"].get("caption")
        styled = Settings.parse(values, "")
        return self.restyled(styled)

    def restyled(self, settings: Settings) -> Results:
        """As `under`, for settings that may name what these results lack."""
        other, own = self.under(settings), self.manifest.settings
        check_presentation(settings, self.manifest.entries, known=own)
        columns = (name for cell in self.manifest.cells for name in cell.logs)
        check_figure_keys(settings, columns, keys_changed(settings, own))
        check_names(other.manifest, checked=own)
        return other

    def under(self, settings: Settings) -> Results:
        """The same results, presented as these settings say. They share what is worked out."""
        update = {key: getattr(settings, key) for key in PRESENTATION}
        own = self.manifest.settings.model_copy(update=update)
        manifest = self.manifest.model_copy(update={"settings": own})
        other = replace(self, manifest=manifest, study=self.study or self.manifest.settings)
        if other.measures.keys() == self.measures.keys():  # some are taken only if they are named
            vars(other).update(vars(self) | vars(other))
        return other

    def with_one_figure(self, figure: Figure) -> Results:
        """Without `figures`, which would inherit keys that are not meant for them."""
        update = {"figure": figure, "figures": {}}
        return self.under(self.manifest.settings.model_copy(update=update))

    def plot(self, *, names: dict[str, str] | None = None, **figure: Any) -> Plot:
        """The figure of curves.png, to show, extend or save. Keywords replace `figure`'s keys."""
        if figure.get("worlds") in ("above", "only"):
            raise UserError(
                "plot() pictures no worlds, but a folder's figures do. "
                'Use resweep.save(results.styled(figure={"worlds": "above"}), FOLDER).'
            )
        if figure or names:
            alone = self.with_one_figure(self.manifest.settings.figure)
            return alone.styled(figure=figure, names=names or {}).plot()
        cells, own, look = self.manifest.cells, self.manifest.settings.figure, Look(self.manifest)
        curves = {"auto", *curves_of(cells)}
        check_name("figure.y", own.y, {*curves, *self.measures})
        if own.y in curves:
            if (drawn := quantity_of(own, cells)) != own.y != "auto":
                note_once(
                    f"figure.y={own.y} needs a greedy policy to be evaluated, so {drawn} is drawn."
                )
            panels, behind = self.panels(), ranking_behind(drawn)
            is_crowded = len(panels.styles) > len(PALETTE)
            rankings = sorted(self.rankings, key=lambda r: r.name != behind) if is_crowded else []
            ranked = [name for each in rankings for name in each.table["competitor"]]
            return plot_curves(panels, look, ranked)
        runs = (pooled(each, cells, self.measures) for each in self.cell_scores)
        values = (each.select("cell", value=own.y) for each in runs)
        return plot_measure(values, self.measures[own.y], look)

    def plot_ranking(self) -> Plot:
        """The figure of ranking.png."""
        rankings = [each for each in self.rankings if each.losses.shared]
        if not rankings:
            raise NothingToDrawError("there is no ranking: no setting has a score for every agent.")
        return plot_ranking(rankings, Look(self.manifest))

    def plot_breakdown(self, part: str = WHOLE) -> Drawing:
        """The rankings in one of `stats.parts`, by each of `stats.by`, as a Matplotlib figure."""
        check_name("plot_breakdown", part, {WHOLE, *self.manifest.settings.stats.parts}, "part")
        return draw_breakdown(self.breakdown.filter(part=part), self.rankings, Look(self.manifest))

    def panels(self, **figure: Any) -> Panels:
        settings = self.manifest.settings
        options = settings.figure.changed(figure)
        if (key := repr((options, settings.names))) not in self._panels:
            self._panels[key] = make_panels(self._batches(), self.manifest, options)
        return self._panels[key]

    @cached_property
    def measures(self) -> Measures:
        columns = (name for cell in self.manifest.cells for name in cell.logs)
        return measures_of(self.manifest.settings, columns, self.held)

    @cached_property
    def rankings(self) -> list[Ranking]:
        """First the one that `stats.rank_by` names, then the greedy and the online, if any."""
        cells, rank_by = self.manifest.cells, self.manifest.settings.stats.rank_by
        first = measure_to_rank_by(rank_by, cells, self.lacks_online_regret)
        every = [
            Ranking(
                losses_of(self.cell_scores, cells, self.measures, name),
                label_of(name, self.measures),
            )
            for name in dict.fromkeys([first, *RANKINGS.values()])
        ]
        return [every[0], *(each for each in every[1:] if each.losses.samples)]

    def conduct(self, ranking: Ranking) -> pl.DataFrame:
        """Each competitor's CPU time and alarms, in the cells that a ranking reads."""
        losses = ranking.losses
        serving = pl.Series([cell.serves(losses.measure) for cell in self.manifest.cells])
        counted = self.roles.filter(serving, pl.col("ranked_setting").is_in(losses.shared))
        return conduct(counted, self._alarm_totals, self._costs)

    @cached_property
    def roles(self) -> pl.DataFrame:
        return labels.roles(self.manifest.cells)

    @cached_property
    def lacks_worst_returns(self) -> bool:
        """Whether some evaluated runs come from a folder of format version 1."""
        lacking = pl.col("worst_return").is_null() & pl.col("random_return").is_not_null()
        return any(notes.select(lacking.any()).item() for notes in self.notes)

    @cached_property
    def lacks_online_regret(self) -> bool:
        """Whether any runs do."""
        return any(notes["random_online_regret"].has_nulls() for notes in self.notes)

    @cached_property
    def cell_scores(self) -> Batches:
        lacking = self.lacks_worst_returns
        score = partial(
            score_runs,
            cells=self.manifest.cells,
            measures=self.measures,
            threshold=self.manifest.settings.stats.threshold,
            stand_ins=stand_ins_for_worst(self._batches(), self.roles) if lacking else None,
        )
        return Batches(map(score, self._batches()))

    @cached_property
    def cell_summary(self) -> pl.DataFrame:
        return summarise(self.cell_scores, self.manifest.cells, self.measures, self._baselines)

    @cached_property
    def whole_summary(self) -> pl.DataFrame:
        """A row for each cell, over all its scored phases."""
        return summarise_whole(self.cell_scores, self.manifest.cells, self.measures)

    def labelled(self, frame: pl.DataFrame) -> pl.DataFrame:
        return self._labels[frame["cell"]].hstack(frame.drop("cell"))

    @cached_property
    def _labels(self) -> pl.DataFrame:
        return labels.label_frame([cell.labels for cell in self.manifest.cells])

    @cached_property
    def _alarm_totals(self) -> pl.DataFrame:
        return alarm_totals(self.cell_scores, self.manifest.cells)

    @cached_property
    def _costs(self) -> pl.DataFrame:
        numbers = range(len(self.manifest.cells))
        rows = [(number, *self.cell_costs.get(number, (None, None))) for number in numbers]
        return pl.DataFrame(rows, COSTS, orient="row")

    @cached_property
    def _panels(self) -> dict[str, Panels]:
        return {}

    @cached_property
    def _baselines(self) -> dict[int, int]:
        return labels.baselines(self.manifest.cells, self.manifest.settings.stats.baseline)

    def _summary_of(self, phase: Phase) -> pl.DataFrame:
        if phase == "all":
            return self.whole_summary
        return summarise(
            *(self.cell_scores, self.manifest.cells, self.measures, self._baselines),
            lambda cell: [phase] if isinstance(phase, int) else cell.scored_phases[-1:],
        )

    def _batches(self) -> Iterator[Frames]:
        def with_the_rest(rows: pl.DataFrame, notes: pl.DataFrame) -> Frames:
            rest = (each.of_cells(notes["cell"]) for each in (self.cell_changes, self.cell_events))
            return Frames(rows, notes, *rest)

        return map(with_the_rest, self.rows, self.notes, strict=True)
