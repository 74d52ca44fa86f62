"""The expected return of a Markov chain."""

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.elimination import band_of, solve
from resweep.engine.evaluator import Evaluator
from resweep.engine.table import Table

_ELIMINATION_IS_QUICKER = 40
"""A step of one node's flow takes about as long as this many entries of the band."""


@compiled(checked=False)
def chain_return(evaluator: Evaluator, table: Table) -> float:
    """By whichever method is quicker. Which one depends on the chain alone, so rows repeat."""
    count, pays = evaluator.progress[0].nodes, False
    for index in range(count):
        pays |= evaluator.nodes[index].payoff != 0
    if not pays:
        return 0.0
    if evaluator.reach < table.horizon:  # the discount ends an episode before the horizon does
        back, ahead = band_of(evaluator)
        fits = count * (back + ahead + 1) <= len(evaluator.scratch)
        if fits and back * ahead < _ELIMINATION_IS_QUICKER * evaluator.reach:
            return solve(evaluator, table, back, ahead)
    return _flow(evaluator, table)


@compiled(checked=False)
def _flow(evaluator: Evaluator, table: Table) -> float:
    """Push the discounted chance of being in each node forward, a step at a time."""
    nodes, links, count = evaluator.nodes, evaluator.links, evaluator.progress[0].nodes
    masses, arriving = evaluator.scratch[:count], evaluator.scratch[count : 2 * count]
    for index in range(count):
        masses[index] = arriving[index] = 0.0
    starts = table.eval_starts.cumulative
    for index in range(len(starts)):
        masses[index] = starts[index] - (starts[index - 1] if index else 0.0)
    total, low, high = 0.0, 0, len(starts)  # all mass lies in nodes[low:high]
    for _ in range(evaluator.reach):
        new_low, new_high, alive = count, 0, 0.0
        link = nodes[low - 1].links_end if low else 0
        for index in range(low, high):
            node = nodes[np.uint64(index)]
            mass, end = masses[np.uint64(index)], node.links_end
            if mass != 0:
                total += mass * node.payoff
                alive += mass
                for i in range(link, end):
                    target = links[np.uint64(i)].node
                    arriving[target] += mass * links[np.uint64(i)].prob
                    new_low, new_high = min(new_low, int(target)), max(new_high, int(target) + 1)
            link = end
        if alive < evaluator.negligible or new_high == 0:
            break
        low, high = new_low, new_high
        for index in range(low, high):
            at = np.uint64(index)
            masses[at], arriving[at] = arriving[at] * table.discount, 0.0
    return total
