"""Taking the events that an agent reports out of its memory, before they are written over."""

import copy
from typing import Any

import numpy as np

from resweep.agents.base import Agent
from resweep.agents.parts import find
from resweep.engine.events import EVENT, KEPT, Events, new_events
from resweep.engine.records import Records
from resweep.errors import UserError

MOST_EVENTS = 100_000
"""Later events of a run are counted, but not kept."""

_SILENT = new_events()


class EventLog:
    def __init__(self) -> None:
        self.in_phase = self.kept_in_phase = 0
        self._ring, self._taken, self._room = _SILENT, bytearray(), MOST_EVENTS

    def begin_phase(self) -> None:
        self.in_phase = self.kept_in_phase = 0

    def watch(self, agent: Agent, memory: Any, clock: np.void) -> Events:
        """Find the ring that the agent reports to, before a call of the loop.

        Events that it holds already have been taken, or are not this run's.
        """
        self._ring = (agent.event_names and find(memory, Events)) or _SILENT
        clock["events"] = clock["events_read"] = self._ring.total[0]
        clock["events_at_once"] = 1 if agent.reacts_to_events else KEPT // 2
        return self._ring

    def take(self, clock: np.void) -> bool:
        """Take the events of that call. Returns whether there were any."""
        ring, self._ring = self._ring, _SILENT
        first, count = int(clock["events_read"]), int(clock["events"] - clock["events_read"])
        if count > KEPT:
            raise UserError(
                f"an agent may report at most {KEPT // 2} events in one step. Report fewer."
            )
        if kept := min(count, self._room):
            self._taken += ring.entries.take(range(first, first + kept), mode="wrap").tobytes()
        self.in_phase, self.kept_in_phase = self.in_phase + count, self.kept_in_phase + kept
        self._room -= kept
        return count > 0

    def fork(self) -> EventLog:
        other = copy.copy(self)
        other._taken = self._taken.copy()
        return other

    def kept(self) -> bytes:
        return bytes(self._taken)

    def of_phase(self) -> Records:
        every = np.frombuffer(self.kept(), EVENT)
        return every[len(every) - self.kept_in_phase :]
