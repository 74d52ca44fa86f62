"""What each run scored in each phase: Taylor and Stone's (2009) measures, and ours."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import polars as pl
from polars import col

from resweep.analysis.batches import pieces
from resweep.analysis.measures.detection import detection
from resweep.analysis.measures.phases import NOTE, PHASE, RUN, phases_in, with_phases
from resweep.analysis.measures.retention import regrets_on_return
from resweep.errors import UserError
from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import ALL_EQUAL, BEST, FACTS, RANGE, ROUNDING, RunMeasure
from resweep.experiment.own_measures import Measures, first_line
from resweep.experiment.rows import Frames


def score_runs(
    frames: Frames,
    cells: Sequence[CellEntry],
    measures: Measures,
    threshold: float,
    stand_ins: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """A row for each note: a run and phase. Rows must be in the notes' order, then that of `t`."""

    def score(piece: Frames) -> pl.DataFrame:
        rows, notes, phases = piece.rows, piece.notes, phases_in(piece.notes, cells)
        worst = notes["worst_return"]
        if stand_ins is not None:
            found = notes.join(stand_ins, on=PHASE, how="left", maintain_order="left")
            # In a world that differs from run to run, another run's worst may be above this one's.
            worst = worst.fill_null(found["stand_in"].clip(upper_bound=found["random_return"]))
        scores = notes.with_columns(
            *_read_returns(rows, worst, threshold),
            *detection(piece, phases).drop(NOTE),
            *regrets_on_return(piece, phases).drop(NOTE),
        )
        of_curves = [each for each in measures.values() if each.of_curve is not None]
        scores = scores.with_columns(*_sum_up(with_phases(rows, phases, "discount"), of_curves))
        for name, measure in measures.items():
            if measure.of_run is not None:
                with _blaming(name):
                    scores = scores.with_columns(measure.of_run.alias(name))
            elif name not in scores:  # a measure from Python that this cell's folder lacks
                scores = scores.with_columns(pl.lit(None).alias(name))
        return scores.select(*NOTE, *FACTS, col(*measures).cast(pl.Float64))

    return pl.concat(map(score, pieces(frames)))


def pooled(scores: pl.DataFrame, cells: Sequence[CellEntry], measures: Measures) -> pl.DataFrame:
    """A row for each run, with each measure over all its scored phases."""
    phases = phases_in(scores, cells).filter("scored").with_columns(col("length").clip(1))
    if phases["cell"].is_unique().all():
        return with_phases(scores, phases).drop("phase")
    anew = {name: each.of_run for name, each in measures.items() if each.pooled == "anew"}
    sums = ("ideal_earnings", "random_online_regret", "changes", "events")
    return (
        with_phases(scores, phases, "length")
        .group_by(RUN, maintain_order=True)
        .agg(
            *(_pool(RunMeasure(name, name, None, pooled="sum")) for name in sums),
            *(_pool(each) for name, each in measures.items() if name not in anew),
        )
        .with_columns(**anew)
    )


def stand_ins_for_worst(batches: Iterable[Frames], roles: pl.DataFrame) -> pl.DataFrame:
    """For each cell and phase, what to use if its worst return was not recorded.

    It is another cell's in the same setting or, failing that, the lowest return seen there.
    """
    lows = pl.concat(
        notes.group_by("cell", "phase")
        .agg(pl.min("worst_return", "random_return"))
        .join(rows.group_by("cell", "phase").agg(pl.min("eval_return")), on=["cell", "phase"])
        for rows, notes, *_ in batches
    ).join(roles, on="cell")
    seen = pl.min_horizontal("random_return", "eval_return")
    known, lowest = (
        each.min().over("ranked_setting", "phase") for each in (pl.col("worst_return"), seen)
    )
    return lows.select("cell", "phase", stand_in=pl.coalesce(known, lowest))


def _read_returns(rows: pl.DataFrame, worst: pl.Series, threshold: float) -> pl.DataFrame:
    """What each curve of returns shows, held against the optimum of each checkpoint.

    `time_to_threshold` is the checkpoint from which the curve stays close to the optimal return.
    A run that ends below it is not `reached`, and counts with the phase's length.
    """
    t, got, starts = col("t"), col("eval_return"), rows["t"] == 0
    note, first_best = starts.cum_sum() - 1, rows["optimal_return"].filter(starts)
    # How far the optimum has moved is exactly 0 in a world that stays as it is.
    curves = rows.select("t", got, BEST, note=note, moved=BEST - first_best.gather(note))
    moved = curves.group_by("note", maintain_order=True).agg(pl.mean("moved"))["moved"]
    worlds = pl.DataFrame({"optimal_return": first_best + moved, "worst": worst})
    own = worlds.select(range=RANGE, rounding=ROUNDING, all_equal=ALL_EQUAL)[note]
    # The band is a share of the optimal return, but of the range if that is smaller. Otherwise a
    # constant added to every reward would bring even the worst policy inside it.
    band = (1 - threshold) * pl.min_horizontal(BEST.abs(), "range") + col("rounding")
    least = pl.when("all_equal").then(float("-inf")).otherwise(BEST - band)
    steps = curves.hstack(own).select(
        *("note", "t"),
        level=got - col("moved"),
        # Each phase starts at t = 0, so a positive gap never crosses into another phase or run.
        trapezoid=t.diff().clip(0) * (got + got.shift()) / 2,
        below=got < least,
        recovers=pl.when((got < least).shift() & (t > 0)).then(t).otherwise(0),
    )
    level, reached = col("level"), col("below").last().not_()
    found = steps.group_by("note", maintain_order=True).agg(
        initial=level.first(),
        reached=reached,
        area=pl.when(reached.is_not_null()).then(pl.sum("trapezoid")),
        time_to_threshold=pl.when(reached).then(pl.max("recovers")).when(~reached).then(t.last()),
        regret=level.mean(),
        dip=level.first() - level.min(),
    )
    return found.drop("note").hstack(worlds).with_columns(regret=first_best - col("regret"))


def _sum_up(rows: pl.DataFrame, measures: Sequence[RunMeasure]) -> pl.DataFrame:
    expressions = {each.name: each.of_curve for each in measures if each.of_curve is not None}
    read = {name for each in expressions.values() for name in each.meta.root_names()}
    rows = rows.with_columns(pl.lit(None, pl.Float64).alias(n) for n in read - set(rows.columns))
    by_note = rows.group_by(NOTE, maintain_order=True)
    try:
        return by_note.agg(**expressions).select(list(expressions))
    except Exception:
        for name, expression in expressions.items():  # one at a time, to name the faulty one
            with _blaming(name):
                by_note.agg(expression.alias(name))
        raise


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    """A user's expression may fail on the rows, though it is sound in form."""
    try:
        yield
    except Exception as error:
        raise UserError(f"the measure {name} cannot be computed: {first_line(error)}") from None


def _pool(measure: RunMeasure) -> pl.Expr:
    value = col(measure.name)
    weight = pl.when(value.is_not_null()).then(measure.weight)
    ways = {"mean": (value * weight / weight.sum()).sum(), "sum": value.sum(), "last": value.last()}
    is_known = value.count() > 0 if measure.optional else value.null_count() == 0
    return pl.when(is_known).then(ways[measure.pooled]).alias(measure.name)
