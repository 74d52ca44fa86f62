"""Random streams: SplitMix64 (Steele, Lea and Flood, 2014), the same compiled or not."""

import hashlib

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import compiled
from resweep.engine.records import signed

Rng = NDArray[np.uint64]
"""A stream's whole state, in an array of length one."""

BLOCK = 256

_STRIDE = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)
_HALF = np.uint64(32)


def stream(*names: object) -> Rng:
    """The stream that belongs to these names, such as a seed, a run and a purpose."""
    digest = hashlib.blake2b(repr(names).encode(), digest_size=8).digest()
    return np.array([int.from_bytes(digest, "little")], np.uint64)


@compiled
def scramble(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * _FIRST
    z = (z ^ (z >> np.uint64(27))) * _SECOND
    return z ^ (z >> np.uint64(31))


@compiled
def bits(rng: Rng) -> np.uint64:
    """The next 64 random bits."""
    rng[0] += _STRIDE
    return scramble(rng[0])


@compiled
def uniform(rng: Rng) -> float:
    """A number from 0 up to, but never, 1."""
    return int(bits(rng) >> np.uint64(11)) * 2.0**-53


@compiled
def _scale(word: np.uint64, n: int) -> int:
    """Map 32 random bits to a whole number from 0 to `n - 1`."""
    return signed(np.uint32((np.uint64(word) * np.uint64(np.uint32(n))) >> _HALF))


@compiled
def below(rng: Rng, n: int) -> int:
    """A whole number from 0 to `n - 1`, for `n` under 2**32."""
    return _scale(bits(rng) >> _HALF, n)


@compiled(checked=False)
def fill_below(rng: Rng, n: int, draws: NDArray[np.uint32]) -> None:
    """An even number of draws from 0 to `n - 1`, two from each 64 bits. The loop vectorises."""
    position = rng[0]
    for i in range(len(draws) // 2):
        position += _STRIDE
        drawn = scramble(position)
        draws[2 * i] = _scale(drawn & np.uint64(0xFFFFFFFF), n)
        draws[2 * i + 1] = _scale(drawn >> _HALF, n)
    rng[0] = position
