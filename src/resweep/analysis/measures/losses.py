"""One number for each run, lower being better, on a scale that settings share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from resweep.analysis import labels
from resweep.analysis.measures.samples import RunNames, Sample, joined
from resweep.analysis.measures.scores import pooled
from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import RANKINGS
from resweep.experiment.own_measures import Measures

BEHIND_BEST = "reward_behind_best"
"""For runs that have neither evaluations nor online regret: those of format version 1."""


@dataclass(frozen=True)
class Losses:
    measure: str
    samples: dict[str, dict[str, Sample]]
    """By setting, and then by competitor."""
    groups: dict[str, str]
    """Each setting's group."""
    settings_of: dict[str, list[str]]
    """Each competitor's settings, with those in which it ran but has no loss."""
    sign: int = 1
    """-1 if higher is better, so that a loss is the measure negated."""

    @cached_property
    def ranked(self) -> set[str]:
        """The competitors that have a loss in any setting."""
        return {name for own in self.samples.values() for name in own}

    @cached_property
    def shared(self) -> list[str]:
        """The settings that count in the ranking: those that every competitor with a loss has."""
        return [setting for setting, own in self.samples.items() if len(own) == len(self.ranked)]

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


def measure_to_rank_by(rank_by: str, cells: Sequence[CellEntry], lacks_online: bool = False) -> str:
    """With no greedy policy to judge, the greedy ranking gives way to the online one."""
    measure = RANKINGS.get(rank_by, rank_by)
    if measure != RANKINGS["greedy"] or any(cell.evaluated for cell in cells):
        return measure
    return BEHIND_BEST if lacks_online else RANKINGS["online"]


def label_of(measure: str, measures: Measures) -> str:
    behind = "training reward behind the best, as a share"
    return behind if measure == BEHIND_BEST else measures[measure].label


def losses_of(
    scores: Iterable[pl.DataFrame], cells: Sequence[CellEntry], measures: Measures, measure: str
) -> Losses:
    """A run's loss is the measure over its scored phases. Runs that lack it are left out."""
    column = "training_reward" if measure == BEHIND_BEST else measure
    sign = -1 if measure in measures and measures[measure].better == "higher" else 1
    roles = labels.roles(cells).select("competitor", "ranked_setting", "group").rows()
    names = RunNames()
    parts: dict[str, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    settings_of: dict[str, dict[str, None]] = defaultdict(dict)
    for batch in scores:
        by_run = pooled(batch, cells, measures).select("cell", column)
        for (number,), own in by_run.partition_by("cell", as_dict=True).items():
            name, setting, _ = roles[number]
            settings_of[name][setting] = None
            if not cells[number].serves(measure):
                continue
            sample = names.sample(cells[number].seed, sign * own[column].to_numpy()).known()
            if len(sample.runs):
                parts[setting][name].append(sample)
    samples = {
        setting: {name: joined(each) for name, each in own.items()}
        for setting, own in parts.items()
    }
    if measure == BEHIND_BEST:
        samples = {setting: _behind_best(own) for setting, own in samples.items()}
    groups = {setting: group for _, setting, group in roles}
    return Losses(measure, samples, groups, {n: list(own) for n, own in settings_of.items()}, sign)


def _behind_best(rewards: dict[str, Sample]) -> dict[str, Sample]:
    """How far each run's reward lies behind the best mean, as a share of the rewards' size.

    The size is the largest mean of absolute values, so no competitor's mean loss exceeds 2.
    """
    best = max(sample.values.mean() for sample in rewards.values())
    size = max(np.abs(sample.values).mean() for sample in rewards.values()) or 1.0
    return {name: Sample(runs, (best - values) / size) for name, (runs, values) in rewards.items()}
