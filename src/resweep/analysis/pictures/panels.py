"""Curves laid out in panels: what the figure and the report both draw."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import polars as pl
from polars import col

from resweep.analysis.measures.aligned import aligned_curves
from resweep.analysis.measures.curves import (
    Curve,
    curves_of,
    mean_curves,
    restarted,
    shown_phases,
    shows_training_before,
    windowed_curves,
)
from resweep.analysis.measures.phases import PHASE, phases_in, with_phases
from resweep.analysis.names import Names
from resweep.analysis.pictures import strips
from resweep.analysis.pictures.styles import Style, styled_roles
from resweep.errors import UserError
from resweep.experiment.manifest import CellEntry, Manifest
from resweep.experiment.matching import is_among
from resweep.experiment.presentation import Figure
from resweep.experiment.quantities import TUNED_FOR
from resweep.experiment.rows import Frames

MAX_PANELS = 24
"""In a figure. The report draws every setting."""
MAX_POINTS = 1000
"""On one line."""
POINTS_IN_ALL = 200_000
"""For the figure's lines together, and again for the others. Many lines get fewer points each."""
MAX_MARKS = 8
"""With more phases, none is marked, and one line runs through them all."""
MAX_STRIPS = 100
MAX_STAYS = 24
"""A curve through more stays than this is a blur, and is averaged over windows instead."""
FEWEST_BINS, BINS = 10, 40
"""About how many points a windowed or an aligned curve has."""
FURTHER: dict[str, dict[str, Any]] = {
    "online_regret": {"y": "online_regret", "aligned": False, "window": None},
    "aligned": {"y": "auto", "aligned": True},
}
"""The figures that a folder may have besides its curves, as changes to `figure`'s keys."""


class NothingToDrawError(UserError):
    @classmethod
    def for_lack_of_room(cls, panels: int, width: float, height: float) -> Self:
        return cls(
            f"a figure of {width:g} by {height:.3g} inches has no room for {panels} panel(s) and "
            "their text. Raise figure.width or height, lower font_size, or pick cells with only."
        )


class Panels(NamedTuple):
    points: pl.DataFrame
    """setting, competitor, series, cell, part, start, marked, x, mean, low, high, optimal.

    A line runs through one `part` of a cell. If it is `marked`, a change is at its `start`.
    """
    styles: dict[str, Style]
    """By series: a competitor or, when there are more than colours, an agent."""
    x_name: str
    y_name: str
    strips: pl.DataFrame
    """setting, cell, run, fill, x, y: the corners of the timelines' polygons."""
    fills: dict[int, tuple[str, str]]
    """Each fill's colour and name."""
    windows: dict[int, str]
    """For each cell whose points are means, what they are means over."""
    titles: dict[str, str]
    """What a figure calls each setting."""

    def notes(self, points: pl.DataFrame) -> list[str]:
        """What a caption must say about some of the points."""
        over = [self.windows.get(cell) for cell in points["cell"].unique()]
        notes, kinds = [], set(filter(None, over))
        if kinds:
            where = "" if all(over) else "where changes are many, "
            span = kinds.pop() if len(kinds) == 1 else "a window of time"
            notes.append(f"{where}each point is a mean over {span}")
        shown = self.strips.filter(col("setting").is_in(points["setting"].unique().to_list()))
        if runs := shown["run"].n_unique():
            drift = " and, in dark grey, the drift's weight" * (strips.DRIFT in shown["fill"])
            several = f", in {runs} runs where they differ" * (runs > 1)
            notes.append(f"strip: the world in force{drift}{several}")
        return notes


