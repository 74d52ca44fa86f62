"""Testing an agent, a world or a change against the contract that the engine relies on."""

from typing import Any

import numpy as np

from resweep import api
from resweep.errors import UserError, describe, users_lines
from resweep.experiment.cell import Cell
from resweep.experiment.modules import searching
from resweep.experiment.record import Runs
from resweep.experiment.run import Run
from resweep.worlds.base import Recipe

_SHORT = ("schedule.unit=steps", "schedule.before=150", "schedule.after=150", "eval.every=50")
_TRIALS = (
    ("env=maze", "env.map='S.#.\n...G'", "change=swap_actions", "env.horizon=30"),
    ("env=maze", "env.map='S.P\nS.G'", "env.slip=0.3", "change=shift_rewards", "env.horizon=8"),
    ("env=cycle", "change=new_destination", "env.horizon=7"),
)
"""Where an agent is tried if no env is named: with chance, penalties and cut-offs, and without."""
_UNREPEATABLE = (
    "the same run gave other rows the second time. Draw only from `rng`, "
    "and share nothing between runs."
)


def check(*overrides: str, config_dir: api.Folders = (), **options: Any) -> list[str]:
    """Check what the overrides name. Returns what held; raises `UserError` at the first breach."""
    keys = {line.lstrip("+").partition("=")[0].partition(".")[0] for line in (*overrides, *options)}
    passed = []
    for trial in [()] if keys & {"env", "change"} else _TRIALS:
        plans = [
            api.plan(*trial, *_SHORT, *overrides, *last, config_dir=config_dir, **options)
            for last in ((), ("eval=none",))
        ]
        with searching(plans[0].code_folders):
            for cell, unevaluated in zip(plans[0].cells, plans[1].cells, strict=True):
                if trial and not (
                    cell.agent.has_values or all(phase.fixed for phase in cell.phases)
                ):
                    continue  # this trial's change looks at a policy
                compiles = plans[0].settings.compile and not cell.agent.is_plain
                try:
                    for recipe in cell.worlds.recipes:
                        _check_world(recipe)
                    _check_agent(cell, unevaluated, compiles)
                except (Exception, SystemExit) as error:
                    raise UserError(f"{cell.name}: {describe(error)}{users_lines(error)}") from None
                held = "sound world, repeatable runs" + ", the same rows compiled" * compiles
                passed.append(f"{cell.name}: {held}")
    return passed


def _check_world(recipe: Recipe) -> None:
    world = recipe.build()
    if world.digest() != recipe.build().digest():
        raise UserError("the world differs each time it is built. Take any seed as an option.")
    rows, columns = world.view.shape
    if any(len(row) != columns for row in world.view.scene().tiles):
        raise UserError("the rows of the view's tiles differ in length.")
    for state in np.linspace(0, world.n_states - 1, min(world.n_states, 1000), dtype=int).tolist():
        row, column = world.view.cell(state)
        if not (0 <= row < rows and 0 <= column < columns):
            raise UserError(f"the view puts state {state} outside its {rows} by {columns} grid.")


def _check_agent(cell: Cell, unevaluated: Cell, compiles: bool) -> None:
    """Plain Python is slow, so a sound agent that compiles is run that way only once."""
    plain = _record(cell, compile=False)  # first, for errors that name the line
    rows = plain.records["rows"]
    if np.any(np.diff(rows["backups"], prepend=0) < 0):
        raise UserError("`learn` must return the number of backups that it made, 0 or more.")
    try:
        if _differ(plain, _record(cell, compile=compiles, forked=not cell.agent.is_plain)):
            raise UserError(
                "compiled and plain code give other rows. Look for integer overflow."
                if compiles
                else _UNREPEATABLE
            )
    except UserError:
        _check_plainer_causes(cell, plain)
        raise
    unwatched = _record(unevaluated, compile=compiles).records["rows"]
    if any((rows[name] != unwatched[name]).any() for name in ("episodes", "reward", "backups")):
        method = "values" if cell.agent.is_plain else "value"
        raise UserError(
            f"evaluation changes what is learned: `{method}` must not alter the memory."
        )


def _check_plainer_causes(cell: Cell, plain: Runs) -> None:
    """Rows may differ for other reasons than the compiler. Raise the first that is found."""
    if _differ(plain, _record(cell, compile=False)):
        raise UserError(_UNREPEATABLE)
    if not cell.agent.is_plain and _differ(plain, _record(cell, compile=False, forked=True)):
        raise UserError(
            "a copy of the memory behaves differently: no array in it may be a view of another."
        )


def _differ(one: Runs, other: Runs) -> bool:
    lists = (one.changes, one.events) != (other.changes, other.events)
    return lists or one.records.tobytes() != other.records.tobytes()


def _record(cell: Cell, *, compile: bool, forked: bool = False) -> Runs:
    run = Run(cell, 0, compile=compile)
    run.train_phase()
    return (run.fork(cell) if forked else run).finish()
