"""Draws from common distributions, on a run's stream."""

import math

from resweep.engine.compiler import compiled
from resweep.engine.random import Rng, uniform
from resweep.engine.records import Floats


@compiled
def normal(rng: Rng, mean: float = 0.0, sd: float = 1.0) -> float:
    """By Marsaglia's polar method."""
    while True:
        x, y = 2 * uniform(rng) - 1, 2 * uniform(rng) - 1
        square = x * x + y * y
        if 0 < square < 1:
            return mean + sd * x * math.sqrt(-2 * math.log(square) / square)


@compiled
def gamma(rng: Rng, shape: float, scale: float = 1.0) -> float:
    """Its mean is `shape * scale`."""
    value, exponent = _gamma_in_two(rng, shape)
    return scale * value * (math.exp(exponent) if exponent else 1.0)


@compiled
def beta(rng: Rng, a: float, b: float) -> float:
    (x, x_exponent), (y, y_exponent) = _gamma_in_two(rng, a), _gamma_in_two(rng, b)
    largest = max(x_exponent, y_exponent)
    x, y = x * math.exp(x_exponent - largest), y * math.exp(y_exponent - largest)
    return x / (x + y)


@compiled
def dirichlet(rng: Rng, concentrations: Floats, out: Floats) -> None:
    """Fill `out` with probabilities. A concentration of 0 gets a probability of 0."""
    largest, total = -math.inf, 0.0
    for i in range(len(out)):
        out[i] = _log_gamma(rng, concentrations[i]) if concentrations[i] else -math.inf
        largest = max(largest, out[i])
    if len(out) != len(concentrations) or largest == -math.inf:
        raise ValueError("dirichlet needs two arrays of one length, and a concentration above 0")
    for i in range(len(out)):
        out[i] = math.exp(out[i] - largest)
        total += out[i]
    for i in range(len(out)):
        out[i] /= total


@compiled
def softmax(rng: Rng, preferences: Floats, temperature: float = 1.0) -> int:
    """An index, with a chance in proportion to exp(preference / temperature)."""
    best, total = -math.inf, 0.0
    for i in range(len(preferences)):
        best = max(best, preferences[i])
    for i in range(len(preferences)):
        total += math.exp((preferences[i] - best) / temperature)
    if not (temperature > 0 and total >= 1):
        raise ValueError("softmax needs finite preferences, and a temperature above 0")
    chance, reached = uniform(rng) * total, 0.0
    for i in range(len(preferences) - 1):
        reached += math.exp((preferences[i] - best) / temperature)
        if chance < reached:
            return i
    return len(preferences) - 1


@compiled
def _log_gamma(rng: Rng, shape: float) -> float:
    value, exponent = _gamma_in_two(rng, shape)
    return math.log(value) + exponent


@compiled
def _gamma_in_two(rng: Rng, shape: float) -> tuple[float, float]:
    """A gamma draw as `value * exp(exponent)`, since with a small shape it would round to 0.

    The method is Marsaglia and Tsang's (2000).
    """
    if not 0 < shape < math.inf:
        raise ValueError("a shape or a concentration must be finite and above 0")
    exponent = math.log(1 - uniform(rng)) / shape if shape < 1 else 0.0
    d = (shape + 1 if shape < 1 else shape) - 1 / 3
    c = 1 / math.sqrt(9 * d)
    while True:
        x, u = normal(rng, 0.0, 1.0), 1 - uniform(rng)
        root, square = 1 + c * x, x * x
        v = root * root * root
        if v > 0 and (
            u < 1 - 0.0331 * square * square or math.log(u) < square / 2 + d * (1 - v + math.log(v))
        ):
            return d * v, exponent
