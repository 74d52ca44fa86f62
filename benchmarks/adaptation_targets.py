"""Measures auto_transfer against each of its targets, and prints a Markdown table.

Usage: python benchmarks/adaptation_targets.py [FOLDER] [overrides, such as cache_dir=... or seed=1]
FOLDER holds the results of `resweep benchmark`; without it, the rows that need them are left out.
Where a target names another agent, it is that agent's better figure: as published, or as tuned.
"""

import sys
import time
from collections.abc import Iterator

import polars as pl

import resweep
from resweep import api
from resweep.experiment.run import Run

OURS = "auto_transfer"
PAPER_AGENTS = ("fresh_start", "old_model", "path_transfer", "step_transfer")
LAYOUTS = ("cycle", "horizontal", "diagonal")
MAIL = "env=" + ",".join(LAYOUTS)
CELLS = (MAIL, "change=larger_reward,smaller_reward,pickup_penalty,broken_action,new_destination")
RUNS, EPISODES_AFTER = 100, 200
FOLDERS = [word for word in sys.argv[1:] if "=" not in word]
OVERRIDES = [word for word in sys.argv[1:] if "=" in word]
SETTINGS = api.plan("experiment=benchmark", "agent=frozen").settings

Row = tuple[str, float, str, float]
"""What is measured, its value, and how that must compare with a limit."""


def scores(*overrides: str, **options: object) -> pl.DataFrame:
    return resweep.run(*overrides, *OVERRIDES, **options).scores


def after(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.filter(pl.col("phase") > 0)


def ours(*overrides: str) -> pl.DataFrame:
    return scores(*overrides, agent=OURS, runs=RUNS)


def rivals(agent: str, *overrides: str) -> list[pl.DataFrame]:
    options = SETTINGS.agent_settings[agent] | SETTINGS.tuned_for["online"].get(agent, {})
    tuned = [f"agent.{key}={value}" for key, value in options.items()]
    return [after(scores(*overrides, *extra, agent=agent, runs=RUNS)) for extra in ([], tuned)]


def mean(frame: pl.DataFrame, column: str) -> float:
    return frame.select(pl.col(column).mean()).item()


def best_reward(frames: list[pl.DataFrame]) -> float:
    return max(mean(frame, "training_reward") for frame in frames)


def mail_rows() -> Iterator[Row]:
    def by_cell(frame: pl.DataFrame) -> pl.DataFrame:
        return frame.group_by("env", "change").agg(pl.col("shortfall").mean())

    own, others = after(ours(*CELLS)), {agent: rivals(agent, *CELLS) for agent in PAPER_AGENTS}
    cells = pl.concat(by_cell(frame) for frames in others.values() for frame in frames)
    best = cells.group_by("env", "change").agg(best=pl.col("shortfall").min())
    gaps = (
        by_cell(own).join(best, on=["env", "change"]).select(pl.col("shortfall") - pl.col("best"))
    )
    yield "paper's 15 cells: shortfall", mean(own, "shortfall"), "<=", 0.001
    yield "the same: worst cell, less the paper's best agent", gaps.max().item(), "<=", 0.002
    yield (
        "the same: training reward an episode, against step transfer's",
        mean(own, "training_reward") / EPISODES_AFTER,
        ">=",
        best_reward(others["step_transfer"]) / EPISODES_AFTER,
    )
    each = after(ours(MAIL, "change=new_destination", "change.package=0,1,2,3"))
    yield "each package's destination: shortfall", mean(each, "shortfall"), "<=", 0.01
    short = (*CELLS, "schedule.before=1000")
    own, step = after(ours(*short)), rivals("step_transfer", *short)
    yield (
        "1,000 episodes before: shortfall, against a third of step transfer's",
        mean(own, "shortfall"),
        "<=",
        min(mean(frame, "shortfall") for frame in step) / 3,
    )
    yield (
        "the same: training reward an episode, against step transfer's",
        mean(own, "training_reward") / EPISODES_AFTER,
        ">=",
        best_reward(step) / EPISODES_AFTER,
    )


def maze_rows() -> Iterator[Row]:
    for maze, least in (("blocking", 160), ("shortcut", 375)):
        total = ours(f"env={maze}_maze", "change=move_walls")["training_reward"].sum() / RUNS
        yield f"{maze} maze: total reward", total, ">=", least
    late = ("env=shortcut_maze", "change=move_walls", "schedule.before=30000")
    yield (
        "late shortcut: reward after it, against Dyna-Q+'s",
        mean(after(ours(*late)), "training_reward"),
        ">=",
        best_reward(rivals("dyna_q_plus", *late)),
    )


def benchmark_rows() -> Iterator[Row]:
    """Against the best of the agents that are not our own."""
    for folder in FOLDERS:
        slices = resweep.load(folder).breakdown.filter(ranking="greedy").sort("mean")
        slices = slices.filter(~pl.col("competitor").is_in([OURS, "era_transfer"]))
        for name, part, case in (
            ("FrozenLake, a hole moves", "benchmark_tuning", "lake_hole"),
            ("FrozenLake, the actions rotate", "benchmark_tuning", "lake_rotated"),
            ("held-out cases, pooled", "benchmark_held_out", None),
        ):
            own = after(scores(f"experiment={part}", agent=OURS, runs=10))
            own = own.filter(case=case) if case else own
            regret = mean(own.group_by("case").agg(pl.col("scaled_regret").mean()), "scaled_regret")
            best = slices.filter(pl.col("value").eq_missing(case), part=part).row(0, named=True)
            label = f"{name}: scaled regret, against half of {best['competitor']}'s"
            yield label, regret, "<=", best["mean"] / 2


def still_rows() -> Iterator[Row]:
    def loss(frame: pl.DataFrame) -> float:
        """The shortfall, made to serve for a negative optimal return as well."""
        return mean(after(frame), "regret") / abs(mean(frame, "optimal_return"))

    alarms, costs = [], []
    for case in SETTINGS.cases.values():
        if case["change"] == "none":
            world = [f"{key}={value}" for key, value in case.items()]
            on, off = ours(*world), ours(*world, "agent.without=[detection]")
            alarms.append(on["events"].sum() / RUNS)
            costs.append(loss(on) - loss(off))
    yield "no change: false alarms a run, in the worst world", max(alarms), "<=", 0.05
    yield "the same: shortfall, less that with detection off", max(costs), "<=", 0.002


def cpu_rows() -> Iterator[Row]:
    def seconds(agent: str, layout: str) -> float:
        cell, times = api.plan("change=new_destination", env=layout, agent=agent).cells[0], []
        for number in range(21):
            start, run = time.process_time(), Run(cell, number)
            run.train_phase()
            run.finish()
            times.append(time.process_time() - start)
        return sum(times[1:])  # the first run loads the compiled code

    own, step = (sum(seconds(a, layout) for layout in LAYOUTS) for a in (OURS, "step_transfer"))
    yield "CPU for a Mail run, over step transfer's; three layouts", own / step, "<=", 5


def main() -> None:
    print("| measure | auto_transfer | target | met |\n| --- | --- | --- | --- |")
    for rows in (mail_rows, maze_rows, benchmark_rows, still_rows, cpu_rows):
        for name, value, sign, limit in rows():
            met = value <= limit if sign == "<=" else value >= limit
            bound = "at most" if sign == "<=" else "at least"
            print(f"| {name} | {value:.3g} | {bound} {limit:.3g} | {'yes' if met else 'no'} |")


if __name__ == "__main__":
    main()
