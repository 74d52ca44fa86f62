"""A world is a table of outcomes."""

import hashlib
from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resweep.engine.records import Flags, Floats
from resweep.engine.table import OUTCOME, PART, Table, starts_from
from resweep.engine.tables import weighted_mean
from resweep.errors import UserError
from resweep.worlds.view import GOAL_SYMBOLS, View

MAX_STATES = 2_000_000
MAX_ACTIONS = 256
MAX_OUTCOMES = 40_000_000
MAX_UNDISCOUNTED_HORIZON = 1_000_000
MAX_REWARD = 1e30
_ARRAYS = ("prob", "next", "reward", "terminal")

Outcome = tuple[float, int, float, bool]
"""Probability, next state, reward, and whether the episode terminates: Gymnasium's order."""


def check_size(n_states: int, n_actions: int, width: int, name: str = "the world") -> None:
    """Refuse a world that is too large. Call it before building one."""
    for what, size, limit in (
        ("states", n_states, MAX_STATES),
        ("actions", n_actions, MAX_ACTIONS),
        ("outcomes", n_states * n_actions * width, MAX_OUTCOMES),
    ):
        if size < 1:
            raise UserError(f"{name} has 0 {what}, and needs at least one.")
        if size > limit:
            shown = f"{size:,}" if size < 10**15 else f"about 10^{len(str(size)) - 1}"
            raise UserError(f"{name} has {shown} {what}; the limit is {limit:,}. Make it smaller.")


def commonest(rewards: Floats) -> float:
    """What a failed action pays, where a table does not say. Ties go to the lowest."""
    values, counts = np.unique(rewards, return_counts=True)
    return float(values[counts.argmax()]) if len(values) else 0.0


def _in_order(items: Any) -> Sequence[Any]:
    """Gymnasium's tables are dicts, numbered from 0."""
    if isinstance(items, Mapping) and set(items) != set(range(len(items))):
        raise UserError("a table's states and actions must be numbered from 0, with no gaps.")
    return [items[place] for place in range(len(items))]


