"""Running one run again, exactly, with pauses to look at it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from resweep.agents.base import Era
from resweep.analysis.names import Names
from resweep.analysis.results import Results
from resweep.errors import UserError
from resweep.experiment.cell import Cell, name_of
from resweep.experiment.manifest import Manifest
from resweep.experiment.modules import searching
from resweep.experiment.run import Run
from resweep.replay.beliefs import Beliefs, Move, likeliest_move, q_of, read_beliefs
from resweep.worlds.world import World

FILM_FRAMES = 40
GLIMPSES = 400
MOST_MOMENTS = 12


class Event(NamedTuple):
    phase: int
    t: int
    """The episode or step of the phase in which it happened, from 1."""
    step: int
    """The step of the whole run at which it happened."""
    name: str
    move: Move
    usual: Move
    """The likeliest outcome of that action before the latest change."""


class Glimpse(NamedTuple):
    """The era that the agent is in at some time, and the world that it is really in."""

    t: int
    era: Era
    world: int
    drift: float


class Trace(NamedTuple):
    cell: Cell
    number: int
    rows: pl.DataFrame
    """The run's stored rows in the phase that is shown."""
    moments: list[Beliefs]
    """The end of the phase before, if there is one, and the chosen times."""
    film: list[Beliefs]
    events: list[Event]
    jumps: list[int]
    """When the world jumped, after the phase began."""
    eras: list[Glimpse]
    """Evenly spaced through the phase. It is empty if the agent has no eras."""
    names: Names
    """What the pictures call things."""
    has_changed: bool
    """Whether the phase that is shown begins with a change."""


def pick_cell(manifest: Manifest, filters: Sequence[str]) -> int:
    wanted = {tuple(line.split("=", 1)) for line in filters}
    cells = [{(k, str(v)) for k, v in cell.labels.items()} for cell in manifest.cells]
    matching = [number for number, labels in enumerate(cells) if wanted <= labels]
    if len(matching) != 1:
        names = [name_of(manifest.cells[i].labels) for i in matching or range(len(cells))]
        listed = "\n  ".join(names[:10] + ["..."] * (len(names) > 10))
        found = f"{len(matching)} cells match" if matching else "no cell has those labels"
        raise UserError(f"{found}. Name one by its labels:\n  {listed}")
    return matching[0]


def trace_run(
    results: Results,
    index: int,
    number: int,
    phase: int | None,
    at: Sequence[int] | None,
    folders: list[str],
) -> Trace:
    """Replay a run, and make sure that every row is the stored one."""
    entry = results.manifest.cells[index]
    stored = results.rows.of_cell(index).filter(run=number)
    if stored.is_empty():
        raise UserError(entry.failure or f"--run must be from 0 to {entry.config['runs'] - 1}.")
    phase = entry.scored_phases[0] if phase is None else phase
    if not 0 <= phase < len(entry.phases):
        raise UserError(f"--phase must be from 0 to {len(entry.phases) - 1}.")
    length = entry.phases[phase].length
    jumps = (
        results.cell_changes.of_cell(index)
        .filter(pl.col("t") > 0, run=number, phase=phase)["t"]
        .to_list()
    )
    gradual = entry.phases[phase].gradual
    chosen = set(
        at or _moving_times(jumps, length, gradual) or _telling_times(stored.filter(phase=phase))
    )
    if min(chosen) < 0 or max(chosen) > length or len(chosen) > MOST_MOMENTS:
        raise UserError(f"--at takes up to {MOST_MOMENTS} times from 0 to {length}.")
    if not entry.has_values:
        raise UserError("a replay shows an agent's greedy policy, and this one has no `values`.")
    plan = results.manifest.plan(folders, only=index)
    with searching(plan.code_folders):
        run = Run(plan.cells[0], number, compile=plan.settings.compile)
        grid = run.world.view.is_grid_of(run.learner.task.n_states)
        bunching = 1 if jumps or gradual else 2  # most happens just after a lone change
        filmed = np.linspace(0, 1, FILM_FRAMES if grid else 0) ** bunching * length
        film: list[Beliefs] = []
        events: list[Event] = []
        eras: list[Glimpse] = []
        for now, options in enumerate(run.cell.phases):
            before = run.world
            if now:
                run.next_phase()
            pauses = {
                phase - 1: {options.length},
                phase: chosen | set(filmed.round().astype(int).tolist()),
            }
            rows = stored.filter(phase=now)
            has_eras = now == phase and run.learner.agent.era(run.learner.memory) is not None
            glimpsed = np.linspace(0, length, GLIMPSES * has_eras).round().astype(int).tolist()
            beliefs, glimpses = _replay_phase(run, pauses.get(now, set()), set(glimpsed), rows)
            film, eras = film + beliefs, eras + glimpses
            events += _new_events(run, before)
    moments = [each for each in film if each.phase != phase or each.t in chosen]
    rows, names = stored.filter(phase=phase), Names(results.manifest.settings.names)
    has_changed = entry.phases[phase].change is not None
    return Trace(run.cell, number, rows, moments, film, events, jumps, eras, names, has_changed)


