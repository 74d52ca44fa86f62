"""What figures and tables call agents, worlds, keys and measures."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import yaml

from resweep.analysis import labels
from resweep.experiment.cell import Labels, as_written
from resweep.experiment.manifest import CellEntry
from resweep.paths import BUILT_IN


class Names:
    """A study's own names come first. Unless `in_prose`, all else stays as configs write it."""

    def __init__(self, given: Mapping[str, Any], *, in_prose: bool = True) -> None:
        self._given = {key: str(name) for key, name in given.items()}
        self._known = (_built_in() if in_prose else {}) | self._given
        self._in_prose = in_prose

    def own(self, key: str, otherwise: str) -> str:
        """The study's name for it, if it has one."""
        return self._given.get(key, otherwise)

    def word(self, key: str) -> str:
        return self.own(key, key.replace("_", " ") if self._in_prose else key)

    def key(self, key: str) -> str:
        """Of a config, such as agent.planning_steps."""
        last = key.rpartition(".")[2] if self._in_prose else key.removeprefix("agent.")
        return self.own(key, self.word(last))

    def value(self, key: str, value: Any) -> str:
        """A user's agent keeps its underscores, as it is known by that spelling."""
        text = str(value)
        if key in ("agent", "agent.inner") and not text.startswith("{"):
            return self._known.get(text, text)
        if key == "env":
            return self._known.get(text, self.word(text))
        if key in ("change", "case"):
            return self.own(text, self._known.get(f"{key}={text}", self.word(text)))
        if not self._in_prose:
            return self.own(text, text)
        if isinstance(value, str):  # it may be a list or a mapping, as JSON
            plain = re.sub(r'[]["{}]', "", text).replace(",", ", ").replace(":", " ")
            return self.own(text, self.word(plain or "none"))
        return "none" if value is None else text.lower()

    def option(self, key: str, value: Any) -> str:
        equals = " = " if self._in_prose else "="
        return self.own(as_written(key, value), f"{self.key(key)}{equals}{self.value(key, value)}")

    def competitor(self, cell: Labels) -> str:
        options = (self.option(k, v) for k, v in cell.items() if k.startswith("agent."))
        words = filter(None, [self.value("agent", cell["agent"]), *options])
        return self.own(labels.competitor(cell), (", " if self._in_prose else " ").join(words))

    def competitors(self, cells: Sequence[CellEntry]) -> dict[str, str]:
        """By the name in the results."""
        return distinct({labels.competitor(c.labels): self.competitor(c.labels) for c in cells})

    def settings(self, cells: Sequence[CellEntry], without: Sequence[str] = ()) -> dict[str, str]:
        """By the name in the results.

        A case stands for all that its settings share, if it has a name or nothing else differs.
        """
        once = {labels.setting(cell, without): cell for cell in cells}
        cases: dict[str | None, dict[str, list[str]]] = defaultdict(dict)
        for name, cell in once.items():
            cases[cell.labels.get("case")][name] = self._parts(cell, without)
        all_alike = len({tuple(parts) for own in cases.values() for parts in own.values()}) == 1
        titles = {}
        is_still = all(cell.labels["change"] == "none" for cell in cells)
        unsaid = {self.value("change", "none")} if is_still else set()
        for case, own in cases.items():
            stands_alone = case in self._given or (all_alike and len(once) > 1)
            shared = set.intersection(*map(set, own.values())) if case and stands_alone else set()
            for name, parts in own.items():
                rest = ", ".join(part for part in parts if part and part not in shared | unsaid)
                titles[name] = ": ".join(filter(None, [case and self.value("case", case), rest]))
        return distinct({name: titles[name] for name in once})

    def world(self, name: str) -> str:
        """From `world 1: swap_actions actions=[0, 1]`, or just `world 1`."""
        number, _, changes = name.partition(": ")
        words = re.sub(r"(?<=[^,;:(]) (?=[\w.]+=)", ", ", changes)
        words = re.sub(r"[a-z][\w.]+", lambda found: self._in_a_world(found[0]), words)
        return self.own(number, ": ".join(filter(None, [number, words.replace("=", " = ")])))

    def _in_a_world(self, word: str) -> str:
        """A file's name keeps its underscores."""
        return self.own(word, word) if "." in word else self.word(word)

    def _parts(self, cell: CellEntry, without: Sequence[str]) -> list[str]:
        change = self.value("change", cell.labels["change"])
        before = "before " * (labels.change_name(cell) != cell.labels["change"])
        options = (self.option(*each) for each in labels.options_of_setting(cell, without).items())
        return [self.value("env", cell.labels["env"]), before + change, *options]


def distinct(names: dict[str, str]) -> dict[str, str]:
    """Things that would share a name are numbered."""
    sharing = defaultdict(list)
    for key, name in names.items():
        sharing[name].append(key)
    return {
        key: f"{name} ({sharing[name].index(key) + 1})" if len(sharing[name]) > 1 else name
        for key, name in names.items()
    }


@cache
def _built_in() -> dict[str, str]:
    files = (file for group in ("agent", "env") for file in (BUILT_IN / group).glob("*.yaml"))
    usual = {file.stem: file.stem.replace("_", " ").capitalize() for file in files}
    return usual | yaml.safe_load((BUILT_IN / "names.yaml").read_bytes())
