"""A world that is read from a file of arrays."""

import math
from pathlib import Path
from zipfile import ZipFile

import numpy as np
from pydantic import Field, field_validator

from resweep.engine.records import Flags, Floats
from resweep.errors import UserError, note_once
from resweep.worlds.arrays import read_outcomes
from resweep.worlds.base import Env
from resweep.worlds.npz import SAVE, SavedArray, checksums, names_in, opened
from resweep.worlds.rounding import IN_A_FILE, sums_to_one
from resweep.worlds.view import View
from resweep.worlds.world import MAX_UNDISCOUNTED_HORIZON, World, commonest

DISCOUNT, UNDISCOUNTED_HORIZON = 0.95, 1000
NEGLIGIBLE = 1e-12
"""An episode ends once the discount has shrunk a reward to this share.

The best policy may change in the last steps, and what it gains by that must pass for rounding.
"""
NOTICEABLE = 1e-6
"""A note says so if the limit on the horizon cuts off a larger share than this."""
NAMES = {
    "P": ("p", "t", "transition", "transitions", "arr_0"),
    "R": ("r", "reward", "rewards", "arr_1"),
    "start": ("start", "initial_state_distrib"),
    "discount": ("discount", "gamma"),
}
"""What each array may be called, in any letter case."""


class TableFile(Env):
    """Arrays in an .npz, as pymdptoolbox holds them."""

    file: Path = Field(
        description="An .npz with P[action, state, next], and R[state, action], "
        "R[action, state, next] or R[state]."
    )
    absorbing_ends: bool = Field(
        True, description="An episode ends in a state where every action stays and pays 0."
    )

    _checksums: list[tuple[str, int, int]]

    @field_validator("file", mode="before")
    @classmethod
    def _given(cls, file: object) -> object:
        if file is None:
            raise ValueError(f"name the file that holds the arrays. Save it with {SAVE}")
        return file

    def model_post_init(self, context: object) -> None:
        with opened(self.file) as archive:
            self._checksums = checksums(archive)

    def identity(self) -> str:
        return f"{super().identity()}{self._checksums}"

    def build(self) -> World:
        with opened(self.file) as archive:
            if checksums(archive) != self._checksums:
                raise UserError("the arrays have changed since the command began. Run it again.")
            saved = self._arrays(archive)
            outcomes = read_outcomes(saved["P"], saved["R"])
            absorbing = outcomes.absorbing()
            start = self._start(saved.get("start"), absorbing)
            discount = self.discount or _discount(saved.get("discount"))
        n_states, n_actions, _ = outcomes.prob.shape
        if n_states == n_actions > 1:
            note_once(
                f"{self.file} has as many states as actions, so its shapes cannot confirm the "
                "order of the axes. It is read as P[action, state, next]"
                + (" and R[state, action]." if len(saved["R"].shape) == 2 else ".")
            )
        horizon = _horizon(discount)
        if not self.horizon and discount < 1 and (left := discount**horizon) > NOTICEABLE:
            note_once(
                f"episodes end after {horizon:,} steps, the most allowed, where the discount is "
                f"still {left:.2g}. So returns may differ from those of an endless horizon."
            )
        happens = outcomes.prob > 0
        return World(
            *outcomes,
            terminal=(absorbing & self.absorbing_ends)[outcomes.next] & happens,
            start=start,
            horizon=horizon,
            view=View.plain(n_states),
            action_names=tuple(map(str, range(n_actions))),
            discount=discount,
            idle_reward=commonest(outcomes.reward[happens & ~absorbing[:, None, None]]),
        )

    def _arrays(self, archive: ZipFile) -> dict[str, SavedArray]:
        names, found = names_in(archive), {}
        for role, spellings in NAMES.items():
            # In a file with P, an array T is more likely to be a time than a second P.
            first = next((each for each in spellings if each in map(str.lower, names)), None)
            matches = [name for name in names if name.lower() == first]
            if matches:
                found[role] = role if role in matches else matches[0]
        for role in (role for role in "PR" if role not in found):
            raise UserError(
                f"there is no array {role}, only {', '.join(names)}. Save them with {SAVE}."
            )
        if unread := [name for name in names if name not in found.values()]:
            note_once(f"{self.file} has arrays that are not read: {', '.join(unread)}.")
        return {role: SavedArray(archive, name) for role, name in found.items()}

    def _start(self, saved: SavedArray | None, absorbing: Flags) -> Floats:
        states = np.arange(len(absorbing))
        if saved is None:
            if absorbing[0] and not absorbing.all() and not self.starts:
                raise UserError(
                    "state 0, where episodes start by default, is never left and pays nothing. "
                    f"Set env.starts to anywhere, or to states such as [{absorbing.argmin()}]."
                )
            return 1.0 * (states == 0)
        if saved.size == 1 and (state := saved.whole().item()) in states:
            return 1.0 * (states == state)
        if saved.shape == states.shape:
            chances = saved.whole()
            if chances.min() >= 0 and sums_to_one(chances[None], IN_A_FILE, saved.dtype).all():
                return chances / chances.sum()
        raise UserError(
            f"{saved.name} must be one state from 0 to {states[-1]}, or {len(states):,} chances "
            "that sum to 1."
        )


def _discount(saved: SavedArray | None) -> float:
    if saved is None:
        return DISCOUNT
    if saved.size != 1 or not 0 < (discount := saved.whole().item()) <= 1:
        raise UserError(f"{saved.name} must be one number, above 0 and up to 1.")
    return discount


def _horizon(discount: float) -> int:
    if discount == 1:
        return UNDISCOUNTED_HORIZON
    return min(math.ceil(math.log(NEGLIGIBLE, discount)), MAX_UNDISCOUNTED_HORIZON)
