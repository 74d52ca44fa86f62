"""Hydra's defaults list for each choice of options, without asking Hydra for every combination."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from hydra.core.default_element import ResultDefault
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException

from resweep.config.hydra_private import BLANK, Loader
from resweep.config.trees import Tree

Choices = Mapping[str, str | None]
"""An option for each of some groups. A group that is None is left out."""


class Listed(NamedTuple):
    defaults: list[ResultDefault]
    """The configs to merge, in order."""
    chosen: Tree
    """The option that every group ends with."""


class DefaultsLists:
    """Hydra takes 10 ms to make a list, and a study may cross thousands of options.

    So it makes one list with blank options, and one with each option in its blank's place.
    Those are spliced, unless one option could affect what another brings.
    """

    def __init__(
        self, loader: Loader, root: str, parse: Callable[[Sequence[str]], list[Override]]
    ) -> None:
        self._loader, self._root, self._parse = loader, root, parse
        self._listed = cache(self._ask_hydra)

    def of(self, choices: Choices) -> Listed:
        try:
            spliced = self._spliced(choices)
        except HydraException:  # the message is to name the user's options, not the blanks
            spliced = None
        return spliced or self._listed(*choices.items())

    def _spliced(self, choices: Choices) -> Listed | None:
        options = {g: name for g, name in choices.items() if name and g != "experiment"}
        if len(options) < 2:
            return None
        blanks = {**choices, **dict.fromkeys(options, BLANK)}
        frame, brought = self._listed(*blanks.items()), {}
        paths = [each.config_path for each in frame.defaults]
        for group, name in options.items():
            filled, blank = self._listed(*(blanks | {group: name}).items()), f"{group}/{BLANK}"
            if filled.chosen != frame.chosen | {group: name} or paths.count(blank) != 1:
                return None
            start, added = paths.index(blank), len(filled.defaults) - len(paths)
            brought[blank] = filled.defaults[start : start + added + 1]
        if self._loader.interpolates_defaults:
            return None
        parts = (brought.get(str(each.config_path), [each]) for each in frame.defaults)
        return Listed([*part for part in parts], frame.chosen | options)

    def _ask_hydra(self, *choices: tuple[str, str | None]) -> Listed:
        lines = [f"~{group}" if name is None else f"{group}='{name}'" for group, name in choices]
        return Listed(*self._loader.defaults(self._root, self._parse(lines)))
