"""Building the Markov chain that a greedy policy makes of a world, a node at a time."""

from resweep.engine.compiler import compiled
from resweep.engine.evaluator import Evaluator, count_greedy
from resweep.engine.records import signed
from resweep.engine.table import Table


@compiled(checked=False)
def _add_node(evaluator: Evaluator, state: int, depth: int) -> None:
    progress = evaluator.progress[0]
    node = evaluator.nodes[progress.nodes]
    node.state, node.depth = state, depth
    progress.nodes += 1
    evaluator.marks[state] = progress.nodes


@compiled(checked=False)
def begin_chain(evaluator: Evaluator, table: Table) -> None:
    for i in range(len(table.eval_starts.states)):
        _add_node(evaluator, table.eval_starts.states[i], signed(0))


@compiled(checked=False)
def cut_chain(evaluator: Evaluator, node: int) -> None:
    """Go back to the chain as it was just before this node was linked."""
    progress = evaluator.progress[0]
    for later in range(evaluator.nodes[node].known, progress.nodes):
        evaluator.marks[evaluator.nodes[later].state] = 0
    progress.nodes = evaluator.nodes[node].known


@compiled(checked=False)
def link(evaluator: Evaluator, table: Table, index: int) -> None:
    """Give a node its expected reward and its links, and add the states that they reach."""
    node, links = evaluator.nodes[index], evaluator.links
    state, node.known = signed(node.state), evaluator.progress[0].nodes
    own = evaluator.nodes[index - 1].links_end if index else 0
    end, payoff, share = own, 0.0, 1.0 / count_greedy(evaluator, table, state)
    for action in range(table.n_actions):
        if not evaluator.greedy[state, action]:
            continue
        first = (state * table.n_actions + action) * table.width
        for slot in range(first, first + table.width):
            outcome = table.outcomes[slot]
            payoff += share * outcome.prob * outcome.reward
            if not outcome.terminal and node.depth + 1 < evaluator.reach:
                if evaluator.marks[outcome.next] == 0:
                    _add_node(evaluator, signed(outcome.next), signed(node.depth) + 1)
                target = evaluator.marks[outcome.next] - 1
                if target == index and end > own and links[own].node == index:
                    links[own].prob += share * outcome.prob
                else:  # a self-loop goes first, where the next one finds it
                    at = own if target == index else end
                    links[end].node, links[end].prob = links[at].node, links[at].prob
                    links[at].node, links[at].prob = target, share * outcome.prob
                    end += 1
            if outcome.last:
                break
    node.payoff, node.links_end = payoff, end
