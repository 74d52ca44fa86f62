"""The prior on a pair's mean reward, fitted to all pairs: a spike at the usual reward, and a slab.

The spike keeps noise from making a loop of worthless pairs look better than a far goal.
"""

import math

import numpy as np

from resweep.agents.era_transfer.counts import noise_of
from resweep.agents.era_transfer.memory import ERA, PAYS, Memory, n_tried, tried_pair
from resweep.engine.compiler import compiled

SLIGHT = 0.01
"""In units: rewards that differ by less are as good as equal."""
LEAST_SLAB = 0.3
"""The least variance of the unusual rewards, in units squared."""
EARLY = 1000
"""Before this step, estimates are too rough to keep as records."""


@compiled(checked=False)
def student(miss: float, variance: float) -> float:
    """Student's t density with 5 degrees of freedom, but for a constant factor."""
    return 1 / (math.sqrt(variance) * (1 + min(miss * miss / (5 * variance), 1e30)) ** 3)


@compiled(checked=False)
def shrunk(memory: Memory, average: float, sampling: float) -> tuple[float, float, float]:
    """From a pair's average reward and its variance: the posterior mean, the posterior variance,
    and the chance that the pair's reward is not the usual one."""
    now = memory.now[0]
    gap = average - now.usual
    if sampling < 1e-8 * now.unit**2:
        return average, sampling, 1.0 * (abs(gap) > 2 * SLIGHT * now.unit)
    variance = now.slab + sampling
    spike = now.spike * math.exp(-min(gap * gap / (2 * sampling), 200.0)) / math.sqrt(sampling)
    slab = (1 - now.spike) * student(gap, variance)
    unusual = slab / (slab + spike)
    kept = 1 - sampling / variance * min(6 / (5 + gap * gap / variance), 1.0)
    spread = unusual * kept * sampling + unusual * (1 - unusual) * (kept * gap) ** 2
    return now.usual + unusual * kept * gap, spread, unusual


@compiled(checked=False)
def fit_rewards(memory: Memory) -> None:
    """One round of expectation maximisation for the prior, and the scale of rewards."""
    now, n = memory.now[0], n_tried(memory)
    for _ in range(3):
        now.usual = _nearer_the_median(memory)
    best, mean, spread, unusual, slab, squares, repeats = -np.inf, 0.0, 0.0, 1e-9, 0.0, 0.0, 0.0
    for place in range(n):
        pair = memory.pairs[tried_pair(memory, place)]
        reward, _, chance = shrunk(memory, pair.average, pair.sampling)
        excess = (pair.average - now.usual) ** 2 - pair.sampling
        best = max(best, reward - pair.distrusted)
        mean, spread = mean + reward / n, spread + excess / n
        unusual, slab = unusual + chance, slab + chance * excess
        weight = min(pair.repeats, 3.0)  # so that a few much-tried pairs do not speak for all
        squares += weight * pair.squares / max(pair.repeats, 1.0)
        repeats += weight
    now.noise = squares / max(repeats, 1.0) + max(spread, 0.0) * 0.5**repeats
    # A reward that has gone may return, so it still sets the scale. One that has shrunk does not.
    now.best = max(best, now.best) if now.time > EARLY else best
    if now.best - mean > 3 * (best - mean) and _has_shrunk(memory):
        now.best = mean + 3 * (best - mean)
    unit = max(now.best - mean, 0.5 * math.sqrt(now.noise))
    now.unit = unit if unit > 1e-9 * abs(now.usual) else abs(now.usual) or now.unit
    now.spike = memory.settings.sparse * max(n - unusual, 0.01 * n) / (n + 2)
    now.alike = max(1 - unusual / n, _share_paying(memory, best))
    now.slab = max(slab / unusual, LEAST_SLAB * now.unit**2)
    now.spread = max(spread, 0.1 * now.unit**2)


@compiled(checked=False)
def _share_paying(memory: Memory, reward: float) -> float:
    paying = 0
    for place in range(n_tried(memory)):
        average = memory.pairs[tried_pair(memory, place)].average
        paying += abs(average - reward) < SLIGHT * memory.now[0].unit
    return paying / n_tried(memory)


@compiled(checked=False)
def _has_shrunk(memory: Memory) -> bool:
    """Whether the pairs that paid well, as tried in this era, still stand out from the rest."""
    paid = others = -np.inf
    for place in range(n_tried(memory)):
        pair = tried_pair(memory, place)
        era = memory.tables.of_pair[pair, ERA]
        if era.count > 0:
            surely = era.total / era.count - 2 * math.sqrt(noise_of(memory, pair) / era.count)
            if memory.pairs[pair].kind == PAYS:
                paid = max(paid, surely)
            else:
                others = max(others, surely)
    now = memory.now[0]
    return now.era > 0 and paid - now.usual > 1.5 * abs(others - now.usual)


@compiled(checked=False)
def _nearer_the_median(memory: Memory) -> float:
    """A step of Weiszfeld's method toward the median of the pairs' rewards."""
    now, total, weights = memory.now[0], 0.0, 0.0
    for place in range(n_tried(memory)):
        pair = memory.pairs[tried_pair(memory, place)]
        distance = max(abs(pair.average - now.usual), math.sqrt(pair.sampling), 0.002 * now.unit)
        total, weights = total + pair.average / distance, weights + 1 / distance
    return total / weights
