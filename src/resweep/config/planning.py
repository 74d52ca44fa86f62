"""From a request (overrides and config folders) to a checked plan."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from resweep.config.cell_config import CellComposer
from resweep.config.composer import Composer, hydra_errors
from resweep.config.grid import Axes, axes_of
from resweep.config.hydra_keys import FOR_LAUNCH, within
from resweep.config.request import NAMED, Request
from resweep.config.settings import check_agent_name, settings_of
from resweep.config.sources import say_replaced
from resweep.errors import UserError
from resweep.experiment.cell import Config, Labels
from resweep.experiment.figure_keys import check_figure_keys, keys_changed, keys_set
from resweep.experiment.manifest import Manifest
from resweep.experiment.matching import (
    cells_as_written,
    check_breakdown,
    check_claims,
    check_presentation,
    check_quantities,
)
from resweep.experiment.modules import searching
from resweep.experiment.phases import MisfitError, count_checkpoints
from resweep.experiment.plan import Plan, check_rows, make_cells
from resweep.experiment.plugins import class_of, takes_option
from resweep.experiment.settings import Protocol, Settings
from resweep.worlds.base import Alteration, Env
lazy from resweep.experiment.nameable import check_names

Entry = tuple[Labels, Config]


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
        settings = settings_of(request, cell_composer)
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

    name = composer.study.stem if composer.study else request.root.chosen.get("experiment")
    plan = Plan(cells, settings, folders, command, name)
    check_settings(plan, composer, as_written)
    check_figure_keys(
        settings,
        (name for cell in cells for name in cell.columns),
        _figure_keys_meant(request, settings),
    )
    return plan


def check_settings(
    plan: Plan,
    composer: Composer,
    written: Callable[[], list[Entry]] = list,
    checked: Settings | None = None,
) -> None:
    """Refuse settings that name what the plan lacks.

    `written` gives the cells before any overrides. What `checked` has is not checked again.
    """
    settings, cells = plan.settings, plan.cells
    if not (checked and checked.claims == settings.claims):
        check_claims(settings.claims, cells, written)
    check_quantities(settings, cells, plan.code_folders)
    if checked:
        columns = (name for cell in cells for name in cell.columns)
        check_figure_keys(settings, columns, keys_changed(settings, checked))
    check_breakdown(settings.stats, cells)
    check_presentation(settings, [(cell.labels, cell.config) for cell in cells], written, checked)
    if not (checked and checked.stats.baseline == settings.stats.baseline):
        with hydra_errors():
            check_agent_name(settings.stats.baseline, "stats.baseline", composer)
    files = {name for group in NAMED for name in composer.files.options(group)}
    named = {*settings.names, *settings.figure.colours, *settings.figure.lines}
    if settings.figures or not named <= files:  # else there is no need to load Polars
        check_names(Manifest.of(plan, {}), cells_as_written(written), files, checked)


def with_entrants(composer: Composer, experiment: str, overrides: Sequence[str]) -> list[str]:
    """The overrides for an experiment in which `agent=` adds to the agents that it sweeps."""
    lines = [f"experiment={experiment}", *overrides]
    with hydra_errors():
        sweeps = [Request(composer, lines).params, *(axes_of(composer, [line]) for line in lines)]
    agents = [str(name) for axes in sweeps if "agent" in axes for name in axes["agent"].values]
    return [*lines, f"agent={','.join(agents)}"] if agents else lines


def _check_mode(request: Request, multirun: bool) -> None:
    is_study = request.params or request.mapping("cases")
    for key in (key for key, axis in request.axes.items() if axis.swept):
        if request.mode == "RUN":
            raise UserError(
                f"{key} has several values, but hydra.mode is RUN. "
                "Give one, or set hydra.mode=MULTIRUN."
            )
        if not (multirun or is_study or request.mode):
            may_be_list = "." in key or key == "change"
            other = ", or write a list as [a,b]" * may_be_list
            raise UserError(f"{key} has several values. Add -m to sweep them{other}.")


def _refuse_launch_keys(request: Request) -> None:
    """A file's keys may be there for other commands. Those that were typed are meant for this."""
    for key, value in request.typed_leaves:
        if within(key, FOR_LAUNCH) and value is not None:
            raise UserError(
                f"{key} does nothing here. It is for a run, `benchmark`, `tune` or `rerun`, "
                "on the command line."
            )


def _figure_keys_meant(request: Request, settings: Settings) -> list[str]:
    """A study's keys give way if the command line changes what is drawn."""
    typed = dict(request.typed_leaves)
    is_redrawn = any(re.fullmatch(r"figure(s\.\w+)?\.(y|aligned)", key) for key in typed)
    return [key for key in keys_set(settings) if key in typed or not is_redrawn]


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
        relevant = {
            key: value
            for key, value in swept.items()
            if not key.startswith("agent.") or takes_option(kind, key.removeprefix("agent."))
        }
        if (key := repr((names, relevant))) not in counted:  # else it merges with an earlier cell
            counted.add(key)
            with suppress(UserError):  # the cell's own check explains it, and names the cell
                protocol = Protocol.parse(cell_composer.protocol(cell), "")
                rows += protocol.runs * count_checkpoints(cell_composer.change(cell), protocol)
            check_rows(rows)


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
            n: composer.merge({"change": n}).tree["change"] for n in composer.options("change")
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
