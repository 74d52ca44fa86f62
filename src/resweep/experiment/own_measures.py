"""Users' own measures, and the whole table that a command has with them."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from operator import and_

import polars as pl

from resweep.errors import UserError, choices, describe
from resweep.experiment.measures import BUILT_IN, FACTS, OF_CELLS, RANKINGS, RunMeasure, of_columns
from resweep.experiment.modules import import_for, searching
from resweep.experiment.quantities import LABELS, QUANTITIES
from resweep.experiment.rows import COLUMNS
from resweep.experiment.settings import InPython, OwnMeasure, Settings

Measures = dict[str, RunMeasure]
Expressions = Mapping[str, pl.Expr]

_TAKEN = {
    *(*COLUMNS, *FACTS, *OF_CELLS, *QUANTITIES, *RANKINGS, *(each.name for each in BUILT_IN)),
    *(*LABELS, "n_runs", "scored", "variant"),
    *("competitor", "setting", "ranked_setting", "group", "length", "worst", "reward_behind_best"),
}
_WHOLE = ("run", "phase", "t", "episodes", "steps", "backups", "world")
_TYPES = {**dict.fromkeys(_WHOLE, pl.Int64), "reached": pl.Boolean}


def measures_of(settings: Settings, columns: Iterable[str], held: Expressions) -> Measures:
    """By name. `columns` are the cells' goals and logged numbers.

    `held` has the expressions that come from Python. A folder has only their values.
    """
    columns = list(dict.fromkeys(columns))
    named = {settings.stats.rank_by, *settings.table.measures}
    named |= {figure.y for figure in settings.all_figures().values()}
    named |= {part.of for claim in settings.claims for part in claim.measures().values()}
    built_in = (each for each in BUILT_IN if each.name in named or not each.on_request)
    table = {each.name: each for each in (*built_in, *of_columns(columns))}
    for name, own in settings.measures.items():
        is_end = name.endswith(("_low", "_high"))
        if not name.isidentifier() or is_end or name in {*_TAKEN, *table, *columns}:
            raise UserError(
                f"measures.{name}: choose another name. It must be one word that the results do "
                "not already use, and not end in _low or _high."
            )
        measure = RunMeasure(name, own.label or name, own.better, optional=True)
        expression = _from_sql(name, own.sql) if own.sql is not None else held.get(name)
        if expression is not None:
            measure = _placed(measure, expression, [*COLUMNS, *columns], [*FACTS, *table])
        table[name] = measure
    return table


def held_expressions(settings: Settings, folders: Sequence[str]) -> Expressions:
    """Those that were given as objects, or that a `_target_` names."""
    own = {name: each for name, each in settings.measures.items() if each.sql is None}
    if not own:
        return {}
    with searching(folders):
        return {name: _from_python(f"measures.{name}", each) for name, each in own.items()}


def _from_python(key: str, own: OwnMeasure) -> pl.Expr:
    if own.target is None:
        if not isinstance(own.expression, InPython):
            raise UserError(
                f"{key} was given as an object in Python, and a folder holds only its values. "
                "Run it from there again, or write it in SQL."
            )
        return own.expression.held
    module, _, name = own.target.rpartition(".")
    try:
        found = getattr(import_for("measures", module), name)
    except (Exception, SystemExit) as error:
        raise UserError(f"{key}._target_: cannot find {own.target}: {describe(error)}") from None
    if not isinstance(found, pl.Expr):
        raise UserError(f"{key}._target_: {own.target} is not a Polars expression.")
    return found


def _from_sql(name: str, text: str) -> pl.Expr:
    if re.search(r"\b(select|read_\w+\W*\()", text, re.IGNORECASE):  # a query could open files
        raise UserError(f"measures.{name} must be one SQL expression, with no query inside it.")
    try:
        return pl.sql_expr(text)
    except pl.exceptions.PolarsError as error:
        raise UserError(f"measures.{name} is not a SQL expression: {first_line(error)}") from None


def _placed(
    measure: RunMeasure, expression: pl.Expr, in_curves: Collection[str], in_runs: Collection[str]
) -> RunMeasure:
    """An expression either sums up a run's rows, or combines the run's other measures."""
    key, read = f"measures.{measure.name}", set(expression.meta.root_names())
    known = {*in_curves, *in_runs}
    for name in sorted(read - known):
        raise UserError(f"{key}: there is no column {name}. {choices(name, known)}")
    empty = pl.DataFrame(schema={name: _TYPES.get(name, pl.Float64) for name in ("cell", *known)})
    try:
        kind = empty.group_by("cell").agg(value=expression).schema["value"]
    except Exception as error:
        raise UserError(f"{key} cannot be computed: {first_line(error)}") from None
    each = kind.inner if isinstance(kind, pl.List) else kind
    if not (each.is_numeric() or each == pl.Boolean):
        raise UserError(f"{key} must give a number, not {each}.")
    number = expression.cast(pl.Float64)
    if read <= set(in_curves) and not isinstance(kind, pl.List):
        # The sum of a column that a cell lacks would be 0.
        has_all = reduce(and_, (pl.col(name).count() > 0 for name in {"t", *read}))
        return measure._replace(of_curve=pl.when(has_all).then(number), of_run=_finite(measure))
    if read <= set(in_runs):
        alone = number.over("cell", "run", "phase")
        return measure._replace(of_run=pl.when(alone.is_finite()).then(alone))
    if read <= set(in_curves):
        raise UserError(
            f"{key} gives a number for each checkpoint. Sum them up, as with avg(...) or max(...)."
        )
    raise UserError(
        f"{key} reads {min(read - set(in_runs))} of curves.parquet and "
        f"{min(read - set(in_curves))} of runs.parquet. Make the first part a measure of its own."
    )


def _finite(measure: RunMeasure) -> pl.Expr:
    return pl.when(pl.col(measure.name).is_finite()).then(measure.name)


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
