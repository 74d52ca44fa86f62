"""Posted prices: a bandit whose arms are prices, and whose buyers take them or leave them."""

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Drawn
from resweep.worlds.world import MAX_ACTIONS, World


class Pricing(Drawn):
    """An episode offers one price to one buyer, and pays it if the buyer's limit is no lower."""

    prices: int = Field(ge=1, le=MAX_ACTIONS, description="So many, evenly spaced up to the top.")
    top_price: float = Field(gt=0, le=1e12, description="The highest price.")
    markets: int = Field(ge=1, le=1000, description="Kinds of buyer, each with a usual limit.")
    spread: float = Field(
        ge=0.002, le=10, description="The logistic scale of a kind's limits, over the top price."
    )

    def build(self) -> World:
        usual = self.parts(lambda rng: {"limit": rng.uniform(0.1, 1, self.markets)})["limit"]
        prices = np.arange(1, self.prices + 1) / self.prices
        sold = (1 / (1 + np.exp((prices[:, None] - usual) / self.spread))).mean(axis=1)
        offers = [
            [(chance, 0, price * self.top_price, True), (1 - chance, 0, 0.0, True)]
            for price, chance in zip(prices, sold, strict=True)
        ]
        return World.from_outcomes([offers], start=0, horizon=1)
