"""The returns of the best, the worst and a uniformly random policy, by backward induction."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import Kernel, compiled
from resweep.engine.digest import compiled_core
from resweep.engine.records import Floats, Records, record
from resweep.engine.table import Table

BEST, RANDOM, WORST = range(3)
"""The policies whose return can be asked for."""

_STATE = record(due_at="i8", first_source="i8")
_SOURCE = record(state="i4", following="i4")
_SETTLED = 1e-14  # a relative change too small to pass on


class _Room(NamedTuple):
    values: Floats
    fresh: Floats
    """By place in `due`."""
    due: NDArray[np.uint32]
    changed: NDArray[np.uint32]
    states: Records
    sources: Records
    """Linked lists of the states that lead to each state."""


def expected_return(table: Table, policy: int = BEST, scale: float = 0) -> float:
    """The expected return from the evaluation starts, within the horizon.

    Values far below `scale` need not be exact, which spares most of a large maze.
    """
    n = len(table.outcomes) // (table.width * table.n_actions)
    room = _Room(
        *(np.zeros(n), np.zeros(n), np.zeros(n, np.uint32), np.zeros(n, np.uint32)),
        *(np.zeros(n, _STATE), np.empty(len(table.outcomes) + 1, _SOURCE)),
    )
    _kernel()(table, policy, abs(float(scale)), room)
    weights = np.diff(table.eval_starts.cumulative, prepend=0.0)
    return float(np.sum(weights * room.values[table.eval_starts.states]))


@cache
def _kernel() -> Kernel:
    return Kernel(_induct, compiled_core())


def _induct(table: Table, policy: int, scale: float, room: _Room) -> None:
    """Add one step to go at a time, redoing only the states with a successor that changed."""
    _list_sources(table, room)
    n_changed = len(room.values)
    for to_go in range(1, table.horizon + 1):
        n_due = _list_due(room, n_changed, to_go)
        for i in range(n_due):
            room.fresh[i] = _back_up(table, room.values, int(room.due[i]), policy)
        n_changed = 0
        for i in range(n_due):
            state, fresh = room.due[i], room.fresh[i]
            if abs(fresh - room.values[state]) > _SETTLED * max(abs(fresh), scale):
                room.values[state], room.changed[n_changed] = fresh, state
                n_changed += 1
        if n_changed == 0:
            break


@compiled(checked=False)
def _back_up(table: Table, values: Floats, state: int, policy: int) -> float:
    best, worst, total = -np.inf, np.inf, 0.0
    for action in range(table.n_actions):
        q, first = 0.0, (state * table.n_actions + action) * table.width
        for slot in range(first, first + table.width):
            outcome = table.outcomes[np.uint64(slot)]
            ahead = 0.0 if outcome.terminal else values[outcome.next]
            q += outcome.prob * (outcome.reward + table.discount * ahead)
        best, worst, total = max(best, q), min(worst, q), total + q
    return best if policy == BEST else worst if policy == WORST else total / table.n_actions


@compiled
def _list_sources(table: Table, room: _Room) -> None:
    for slot in range(len(table.outcomes)):
        outcome = table.outcomes[slot]
        if outcome.prob > 0 and not outcome.terminal:
            source, target = room.sources[slot + 1], room.states[outcome.next]
            source.state = slot // (table.width * table.n_actions)
            source.following, target.first_source = target.first_source, slot + 1


@compiled
def _list_due(room: _Room, n_changed: int, to_go: int) -> int:
    if 8 * n_changed > len(room.values):  # taking all in order is then quicker than finding some
        for state in range(len(room.values)):
            room.due[state] = state
        return len(room.values)
    n_due = 0
    for i in range(n_changed):
        link = room.states[room.changed[i]].first_source
        while link:
            state = room.sources[link].state
            if room.states[state].due_at != to_go:
                room.states[state].due_at, room.due[n_due] = to_go, state
                n_due += 1
            link = room.sources[link].following
    return n_due
