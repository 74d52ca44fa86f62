"""Eligibility traces, kept only for the pairs whose trace still matters."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.agents.parts.values import Values
from resweep.engine.compiler import compiled
from resweep.engine.records import Floats, Ints


class Traces(NamedTuple):
    pairs: NDArray[np.uint32]
    """The first `size[0]` have a trace, in no order."""
    z: Floats
    """Their traces."""
    places: NDArray[np.uint32]
    """By pair: where it stands in `pairs`, if it is there."""
    size: Ints
    cutoff: float


def new_traces(n_pairs: int, cutoff: float) -> Traces:
    pairs, places = np.zeros(n_pairs, np.uint32), np.zeros(n_pairs, np.uint32)
    return Traces(pairs, np.zeros(n_pairs), places, np.zeros(1, np.int64), cutoff)


@compiled
def place_of(traces: Traces, pair: int) -> int:
    """Where a pair's trace is in `z`. A pair that has none gets one of 0."""
    place = np.int64(traces.places[pair])
    if place >= traces.size[0] or traces.pairs[place] != pair:
        place = traces.size[0]
        traces.pairs[place], traces.z[place], traces.places[pair] = pair, 0.0, place
        traces.size[0] += 1
    return int(place)


@compiled(checked=False)
def spread_and_decay(traces: Traces, values: Values, amount: float, decay: float) -> int:
    """Q += amount z, then z *= decay. Returns how many values moved."""
    moved = size = traces.size[0]
    for place in range(moved - 1, -1, -1):
        values.q[traces.pairs[place]] += amount * traces.z[place]
        traces.z[place] *= decay
        if traces.z[place] <= traces.cutoff:  # the last one takes its place
            size -= 1
            traces.pairs[place], traces.z[place] = traces.pairs[size], traces.z[size]
            traces.places[traces.pairs[place]] = place
    traces.size[0] = size
    return int(moved)
