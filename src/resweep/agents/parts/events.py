"""Reporting the moments that matter, such as an alarm. They go to events.parquet and to replays."""

from resweep.engine.compiler import compiled
from resweep.engine.events import Events, new_events
from resweep.engine.loop import Step

__all__ = ["Events", "new_events", "report"]


@compiled
def report(events: Events, step: Step, kind: int) -> None:
    """Note that something happened at this step. `kind` indexes the agent's `event_names`."""
    entry = events.entries[events.total[0] % len(events.entries)]
    entry.time, entry.kind, entry.reward = step.time, kind, step.reward
    entry.state, entry.action, entry.next = step.state, step.action, step.next
    events.total[0] += 1
