"""Measures era_transfer against its targets, and prints a Markdown table.

Usage: python benchmarks/era_targets.py FOLDER [overrides, such as cache_dir=...]
FOLDER holds the results of `resweep benchmark`. The agent is also run at its defaults.
Its CPU time is measured by `python benchmarks/field.py untold`.
"""

import sys
from collections.abc import Iterator

import polars as pl
from tabulate import tabulate

import resweep

OURS = "era_transfer"
BENCHMARK = resweep.load(sys.argv[1])
FAMILIES, OLDER = "families_held_out", "benchmark_held_out"
MAIL = (
    "env=cycle,horizontal,diagonal",
    "change=larger_reward,smaller_reward,pickup_penalty,broken_action,new_destination",
)

Row = tuple[str, str, str, str]
"""What is measured, the target, and the figures as tuned and at the defaults."""


def at_defaults(*overrides: str, runs: int) -> pl.DataFrame:
    return resweep.run(*overrides, *sys.argv[2:], agent=OURS, runs=runs).scores


def ratios(ranking: str, part: str, by: str | None, own: pl.DataFrame) -> pl.DataFrame:
    """For each slice: its regret over the best rival's, as tuned and at the defaults."""
    measure = "scaled_online_regret" if ranking == "online" else "scaled_regret"
    slices = BENCHMARK.breakdown.filter(pl.col("by").eq_missing(by), ranking=ranking, part=part)
    # The phases after a change are of one length, so their plain mean is the ranking's.
    cases = own.filter(pl.col("phase") > 0).group_by("case", value=pl.col(by) if by else pl.lit(""))
    means = cases.agg(pl.col(measure).mean()).group_by("value").agg(pl.col(measure).mean())
    return (
        slices.filter(competitor=OURS)
        .with_columns(pl.col("value").fill_null(""))
        .join(means, on="value", maintain_order="left")
        .with_columns(default=pl.col(measure) * pl.col("ratio") / pl.col("mean"))
    )


def ratio_rows(name: str, target: str, slices: pl.DataFrame) -> Iterator[Row]:
    for row in slices.iter_rows(named=True):
        tuned = "{ratio:.2f} ({ratio_low:.2f} to {ratio_high:.2f}) of `{best_other}`".format(**row)
        yield name.format(row["value"]), target, tuned, f"{row['default']:.2f}"


def rows() -> Iterator[Row]:
    runs = BENCHMARK.manifest.cells[0].config["runs"]
    own = at_defaults(f"experiment={FAMILIES}", runs=runs)
    yield from ratio_rows("online regret", "0.4", ratios("online", FAMILIES, None, own))
    yield from ratio_rows("the same, `{}`", "0.6", ratios("online", FAMILIES, "change", own))
    by_family = ratios("online", FAMILIES, "case", own)
    worst = by_family.filter(pl.col("ratio") == pl.col("ratio").max())
    yield from ratio_rows("the same in its worst family, `{}`", "1", worst)
    yield from ratio_rows("greedy regret", "0.5", ratios("greedy", FAMILIES, None, own))

    still = at_defaults(f"experiment={FAMILIES}", "change=none", runs=100)
    alarms = still["alarms"].sum() / still.n_unique(["case", "run"])
    yield "false alarms in a run with no change", "0.05", "", f"{alarms:.3f}"

    older = ratios("greedy", OLDER, None, at_defaults(f"experiment={OLDER}", runs=runs))
    yield from ratio_rows(f"greedy regret in `{OLDER}`", "", older)
    others = BENCHMARK.breakdown.filter(pl.col("by").is_null(), ranking="greedy", part=OLDER)
    best = others.filter(~pl.col("competitor").is_in([OURS, "auto_transfer"]))["mean"].min()
    tuned, default = (f"{older[key][0] / best:.2f}" for key in ("mean", "scaled_regret"))
    yield "the same, `auto_transfer` aside", "0.5", tuned, default
    shortfall = at_defaults(*MAIL, runs=30).filter(phase=1)["shortfall"].mean()
    yield "shortfall in the paper's 15 cells", "0.002", "", f"{shortfall:.4f}"
    for maze, least in ("blocking", 160), ("shortcut", 375):
        scores = at_defaults(f"env={maze}_maze", "change=move_walls", runs=100)
        total = scores["training_reward"].sum() / 100
        yield f"reward in the {maze} maze", f"{least} or more", "", f"{total:.0f}"


if __name__ == "__main__":
    print(tabulate(rows(), ("measure", "target", "as tuned", "at its defaults"), "github"))
