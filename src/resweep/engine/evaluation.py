"""The greedy policy's expected return: ties shared equally, nothing learned."""

from functools import cache

import numpy as np

from resweep.engine.chain import begin_chain, cut_chain, link
from resweep.engine.compiler import Kernel, compiled
from resweep.engine.digest import compiled_core, digest
from resweep.engine.evaluator import BATCH, Evaluator, count_greedy, new_evaluator, note_greedy
from resweep.engine.flow import chain_return
from resweep.engine.random import below, scramble
from resweep.engine.records import signed
from resweep.engine.table import OUTCOME, Table, draw_outcome, draw_start, starts_from


def evaluate(evaluator: Evaluator, table: Table, t: int) -> int:
    """Go on with the evaluation at time `t`. Returns how many states it asks for: 0 when done."""
    asked = _sampled(evaluator, table, t) if evaluator.episodes else _exact(evaluator, table)
    evaluator.progress[0].asked = asked
    return asked


@compiled(checked=False)
def _exact(evaluator: Evaluator, table: Table) -> int:
    """Check the last chain against the policy, and rebuild it from where they differ."""
    progress = evaluator.progress[0]
    if progress.asked == 0:
        progress.checked, progress.stale = 0, progress.nodes == 0
        if progress.stale:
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
        progress.serial += 1
        progress.result, progress.episode, progress.age = 0.0, 0, evaluator.reach
    while progress.age < evaluator.reach or progress.episode < evaluator.episodes:
        if progress.age == evaluator.reach:
            progress.state = draw_start(table.eval_starts, rng)
            progress.episode, progress.age, progress.weight = progress.episode + 1, 0, 1.0
        if evaluator.marks[progress.state] != progress.serial:
            evaluator.asked[0] = progress.state
            return 1
        pair = progress.state * table.n_actions + _draw_greedy(evaluator, table, progress.state)
        outcome = draw_outcome(table, pair, rng)
        progress.result += progress.weight * outcome.reward
        progress.state, progress.weight = outcome.next, progress.weight * table.discount
        progress.age = evaluator.reach if outcome.terminal else progress.age + 1
    progress.result /= evaluator.episodes
    return 0


@compiled(checked=False)
def _draw_greedy(evaluator: Evaluator, table: Table, state: int) -> int:
    ties = count_greedy(evaluator, table, state)
    skip, action = below(evaluator.rng, ties) if ties > 1 else 0, 0
    while skip or not evaluator.greedy[state, action]:
        skip -= int(evaluator.greedy[state, action])
        action += 1
    return action


EVALUATION = Kernel(evaluate, "the evaluator", digest(compiled_core(), "evaluate"))

ONE_STATE = Table(np.zeros(1, OUTCOME), 1, 1, 1, 1.0, *[starts_from(np.ones(1))] * 2)
IDLE = new_evaluator(ONE_STATE, 0, 1.0, 1.0)
"""What the loop is given when nothing is evaluated."""


@cache
def evaluation_address() -> int:
    return EVALUATION.address(IDLE, ONE_STATE, 0)
