"""A request: overrides and a study, crossed into one unresolved tree for each cell."""

import json
from collections.abc import Iterator, Sequence
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, NamedTuple

from resweep.config.composer import GROUPS, Composer
from resweep.config.grid import (
    ONE_EXPERIMENT,
    PARAMS,
    Axes,
    Axis,
    axes_in,
    axes_of,
    layered,
    points,
    size,
)
from resweep.config.hydra_keys import check_key, is_hydras, within
from resweep.config.interpolation import Resolver, shared
from resweep.config.parts import INNER, parts_first
from resweep.config.sources import BUILT_IN_ONLY, STUDY
from resweep.config.sweeps import check_count
from resweep.config.trees import Tree, leaves, overlay
from resweep.errors import UserError, choices
from resweep.experiment.cell import Labels, label_of
from resweep.experiment.given import Given
from resweep.experiment.quantities import RANKING_NAMES, TUNED_FOR, ranking_behind
from resweep.experiment.settings import Protocol, Settings

NAMED = ("env", "change", "agent")
CELL_KEYS = (*NAMED, *Protocol.model_fields)
TOP_KEYS = (*CELL_KEYS, *Settings.model_fields)
SEARCH = "_search_"
"""In an agent's YAML: the values of its options that `tune` tries."""
_DOTTED = {"cases.": 2, "names.": 1, "figure.only.": 2, "table.only.": 2}
"""Mappings whose own keys have dots in them, and how many dots of a key lead to those."""


class Draft(NamedTuple):
    """One cell, before `${...}` is resolved and anything is read or built."""

    names: Labels
    """Its env, change, agent and case, and the ranking that it is tuned for."""
    swept: Tree
    """Its values of the other swept keys."""
    resolver: Resolver


