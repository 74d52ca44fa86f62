"""The table of measures: every number that a run has for a phase.

A new measure is one more entry. It then has its place in runs.parquet, summary.csv, rankings,
claims and figures.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import polars as pl
from polars import col

from resweep.experiment.quantities import is_goal
from resweep.experiment.record import NOTE

WORST_REGRET = 2.0
"""The scaled regret that the worst policy can have at most."""
NEAR_SHORTEST = 1.2


class RunMeasure(NamedTuple):
    """With neither expression, it is a column that `analysis.measures.scores` supplies."""

    name: str
    label: str
    better: Literal["lower", "higher"] | None
    of_curve: pl.Expr | None = None
    """Makes one number of a run's rows in a phase."""
    of_run: pl.Expr | None = None
    """Makes it of the phase's note and its earlier measures, or amends what `of_curve` gave."""
    pooled: Literal["mean", "sum", "last", "anew"] = "mean"
    """How several phases are combined. `anew` applies `of_run` again, to the combined measures."""
    weight: str = "length"
    """What a phase weighs in a pooled mean."""
    optional: bool = False
    """Whether a mean may leave out the runs and phases that do not have it."""
    on_request: bool = False
    """It means nothing in most worlds, so it is taken only where the settings name it."""
    logarithmic: bool = False


BEST = col("optimal_return")
RANGE = BEST - col("worst")
"""How far apart the returns of two policies can be."""
ROUNDING = 1e-10 * BEST.abs() + 1e-12 * RANGE.abs()
"""Returns that are this close are the same."""
ALL_EQUAL = RANGE <= ROUNDING
_AT_RANDOM = col("random_online_regret")
_ONLINE_ROUNDING = 1e-10 * col("ideal_earnings").abs() + 1e-12 * _AT_RANDOM.abs()


def _denoised(difference: pl.Expr, rounding: pl.Expr = ROUNDING) -> pl.Expr:
    return pl.when(difference.abs() <= rounding).then(0.0).otherwise(difference)


def _gain(total: str) -> pl.Expr:
    return col(total).last() - col(total).first()


def _scaled_regret() -> pl.Expr:
    """0 is optimal, and 1 is a uniformly random policy.

    Where random play is in the better half of the range, 1 is the middle of the range instead.
    Only the noise of sampled evaluation can reach past the limits.
    """
    unit = pl.max_horizontal(BEST - col("random_return"), RANGE / WORST_REGRET)
    scaled = (col("regret") / unit).clip(-WORST_REGRET, WORST_REGRET)
    return pl.when(ALL_EQUAL & col("regret").is_not_null()).then(0.0).otherwise(scaled)


def _scaled_online_regret() -> pl.Expr:
    """The share of a random policy's regret. Past 2 it bends toward 3, and keeps its order."""
    ratio = col("online_regret") / _AT_RANDOM
    bent = pl.when(ratio.abs() <= 2).then(ratio).otherwise(ratio.sign() * (3 - 2 / ratio.abs()))
    return pl.when(_AT_RANDOM <= _ONLINE_ROUNDING).then(0.0).otherwise(bent)


def _retention() -> pl.Expr:
    """The share of the first meeting's regret that coming back saves.

    Dividing by the larger of the two keeps it from -1 to 1, however small the first is.
    """
    first, again = col("regret_at_first").clip(0), col("regret_on_return").clip(0)
    larger = pl.max_horizontal(first, again)
    return pl.when(larger > _ONLINE_ROUNDING).then((first - again) / larger)


def _backups_to_solve() -> pl.Expr:
    """The book's Example 8.4, in a maze whose goal pays 1.

    A path of L steps returns discount^(L - 1), which turns the limit on length into one on return.
    """
    needed = (BEST * col("discount")) ** NEAR_SHORTEST / col("discount")
    return pl.when(col("eval_return") >= needed * (1 - 1e-9)).then("backups").min()


