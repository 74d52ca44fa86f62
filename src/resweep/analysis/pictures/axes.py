"""An axis of numbers: its limits, its ticks, and whether it is logarithmic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from matplotlib.ticker import MaxNLocator


class Axis(NamedTuple):
    is_log: bool
    low: float | None
    high: float | None
    """Null for an end that the data decide."""

    def forward(self, value: pl.Expr) -> pl.Expr:
        """From a value to a length along the axis."""
        return value.log10() if self.is_log else value

    def back(self, length: pl.Expr) -> pl.Expr:
        return 10.0**length if self.is_log else length

    def shows(self, value: pl.Expr) -> pl.Expr:
        return value > 0 if self.is_log else pl.lit(True)

    def within(self, value: pl.Expr) -> pl.Expr:
        low = -np.inf if self.low is None else self.low
        return value.is_between(low, np.inf if self.high is None else self.high)

    def scale(self, ticks: int, margins: tuple[float, float], bare: float = 0) -> dict[str, Any]:
        """The arguments of a plotnine scale with at most so many `ticks`.

        The lowest `bare` share of it has none. What lies past a limit is cut off, not dropped.
        """

        def breaks(ends: Sequence[float]) -> list[float]:
            low, high = np.log10(ends) if self.is_log else ends
            low += bare * (high - low)
            return _powers(low, high, ticks) if self.is_log else _round(low, high, ticks)

        below, above = (m * (end is None) for m, end in zip(margins, self[1:], strict=True))
        return {
            "trans": "log10" if self.is_log else "identity",
            "limits": None if self.low is self.high is None else (self.low, self.high),
            "oob": lambda values, *_: values,
            "expand": (below, 0, above, 0),
            "breaks": breaks,
            "minor_breaks": [],
            "labels": _labels,
        }


def _round(low: float, high: float, most: int) -> list[float]:
    slack, ticks = 1e-9 * (high - low), []
    for bins in range(most, most + 4):  # more only if there would be a single tick
        found = MaxNLocator(bins, steps=[1, 2, 5, 10], min_n_ticks=1).tick_values(low, high)
        if len(ticks := [float(x) for x in found if low - slack <= x <= high + slack]) > 1:
            break
    return ticks


def _powers(low: float, high: float, most: int) -> list[float]:
    """From the logarithms of the ends. An axis that spans little gets ticks between powers."""
    decades = range(int(np.floor(low)), int(np.ceil(high)) + 1)
    for steps in (1,), (1, 3), (1, 2, 5):
        every = (step * 10.0**power for power in decades for step in steps)
        ticks = [tick for tick in every if low - 1e-9 <= np.log10(tick) <= high + 1e-9]
        if len(ticks) >= min(3, most):
            return ticks[:: -(-len(ticks) // (most + 1))]
    return [tick for tick in _round(10**low, 10**high, most) if tick > 0]


def _labels(ticks: Sequence[float]) -> list[str]:
    return [f"{tick + 0:,.10g}".replace("-", "\N{MINUS SIGN}") for tick in ticks]
