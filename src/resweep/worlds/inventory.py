"""A shop that orders stock each day, against a demand that it does not know."""

import math

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World, check_size


class Inventory(Drawn):
    """The state is the stock. An order comes at once; what does not fit is paid for and lost."""

    capacity: int = Field(ge=1, le=10_000, description="The most stock that can be held.")
    customers: int = Field(
        ge=1, le=100, description="Each may buy one item a day. It is also the largest order."
    )
    price: float = Field(ge=0, le=1e12, description="What an item sells for.")
    holding_cost: float = Field(ge=0, le=1e12, description="For each item left at a day's end.")

    def build(self) -> World:
        check_size(self.capacity + 1, self.customers + 1, self.customers + 1, "the inventory")
        terms = self.parts(lambda rng: {"terms": rng.uniform([0.05, 0.1], [0.95, 0.7])})["terms"]
        buying, item_cost = terms[0], terms[1] * self.price
        n = self.customers
        chances = [math.comb(n, k) * buying**k * (1 - buying) ** (n - k) for k in range(n + 1)]
        stock, order, demand = np.indices((self.capacity + 1, n + 1, n + 1))
        held = np.minimum(stock + order, self.capacity)
        sold = np.minimum(held, demand)
        return World(
            prob=np.broadcast_to(chances, sold.shape),
            next=held - sold,
            reward=self.price * sold - item_cost * order - self.holding_cost * (held - sold),
            terminal=np.zeros(sold.shape, np.bool_),
            start=1.0 * (np.arange(self.capacity + 1) == 0),
            horizon=100,
            view=View.plain(self.capacity + 1),
            action_names=tuple(map(str, range(n + 1))),
            discount=0.95,
        )
