"""Path transfer (Torrey's Table 2): keep the best path, and forget the rest."""

from typing import Annotated

from pydantic import Field

from resweep.agents.base import Notice
from resweep.agents.parts.model import likeliest, observe, tries
from resweep.agents.sweeping import Sweeper, SweepingUntilTold
from resweep.engine.compiler import compiled
from resweep.engine.records import signed

CarryWeight = Annotated[
    float, Field(gt=0, le=1e9, description="How many observations a kept transition counts as.")
]


@compiled
def carry(old: Sweeper, new: Sweeper, edge_index: int, weight: float) -> None:
    """Copy one transition's P, R and Q from the old tables to the new. It queues nothing."""
    edge = old.model.edges[edge_index]
    pair = signed(edge.pair)
    observe(new.model, pair, edge.reward, signed(edge.next), edge.discount == 0, weight)
    new.values.q[pair] = old.values.q[pair]


class PathTransfer(SweepingUntilTold):
    """Keeps only the best path from each start when the world changes."""

    carry_weight: CarryWeight

    def told(self, memory: Sweeper, notice: Notice) -> Sweeper:
        new = self.create(notice.task)
        q = memory.values.q.reshape(-1, notice.task.n_actions)
        kept: set[int] = set()
        for state in notice.starts:
            for _ in range(notice.horizon):
                pair = state * notice.task.n_actions + int(q[state].argmax())
                if state in kept or tries(memory.model, pair) == 0:
                    break
                kept.add(state)
                edge = likeliest(memory.model, pair)
                carry(memory, new, edge, self.carry_weight)
                if memory.model.edges[edge].discount == 0:
                    break
                state = int(memory.model.edges[edge].next)
        return new
