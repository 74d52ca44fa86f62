"""What a transition pays: the count, mean and spread of its rewards since that mean last shifted.

The latest rewards that lie to one side of the mean are held apart, as a run. If they come back to
the mean, or outnumber the rest, they join it. If a test tells the two apart, the run replaces it.
"""

import math

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.records import record

REWARDS = record(
    count="f8",
    average="f8",  # `mean` is the name of a method of records
    squares="f8",  # the sum of squared distances from the mean
    run_count="f8",  # the same three, of the run
    run_average="f8",
    run_squares="f8",
)
NOISE = record(count="f8", variance="f8", highest="f8")
"""The variance of the Gaussian noise on rewards, measured on all transitions together.

The highest variance is kept, as the model may still hold rewards from that time.
"""

SHIFT_EVIDENCE = 15.0
"""The log likelihood ratio that shows a shift. Noise reaches it less than once in a million."""
LEAST_UNEXPLAINED = 0.01
"""The share of the squares that is always put down to chance, so a few rewards prove nothing."""
SMALLEST_SHIFT = 0.25
"""In standard deviations. A run that is closer to the mean ends."""
FAR = 2.5
"""In standard deviations. Only a reward so far from the mean can break into a run."""
NOISE_WINDOW, NOISE_KNOWN_AFTER = 1000.0, 10.0
OUTLIER = 4.0
"""In standard deviations: the furthest that noise is expected to move a reward."""
STANDARD_ERRORS = 3.0
"""How far a noisy mean must lie from the usual reward to be believed."""


@compiled
def start_at(stats: np.record, reward: float, count: float) -> None:
    """Forget all but `count` rewards of this size."""
    stats.count, stats.average, stats.squares = count, reward, 0.0
    stats.run_count = stats.run_average = stats.run_squares = 0.0


@compiled
def _keep_run(stats: np.record) -> None:
    squares = stats.run_squares
    start_at(stats, stats.run_average, stats.run_count)
    stats.squares = squares


@compiled
def mean_of(stats: np.record) -> float:
    """The mean of all the rewards that are held, in the run or not."""
    if stats.run_count == 0:
        return stats.average
    share = stats.run_count / (stats.count + stats.run_count)
    return stats.average + share * (stats.run_average - stats.average)


@compiled
def believed(mean: float, count: float, noise: float, usual: float) -> float:
    """The mean of `count` rewards, or the `usual` reward if noise could explain the difference.

    A loop that paid a little by chance would otherwise be worth 1 / (1 - gamma) times as much.
    """
    if noise == math.inf:  # not yet measured: hope for the best, so that it is tried again
        return max(mean, usual) if count < NOISE_KNOWN_AFTER else mean
    return usual if (mean - usual) ** 2 * count < (STANDARD_ERRORS * noise) ** 2 else mean


@compiled
def is_exact(stats: np.record, noisy: bool) -> bool:
    """Whether the transition seems to have one reward at a time, so that the latest is right."""
    return not noisy and stats.squares == 0 and stats.run_squares == 0


@compiled
def _squares_between(stats: np.record) -> float:
    """The squares that the gap between the run and the rest accounts for."""
    weight = stats.count * stats.run_count / (stats.count + stats.run_count)
    return weight * (stats.run_average - stats.average) ** 2


@compiled
def _end_run(stats: np.record) -> None:
    squares = stats.squares + stats.run_squares + _squares_between(stats)
    start_at(stats, mean_of(stats), stats.count + stats.run_count)
    stats.squares = squares


@compiled
def _extend_run(stats: np.record, reward: float) -> None:
    """Welford's update. A far reward starts a new run if it shows a shift better by itself."""
    alone = reward - stats.average
    together = alone + stats.run_count * (stats.run_average - stats.average)
    is_far = alone**2 * stats.count > FAR**2 * stats.squares
    if stats.run_count > 0 and is_far and alone**2 * (stats.run_count + 1) > together**2:
        _end_run(stats)
    stats.run_count += 1
    distance = reward - stats.run_average
    stats.run_average += distance / stats.run_count
    stats.run_squares += distance * (reward - stats.run_average)


@compiled
def _variance(stats: np.record, noise: float) -> float:
    """The variance of a reward, if the run has a mean of its own. It needs three rewards."""
    pooled = (stats.squares + stats.run_squares) / (stats.count + stats.run_count - 2)
    if noise > 0:
        return max(pooled, noise**2)
    return max(pooled, stats.run_squares / max(stats.run_count - 1, 1.0))


@compiled
def _has_shifted(stats: np.record, variance: float) -> bool:
    """The likelihood ratio test of two means against one, with the variance unknown."""
    freedom, between = stats.count + stats.run_count - 2, _squares_between(stats)
    if between <= 2 * SHIFT_EVIDENCE * variance:  # too little, even if the variance were known
        return False
    unexplained = freedom * variance / (freedom * variance + between)
    return -freedom / 2 * math.log(max(unexplained, LEAST_UNEXPLAINED)) > SHIFT_EVIDENCE


@compiled
def add_reward(stats: np.record, reward: float, noise: float) -> bool:
    """Returns whether the mean has shifted. The rewards from before the shift are then gone."""
    is_third = stats.run_count > 0 and reward != stats.average and reward != stats.run_average
    if is_third and is_exact(stats, noise > 0):  # an exact reward that keeps moving on
        start_at(stats, reward, 1.0)
        return True
    _extend_run(stats, reward)
    if stats.count + stats.run_count < 3:
        return False
    variance = _variance(stats, noise)
    # Where exact rewards vary, a rare one lies far from the mean. It takes more to show a shift.
    shortest_run = 2 if noise > 0 or stats.squares == 0 else 4
    if stats.run_count >= shortest_run and _has_shifted(stats, variance):
        _keep_run(stats)
        return True
    outgrown = stats.run_count > stats.count and not is_exact(stats, noise > 0)
    if outgrown or (stats.run_average - stats.average) ** 2 <= SMALLEST_SHIFT**2 * variance:
        _end_run(stats)
    return False


@compiled
def measure_noise(noise: np.record, stats: np.record, reward: float) -> None:
    """Learn from a reward before it is added. Outliers are clipped, as they may be shifts."""
    count = stats.count + stats.run_count
    square = (reward - mean_of(stats)) ** 2 * count / (count + 1)
    if square > 0:
        if noise.count >= NOISE_KNOWN_AFTER:
            square = min(square, OUTLIER**2 * noise.variance)
        noise.count = min(noise.count + 1, NOISE_WINDOW)
        noise.variance += (square - noise.variance) / noise.count
        noise.highest = max(noise.variance, noise.highest if noise.count == NOISE_WINDOW else 0.0)
