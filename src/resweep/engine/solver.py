"""What the best, the worst and a uniformly random policy get, in each world that a run stays in."""

from functools import cache

import numpy as np

from resweep.engine.compiler import call_at, compiled, engine_kernel
from resweep.engine.induction import (
    BEST,
    RANDOM,
    WORST,
    Problem,
    Workspace,
    begin,
    from_starts,
    induct,
    lay_out,
    new_workspace,
)
from resweep.engine.random import Rng, stream
from resweep.engine.rates import TREND, rates
from resweep.engine.records import Flags, Floats, Records, signed
from resweep.engine.stays import STAY, wander
from resweep.engine.table import ONE_STATE, Table
from resweep.engine.tables import Tables, mix, table_in

_NO_STOP = np.zeros(1, np.bool_)


def solve(
    tables: Tables,
    stays: Records,
    *,
    by_steps: bool,
    evaluated: bool,
    rng: Rng | None = None,
    stop: Flags = _NO_STOP,
) -> None:
    """Fill in every stay's earnings, and the returns of those that have a checkpoint.

    Only an `evaluated` run needs the random and the worst return. `rng` makes the rewards wander.
    """
    n_states, n_actions = tables.n_states, tables.n_actions
    shifts = np.zeros(0 if rng is None else n_states * n_actions)
    work = new_workspace(n_states, n_actions, tables.width)
    trends, find_rates = np.zeros(n_states * by_steps, TREND), rates_address() if by_steps else 0
    rng = stream() if rng is None else rng
    SOLVER(tables, stays, shifts, rng, evaluated, find_rates, work, trends, stop)


def solution(table: Table, *, by_steps: bool = False, evaluated: bool = False) -> np.record:
    """The solved stay of a single world."""
    stays = np.zeros(1, STAY)
    stays["has_checkpoint"] = True
    solve(mix([table]), stays, by_steps=by_steps, evaluated=evaluated)
    return stays[0]


def _solve(
    tables: Tables,
    stays: Records,
    shifts: Floats,
    rng: Rng,
    evaluated: bool,
    find_rates: int,
    work: Workspace,
    trends: Records,
    stop: Flags,
) -> None:
    """`find_rates` is the address of `RATES`, or 0 if the schedule counts episodes."""
    for i in range(len(stays)):
        stay = stays[i]
        if stop[0]:
            return
        if stay.wanders:
            wander(shifts, tables.wander_size, rng)
        table = table_in(tables, signed(stay.table), shifts)
        lay_out(table, work)
        stay.optimal_return = stay.random_return = stay.worst_return = np.nan
        scored = evaluated and stay.has_checkpoint
        if stay.has_checkpoint or not find_rates:
            stay.optimal_return, stay.best_earning = _returns(table, work, signed(BEST), 0.0)
        scale = min(abs(stay.optimal_return), abs(stay.best_earning))
        if scored or not find_rates:
            got, stay.random_earning = _returns(table, work, signed(RANDOM), scale)
            stay.random_return = got if scored else np.nan
        if scored:
            stay.worst_return = _returns(table, work, signed(WORST), scale)[0]
        if find_rates:
            call_at(find_rates, (table, work, trends, stays[i : i + 1]))


@compiled(checked=False)
def _returns(table: Table, work: Workspace, policy: int, scale: float) -> tuple[float, float]:
    """A policy's expected return from the evaluation starts, and from the training starts."""
    begin(work, 0.0)
    induct(work, table.n_actions, Problem(policy, table.discount, scale, 0.0, False), table.horizon)
    return from_starts(table.eval_starts, work.values), from_starts(table.starts, work.values)


def _find_rates(table: Table, work: Workspace, trends: Records, stays: Records) -> int:
    stays[0].best_earning, stays[0].random_earning = rates(table, work, trends)
    return 0


SOLVER = engine_kernel(_solve, "the solver")
RATES = engine_kernel(_find_rates, "the solver of rates")


@cache
def rates_address() -> int:
    return RATES.address(ONE_STATE, new_workspace(1, 1, 1), np.zeros(1, TREND), np.zeros(1, STAY))
