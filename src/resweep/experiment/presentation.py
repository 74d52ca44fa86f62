"""The options of figures and tables."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
lazy from matplotlib.colors import to_hex

from resweep.experiment.quantities import QUANTITIES, Quantity, Text, is_goal
from resweep.options import Options
from resweep.worlds.timelines import LONGEST

FILE_NAME = re.compile(r"[a-z0-9_]{1,60}")
"""What a user's name for something must look like, if a file is named after it."""


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _colour(given: Any) -> Any:
    """A place in the palette stays as it is."""
    if given is None:
        raise ValueError('a colour is missing. In YAML, put one such as "#0072B2" in quotes')
    if isinstance(given, int) or (isinstance(given, str) and given.isdecimal()):
        return int(given)
    try:
        return to_hex(given).upper()
    except ValueError:
        raise ValueError(
            f'{given} is no colour. Give one such as "#0072B2" or teal, or a place in the palette'
        ) from None


def _is_usual_curve(y: Any) -> bool:
    return isinstance(y, str) and (y in QUANTITIES or is_goal(y)) and y != "backups"


def _rising(limits: list[float | None]) -> list[float | None]:
    if len(limits) != 2 or (None not in limits and limits[0] >= limits[1]):  # type: ignore[operator]
        raise ValueError("give [lowest, highest], with null for an end that is to be chosen")
    return limits


Only = dict[str, Annotated[list[Text | None], BeforeValidator(_listed)]]
Colour = Annotated[int | str, BeforeValidator(_colour)]
Limits = Annotated[list[float | None], AfterValidator(_rising)]
Line = Literal["solid", "dashed", "dashdot", "longdash", "dotted"]

_OF_Y = ("y_label", "y_limits", "y_log", "caption")
_OF_X = ("x_label", "x_limits", "x_log")


class Figure(Options):
    title: Text | None = Field(description="Shown above the figure and the report.")
    y: Quantity = Field(
        description=f"What to draw: {', '.join(QUANTITIES)}, a logged name or a measure."
    )
    x: str | None = Field(description="With a measure as y: the swept key along the x axis.")
    since: int | None = Field(description="The first episode or step drawn; null chooses.")
    worlds: Literal["none", "above", "only"] = Field(
        description="Picture the first cell's phases above the curves, or each env and no curves."
    )
    aligned: bool = Field(False, description="Draw against the time since a change, averaged.")
    window: int | None = Field(
        None, ge=1, le=LONGEST, description="Smooth over so many episodes or steps; null chooses."
    )
    also: list[Literal["online_regret", "aligned"]] | None = Field(
        None, description="Further figures for the folder; null for those that say something."
    )
    only: Only = Field({}, description="The cells to draw, such as {agent: [psrl, ucrl2]}.")
    width: float | None = Field(None, ge=1.5, le=24, description="In inches; null chooses.")
    height: float | None = Field(None, ge=1, le=24, description="In inches; null chooses.")
    columns: int | None = Field(None, ge=1, le=24, description="Panels in a row; null chooses.")
    font_size: float | None = Field(
        None, ge=4, le=32, description="Of all text, in points; null for 7 to 9."
    )
    font: Literal["sans", "serif"] = Field("sans", description="The serif one goes with Times.")
    colours: dict[str, Colour] = Field(description="By agent: a colour, or a place in the palette.")
    lines: dict[str, Line] = Field(
        {}, description="By agent: solid, dashed, dashdot, longdash or dotted."
    )
    x_label: Text | None = Field(None, description="What the x axis is called; null chooses.")
    y_label: Text | None = Field(None, description="What the y axis is called; null chooses.")
    x_limits: Limits = Field([None, None], description="The ends of the x axis; null chooses one.")
    y_limits: Limits = Field([None, None], description="The ends of the y axis; null chooses one.")
    x_log: bool = Field(False, description="Make the x axis logarithmic.")
    y_log: bool = Field(False, description="Make the y axis logarithmic.")
    caption: Text | None = Field(
        None, description="With one, the notes move from the picture to a LaTeX file beside it."
    )

    def changed(self, keys: Mapping[str, Any], prefix: str = "figure") -> Figure:
        """With some keys replaced. What describes an axis does not pass to another quantity."""
        own = self.model_dump()
        differing = {key for key, value in keys.items() if own.get(key) != value}
        # A measure is drawn against a swept key, and a curve against time.
        swaps_x = _is_usual_curve(self.y) != _is_usual_curve(keys.get("y", self.y))
        stale = [
            *_OF_Y * bool(differing & {"y", "aligned"}),
            *_OF_X * bool(differing & {"x", "aligned"} or swaps_x),
        ]
        merged = {
            key: own[key] | keys[key]
            for key in ("colours", "lines")
            if isinstance(keys.get(key), dict)
        }
        kept = {key: value for key, value in own.items() if key not in stale}
        return Figure.parse(kept | dict(keys) | merged, prefix)

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if self.aligned and self.y == "reward":
            raise ValueError("reward cannot be aligned on the changes; online_regret can")
        for axis, is_log, limits in (
            ("x", self.x_log, self.x_limits),
            ("y", self.y_log, self.y_limits),
        ):
            if is_log and any(end is not None and end <= 0 for end in limits):
                raise ValueError(f"with {axis}_log, {axis}_limits must be above 0")
        return self


class Table(Options):
    measures: Annotated[list[Quantity], BeforeValidator(_listed)] = Field(
        [], description="Those of table.tex, which has a row for each agent."
    )
    only: Only = Field({}, description="Its cells, as for a figure.")
    decimals: int | None = Field(None, ge=0, le=12, description="Null chooses for each column.")
    intervals: bool = Field(True, description="False leaves the means bare.")
    caption: Text | None = Field(None, description="With one, a LaTeX table is a whole float.")
