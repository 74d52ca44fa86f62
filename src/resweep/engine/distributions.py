"""Draws from common distributions, on a run's stream."""

import math

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.random import Rng, bits, uniform
from resweep.engine.records import Floats

_TAIL, _LAYER_AREA = 3.6541528853610088, 0.004928673233974655
"""Where the normal's tail begins, if 256 layers of this area are to cover exp(-x * x / 2)."""


def _layer_widths() -> Floats:
    """From the bottom up. The bottom layer is widened by as much as the tail holds."""
    widths = [_LAYER_AREA / math.exp(-_TAIL * _TAIL / 2), _TAIL]
    while len(widths) < 256:
        height = math.exp(-widths[-1] * widths[-1] / 2) + _LAYER_AREA / widths[-1]
        widths.append(math.sqrt(-2 * math.log(height)))
    return np.array([*widths, 0.0])


_WIDTHS = _layer_widths()
_HEIGHTS = np.array([math.exp(-width * width / 2) for width in _WIDTHS])


@compiled(checked=False)
def normal(rng: Rng, mean: float = 0.0, sd: float = 1.0) -> float:
    """By Marsaglia and Tsang's ziggurat: a point in a random layer, kept if under the curve."""
    while True:
        drawn = bits(rng)
        layer = int(drawn & np.uint64(255))
        x = (int(drawn >> np.uint64(11)) * 2.0**-52 - 1) * float(_WIDTHS[layer])
        if abs(x) < _WIDTHS[layer + 1]:
            return mean + sd * x
        if layer == 0:
            return mean + sd * math.copysign(_in_tail(rng), x)
        height = _HEIGHTS[layer] + uniform(rng) * (_HEIGHTS[layer + 1] - _HEIGHTS[layer])
        if height < math.exp(-x * x / 2):
            return mean + sd * x


@compiled
def _in_tail(rng: Rng) -> float:
    while True:
        beyond = -math.log(1 - uniform(rng)) / _TAIL
        if beyond * beyond < -2 * math.log(1 - uniform(rng)):
            return _TAIL + beyond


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
