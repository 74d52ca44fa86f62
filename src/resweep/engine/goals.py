"""The share of a greedy policy's episodes that end at each goal."""

from resweep.engine.compiler import compiled
from resweep.engine.evaluator import Evaluator, count_greedy
from resweep.engine.flow import flow
from resweep.engine.records import signed
from resweep.engine.table import Table, slots_of

_NEGLIGIBLE = 1e-13


@compiled(checked=False)
def count_goals(evaluator: Evaluator, table: Table) -> None:
    """A node's expected visits within the horizon, times the chance that a visit ends at a goal."""
    flow(evaluator, table, 1.0, table.horizon, _NEGLIGIBLE, True)
    for index in range(evaluator.progress[0].nodes):
        state = signed(evaluator.nodes[index].state)
        visits = evaluator.nodes[index].value / count_greedy(evaluator, table, state)
        for action in range(table.n_actions):
            # The range is empty for an action that is not greedy.
            for place in range(len(table.parts) * evaluator.greedy[state, action]):
                part = table.parts[place]
                for slot in slots_of(part, state * table.n_actions + action):
                    outcome = table.outcomes[slot]
                    evaluator.ends[outcome.goal] += visits * part.weight * outcome.prob
