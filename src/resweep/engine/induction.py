"""The returns of the best, the worst and a uniformly random policy, by backward induction."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import Kernel, compiled
from resweep.engine.digest import compiled_core, digest
from resweep.engine.records import Floats, Records, record
from resweep.engine.table import Table

BEST, RANDOM, WORST = range(3)
"""The policies whose return can be asked for."""

_STATE = record(due_at="i8", first_source="i8")
_SOURCE = record(state="i4", following="i4")
_SETTLED = 1e-14  # a relative change too small to pass on


class _Workspace(NamedTuple):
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
    workspace = _Workspace(
        *(np.zeros(n), np.zeros(n), np.zeros(n, np.uint32), np.zeros(n, np.uint32)),
        *(np.zeros(n, _STATE), np.empty(len(table.outcomes) + 1, _SOURCE)),
    )
    INDUCTION(table, policy, abs(float(scale)), workspace)
    weights = np.diff(table.eval_starts.cumulative, prepend=0.0)
    return float(np.sum(weights * workspace.values[table.eval_starts.states]))


def _induct(table: Table, policy: int, scale: float, workspace: _Workspace) -> None:
    """Add one step to go at a time, redoing only the states with a successor that changed."""
    _list_sources(table, workspace)
    n_changed = len(workspace.values)
    for to_go in range(1, table.horizon + 1):
        n_due = _list_due(workspace, n_changed, to_go)
        for i in range(n_due):
            workspace.fresh[i] = _back_up(table, workspace.values, int(workspace.due[i]), policy)
        n_changed = 0
        for i in range(n_due):
            state, fresh = workspace.due[i], workspace.fresh[i]
            if abs(fresh - workspace.values[state]) > _SETTLED * max(abs(fresh), scale):
                workspace.values[state], workspace.changed[n_changed] = fresh, state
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
def _list_sources(table: Table, workspace: _Workspace) -> None:
    for slot in range(len(table.outcomes)):
        outcome = table.outcomes[slot]
        if outcome.prob > 0 and not outcome.terminal:
            source, target = workspace.sources[slot + 1], workspace.states[outcome.next]
            source.state = slot // (table.width * table.n_actions)
            source.following, target.first_source = target.first_source, slot + 1


@compiled
def _list_due(workspace: _Workspace, n_changed: int, to_go: int) -> int:
    if 8 * n_changed > len(
        workspace.values
    ):  # taking all in order is then quicker than finding some
        for state in range(len(workspace.values)):
            workspace.due[state] = state
        return len(workspace.values)
    n_due = 0
    for i in range(n_changed):
        link = workspace.states[workspace.changed[i]].first_source
        while link:
            state = workspace.sources[link].state
            if workspace.states[state].due_at != to_go:
                workspace.states[state].due_at, workspace.due[n_due] = to_go, state
                n_due += 1
            link = workspace.sources[link].following
    return n_due


INDUCTION = Kernel(_induct, "the solver", digest(compiled_core(), "induct"))
