"""From a request (overrides and config folders) to a checked plan."""

from collections.abc import Sequence
from contextlib import suppress

from resweep.config.cell_config import CellComposer
from resweep.config.composer import Composer, hydra_errors
from resweep.config.file_options import with_whole_paths
from resweep.config.grid import Axes, axes_of
from resweep.config.hydra_keys import FOLDERS, FOR_LAUNCH, is_hydras, within
from resweep.config.interpolation import Resolver, unknown
from resweep.config.request import CELL_KEYS, Request, place_of
from resweep.config.sources import say_replaced
from resweep.config.trees import Tree, overlay, unmarked
from resweep.errors import UserError, choices
from resweep.experiment.cell import Config, Labels
from resweep.experiment.matching import (
    check_breakdown,
    check_claims,
    check_presentation,
    check_quantities,
)
from resweep.experiment.modules import searching
from resweep.experiment.phases import MisfitError, count_checkpoints
from resweep.experiment.plan import Plan, check_rows, make_cells
from resweep.experiment.plugins import class_of, option_names, takes_option
from resweep.experiment.quantities import TUNED_FOR
from resweep.experiment.settings import PRESENTATION, Protocol, Settings
from resweep.worlds.base import Alteration, Env

Entry = tuple[Labels, Config]
FOR_PLANNING = ("cases", "agent_settings", TUNED_FOR, "tune")
"""Settings that shape a plan, and so can do nothing to a finished one."""


def make_plan(
    composer: Composer,
    overrides: Sequence[str],
    *,
    command: str = "",
    multirun: bool = True,
    extra: Axes | None = None,
    launched: bool = False,
    keeps_rows: bool = True,
    searches: bool = False,
) -> Plan:
    """`extra` holds values that need no parsing; it wins over `overrides`.

    `launched` says that a `Launch` will take Hydra's keys. `keeps_rows` says that every cell's
    rows will be in the results, so that their limit applies. `searches` is as for a `Request`.
    """
    folders, cell_composer = composer.code_folders, CellComposer(composer)
    with hydra_errors(), searching(folders, afresh=True):
        request = Request(composer, overrides, extra, searches)
        _check_mode(request, multirun)
        if not launched:
            _refuse_launch_keys(request)
        say_replaced(request.replacing)
        if keeps_rows and len(request.drafts) > 1:
            _check_rows_early(request, cell_composer)
        settings = _settings(request, cell_composer)
        entries = _entries(request, cell_composer)
        _refuse_unused_episodes(request, entries)
    try:
        cells = make_cells(entries, folders, afresh=False)
    except UserError as error:
        if isinstance(error.__cause__, MisfitError):
            fitting = ", ".join(_fitting(composer, error.__cause__.env))
            raise UserError(f"{error} These changes fit: {fitting}.") from None
        raise

    def as_written() -> list[Entry]:
        with hydra_errors(), searching(folders):
            lines = [] if composer.study else [f"{k}={v}" for k, v in request.experiment.items()]
            return _entries(Request(composer, lines), cell_composer)

    check_claims(settings.claims, cells, as_written)
    check_quantities(settings, cells, folders)
    check_breakdown(settings.stats, cells)
    check_presentation(settings, [(cell.labels, cell.config) for cell in cells], as_written)
    name = composer.study.stem if composer.study else request.root.chosen.get("experiment")
    return Plan(cells, settings, folders, command, name)


def settings_in(
    composer: Composer, overrides: Sequence[str], base: Settings | None = None
) -> Settings:
    """For commands that plan no cells.

    Without `base`, the settings that say where the cache is. With it, those for running a finished
    folder's cells again.
    """
    with hydra_errors(), searching(composer.code_folders, afresh=True):
        request = Request(composer, overrides)
        if base is None:
            _take_only(request, ["cache_dir", "experiment"])
            return _settings(request, CellComposer(composer))
        if composer.study:
            raise UserError("this command takes its cells from the folder, not from a study.")
        _take_only(request, [*Settings.model_fields.keys() - FOR_PLANNING, "hydra", *FOR_LAUNCH])
        return _changed(base, request)


