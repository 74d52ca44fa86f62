"""The animation of a run's adaptation."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from resweep.analysis.pictures.scenes import draw_scene, image_of, plain_text
from resweep.replay.drawing import BLUE, RED, draw_route, route_steps, value_range, when
from resweep.replay.trace import Trace

MANY_EVENTS = 10
"""More than so many are drawn as ticks."""


def save_animation(trace: Trace, file: Path) -> None:
    """The route on the left; on the right, the run's curve so far."""
    figure = Figure(figsize=(8, 3.4), dpi=110)
    picture, curve = (
        figure.add_axes((0.02, 0.04, 0.42, 0.76)),
        figure.add_axes((0.55, 0.15, 0.42, 0.65)),
    )
    ts, ys = _draw_curve(curve, trace)
    (line,), (dot,) = curve.plot([], [], color=BLUE), curve.plot([], [], "o", color=BLUE)
    agent, frames, durations = trace.names.competitor(trace.cell.labels), [], []
    for beliefs in trace.film:
        shown = (ts <= beliefs.t) & (beliefs.phase == trace.rows["phase"][0])
        line.set_data(ts[shown], ys[shown])
        dot.set_data(ts[shown][-1:], ys[shown][-1:])
        figure.suptitle(plain_text(f"{agent}, {when(trace, beliefs)}"), size=12, wrap=True)
        for state, caption, colour in (
            route_steps(beliefs) if beliefs.values is None else [(0, "", "")]
        ):
            picture.clear()
            if beliefs.values is None:
                draw_scene(picture, beliefs.world.view.scene(state))
                picture.set_title(caption.replace("\n", ": "), size=9, color=colour)
            else:
                draw_route(picture, beliefs, value_range(trace.film))
            frames.append(image_of(figure))
            durations.append(260)
        if beliefs.values is None or beliefs is trace.film[0] or beliefs is trace.film[-1]:
            durations[-1] = 1200
    frames[0].save(file, save_all=True, append_images=frames[1:], duration=durations, loop=0)


def _draw_curve(axes: Axes, trace: Trace) -> tuple[np.ndarray, np.ndarray]:
    rows = trace.rows
    evaluated = not rows["eval_return"].null_count()
    ts = rows["t"].to_numpy()
    ys = (rows["eval_return"] if evaluated else rows["reward"] - rows["reward"][0]).to_numpy()
    axes.plot(ts, ys, color="#DDDDDD")
    if evaluated:
        axes.step(ts, rows["optimal_return"], "k:", where="post", linewidth=1)
    if trace.moments[-1].in_force is not None:
        _draw_timeline(axes, trace)
    events = [event for event in trace.events if event.phase == rows["phase"][0]]
    if events:
        height = 1 if len(events) <= MANY_EVENTS else 0.05
        along = axes.get_xaxis_transform()
        axes.vlines([event.t for event in events], 1 - height, 1, RED, linewidth=1, transform=along)
        names = {event.name for event in events}
        axes.set_title(
            plain_text(f"red: {names.pop() if len(names) == 1 else 'events'}"), size=9, color=RED
        )
    name = "return of the greedy policy" if evaluated else "training reward"
    axes.set(xlabel=trace.cell.protocol.schedule.unit, ylabel=name)
    axes.spines[["top", "right"]].set_visible(False)
    return ts, ys


def _draw_timeline(axes: Axes, trace: Trace) -> None:
    """Behind the curve: every other stay is shaded, and drift fills it from below."""
    ts, along = trace.rows["t"].to_numpy(), axes.get_xaxis_transform()
    shading = {"color": "#E69F00", "alpha": 0.15, "linewidth": 0, "transform": along}
    edges = np.array([0, *trace.jumps, ts[-1]])
    axes.fill_between(edges, np.arange(len(edges)) % 2, step="post", **shading)  # type: ignore[arg-type]
    axes.fill_between(ts, trace.rows["drift"].to_numpy(), **shading)  # type: ignore[arg-type]
