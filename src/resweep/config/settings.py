"""What holds for a whole command: from a request, or from a finished folder and overrides."""

from collections.abc import Sequence

from resweep.config.cell_config import CellComposer
from resweep.config.composer import Composer, hydra_errors
from resweep.config.file_options import with_whole_paths
from resweep.config.hydra_keys import FOLDERS, FOR_LAUNCH, is_hydras, within
from resweep.config.interpolation import Resolver, unknown
from resweep.config.quoting import quoted
from resweep.config.request import CELL_KEYS, Request, place_of
from resweep.config.trees import Tree, overlay, unmarked
from resweep.errors import UserError, choices
from resweep.experiment.modules import searching
from resweep.experiment.plugins import option_names, takes_option
from resweep.experiment.quantities import TUNED_FOR
from resweep.experiment.settings import PRESENTATION, Settings

FOR_PLANNING = ("cases", "agent_settings", TUNED_FOR, "tune")
"""Settings that shape a plan, and so can do nothing to a finished one."""


def settings_of(request: Request, cell_composer: CellComposer) -> Settings:
    common = request.common
    by_cell = {key: request.mapping(key) for key in ("cases", "agent_settings")}
    by_cell[TUNED_FOR] = request.tuned_for
    keys = (key for key in Settings.model_fields if key in common.tree and key not in by_cell)
    values = {key: common.at(key) for key in keys} | by_cell
    settings = Settings.parse(unmarked(values), "")

    def checked(by_agent: Tree, key: str) -> Tree:
        return {
            name: unmarked(_agents_options(name, options, key, cell_composer))
            for name, options in by_agent.items()
        }

    tuned = {name: checked(each, f"{TUNED_FOR}.{name}") for name, each in request.tuned_for.items()}
    for_all = checked(by_cell["agent_settings"], "agent_settings")
    return settings.model_copy(update={"agent_settings": for_all, TUNED_FOR: tuned})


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
            return settings_of(request, CellComposer(composer))
        if composer.study:
            raise UserError("this command takes its cells from the folder, not from a study.")
        _take_only(request, [*Settings.model_fields.keys() - FOR_PLANNING, "hydra", *FOR_LAUNCH])
        return _changed(base, request)


def restyled(composer: Composer, overrides: Sequence[str], base: Settings) -> Settings:
    """A finished folder's settings, under overrides of its figures, tables and names."""
    with hydra_errors():
        request = Request(composer, [quoted(each) for each in overrides])
        _take_only(request, list(PRESENTATION))
        return _changed(base, request)


def check_agent_name(agent: str, key: str, composer: Composer) -> None:
    try:
        spelling = composer.option("agent", agent)
    except UserError as error:
        raise UserError(f"{key}: {error}") from None
    if spelling != agent:
        raise UserError(f"{key}: write the agent {agent} as {spelling}.")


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


def _take_only(request: Request, taken: list[str]) -> None:
    for key in request.typed:
        if not within(key, taken):
            raise UserError(f"this command does not take {key}. {choices(key, set(taken))}")


def _agents_options(name: str, options: Tree, where: str, cell_composer: CellComposer) -> Tree:
    """One entry of `agent_settings` or `tuned_for`. It is checked even if no cell uses it."""
    composer = cell_composer.composer
    check_agent_name(name, where, composer)
    tree = overlay(composer.merge({"agent": name}).tree, {"agent": options})
    kind = cell_composer.kind(Resolver(tree, composer.started), "agent")
    for key in sorted(map(str, options.keys() - {"_target_"})):
        if not takes_option(kind, key):
            known = choices(key, option_names(kind))
            raise UserError(f"unknown key {where}.{name}.{key}. {known}")
    return with_whole_paths(options, kind)
