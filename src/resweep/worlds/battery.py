"""A battery that buys and sells energy, at a price that each hour of the day draws."""

import numpy as np
from pydantic import Field

from resweep.worlds.base import Reward
from resweep.worlds.drawn import Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World


class Battery(Drawn):
    """The state is the hour and the charge. An episode is a day, and starts with no charge."""

    hours: int = Field(ge=1, le=1000, description="Steps in a day.")
    capacity: int = Field(ge=1, le=1000, description="Units that it holds. One moves in an hour.")
    top_price: Reward = Field(description="Each hour's price is a uniform draw from 0 to this.")
    efficiency: float = Field(ge=0, le=1, description="The share of its price that a sale earns.")

    def build(self) -> World:
        levels = self.capacity + 1
        price = self.parts(lambda rng: {"price": self.top_price * rng.random(self.hours)})["price"]
        hour, charge = np.divmod(np.arange(self.hours * levels)[:, None, None], levels)
        bought = (charge + np.array([[-1], [0], [1]])).clip(0, self.capacity) - charge
        return World(
            prob=np.ones(bought.shape),
            next=(hour + 1) % self.hours * levels + charge + bought,
            reward=-bought * price[hour] * np.where(bought < 0, self.efficiency, 1),
            terminal=np.broadcast_to(hour == self.hours - 1, bought.shape),
            start=1.0 * (np.arange(len(hour)) == 0),
            horizon=self.hours,
            view=View(("." * levels,) * self.hours),
            action_names=("sell", "hold", "buy"),
        )
