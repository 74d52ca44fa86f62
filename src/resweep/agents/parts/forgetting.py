"""Letting old steps fade from the counts: by a discount at each step, by a window, or both."""

from typing import NamedTuple

import numpy as np

from resweep.agents.parts.counts import Counts, add, shrink
from resweep.engine.compiler import compiled
from resweep.engine.records import Ints, Records, record, signed

REMEMBERED = record(reward="f8", pair="u4", after="i4")


class Forgetting(NamedTuple):
    decay: float
    window: Records
    """A ring of the latest steps; empty if there is no window."""
    faded_at: Ints
    """By pair: the step up to which its counts have been discounted."""
    steps: Ints


def new_forgetting(n_pairs: int, decay: float, window: int | None) -> Forgetting:
    ring = np.zeros(window or 0, REMEMBERED)
    return Forgetting(decay, ring, np.zeros(n_pairs, np.int64), np.zeros(1, np.int64))


@compiled
def remember(counts: Counts, forgetting: Forgetting, pair: int, reward: float, after: int) -> None:
    """Count a step, and take out the one that leaves the window."""
    forgetting.steps[0] += 1
    fade(counts, forgetting, pair)
    add(counts, pair, reward, after, 1.0)
    width = len(forgetting.window)
    if width:
        oldest = forgetting.window[forgetting.steps[0] % width]
        if forgetting.steps[0] > width:
            left = forgetting.decay ** float(width) if forgetting.decay < 1 else 1.0
            fade(counts, forgetting, signed(oldest.pair))
            add(counts, signed(oldest.pair), oldest.reward, signed(oldest.after), -left)
        oldest.pair, oldest.reward, oldest.after = pair, reward, after


@compiled(checked=False)
def fade(counts: Counts, forgetting: Forgetting, pair: int) -> None:
    """Apply the decay of all the steps since a pair's counts were last brought up to date."""
    if forgetting.decay < 1 and counts.pairs[pair].tries:
        unpaid = forgetting.steps[0] - forgetting.faded_at[pair]
        shrink(counts, pair, forgetting.decay ** float(unpaid))
    forgetting.faded_at[pair] = forgetting.steps[0]
