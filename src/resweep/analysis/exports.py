"""Tables for a paper or a README. The best mean is bold, and so are those tied with it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from resweep.analysis import labels, latex
from resweep.analysis.caveats import disagreement, gaps_in_rankings
from resweep.analysis.latex import Grid
from resweep.analysis.measures.breakdown import slices_of
from resweep.analysis.measures.comparisons import best_and_tied
from resweep.analysis.measures.intervals import t_quantile
from resweep.analysis.measures.losses import losses_of
from resweep.analysis.measures.ranking import Groups
from resweep.analysis.measures.samples import RunNames
from resweep.analysis.measures.scores import pooled
from resweep.analysis.names import Names, distinct
from resweep.analysis.results import Results
from resweep.analysis.tables import (
    Rows,
    as_text,
    conduct_note,
    has_many_phases,
    number,
    ranking_table,
    render,
    shown_summary,
    summary_with_text,
    with_interval,
)
from resweep.engine.records import Floats
from resweep.errors import UserError
from resweep.experiment.matching import check_name, is_among
from resweep.experiment.presentation import Table
from resweep.experiment.quantities import Text
from resweep.experiment.settings import WHOLE

BOLD = (
    "bold: the best mean, and those that a t-test does not tell from it at the 5% level, "
    "with Holm's correction"
)
BRACKETS = "brackets: 95% bootstrap intervals"
LACKING = "\N{EN DASH}"


class Export(NamedTuple):
    grids: list[Grid]
    notes: list[str]
    """What a caption must say."""


def export(results: Results, style: str, kind: str = "summary") -> str:
    """With `table.measures`, the summary is the paper's table: a row for each agent."""
    settings = results.manifest.settings
    check_name("style", style, {"latex", "markdown"}, "style")
    kinds: dict[str, Callable[[Results, Names], Export]] = {
        "summary": _by_agent if settings.table.measures else _by_cell,
        "ranking": _ranking,
        "breakdown": _breakdown,
    }
    check_name("kind", kind, set(kinds), "table")
    caption = settings.table.caption if kind == "summary" else _own_caption(results, kind)
    grids, notes = kinds[kind](results, Names(settings.names, in_prose=style == "latex"))
    notes[1:1] = [BOLD] * any(grid.bold for grid in grids)
    words = latex.caption(caption or "", notes)
    if style == "markdown":
        return "\n\n".join([*map(_as_markdown, grids), as_text(words, style)])
    if caption is not None:
        return latex.table(grids, words, kind)
    return f"{latex.stacked(map(latex.tabular, grids))}\n% {as_text(words)}"


def _own_caption(results: Results, kind: str) -> Text | None:
    """A study's `table` describes its summary. Any other takes only a caption given since."""
    table = results.manifest.settings.table
    study = results.study.table if results.study else table
    for key in ("measures", "only"):
        if getattr(table, key) and getattr(table, key) != getattr(study, key):
            raise UserError(
                f"table.{key} does nothing for the {kind}. Drop it, or ask for the summary."
            )
    return None if table.caption == study.caption else table.caption


def _bracketed(table: Table, rows: Rows, name: str, *, is_even: bool = True) -> list[str]:
    """Estimates with their bootstrap intervals. An even column has the same decimals all down."""
    decimals = table.decimals
    if decimals is None and is_even:
        decimals = _decimals([row[name] for row in rows if row[name] is not None])

    def text(value: float | None) -> str:
        return number(value) if value is None or decimals is None else f"{value:z,.{decimals}f}"

    return [with_interval(row, name, text) if table.intervals else text(row[name]) for row in rows]


def _spread_note(table: Table) -> str:
    return BRACKETS if table.intervals else "means over runs"


def _asked_cells(results: Results) -> list[int]:
    only, cells = results.manifest.settings.table.only, results.manifest.cells
    return [n for n, cell in enumerate(cells) if is_among(only, cell.labels, cell.config)]


def _as_markdown(grid: Grid) -> str:
    above = [*[""] * grid.labels, *(title for title, n in grid.spans for _ in range(n))]
    pairs = zip_longest(above, grid.heads, fillvalue="")
    heads = distinct({str(n): ": ".join(filter(None, pair)) for n, pair in enumerate(pairs)})
    table = pl.DataFrame(grid.rows, dict.fromkeys(heads.values(), pl.String), orient="row")
    return render(table, "markdown", grid.bold)


