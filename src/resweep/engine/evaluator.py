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
from resweep.engine.table import Table, slots_of
from resweep.engine.tables import Tables
from resweep.engine.ties import least_tied

PRECISION = 1e-12
"""An episode is cut off once all that it could still earn is this share of the optimal return."""
BATCH = 64
"""The most states that are asked for at once."""
_LAST_DIGITS = 4e-15
_CHARACTERS = 128

_WIDEST_BAND, _MOST_SCRATCH = 400, 8_000_000

NODE = record(
    payoff="f8",  # the expected reward of a step from here
    links_end="i8",  # its links follow those of the node before
    known="i8",  # how many nodes the chain had before this one was linked
    state="u4",
    depth="u4",
    value="f8",  # working space for `flow` and `solve`
    first_column="i8",  # for `solve`: the first column of its row that may not be 0
)
LINK = record(prob="f8", node="u4")
PROGRESS = record(
    result="f8",
    optimal="f8",  # the best return in the world in force
    adjusted="?",  # whether the next three fields and the chain were made for that world
    negligible="f8",  # a discounted chance of still playing that is too small to matter
    reach="i8",  # the most steps of an episode that can matter to its return
    depth="i8",  # how many steps are followed: `reach`, or the horizon if goals are counted
    asked="i8",  # how many states were last asked for; 0 between evaluations
    # For exact evaluation:
    nodes="i8",  # the length of the chain
    checked="i8",  # how many nodes have been compared with the agent's values
    stale="?",  # whether the policy has changed since the last evaluation
    # For sampled evaluation:
    serial="i8",  # the number of this evaluation
    episode="i8",  # how many episodes have begun
    age="i8",  # steps since the episode began
    state="i8",
    weight="f8",  # the discount to the power of `age`
)


class Evaluator(NamedTuple):
    episodes: int
    """Sampled episodes for each checkpoint; 0 for exact evaluation."""
    goals: Ints
    """The character codes of the goals to count episodes at."""
    ends: Floats
    """By character code: the share of episodes that end there."""
    seed: Rng
    rng: Rng
    asked: Ints
    values: Floats
    """By place in `asked`, and action."""
    greedy: Flags
    """By state and action."""
    marks: NDArray[np.int64]
    """By state. In exact evaluation, one more than its place in `nodes`, or 0 if it has none.

    In sampled evaluation, the number of the last evaluation that asked for its values.
    """
    nodes: Records
    """The Markov chain that the policy makes of the world, in breadth-first order."""
    links: Records
    scratch: Floats
    progress: Records


def new_evaluator(tables: Tables, episodes: int = 0, goals: str = "") -> Evaluator:
    """An evaluator that samples so many episodes or, given none, is exact."""
    n_states, n_actions = tables.n_states, tables.n_actions
    n_nodes = 0 if episodes else n_states
    band = min(n_nodes * min(2 * n_nodes, _WIDEST_BAND), _MOST_SCRATCH)
    return Evaluator(
        episodes,
        goals=np.array([*map(ord, goals)], np.int64),
        ends=np.zeros(_CHARACTERS),
        seed=np.zeros(1, np.uint64),
        rng=np.zeros(1, np.uint64),
        asked=np.zeros(BATCH, np.int64),
        values=np.zeros((BATCH, n_actions)),
        greedy=np.zeros((n_states, n_actions), np.bool_),
        marks=np.zeros(n_states, np.int64),
        nodes=np.empty(n_nodes, NODE),
        links=np.empty(n_nodes * n_actions * tables.width, LINK),
        scratch=np.empty(2 * n_nodes + band),
        progress=np.zeros(1, PROGRESS),
    )


@compiled(checked=False)
def adjust(evaluator: Evaluator, table: Table) -> None:
    """Work out how far to follow an episode in this world."""
    progress, horizon, discount = evaluator.progress[0], float(table.horizon), table.discount
    steps = horizon if discount == 1 else min(horizon, 1 / (1 - discount))
    size = abs(progress.optimal)
    relative = size / max(table.top_reward, size) if size > 0 else 1e-3
    progress.negligible = max(PRECISION * relative / steps, 1e-300)
    fades = horizon if discount == 1 else math.log(progress.negligible) / math.log(discount)
    progress.reach = math.ceil(min(horizon, fades))
    progress.depth = table.horizon if len(evaluator.goals) else progress.reach
    progress.adjusted = True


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
    """The rounding error that a value may have beyond what its own size suggests.

    If a reward cancels what follows it, the value is near 0 but its error is that of the reward.
    """
    slot = slots_of(table.parts[0], state * table.n_actions + action).start
    return _LAST_DIGITS * abs(table.outcomes[np.uint64(slot)].reward) if value else 0.0


@compiled(checked=False)
def count_greedy(evaluator: Evaluator, table: Table, state: int) -> int:
    ties = 0
    for action in range(table.n_actions):
        ties += int(evaluator.greedy[np.uint64(state), action])
    return ties
