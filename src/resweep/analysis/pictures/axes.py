"""An axis of numbers: its limits, its ticks, and whether it is logarithmic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import plotnine as p9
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

        The lowest `bare` share of it has none. Its limits are for a `View` to set.
        """

        def breaks(ends: Sequence[float]) -> list[float]:
            low, high = np.log10(ends) if self.is_log else ends
            low += bare * (high - low)
            return _powers(low, high, ticks) if self.is_log else _round(low, high, ticks)

        below, above = (m * (end is None) for m, end in zip(margins, self[1:], strict=True))
        return {
            "trans": "log10" if self.is_log else "identity",
            "expand": (below, 0, above, 0),
            "breaks": breaks,
            "minor_breaks": [],
            "labels": _labels,
        }


def log_notes(x: Axis, y: Axis) -> list[str]:
    if x.is_log and y.is_log:
        return ["both axes are logarithmic"]
    return [f"the {name} axis is logarithmic" for name, axis in (("x", x), ("y", y)) if axis.is_log]


class View(p9.coord_cartesian):  # type: ignore[misc]
    """Each panel between the axes' limits. What lies past one is cut off, and not dropped.

    plotnine's own takes both ends of an axis or neither.
    """

    def __init__(self, x: Axis, y: Axis) -> None:
        super().__init__()
        self.axes = x, y

    def transform(self, data: Any, panel_params: Any, munch: bool = False) -> Any:
        """plotnine moves infinite values to the edge, which is slow to do for each line."""
        if "ymin" not in data and "y" in data and np.isfinite(data["y"].to_numpy()).all():
            return data
        return super().transform(data, panel_params, munch)

    def setup_panel_params(self, scale_x: Any, scale_y: Any) -> Any:
        ends = map(_ends, self.axes, (scale_x, scale_y), strict=True)
        return p9.coord_cartesian(*ends).setup_panel_params(scale_x, scale_y)


def _ends(axis: Axis, scale: Any) -> tuple[float, float] | None:
    if axis.low is None and axis.high is None:
        return None
    least, most = scale.inverse(scale.final_limits)
    low = least if axis.low is None else axis.low
    high = most if axis.high is None else axis.high
    if low < high:
        return low, high
    # All of this panel's data lie past the one limit.
    if axis.high is None:
        return low, low * 10 if axis.is_log else low + (abs(low) or 1)
    return high / 10 if axis.is_log else high - (abs(high) or 1), high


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
