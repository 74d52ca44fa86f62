"""Routing: a packet crosses a network to node 0, and pays for each link's delay."""

import numpy as np
from pydantic import Field

from resweep.worlds.drawn import Arrays, Drawn
from resweep.worlds.view import View
from resweep.worlds.world import MAX_ACTIONS, World, check_size


class Routing(Drawn):
    """It starts at any other node. One link of each node follows a ring, and the rest are drawn."""

    nodes: int = Field(ge=2, description="The number of nodes.")
    links: int = Field(ge=1, le=MAX_ACTIONS, description="One-way links out of each node.")
    slowest: float = Field(ge=1, le=1e12, description="Delays are log-uniform from 1 to this.")

    def build(self) -> World:
        check_size(self.nodes, self.links, 1, "the network")
        drawn, node = self.parts(self._draw), np.arange(self.nodes)
        shape = self.nodes, self.links, 1
        after = drawn["to"].reshape(shape)
        after[node, node % self.links, 0] = (node + 1) % self.nodes
        return World(
            prob=np.ones(shape),
            next=after,
            reward=-drawn["delay"].reshape(shape),
            terminal=after == 0,
            start=(node > 0) / (self.nodes - 1),
            horizon=self.nodes,
            view=View.plain(self.nodes),
            action_names=tuple(map(str, range(self.links))),
            idle_reward=-1.0,
        )

    def _draw(self, rng: np.random.Generator) -> Arrays:
        count = self.nodes * self.links
        return {
            "to": rng.integers(self.nodes, size=count),
            "delay": self.slowest ** rng.random(count),
        }
