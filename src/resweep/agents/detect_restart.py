"""Detect, then restart: any other agent, which starts afresh whenever a detector sees a change."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts import find
from resweep.agents.parts.detector import BYTES_FOR_A_PAIR, Detector, detect, new_detector
from resweep.agents.parts.events import Events, new_events, report
from resweep.agents.parts.size import check_bytes
from resweep.agents.wrapper import Wrapper
from resweep.engine.compiler import compiled
from resweep.engine.loop import Hooks, Step
from resweep.engine.random import Rng, bits
from resweep.engine.records import Ints

RUNNING, ALARMED, RESTARTED = range(3)


class Watched(NamedTuple):
    events: Events
    """The inner agent's own ring, if it reports events: the run reads only the first it finds."""
    inner: Any
    detector: Detector
    status: Ints
    alarm: int
    """The kind of its own event."""


class DetectRestart(Wrapper):
    """Runs another agent, and replaces it with a new one at each alarm."""

    hazard: float = Field(gt=0, lt=1, description="The prior chance of a change at a pair's try.")

    own_events = ("alarm: this action's outcomes have changed",)
    reacts_to_events = True

    def check(self, task: Task) -> None:
        size = BYTES_FOR_A_PAIR * task.n_states * task.n_actions
        check_bytes(size, "detect_restart's detectors", "Use a smaller world.")
        super().check(task)

    def first_memory(self, task: Task, rng: Rng) -> Watched:
        detector, status = new_detector(task, self.hazard), np.full(1, RUNNING)
        return self.holding(
            Watched(new_events(), None, detector, status, 0), self.new_inner(task, rng)
        )

    def holding(self, memory: Watched, inner: Any) -> Watched:
        names = self.inner.event_names
        events = (names and find(inner, Events)) or memory.events
        return memory._replace(inner=inner, events=events, alarm=len(names))

    def reacted(self, memory: Watched, task: Task, rng: Rng) -> Watched:
        if memory.status[0] != ALARMED:
            return self.holding(memory, self.inner.reacted(memory.inner, task, rng))
        with np.errstate(over="ignore"):
            bits(rng)  # a plain agent's new generator must not repeat its last
        fresh = self.first_memory(task, rng)
        fresh.status[0] = RESTARTED
        return fresh

    def hooks(self) -> Hooks:  # type: ignore[override]
        its_begin, its_act, its_learn, its_value = map(compiled, self.inner.hooks())

        def begin(memory: Watched, state: int, rng: Rng) -> None:
            memory.status[0] = RUNNING
            its_begin(memory.inner, state, rng)

        def act(memory: Watched, state: int, rng: Rng) -> int:
            if memory.status[0] == RESTARTED:  # for the new agent, an episode begins here
                memory.status[0] = RUNNING
                its_begin(memory.inner, state, rng)
            return its_act(memory.inner, state, rng)

        def learn(memory: Watched, step: Step, rng: Rng) -> int:
            if detect(memory.detector, step):
                memory.status[0] = ALARMED
                report(memory.events, step, memory.alarm)
                return 0
            return its_learn(memory.inner, step, rng)

        def value(memory: Watched, state: int, action: int) -> float:
            return its_value(memory.inner, state, action)

        return Hooks(begin, act, learn, value)
