"""The log in which an agent notes the moments that matter, such as an alarm."""

from typing import NamedTuple

import numpy as np

from resweep.engine.records import Ints, Records, record

EVENT = record(time="i8", kind="i8", state="i8", action="i8", next="i8", reward="f8", t="i8")
"""The loop adds `t`: the episode or step of the phase in which it happened, from 1."""
KEPT = 256


class Events(NamedTuple):
    entries: Records
    """A ring of the latest `KEPT`. The run reads them before they are written over."""
    total: Ints


def new_events() -> Events:
    return Events(np.zeros(KEPT, EVENT), np.zeros(1, np.int64))
