"""One server and several queues, whose jobs cost something for each step that they wait."""

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.view import View
from resweep.worlds.world import World, check_size

DEAREST = 30
"""Waiting costs are log-uniform from 1 to this."""


class Queues(Drawn):
    """The action picks the queue to serve. Then a job may join one, and is lost if that is full."""

    queues: int = Field(ge=1, le=20, description="Each draws its cost and its chance of service.")
    capacity: int = Field(ge=1, le=10_000, description="The most jobs in a queue.")
    arrival: float = Field(ge=0, le=1, description="Chance that a job comes in a step.")

    def build(self) -> World:
        n, sizes = self.queues, (self.capacity + 1,) * self.queues
        n_states = (self.capacity + 1) ** n
        check_size(n_states, n, 2 * (n + 1), "with these env.queues and env.capacity, the world")
        drawn = self.parts(self._draw)
        jobs = np.indices(sizes).reshape(n, -1).T
        # The axes are state, action, whether service ends, where a job arrives, and queue.
        leaving = np.eye(n, dtype=int)[:, None, None] * np.arange(2)[:, None, None]
        joining = np.eye(n + 1, n, dtype=int)
        after = ((jobs[:, None, None, None] - leaving).clip(0) + joining).clip(0, self.capacity)
        served = np.stack([1 - drawn["service"], drawn["service"]], axis=1)
        chances = served[..., None] * np.append(np.full(n, self.arrival / n), 1 - self.arrival)
        shape = n_states, n, 2 * (n + 1)
        return World(
            prob=np.broadcast_to(chances.reshape(n, -1), shape),
            next=np.ravel_multi_index(tuple(np.moveaxis(after, -1, 0)), sizes).reshape(shape),
            reward=np.broadcast_to(0 - (jobs @ drawn["cost"])[:, None, None], shape),
            terminal=np.zeros(shape, np.bool_),
            start=1.0 * (np.arange(n_states) == 0),
            horizon=40,
            view=View.plain(n_states),
            action_names=tuple(map(str, range(n))),
        )

    def _draw(self, rng: np.random.Generator) -> Arrays:
        return {
            "cost": DEAREST ** rng.random(self.queues),
            "service": rng.uniform(0.1, 1, self.queues),
        }
