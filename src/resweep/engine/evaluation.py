"""The greedy policy's expected return: ties shared equally, nothing learned."""

from functools import cache

import numpy as np

from resweep.engine.chain import begin_chain, cut_chain, link
from resweep.engine.compiler import compiled, engine_kernel
from resweep.engine.evaluator import (
    BATCH,
    Evaluator,
    adjust,
    count_greedy,
    new_evaluator,
    note_greedy,
)
from resweep.engine.flow import chain_return
from resweep.engine.goals import count_goals
from resweep.engine.random import below, scramble
from resweep.engine.records import signed
from resweep.engine.table import ONE_STATE, Table, draw_outcome, draw_start
from resweep.engine.tables import mix


def evaluate(evaluator: Evaluator, table: Table, t: int) -> int:
    """Go on with the evaluation at time `t`. Returns how many states it asks for: 0 when done."""
    asked = _sampled(evaluator, table, t) if evaluator.episodes else _exact(evaluator, table)
    evaluator.progress[0].asked = asked
    return asked


@compiled(checked=False)
def _exact(evaluator: Evaluator, table: Table) -> int:
    """Evaluate the policy's Markov chain, reusing what is still right of the last evaluation.

    The old nodes are compared in order with the agent's greedy actions. From the first that
    differs, the rest of the chain is built again. If none differs, the last result stands.
    """
    progress = evaluator.progress[0]
    if progress.asked == 0:  # a new evaluation begins
        progress.checked, progress.stale = 0, not progress.adjusted
        if progress.stale:
            adjust(evaluator, table)
            begin_chain(evaluator, table)
    for place in range(progress.asked):
        node = progress.checked
        if node == progress.nodes or evaluator.nodes[node].state != evaluator.asked[place]:
            break  # these answers are for a part of the chain that has been cut off
        if note_greedy(evaluator, table, place) and not progress.stale:
            progress.stale = True
            cut_chain(evaluator, node)
        if progress.stale:
            link(evaluator, table, node)
        progress.checked += 1
    wanted = min(progress.nodes - progress.checked, BATCH)
    for place in range(wanted):
        evaluator.asked[place] = evaluator.nodes[progress.checked + place].state
    if wanted == 0 and progress.stale:
        progress.result = chain_return(evaluator, table)
        if len(evaluator.goals):
            _clear_ends(evaluator)
            count_goals(evaluator, table)
    return wanted


@compiled(checked=False)
def _sampled(evaluator: Evaluator, table: Table, t: int) -> int:
    """Play episodes, and pause at each state whose greedy actions are not yet known."""
    progress, rng = evaluator.progress[0], evaluator.rng
    if progress.asked:
        note_greedy(evaluator, table, signed(0))
        evaluator.marks[progress.state] = progress.serial
    else:
        rng[0] = scramble(evaluator.seed[0] + np.uint64(t))  # the same whatever `eval.every` is
        adjust(evaluator, table)
        _clear_ends(evaluator)
        progress.serial += 1
        progress.result, progress.episode, progress.age = 0.0, 0, progress.depth
    while progress.age < progress.depth or progress.episode < evaluator.episodes:
        if progress.age == progress.depth:
            progress.state = draw_start(table.eval_starts, rng)
            progress.episode, progress.age, progress.weight = progress.episode + 1, 0, 1.0
        if evaluator.marks[progress.state] != progress.serial:
            evaluator.asked[0] = progress.state
            return 1
        pair = progress.state * table.n_actions + _draw_greedy(evaluator, table, progress.state)
        slot, reward = draw_outcome(table, pair, rng)
        outcome = table.outcomes[slot]
        if progress.age < progress.reach:
            progress.result += progress.weight * reward
            progress.weight *= table.discount
        progress.state, progress.age = outcome.next, progress.age + 1
        if outcome.terminal:
            evaluator.ends[outcome.goal] += 1 / evaluator.episodes
            progress.age = progress.depth
    progress.result /= evaluator.episodes
    return 0


@compiled(checked=False)
def _clear_ends(evaluator: Evaluator) -> None:
    for code in range(len(evaluator.ends)):
        evaluator.ends[code] = 0.0


@compiled(checked=False)
def _draw_greedy(evaluator: Evaluator, table: Table, state: int) -> int:
    ties = count_greedy(evaluator, table, state)
    skip, action = below(evaluator.rng, ties) if ties > 1 else 0, 0
    while skip or not evaluator.greedy[state, action]:
        skip -= int(evaluator.greedy[state, action])
        action += 1
    return action


EVALUATION = engine_kernel(evaluate, "the evaluator")

IDLE = new_evaluator(mix([ONE_STATE]))
"""What the loop is given when nothing is evaluated."""


@cache
def evaluation_address() -> int:
    return EVALUATION.address(IDLE, ONE_STATE, 0)
