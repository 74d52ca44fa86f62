"""The values of the best, the worst and a uniformly random policy, by backward induction."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import compiled
from resweep.engine.records import Floats, Records, record, signed
from resweep.engine.table import Table, shift_of, slots_of

BEST, RANDOM, WORST = range(3)
"""The policies whose return can be asked for."""

_STATE = record(due_at="i8", first_source="u4", reachable="?")
_PAIR = record(reward="f8", first_link="u4", links_end="u4")
_LINK = record(prob="f8", next="u4")
_SOURCE = record(state="u4", following="u4")
_COUNTS = record(
    reachable="i8",
    links="i8",
    changed="i8",
    steps="i8",
    top_reward="f8",  # the largest size of a pair's expected reward
    best_link="f8",  # the most that a link pays
)
_SETTLED = 1e-14  # a relative change too small to pass on


class Problem(NamedTuple):
    policy: int
    discount: float
    scale: float
    """Values far below this need not be exact, so most states of a large maze are skipped."""
    cost: float
    """Taken off the reward of every step."""
    timed: bool
    """Whether to find the episodes' expected lengths too."""


class Workspace(NamedTuple):
    values: Floats
    lengths: Floats
    fresh: Floats
    """A new value and a new length for each state that is due for a backup."""
    reachable: NDArray[np.uint32]
    due: NDArray[np.uint32]
    changed: NDArray[np.uint32]
    states: Records
    pairs: Records
    links: Records
    """The outcomes that do not end the episode."""
    sources: Records
    """Linked lists of the states that lead to each state."""
    counts: Records


def new_workspace(n_states: int, n_actions: int, width: int) -> Workspace:
    n_slots = n_states * n_actions * width
    return Workspace(
        values=np.zeros(n_states),
        lengths=np.zeros(n_states),
        fresh=np.zeros((n_states, 2)),
        reachable=np.zeros(n_states, np.uint32),
        due=np.zeros(n_states, np.uint32),
        changed=np.zeros(n_states, np.uint32),
        states=np.zeros(n_states, _STATE),
        pairs=np.empty(n_states * n_actions, _PAIR),
        links=np.empty(n_slots, _LINK),
        sources=np.empty(n_slots + 1, _SOURCE),
        counts=np.zeros(1, _COUNTS),
    )


@compiled(checked=False)
def lay_out(table: Table, work: Workspace) -> None:
    """Note the expected reward and the links of each pair that an episode can reach."""
    counts = work.counts[0]
    counts.reachable, counts.links, counts.top_reward, counts.best_link = 0, 0, 0.0, -np.inf
    for state in range(table.n_states):
        work.states[state].reachable, work.states[state].first_source = False, 0
    for i in range(len(table.starts) + len(table.eval_starts)):
        later = i - len(table.starts)
        _reach(work, signed((table.starts[i] if later < 0 else table.eval_starts[later]).state))
    done = 0
    while done < counts.reachable:
        state = signed(work.reachable[done])
        for pair in range(state * table.n_actions, (state + 1) * table.n_actions):
            _lay_out_pair(table, work, state, pair)
        done += 1


@compiled(checked=False)
def _reach(work: Workspace, state: int) -> None:
    if not work.states[state].reachable:
        work.states[state].reachable, work.reachable[work.counts[0].reachable] = True, state
        work.counts[0].reachable += 1


@compiled(checked=False)
def _lay_out_pair(table: Table, work: Workspace, state: int, pair: int) -> None:
    counts, entry = work.counts[0], work.pairs[pair]
    entry.reward, entry.first_link = 0.0, counts.links
    for index in range(len(table.parts)):
        part = table.parts[index]
        for slot in slots_of(part, pair):
            outcome = table.outcomes[slot]
            prob = part.weight * outcome.prob
            reward = outcome.reward + shift_of(table, part, pair)
            entry.reward += prob * reward
            if prob > 0 and not outcome.terminal:
                counts.best_link = max(counts.best_link, reward)
                work.links[counts.links].prob, work.links[counts.links].next = prob, outcome.next
                counts.links += 1
                source, target = work.sources[counts.links], work.states[outcome.next]
                source.state, source.following = state, target.first_source
                target.first_source = counts.links
                _reach(work, signed(outcome.next))
    entry.links_end, counts.top_reward = counts.links, max(counts.top_reward, abs(entry.reward))


