"""The expected return of a Markov chain."""

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.elimination import band_of, solve
from resweep.engine.evaluator import Evaluator
from resweep.engine.records import signed
from resweep.engine.series import series
from resweep.engine.table import Table

_ELIMINATION_IS_QUICKER = 40
"""A step of one node's flow takes about as long as this many entries of the band."""


@compiled(checked=False)
def chain_return(evaluator: Evaluator, table: Table) -> float:
    """The expected return, by elimination or by `flow`, whichever is quicker.

    The choice depends on the chain alone, so a run gives the same rows each time.
    """
    count, pays = evaluator.progress[0].nodes, False
    for index in range(count):
        pays |= evaluator.nodes[index].payoff != 0
    if not pays:
        return 0.0
    reach = signed(evaluator.progress[0].reach)
    if reach < table.horizon:  # the discount ends an episode before the horizon does
        back, ahead = band_of(evaluator)
        fits = count * (back + ahead + 1) <= len(evaluator.scratch)
        if fits and back * ahead < _ELIMINATION_IS_QUICKER * reach:
            return solve(evaluator, table, back, ahead)
    flow(evaluator, table, table.discount, reach, evaluator.progress[0].negligible, False)
    total = 0.0
    for index in range(count):
        total += evaluator.nodes[index].value * evaluator.nodes[index].payoff
    return total


@compiled(checked=False)
def flow(
    evaluator: Evaluator, table: Table, discount: float, steps: int, negligible: float, to_end: bool
) -> None:
    """Make each node's `value` its discounted visits, by pushing chances forward step by step.

    With `to_end`, it stops when the episodes that are still going on will never end.
    """
    nodes, links, count = evaluator.nodes, evaluator.links, evaluator.progress[0].nodes
    masses, arriving = evaluator.scratch[:count], evaluator.scratch[count : 2 * count]
    for index in range(count):
        masses[index] = table.eval_starts[index].chance if index < len(table.eval_starts) else 0.0
        arriving[index] = nodes[index].value = 0.0
    low, high, alive_before = 0, len(table.eval_starts), 2.0  # all mass lies in nodes[low:high]
    for step in range(steps):
        new_low, new_high, alive = count, 0, 0.0
        link = nodes[low - 1].links_end if low else 0
        for index in range(low, high):
            node = nodes[np.uint64(index)]
            mass, end = masses[np.uint64(index)], node.links_end
            if mass != 0:
                node.value += mass
                alive += mass
                for i in range(link, end):
                    target = links[np.uint64(i)].node
                    arriving[target] += mass * links[np.uint64(i)].prob
                    new_low, new_high = min(new_low, int(target)), max(new_high, int(target) + 1)
            link = end
        if alive < negligible or new_high == 0:
            break
        # An episode that can end at all can end within `count` steps.
        if to_end and step % count == 0:
            if alive_before - alive < negligible:
                break
            alive_before = alive
        may_have_mixed = (low, high) == (new_low, new_high) and step % 8 == 7 and not to_end
        left = steps - step - 1
        if may_have_mixed and _add_tail(evaluator, low, high, discount, left, negligible):
            break
        low, high = new_low, new_high
        for index in range(low, high):
            at = np.uint64(index)
            masses[at], arriving[at] = arriving[at] * discount, 0.0


@compiled(checked=False)
def _add_tail(
    evaluator: Evaluator, low: int, high: int, discount: float, steps: int, negligible: float
) -> bool:
    """If the chain has mixed, each step only scales the masses, and the rest is a geometric series.

    Returns whether that is so, and the series has been added to the nodes' values.
    """
    count = evaluator.progress[0].nodes
    masses, arriving = evaluator.scratch[:count], evaluator.scratch[count : 2 * count]
    alive = staying = misfit = 0.0
    for index in range(low, high):
        alive, staying = alive + masses[index], staying + arriving[index]
    for index in range(low, high):
        misfit += abs(arriving[index] - masses[index] * staying / alive)
    lasting = min(steps, 1 / (1 - discount)) if discount < 1 else steps
    if misfit * lasting**2 > negligible:  # a misfit recurs at each step, and each lasts to the end
        return False
    ahead = series(discount * min(staying / alive, 1.0), steps)
    for index in range(low, high):
        evaluator.nodes[index].value += ahead * masses[index]
    return True
