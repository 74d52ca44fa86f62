"""The timeline under a curve: which world is in force, and how far a drift has come."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from resweep.analysis.measures.phases import phases_in, timed
from resweep.analysis.measures.retention import stays_in
from resweep.engine.records import Floats
from resweep.experiment.manifest import CellEntry
from resweep.experiment.rows import Frames

WORLD_COLOURS = (
    *("#E0E0E0", "#7A6A9B", "#E8C872", "#3F6F6A"),
    *("#D9A5A0", "#3B3B3B", "#A9C8E0", "#9A6B3F"),
)
"""Light and dark in turn, for print. Further worlds take them again."""
DRIFT, DRIFT_COLOUR = -1, "#8C8C8C"
"""The drift's weight is drawn like a world with this number."""
RUNS_SHOWN = 4
MOST_STAYS = 300
"""With more, the strip shows each world's share of the time, a few stays together."""
SCHEMA = {"cell": pl.UInt32, "run": pl.Int64, "fill": pl.Int64, "x": pl.Float64, "y": pl.Float64}

Shape = tuple[int, Floats, Floats, Floats]
"""A fill, and along `x` the lower and the upper edge of its area."""


def strip_of(frames: Frames, number: int, cells: Sequence[CellEntry], first: int) -> pl.DataFrame:
    """Polygons with `y` from 0 to 1, and `x` counted from time `first`.

    If the runs differ, each of the first few has a row. It is empty if there is one world alone.
    """
    own = Frames(*(each.filter(pl.col("run") < RUNS_SHOWN, cell=number) for each in frames))
    phases = phases_in(own.notes, cells)
    stays = stays_in(own, phases).filter(pl.col("end") > first)
    drifts = timed(own.rows.select("cell", "phase", "run", "t", "drift"), phases)
    drifts = drifts.filter(pl.col("time") >= first)
    if stays["world"].n_unique() < 2 and not drifts["drift"].max():
        return pl.DataFrame(schema=SCHEMA)
    runs = [
        pl.concat(
            _polygon(*shape)
            for shape in (*_worlds(stays.filter(run=run), first), *_drift(drifts.filter(run=run)))
        )
        for run in stays["run"].unique(maintain_order=True)
    ]
    runs = runs[:1] if all(each.equals(runs[0]) for each in runs) else runs
    height = 1 if len(runs) == 1 else 0.82
    return pl.concat(
        each.select(
            cell=number,
            run=run,
            fill="fill",
            x=pl.col("x") - first,
            y=(len(runs) - 1 - run + height * pl.col("y")) / len(runs),
        )
        for run, each in enumerate(runs)
    ).cast(pl.Schema(SCHEMA))


def legend_of(fills: Sequence[int], cells: Sequence[CellEntry]) -> dict[int, tuple[str, str]]:
    """Each fill's colour and name. The name is empty where several worlds share the colour."""
    legend, is_shared = {}, any(len(cell.worlds) > len(WORLD_COLOURS) for cell in cells)
    for fill in sorted(set(fills) - {DRIFT}):
        names = {cell.worlds[fill].name for cell in cells if fill < len(cell.worlds)}
        name = f"world {fill}" + (f": {names.pop()}" if len(names) == 1 else "")
        legend[fill] = WORLD_COLOURS[fill], "" if is_shared else name
    return legend | ({DRIFT: (DRIFT_COLOUR, "weight of the drift")} if DRIFT in fills else {})


def _worlds(stays: pl.DataFrame, first: int) -> Iterator[Shape]:
    times = np.append(stays["time"].clip(first), stays["end"][-1]).astype(float)
    fills, n_worlds = stays["world"].to_numpy() % len(WORLD_COLOURS), stays["world"].n_unique()
    together = 1 if len(stays) <= MOST_STAYS else n_worlds * -(-len(stays) // MOST_STAYS)
    edges = np.unique([times[0], *times[1::together], times[-1]])
    low = np.zeros(len(edges) - 1)
    for fill in np.unique(fills):
        spent = np.append(0, (np.diff(times) * (fills == fill)).cumsum())
        high = low + np.diff(np.interp(edges, times, spent)) / np.diff(edges)
        yield int(fill), edges.repeat(2)[1:-1], low.repeat(2), high.repeat(2)
        low = high


def _drift(rows: pl.DataFrame) -> Iterator[Shape]:
    if rows["drift"].max():
        kept = rows[np.unique(np.linspace(0, len(rows) - 1, 2 * MOST_STAYS).astype(int))]
        x, weight = (kept[name].cast(pl.Float64).to_numpy() for name in ("time", "drift"))
        yield DRIFT, x, np.zeros(len(x)), weight


def _polygon(fill: int, x: Floats, low: Floats, high: Floats) -> pl.DataFrame:
    return pl.DataFrame({"fill": fill, "x": np.append(x, x[::-1]), "y": np.append(high, low[::-1])})
