"""From a cell's draft to a resolved config that stands on its own."""

import re
from functools import cache, cached_property
from typing import Any

from resweep.agents.base import Agent
from resweep.agents.wrapper import Wrapper
from resweep.config.composer import GROUPS, Composer
from resweep.config.file_options import with_map_inline, with_whole_paths
from resweep.config.interpolation import Resolver, interpolates
from resweep.config.parts import as_mapping
from resweep.config.request import SEARCH, Draft
from resweep.config.sources import BUILT_IN_ONLY, ROOT, say_replaced
from resweep.config.trees import MISSING, Tree, overlay, unmarked
from resweep.errors import UserError, choices
from resweep.experiment.cell import Config, Labels, label_of
from resweep.experiment.given import Given
from resweep.experiment.plugins import class_of
from resweep.experiment.settings import Protocol
from resweep.options import Options
from resweep.worlds.base import Alteration, Env
from resweep.worlds.changes import Reconfigure
from resweep.worlds.maze_map import files_read, read_map
from resweep.worlds.timelines import Gradual, Jumps

BASES: dict[str, type[Options]] = {"env": Env, "change": Alteration, "agent": Agent}
_READS_SUGGESTION = re.compile(r"\$\{[^}]*suggests[.[](\w+)")


class CellComposer:
    """Use it where users' modules can be imported."""

    def __init__(self, composer: Composer) -> None:
        self.composer = composer
        self._read_map = cache(read_map)
        files_read.clear()  # those of an earlier command
        self._classes: dict[tuple[str, str], type[Options]] = {}

    def labels(self, draft: Draft) -> Labels:
        """A swept value that has `${...}` in it is labelled with what it comes to."""
        cell = draft.resolver
        swept = {
            key: label_of(cell.at(*key.split(".")) if interpolates(value) else value)
            for key, value in draft.swept.items()
        }
        return unmarked(draft.names | swept)

    def config(self, draft: Draft) -> Config:
        cell = draft.resolver
        self._check_suggestions(cell.tree)
        for group in BASES:
            self._check_required(cell, group)
        env = {key: cell.at("env", key) for key in cell.tree["env"] if key != "suggests"}
        agent = {key: cell.at("agent", key) for key in cell.tree["agent"] if key != SEARCH}
        config = {
            "env": self._with_files(env, self.kind(cell, "env"), "env"),
            "change": self.change(cell),
            "agent": self._agent(agent, cell),
        }
        return unmarked(config | self.protocol(cell))

    def protocol(self, cell: Resolver) -> Tree:
        return {key: cell.at(key) for key in Protocol.model_fields if key in cell.tree}

    def change(self, cell: Resolver) -> Any:
        return self._spelled_out(cell.at("change"), cell)

    def kind(self, cell: Resolver, group: str) -> type[Options]:
        """The class of the cell's env or agent."""
        target = cell.at(group, "_target_") if "_target_" in cell.tree[group] else None
        return self._class(target, group)

    def _class(self, target: Any, group: str) -> type[Options]:
        if isinstance(target, Given):
            return target.kind
        key = group, str(target)
        if key not in self._classes:
            self._classes[key] = class_of({"_target_": unmarked(target)}, BASES[group], group)
        return self._classes[key]

    def _spelled_out(self, change: Any, cell: Resolver) -> Any:
        """Replace each change that is given by name with its config."""
        if isinstance(change, list):
            change = {"changes": change}
        change = self._named("none" if change is None else change, "change", cell)
        if "_target_" in change:
            kind = self._class(change["_target_"], "change")
            if issubclass(kind, Reconfigure) and isinstance(change.get("env"), dict):
                change["env"] = self._with_files(
                    change["env"], self.kind(cell, "env"), "change.env"
                )
            change = self._with_files(change, kind, "change")
            if issubclass(kind, Gradual) and "to" in change:
                change["to"] = self._spelled_out(change["to"], cell)
            if issubclass(kind, Jumps) and isinstance(change.get("among"), list):
                change["among"] = [self._spelled_out(each, cell) for each in change["among"]]
        if isinstance(change.get("changes"), list):
            change["changes"] = [self._spelled_out(each, cell) for each in change["changes"]]
        for phase in change["phases"] if isinstance(change.get("phases"), list) else []:
            if isinstance(phase, dict):
                phase["change"] = self._spelled_out(phase.get("change"), cell)
        return change

    def _agent(self, agent: Tree, cell: Resolver) -> Tree:
        """An agent inside another is spelled out too."""
        kind = self._class(agent.get("_target_"), "agent")
        if issubclass(kind, Wrapper) and "inner" in agent:
            agent = agent | {"inner": self._agent(self._named(agent["inner"], "agent", cell), cell)}
        return with_whole_paths(agent, kind)

    def _named(self, part: Any, group: str, cell: Resolver) -> Tree:
        """An agent's or a change's options, laid over those of the file that it names."""
        config = as_mapping(part)
        if "name" not in config or "_target_" in config:
            return config
        merged = self.composer.merge({group: str(config["name"])})
        say_replaced(merged.replacing, f"{group}/")
        rest = {name: value for name, value in config.items() if name != "name"}
        named = {k: v for k, v in overlay(merged.tree[group], rest).items() if k != SEARCH}
        return Resolver({**cell.tree, group: named}, cell.now).at(group)

    def _with_files(self, config: Tree, kind: type[Options], key: str) -> Tree:
        if "map" in kind.model_fields and "map_file" not in kind.model_fields:
            config = with_map_inline(config, key, self._read_map)
        return with_whole_paths(config, kind)

    def _check_required(self, cell: Resolver, group: str) -> None:
        """An option that has no default is asked for with its description."""
        options = cell.tree[group]
        for key in (key for key in options if options[key] == MISSING and "_target_" in options):
            fields = getattr(self.kind(cell, group), "model_fields", {})
            if key in fields and (meaning := fields[key].description):
                raise UserError(f"{group}.{key} needs a value: {meaning[0].lower()}{meaning[1:]}")

    def _check_suggestions(self, tree: Tree) -> None:
        """A suggestion that no config reads must be misspelt."""
        suggested = tree["env"].get("suggests", {})
        if not isinstance(suggested, dict):
            raise UserError("env.suggests must hold `key: value` lines.")
        usual = self.composer.content(ROOT + BUILT_IN_ONLY)["env"]["suggests"]
        for name in suggested:
            if name not in usual and name not in self._suggestions_read:
                known = {*usual, *self._suggestions_read, *_READS_SUGGESTION.findall(repr(tree))}
                if name not in known:
                    raise UserError(f"unknown key env.suggests.{name}. {choices(str(name), known)}")

    @cached_property
    def _suggestions_read(self) -> set[str]:
        """By any file in reach, as an env serves agents that this command does not run."""
        files = (file for group in ("", *GROUPS) for file in self.composer.files.in_group(group))
        texts = (file.read_text("utf-8", "replace") for file in files if file.is_file())
        return {name for text in texts for name in _READS_SUGGESTION.findall(text)}
