"""Fair tuning: every agent gets its grid, chosen on one seed and reported on another."""

import json
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import polars as pl
import yaml

from resweep.analysis import labels
from resweep.analysis.batches import batched
from resweep.analysis.measures.losses import label_of, losses_of, measure_to_rank_by
from resweep.analysis.measures.ranking import rank
from resweep.analysis.measures.scores import score_runs
from resweep.analysis.results import Results
from resweep.analysis.tables import write_csv
from resweep.config.composer import Composer, hydra_errors
from resweep.config.grid import Axis
from resweep.config.parts import INNER
from resweep.config.trees import Tree, overlay
from resweep.errors import UserError
from resweep.experiment.cell import Cell, Labels
from resweep.experiment.manifest import Manifest
from resweep.experiment.matching import check_name
from resweep.experiment.measures import RANKINGS
from resweep.experiment.own_measures import held_expressions, measures_of
from resweep.experiment.plan import Plan, make_cells
from resweep.experiment.store import Store
from resweep.studies.execute import Compute, compute_here, execute, fill_store, stored_frames
from resweep.studies.replication import run_together
lazy from resweep.analysis.figures import save_plot
lazy from resweep.analysis.pictures.look import Look
lazy from resweep.analysis.pictures.means import plot_sensitivity


@dataclass(frozen=True)
class Tuned:
    results: Results
    """Of the chosen options, on the reporting seed."""
    chosen: dict[str, Labels]
    search: pl.DataFrame
    """Every candidate's loss on the tuning seed, best first."""
    rechecked: pl.DataFrame

    def write(self, folder: Path) -> None:
        write_csv(self.search, folder / "tuning.csv")
        text = yaml.safe_dump({"agent_settings": self.chosen}, sort_keys=False)
        (folder / "tuned.yaml").write_text(text, encoding="utf-8")
        if len(self.rechecked):
            write_csv(pl.concat([self.results.claims, self.rechecked]), folder / "claims.csv")
        if self.results.manifest.settings.plot:
            measure = self.search["measure"][0]
            look = Look(self.results.styled(figure={"caption": None, "title": None}).manifest)
            label = look.names.own(measure, label_of(measure, self.results.measures))
            save_plot(
                plot_sensitivity(sensitivity(self.search), label, look), folder / "sensitivity"
            )


def tune_agents(plan: Plan, composer: Composer, compute: Compute = compute_here) -> Tuned:
    """The plan's swept `agent.*` keys are the grid. An agent's one choice serves all settings."""
    tuning = plan.settings.tune
    if not any(_options(cell) for cell in plan.cells):
        raise UserError(
            "tune needs options to choose among, such as agent.alpha=0.1,0.5,1, "
            "or an agent whose YAML has a `_search_`."
        )
    if any(cell.protocol.seed == tuning.seed or "seed" in cell.labels for cell in plan.cells):
        raise UserError(
            "tune needs one `seed` to report on, and another as `tune.seed`. "
            f"Give a single seed other than {tuning.seed}, or change tune.seed."
        )
    with hydra_errors():
        for name in tuning.recheck:
            check_name(
                "tune.recheck",
                name.lower(),
                {*map(str.lower, composer.options("experiment"))},
                "experiment",
            )
    one_each = {repr(_without_options(cell)): cell for cell in plan.cells}
    replace(plan, cells=list(one_each.values())).check_size()  # as large as the winners' results
    search = _search(plan, compute)
    winners = set(search.filter("chosen")["competitor"])
    cells = [cell for cell in plan.cells if labels.competitor(cell.labels) in winners]
    chosen = {cell.labels["agent"]: _choice(cell) for cell in cells}
    for cell in cells:
        cell.labels = _without_options(cell)
    results = execute(replace(plan, cells=cells), compute)
    same: dict[str, Any] = {
        **plan.settings.model_dump(include={"workers", "jobs", "compile", "cache_dir"}),
        **cells[0].protocol.model_dump(include={"runs", "seed"}),
        "agent_settings": overlay(plan.settings.agent_settings, chosen),
    }
    extra = {key: Axis([value], False) for key, value in same.items()}
    again = run_together(composer, tuning.recheck, [], extra, compute) if tuning.recheck else ()
    rechecked = pl.concat([results.claims.clear(), *(each.claims for each in again)])
    return Tuned(results, chosen, search, rechecked)


