"""What the terminal shows."""

import sys
from pathlib import Path

import polars as pl

from resweep.analysis.caveats import caveats, disagreement
from resweep.analysis.results import Results
from resweep.analysis.tables import (
    conduct_note,
    further_measures,
    has_many_phases,
    leaders_table,
    ranking_table,
    render,
    summary_table,
)
from resweep.experiment.blocks import Block
from resweep.experiment.cell import name_of
from resweep.experiment.plan import Plan
from resweep.experiment.store import Store
from resweep.experiment.trainer import Failures
from resweep.studies.execute import Compute
from resweep.worlds.view import GOAL_SYMBOLS
lazy from resweep.studies.tuning import Tuned

MOST_LINES = 30
MAIN = ("regret", "final_performance", "training_reward", "online_regret")


def announced(compute: Compute) -> Compute:
    def announce(blocks: list[Block], plan: Plan, store: Store) -> Failures:
        missing, total = sum(block.size for block in blocks), sum(cell.runs for cell in plan.cells)
        print(f"Computing {missing:,} of {total:,} runs.", file=sys.stderr)
        return compute(blocks, plan, store)

    return announce


def results(found: Results, folder: Path) -> int:
    """Show the summary and the folder. Returns the exit status."""
    if len(summary := summary_table(found, MAIN)) <= MOST_LINES:
        print(render(summary))
        if len(further := summary_table(found, further_measures(found))):
            print(f"\n{render(further)}")
    else:
        print(f"summary.csv has {len(found.cell_summary):,} rows.")
    if found.has_rivals and any(each.losses.shared for each in found.rankings):
        ranking = ranking_table(found).head(MOST_LINES)
        print("", render(ranking), *conduct_note(ranking.columns), sep="\n")
        if found.manifest.settings.stats.breaks_down:
            print(f"\n{render(leaders_table(found, MOST_LINES))}")
    if remarks := [*disagreement(found), *caveats(found)]:
        print("", *remarks, sep="\n")
    if len(found.claims):
        print()
        claims(found.claims)
    if lines := _unfinished(found):
        print("", *lines, sep="\n")
    print(f"\nResults: {folder}")
    for name, why in found.failures.items():
        print(f"resweep: the cell {name} failed: {why}", file=sys.stderr)
    return 1 if found.failures else 0


def _unfinished(found: Results) -> list[str]:
    """Of runs that met no terminal state. In one of many short phases that is to be expected."""
    cells, lines = found.manifest.cells, []
    stuck = found.cell_summary.filter(pl.col("never_finished") > 0, not has_many_phases(found))
    for row in stuck.to_dicts():
        cell, phase = cells[row["cell"]], cells[row["cell"]].phases[row["phase"]]
        if cell.can_end and phase.length:
            has_goal = set("".join(found.manifest.scenes[phase.scene].tiles)) & set(GOAL_SYMBOLS)
            lines.append(
                f"{name_of(cell.labels)}: in phase {row['phase']}, {row['never_finished']} of "
                f"{row['n_runs']} runs never reached a {'goal' if has_goal else 'terminal state'} "
                "in training."
            )
    if len(lines) > 3:
        lines = [
            "Some runs never reached a terminal state in training: see never_finished in "
            f"{len(lines)} rows of summary.csv."
        ]
    advice = "If they should have, try a longer schedule, or check that env.horizon allows it."
    return [*lines, advice] if lines else []


def claims(table: pl.DataFrame) -> None:
    if len(table):
        words = {True: "yes", False: "NO", None: "not tested"}
        print(render(table.with_columns(holds=pl.Series([words[v] for v in table["holds"]]))))
        print(f"{table['holds'].sum()} of {len(table)} claims hold.")
        if untested := table["holds"].null_count():
            print(f"{untested} not tested: a cell is left out or failed, or has no such number.")


def tuning(tuned: Tuned) -> None:
    settings = tuned.results.manifest.settings
    measure = tuned.search["measure"][0]
    print(
        f"Chosen on seed {settings.tune.seed} by {measure}; the results below are from other runs."
    )
    for agent, options in tuned.chosen.items():
        print(f"  {agent}: {name_of(options) or 'nothing to tune'}")
    print()
    if len(tuned.rechecked):
        claims(tuned.rechecked)
        print()
