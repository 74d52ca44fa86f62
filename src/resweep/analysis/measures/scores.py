"""What each run scored in each phase: Taylor and Stone's (2009) measures, and ours."""

from collections.abc import Iterable

import polars as pl
import polars.selectors as cs

from resweep.analysis.batches import pieces
from resweep.experiment.rows import COLUMNS, Frames

RUN = ["cell", "phase", "run"]
WORST_REGRET = 2.0
"""The scaled regret that the worst policy can have at most."""

LOGGED = ("mean_", "last_")
"""How the names of a logged number's measures start: its mean over a phase, and its last value."""

_BEST = pl.col("optimal_return")
_RANGE = _BEST - pl.col("worst")
"""How far apart the returns of two policies can be."""
_ROUNDING = 1e-10 * _BEST.abs() + 1e-12 * _RANGE.abs()
"""Returns that are this close are the same."""
_ALL_EQUAL = _RANGE <= _ROUNDING


def score_runs(
    frames: Frames, threshold: float, stand_ins: pl.DataFrame | None = None
) -> pl.DataFrame:
    """A row for each note: a run and phase. Rows must be in the notes' order, and then that of `t`.

    `time_to_threshold` is the checkpoint from which the curve stays close to the optimal return.
    A run that ends below it is not `reached`, and counts with the phase's length.
    """
    rows, notes, *_ = frames
    worst = notes["worst_return"]
    if stand_ins is not None:
        found = notes.join(stand_ins, on=["cell", "phase"], how="left", maintain_order="left")
        # In a world that differs from run to run, another run's worst may be above this one's.
        worst = worst.fill_null(found["stand_in"].clip(upper_bound=found["random_return"]))
    starts = rows["t"] == 0
    worlds = rows.filter(starts).select(_BEST, worst=worst)
    # The band is a share of the optimal return, but of the range if that is smaller. Otherwise a
    # constant added to every reward would bring even the worst policy inside it.
    band = (1 - threshold) * pl.min_horizontal(_BEST.abs(), _RANGE) + _ROUNDING
    least = worlds.select(pl.when(_ALL_EQUAL).then(float("-inf")).otherwise(_BEST - band))
    note = starts.cum_sum() - 1
    curves = pl.concat(
        _read_curves(piece, least.to_series().gather(piece["in note"]))
        for piece in pieces(rows.with_columns(note.alias("in note")), note)
    )

    reached, regret = pl.col("reached"), _denoised(_BEST - pl.col("mean"))
    scores = curves.hstack(worlds).select(
        *RUN,
        _BEST,
        "initial",
        "final_performance",
        "reached",
        "training_reward",
        cs.starts_with(*LOGGED),
        area=pl.when(reached.is_not_null()).then("area"),
        time_to_threshold=pl.when(reached).then("recovered").when(~reached).then("length"),
        regret=regret,
        shortfall=pl.when(_BEST > _ROUNDING).then(regret / _BEST),
        dip=_denoised(pl.col("initial") - pl.col("lowest")),
        worst="worst",
    )
    return scores.hstack(notes.drop(RUN)).with_columns(scaled_regret=_scaled()).drop("worst")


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


def _read_curves(rows: pl.DataFrame, least: pl.Series) -> pl.DataFrame:
    """What each curve shows. `least` is, for each row, the lowest return that counts as there."""
    t, got = pl.col("t"), pl.col("eval_return")
    logged = [name for name in rows.columns if name not in (*COLUMNS, "cell", "in note")]
    steps = rows.select(
        *RUN,
        pl.col(logged).name.prefix("logged_"),
        "t",
        "reward",
        "eval_return",
        # Each phase starts at t = 0, so a positive gap never crosses into another phase or run.
        slab=t.diff().clip(0) * (got + got.shift()) / 2,
        below=got < least,
    ).with_columns(recovers=pl.when(pl.col("below").shift() & (t > 0)).then(t).otherwise(0))
    return steps.group_by(RUN, maintain_order=True).agg(
        *(pl.mean(f"logged_{name}").alias(f"mean_{name}") for name in logged),
        *(pl.last(f"logged_{name}").alias(f"last_{name}") for name in logged),
        initial=got.first(),
        final_performance=got.last(),
        area=pl.col("slab").sum(),
        mean=got.mean(),
        lowest=got.min(),
        recovered=pl.col("recovers").max(),
        length=t.last(),
        reached=pl.col("below").last().not_(),
        training_reward=pl.col("reward").last() - pl.col("reward").first(),
    )


def _denoised(difference: pl.Expr) -> pl.Expr:
    """A difference of returns, with what is only rounding set to 0."""
    return pl.when(difference.abs() <= _ROUNDING).then(0.0).otherwise(difference)


def _scaled() -> pl.Expr:
    """Regret on a scale that worlds share: 0 is optimal, and 1 is a uniformly random policy.

    Where random play is in the better half of the range, 1 is the middle of the range instead.
    Only the noise of sampled evaluation can reach past the limits.
    """
    unit = pl.max_horizontal(_BEST - pl.col("random_return"), _RANGE / WORST_REGRET)
    scaled = (pl.col("regret") / unit).clip(-WORST_REGRET, WORST_REGRET)
    return pl.when(_ALL_EQUAL).then(0.0).otherwise(scaled)
