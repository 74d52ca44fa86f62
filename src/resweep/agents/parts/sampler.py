"""Drawing pairs uniformly from those that a model knows, a block at a time for speed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.agents.parts.model import Model
from resweep.engine.compiler import compiled
from resweep.engine.random import BLOCK, Rng, fill_below
from resweep.engine.records import Records, record, signed

_STOCK = record(left="i8", drawn_from="i8")


class Sampler(NamedTuple):
    draws: NDArray[np.uint32]
    """A block of random pairs, drawn ahead. It is drawn again if the model comes to know more."""
    stock: Records


def new_sampler(most_at_once: int) -> Sampler:
    size = max(-(-most_at_once // BLOCK), 1) * BLOCK
    return Sampler(np.zeros(size, np.uint32), np.zeros(1, _STOCK))


@compiled(checked=False)
def sample(sampler: Sampler, model: Model, count: int, rng: Rng) -> range:
    """Draw `count` known pairs. Returns their places, to give to `drawn`."""
    stock, n_known, size = sampler.stock[0], model.n_known[0], len(sampler.draws)
    if count > size:
        raise IndexError("a sampler was asked for more pairs than it was made for")
    if count and (stock.left < count or stock.drawn_from != n_known):
        fill_below(rng, n_known, sampler.draws)
        stock.left, stock.drawn_from = size, n_known
    stock.left -= count
    return range(stock.left, stock.left + count)


@compiled(checked=False)
def drawn(sampler: Sampler, place: int) -> int:
    """The first edge of a pair that was drawn. Such edges are numbered from 1."""
    return 1 + signed(sampler.draws[np.uint64(place)])
