"""The phases of a run: how long each is, and what changes it makes to the original world."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np
from pydantic.alias_generators import to_snake

from resweep.engine.digest import digest
from resweep.engine.records import Ints
from resweep.errors import UserError
from resweep.experiment.branches import Branch, Changes, in_words, walk, with_each
from resweep.experiment.course import Course
from resweep.experiment.identity import is_built_in
from resweep.experiment.plugins import instantiate
from resweep.experiment.settings import PhaseOptions, Protocol
from resweep.worlds.base import Alteration, Change, Env, Policy
from resweep.worlds.changes import Reconfigure
from resweep.worlds.timelines import Timeline
from resweep.worlds.world import World

DEFAULT_EVERY = {"episodes": 1, "steps": 100}
THIN_ABOVE, THIN_TO = 5000, 100
"""If phase 0 would have over THIN_ABOVE checkpoints, it gets about THIN_TO."""
MAX_PHASES = 1000


class MisfitError(UserError):
    """A change that means nothing in its env."""

    def __init__(self, change: Alteration, env: Env) -> None:
        super().__init__(f"the change {to_snake(change.class_name())} means nothing in this env.")
        self.env = env


@dataclass(frozen=True)
class Phase:
    env: Env
    changes: Changes
    length: int
    every: int
    key: str = "change"
    """Where its change stands in the config."""
    reset: bool = False
    scored: bool = True

    @property
    def n_checkpoints(self) -> int:
        return _checkpoints_in(self.length, self.every)

    @cached_property
    def checkpoints(self) -> Ints:
        return np.minimum(np.arange(self.n_checkpoints) * self.every, self.length)

    @cached_property
    def parts(self) -> list[Alteration]:
        """Its changes and timelines, at any depth."""
        return [each.timeline if isinstance(each, Branch) else each for each in walk(self.changes)]

    @cached_property
    def timing(self) -> str:
        """A digest of all that decides when a run is in which of the phase's worlds."""
        timelines = (part.identity() for part in self.parts if isinstance(part, Timeline))
        return digest(self.length, self.every, *timelines)

    @cached_property
    def runs_users_code(self) -> bool:
        """Whether beginning it may call a user's code, that of the agent included."""
        return not (self.fixed and all(map(is_built_in, self.parts)))

    @cached_property
    def fixed(self) -> Course | None:
        """Its course, if no change looks at the policy."""
        chooses = any(isinstance(part, Change) and part.looks_at_policy for part in self.parts)
        return None if chooses else Course(self.env, self.changes)

    def course(self, ending: World, policy: Policy) -> Course:
        """Its course for a run that leaves `ending` with `policy`."""
        chosen = with_each(self.changes, lambda change: change.choose(ending, policy))
        key = "".join(each.identity() for each in walk(chosen) if isinstance(each, Change))
        return self._courses.get(key) or self._courses.setdefault(key, Course(self.env, chosen))

    @cached_property
    def _courses(self) -> dict[str, Course]:
        return {}

    def in_words(self) -> str:
        return in_words(self.changes)


def phases_of(env: Env, config: Any, protocol: Protocol) -> tuple[Phase, ...]:
    entries = _entries(config)
    first, *later = _spans(list(entries.values()), protocol)
    phases = [Phase(env, (), *first, key="env")]
    for (key, options), span in zip(entries.items(), later, strict=True):
        changes = _changes(options.change, env, key)
        if starts := options.model_dump(include={"starts", "eval_starts"}, exclude_none=True):
            changes.append(Reconfigure(env=starts))
        phases.append(Phase(env, tuple(changes), *span, key, options.reset, options.scored))
    if len(phases) > 1 and not any(phase.scored for phase in phases[1:]):
        raise UserError("change.phases: every phase has `scored: false`. Score at least one.")
    return tuple(phases)


def count_checkpoints(config: Any, protocol: Protocol) -> int:
    """How many rows a run has, without making any change or world."""
    return sum(_checkpoints_in(*span) for span in _spans(list(_entries(config).values()), protocol))


def _checkpoints_in(length: int, every: int) -> int:
    return -(-length // every) + 1


def _entries(config: Any) -> dict[str, PhaseOptions]:
    """The phases after the first, by the key of their change."""
    if not _lists(config, "phases"):
        return {"change": PhaseOptions.parse({"change": config}, "change")}
    return {
        f"change.phases.{number}.change": PhaseOptions.parse(entry, f"change.phases.{number}")
        for number, entry in enumerate(_only_list(config, "phases", "change"))
    }


def _spans(entries: list[PhaseOptions], protocol: Protocol) -> list[tuple[int, int]]:
    """Every phase's length, and the spacing of its checkpoints."""
    schedule = protocol.schedule
    every = protocol.eval.every or DEFAULT_EVERY[schedule.unit]
    intervals = schedule.before // every
    thinning = -(-intervals // THIN_TO) if intervals > THIN_ABOVE else 1
    lengths = [schedule.after if each.length is None else each.length for each in entries]
    return [(schedule.before, every * thinning), *((length, every) for length in lengths)]


def _changes(config: Any, env: Env, key: str) -> list[Change | Branch]:
    if _lists(config, "changes"):
        parts = enumerate(_only_list(config, "changes", key))
        return [each for i, part in parts for each in _changes(part, env, f"{key}.changes.{i}")]
    if _lists(config, "phases"):
        raise UserError(
            f"{key}: a sequence of phases cannot be part of another change. "
            "List all the phases in change.phases."
        )
    change = instantiate(config, Alteration, key)
    if not change.fits(env):
        raise MisfitError(change, env)
    if not isinstance(change, Timeline):
        return [cast(Change, change)]
    among = (
        () if inner is None else tuple(_changes(inner, env, f"{key}.{name}"))
        for name, inner in change.changes().items()
    )
    return [Branch(key, change, tuple(among))]


def _lists(config: Any, name: str) -> bool:
    return isinstance(config, dict) and name in config and "_target_" not in config


def _only_list(config: dict[str, Any], name: str, key: str) -> list[Any]:
    if extra := set(config) - {name}:
        raise UserError(f"unknown key {key}.{min(extra)}. Allowed: {name}.")
    if not isinstance(config[name], list) or not 0 < len(config[name]) <= MAX_PHASES:
        raise UserError(f"{key}.{name} must be a list of 1 to {MAX_PHASES:,} entries.")
    return config[name]
