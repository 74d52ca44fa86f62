"""A replay's folder and its account in words."""

import polars as pl

from resweep.analysis.tables import write_csv
from resweep.files import Output
from resweep.replay.animation import save_animation
from resweep.replay.beliefs import Beliefs, Move, likeliest_move
from resweep.replay.drawing import draw_beliefs, draw_steps, when
from resweep.replay.eras import draw_eras, in_words
from resweep.replay.trace import Event, Trace
from resweep.worlds.world import World

MOST_EVENTS = 10
NAMES = ("beliefs.png", "adaptation.gif", "pairs.csv", "events.csv", "replay.txt")
"""The files that every replay has."""


def write_replay(trace: Trace, output: Output) -> str:
    """Write the pictures and tables. Returns the account, which is also replay.txt."""
    text = _account(trace)
    with output.writing() as aside:
        draw_beliefs(trace).savefig(aside / "beliefs.png", dpi=130)
        for beliefs in trace.moments:
            if beliefs.values is None:
                name = f"route-phase{beliefs.phase}-t{beliefs.t}.png"
                draw_steps(trace, beliefs).savefig(aside / name, dpi=110)
        if trace.eras:
            draw_eras(trace).savefig(aside / "eras.png", dpi=130)
        save_animation(trace, aside / "adaptation.gif")
        write_csv(_pairs(trace.moments), aside / "pairs.csv")
        write_csv(_events(trace), aside / "events.csv")
        (aside / "replay.txt").write_text(text + "\n", encoding="utf-8")
    return text


def _account(trace: Trace) -> str:
    world = _described(trace.moments[0])
    lines = [f"{trace.cell.name}, run {trace.number}: every row matches the stored one."]
    for beliefs in trace.moments:
        actions = [world.action_names[move.action] for move in beliefs.route]
        moment = when(trace, beliefs, in_prose=False)
        wrong = (
            "no model to show"
            if beliefs.wrong is None
            else f"model wrong on {len(beliefs.wrong)} pair(s)"
        )
        lines += [
            f"\n{moment[0].upper()}{moment[1:]}: {wrong}, "
            f"{len(beliefs.swept)} just backed up, {len(beliefs.queued)} queued.",
            f"  Route of {len(actions)}: {' '.join(actions[:24])}{' ...' * (len(actions) > 24)}",
        ]
        if beliefs.era:
            lines.append(f"  {in_words(beliefs.era)}")
    lines.append(f"\nEvents: {len(trace.events) or 'none'}.")
    lines += [_tell(trace, event, world) for event in trace.events[:MOST_EVENTS]]
    return "\n".join(lines)


def _described(beliefs: Beliefs) -> World:
    """The world, with its states named as the pictures name them."""
    return beliefs.world.replace(view=beliefs.view)


def _tell(trace: Trace, event: Event, world: World) -> str:
    unit = trace.cell.protocol.schedule.unit.removesuffix("s")
    return (
        f"  Phase {event.phase}, {unit} {event.t:,} (step {event.step:,} of the run): "
        f"{event.name}.\n"
        f"    Took {world.action_names[event.move.action]} "
        f"at {world.view.describe(event.move.state)}\n"
        f"    and got {_outcome(world, event.move)};\n"
        f"    the usual outcome had been {_outcome(world, event.usual)}."
    )


def _outcome(world: World, move: Move) -> str:
    return f"{world.view.describe(move.next)}, reward {move.reward:g}"


def _pairs(moments: list[Beliefs]) -> pl.DataFrame:
    rows = [
        (
            *(beliefs.phase, beliefs.t, kind, move.state, world.view.describe(move.state)),
            *(world.action_names[move.action], move.value),
            None if kind == "route" or beliefs.wrong is None else _outcome(world, move),
            _outcome(world, likeliest_move(world, move.state, move.action)),
        )
        for beliefs in moments
        for world in [_described(beliefs)]
        for kind in ("route", "wrong", "swept", "queued")
        for move in getattr(beliefs, kind) or []
    ]
    names = [
        "phase",
        "t",
        "kind",
        "state",
        "where",
        "action",
        "value",
        "model_expects",
        "world_gives",
    ]
    return pl.DataFrame(rows, names, orient="row", infer_schema_length=None).fill_nan(None)


def _events(trace: Trace) -> pl.DataFrame:
    world = _described(trace.moments[0])
    rows = [
        (
            *(*event[:4], event.move.state, world.view.describe(event.move.state)),
            *(world.action_names[event.move.action], _outcome(world, event.move)),
            _outcome(world, event.usual),
        )
        for event in trace.events
    ]
    names = ["phase", "t", "step", "event", "state", "where", "action", "got", "usual"]
    return pl.DataFrame(rows, names, orient="row")