def _changed(base: Settings, request: Request) -> Settings:
    """A finished folder's settings, under overrides that cannot read its cells."""
    settings, now = base.model_dump(), request.composer.started
    cells = {key: unknown(key) for key in CELL_KEYS}
    hydra = {"runtime": {"choices": cells}, "job": {"override_dirname": ""}}
    known = Resolver(settings | cells | {"hydra": overlay(request.study.tree["hydra"], hydra)}, now)
    changed = Resolver(settings, now)
    for key, axis in request.given.items():
        if key in FOLDERS:
            known.value(axis.values[0], key)
        elif not is_hydras(key):
            changed = changed.assigned(place_of(key), known.value(axis.values[0], key))
    return Settings.parse(unmarked(changed.tree), "")


def restyled(composer: Composer, overrides: Sequence[str], base: Settings) -> Settings:
    """A finished folder's settings, under overrides of its figures, tables and names."""
    with hydra_errors():
        request = Request(composer, overrides)
        _take_only(request, list(PRESENTATION))
        return _changed(base, request)


def with_entrants(composer: Composer, experiment: str, overrides: Sequence[str]) -> list[str]:
    """The overrides for an experiment in which `agent=` adds to the agents that it sweeps."""
    lines = [f"experiment={experiment}", *overrides]
    with hydra_errors():
        sweeps = [Request(composer, lines).params, *(axes_of(composer, [line]) for line in lines)]
    agents = [str(name) for axes in sweeps if "agent" in axes for name in axes["agent"].values]
    return [*lines, f"agent={','.join(agents)}"] if agents else lines


def _take_only(request: Request, taken: list[str]) -> None:
    for key in request.typed:
        if not within(key, taken):
            raise UserError(f"this command does not take {key}. {choices(key, set(taken))}")


def _check_mode(request: Request, multirun: bool) -> None:
    is_study = request.params or request.mapping("cases")
    for key in (key for key, axis in request.axes.items() if axis.swept):
        if request.mode == "RUN":
            raise UserError(f"{key} has several values, but hydra.mode is RUN.")
        if not (multirun or is_study or request.mode):
            raise UserError(
                f"{key} has several values. Add -m to sweep them, or write a list as [a,b]."
            )


def _refuse_launch_keys(request: Request) -> None:
    """A file's keys may be there for other commands. Those that were typed are meant for this."""
    for key, value in request.typed_leaves:
        if within(key, FOR_LAUNCH) and value is not None:
            raise UserError(
                f"{key} does nothing here. It is for a run, `benchmark`, `tune` or `rerun`, "
                "on the command line."
            )


def _refuse_unused_episodes(request: Request, entries: list[Entry]) -> None:
    """A study's `eval.episodes` may give way to another `eval` on the command line."""
    evals = [config["eval"] for _, config in entries]
    if any(str(each.get("mode")).lower() == "sampled" for each in evals):
        return
    gave_way = request.typed.keys() & {"eval", "eval.mode"} and "eval.episodes" not in request.typed
    if not gave_way and any("episodes" in each for each in evals):
        raise UserError("eval.episodes does nothing without eval=sampled.")


def _check_rows_early(request: Request, cell_composer: CellComposer) -> None:
    """Count the rows from the schedules alone, and stop as soon as there are too many."""
    counted, rows = set(), 0
    for names, swept, cell in request.drafts:
        kind = cell_composer.kind(cell, "agent")
        telling = {
            key: value
            for key, value in swept.items()
            if not key.startswith("agent.") or takes_option(kind, key.removeprefix("agent."))
        }
        if (key := repr((names, telling))) not in counted:  # else it merges with an earlier cell
            counted.add(key)
            with suppress(UserError):  # the cell's own check explains it, and names the cell
                protocol = Protocol.parse(cell_composer.protocol(cell), "")
                rows += protocol.runs * count_checkpoints(cell_composer.change(cell), protocol)
            check_rows(rows)


