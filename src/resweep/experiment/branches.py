"""A phase's changes as a tree: they apply in order, and a timeline branches into its worlds."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import PurePath
from traceback import walk_tb
from typing import NamedTuple

import numpy as np
from pydantic.alias_generators import to_snake

from resweep.engine.records import Ints
from resweep.errors import UserError
from resweep.worlds.base import Change
from resweep.worlds.changes import NoChange, Reconfigure
from resweep.worlds.timelines import MAX_MOVES, Gradual, Timeline

_HALF = 0.5 + 1e-9  # halfway between two levels goes up, whatever the rounding


class Branch(NamedTuple):
    key: str
    """Where it stands in the config."""
    timeline: Timeline
    among: tuple[Changes, ...]

    @property
    def n_levels(self) -> int:
        """How many worlds it has, counting the mixtures between them."""
        return (len(self.among) - 1) * self.timeline.steps_between + 1

    def levels(self, length: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """The times at which it moves, from 0, and the level that each move takes it to."""
        timeline, name = self.timeline, f"{self.key}: {self.timeline.class_name()}.moves"
        with reported_at(self.key):
            moves = timeline.moves(length, rng) if length else ()
        try:
            if not isinstance(moves, np.ndarray):
                moves = list(islice(takewhile(lambda m: m[0] <= length, moves), MAX_MOVES + 1))
            times, places = np.concatenate(
                [[(0, 0)], moves if len(moves) else [(0, 0)]], dtype=float
            ).T
        except (TypeError, ValueError, IndexError) as error:
            if _in_moves(error):
                raise
            raise UserError(f"{name} must give pairs of numbers: a time and a place.") from None
        if len(times) > MAX_MOVES + 1:
            raise UserError(
                f"{name} gives over {MAX_MOVES:,} moves in one phase, which is the limit. "
                "Shorten the phase."
            )
        if not (np.all(times[1:] >= times[:-1]) and np.all(times == np.floor(times))):
            raise UserError(f"{name} must give whole times from 0 upward, in order.")
        levels = np.floor(places * timeline.steps_between + _HALF)
        wrong = ~((levels >= 0) & (levels < self.n_levels)) | timeline.is_sudden & (
            levels != places
        )
        if wrong.any():
            raise UserError(
                f"{name} gives the place {places[wrong][0]:g} at t = {times[wrong][0]:.0f}; "
                f"the places are 0 to {len(self.among) - 1}."
            )
        # A jump that no step would meet is left out. The last checkpoint may still see a drift.
        met = times.searchsorted(
            max(length, 1), "right" if isinstance(timeline, Gradual) else "left"
        )
        return times[:met].astype(np.int64), levels[:met].astype(np.int64)


Changes = tuple[Change | Branch, ...]


@contextmanager
def reported_at(key: str) -> Iterator[None]:
    """A change's messages call its keys `change.x`. This gives them their place in the config."""
    try:
        yield
    except UserError as error:
        if key in str(error):  # a change further in has been named
            raise
        text, count = re.subn(r"\bchange(?=\.\w)", key, str(error))
        raise UserError(text if count else f"{key}: {text}") from None


def _in_moves(error: BaseException) -> bool:
    """Whether the user's own method raised it."""
    return any(frame.f_code.co_name == "moves" for frame, _ in walk_tb(error.__traceback__))


def walk(changes: Changes) -> Iterator[Change | Branch]:
    for change in changes:
        yield change
        for inner in change.among if isinstance(change, Branch) else ():
            yield from walk(inner)


def with_each(changes: Changes, remake: Callable[[Change], Change]) -> Changes:
    return tuple(
        each._replace(among=tuple(with_each(inner, remake) for inner in each.among))
        if isinstance(each, Branch)
        else remake(each)
        for each in changes
    )


def in_words(changes: Changes) -> str:
    """Each change's name, with its options."""
    parts = []
    for change in changes:
        if not isinstance(change, NoChange):
            part = change.timeline if isinstance(change, Branch) else change
            options = part.model_dump(exclude_none=True, exclude={"among", "to"})
            if isinstance(part, Reconfigure):
                options = part.env
            parts.append(" ".join([to_snake(part.class_name()), *_short(options)]))
    return ", ".join(parts) or "the original world"


def _short(options: dict[str, object]) -> Iterator[str]:
    """A file goes by its name. Maps and other long values are left out."""
    for key, value in options.items():
        text = str(value)
        if key != "map" and PurePath(text).is_absolute():
            yield f"{key}={PurePath(text).name}"
        elif key != "map" and len(text) < 40:
            yield f"{key}={text}"
