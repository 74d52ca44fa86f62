"""From a request (overrides and config folders) to a checked plan."""

from collections.abc import Sequence

from resweep.agents.base import Agent
from resweep.config.cell_config import CELL_KEYS, NAMED, compose_cell, resolve
from resweep.config.composer import Composer, Tree, hydra_errors
from resweep.config.grid import Axes, Axis, axes_in, axes_of, points
from resweep.config.sources import Study
from resweep.errors import UserError, choices
from resweep.experiment.cell import Config, Labels, label_of
from resweep.experiment.matching import check_claims
from resweep.experiment.modules import searching
from resweep.experiment.phases import MisfitError
from resweep.experiment.plan import MAX_CELLS, Plan, make_cells
from resweep.experiment.plugins import class_of, takes_option
from resweep.experiment.settings import Settings
from resweep.worlds.base import Change, Env

Entry = tuple[Labels, Config]


def make_plan(
    composer: Composer,
    overrides: Sequence[str],
    *,
    command: str = "",
    multirun: bool = True,
    extra: Axes | None = None,
) -> Plan:
    """`extra` holds values that need no parsing; it wins over `overrides`."""
    with hydra_errors():
        parsed = [each for each in composer.parse(overrides) if not each.is_hydra_override()]
        given = axes_of(parsed) | (extra or {})
        experiment = _experiment(composer, given)
        root, chosen = composer.merge(experiment)
        params = ((root.get("hydra") or {}).get("sweeper") or {}).get("params")
        axes = axes_in(composer, params, "hydra.sweeper.params")
        multirun |= "hydra.mode=MULTIRUN" in overrides
        if not (multirun or axes or root.get("cases")):
            _refuse_sweeps(given)
        written = {key: axis for key, axis in axes.items() if key.partition(".")[0] in CELL_KEYS}
        axes = {key: axis for key, axis in axes.items() if key not in given} | given
        settings = _settings(root, axes)
        for name in (settings.stats.baseline, *settings.agent_settings):
            if composer.option("agent", name) != name:
                raise UserError(f"write the agent {name} as {name.lower()}.")
        entries = _entries(composer, experiment, axes, given, settings)
    folders = composer.code_folders
    try:
        cells = make_cells(_drop_foreign_options(entries, folders), folders)
    except UserError as error:
        if isinstance(error.__cause__, MisfitError):
            fitting = ", ".join(_fitting(composer, error.__cause__.env))
            raise UserError(f"{error} These changes fit: {fitting}.") from None
        raise

    def as_written() -> list[Entry]:
        with hydra_errors():
            own = _entries(composer, experiment, written, {}, settings)
        return _drop_foreign_options(own, folders)

    check_claims(settings.claims, cells, as_written)
    name = composer.study.stem if composer.study else chosen["experiment"]
    return Plan(cells, settings, folders, command, name)


def settings_in(
    composer: Composer, overrides: Sequence[str], base: Settings | None = None
) -> Settings:
    """For commands that plan no cells: the settings, or `base`, under these overrides."""
    with hydra_errors():
        axes = axes_of([each for each in composer.parse(overrides) if not each.is_hydra_override()])
        settings = _settings(base.model_dump() if base else composer.merge({})[0], axes)
    for key in axes:
        raise UserError(f"this command does not take {key}. {choices(key, Settings.model_fields)}")
    return settings


def _experiment(composer: Composer, given: Axes) -> dict[str, str]:
    axis = given.pop("experiment", Axis([None], False))
    if axis.swept or (composer.study and axis.values[0]):
        raise UserError("a command runs one experiment.")
    name = Study.OPTION if composer.study else axis.values[0]
    return {"experiment": str(name)} if name else {}


def _refuse_sweeps(given: Axes) -> None:
    for key, axis in given.items():
        if axis.swept:
            raise UserError(
                f"{key} has several values. Add -m to sweep them, or write a list as [a,b]."
            )


def _settings(root: Tree, axes: Axes) -> Settings:
    """Take the keys that hold for the whole command out of `axes`, and check them."""
    known = [*CELL_KEYS, *Settings.model_fields]
    for key in [*root, *axes]:
        top = str(key).partition(".")[0]
        if top not in (*known, "hydra"):
            raise UserError(f"unknown key {key}. {choices(top, [*known, 'experiment'])}")
    values = {}
    for key in [key for key in axes if key.partition(".")[0] in Settings.model_fields]:
        if axes[key].swept:
            raise UserError(f"{key} holds for the whole command, so it cannot be swept.")
        values[key] = axes.pop(key).values[0]
    tree = {key: root[key] for key in Settings.model_fields if key in root}
    return Settings.parse(resolve(tree, values), "")


def _entries(
    composer: Composer, experiment: dict[str, str], axes: Axes, given: Axes, settings: Settings
) -> list[Entry]:
    entries: list[Entry] = []
    for case, mapping in (settings.cases or {"": {}}).items():
        own = axes_in(composer, mapping, f"cases.{case}")
        if stray := [key for key in own if key.partition(".")[0] not in CELL_KEYS]:
            raise UserError(f"cases.{case} cannot set {stray[0]}. {choices(stray[0], CELL_KEYS)}")
        merged = axes | own | {key: axes[key] for key in given if key in axes}
        swept = [key for key, axis in merged.items() if axis.swept and key not in NAMED]
        for point in points(merged):
            config, chosen = compose_cell(composer, experiment, point, settings)
            labels = {**chosen, **({"case": case} if case else {})}
            entries.append((labels | {key: label_of(point[key]) for key in swept}, config))
        if len(entries) > MAX_CELLS:
            raise UserError(f"the cases have over {MAX_CELLS:,} cells, which is the limit.")
    return entries


def _drop_foreign_options(entries: list[Entry], folders: list[str]) -> list[Entry]:
    """An option that only some of a sweep's agents have goes to those; the rest run once."""
    with searching(folders, afresh=True):
        kinds = [class_of(config["agent"], Agent, "agent") for _, config in entries]
    names = {name for _, config in entries for name in config["agent"]} - {"_target_"}
    takes = {kind: {name for name in names if takes_option(kind, name)} for kind in set(kinds)}
    anyone, distinct = set().union(*takes.values()), {}
    for (labels, config), kind in zip(entries, kinds, strict=True):
        for name in anyone - takes[kind]:
            config["agent"].pop(name, None)
            labels.pop(f"agent.{name}", None)
        distinct[repr(labels)] = labels, config
    return list(distinct.values())


def _fitting(composer: Composer, env: Env) -> list[str]:
    with hydra_errors(), searching(composer.code_folders):
        configs = {
            n: composer.merge({"change": n})[0]["change"] for n in composer.options("change")
        }
        return [
            name
            for name, config in configs.items()
            if "_target_" in config and class_of(config, Change, "change").fits(env)
        ]
