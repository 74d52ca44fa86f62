"""An evaluator's workspace, and the greedy actions that it notes from an agent's values.

One compiled evaluator serves every agent. It never calls the agent: it lists the states whose
values it needs in `asked`, returns, and is called again once the loop has filled in `values`.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import compiled
from resweep.engine.random import Rng
from resweep.engine.records import Flags, Floats, Ints, Records, record
from resweep.engine.table import Table
from resweep.engine.ties import least_tied

PRECISION = 1e-12
"""An episode is cut off once all that it could still earn is this share of the optimal return."""
BATCH = 64
"""The most states that are asked for at once."""
_LAST_DIGITS = 4e-15

_WIDEST_BAND, _MOST_SCRATCH = 400, 8_000_000

NODE = record(
    payoff="f8",  # the expected reward of a step from here
    links_end="i8",  # its links follow those of the node before
    known="i8",  # the length of the chain before it was linked
    state="u4",
    depth="u4",
    value="f8",  # these two are for elimination
    first_column="i8",
)
LINK = record(prob="f8", node="u4")
PROGRESS = record(
    result="f8",
    asked="i8",  # how many states were last asked for; 0 between evaluations
    nodes="i8",  # exact: the length of the chain,
    checked="i8",  # how much of it has been held against the agent's values,
    stale="?",  # and whether the policy has changed
    serial="i8",  # sampled: the number of this evaluation,
    episode="i8",  # and where its current episode stands
    age="i8",
    state="i8",
    weight="f8",
)


class Evaluator(NamedTuple):
    episodes: int
    """Sampled episodes for each checkpoint; 0 for exact evaluation."""
    reach: int
    """The most steps of an episode that can matter."""
    negligible: float
    """A discounted chance of still playing that is too small to matter."""
    seed: Rng
    rng: Rng
    asked: Ints
    values: Floats
    """By place in `asked`, and action."""
    greedy: Flags
    """By state and action."""
    marks: NDArray[np.int64]
    """By state. Exact: one more than its place in `nodes`. Sampled: when it was last asked for."""
    nodes: Records
    """The Markov chain that the policy makes of the world, in breadth-first order."""
    links: Records
    scratch: Floats
    progress: Records


def new_evaluator(table: Table, episodes: int, optimal: float, top_reward: float) -> Evaluator:
    """An evaluator that samples so many episodes or, given none, is exact."""
    steps = table.horizon if table.discount == 1 else min(table.horizon, 1 / (1 - table.discount))
    relative = abs(optimal) / top_reward if optimal else 1e-3
    negligible = max(PRECISION * min(relative, 1.0) / steps, 1e-300)
    fades = math.inf if table.discount == 1 else math.log(negligible) / math.log(table.discount)
    n_states = len(table.outcomes) // (table.width * table.n_actions)
    n_nodes = 0 if episodes else n_states
    band = min(n_nodes * min(2 * n_nodes, _WIDEST_BAND), _MOST_SCRATCH) * (fades < table.horizon)
    return Evaluator(
        episodes,
        reach=math.ceil(min(table.horizon, fades)),
        negligible=negligible,
        seed=np.zeros(1, np.uint64),
        rng=np.zeros(1, np.uint64),
        asked=np.zeros(BATCH, np.int64),
        values=np.zeros((BATCH, table.n_actions)),
        greedy=np.zeros((n_states, table.n_actions), np.bool_),
        marks=np.zeros(n_states, np.int64),
        nodes=np.empty(n_nodes, NODE),
        links=np.empty(n_nodes * table.n_actions * table.width, LINK),
        scratch=np.empty(2 * n_nodes + band),
        progress=np.zeros(1, PROGRESS),
    )


@compiled(checked=False)
def note_greedy(evaluator: Evaluator, table: Table, place: int) -> bool:
    """Note the best actions of the state at this place in `asked`. Returns whether they changed."""
    state, values, best = evaluator.asked[place], evaluator.values, 0
    for action in range(1, table.n_actions):
        best = action if values[place, action] > values[place, best] else best
    least = least_tied(values[place, best]) - _slack(table, state, best, values[place, best])
    changed = False
    for action in range(table.n_actions):
        value = values[place, action]
        tied = value + _slack(table, state, action, value) >= least
        changed |= tied != evaluator.greedy[state, action]
        evaluator.greedy[state, action] = tied
    return changed


@compiled(checked=False)
def _slack(table: Table, state: int, action: int, value: float) -> float:
    """Where a reward cancels what follows it, a value is near 0 but has the reward's rounding."""
    reward = table.outcomes[np.uint64((state * table.n_actions + action) * table.width)].reward
    return _LAST_DIGITS * abs(reward) if value else 0.0


@compiled(checked=False)
def count_greedy(evaluator: Evaluator, table: Table, state: int) -> int:
    ties = 0
    for action in range(table.n_actions):
        ties += int(evaluator.greedy[np.uint64(state), action])
    return ties
