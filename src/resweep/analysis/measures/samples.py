"""Samples of runs that may share some, all or none of their seeds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from resweep.engine.records import Floats, Ints


class Sample(NamedTuple):
    runs: Ints
    """Each run's name. Runs with the same seed and number have the same name, and are paired."""
    values: Floats

    def known(self) -> Sample:
        """Without the runs that have no value."""
        has_value = ~np.isnan(self.values)
        return Sample(self.runs[has_value], self.values[has_value])


class RunNames:
    """Gives each seed and number one name."""

    def __init__(self) -> None:
        self._seeds: dict[int, int] = {}

    def sample(self, seed: int, values: Floats) -> Sample:
        """From the values of runs 0, 1, 2 and so on."""
        first = self._seeds.setdefault(seed, len(self._seeds)) << 32
        return Sample(first + np.arange(len(values)), values)


class Lineup:
    """The runs of several samples in one row, where paired runs take the same place."""

    def __init__(self, samples: Sequence[Sample]) -> None:
        # Most samples have the very same runs, and the last of each kind stands for all.
        samples = [*{sample.runs.tobytes(): sample for sample in samples[::-1]}.values()][::-1]
        self._runs = np.unique(np.concatenate([sample.runs for sample in samples]))
        self.size = len(self._runs)
        self.fewest = min(len(sample.runs) for sample in samples)
        kinds, unused = np.zeros(self.size, np.int64), 1
        for places in map(self.places, samples):  # each sample splits the kinds that it touches
            kinds[places] = unused + np.unique(kinds[places], return_inverse=True)[1]
            unused += len(places)
        order = np.argsort(kinds, kind="stable")
        self.strata: list[Ints] = np.split(order, 1 + np.flatnonzero(np.diff(kinds[order])))
        """The places, in sets that occur in just the same samples."""

    def places(self, sample: Sample) -> Ints:
        return np.searchsorted(self._runs, sample.runs)

    def spread(self, sample: Sample) -> Floats:
        """The sample's values at their places, with 0 at the others."""
        return np.bincount(self.places(sample), sample.values, self.size).astype(np.float64)


def joined(samples: Sequence[Sample]) -> Sample:
    """All the runs of these samples. A run that is in several counts once."""
    runs, first = np.unique(np.concatenate([each.runs for each in samples]), return_index=True)
    return Sample(runs, np.concatenate([each.values for each in samples])[first])
