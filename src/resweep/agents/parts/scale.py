"""The size of a world's rewards, given or learned. Bonuses and priors are measured in it."""

import math
from typing import NamedTuple

import numpy as np

from resweep.agents.parts.counts import Counts
from resweep.engine.compiler import compiled
from resweep.engine.records import Floats

_ALIKE = 1e-9
"""Rewards that differ by less than this share of their size differ only by rounding."""
_NOISE_WIDTH = 3
"""A learned range is at least so many standard deviations of the rewards wide."""
_PATIENCE = 20
"""After so many tries, the hope that a pair leads somewhere new has halved."""


class Scale(NamedTuple):
    unit: Floats
    """The width of the range that rewards are taken to lie in."""
    top: Floats
    """The top of that range, in units."""
    is_given: bool
    hope: float


def new_scale(given: tuple[float, float] | None, hope: float) -> Scale:
    low, high = given or (0.0, 1.0)
    return Scale(np.array([high - low]), np.array([high / (high - low)]), bool(given), hope)


@compiled(checked=False)
def measure(scale: Scale, counts: Counts, span: float) -> None:
    """Let the range run from the average pair's reward to the best pair's, or cover the noise.

    A reward that ends the episode is paid once, so it is spread over `span` steps. The range is
    then stretched, while pairs that might pay more could still be found.
    """
    if scale.is_given:
        return
    best, total, tried, squares, repeats = -math.inf, 0.0, 0, 0.0, 0.0
    for pair in range(len(counts.pairs)):
        own = counts.pairs[pair]
        if own.tries:
            rate = own.reward / (1 + (span - 1) * own.endings / own.tries)
            best, total, tried = max(best, rate), total + rate, tried + 1
            squares, repeats = squares + own.squares, repeats + own.tries
    low = total / max(tried, 1)
    width = max(best - low, _NOISE_WIDTH * math.sqrt(squares / repeats)) if tried else 0.0
    if width <= _ALIKE * abs(low):
        width = abs(low) if low else math.inf  # with no reward yet, none has a size
    scale.unit[0] = width * (1 + scale.hope * _undiscovered(counts))
    scale.top[0] = low / scale.unit[0] + 1


@compiled(checked=False)
def _undiscovered(counts: Counts) -> float:
    """The share of pairs that were never tried, times a rough chance that they are within reach.

    They may be if a visited state has an untried action, or a pair has had few tries, above all
    one whose moves are a matter of chance. Otherwise they are taken to be walls and goals.
    """
    n_actions, tried, visited, doubt = len(counts.pairs) // counts.end, 0, 0, 0.0
    youngest = 0.0
    for state in range(counts.end):
        before = tried
        for pair in range(state * n_actions, (state + 1) * n_actions):
            own, chance = counts.pairs[pair], 0.0  # the chance that two tries differ
            index = own.first
            while index and own.moves:
                share = counts.outcomes[index].count / own.moves
                chance, index = chance + share * (1 - share), counts.outcomes[index].sibling
            waited = own.tries_ever / _PATIENCE
            if waited:
                young = 1 / (1 + waited * waited)
                tried, youngest, doubt = tried + 1, max(youngest, young), doubt + chance * young
        visited += n_actions * (tried > before)
    doubt += youngest if tried else 1.0
    return (1 - tried / len(counts.pairs)) * (visited - tried + doubt) / (1 + visited)


@compiled(checked=False)
def mean_reward(scale: Scale, counts: Counts, pair: int) -> float:
    """A pair's mean reward in units; the bottom of the range if it is untried."""
    own = counts.pairs[pair]
    return own.reward / scale.unit[0] if own.tries else scale.top[0] - 1
