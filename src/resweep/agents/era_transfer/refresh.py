"""When beliefs are worked out again: one pair's as its counts grow, and all pairs' now and then."""

from resweep.agents.era_transfer.alarm import fit_rates
from resweep.agents.era_transfer.counts import fit_novelty
from resweep.agents.era_transfer.memory import ERA, Memory, n_tried, worth
from resweep.agents.era_transfer.planning import enqueue
from resweep.agents.era_transfer.posterior import infer
from resweep.agents.era_transfer.rewards import fit_rewards
from resweep.agents.era_transfer.stakes import fit_stakes
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step

MOVED = 0.15
"""How far the posterior may move before every pair is looked at again."""


@compiled(checked=False)
def is_due(memory: Memory, pair: int) -> bool:
    """Whether a pair's belief has moved enough to be worked out again."""
    own = memory.pairs[pair]
    return (
        memory.tables.of_pair[pair, ERA].count >= own.due
        or _apart(own.odds, own.planned_odds) > 0.03
        or own.planned_return > 2 * memory.now[0].return_odds + 0.002
    )


@compiled(checked=False)
def is_stale(memory: Memory, step: Step) -> bool:
    """Whether every pair's must be: once in about as many steps as there are pairs, and sooner if
    the scale of rewards, the posterior or the start's value has moved."""
    now, n_pairs = memory.now[0], n_tried(memory)
    waited, is_affordable = now.time - now.refreshed, now.credit > 30 * n_pairs
    is_windfall = memory.pairs[step.pair].tries == 1 and step.reward > now.usual + 4 * now.unit
    if now.time == 1 or waited > min(n_pairs + 30, now.time / 8 + 5) or is_windfall:
        return True
    moved = now.moved
    for world in memory.worlds[: now.n_worlds]:
        moved = max(moved, 2 * _apart(world.odds, world.planned))
    if moved > MOVED:
        return is_affordable or waited > n_pairs / 10
    has_start_moved = abs(worth(memory, now.start) - now.start_value) > now.unit / 5
    return is_affordable and now.waiting == 0 and has_start_moved


@compiled(checked=False)
def _apart(odds: float, other: float) -> float:
    """The difference between the chances that two odds stand for."""
    return abs(odds - other) / ((1 + odds) * (1 + other))


@compiled(checked=False)
def refresh(memory: Memory) -> None:
    """Fit all that the pairs share, and queue every state. It is paid for from the budget."""
    now = memory.now[0]
    infer(memory)
    fit_novelty(memory)
    fit_rewards(memory)
    fit_rates(memory)
    fit_stakes(memory)
    now.refreshed = now.time
    now.credit -= min(2 * n_tried(memory), max(now.credit, 0.0))
    for state in memory.met[: now.n_met]:
        enqueue(memory, state)
