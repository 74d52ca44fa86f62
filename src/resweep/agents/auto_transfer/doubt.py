"""Which pairs are worth trying."""

import numpy as np

from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.noise import total_rate
from resweep.agents.auto_transfer.suspicion import chance_changed, is_suspect
from resweep.agents.parts.model import NO_EDGE, head_of, noise_of
from resweep.engine.compiler import compiled

OPEN_QUESTION = 2.0
"""A pair with this much evidence of a change is as much in doubt as an untried one."""
PAID_WEIGHT = 5.0
"""A suspect that used to pay is doubted this much more, since plans rest on it."""
BLOCKED_WEIGHT = 8.0
"""A move that does nothing can only change for the better, as when a door opens."""
FOCUS = 30.0
REWARD_NOISE_WEIGHT = 4.0


@compiled
def noisiness(memory: Memory) -> float:
    """The rate of new outcomes, and up to 1 more for noise on rewards: both call for more tries."""
    noise, scale = REWARD_NOISE_WEIGHT * noise_of(memory.model), memory.now[0].scale
    return total_rate(memory.noise) + (noise / max(noise, scale) if 0 < noise < np.inf else 0.0)


@compiled
def rate_of_ageing(memory: Memory) -> float:
    """Doubt gained in a step. The more pairs there are, the less any one is likely to change."""
    settings, n_known = memory.settings[0], max(1, int(memory.model.n_known[0]))
    return settings.least_doubt / (settings.patrol_period * n_known**2) * memory.uses[0].patrol


@compiled(checked=False)
def doubt(memory: Memory, state: int, action: int, ageing: float, noise: float) -> float:
    """Roughly, the chance that trying a pair would show the model to be wrong."""
    model, settings, now = memory.model, memory.settings[0], memory.now[0]
    pair = state * len(memory.values.actions) + action
    head, test = head_of(model, pair), memory.pairs[np.uint32(pair)]
    if head == NO_EDGE or test.evidence > OPEN_QUESTION or test.odd:
        return 1.0
    edge = model.edges[np.uint32(head)]
    changed = min(ageing * (now.time - test.tried), 2 * settings.least_doubt)
    if is_suspect(memory, pair):
        changed = max(changed, chance_changed(memory, action) / (1 + test.tested))
        if edge.reward > now.idle:
            changed *= PAID_WEIGHT
    if memory.uses[0].blocked_first and edge.next == state and edge.prob == 1:
        changed *= BLOCKED_WEIGHT
    return min(1.0, max(changed, noise / (edge.tries + noise)))


@compiled(checked=False)
def interest(memory: Memory, action: int) -> float:
    """A reward that has gone may have moved: look first with the action that earned it."""
    revision = memory.revisions[action, 1]
    lost = memory.uses[0].focus and revision.known and revision.new < revision.old
    return FOCUS if lost else 1.0
