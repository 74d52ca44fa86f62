"""Changes that go on through a phase: jumps between worlds, drift, and wandering rewards."""

from collections.abc import Iterable
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from resweep.engine.records import Floats, Ints
from resweep.errors import UserError
from resweep.worlds.base import Alteration

MAX_MOVES = 2_000_000
"""The most times that the world may change in one phase of one run."""
MAX_LEVELS = 10_000
MAX_AMONG = 1000
LONGEST = 10**12

Moves = Iterable[tuple[int, float]] | Floats
"""Pairs of a time and a place, in order of time."""


class Timeline(Alteration):
    """A change that moves among worlds. Subclass `Jumps` or `Gradual`, and write `moves`."""

    is_sudden: ClassVar[bool] = False
    """Whether its moves are changes that agents are told of, and that alarms are held against."""

    @property
    def has_chance(self) -> bool:
        """Whether runs may differ in their moves."""
        return True

    @property
    def steps_between(self) -> int:
        """How many levels lead from each of its worlds to the next."""
        return 1

    def changes(self) -> dict[str, Any]:
        """The configs of the changes that make its worlds, by their keys. None is no change."""
        return {"": None}

    def moves(self, length: int, rng: np.random.Generator) -> Moves:
        """Each `(t, place)` says where it is once `t` episodes or steps of the phase are over.

        It starts at place 0. Moves after `length` are not read.
        """
        raise NotImplementedError(f"{type(self).__name__} needs a `moves` method")


class Jumps(Timeline):
    """Its places are those in `among`, counted from 0."""

    among: list[Any] = Field(
        description="Changes to the original world, each written as a phase's is."
    )

    is_sudden = True

    @field_validator("among")
    @classmethod
    def _lists_some(cls, among: list[Any]) -> list[Any]:
        if not 0 < len(among) <= MAX_AMONG:
            raise ValueError(f"list 1 to {MAX_AMONG:,} changes, not {len(among):,}")
        return among

    def changes(self) -> dict[str, Any]:
        return {f"among.{place}": change for place, change in enumerate(self.among)}


class Gradual(Timeline):
    """Its place is the weight of the changed world, from 0 to 1."""

    to: Any = Field(description="The change to move toward, written as a phase's is.")
    levels: int = Field(100, ge=1, le=MAX_LEVELS, description="The weight moves in so many steps.")

    @property
    def steps_between(self) -> int:
        return self.levels

    def changes(self) -> dict[str, Any]:
        return {"": None, "to": self.to}


class Switch(Jumps):
    """The world jumps between several, starting with the first."""

    every: int | None = Field(ge=1, le=LONGEST, description="Episodes or steps between jumps.")
    hazard: float | None = Field(ge=0, le=1, description="Or the chance of a jump after each.")
    order: Literal["cycle", "random"] = Field(description="To the next world, or to any other.")

    @model_validator(mode="after")
    def _has_one_clock(self) -> Self:
        if (self.every is None) == (self.hazard is None):
            both = "not both" if self.every else "to say when it jumps"
            raise ValueError(f"give change.every or change.hazard, {both}")
        return self

    @property
    def has_chance(self) -> bool:
        return self.hazard is not None or self.order == "random"

    def moves(self, length: int, rng: np.random.Generator) -> Moves:
        n = len(self.among)
        leaps = np.random.default_rng(rng.integers(2**63)) if self.order == "random" else None
        times = _regular(self.every, length) if self.every else _by_chance(self.hazard, length, rng)
        strides = leaps.integers(1, max(n, 2), len(times)) if leaps else np.ones(len(times), int)
        return np.column_stack([times, strides.cumsum() % n])


class Drift(Gradual):
    """Each step is drawn from the changed world with a chance that moves."""

    shape: Literal["linear", "sine", "walk"] = Field(
        description="From 0 to 1 over the phase; there and back; or a level up or down at random."
    )
    period: int | None = Field(
        ge=2, le=LONGEST, description="With sine: the length of a cycle; null for the phase's."
    )
    every: int | None = Field(
        ge=1,
        le=LONGEST,
        description="With walk: the time between moves; null for the phase over levels squared.",
    )

    @model_validator(mode="after")
    def _uses_its_keys(self) -> Self:
        for key, shape in ("period", "sine"), ("every", "walk"):
            if getattr(self, key) and self.shape != shape:
                raise ValueError(f"change.{key} does nothing without change.shape={shape}")
        return self

    @property
    def has_chance(self) -> bool:
        return self.shape == "walk"

    def moves(self, length: int, rng: np.random.Generator) -> Moves:
        halfway = (np.arange(self.levels) + 0.5) / self.levels  # where the nearest level changes
        if self.shape == "linear":
            times = np.unique(np.ceil(halfway * length))
            return np.column_stack([times, times / length])
        if self.shape == "sine":
            period = self.period or length
            rising = np.arccos(1 - 2 * halfway) / (2 * np.pi) * period
            cycle = np.unique([np.ceil(rising), np.floor(period - rising) + 1])
            check_moves(len(cycle) * length / period, "Raise change.period, lower change.levels")
            times = (np.arange(0, length, period)[:, None] + cycle).ravel()
            return np.column_stack([times, (1 - np.cos(2 * np.pi * times / period)) / 2])
        times = _regular(self.every or max(length // self.levels**2, 1), length)
        walk = np.where(rng.random(len(times)) < 0.5, -1, 1).cumsum()
        reflected = self.levels - abs(walk % (2 * self.levels) - self.levels)
        return np.column_stack([times, reflected / self.levels])


class Wander(Timeline):
    """Every pair's mean reward takes a random walk of its own."""

    every: int = Field(ge=1, le=LONGEST, description="Episodes or steps between its steps.")
    size: float = Field(ge=0, le=1e12, description="The standard deviation of each step.")

    def moves(self, length: int, rng: np.random.Generator) -> Moves:
        times = _regular(self.every, length)
        return np.column_stack([times, np.zeros(len(times))])


def check_moves(count: float, remedy: str) -> None:
    if count > MAX_MOVES:
        raise UserError(
            f"the world would change {count:,.0f} times in one phase; the limit is {MAX_MOVES:,}. "
            f"{remedy}, or shorten the phase."
        )


def _regular(every: int, length: int) -> Ints:
    check_moves(length // every, "Raise change.every")
    return np.arange(every, length, every)


def _by_chance(hazard: float | None, length: int, rng: np.random.Generator) -> Ints:
    """The times of jumps that come by chance. A longer phase begins with the same times."""
    times = np.zeros(1, np.int64)
    if hazard:
        check_moves(hazard * length, "Lower change.hazard")
        while times[-1] < length:
            gaps = np.minimum(rng.geometric(hazard, int(1.1 * hazard * length) + 8), length)
            times = np.concatenate([times, times[-1] + gaps.cumsum()])
    return times[1 : np.searchsorted(times, length)]