BUILT_IN = (
    RunMeasure(
        "final_performance",
        "last return of the greedy policy",
        "higher",
        of_curve=col("eval_return").last(),
        pooled="last",
    ),
    RunMeasure("area", "area under the curve of returns", "higher", pooled="sum"),
    RunMeasure("time_to_threshold", "time until the return stays near optimal", "lower"),
    RunMeasure("regret", "regret of the greedy policy", "lower", of_run=_denoised(col("regret"))),
    RunMeasure(
        "scaled_regret",
        "scaled greedy regret (0 is optimal; 1 is random in most worlds)",
        "lower",
        of_run=_scaled_regret(),
    ),
    RunMeasure(
        "shortfall",
        "regret as a share of the optimal return",
        "lower",
        of_run=pl.when(BEST > ROUNDING).then(col("regret") / BEST),
    ),
    RunMeasure("dip", "largest rise in regret", "lower", of_run=_denoised(col("dip"))),
    RunMeasure(
        "training_reward", "reward in training", "higher", of_curve=_gain("reward"), pooled="sum"
    ),
    RunMeasure(
        "online_regret",
        "online regret",
        "lower",
        of_curve=_gain("online_regret"),
        of_run=_denoised(col("online_regret"), _ONLINE_ROUNDING),
        pooled="sum",
    ),
    RunMeasure(
        "scaled_online_regret",
        "scaled online regret (0 is optimal; 1 is random)",
        "lower",
        of_run=_scaled_online_regret(),
        pooled="anew",
    ),
    RunMeasure("alarms", "alarms", None, pooled="sum"),
    RunMeasure("detected_changes", "changes detected", "higher", pooled="sum", optional=True),
    RunMeasure("missed_changes", "changes missed", "lower", pooled="sum", optional=True),
    RunMeasure("false_alarms", "false alarms", "lower", pooled="sum", optional=True),
    RunMeasure(
        "detection_delay",
        "time from a change to its alarm",
        "lower",
        weight="detected_changes",
        optional=True,
    ),
    RunMeasure(
        "regret_at_first", "online regret on first meeting", "lower", pooled="sum", optional=True
    ),
    RunMeasure(
        "regret_on_return", "online regret on coming back", "lower", pooled="sum", optional=True
    ),
    RunMeasure(
        "retention",
        "retention (1: no regret on coming back; 0: as much as at first)",
        "higher",
        of_run=_retention(),
        pooled="anew",
        optional=True,
    ),
    RunMeasure(
        "backups_to_solve",
        "backups until the path is near the shortest",
        "lower",
        of_curve=_backups_to_solve(),
        of_run=col("backups_to_solve").cum_min().forward_fill().over("cell", "run"),
        pooled="last",
        optional=True,
        on_request=True,
        logarithmic=True,
    ),
)
FACTS = ("optimal_return", "initial", "reached", *(NOTE.names or ()), "terminations")
"""What runs.parquet has besides measures."""
OF_CELLS = ("jumpstart", "transfer_ratio", "never_reached", "never_finished", "events", "changes")
"""What summary.csv has besides the means of measures."""
RANKINGS = {"greedy": "scaled_regret", "online": "scaled_online_regret"}
"""The two rankings that are always shown, and their measures."""

UNITS = ("episodes", "steps")
ALARM_COLUMNS = {
    "alarms_per_run": "alarms",
    "false_alarms_unchanged": "false",
    "share_detected": "detected",
    **{f"delay_in_{unit}": f"delay ({unit})" for unit in UNITS},
}
CPU = "microseconds_per_step"
CONDUCT = {CPU: "CPU us/step", **ALARM_COLUMNS}
"""The columns that stand beside a rank, and their headings."""


def label_of_column(name: str) -> str:
    """What figures call a goal's share, or a logged number."""
    return f"share of episodes that end at {name[-1]}" if is_goal(name) else name


def of_columns(names: Iterable[str]) -> list[RunMeasure]:
    """Each goal's share and each logged number has a mean over the phase, and a last value."""
    columns = {name: label_of_column(name) for name in names}
    means = (
        RunMeasure(f"mean_{name}", f"mean {label}", None, of_curve=col(name).mean())
        for name, label in columns.items()
    )
    lasts = (
        RunMeasure(f"last_{name}", f"last {label}", None, of_curve=col(name).last(), pooled="last")
        for name, label in columns.items()
    )
    return [*means, *lasts]
