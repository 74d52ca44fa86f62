"""Arrays of small records: compact, and read the same way (`edge.reward`) compiled or not."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from resweep.engine.compiler import compiled

Records = NDArray[Any]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


def record(**fields: str) -> np.dtype[Any]:
    """A record type from field names and NumPy type codes."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def fields_of(records: Records) -> np.void:
    """The first record, to read and write by key. In Python, keys are quicker than attributes."""
    return records.view(_without_attributes(records.dtype))[0]


@cache
def _without_attributes(kind: np.dtype[Any]) -> np.dtype[Any]:
    return np.dtype((np.void, kind))


@compiled
def signed(number: Any) -> int:
    """A stored index as an ordinary integer. Numba's `int` would leave it unsigned."""
    return int(np.int64(number))
