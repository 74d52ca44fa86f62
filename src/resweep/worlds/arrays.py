"""From arrays as pymdptoolbox holds them to a world's outcomes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from resweep.engine.records import Flags, Floats, Ints
from resweep.errors import UserError
from resweep.worlds.npz import SavedArray
from resweep.worlds.rounding import IN_A_FILE, sums_to_one
from resweep.worlds.world import MAX_OUTCOMES, MAX_REWARD, check_size

MAX_ENTRIES = 2_000_000_000
"""The most that P may have, counting its zeros. Reading more would take minutes."""
_SPECK = 1e-12
"""A chance of 0 that was computed as 1 less the others may be this far below 0."""


class Outcomes(NamedTuple):
    """Indexed [state, action, slot], as in a `World`."""

    prob: Floats
    next: NDArray[np.int32]
    reward: Floats

    def absorbing(self) -> Flags:
        """By state: whether every action stays there and pays nothing."""
        stays = self.next == np.arange(len(self.next))[:, None, None]
        return np.asarray(((stays & (self.reward == 0)) | (self.prob == 0)).all(axis=(1, 2)))


def read_outcomes(p: SavedArray, r: SavedArray) -> Outcomes:
    _check_shapes(p, r)
    n_actions, n_states, _ = p.shape
    indices, chances, widths = _nonzero(p)
    used = np.arange(widths.max(initial=1)) < widths[..., None]

    def by_slot(values: NDArray[np.generic]) -> np.ndarray:
        spread = np.zeros((n_states, n_actions, used.shape[2]), values.dtype)
        spread.swapaxes(0, 1)[used] = values
        return spread

    prob, after = by_slot(chances), by_slot((indices % n_states).astype(np.int32))
    del chances
    _check_sums(p, prob, after)
    prob /= prob.sum(axis=2, keepdims=True)
    return Outcomes(prob, after, by_slot(_rewards(r, indices, p.shape)))


def _check_shapes(p: SavedArray, r: SavedArray) -> None:
    if len(p.shape) != 3 or p.shape[1] != p.shape[2]:
        raise UserError(
            f"{p.name} has shape {p.shape}, but must be P[action, state, next].{_remedy(p, 'P')}"
        )
    n_actions, n_states, _ = p.shape
    check_size(n_states, n_actions, 1, f"{p.name}, of shape {p.shape},")
    if p.size > MAX_ENTRIES:
        raise UserError(
            f"{p.name} has {p.size:,} entries; the limit is {MAX_ENTRIES:,}. For a larger world, "
            "list its outcomes in Python, with World.from_outcomes."
        )
    if r.shape not in ((n_states, n_actions), p.shape, (n_states,)):
        is_turned = r.shape == (n_actions, n_states)
        remedy = " If it is R[action, state], save R.T." if is_turned else _remedy(r, "R")
        raise UserError(
            f"{r.name} has shape {r.shape}. As {p.name} has shape {p.shape}, it must be "
            f"R[state, action] of shape {n_states, n_actions}, R[action, state, next] of shape "
            f"{p.shape}, or R[state] of shape {(n_states,)}.{remedy}"
        )


def _remedy(array: SavedArray, name: str) -> str:
    """Advice for an array whose axes seem to be in the order that another tool uses."""
    match array.shape:
        case (first, second, third) if first == third != second:
            return f" If it is {name}[state, action, next], save {name}.transpose(1, 0, 2)."
        case (first, second, third) if first == second != third:
            return f" If it is {name}[state, next, action], save {name}.transpose(2, 0, 1)."
        case (_, 1) | (1, _) if name == "R":
            return " If it is R[state], save R.ravel()."
        case (first, second) if first == second and name == "P":
            return " If there is only one action, save P[None]."
    return ""


def _nonzero(p: SavedArray) -> tuple[Ints, Floats, Ints]:
    """The flat indices of the chances, in order; the chances; and how many each row has."""
    widths, found = np.zeros(p.shape[0] * p.shape[1], np.int64), []
    for indices, chances in p.nonzero():
        if (wrong := ~(np.isfinite(chances) & (chances > -_SPECK))).any():
            entry = _entry(p, int(indices[wrong][0]))
            raise UserError(f"{entry} is {chances[wrong][0]:g}. A chance must be from 0 to 1.")
        found.append((indices[chances > 0], chances[chances > 0]))
        widths += np.bincount(found[-1][0] // p.shape[2], minlength=len(widths))
        if widths.max() * len(widths) > MAX_OUTCOMES:
            action, state = divmod(int(widths.argmax()), p.shape[1])
            raise UserError(
                f"the row {p.name}[{action}, {state}] leads to {widths.max():,} states or more. "
                f"All {len(widths):,} rows get as much room as the longest, which would pass the "
                f"limit of {MAX_OUTCOMES:,} outcomes. Set the smallest chances to 0."
            )
    indices, chances = (np.concatenate(parts) for parts in zip(*found, strict=True))
    found.clear()
    order = np.argsort(indices, kind="stable")
    return indices[order], chances[order], widths.reshape(p.shape[:2])


def _check_sums(p: SavedArray, prob: Floats, after: NDArray[np.int32]) -> None:
    wrong = np.argwhere(~sums_to_one(prob, IN_A_FILE, p.dtype).T)
    if not len(wrong):
        return
    (action, state), (n_actions, n_states, _) = wrong[0], p.shape
    total = prob[state, action].sum()
    columns = [
        np.bincount(after[:, each].ravel(), prob[:, each].ravel(), n_states)
        for each in range(n_actions)
    ]
    if np.allclose(columns, 1):
        remedy = "Its columns do: if it is P[action, next, state], save P.transpose(0, 2, 1)."
    elif total == 0:
        remedy = (
            "Every action needs an outcome in every state. For a state that ends the episode, "
            "let every action stay there and pay 0."
        )
    else:
        remedy = "Correct it or, to scale every row, save P / P.sum(axis=2, keepdims=True)."
    others = f" {len(wrong):,} rows are wrong in all." if len(wrong) > 1 else ""
    raise UserError(
        f"the row {p.name}[{action}, {state}] (action {action}, state {state}) sums to "
        f"{total:.6g}, but must sum to 1. {remedy}{others}"
    )


def _rewards(r: SavedArray, indices: Ints, shape: tuple[int, ...]) -> Floats:
    """The rewards of the outcomes at these flat indices of P."""
    if len(r.shape) < 3:
        action, state = np.divmod(indices // shape[2], shape[1])
        indices = state if len(r.shape) == 1 else state * shape[0] + action
    rewards = r.at(indices) if len(r.shape) == 3 else r.whole().ravel()[indices]
    if (wrong := ~(abs(rewards) < MAX_REWARD)).any():
        raise UserError(
            f"{_entry(r, int(indices[wrong][0]))} is {rewards[wrong][0]:g}. A reward must be a "
            f"number, of a size under {MAX_REWARD:g}. To forbid an action, give it a finite cost."
        )
    return rewards


def _entry(array: SavedArray, index: int) -> str:
    return f"{array.name}{[int(each) for each in np.unravel_index(index, array.shape)]}"