class Request:
    """`extra` holds values that need no parsing; it wins over `overrides`.

    With `searches`, each agent sweeps its own search space, unless options are swept already.
    """

    def __init__(
        self,
        composer: Composer,
        overrides: Sequence[str],
        extra: Axes | None = None,
        searches: bool = False,
    ) -> None:
        self.composer, self._searches = composer, searches
        self.typed = axes_of(composer, overrides) | (extra or {})
        """What the command line or the API's caller gave."""
        self.experiment = self._experiment()
        self.root = composer.merge(self.experiment)
        self._check_hydra_keys()
        typed = {key: axis for key, axis in self.typed.items() if key != "experiment"}
        self.given = {key: axis for key, axis in typed.items() if not key.startswith("hydra/")}
        self._replacing: dict[str, Path] = {}
        self._bases: dict[tuple[tuple[str, str | None], ...], tuple[Tree, Tree]] = {}
        params = (self.root.tree.get("hydra") or {}).get("sweeper", {}).get("params")
        self.params = axes_in(composer, params, PARAMS, self._study(self.given))
        for key in self.params:
            _check_known(key.partition(".")[0], key)
        for key in (key for key in self.given if not is_hydras(key)):
            _check_known(key.partition(".")[0], key)
        self.axes = layered(self.params, self.given)
        for key, axis in self.axes.items():
            if axis.swept and not within(key, CELL_KEYS):
                is_text = isinstance(axis.values[0], str)
                hint = f" Text with a comma needs quotes: \"{key}='a, b'\"." * is_text
                raise UserError(f"{key} holds for the whole command, so it cannot be swept.{hint}")
        self.study = self._study(self.axes)
        """The study under the values that are not swept."""

    @property
    def mode(self) -> str | None:
        return self.study.tree["hydra"].get("mode")

    def mapping(self, *place: str) -> Tree:
        """`cases`, `agent_settings` or the like, whose values are resolved in each cell."""
        key = ".".join(place)
        found = (self.mapping(*place[:-1]) if place[1:] else self.study.tree).get(place[-1]) or {}
        if not isinstance(found, dict):
            raise UserError(f"{key} must hold `name: {{key: value}}` lines.")
        found = {
            str(name): self.study.at(*place, name) if isinstance(inner, str) else inner
            for name, inner in found.items()
        }
        for name in (name for name, inner in found.items() if not isinstance(inner, dict)):
            raise UserError(f"{key}.{name} must hold `key: value` lines, or be {{}}.")
        return found

    @cached_property
    def tuned_for(self) -> dict[str, Tree]:
        """By ranking and agent. Options that are typed as `agent_settings` win over a file's."""
        for name in self.mapping(TUNED_FOR).keys() - RANKING_NAMES:
            raise UserError(f"unknown key {TUNED_FOR}.{name}. {choices(name, RANKING_NAMES)}")
        for_all, tuned = self._typed_under("agent_settings"), {}
        for ranking in self.mapping(TUNED_FOR):
            written = self.mapping(TUNED_FOR, ranking)
            typed = overlay(for_all, self._typed_under(TUNED_FOR).get(ranking) or {})
            tuned[ranking] = {
                agent: overlay(options, typed.get(agent, {})) for agent, options in written.items()
            }
        return tuned

    def own_options(self, agent: str) -> Tree:
        """What an agent's own file sets."""
        is_file = self.composer.files.find(f"agent/{agent}")
        return self.composer.merge({"agent": agent}).tree["agent"] if is_file else {}

    @cached_property
    def drafts(self) -> list[Draft]:
        cases = self.mapping("cases") or {"": {}}
        grids = {case: self._grid(case, mapping) for case, mapping in cases.items()}
        check_count(sum(size(axes) for axes, _ in grids.values()))
        agent_settings, drafts = self.mapping("agent_settings"), []
        for case, (axes, order) in grids.items():
            swept = [key for key, axis in axes.items() if axis.swept and key not in NAMED]
            searches = self._searches and not any(key.startswith("agent.") for key in swept)
            cells = (
                (names, {key: point[key] for key in swept}, resolver)
                for point in points(axes)
                for names, resolver in self._cells({k: point[k] for k in order}, agent_settings)
            )
            for names, values, resolver in cells:
                names |= {"case": case} if case else {}
                for options in points(_search_space(resolver, axes)) if searches else [{}]:
                    cell = self._assigned(resolver.tree, options) if options else resolver
                    grid = values | options
                    grid = _naming_inner(grid, cell) if self._searches else grid
                    drafts.append(Draft(names, grid, cell))
                    check_count(len(drafts))
        return drafts

    @property
    def replacing(self) -> dict[str, Path]:
        """The user's files that the cells use in place of built-ins."""
        return self._replacing if self.drafts else {}

    @cached_property
    def common(self) -> Resolver:
        """What holds for the whole command, with all that the cells agree on."""
        trees = (draft.resolver.tree for draft in self.drafts)
        return Resolver(reduce(shared, trees), self.composer.started)

    def _experiment(self) -> dict[str, str]:
        axis = self.typed.get("experiment", Axis([None], False))
        if axis.swept or (self.composer.study and axis.values[0]):
            raise UserError(ONE_EXPERIMENT)
        name = STUDY if self.composer.study else axis.values[0]
        return {"experiment": str(name)} if name else {}

    def _check_hydra_keys(self) -> None:
        for key, value in leaves(self.root.tree.get("hydra", {}), "hydra"):
            if not within(key, [PARAMS]):
                check_key(key, value)
        for group, name in self.root.chosen.items():
            if is_hydras(group) and name not in ("default", None):
                check_key(group, name)
        for key, value in self.typed_leaves:
            if is_hydras(key):
                check_key(key, value)

    @property
    def typed_leaves(self) -> Iterator[tuple[str, Any]]:
        for key, axis in self.typed.items():
            for value in axis.values:
                yield from leaves(value, key)

    def _typed_under(self, top: str) -> Tree:
        typed = {key: axis.values[0] for key, axis in self.given.items() if within(key, [top])}
        return self._assigned({}, typed).tree.get(top) or {}

    def _study(self, axes: Axes) -> Resolver:
        single = {key: axis.values[0] for key, axis in axes.items() if not axis.swept}
        tree = self._with_runtime(self.root.tree, self.root.chosen)
        return self._assigned(tree, {k: v for k, v in single.items() if not within(k, GROUPS)})

    def _grid(self, case: str, mapping: Tree) -> tuple[Axes, list[str]]:
        """A case's axes, and the order in which their values are set."""
        own = axes_in(self.composer, mapping, f"cases.{case}", self.study)
        if stray := [key for key in own if not within(key, CELL_KEYS)]:
            raise UserError(f"cases.{case} cannot set {stray[0]}. {choices(stray[0], CELL_KEYS)}")
        axes = layered(self.params, own, self.given)
        return {key: axes[key] for key in self.axes | own if key in axes}, list(axes)

    def _cells(self, point: Tree, agent_settings: Tree) -> Iterator[tuple[Labels, Resolver]]:
        """One for each ranking, if the agent is tuned for any. A search aims at one alone."""
        values = {key: value for key, value in point.items() if key not in GROUPS}
        groups = {key: value for key, value in point.items() if key in GROUPS}
        together = groups["change"] if isinstance(groups.get("change"), list) else None
        if together is not None:
            groups["change"] = f"together{BUILT_IN_ONLY}"
            values = {"change.changes": together, **values}
        for group, name in groups.items():
            if not isinstance(name, str | int):
                known = ", ".join(self.composer.options(group))
                hint = f"To sweep, write {group}=a,b with no brackets. " * isinstance(name, list)
                hint += f"Set each option as {group}.OPTION. " * isinstance(name, dict)
                shown = json.dumps(name)[:80]
                raise UserError(f"{group} takes a name, not {shown}. {hint}Allowed: {known}.")
        objects = {group: name for group, name in groups.items() if isinstance(name, Given)}
        key = tuple((group, None if group in objects else str(groups[group])) for group in groups)
        if key not in self._bases:
            self._bases[key] = self._base(dict(key), agent_settings)
        tree, chosen = self._bases[key]
        for group, given in objects.items():
            tree, chosen = overlay({group: given.config}, tree), chosen | {group: given.label}
            if given.like:
                suggests = self.composer.content(f"env/{given.like}{BUILT_IN_ONLY}")["suggests"]
                tree = overlay(tree, {"env": {"suggests": suggests}})
        names = {group: chosen[group] for group in NAMED}
        if together is not None:
            names["change"] = "+".join(
                str(getattr(each, "label", label_of(each))) for each in together
            )
            values["hydra.runtime.choices.change"] = names["change"]
        tuned = {name: self.tuned_for.get(name, {}).get(names["agent"]) for name in RANKING_NAMES}
        if "agent" in objects or all(options is None for options in tuned.values()):
            yield names, self._assigned(tree, values)
            return
        for ranking in [self._aim] if self._searches else RANKING_NAMES:
            label = {} if self._searches else {TUNED_FOR: ranking}
            yield (
                names | label,
                self._assigned(overlay(tree, {"agent": tuned[ranking] or {}}), values),
            )

    @property
    def _aim(self) -> str:
        return ranking_behind(str(self.study.at("stats", "rank_by")).lower())

    def _base(self, groups: dict[str, str | None], agent_settings: Tree) -> tuple[Tree, Tree]:
        tree, chosen, replacing = self.composer.merge(self.experiment | groups)
        self._replacing |= replacing
        for key in tree:
            if key != "hydra":
                _check_known(str(key), str(key))
        here, in_study = tree | chosen, self.root.tree | self.root.chosen
        for key in ("cases", "agent_settings", TUNED_FOR, *filter(is_hydras, here)):
            if here.get(key) != in_study.get(key):
                raise UserError(f"only a study or an experiment can set `{key}`. Move it there.")
        for group in (group for group in GROUPS[:4] if groups.get(group, "") is not None):
            if not isinstance(tree.get(group), dict):
                raise UserError(
                    f"a file sets `{group}` to a name. Choose it under {PARAMS}, as "
                    f"`hydra: {{sweeper: {{params: {{{group}: name}}}}}}`, "
                    f"or with `defaults: [override /{group}: name]`."
                )
        tree = overlay(tree, {"agent": agent_settings.get(chosen.get("agent", ""), {})})
        return self._with_runtime(tree, chosen), chosen

    def _with_runtime(self, tree: Tree, chosen: Tree) -> Tree:
        """With what `${hydra:...}` can read."""
        runtime = {
            "choices": {group: chosen.get(group) for group in GROUPS},
            "cwd": str(Path.cwd()),
        }
        return overlay({"hydra": {"runtime": runtime, "job": {"name": "resweep"}}}, tree)

    def _assigned(self, tree: Tree, values: Tree) -> Resolver:
        resolver = Resolver(tree, self.composer.started)
        for key, value in parts_first(values).items():
            resolver = resolver.assigned(place_of(key), value)
        return resolver


