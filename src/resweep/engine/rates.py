"""Long-run reward per step, where episodes restart.

The best rate is the cost per step at which the best undiscounted return is 0.
"""

from resweep.engine.compiler import compiled
from resweep.engine.induction import BEST, RANDOM, Problem, Workspace, begin, from_starts, induct
from resweep.engine.records import Records, record, signed
from resweep.engine.series import series
from resweep.engine.table import Table

TREND = record(value="f8", length="f8", gain="f8", lengthening="f8", fading="f8")
"""A state's value and episode length, and what the last stride added to each.

Each further stride is expected to add `fading` times as much as the one before.
"""

_STRIDE = 120
"""Steps of induction between looks at the trend. It is a multiple of most cycles' lengths."""
_STEADY = 1e-11
"""The error that a trend may bring to the rate, as a share of the largest reward."""
_CLOSE = 1e-10
_RUINOUS = 1e18
"""A cost, in units of the largest reward, so large that adding a reward changes nothing."""
_ENOUGH_WORK, _MOST_WORK = 2 * 10**7, 10**8
"""After following so many links, the random policy's trend is trusted even if it is not steady."""


@compiled(checked=False)
def rates(table: Table, work: Workspace, trends: Records) -> tuple[float, float]:
    """The long-run reward per step of the best policy, and of the uniformly random one."""
    best = _best_rate(table, work, trends)
    links = work.counts[0].links + 1
    patience = max(_ENOUGH_WORK // links, min(4 * work.counts[0].steps, _MOST_WORK // links))
    cost = 2 * work.counts[0].top_reward  # above any reward, so each step changes the values
    return best, cost + _net_rate(table, work, trends, RANDOM, cost, signed(patience))


@compiled(checked=False)
def _best_rate(table: Table, work: Workspace, trends: Records) -> float:
    """Dinkelbach's method: take the rate of the policy that is best at the last cost."""
    top = work.counts[0].top_reward
    low, high, cost = -2 * top, 2 * top, 2 * top
    while True:
        if _solve_as_shortest_path(table, work, cost):
            surplus = _per_step(table, work)
        else:
            surplus = _net_rate(table, work, trends, BEST, cost, _patience_for_best(work))
        if abs(surplus) <= _CLOSE * top or high - low <= _CLOSE * top:
            return min(max(cost + surplus, low), high)
        low, high = (cost, high) if surplus > 0 else (low, cost)
        cost = cost + surplus if low < cost + surplus < high else (low + high) / 2


@compiled(checked=False)
def _patience_for_best(work: Workspace) -> int:
    """The steps of induction after which the best policy's trend is trusted, steady or not.

    They are enough to cross the world several times, and far more in a small world.
    """
    counts = work.counts[0]
    return signed(max(10 * _MOST_WORK // (counts.links + 100), 4 * (counts.reachable + _STRIDE)))


@compiled(checked=False)
def _solve_as_shortest_path(table: Table, work: Workspace, cost: float) -> bool:
    """Give an unfinished episode a ruinous cost. Returns whether the best values are still right.

    Values then spread out from the episode's ends, where otherwise all would move at every step.
    """
    counts = work.counts[0]
    loss, steps = cost - counts.best_link, 4 * signed(counts.reachable) + _STRIDE
    if loss <= 0 or table.horizon < 2 * steps:
        return False
    begin(work, -_RUINOUS * counts.top_reward)
    induct(work, table.n_actions, Problem(BEST, 1.0, counts.top_reward, cost, True), steps)
    lowest = 0.0
    for i in range(counts.reachable):
        lowest = min(lowest, work.values[work.reachable[i]])
    # Being cut off at the horizon could save at most -lowest, but lasting that long costs far more.
    return counts.changed == 0 and loss * table.horizon > -100 * lowest


@compiled(checked=False)
def _per_step(table: Table, work: Workspace) -> float:
    length = from_starts(table.starts, work.lengths)
    return from_starts(table.starts, work.values) / max(length, 1.0)


@compiled(checked=False)
def _net_rate(
    table: Table, work: Workspace, trends: Records, policy: int, cost: float, patience: int
) -> float:
    """A policy's expected return at this cost, over the expected length of its episodes.

    A horizon may be millions of steps. Once every value follows a steady trend, most are skipped.
    """
    counts, left, skipped = work.counts[0], table.horizon, False
    problem = Problem(policy, 1.0, counts.top_reward, cost, True)
    stride, factor = max(min(_STRIDE, patience // 3), 1), 7
    begin(work, 0.0)
    while left and counts.changed:
        induct(work, table.n_actions, problem, min(left, stride))
        left -= min(left, stride)
        # The best policy gets real steps at the end too, to find its way to what has grown most.
        strides = (left - (counts.steps if policy == BEST else 0)) // stride
        if strides > 0 and counts.changed and not skipped:
            steady = _note_trends(work, trends, strides)
            skipped = counts.steps > 2 * stride and (steady or counts.steps > patience)
            if skipped:
                _follow_trends(work, trends, strides)
                left -= strides * stride
            elif policy == BEST and counts.steps > 30 * stride:  # to fit cycles of other lengths
                stride, factor = stride * factor, factor + 2
    return _per_step(table, work)


@compiled(checked=False)
def _note_trends(work: Workspace, trends: Records, strides: int) -> bool:
    """Returns whether the last trends foretold this stride well enough to last so many more."""
    steady, allowed = True, _STEADY * work.counts[0].top_reward
    for i in range(work.counts[0].reachable):
        state = work.reachable[i]
        trend, value, length = trends[state], work.values[state], work.lengths[state]
        gain, lengthening = value - trend.value, length - trend.length
        error = abs(gain - trend.fading * trend.gain)
        lasting = lengthening / trend.lengthening if trend.lengthening > 0 else 0.0
        trend.fading = min(max(lasting, 0.0), 1.0)
        trend.value, trend.length, trend.gain, trend.lengthening = value, length, gain, lengthening
        ahead = series(trend.fading, strides) + 1
        steady &= error * ahead <= allowed * (length + lengthening * ahead)
    return steady


@compiled(checked=False)
def _follow_trends(work: Workspace, trends: Records, strides: int) -> None:
    for i in range(work.counts[0].reachable):
        state = work.reachable[i]
        ahead = series(trends[state].fading, strides)
        work.values[state] += ahead * trends[state].gain
        work.lengths[state] += ahead * trends[state].lengthening
    work.counts[0].changed = work.counts[0].reachable
