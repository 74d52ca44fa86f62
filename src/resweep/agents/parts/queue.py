"""A priority queue of pairs: a tree in which each node holds the largest key below it.

A key is a priority's first 32 bits, then random bits, then the pair's number, so one comparison of
integers orders all three. Unlike a heap's, its operations have no branch that the processor would
guess wrong.

Priorities that agree to six digits leave in random order. Mazes are full of such ties, and a fixed
order would make what is learned depend on how the states are numbered.
"""

from typing import NamedTuple

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.records import Ints

_FAN = 8
_PRIORITY_BITS = -(1 << 32)
_IN_USE = 1 << 31


class Queue(NamedTuple):
    keys: Ints
    """Node i has children 8(i + 1) to 8(i + 1) + 7; node 0 to 7 are the top. An empty key is 0."""
    size: Ints
    tie_breaker: Ints
    """The state of a 31-bit linear congruential generator, which draws for ties."""
    pair_bits: int
    first_leaf: int
    levels: int


def new_queue(n_pairs: int) -> Queue:
    first_leaf, width, levels = 0, _FAN, 1
    while width < n_pairs:
        first_leaf, width, levels = first_leaf + width, width * _FAN, levels + 1
    length = first_leaf + -(-n_pairs // _FAN) * _FAN
    arrays = np.zeros(length, np.int64), np.zeros(1, np.int64), np.zeros(1, np.int64)
    return Queue(*arrays, (1 << (length - first_leaf).bit_length()) - 1, first_leaf, levels)


@compiled(checked=False)
def push(queue: Queue, pair: int, priority: float, threshold: float = -1.0) -> None:
    """Queue a pair, if its priority (0 or more) is above the threshold. It is queued only once, at
    the higher of its priorities."""
    if not 0 <= pair < len(queue.keys) - queue.first_leaf:
        raise IndexError("a pair is out of range")
    bits = int(np.float64(abs(priority)).view(np.int64))
    tie_breaker = queue.tie_breaker[0] = (queue.tie_breaker[0] * 1103515245 + 12345) & (_IN_USE - 1)
    key = (bits & _PRIORITY_BITS) | _IN_USE | (tie_breaker & ~queue.pair_bits) | pair
    key *= int(priority > threshold)
    node = np.uint32(queue.first_leaf + pair)
    queue.size[0] += (queue.keys[node] == 0) & (key > 0)
    for _ in range(queue.levels):
        queue.keys[node] = max(queue.keys[node], key)
        node = np.uint32(int(node) // _FAN - 1 & 0xFFFFFFFF)


@compiled(checked=False)
def _largest(queue: Queue, first: int) -> int:
    key = queue.keys[first]
    for child in range(1, _FAN):
        key = max(key, queue.keys[first + child])
    return key


@compiled(checked=False)
def pop(queue: Queue) -> int:
    """Remove and return the pair with the highest priority."""
    if queue.size[0] == 0:
        raise IndexError("the queue is empty")
    queue.size[0] -= 1
    pair = int(_largest(queue, 0) & queue.pair_bits)
    node = int(np.uint32(queue.first_leaf + pair))
    queue.keys[node] = 0
    for _ in range(queue.levels - 1):
        family = node // _FAN
        node = int(np.uint32(family - 1))
        queue.keys[node] = _largest(queue, family * _FAN)
    return pair


def waiting(queue: Queue) -> list[tuple[int, float]]:
    """Each queued pair with its priority, in the order of leaving. For plain Python only."""
    leaves = queue.keys[queue.first_leaf :]
    keys = np.sort(leaves[leaves > 0])[::-1]
    priorities = (keys & _PRIORITY_BITS).view(np.float64)
    return list(zip((keys & queue.pair_bits).tolist(), priorities.tolist(), strict=True))