def place_of(key: str) -> list[str]:
    return key.split(".", next((n for start, n in _DOTTED.items() if key.startswith(start)), -1))


def _naming_inner(swept: Tree, cell: Resolver) -> Tree:
    """An inner agent's tuned options are of no use without its name."""
    if not any(key.startswith(f"{INNER}.") for key in swept):
        return swept
    name = cell.tree["agent"]["inner"].get("name")
    return {INNER: name} | swept if name else swept


def _search_space(cell: Resolver, fixed: Axes) -> Axes:
    """Of the cell's agent, but for the options that are `fixed`."""
    space = cell.at("agent", SEARCH) if cell.tree["agent"].get(SEARCH) else {}
    if not isinstance(space, dict) or not all(
        values is None or (isinstance(values, list) and values) for values in space.values()
    ):
        raise UserError(f"agent.{SEARCH} must hold `option: [value, ...]` lines.")
    axes = {f"agent.{key}": Axis(values, True) for key, values in space.items() if values}
    check_count(size(axes))
    return {key: axis for key, axis in axes.items() if key not in fixed}


def _check_known(top: str, key: str) -> None:
    if top in TOP_KEYS:
        return
    if "." in top and top.partition(".")[0] in (*TOP_KEYS, "hydra"):
        nested = ": {".join(top.split(".")) + ": ..." + "}" * top.count(".")
        raise UserError(f"unknown key {key}. In YAML, write it as `{nested}`.")
    if ":" in top:
        raise UserError(f"unknown key {key}. In YAML, put a space after the colon.")
    raise UserError(
        f"unknown key {key}. {choices(top, [*TOP_KEYS, 'experiment'])} "
        "Other options start with one of these, as agent.alpha and schedule.after do."
    )