def make_panels(batches: Iterable[Frames], manifest: Manifest, figure: Figure) -> Panels:
    cells = manifest.cells
    quantity = quantity_of(figure, cells)
    curve, from_zero = curves_of(cells)[quantity], shows_training_before(cells)
    roles, styles = styled_roles(manifest)
    units = [cell.config["schedule"]["unit"] for cell in cells]
    names, serving = Names(manifest.settings.names), drawn_cells(cells, figure, quantity)
    called = names.settings([cell for cell, is_in in zip(cells, serving, strict=True) if is_in])
    roles = roles.with_columns(title=col("setting").replace(called))
    own_units = sorted(set(pl.Series(units).filter(serving)))
    unit = " or ".join(names.own(each, each) for each in own_units)
    if len(own_units) > 1:
        roles = roles.with_columns(col("setting", "title") + " (" + pl.Series(units) + ")")
    changing = pl.Series(
        [bool(cell.keeps_changing and cell.worlds and not cell.failure) for cell in cells]
    )
    lines = _lines(cells, roles.filter(serving))
    with_strip = roles.filter(changing & serving).unique(
        "setting", keep="first", maintain_order=True
    )
    with_strip = with_strip.head(0 if figure.aligned else MAX_STRIPS)
    shapes, windows = [pl.DataFrame(schema=strips.SCHEMA)], dict[int, str]()

    def points_of(frames: Frames) -> pl.DataFrame:
        if figure.aligned:
            return _aligned(frames, cells, curve)
        for number in set(with_strip["cell"]).intersection(frames.notes["cell"].unique()):
            first = 0 if from_zero else cells[number].phases[0].length
            shapes.append(strips.strip_of(frames, number, cells, first))
        rows = frames.rows
        if curve.is_total and not from_zero:
            rows = restarted(with_phases(rows, lines), quantity)
        own = _windows(frames, cells, figure.window or (1 if curve.is_total else None))
        windows.update({number: f"{size:,} {units[number]}" for number, size in own.iter_rows()})
        return _in_time(rows, curve, lines, own)

    points = pl.concat(map(points_of, batches))
    points = points.join(roles.filter(serving), on="cell", maintain_order="left")
    since = -math.inf if figure.aligned else figure.since or 0
    points = points.filter(col("x") >= since)
    if points.is_empty():
        cause = "figure.aligned=true" if figure.aligned else f"figure.since={figure.since}"
        raise NothingToDrawError(f"figure.y={quantity} and {cause} leave nothing to draw.")
    drawn = set(points["series"].unique())
    corners = pl.concat(shapes).join(
        roles.select("cell", "setting"), on="cell", maintain_order="left"
    )
    origin = "the first change" if len(corners) else "the change"
    label = curve.label.replace("so far", "since the change") if figure.aligned else curve.label
    return Panels(
        points,
        {name: style for name, style in styles.items() if name in drawn},
        unit + (" since a change" if figure.aligned else "" if from_zero else f" since {origin}"),
        names.own(quantity, label),
        corners.with_columns(col("x").clip(since)),
        strips.legend_of(
            corners["fill"].unique().to_list(), [cells[n] for n in with_strip["cell"]]
        ),
        dict.fromkeys(range(len(cells)), "the changes") if figure.aligned else windows,
        dict(roles.filter(serving).select("setting", "title").iter_rows()),
    )


def drawn_cells(cells: Sequence[CellEntry], figure: Figure, quantity: str) -> pl.Series:
    """Whether each cell is in a figure of this quantity."""
    is_asked = TUNED_FOR in figure.only
    drawn = pl.Series(
        [
            is_among(figure.only, c.labels, c.config) and (is_asked or c.serves(quantity))
            for c in cells
        ]
    )
    if not drawn.any():
        raise NothingToDrawError("figure.only leaves none of these cells.")
    return drawn


def further_figures(manifest: Manifest) -> list[str]:
    """Those of `figure.also` or, by default, those that show what the curves cannot."""
    cells, figure = manifest.cells, manifest.settings.figure
    own = manifest.settings.figures
    if figure.also is not None:
        return [name for name in dict.fromkeys(figure.also) if name not in own]
    changing = [cell for cell in cells if cell.keeps_changing]
    is_online = manifest.settings.stats.rank_by == "online" or not all(c.has_values for c in cells)
    wanted = {
        "online_regret": (changing or is_online)
        and (figure.y != "online_regret" or figure.aligned),
        "aligned": any(map(_jumps_often, changing)) and not figure.aligned,
    }
    return [name for name, is_wanted in wanted.items() if is_wanted and name not in own]


def _jumps_often(cell: CellEntry) -> bool:
    phases = [phase for phase in cell.phases[1:] if phase.length]
    sudden = sum(phase.change is not None and not phase.gradual for phase in phases)
    return sudden > 2 or any(phase.jumps for phase in phases)