@dataclass(frozen=True, eq=False)
class World:
    """The four outcome arrays are indexed [state, action, slot]; spare slots have probability 0."""

    prob: Floats
    next: NDArray[np.integer[Any]]
    reward: Floats
    terminal: Flags
    start: Floats
    """By state: the chance that a training episode starts there."""
    horizon: int
    view: View
    action_names: tuple[str, ...]
    discount: float = 1.0
    """The discount of evaluation. Agents have their own."""
    eval_start: Floats | None = None
    idle_reward: float = 0.0
    """What a failed or disabled action pays."""
    reward_noise: float = 0.0
    """The standard deviation of the Gaussian noise on each reward."""

    @classmethod
    def from_outcomes(
        cls,
        outcomes: Sequence[Sequence[Sequence[Outcome]]] | Mapping[int, Any],
        start: int | Sequence[float] | Floats,
        horizon: int,
        **rest: Any,
    ) -> World:
        """Build a world from `outcomes[state][action]`, and a start state or distribution."""
        outcomes = [_in_order(row) for row in _in_order(outcomes)]
        n_states, n_actions = len(outcomes), len(outcomes[0]) if outcomes else 0
        width = max((len(pair) for row in outcomes for pair in row), default=1)
        check_size(n_states, n_actions, width)
        table = np.zeros((n_states, n_actions, width, 4))
        for state, row in enumerate(outcomes):
            if len(row) != n_actions or not all(len(pair) for pair in row):
                raise UserError(f"state {state} needs outcomes for each of {n_actions} actions.")
            for action, pair in enumerate(row):
                if not all(isinstance(each, Sized) and len(each) == 4 for each in pair):
                    raise UserError(
                        f"state {state}, action {action} must list outcomes as "
                        "(probability, next state, reward, terminated)."
                    )
                table[state, action, : len(pair)] = pair
        prob, after, reward, terminal = np.moveaxis(table, -1, 0).copy()
        if np.any(after != np.floor(after)):
            raise UserError("a next state is not a whole number.")
        weights = np.arange(n_states) == start if np.ndim(start) == 0 else start
        names = tuple(map(str, range(n_actions)))
        rest = {"view": View.plain(n_states), "action_names": names, **rest}
        arrays = prob, after.astype(np.int64), reward, terminal != 0
        return cls(*arrays, np.asarray(weights, float), horizon, **rest)

    @property
    def n_states(self) -> int:
        return self.prob.shape[0]

    @property
    def n_actions(self) -> int:
        return self.prob.shape[1]

    @property
    def stochastic(self) -> bool:
        """Whether any pair has two different outcomes."""
        likeliest = self.prob.argmax(axis=2, keepdims=True)
        return self.reward_noise > 0 or any(
            np.any((array != np.take_along_axis(array, likeliest, 2)) & (self.prob > 0))
            for array in (self.next, self.reward, self.terminal)
        )

    def replace(self, **fields: Any) -> World:
        """A copy with other values for these fields. Worlds are never altered in place."""
        return replace(self, **fields)

    def idle(self) -> dict[str, NDArray[Any]]:
        """The arrays of one slot in which every action does nothing."""
        shape = (self.n_states, self.n_actions, 1)
        states = np.arange(self.n_states, dtype=self.next.dtype)
        return {
            "prob": np.ones(shape),
            "next": np.broadcast_to(states[:, None, None], shape),
            "reward": np.full(shape, self.idle_reward),
            "terminal": np.zeros(shape, np.bool_),
        }

    def failing(self, chance: float) -> World:
        """This world, except that any action may do nothing. Failure takes the last slot."""
        check_size(self.n_states, self.n_actions, self.prob.shape[2] + 1)
        both = {k: np.concatenate([getattr(self, k), v], axis=2) for k, v in self.idle().items()}
        both["prob"][..., :-1] *= 1 - chance
        both["prob"][..., -1] = chance
        return self.replace(**both)

    def erring(self, chance: float) -> World:
        """This world, except that any action may be replaced by a uniformly random one."""
        n_states, n_actions, width = self.prob.shape
        check_size(n_states, n_actions, n_actions * width, "with env.random_action, the world")
        shape = n_states, n_actions, n_actions * width
        every = {
            field: np.broadcast_to(getattr(self, field).reshape(n_states, 1, -1), shape)
            for field in _ARRAYS
        }
        taken = chance / n_actions + (1 - chance) * np.eye(n_actions)
        return self.replace(**every | {"prob": every["prob"] * taken.repeat(width, axis=1)})

    @staticmethod
    def mixed(worlds: Sequence[World], weights: Sequence[float]) -> World:
        """The world whose steps are drawn from these. It looks like the likeliest of them."""
        if len(worlds) == 1:
            return worlds[0]
        scaled = [w.replace(prob=w.prob * each) for w, each in zip(worlds, weights, strict=True)]
        return worlds[int(np.argmax(weights))].replace(
            **{k: np.concatenate([getattr(w, k) for w in scaled], axis=2) for k in _ARRAYS},
            start=np.dot(weights, [w.start for w in worlds]),
            eval_start=np.dot(weights, [w.evaluated_from for w in worlds]),
            horizon=round(weighted_mean([w.horizon for w in worlds], weights)),
            discount=weighted_mean([w.discount for w in worlds], weights),
            reward_noise=weighted_mean([w.reward_noise**2 for w in worlds], weights) ** 0.5,
        )

    def checked(self) -> World:
        """Hold the world to its contract, which compiled code relies on, and make it read-only."""
        arrays = (self.prob, self.next, self.reward, self.terminal)
        if np.ndim(self.prob) != 3 or any(np.shape(each) != self.prob.shape for each in arrays):
            raise UserError(
                "prob, next, reward and terminal need one shape: [state, action, slot]."
            )
        check_size(*self.prob.shape)
        if self.next.dtype.kind not in "iu":
            raise UserError("the next states must be an array of whole numbers.")
        faults = {
            "has probabilities that do not sum to 1": ~(abs(self.prob.sum(2) - 1) < 1e-6),
            "has a negative probability": (self.prob < 0).any(2),
            "has a reward that is not a number under 1e30": ~(abs(self.reward) < MAX_REWARD).all(2),
            f"leads to a state outside 0 to {self.n_states - 1}": (
                (self.next < 0) | (self.next >= self.n_states)
            ).any(2),
        }
        for fault, where in faults.items():
            if where.any():
                raise UserError("state {}, action {} ".format(*np.argwhere(where)[0]) + f"{fault}.")
        for start in (self.start, self.evaluated_from):
            if (
                start.shape != (self.n_states,)
                or start.min() < 0
                or not abs(start.sum() - 1) < 1e-6
            ):
                raise UserError(
                    "the start must be a state, or a chance for each state, summing to 1."
                )
        if (self.horizon or 0) < 1 or not 0 < self.discount <= 1:
            raise UserError("the horizon must be at least 1, and the discount in (0, 1].")
        if not 0 <= self.reward_noise < MAX_REWARD:
            raise UserError("the reward noise must be 0 or more, and under 1e30.")
        if self.discount > 0.999 and self.horizon > MAX_UNDISCOUNTED_HORIZON:
            raise UserError(
                f"the horizon is {self.horizon:,} steps; with a discount above 0.999 the limit is "
                f"{MAX_UNDISCOUNTED_HORIZON:,}. Set a lower env.horizon or env.discount."
            )
        if len(self.action_names) != self.n_actions:
            raise UserError(f"action_names must have one name for each action: {self.n_actions}.")
        for array in (*arrays, self.start):
            array.flags.writeable = False
        return self

    @property
    def evaluated_from(self) -> Floats:
        return self.start if self.eval_start is None else self.eval_start

    @property
    def goals(self) -> str:
        """The symbols of the goals that an episode can end at, as its view draws them."""
        codes = np.unique(self._goal_codes(self.next[self.terminal & (self.prob > 0)]))
        return "".join(map(chr, codes[codes > 0]))

    def _goal_codes(self, states: NDArray[Any]) -> NDArray[np.uint8]:
        """The character code of the goal on each state's cell, or 0."""
        if not self.view.is_grid_of(self.n_states):
            return np.zeros(len(states), np.uint8)
        drawn = np.frombuffer("".join(self.view.tiles).encode("ascii", "replace"), np.uint8)
        codes = drawn.take(states, mode="clip")
        return np.where(np.isin(codes, list(GOAL_SYMBOLS.encode())), codes, 0).astype(np.uint8)

    def table(self) -> Table:
        """The form that the engine reads."""
        order = np.argsort(-self.prob, axis=2, kind="stable")
        outcomes = np.zeros(self.prob.shape, OUTCOME)
        for field in _ARRAYS:
            outcomes[field] = np.take_along_axis(getattr(self, field), order, 2)
        outcomes["last"][..., :-1] = outcomes["prob"][..., 1:] == 0
        outcomes["last"][..., -1] = True
        ends = outcomes["terminal"]
        outcomes["goal"][ends] = self._goal_codes(outcomes["next"][ends])
        return Table(
            outcomes.reshape(-1),
            np.array([(0, self.prob.shape[2], 1.0, self.reward_noise, False)], PART),
            np.zeros(0),
            self.n_states,
            self.n_actions,
            int(self.horizon),
            float(self.discount),
            float(abs(self.reward).max()),
            starts_from(self.start),
            starts_from(self.evaluated_from),
        )

    def digest(self, *, rounded: bool = False) -> str:
        """A digest of all that decides what happens in this world.

        A `rounded` one ignores the last bits of its numbers, in which machines may differ.
        """
        numbers = self.prob.shape, self.horizon, self.discount, self.reward_noise
        hashed = hashlib.sha256(repr(numbers).encode())
        arrays = self.prob, self.next, self.reward, self.terminal, self.start, self.evaluated_from
        for array in arrays:
            hashed.update(np.ascontiguousarray(array, np.float32 if rounded else None).data)
        return hashed.hexdigest()
