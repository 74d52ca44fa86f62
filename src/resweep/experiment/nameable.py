"""Refusing a name, a colour or a line that is given for nothing in a study."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from resweep import paths
from resweep.errors import UserError, nearest
from resweep.experiment.cell import Config, Labels, as_written, competitor
from resweep.experiment.manifest import Manifest
from resweep.experiment.matching import Entries, options_of
from resweep.experiment.measures import BUILT_IN, CONDUCT, RANKINGS, UNITS, of_columns
from resweep.experiment.quantities import QUANTITIES
from resweep.experiment.settings import Settings

_OUR_WORDS = (
    *(*UNITS, *CONDUCT.values(), *(f"{name} rank" for name in RANKINGS)),
    *("phase", "n_runs", "interquartile mean", "runs (not all paired)", "settings left out"),
    *("before the change", "after the change", "weight of the drift"),
)
"""What figures and tables say of their own."""
_GROUPS = ("agent", "env", "change")
_NUMBERED = re.compile(r"(world|phase) \d+")


def check_names(
    manifest: Manifest,
    more_cells: Entries = (),
    elsewhere: Iterable[str] = (),
    checked: Settings | None = None,
) -> None:
    """Studies may share a style, so what is built in or in a file `elsewhere` may be named too.

    `more_cells` are those that overrides have left out. What `checked` has is not checked again.
    """
    settings, entries = manifest.settings, [*manifest.entries, *more_cells]
    files = (file for each in _GROUPS for file in (paths.BUILT_IN / each).glob("*.yaml"))
    usual = {*elsewhere, *(file.stem for file in files)}
    agents = usual | {name for own, _ in entries for name in (str(own["agent"]), competitor(own))}
    styled = set(_styled(checked).values()) if checked else set()
    for key, agent in _styled(settings).items():
        if agent not in agents | styled:
            raise UserError(
                f"{key}: there is no agent {agent}. {nearest(agent, agents)}"
                "Use an agent's name as the ranking shows it."
            )
    if unchecked := [key for key in settings.names if not (checked and key in checked.names)]:
        known = agents | {*_OUR_WORDS, *_quantities(manifest), *settings.stats.parts}
        known.update(word for entry in entries for word in _words_of(*entry))
        worlds = " ".join({world.name for cell in manifest.cells for world in cell.worlds})
        known.update(re.findall(r"[\w.]+", worlds))
        for key in unchecked:
            if key not in known and not _NUMBERED.fullmatch(key):
                raise UserError(
                    f"names: nothing in this study is called {key}. {nearest(key, known)}Name an "
                    "agent, env, change, case, part, key, key=value or measure, or a world as "
                    "`world 1`."
                )


def _styled(settings: Settings) -> dict[str, str]:
    """Each key that gives a colour or a line, and the agent that it is for."""
    return {
        f"{start}.{style}.{agent}": agent
        for start, figure in settings.all_figures().items()
        for style in ("colours", "lines")
        for agent in getattr(figure, style)
    }


def _quantities(manifest: Manifest) -> list[str]:
    columns = {name for cell in manifest.cells for name in cell.logs}
    measures = (each.name for each in (*BUILT_IN, *of_columns(columns)))
    return [*QUANTITIES, *columns, *measures, *manifest.settings.measures]


def _words_of(own: Labels, config: Config) -> Iterator[str]:
    options: dict[str, Any] = options_of(config) | own
    for key, value in options.items():
        yield from (key, key.removeprefix("agent."), key.rpartition(".")[2])
        yield from (str(value), as_written(key, value))
