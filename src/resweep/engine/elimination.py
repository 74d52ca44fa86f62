"""A chain's return with no horizon: v = payoff + discount P v, by Gaussian elimination.

In breadth-first order most links join nodes that are close, so the matrix is a narrow band. Row i
holds the columns from i - `back` to i + `ahead`.
"""

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.evaluator import Evaluator
from resweep.engine.table import Table


@compiled(checked=False)
def band_of(evaluator: Evaluator) -> tuple[int, int]:
    """How far back and how far ahead the links go."""
    back, ahead, link = 0, 0, 0
    for index in range(evaluator.progress[0].nodes):
        for i in range(link, evaluator.nodes[index].links_end):
            target = np.int64(evaluator.links[i].node)
            back, ahead = max(back, index - target), max(ahead, target - index)  # type: ignore[assignment]
        link = evaluator.nodes[index].links_end
    return back, ahead


@compiled(checked=False)
def solve(evaluator: Evaluator, table: Table, back: int, ahead: int) -> float:
    """Put each node's equation, from the last to the first, into those of the nodes before it."""
    nodes, matrix, stride = evaluator.nodes, evaluator.scratch, back + ahead
    _write_equations(evaluator, table, back, ahead)
    for last in range(evaluator.progress[0].nodes - 1, 0, -1):
        source, first = last * stride + back, nodes[last].first_column
        repeats = 1 / (1 - matrix[source + last])
        for index in range(max(last - ahead, 0), last):
            row, node = index * stride + back, nodes[index]
            weight = matrix[np.uint64(row + last)] * repeats
            if weight != 0:
                into, out_of = np.uint64(row + first), np.uint64(source + first)
                for column in range(np.uint64(last - first)):
                    matrix[into + column] += weight * matrix[out_of + column]
                node.value += weight * nodes[last].value
                node.first_column = min(node.first_column, first)
    total, starts = 0.0, table.eval_starts
    for index in range(len(starts)):  # the starts are the first nodes
        row, node = index * stride + back, nodes[index]
        for column in range(node.first_column, index):
            node.value += matrix[row + column] * nodes[column].value
        node.value /= 1 - matrix[row + index]
        total += starts[index].chance * node.value
    return total


@compiled(checked=False)
def _write_equations(evaluator: Evaluator, table: Table, back: int, ahead: int) -> None:
    matrix, count, link = evaluator.scratch, evaluator.progress[0].nodes, 0
    for place in range(count * (back + ahead + 1)):
        matrix[place] = 0.0
    for index in range(count):
        row, node = index * (back + ahead) + back, evaluator.nodes[index]
        node.value, node.first_column = node.payoff, index
        for i in range(link, node.links_end):
            target = np.int64(evaluator.links[i].node)
            matrix[row + target] += table.discount * evaluator.links[i].prob
            node.first_column = min(node.first_column, target)
        link = node.links_end
