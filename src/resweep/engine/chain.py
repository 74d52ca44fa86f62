"""Building the Markov chain that a greedy policy makes of a world, a node at a time."""

from resweep.engine.compiler import compiled
from resweep.engine.evaluator import Evaluator, count_greedy
from resweep.engine.records import signed
from resweep.engine.table import Table, shift_of, slots_of


@compiled(checked=False)
def _add_node(evaluator: Evaluator, state: int, depth: int) -> None:
    progress = evaluator.progress[0]
    node = evaluator.nodes[progress.nodes]
    node.state, node.depth = state, depth
    progress.nodes += 1
    evaluator.marks[state] = progress.nodes


@compiled(checked=False)
def begin_chain(evaluator: Evaluator, table: Table) -> None:
    """Drop the chain, and start another from the evaluation starts."""
    _drop_nodes(evaluator, signed(0))
    for i in range(len(table.eval_starts)):
        _add_node(evaluator, signed(table.eval_starts[i].state), signed(0))


@compiled(checked=False)
def cut_chain(evaluator: Evaluator, node: int) -> None:
    """Go back to the chain as it was just before this node was linked."""
    _drop_nodes(evaluator, signed(evaluator.nodes[node].known))


@compiled(checked=False)
def _drop_nodes(evaluator: Evaluator, first: int) -> None:
    for index in range(first, evaluator.progress[0].nodes):
        evaluator.marks[evaluator.nodes[index].state] = 0
    evaluator.progress[0].nodes = first


@compiled(checked=False)
def link(evaluator: Evaluator, table: Table, index: int) -> None:
    """Give a node its expected reward and its links, and add the states that they reach."""
    node, links = evaluator.nodes[index], evaluator.links
    state, node.known = signed(node.state), evaluator.progress[0].nodes
    goes_on = node.depth + 1 < evaluator.progress[0].depth
    own = evaluator.nodes[index - 1].links_end if index else 0  # where its links begin
    end, payoff, share = own, 0.0, 1.0 / count_greedy(evaluator, table, state)
    for action in range(table.n_actions):
        # The range is empty for an action that is not greedy.
        for place in range(len(table.parts) * evaluator.greedy[state, action]):
            part, pair = table.parts[place], state * table.n_actions + action
            for slot in slots_of(part, pair):
                outcome = table.outcomes[slot]
                prob = share * part.weight * outcome.prob
                payoff += prob * (outcome.reward + shift_of(table, part, pair))
                if goes_on and not outcome.terminal:
                    if evaluator.marks[outcome.next] == 0:
                        _add_node(evaluator, signed(outcome.next), signed(node.depth) + 1)
                    target = evaluator.marks[outcome.next] - 1
                    if target == index and end > own and links[own].node == index:
                        links[own].prob += prob
                    elif end > own and links[end - 1].node == target:
                        links[end - 1].prob += prob
                    else:  # a new link; a self-loop goes first, so that later ones can join it
                        at = own if target == index else end
                        links[end].node, links[end].prob = links[at].node, links[at].prob
                        links[at].node, links[at].prob = target, prob
                        end += 1
                if outcome.last:
                    break
    node.payoff, node.links_end = payoff, end
