"""A sequential test for each pair: do its latest outcomes fit its history, or only each other?

The evidence is the log of a likelihood ratio. If the pair has changed, an outcome is as likely as
its count within the test, plus a first guess worth one try. An edge's `stamp` is that count.
"""

import math

from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.noise import chance_of_novelty, kind_of_novelty, total_rate
from resweep.agents.auto_transfer.suspicion import chance_changed, is_suspect
from resweep.agents.parts.model import NO_EDGE, edge_of, head_of, new_edge, normalise, tries
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step

OPEN, UNCHANGED, CHANGED, ALARM = range(4)

UNUSUAL = 0.5
"""An outcome less likely than this starts a test."""
GIVE_UP = -1.0
"""Evidence below this ends one."""
WORTH_KEEPING = 4.5
"""With less evidence, a new outcome restarts the test: it may hold tries from before a change."""
CONVICT, ACQUIT = 1.0, -2.5
"""A suspect has changed at log odds above CONVICT, and has not at evidence below ACQUIT."""
LONGEST_TEST = 30
RIVALRY_TO_WAIT_FOR, LONGEST_WAIT = 3.0, 5
"""While two actions may have swapped, a verdict waits, since the swap needs the old counts."""


@compiled
def end_test(memory: Memory, pair: int, keep_history: bool, keep_test: bool) -> None:
    """Keep the pair's counts from before the test, or from within it, or both."""
    model, test, total = memory.model, memory.pairs[pair], 0.0
    index = head = head_of(model, pair)
    while index:
        edge, recent = model.edges[index], model.edges[index].stamp
        edge.count = keep_history * (edge.count - recent) + keep_test * recent
        total += edge.count
        edge.stamp, index = 0, int(edge.sibling)
    model.edges[head].tries = total
    normalise(model, head)
    if test.novelty and keep_history != keep_test:  # it was not chance after all
        memory.noise.novelties[test.novelty - 1] -= 1
    test.evidence, test.tested, test.novelty = 0.0, 0, 0


@compiled(checked=False)
def _weigh(memory: Memory, step: Step, index: int) -> None:
    """Add what an outcome says of a change to its pair's evidence."""
    model, noise, test = memory.model, memory.noise, memory.pairs[step.pair]
    edge, suspect = model.edges[index], is_suspect(memory, step.pair)
    if edge.count > 0:  # the less noise there is, the surer it is that a change would have shown
        rate = total_rate(noise) if suspect else 0.5
        as_before, first_guess = edge.prob, edge.prob * rate / (rate + 0.5)
    else:
        if test.evidence < WORTH_KEEPING and (not suspect or test.tried < memory.now[0].alarm):
            end_test(memory, step.pair, True, True)
        kind = kind_of_novelty(model, step)
        as_before, first_guess = chance_of_novelty(noise, kind, tries(model, step.pair)), 0.5
        noise.novelties[kind] += 1
        test.novelty = kind + 1
    noise.exposure[0] += 1 / tries(model, step.pair)
    if test.tested or suspect or as_before < UNUSUAL:
        if_changed = (edge.stamp + first_guess) / (test.tested + 1)
        test.evidence += math.log(if_changed / as_before)
        test.tested += 1
        edge.stamp += 1


@compiled(checked=False)
def observe(memory: Memory, step: Step) -> int:
    """Weigh the step's outcome, and count it. Returns its edge."""
    model, test = memory.model, memory.pairs[step.pair]
    index = edge_of(model, step.pair, step)
    if index == NO_EDGE:
        index = new_edge(model, step.pair, step.next, 0.0 if step.terminated else model.gamma)
    if tries(model, step.pair) > 0:
        _weigh(memory, step, index)
    else:
        test.cleared = step.time
    edge, test.tried = model.edges[index], step.time
    edge.count += 1
    model.edges[edge.head].tries += 1
    if edge.prob != 1:  # a certain outcome stays certain
        normalise(model, int(edge.head))
    return index


@compiled
def verdict(memory: Memory, step: Step) -> int:
    """What the pair's running test shows. A suspect needs less evidence, and raises no alarm."""
    model, settings, test = memory.model, memory.settings[0], memory.pairs[step.pair]
    suspect, stayed = is_suspect(memory, step.pair), step.next == step.state
    if memory.actions[step.action].rivalry > RIVALRY_TO_WAIT_FOR and test.tested < LONGEST_WAIT:
        return OPEN
    if suspect:  # staying put once may be a mere failure, which proves nothing either way
        chance = chance_changed(memory, step.action)
        log_odds = test.evidence + math.log(chance / (1 - chance))
        if log_odds > CONVICT and (test.tested > 1 or not stayed):
            return CHANGED
        usual = not stayed or model.edges[edge_of(model, step.pair, step)].prob == 1
        if test.evidence < ACQUIT and usual:
            return UNCHANGED
    elif test.evidence > settings.alarm_evidence:
        return ALARM
    elif test.evidence < GIVE_UP:
        return UNCHANGED
    outnumbered = 2 * test.tested > tries(model, step.pair)  # the history is then cheap to drop
    if outnumbered and test.evidence > settings.alarm_evidence / 3:
        return CHANGED
    return UNCHANGED if test.tested >= LONGEST_TEST else OPEN