def _by_agent(results: Results, names: Names) -> Export:
    """A row for each competitor, and under each setting a column for each of `table.measures`."""
    every, table = results.manifest.cells, results.manifest.settings.table
    numbers = _asked_cells(results)
    cells = [every[n] for n in numbers]
    rows, titles = names.competitors(cells), names.settings(cells, labels.REPEATS)
    columns: dict[str, list[tuple[str, list[str], set[str]]]] = defaultdict(list)
    sizes: set[int] = set()
    for name in dict.fromkeys(table.measures):
        check_name("table.measures", name, set(results.measures), "measure")
        scores = (batch.filter(pl.col("cell").is_in(numbers)) for batch in results.cell_scores)
        losses = losses_of(filter(len, scores), every, results.measures, name)
        for setting, samples in losses.samples.items():
            texts = _estimates({k: losses.sign * each.values for k, each in samples.items()}, table)
            best = (
                best_and_tied(losses.grouped([setting])) if results.measures[name].better else set()
            )
            columns[setting].append((names.word(name), [texts.get(k, LACKING) for k in rows], best))
            sizes |= {len(each.runs) for each in samples.values()}
    if not columns:
        raise UserError(
            f"table.measures: no run has {' or '.join(table.measures)}. "
            "Choose among the columns that summary.csv fills."
        )

    def grid(settings: Sequence[str]) -> Grid:
        heads, texts, best = zip(*(each for key in settings for each in columns[key]), strict=True)
        bold = {
            (r, c + 1) for c, own in enumerate(best) for r, key in enumerate(rows) if key in own
        }
        body = [list(row) for row in zip(rows.values(), *texts, strict=True)]
        spans = [(titles[key], len(columns[key])) for key in settings if any(titles.values())]
        return Grid([names.word("agent"), *heads], body, bold, spans=spans)

    runs = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    spread = ", ± half the width of a 95% t interval" * (table.intervals and max(sizes) > 1)
    grids = list(_in_page_widths([key for key in titles if key in columns], grid))
    lacks = any(LACKING in row for each in grids for row in each.rows)
    notes = [f"means of {runs} run{'s' * (max(sizes) > 1)}{spread}"]
    return Export(grids, notes + ["a dash: no run has that measure"] * lacks)


def _in_page_widths(keys: list[str], grid: Callable[[Sequence[str]], Grid]) -> Iterator[Grid]:
    """Columns that a page cannot hold go on in another table."""
    while keys:
        count = 1
        while count < len(keys) and grid(keys[: count + 1]).width <= latex.PAGE:
            count += 1
        yield grid(keys[:count])
        keys = keys[count:]


def _estimates(samples: dict[str, Floats], table: Table) -> dict[str, str]:
    """One column, with the same decimals all down it."""
    means = {name: float(values.mean()) for name, values in samples.items()}
    decimals = _decimals(list(means.values())) if table.decimals is None else table.decimals
    texts = {name: f"{mean:z,.{decimals}f}" for name, mean in means.items()}
    for name, values in samples.items():
        if table.intervals and len(values) > 1:
            half = t_quantile(np.asarray(len(values))) * values.std(ddof=1) / len(values) ** 0.5
            texts[name] += f" ± {half:,.{decimals}f}"
    return texts


def _decimals(means: list[float]) -> int:
    """Three digits of the largest; and two of the smallest, if two more decimals give them."""
    powers = [math.floor(math.log10(abs(mean))) for mean in means if abs(mean) > 1e-12] or [2]
    return max(0, 2 - max(powers), min(1 - min(powers), 4 - max(powers)))


