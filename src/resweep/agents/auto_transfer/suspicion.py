"""What an alarm says of the pairs that have not been tested since: they may have changed too."""

from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.parts.model import head_of, same_reward
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step

PRIOR_CHANGED, PRIOR_CHECKED = 0.2, 2.0
LEAST_KEPT = 0.3
"""The share of an untested gain that is still counted on, so that plans go to test it."""


@compiled(checked=False)
def is_suspect(memory: Memory, pair: int) -> bool:
    return memory.pairs[pair].cleared < memory.now[0].alarm


@compiled
def chance_changed(memory: Memory, action: int) -> float:
    """The chance that a suspect has changed: the share among tested pairs with its action."""
    record = memory.actions[action]
    return (record.changed + PRIOR_CHANGED) / (record.checked + PRIOR_CHECKED)


@compiled
def suspect_all(memory: Memory) -> bool:
    """Start afresh from an alarm. Returns whether that withdraws a revised reward."""
    now, withdrawn = memory.now[0], False
    now.alarm, now.alarm_episode = now.time, now.began
    for action in range(len(memory.actions)):
        memory.actions[action].checked = memory.actions[action].changed = 0.0
        for paid in range(2):
            withdrawn |= memory.revisions[action, paid].known
            memory.revisions[action, paid].known = False
    return withdrawn


@compiled
def generalise(memory: Memory, step: Step, changed: bool, reward: float) -> bool:
    """Note the least that a tested pair's usual reward has become. Returns whether that is news."""
    edges = memory.model.edges
    index = usual = head_of(memory.model, step.pair)
    while index:
        if edges[index].count - edges[index].stamp > edges[usual].count - edges[usual].stamp:
            usual = index
        index = int(edges[index].sibling)
    old = edges[usual].reward
    new, paid = reward if changed else old, old > memory.now[0].idle
    # A cost that comes with going elsewhere, as over a cliff, belongs to that place alone.
    if not paid and (new >= old or step.next != edges[usual].next or step.terminated):
        return False
    revision = memory.revisions[step.action, int(paid)]
    if revision.known and (not same_reward(memory.model, old, revision.old) or new >= revision.new):
        return False
    news = revision.known or not same_reward(memory.model, new, old)
    revision.known, revision.old, revision.new = True, old, new
    return news


@compiled(checked=False)
def expected_gain(memory: Memory, pair: int, reward: float) -> float:
    """A reward less `idle`. Until its pair is tried again, it is revised as like pairs' were."""
    now = memory.now[0]
    gain = reward - now.idle
    if memory.pairs[pair].tried >= now.alarm_episode:
        return gain
    revision = memory.revisions[pair % len(memory.values.actions), int(gain > 0)]
    if not revision.known or not same_reward(memory.model, reward, revision.old):
        return gain
    revised = revision.new - now.idle
    return max(revised, LEAST_KEPT * gain) if gain > 0 else revised
