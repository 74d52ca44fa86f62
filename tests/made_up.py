"""Results whose curves are written by hand, so that every measure has a known answer."""

from functools import cache

import numpy as np
import polars as pl

from resweep import api
from resweep.analysis.batches import keep
from resweep.analysis.results import Results
from resweep.experiment.manifest import Manifest, PhaseEntry
from resweep.experiment.rows import Frames
from resweep.experiment.settings import Settings


@cache
def _template():
    return Manifest.of(api.plan("env=dyna_maze", "agent=dyna_q"), {})


def cell(
    agent, *phases, optimal=10.0, random=0.0, worst=0.0, every=1, rewards=None, online=0.0, **labels
):
    """Each phase after 0 is a list of runs, and each run a list of evaluated returns.

    With `rewards`, what each run earns at each checkpoint, the cell is not evaluated.
    `online` is each run's online regret at each checkpoint, where a random policy's is 1. With
    NaN, the cell is like one of format version 1.
    """
    runs, evaluated = len(phases[0]), rewards is None
    curves = [np.zeros((runs, 1)), *(np.array(phase, float) for phase in phases)]
    sizes = [curve.shape[1] for curve in curves]
    template = _template().cells[0]
    same = {"change": None, "scene": template.phases[0].scene, "varies": False}
    config = {"runs": runs, "seed": labels.get("seed", 0)}
    config["eval"] = {"mode": "exact" if evaluated else "none", "every": every}
    entry = template.model_copy(
        update={
            "labels": {"env": "w", "change": "none", "agent": agent, **labels},
            "config": template.config | config,
            "phases": [PhaseEntry(length=every * (n - 1), checkpoints=n, **same) for n in sizes],
        }
    )
    so_far = np.tile(np.cumsum([t > 0 for n in sizes for t in range(n)]), runs)
    unknown = 1.0 if evaluated else np.nan
    rows = {
        "run": np.repeat(np.arange(runs), sum(sizes)),
        "phase": np.tile(np.repeat(np.arange(len(sizes)), sizes), runs),
        "t": np.tile(np.concatenate([every * np.arange(n) for n in sizes]), runs),
        **dict.fromkeys(("episodes", "steps"), so_far),
        "reward": so_far * np.repeat(rewards or [1.0] * runs, sum(sizes)).astype(float),
        "backups": so_far,
        "eval_return": np.hstack(curves).ravel() * unknown,
        "optimal_return": float(optimal),
        "online_regret": so_far * np.broadcast_to(online, runs).repeat(sum(sizes)).astype(float),
        **{"world": np.zeros_like(so_far), "drift": 0.0},
    }
    notes = {
        "run": np.repeat(np.arange(runs), len(sizes)),
        "phase": np.tile(np.arange(len(sizes)), runs),
        "random_return": random * unknown,
        "worst_return": worst * unknown,
        "terminations": np.ones(runs * len(sizes), int),
        **dict.fromkeys(("changes", "events", "events_kept"), np.zeros(runs * len(sizes), int)),
        "ideal_earnings": 1.0 + 0 * np.mean(online),
        "random_online_regret": np.tile(np.subtract(sizes, 1), runs) + 0 * np.mean(online),
    }
    moment = dict.fromkeys(("run", "phase", "t"), pl.Int64)
    changes = pl.DataFrame(schema=moment | {"world": pl.Int64, "online_regret": pl.Float64})
    events = pl.DataFrame(schema=moment | {"step": pl.Int64, "event": pl.String})
    tables = (pl.DataFrame(each).fill_nan(None) for each in (rows, notes))
    return entry, Frames(*tables, changes, events)


def edited(made, phases=None, rows=None, notes=None, **fields):
    """A cell with other columns in its `rows` and `notes`, and other fields in some `phases`."""
    entry, frames = made
    own = [each.model_copy(update=(phases or {}).get(n)) for n, each in enumerate(entry.phases)]
    rows, notes = (
        frame.with_columns(
            pl.Series(name, np.resize(values, len(frame))).cast(frame.schema.get(name, pl.Float64))
            for name, values in (columns or {}).items()
        )
        for frame, columns in ((frames.rows, rows), (frames.notes, notes))
    )
    return entry.model_copy(update={"phases": own, **fields}), frames._replace(
        rows=rows, notes=notes
    )


def with_timeline(made, changes=(), events=None, gradual=()):
    """Changes are `(run, phase, t, world, online_regret)`, and events `(run, phase, t, name)`."""
    jumping = {phase for _, phase, t, *_ in changes if t}
    phases = {
        n: {"jumps": n in jumping, "gradual": n in gradual, "change": "a change" if n else None}
        for n in range(len(made[0].phases))
    }
    events, names = events or [], [] if events is None else ["Alarm: look", "other"]

    def counts(moments):
        places = made[1].notes.select("run", "phase").rows()
        return [sum(each[:2] == place for each in moments) for place in places]

    notes = {"changes": counts(changes), "events": counts(events), "events_kept": counts(events)}
    entry, frames = edited(made, phases, notes=notes, event_names=names)
    events = [(run, phase, t, t, name) for run, phase, t, name in events]
    return entry, frames._replace(
        changes=pl.DataFrame(list(changes), frames.changes.schema, orient="row"),
        events=pl.DataFrame(events, frames.events.schema, orient="row"),
    )


def results(*cells, rank_by="greedy", stats=None, **given):
    """`given` are settings, such as claims."""
    manifest = _template()
    values = manifest.settings.model_dump() | {"plot": False, **given}
    values["stats"] |= {"rank_by": rank_by, **(stats or {})}
    settings = Settings.parse(values, "")
    frames = (
        Frames(*(each.select(pl.lit(number, pl.UInt32).alias("cell"), pl.all()) for each in both))
        for number, (entry, both) in enumerate(cells)
        if not entry.failure
    )
    update = {"cells": [entry for entry, _ in cells], "settings": settings}
    return Results(manifest.model_copy(update=update), *keep(frames))


def with_losses(agent, losses, **labels):
    """A cell whose runs have these scaled regrets, in hundredths."""
    return cell(agent, [[100 - loss] * 2 for loss in losses], optimal=100, **labels)


def means(found, column="mean"):
    return dict(found.ranking.select("competitor", column).rows())