def quantity_of(figure: Figure, cells: Sequence[CellEntry]) -> str:
    """The curve that `figure.y` names or, if it names none that these cells have, the usual one."""
    evaluated = any(cell.evaluated for cell in cells)
    if figure.y in curves_of(cells) and (
        evaluated or figure.y not in ("return", "share", "regret")
    ):
        return figure.y
    if figure.aligned:
        has_all = all(cell.evaluated or cell.failure for cell in cells)
        return "regret" if has_all else "online_regret"
    return "return" if evaluated else "reward"


def _lines(cells: Sequence[CellEntry], roles: pl.DataFrame) -> pl.DataFrame:
    """The phases to draw, each with the `most` points that it may have."""
    first = roles["setting"].unique(maintain_order=True).head(MAX_PANELS)
    in_figure, are_few = col("setting").is_in(first.to_list()), pl.len().over("cell") <= MAX_MARKS
    return (
        shown_phases(cells)
        .join(roles, on="cell", maintain_order="left")
        .select(
            *(*PHASE, "start"),
            marked=col("marked") & are_few,
            part=pl.when(are_few).then("phase").otherwise(0),
            most=(POINTS_IN_ALL // pl.len().over(in_figure)).clip(2, MAX_POINTS),
        )
    )


_POINT = {
    "cell": pl.UInt32,
    **dict.fromkeys(("part", "start"), pl.Int64),
    "marked": pl.Boolean,
    **dict.fromkeys(("x", "mean", "low", "high", "optimal"), pl.Float64),
}


def _as_points(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.select(*_POINT).cast(pl.Schema(_POINT))


def _aligned(frames: Frames, cells: Sequence[CellEntry], curve: Curve) -> pl.DataFrame:
    bins = max(2, min(BINS, POINTS_IN_ALL // len(cells)))
    points = aligned_curves(frames, phases_in(frames.notes, cells), curve, bins)
    part = pl.lit(0) if curve.is_total else col("side")  # a total does not jump at a change
    return _as_points(points.with_columns(part=part, start=0, marked=True))


def _in_time(
    rows: pl.DataFrame, curve: Curve, lines: pl.DataFrame, windows: pl.DataFrame
) -> pl.DataFrame:
    is_windowed = col("cell").is_in(windows["cell"].to_list())
    plain = mean_curves(rows.filter(~is_windowed) if len(windows) else rows, curve)
    parts = [with_phases(plain, lines, "start").with_columns(x=col("start") + col("t"))]
    if len(windows):
        phases = lines.join(windows, on="cell", maintain_order="left")
        parts.append(windowed_curves(rows.filter(is_windowed), curve, phases))
    place, count = pl.int_range(pl.len()).over(PHASE), pl.len().over(PHASE)
    points = (
        with_phases(each.drop("start", strict=False), lines, "start", "marked", "part", "most")
        .filter((place % (1 + count // col("most")) == 0) | (place == count - 1))
        .with_columns(part=pl.when(is_windowed).then(0).otherwise("part"))
        .pipe(_as_points)
        for each in parts
    )
    return pl.concat(points).sort("cell", maintain_order=True)


def _windows(frames: Frames, cells: Sequence[CellEntry], asked: int | None) -> pl.DataFrame:
    """The cells whose curves are averaged, each with its `window`.

    Unasked, a window holds whole rounds of the worlds, so that they weigh alike in each.
    """
    jumps = dict(frames.changes.filter(col("t") > 0).group_by("cell").len().iter_rows())
    rows = []
    for number in frames.notes["cell"].unique(maintain_order=True):
        cell, window = cells[number], asked or 1
        phases = [cell.phases[each] for each in cell.reported_phases]
        stays = len(phases) + jumps.get(number, 0) / cell.runs
        if not asked and stays > MAX_STAYS:
            n_worlds = len({world for phase in phases for world in phase.worlds}) or 1
            length = sum(phase.length for phase in phases)
            round_ = length / stays * (n_worlds if stays >= FEWEST_BINS * n_worlds else 1)
            unit = math.lcm(int(round_), cell.every) if round_ % 1 == 0 else cell.every
            unit = unit if length >= FEWEST_BINS * unit else cell.every
            window = unit * math.ceil(max(length / BINS, round_) / unit)
        rows += [(number, window)] * (window > 1)
    return pl.DataFrame(rows, {"cell": pl.UInt32, "window": pl.Int64}, orient="row")
