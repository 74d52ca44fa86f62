"""A change-point detector for each pair: restarted Bayesian online detection (R-BOCPD).

A pair has a few forecasters, each of which believes that the pair last changed at another time.
Forecaster 0 believes that it never did. An alarm goes off when that one is no longer the likeliest.
"""

import math
from typing import NamedTuple

import numpy as np

from resweep.agents.base import Task
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.records import Records, record, signed

FORECASTERS = 4
OUTCOMES = 8
"""A pair's further outcomes count as its last."""
_ENOUGH = 10
"""Repeated outcomes, before the noise is known well enough for a reward to be evidence."""

_OUTCOME = record(reward="f8", ending="i8")
_FORECASTER = record(weight="f8", tries="f8")
_TALLY = record(count="f8", reward="f8")
_NOISE = record(count="f8", variance="f8", lowest="f8", highest="f8")
BYTES_FOR_A_PAIR = 16 * (OUTCOMES + FORECASTERS + OUTCOMES * FORECASTERS)


class Detector(NamedTuple):
    outcomes: Records
    """By pair: those seen so far. `ending` is 0 for none."""
    forecasters: Records
    tallies: Records
    """By pair, outcome and forecaster: how often it came, and its mean reward."""
    noise: Records
    hazard: float
    base: float
    """The chance of any one outcome, before a pair is tried."""
    noisy: bool
    """If so, an outcome's reward is forecast too. If not, another reward is another outcome."""


def new_detector(task: Task, hazard: float) -> Detector:
    pairs = task.n_states * task.n_actions
    return Detector(
        np.zeros((pairs, OUTCOMES), _OUTCOME),
        np.zeros((pairs, FORECASTERS), _FORECASTER),
        np.zeros((pairs, OUTCOMES, FORECASTERS), _TALLY),
        np.array([(0, 0, math.inf, -math.inf)], _NOISE),
        hazard,
        1 / max(task.n_states, 2),
        task.noisy,
    )


@compiled(checked=False)
def detect(detector: Detector, step: Step) -> bool:
    """Weigh the step's outcome by Bayes' rule. Returns whether its pair has changed."""
    outcome, forecasters = _outcome_of(detector, step), detector.forecasters[step.pair]
    _start_forecaster(detector, step.pair)
    tallies = detector.tallies[step.pair, outcome]
    unchanged = _forecast(detector, forecasters[0], tallies[0], step.reward)
    alarm = False
    for i in range(1, FORECASTERS):  # a weight is the odds against forecaster 0
        forecast = _forecast(detector, forecasters[i], tallies[i], step.reward)
        forecasters[i].weight *= forecast / unchanged
        alarm |= forecasters[i].weight > 1
    _learn_noise(detector.noise[0], tallies[0], step.reward)
    for i in range(FORECASTERS):
        forecasters[i].tries += 1
        tallies[i].count += 1
        tallies[i].reward += (step.reward - tallies[i].reward) / tallies[i].count
    return alarm


@compiled(checked=False)
def _outcome_of(detector: Detector, step: Step) -> int:
    ending = 1 + 2 * step.next + int(step.terminated)
    for place in range(OUTCOMES - 1):
        known = detector.outcomes[step.pair, place]
        if known.ending == 0:
            known.ending, known.reward = ending, step.reward
        if known.ending == ending and (detector.noisy or known.reward == step.reward):
            return place
    return signed(OUTCOMES - 1)


@compiled(checked=False)
def _start_forecaster(detector: Detector, pair: int) -> None:
    """The least likely one gives way to one that believes in a change just now."""
    forecasters, least = detector.forecasters[pair], 1
    for i in range(2, FORECASTERS):
        least = i if forecasters[i].weight < forecasters[least].weight else least
    forecasters[least].weight, forecasters[least].tries = detector.hazard, 0.0
    for outcome in range(OUTCOMES):
        tally = detector.tallies[pair, outcome, least]
        tally.count, tally.reward = 0.0, 0.0


@compiled(checked=False)
def _forecast(detector: Detector, forecaster: np.record, tally: np.record, reward: float) -> float:
    """The chance of the outcome, times the density of its reward up to a shared factor."""
    chance, noise = (tally.count + detector.base) / (forecaster.tries + 1), detector.noise[0]
    if not detector.noisy or noise.count < _ENOUGH or noise.variance == 0:
        return chance
    if tally.count:
        mean, variance = tally.reward, noise.variance * (1 + 1 / tally.count)
    else:
        mean = (noise.lowest + noise.highest) / 2
        variance = noise.variance + (noise.highest - mean) ** 2
    misfit = math.log1p((reward - mean) ** 2 / (noise.count * variance))  # Student's t
    return max(chance * math.exp(-(noise.count + 1) / 2 * misfit) / math.sqrt(variance), 1e-300)


@compiled(checked=False)
def _learn_noise(noise: np.record, tally: np.record, reward: float) -> None:
    """One variance serves all pairs."""
    noise.lowest, noise.highest = min(noise.lowest, reward), max(noise.highest, reward)
    if tally.count:
        noise.count += 1
        square = (reward - tally.reward) ** 2 / (1 + 1 / tally.count)
        noise.variance += (square - noise.variance) / noise.count
