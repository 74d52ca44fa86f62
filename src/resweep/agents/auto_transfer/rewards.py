"""Has a transition's mean reward changed, and what should plans count on it to pay?"""

import math

from resweep.agents.auto_transfer.detection import ALARM, CHANGED, OPEN
from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.suspicion import is_suspect
from resweep.agents.parts.model import (
    believed_reward,
    count_reward,
    head_of,
    is_odd,
    noise_of,
    same_reward,
)
from resweep.agents.parts.rewards import STANDARD_ERRORS, believed, mean_of, measure_noise, start_at
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step

HISTORY_FOR_ALARM = 10
"""A mean of fewer rewards than this is relearned without an alarm."""
CREEP = 0.05
"""Once a pair's reward has changed, a move of less than this share of the largest is no news."""
MEDIAN_ERROR = 1.25
"""The standard error of a median, over that of a mean."""
BISECTIONS, STEPS_FOR_EACH_PAIR = 24, 8


@compiled(checked=False)
def revise(memory: Memory, index: int) -> None:
    """Bring an edge's reward into line with its statistics."""
    memory.model.edges[index].reward = believed_reward(memory.model, index, memory.now[0].idle)


@compiled(checked=False)
def revise_pair(memory: Memory, pair: int) -> None:
    index = head_of(memory.model, pair)
    while index:
        revise(memory, index)
        index = int(memory.model.edges[index].sibling)


@compiled
def check_idle(memory: Memory) -> bool:
    """Under noise, the usual reward is the median of the pairs'. Returns whether it has moved."""
    model, now, n_known = memory.model, memory.now[0], memory.model.n_known[0]
    now.idle_due = now.time + min(now.time, STEPS_FOR_EACH_PAIR * n_known)
    median, stride, precision = 0.0, now.scale, 0.0
    for _ in range(BISECTIONS):
        above = 0
        for head in range(1, 1 + n_known):
            above += mean_of(model.rewards[head]) > median
        stride /= 2
        median += stride if 2 * above > n_known else -stride
    for head in range(1, 1 + n_known):
        precision += math.sqrt(model.rewards[head].count / n_known)
    moved = abs(median - now.idle) * precision > STANDARD_ERRORS * MEDIAN_ERROR * noise_of(model)
    if moved:
        now.idle = median
    return moved


@compiled(checked=False)
def observe(memory: Memory, step: Step, index: int) -> int:
    """Count the reward of the step, which took this edge. Returns a verdict on its mean.

    Besides the model's own test, two odd rewards in a row show a change, and one if it is suspect.
    Given a verdict, the edge keeps its former reward until `revise`.
    """
    model, test = memory.model, memory.pairs[step.pair]
    edge, stats = model.edges[index], model.rewards[index]
    if edge.count == 1:
        start_at(stats, step.reward, 1.0)
        revise(memory, index)
        return OPEN
    if not memory.uses[0].detection:  # one mean of all its rewards
        measure_noise(model.noise[0], stats, step.reward)
        start_at(stats, stats.average + (step.reward - stats.average) / edge.count, edge.count)
        revise(memory, index)
        return OPEN
    former, history, suspect = stats.average, stats.count, is_suspect(memory, step.pair)
    odd = is_odd(model, index, step.reward) and not same_reward(model, step.reward, former)
    shifted = count_reward(model, index, step.reward)
    if odd and (suspect or test.odd) and not shifted:
        start_at(stats, step.reward, 1.0)
        shifted = True
    creeps = test.repriced and abs(step.reward - former) < CREEP * memory.now[0].scale
    test.odd = odd and not (shifted or creeps)
    test.repriced |= shifted
    if creeps or not shifted:
        revise(memory, index)
        return OPEN
    edge.reward = believed(former, history, noise_of(model), memory.now[0].idle)
    return ALARM if history >= HISTORY_FOR_ALARM and not suspect else CHANGED
