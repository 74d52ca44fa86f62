"""Walking a real Gymnasium environment, to test its table and to find its time limit."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import gymnasium
import numpy as np
from scipy.special import rel_entr

from resweep.engine.records import Floats
from resweep.errors import UserError
from resweep.worlds.world import World

PROBE_STEPS = 20_000
ENOUGH_CUTS = 10
LOOKAHEAD = 100
DISCOUNT = 0.99
SURPRISE = 25.0
"""A frequency is refused if its chance is below exp(-SURPRISE), by Chernoff's bound."""
FLOAT32 = 1e-6
"""The share by which a number may be off after a few sums in single precision."""

AnyEnv = gymnasium.Env[Any, Any]
Seen = tuple[int, float, bool]
"""A step's next state, its reward, and whether it terminated the episode."""


class Probe:
    """What an environment was seen to do, beside the world that its table describes."""

    def __init__(self, env: AnyEnv, world: World) -> None:
        self._env, self._world = env, world
        self._seen: dict[tuple[int, int], Counter[Seen]] = defaultdict(Counter)
        self._cuts: Counter[int] = Counter()
        """How many episodes were truncated at each length."""
        self._longest = 0
        """The most steps after which an episode still went on."""

    def check_table(self) -> None:
        """Compare the table with a walk that tries every action, and one that seeks its rewards."""
        world, visits = self._world, Counter[int]()

        def least_tried(state: int) -> int:
            visits[state] += 1
            return (visits[state] - 1 + state) % world.n_actions

        self._walk(least_tried, PROBE_STEPS)
        self._walk(_greedy(world, world.reward, DISCOUNT).__getitem__, PROBE_STEPS)

    def time_limit(self, stated: Sequence[int]) -> int | None:
        """The length at which episodes are cut, if any.

        A walk that puts off the episode's end looks for it. One too long to meet must be `stated`.
        """
        self._walk(_greedy(self._world, 1.0, 1.0).__getitem__, ENOUGH_CUTS)
        if not self._cuts:
            return min((limit for limit in stated if limit > self._longest), default=None)
        if (limit := min(self._cuts)) <= self._longest:
            raise UserError(
                f"it truncated one episode after {limit:,} steps and let another go on, "
                "so it has no one time limit. Choose one with env.horizon."
            )
        return limit

    def _walk(self, policy: Callable[[int], int], most_cuts: int) -> None:
        """Follow a policy, and refuse the table if the steps so far do not match it."""
        env, n_states, cuts = self._env, self._world.n_states, 0
        state, age = _state(env.reset(seed=0)[0], n_states), 0
        for _ in range(PROBE_STEPS):
            action = policy(state)
            after, reward, terminated, truncated, _ = env.step(action)
            after, age = _state(after, n_states), age + 1
            self._seen[state, action][after, float(reward), bool(terminated)] += 1
            if not (terminated or truncated):
                state, self._longest = after, max(self._longest, age)
                continue
            if not terminated:
                self._cuts[age] += 1
                if (cuts := cuts + 1) == most_cuts:
                    break
            state, age = _state(env.reset()[0], n_states), 0
        rewards = np.array([seen[1] for counts in self._seen.values() for seen in counts])
        rounding = max(_rounding_of(self._world.reward), _rounding_of(rewards))
        for pair, counts in self._seen.items():
            self._check_pair(pair, counts, rounding)

    def _check_pair(self, pair: tuple[int, int], counts: Counter[Seen], rounding: float) -> None:
        world, tries = self._world, counts.total()
        by_slots: dict[tuple[int, ...], list[Seen]] = defaultdict(list)
        for after, reward, terminated in counts:
            same = (world.next[pair] == after) & (world.terminal[pair] == terminated)
            # Rounding leaves at least two digits, so a small cost is never taken for 0.
            slack = min(rounding, 0.05 * abs(reward)) + FLOAT32 * max(abs(reward), 0.01)
            same &= abs(world.reward[pair] - reward) <= slack
            by_slots[tuple(np.flatnonzero(same))].append((after, reward, terminated))
        for slots, outcomes in by_slots.items():
            listed = min(world.prob[pair][list(slots)].sum(), 1.0)
            if too_far(sum(counts[each] for each in outcomes) / tries, listed, tries):
                after, reward, terminated = outcomes[0]
                raise UserError(
                    "its table does not match its `step`. In state {}, action {} ".format(*pair)
                    + f"gave state {after}, reward {reward:g}, terminated={terminated} in "
                    f"{counts[outcomes[0]]} of {tries} tries; "
                    f"the table gives that a chance of {listed:.3g}."
                )


def sampled_starts(env: AnyEnv, n_states: int, samples: int) -> Floats:
    env.reset(seed=0)
    starts = [_state(env.reset()[0], n_states) for _ in range(samples)]
    return np.bincount(starts, minlength=n_states) / samples


def too_far(seen: Any, listed: Any, samples: int) -> bool:
    divergence = rel_entr(seen, listed) + rel_entr(1 - seen, np.maximum(1 - listed, 0))
    return bool(np.any(samples * divergence > SURPRISE))


def _state(observation: Any, n_states: int) -> int:
    if not 0 <= (state := int(observation)) < n_states:
        raise UserError(f"it gave the state {state}, but its states are 0 to {n_states - 1}.")
    return state


def _rounding_of(numbers: Floats) -> float:
    """Half of the last decimal, if all are written with a few. Tenths count as exact."""
    for decimals in range(1, 7):
        if np.allclose(numbers, numbers.round(decimals), FLOAT32, 0):
            return 0.5 * 10**-decimals if decimals > 1 else 0.0
    return 0.0


def _greedy(world: World, rewards: Floats | float, discount: float) -> list[int]:
    """In each state, the action that can be expected to earn the most of these rewards."""
    going_on, worth = discount * world.prob * ~world.terminal, np.zeros(world.n_states)
    at_once = (world.prob * rewards).sum(2)
    for _ in range(LOOKAHEAD):
        by_action = at_once + (going_on * worth[world.next]).sum(2)
        worth = by_action.max(1)
    return by_action.argmax(1).tolist()