def _by_cell(results: Results, names: Names) -> Export:
    """A row for each cell and phase. Competitors are compared within a setting and a phase."""
    cells, options = results.manifest.cells, results.manifest.settings.table
    asked = shown_summary(results).filter(pl.col("cell").is_in(_asked_cells(results)))
    texts = partial(_bracketed, options, is_even=False)
    summary, table = summary_with_text(results, asked, texts=texts)
    measures = [name for name in table.columns if name in results.measures]
    n_labels = table.width - len(measures)
    rivals: dict[tuple[str, str, int], dict[str, Groups]] = defaultdict(dict)
    run_names, settings = RunNames(), results.roles["setting"]
    places = [(n, phase.partition(" ")[0]) for n, phase in summary.select("cell", "phase").rows()]
    row_of = {place: row for row, place in enumerate(places)}
    for batch in results.cell_scores:
        if has_many_phases(results):
            batch = pooled(batch, cells, results.measures).with_columns(phase=pl.lit("all"))
        for (cell, phase), runs in batch.partition_by("cell", "phase", as_dict=True).items():
            if (row := row_of.get((cell, str(phase)))) is None:
                continue
            for column, name in enumerate(measures, n_labels):
                better = results.measures[name].better
                if better and cells[cell].serves(name) and table[row, column]:
                    sign = -1 if better == "higher" else 1
                    sample = run_names.sample(cells[cell].seed, sign * runs[name].to_numpy())
                    rivals[settings[cell], str(phase), column][str(row)] = [[sample.known()]]
    bold = {(int(row), key[2]) for key, own in rivals.items() for row in best_and_tied(own)}

    def text(key: str, value: object) -> str:
        is_word = isinstance(value, str) and key not in (*measures, "phase")
        return names.value(key, value) if is_word else as_text(value)

    rows = [[text(*each) for each in row.items()] for row in table.to_dicts()]
    heads = [names.key(key) for key in table.columns]
    return Export([Grid(heads, rows, bold, n_labels)], [_spread_note(options)])


def _ranking(results: Results, names: Names) -> Export:
    options, called = results.manifest.settings.table, names.competitors(results.manifest.cells)
    table = ranking_table(results, partial(_bracketed, options))
    heads = {head: names.own(head, head) for head in table.columns}
    bold = set()
    for ranking in results.rankings:
        losses = ranking.losses
        if (head := f"mean {losses.measure}") in heads:
            best, column = best_and_tied(losses.grouped(losses.shared)), table.columns.index(head)
            bold |= {(row, column) for row, name in enumerate(table["agent"]) if name in best}
            heads[head] = names.own(losses.measure, f"mean {names.word(losses.measure)}")
    rows = [[called[name], *map(as_text, rest)] for name, *rest in table.iter_rows()]
    notes = [*conduct_note(heads), *disagreement(results, called), *gaps_in_rankings(results)]
    return Export([Grid(list(heads.values()), rows, bold)], [_spread_note(options), *notes])


def _breakdown(results: Results, names: Names) -> Export:
    """For each part and ranking: the means and ratios, and then the means by each key."""
    manifest, grids = results.manifest, []
    stats, called = manifest.settings.stats, names.competitors(manifest.cells)
    options = manifest.settings.table
    slices = list(slices_of(manifest.cells, stats))
    for part, ranking in product(stats.parts or [WHOLE], results.rankings):
        own, losses = results.breakdown.filter(part=part, ranking=ranking.name), ranking.losses
        whole = own.filter(pl.col("by").is_null()).to_dicts()
        found = own.rows_by_key(["competitor", "by", "value"], named=True, unique=True)
        order = [row["competitor"] for row in whole]
        title = [*[names.word(part)] * bool(stats.parts), names.word(losses.measure)]
        heads, bold = [": ".join(title)], set()
        rows = [[called[name]] for name in order]
        for _, key, value, settings in (each for each in slices if each.part == part):
            if not (counted := [each for each in settings if each in losses.shared]):
                continue
            best = best_and_tied(losses.grouped(counted))
            bold |= {(row, len(heads)) for row, name in enumerate(order) if name in best}
            heads += [names.value(key, value)] if key else ["mean", "ratio"]
            column = [found[name, key, value] for name in order]
            own_options = options.model_copy(update={"intervals": options.intervals and not key})
            for name in ["mean"] if key else ["mean", "ratio"]:
                for row, text in zip(rows, _bracketed(own_options, column, name), strict=True):
                    row.append(text)
        if rows:
            grids.append(Grid(heads, rows, bold))
    if not grids:
        raise UserError("there is no breakdown: no setting has a score for every agent.")
    return Export(grids, [_spread_note(options), "ratio: to the mean of the best other agent"])