def _settings(request: Request, cell_composer: CellComposer) -> Settings:
    common, composer = request.common, request.composer
    by_cell = {key: request.mapping(key) for key in ("cases", "agent_settings")}
    by_cell[TUNED_FOR] = request.tuned_for
    keys = (key for key in Settings.model_fields if key in common.tree and key not in by_cell)
    values = {key: common.at(key) for key in keys} | by_cell
    settings = Settings.parse(unmarked(values), "")
    _check_spelling(settings.stats.baseline, composer)

    def checked(by_agent: Tree, key: str) -> Tree:
        return {
            name: unmarked(_agents_options(name, options, key, cell_composer))
            for name, options in by_agent.items()
        }

    tuned = {name: checked(each, f"{TUNED_FOR}.{name}") for name, each in request.tuned_for.items()}
    for_all = checked(by_cell["agent_settings"], "agent_settings")
    return settings.model_copy(update={"agent_settings": for_all, TUNED_FOR: tuned})


def _check_spelling(agent: str, composer: Composer) -> None:
    if composer.option("agent", agent) != agent:
        raise UserError(f"write the agent {agent} as {agent.lower()}.")


def _agents_options(name: str, options: Tree, where: str, cell_composer: CellComposer) -> Tree:
    """One entry of `agent_settings` or `tuned_for`. It is checked even if no cell uses it."""
    composer = cell_composer.composer
    _check_spelling(name, composer)
    tree = overlay(composer.merge({"agent": name}).tree, {"agent": options})
    kind = cell_composer.kind(Resolver(tree, composer.started), "agent")
    for key in sorted(map(str, options.keys() - {"_target_"})):
        if not takes_option(kind, key):
            known = choices(key, option_names(kind))
            raise UserError(f"unknown key {where}.{name}.{key}. {known}")
    return with_whole_paths(options, kind)


def _entries(request: Request, cell_composer: CellComposer) -> list[Entry]:
    """An option that only some of a sweep's agents have goes to those; the rest run once.

    One in an agent's own file is meant for that agent, and stays.
    """
    entries = [(cell_composer.labels(d), cell_composer.config(d)) for d in request.drafts]
    kinds = [cell_composer.kind(draft.resolver, "agent") for draft in request.drafts]
    names = {name for _, config in entries for name in config["agent"]} - {"_target_"}
    takes = {kind: {name for name in names if takes_option(kind, name)} for kind in set(kinds)}
    anyone, distinct = set().union(*takes.values()), {}
    for (labels, config), kind in zip(entries, kinds, strict=True):
        for name in (anyone - takes[kind]) & config["agent"].keys():
            if name not in request.own_options(labels["agent"]):
                del config["agent"][name]
                for key in [key for key in labels if within(key, [f"agent.{name}"])]:
                    del labels[key]
        distinct[repr(labels)] = labels, config
    return list(distinct.values())


def _fitting(composer: Composer, env: Env) -> list[str]:
    with hydra_errors(), searching(composer.code_folders):
        configs = {
            n: composer.merge({"change": n})[0]["change"] for n in composer.options("change")
        }
        fitting = {
            name: config
            for name, config in configs.items()
            if "_target_" in config and class_of(config, Alteration, "change").fits(env)
        }
    misfits = [name for name in configs if name not in fitting]
    return [name for name, config in fitting.items() if not _leads_to(config, misfits)]


def _leads_to(timeline: Config, names: list[str]) -> bool:
    """Whether one of its worlds is made by a change of these names."""
    among = timeline["among"] if isinstance(timeline.get("among"), list) else []
    return any(each in names for each in [*among, timeline.get("to")])
