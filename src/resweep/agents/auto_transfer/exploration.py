"""When to explore: in time that the task can spare, and in a few daring episodes.

A daring episode is one that may explore even at the cost of its own reward.
"""

import math

from resweep.agents.auto_transfer.memory import Memory
from resweep.agents.auto_transfer.search import NO_PAIR, in_time, search
from resweep.engine.compiler import compiled
from resweep.engine.random import Rng, uniform

NO_ACTION = -1
ROOM_TO_LOOK = 2
"""Steps needed after the last reward, beyond the spare ones, to look for more."""


@compiled
def _begin_episode(memory: Memory, state: int, rng: Rng) -> None:
    """Decide whether it is daring: free to explore at the task's expense."""
    now, settings = memory.now[0], memory.settings[0]
    now.search += 1
    now.episodes += 1
    daring = now.episodes <= settings.daring_at_first or uniform(rng) < settings.daring_share
    needed = memory.states[state].steps + settings.spare_steps + ROOM_TO_LOOK * now.patient
    if not daring and now.reserve and needed > now.horizon > 0:
        daring, now.reserve = True, now.reserve - 1
    now.daring = daring and memory.uses[0].daring


@compiled(checked=False)
def _find_route(memory: Memory, state: int) -> bool:
    """Search for a pair to try, and mark the route to it. Returns whether there is one.

    The agent rests from searching after a search that found nothing. But where it has nothing to
    gain, it searches even then, and any doubt is worth a try.
    """
    now, n_actions = memory.now[0], len(memory.values.actions)
    resting, done = now.time < now.rest_until, memory.states[state].value <= 0
    if not done and (resting or (now.patient and not now.daring)):
        return False
    now.search += 1
    pair, looked = search(memory, state, 0.0 if resting else memory.settings[0].least_doubt)
    if done and not resting:
        now.patient = memory.uses[0].patience and pair != NO_PAIR
    if pair == NO_PAIR:  # the longer a fruitless search took, the longer until the next
        now.rest_until = now.time + int(looked * math.sqrt(looked) / 2)
        return False
    now.target = pair
    while pair != NO_PAIR:
        node = memory.states[pair // n_actions]
        node.on_route, node.action, pair = now.search, pair % n_actions, int(node.via)
    return True


@compiled(checked=False)
def exploring_action(memory: Memory, state: int, rng: Rng) -> int:
    """The next action on the way to something worth trying, or NO_ACTION."""
    now, here = memory.now[0], memory.states[state]
    if now.age == 0:
        _begin_episode(memory, state, rng)
    on_route = here.on_route == now.search and in_time(memory, state, state, 0)
    if not (on_route or _find_route(memory, state)):
        return NO_ACTION
    if state * len(memory.values.actions) + here.action == now.target:
        now.search += 1
    return int(here.action)
