"""A cell: one fully checked combination of env, change, agent and protocol."""

import copy
import json
import re
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from resweep.agents.base import Agent
from resweep.agents.wrapper import Wrapper
from resweep.engine.records import Records
from resweep.experiment.built_worlds import BuiltWorld, hold
from resweep.experiment.keys import keys_of
from resweep.experiment.phases import Phase, phases_of
from resweep.experiment.plugins import class_of, instantiate
from resweep.experiment.quantities import GOAL
from resweep.experiment.record import check_logs, record_type
from resweep.experiment.settings import Protocol
from resweep.experiment.survey import Survey, survey
from resweep.worlds.base import Env

Config = dict[str, Any]
Labels = dict[str, Any]

AS_JUDGED = re.compile(r"as_judged(?: or (0?\.\d+))?")
"""An option with such a value becomes the discount that the agent is judged by.

The number is for worlds with no discount, in which an agent could not plan.
"""


class Cell:
    """Building one checks everything that can be checked without training."""

    env: Env
    phases: tuple[Phase, ...]
    worlds: Survey
    config: Config
    _held: list[BuiltWorld]
    """One run's own worlds stay built as long as it lasts."""

    def __init__(self, labels: Labels, config: Config, by_setting: dict[str, Cell]) -> None:
        """Cells that differ only in their agent share their worlds, through `by_setting`."""
        self.labels = labels
        self.protocol = Protocol.parse(
            {k: config[k] for k in Protocol.model_fields if k in config}, ""
        )
        kind = class_of(config.get("agent"), Agent, "agent")
        if issubclass(kind, Wrapper):
            kind = class_of(config["agent"].get("inner"), Agent, "agent.inner")
        own_gamma = getattr(kind, "undiscounted_gamma", Agent.undiscounted_gamma)
        config = config | {"env": _with_gamma(config["env"], 1, own_gamma)}
        like = by_setting.setdefault(_spelled(config | {"agent": None}), self)
        if like is not self:
            self.env, self.phases, self.worlds = like.env, like.phases, like.worlds
        else:
            self.env = instantiate(config["env"], Env, "env")
            env = self.env.of_run(self.protocol.seed, 0)
            self.phases = phases_of(env, config.get("change"), self.protocol)
            self.worlds, worlds = survey(self.phases, self.protocol)
            hold(worlds)  # the next cell is likely to need them too
        discount = self.worlds.task.discount
        self.config = config | {"agent": _with_gamma(config["agent"], discount, own_gamma)}
        self.agent = instantiate(self.config["agent"], Agent, "agent")
        self.agent.check(self.worlds.task)
        check_logs(self.agent, self.worlds.goals)
        self.keys = keys_of(self.agent, self.phases, self.worlds, self.protocol)

    @property
    def key(self) -> str:
        return self.keys.rows

    @property
    def runs(self) -> int:
        return self.protocol.runs

    @property
    def n_checkpoints(self) -> int:
        return sum(phase.n_checkpoints for phase in self.phases)

    @property
    def name(self) -> str:
        return name_of(self.labels)

    @property
    def columns(self) -> list[str]:
        """Those of its rows that not every cell has."""
        return [*(GOAL + goal for goal in self.worlds.goals), *self.agent.logs]

    def of_run(self, run: int, seed: int | None = None) -> Cell:
        """The cell as one run meets it. Its own worlds are those of run 0."""
        env = self.env.of_run(self.protocol.seed if seed is None else seed, run)
        if env is self.env:
            return self
        other = copy.copy(self)
        other.phases = tuple(replace(phase, env=env) for phase in self.phases)
        other.worlds, other._held = survey(other.phases, self.protocol, like=self.worlds)
        return other

    def first_stays(self, phase: int) -> Records:
        """Those of run 0, not solved. Drawing them checks the phase's timelines."""
        course, numbers = self.worlds.courses[phase], self.worlds.numbers[phase]
        return course.stays(self.phases[phase].length, numbers, self.protocol.seed, 0, phase)

    @cached_property
    def is_evaluated(self) -> bool:
        return self.protocol.eval.mode != "none" and self.agent.has_values

    @cached_property
    def record_type(self) -> np.dtype[Any]:
        return record_type(self.n_checkpoints, len(self.phases), self.worlds.goals, self.agent.logs)


def label_of(value: Any) -> Any:
    """A swept value as it stands in a column: lists and mappings become text."""
    return json.dumps(value, separators=(",", ":")) if isinstance(value, list | dict) else value


def name_of(labels: Labels) -> str:
    return " ".join(f"{key}={value}" for key, value in labels.items() if value is not None)


def competitor(labels: Labels) -> str:
    options = (
        f"{k.removeprefix('agent.')}={v}" for k, v in labels.items() if k.startswith("agent.")
    )
    return " ".join([str(labels["agent"]), *options])


def as_written(key: str, value: Any) -> str:
    return f"{key}={value if isinstance(value, str) else json.dumps(value)}"


def _spelled(node: Any) -> str:
    """Text that differs whenever configs do. Objects from Python may have the same name."""
    if isinstance(node, dict):
        return "{" + ",".join(f"{key!r}:{_spelled(value)}" for key, value in node.items()) + "}"
    if isinstance(node, list):
        return f"[{','.join(map(_spelled, node))}]"
    return repr(node) if type(node) in (str, int, float, bool, type(None)) else f"<{id(node)}>"


def _with_gamma(options: Config, discount: float, own_gamma: float) -> Config:
    asks = {
        key: AS_JUDGED.fullmatch(value) for key, value in options.items() if isinstance(value, str)
    }
    if isinstance(options.get("inner"), dict):
        options = options | {"inner": _with_gamma(options["inner"], discount, own_gamma)}
    return options | {
        key: discount if discount < 1 else float(found[1] or own_gamma)
        for key, found in asks.items()
        if found
    }
