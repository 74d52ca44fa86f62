"""The paper's and the book's figures, their claims, and how the claims depend on assumptions."""

import sys
from collections.abc import Iterator, Sequence
from itertools import compress
from pathlib import Path
from typing import Any

import polars as pl

from resweep.analysis.results import Results
from resweep.analysis.tables import number, write_csv
from resweep.config.composer import Composer, hydra_errors
from resweep.config.grid import Axes
from resweep.config.planning import make_plan
from resweep.config.trees import plain
from resweep.config.yaml_files import read_yaml
from resweep.errors import UserError, choices
from resweep.experiment.plan import Plan
from resweep.experiment.store import Store
from resweep.files import claim, figure_files
from resweep.paths import BUILT_IN
from resweep.studies.execute import Compute, compute_here, fill_store, gather
from resweep.studies.saving import inputs_of
lazy from resweep.analysis.figures import save_results


def run_together(
    composer: Composer,
    names: Sequence[str],
    overrides: Sequence[str],
    extra: Axes | None = None,
    compute: Compute = compute_here,
) -> Iterator[Results]:
    """Several experiments, which share their training. Each is gathered when its turn comes."""
    plans = _plans(composer, names, overrides, extra=extra, launched=compute != compute_here)
    return _results(plans, compute)


def _plans(
    composer: Composer, names: Sequence[str], overrides: Sequence[str], **options: Any
) -> list[Plan]:
    plans = [make_plan(composer, [f"experiment={n}", *overrides], **options) for n in names]
    for plan in plans:
        plan.check_size()
    return plans


def _results(plans: Sequence[Plan], compute: Compute = compute_here) -> Iterator[Results]:
    with Store(plans[0].settings) as store:
        failures = fill_store(store, plans, compute)
        for plan in plans:
            yield _whole(gather(store, plan, failures))


def _whole(results: Results) -> Results:
    for name, why in results.failures.items():
        raise UserError(f"in {results.manifest.name}, the cell {name} failed: {why}")
    return results


def draw_figures(
    composer: Composer, names: Sequence[str], overrides: Sequence[str], out: Path
) -> pl.DataFrame:
    """Write each figure and claims.csv, and return the claims."""
    with hydra_errors():
        known = composer.options("experiment")
    for name in set(names) - set(known):
        raise UserError(f"there is no figure {name}. {choices(name, known)}")
    names = names or _lists()["figures"]
    plans, claims = _plans(composer, names, overrides), []
    pictures = figure_files(*names)
    captioned = (plan.settings.figure.caption is not None for plan in plans)
    pictures += [f"{name}.tex" for name in compress(names, captioned)]
    with claim(out, "figures", adding=True) as output:
        output.expect([*pictures, "claims.csv"], inputs_of(composer, plans))
        finished = _results(plans)
        with output.writing() as aside:
            for name, results in zip(names, finished, strict=True):
                save_results(results, aside / name)
                claims.append(results.claims)
            write_csv(pl.concat(claims), aside / "claims.csv")
    return pl.concat(claims)


def vary_assumptions(composer: Composer, overrides: Sequence[str], out: Path) -> pl.DataFrame:
    """Retest the paper's claims under each assumption. Returns a row for each, as text."""
    study = _lists()["assumptions"]

    def plans(*lines: str) -> list[Plan]:
        return _plans(composer, study["figures"], [*study["always"], *lines, *overrides])

    tables = []
    with claim(out, "assumptions") as output:
        output.expect(["claims.csv"], inputs_of(composer, plans()))
        for assumption, lines in study["variants"].items():
            print(f"{assumption} ...", file=sys.stderr)
            claims = pl.concat(results.claims for results in _results(plans(*lines)))
            tables.append(claims.select(pl.lit(assumption).alias("assumption"), pl.all()))
        with output.writing() as aside:
            write_csv(pl.concat(tables), aside / "claims.csv")
    rows = []
    for table in tables:
        failed = table.filter(~pl.col("holds")).select("figure", "claim", "value").iter_rows()
        parts = [f"{figure}: {words} ({number(value)})" for figure, words, value in failed]
        untested = table.filter(pl.col("holds").is_null())["figure"].value_counts().sort("figure")
        parts += [f"{figure}: {count} not tested" for figure, count in untested.iter_rows()]
        held = f"{table['holds'].sum()} of {table['holds'].count()}"
        rows.append(
            (table["assumption"][0], held + " tested" * bool(len(untested)), "; ".join(parts))
        )
    return pl.DataFrame(rows, ["assumption", "hold", "claims that fail (value)"], orient="row")


def _lists() -> Any:
    return plain(read_yaml(BUILT_IN / "replication.yaml")[0])
