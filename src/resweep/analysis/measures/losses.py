"""One number for each run, lower being better, on a scale that settings share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from resweep.analysis import labels
from resweep.analysis.measures.samples import RunNames, Sample, joined
from resweep.experiment.manifest import CellEntry


@dataclass(frozen=True)
class Losses:
    measure: str
    samples: dict[str, dict[str, Sample]]
    """By setting, and then by competitor."""
    groups: dict[str, str]
    """Each setting's group."""
    settings_of: dict[str, list[str]]
    """Each competitor's settings, with those in which it ran but has no loss."""

    @cached_property
    def shared(self) -> list[str]:
        """The settings that count in the ranking: those that every competitor with a loss has."""
        everyone = {name for own in self.samples.values() for name in own}
        return [setting for setting, own in self.samples.items() if len(own) == len(everyone)]

    @cached_property
    def left_out(self) -> dict[str, list[str]]:
        """For each competitor, its settings that do not count in the ranking."""
        counted = {(setting, name) for setting in self.shared for name in self.samples[setting]}
        return {
            name: [setting for setting in own if (setting, name) not in counted]
            for name, own in self.settings_of.items()
        }

    def grouped(self, settings: Sequence[str]) -> dict[str, list[list[Sample]]]:
        """For each competitor in these settings, its samples group by group."""
        groups = defaultdict(list)
        for setting in settings:
            groups[self.groups[setting]].append(self.samples[setting])
        names = self.samples[settings[0]] if settings else ()
        return {name: [[own[name] for own in group] for group in groups.values()] for name in names}


def losses_of(scores: Iterable[pl.DataFrame], cells: Sequence[CellEntry]) -> Losses:
    """The loss is scaled regret or, with no evaluation at all, training reward behind the best."""
    evaluated = any(cell.evaluated for cell in cells)
    roles = labels.roles(cells).select("competitor", "ranked_setting", "group").rows()
    names = RunNames()
    parts: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    settings_of: dict[str, dict[str, None]] = defaultdict(dict)
    for batch in scores:
        for (number,), runs in _by_run(batch, cells, evaluated).items():
            name, setting, _ = roles[number]
            settings_of[name][setting] = None
            if cells[number].evaluated == evaluated:
                values = runs["value"].to_numpy().copy()  # a view would keep its batch in memory
                parts[setting][name].append(names.sample(cells[number].seed, values))
    samples = {
        setting: {name: joined(each) for name, each in own.items()}
        for setting, own in parts.items()
    }
    return Losses(
        "scaled_regret" if evaluated else "reward_behind_best",
        samples if evaluated else {setting: _behind_best(own) for setting, own in samples.items()},
        {setting: group for _, setting, group in roles},
        {name: list(own) for name, own in settings_of.items()},
    )


def _by_run(
    scores: pl.DataFrame, cells: Sequence[CellEntry], evaluated: bool
) -> dict[tuple[int, ...], pl.DataFrame]:
    """For each cell, its runs' `value` over the scored phases, which weigh by their length."""
    lengths = [
        (number, phase, cells[number].phases[phase].length or 1)
        for number in scores["cell"].unique()
        for phase in cells[number].scored_phases
    ]
    schema = {"cell": pl.UInt32, "phase": pl.Int64, "length": pl.Float64}
    weights = pl.DataFrame(lengths, schema, orient="row").with_columns(
        weight=pl.col("length") / pl.col("length").sum().over("cell")
    )
    value = pl.col("scaled_regret") * pl.col("weight") if evaluated else pl.col("training_reward")
    return (
        scores.join(weights, on=["cell", "phase"], maintain_order="left")
        .group_by("cell", "run", maintain_order=True)
        .agg(value=value.sum())
        .partition_by("cell", as_dict=True)
    )


def _behind_best(rewards: dict[str, Sample]) -> dict[str, Sample]:
    """How far each run's reward lies behind the best mean, as a share of the rewards' size.

    The size is the largest mean of absolute values, so no competitor's mean loss exceeds 2.
    """
    best = max(sample.values.mean() for sample in rewards.values())
    size = max(np.abs(sample.values).mean() for sample in rewards.values()) or 1.0
    return {name: Sample(runs, (best - values) / size) for name, (runs, values) in rewards.items()}
