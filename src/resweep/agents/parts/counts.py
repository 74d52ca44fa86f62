"""What has followed each pair: how often each next state came, and the mean and spread of rewards.

Only outcomes that have been seen take room. An ending counts as one more state, `counts.end`.
"""

from typing import NamedTuple

import numpy as np

from resweep.agents.base import Task
from resweep.engine.compiler import compiled
from resweep.engine.records import Ints, Records, record, signed

PAIR = record(
    tries="f8",
    reward="f8",  # the mean
    squares="f8",  # the sum of the rewards' squared distances from their mean
    moves="f8",  # the tries whose next state was counted
    endings="f8",
    tries_ever="i8",  # never forgotten
    first="u4",  # its first outcome; outcome 0 is never used, and ends every list
)
OUTCOME = record(
    count="f8",
    prob="f8",  # the chance that the agent plans with, which the agent sets
    next="u4",
    sibling="u4",  # the same pair's next outcome
)
UNSEEN = -1
"""In place of a next state: only the reward is counted."""
_NEGLIGIBLE = 1e-9
"""A count below this is taken for 0."""


class Counts(NamedTuple):
    pairs: Records
    outcomes: Records
    n_outcomes: Ints
    end: int

    def refitted(self, old: Task, new: Task) -> Counts:
        """These counts, with room for the outcomes that a change has added."""
        outcomes = np.zeros(room_for(new), OUTCOME)
        outcomes[: self.n_outcomes[0] + 1] = self.outcomes[: self.n_outcomes[0] + 1]
        return self._replace(outcomes=outcomes)


def room_for(task: Task) -> int:
    return 1 + min(task.n_outcomes, task.n_states * task.n_actions * (task.n_states + 1))


def new_counts(task: Task) -> Counts:
    pairs = np.zeros(task.n_states * task.n_actions, PAIR)
    return Counts(pairs, np.zeros(room_for(task), OUTCOME), np.zeros(1, np.int64), task.n_states)


@compiled
def add(counts: Counts, pair: int, reward: float, after: int, weight: float) -> None:
    """Count a step `weight` times, by Welford's update. A negative weight takes it out again."""
    own = counts.pairs[pair]
    if after != UNSEEN:
        outcome = counts.outcomes[_outcome_of(counts, pair, after)]
        outcome.count = _rounded_off(outcome.count + weight)
        own.moves = _rounded_off(own.moves + weight)
        if after == counts.end:
            own.endings = outcome.count
    own.tries, own.tries_ever = _rounded_off(own.tries + weight), own.tries_ever + (weight > 0)
    if own.tries:
        surprise = reward - own.reward
        own.reward += surprise * (weight / own.tries)
        own.squares = max(0.0, own.squares + weight * surprise * (reward - own.reward))
    else:
        own.reward = own.squares = 0.0


@compiled
def _outcome_of(counts: Counts, pair: int, after: int) -> int:
    """The pair's outcome with this next state. It is made if there is none."""
    own = counts.pairs[pair]
    index = signed(own.first)
    while index and counts.outcomes[index].next != after:
        index = signed(counts.outcomes[index].sibling)
    if not index:
        counts.n_outcomes[0] += 1
        index = signed(counts.n_outcomes[0])
        counts.outcomes[index].next, counts.outcomes[index].sibling = after, own.first
        own.first = index
    return index


@compiled(checked=False)
def shrink(counts: Counts, pair: int, factor: float) -> None:
    """Multiply the weight of everything that is known of a pair."""
    own = counts.pairs[pair]
    index, own.moves = own.first, 0.0
    while index:
        outcome = counts.outcomes[index]
        outcome.count = _rounded_off(outcome.count * factor)
        own.moves += outcome.count
        index = outcome.sibling
    own.tries, own.endings = _rounded_off(own.tries * factor), _rounded_off(own.endings * factor)
    own.squares *= factor
    if not own.tries:
        own.reward = own.squares = 0.0


@compiled(checked=False)
def share_out(counts: Counts, pair: int, total: float) -> int:
    """Give each outcome the chance `count / total`. Returns how many have been seen."""
    index, seen = counts.pairs[pair].first, 0
    while index:
        outcome = counts.outcomes[index]
        outcome.prob = outcome.count / total if total else 0.0
        seen += outcome.count > 0
        index = outcome.sibling
    return seen


@compiled
def _rounded_off(count: float) -> float:
    return count if count > _NEGLIGIBLE else 0.0
