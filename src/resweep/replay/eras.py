"""The picture of an agent's eras: which world it believes that it is in, against the true one."""

from itertools import cycle
from string import ascii_uppercase

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from resweep.agents.base import Era
from resweep.analysis.pictures.scenes import plain_text
from resweep.analysis.pictures.styles import PALETTE
from resweep.replay.trace import Trace

ROOM_FOR_A_NAME = 0.035
"""The share of the phase that a span must last to be labelled."""


def world_name(first_era: int) -> str:
    return f"W{first_era}"


def world_letter(number: int) -> str:
    """For a true world, so that no one takes it for the agent's of the same number."""
    return ascii_uppercase[number] if number < len(ascii_uppercase) else f"#{number}"


def in_words(era: Era) -> str:
    if era.world != era.number:
        return f"Era {era.number}: it believes that it is in {world_name(era.world)} again."
    if not era.origins:
        return f"Era {era.number}: its first world, {world_name(era.world)}."
    origin = max(era.origins, key=era.origins.__getitem__)
    return (
        f"Era {era.number}: a new world, {world_name(era.world)}, which it takes for "
        f"{world_name(origin)} with {era.redrawn:.0%} redrawn."
    )


def draw_eras(trace: Trace) -> Figure:
    figure = Figure(figsize=(10.5, 4.6), layout="constrained")
    true, believed, origins, share = figure.subplots(4, sharex=True, height_ratios=[1, 1, 3, 2])
    ts, eras = np.array([each.t for each in trace.eras]), [each.era for each in trace.eras]
    worlds = sorted({era.world for era in eras}.union(*(era.origins for era in eras)))
    colour = dict(zip(worlds, cycle(PALETTE)))

    in_force = [each.world for each in trace.eras]
    greys = {world: ("#E8E8E8", "#B8B8B8", "#D0D0D0")[world % 3] for world in in_force}
    _draw_spans(true, ts, in_force, greys, {world: world_letter(world) for world in in_force})
    if any(drift := [each.drift for each in trace.eras]):
        true.fill_between(ts, drift, color="#A0A0A0", linewidth=0)
        true.set_title("the grey wedge is how far it has drifted", size=9, loc="right")
    if "wandered" in trace.moments[-1].moved:
        true.set_title("its rewards wander throughout", size=9, loc="left")
    names = {world: world_name(world) for world in worlds}
    _draw_spans(believed, ts, [era.world for era in eras], colour, names)

    stored = [world for world in worlds if any(world in era.origins for era in eras)]
    if stored:
        chances = [[era.origins.get(world, 0.0) for era in eras] for world in stored]
        labels, colours = [names[w] for w in stored], [colour[w] for w in stored]
        origins.stackplot(ts, chances, labels=labels, colors=colours, step="post", linewidth=0)
        if len(worlds) <= len(PALETTE):
            origins.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, ncols=1)
    else:
        origins.text(
            0.5, 0.5, "no alarm, so no earlier world", ha="center", transform=origins.transAxes
        )
    share.step(ts, [era.redrawn for era in eras], where="post", color=PALETTE[0])

    alarms = [event.t for event in trace.events if event.phase == trace.rows["phase"][0]]
    titles = "world\nin force", "it believes\nit is in", "made from\nwhich world", "share\nredrawn"
    for axes, title in zip(figure.axes, titles, strict=True):
        axes.set_ylabel(title, rotation=0, ha="right", va="center")
        axes.set(xlim=(0, max(ts[-1], 1)), ylim=(0, 1))
        if axes is not true:
            axes.vlines(alarms, 0, 1, "black", "dotted", linewidth=1)
    share.set_xlabel(trace.cell.protocol.schedule.unit)
    agent = trace.names.competitor(trace.cell.labels)
    title = f"{agent}, run {trace.number}. A dotted line is an alarm: a new era."
    figure.suptitle(plain_text(title), size=11)
    return figure


def _draw_spans(
    axes: Axes, ts: np.ndarray, keys: list[int], colours: dict[int, str], names: dict[int, str]
) -> None:
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    for first, end in zip(firsts, [*ts[firsts[1:]], ts[-1]], strict=True):
        axes.axvspan(ts[first], end, color=colours[keys[first]], linewidth=0)
        if end - ts[first] >= ROOM_FOR_A_NAME * ts[-1]:
            ink = "white" if sum(to_rgb(colours[keys[first]])) < 1.5 else "black"
            middle = (ts[first] + end) / 2
            axes.text(middle, 0.5, names[keys[first]], color=ink, ha="center", va="center")
    axes.set_yticks([])