def _moving_times(jumps: list[int], length: int, gradual: bool) -> list[int]:
    """Just after each of the first two jumps, and the ends of those stays; or the quarters."""
    if jumps:
        return [*jumps[:2], *(t - 1 for t in [*jumps, length + 1][1:3])]
    return [length * quarter // 4 for quarter in range(1, 5)] if gradual else []


def _telling_times(rows: pl.DataFrame) -> list[int]:
    """The phase's ends, its worst moment, and the middle and end of the climb from there."""
    t, length = rows["t"].to_numpy(), int(rows["t"][-1])
    got = rows["eval_return"].to_numpy()
    if np.isnan(got[0]) or got[-1] <= got.min():
        return [0, math.ceil(length / 40), math.ceil(length / 8), length]
    worst = int(got.argmin())
    recovered = worst + int((got[worst:] >= got[-1]).argmax())
    return [0, *t[[worst, (worst + recovered) // 2, recovered]].tolist(), length]


def _replay_phase(
    run: Run, pauses: set[int], glimpsed: set[int], stored: pl.DataFrame
) -> tuple[list[Beliefs], list[Glimpse]]:
    checkpoints, beliefs, glimpses = run.cell.phases[run.phase].checkpoints, [], []
    stops = sorted({*pauses, *glimpsed, *(t - 1 for t in pauses if t), int(checkpoints[-1])})
    times = np.union1d(checkpoints, stops)
    parts, earlier_q = [], None
    for stop, part in zip(
        stops, np.split(times, np.searchsorted(times, stops[:-1], "right")), strict=True
    ):
        parts.append(run.advance(part))
        if stop in pauses:
            beliefs.append(read_beliefs(run, stop, parts[-1]["eval_return"][-1], earlier_q))
        if stop in glimpsed and (era := run.learner.agent.era(run.learner.memory)):
            glimpses.append(Glimpse(stop, era, *parts[-1][["world", "drift"]][-1].tolist()))
        earlier_q = q_of(run)
    rows = np.concatenate(parts)[np.isin(times, checkpoints)]
    compared = (name for name in rows.dtype.names or () if name in stored.columns)
    compared = (name for name in compared if name == "eval_return" or stored[name].count())
    if not all(
        np.allclose(rows[name], stored[name].to_numpy(), rtol=1e-9, atol=0, equal_nan=True)
        for name in compared
    ):
        raise UserError(
            "this run no longer gives its stored rows: the code or a file has changed. "
            "`resweep rerun` makes results that can be replayed."
        )
    return beliefs, glimpses


def _new_events(run: Run, before: World) -> list[Event]:
    found, jumps = [], run.phase_run.solved.jumps
    world_of, jumped_at = lru_cache(1)(run.phase_run.world), run.phase_run.stays["t"][jumps]
    events = run.events.of_phase()[["time", "kind", "state", "action", "next", "reward", "t"]]
    for time, kind, state, action, after, reward, t in events.tolist():
        latest = int(jumps[jumped_at.searchsorted(t) - 1])
        usual = likeliest_move(world_of(latest - 1) if latest else before, state, action)
        move = Move(state, action, after, reward)
        found.append(Event(run.phase, t, time, run.learner.agent.event_name(kind), move, usual))
    return found