@compiled(checked=False)
def begin(work: Workspace, cut_off: float) -> None:
    """Start again, with no steps to go. `cut_off` is the value of an unfinished episode."""
    counts = work.counts[0]
    counts.changed, counts.steps = counts.reachable, 0
    for i in range(counts.reachable):
        state = work.reachable[i]
        work.values[state], work.lengths[state], work.states[state].due_at = cut_off, 0.0, 0


@compiled(checked=False)
def induct(work: Workspace, n_actions: int, problem: Problem, steps: int) -> None:
    """Add steps to go one at a time, redoing only the states with a successor that changed."""
    counts = work.counts[0]
    for _ in range(steps):
        if counts.changed == 0:
            break
        counts.steps += 1
        is_quicker_to_take_all = 8 * counts.changed > counts.reachable
        n_due = signed(counts.reachable) if is_quicker_to_take_all else _list_due(work)
        due = (work.reachable if is_quicker_to_take_all else work.due)[:n_due]
        for i in range(len(due)):
            work.fresh[i, 0], work.fresh[i, 1] = _back_up(work, n_actions, problem, signed(due[i]))
        n_changed = 0
        for i in range(len(due)):
            state, value = due[i], work.fresh[i, 0]
            if abs(value - work.values[state]) > _SETTLED * max(abs(value), problem.scale):
                work.values[state], work.lengths[state] = value, work.fresh[i, 1]
                work.changed[n_changed] = state
                n_changed += 1
        counts.changed = n_changed


@compiled(checked=False)
def from_starts(starts: Records, by_state: Floats) -> float:
    """The expectation of `by_state` at the start of an episode."""
    total = 0.0
    for i in range(len(starts)):
        total += starts[i].chance * by_state[starts[i].state]
    return total


@compiled(checked=False)
def _back_up(work: Workspace, n_actions: int, problem: Problem, state: int) -> tuple[float, float]:
    """A state's value, and the expected length of the rest of the episode."""
    sign = -1.0 if problem.policy == WORST else 1.0
    best, its_length, total, total_length = -np.inf, 0.0, 0.0, 0.0
    for pair in range(state * n_actions, (state + 1) * n_actions):
        entry = work.pairs[np.uint64(pair)]
        q = entry.reward - problem.cost + problem.discount * _ahead(work, entry, work.values)
        length = 1 + _ahead(work, entry, work.lengths) if problem.timed else 0.0
        its_length = length if sign * q > best else its_length
        best, total, total_length = max(best, sign * q), total + q, total_length + length
    if problem.policy == RANDOM:
        return total / n_actions, total_length / n_actions
    return sign * best, its_length


@compiled(checked=False)
def _ahead(work: Workspace, pair: np.record, by_state: Floats) -> float:
    """The expectation of `by_state` after this pair. The end of an episode counts as 0."""
    total, index = 0.0, pair.first_link
    while index < pair.links_end:
        total += work.links[index].prob * by_state[work.links[index].next]
        index += np.uint32(1)
    return total


@compiled(checked=False)
def _list_due(work: Workspace) -> int:
    """List the states that lead to one that has changed. Returns how many."""
    counts, n_due = work.counts[0], 0
    for i in range(counts.changed):
        link = work.states[work.changed[i]].first_source
        while link:
            state = work.sources[link].state
            if work.states[state].due_at != counts.steps:
                work.states[state].due_at, work.due[n_due] = counts.steps, state
                n_due += 1
            link = work.sources[link].following
    return n_due