def sensitivity(search: pl.DataFrame) -> pl.DataFrame:
    """For each agent and option: its loss at each value, with the other options at their best."""
    curves = [
        search.drop_nulls([key, "mean"])
        .unique(["agent", key], keep="first", maintain_order=True)
        .sort(key, maintain_order=True)
        .select(
            "agent",
            "mean",
            option=pl.lit(key),
            value=pl.col(key).cast(pl.String),
            low=pl.coalesce("mean_low", "mean"),
            high=pl.coalesce("mean_high", "mean"),
        )
        for key in search.columns
        if key.startswith("agent.")
    ]
    return pl.concat(curves)


def _options(cell: Cell) -> list[str]:
    return [key.removeprefix("agent.") for key in cell.labels if key.startswith("agent.")]


def _choice(cell: Cell) -> Tree:
    """Its swept options. An inner agent goes by name, so that the rest still follow the world."""
    choice: Tree = {}
    if inner := cell.labels.get(INNER):
        choice["inner"] = json.loads(inner) if inner.startswith("{") else {"name": inner}
    for path in (key.split(".") for key in _options(cell) if key != "inner"):
        if path[0] != "inner":  # an entry of a list or a mapping is kept with all of it
            path = path[:1]
        if path[0] in cell.config["agent"]:
            value = reduce(getitem, path[:2], cell.config["agent"])
            choice = overlay(choice, {path[0]: {path[1]: value} if path[1:] else value})
    return choice


def _without_options(cell: Cell) -> Labels:
    return {key: value for key, value in cell.labels.items() if not key.startswith("agent.")}


def _search(plan: Plan, compute: Compute) -> pl.DataFrame:
    """Only each run's loss is kept, so a search may have more rows than results may."""
    tuning = plan.settings.tune
    entries = [
        (cell.labels, {**cell.config, "seed": tuning.seed, "runs": tuning.runs or cell.runs})
        for cell in plan.cells
    ]
    trial = replace(plan, cells=make_cells(entries, plan.code_folders))
    trial.check_size(keeps_rows=False)
    settings, cells = plan.settings, Manifest.of(trial, {}).cells
    measure = measure_to_rank_by(settings.stats.rank_by, cells)
    for entry in (cell for cell in cells if measure == RANKINGS["greedy"] and not cell.has_values):
        raise UserError(
            f"{entry.labels['agent']} has no `values`, and so no greedy policy to tune. "
            "Add stats.rank_by=online."
        )
    columns = (name for cell in cells for name in cell.logs)
    measures = measures_of(settings, columns, held_expressions(settings, plan.code_folders))
    score = partial(score_runs, cells=cells, measures=measures, threshold=settings.stats.threshold)
    with Store(settings) as store:
        failures = fill_store(store, [trial], compute)
        scores = map(score, batched(stored_frames(store, trial, failures)))
        losses = losses_of(scores, cells, measures, measure)
    for cell in trial.cells:
        if cell.key in failures:
            raise UserError(f"the cell {cell.name} failed: {failures[cell.key]}")
    named = [cell.labels for cell in trial.cells]
    options = labels.label_frame(
        [{k: v for k, v in n.items() if labels.is_agents(k)} for n in named]
    )
    names = pl.Series([labels.competitor(each) for each in named])
    candidates = options.with_columns(competitor=names).unique(maintain_order=True)
    ranked = candidates.join(rank(losses), on="competitor", maintain_order="right")
    ranked = ranked.with_columns(chosen=pl.col("agent").is_first_distinct())
    for agent in ranked.filter("chosen", pl.col("mean").is_null())["agent"]:
        raise UserError(
            f"tune cannot choose for {agent}: it needs a setting in which every candidate runs "
            f"and has {measure}. Choose another stats.rank_by, or give all the same settings."
        )
    return ranked
