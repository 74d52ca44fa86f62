"""The sum of a geometric series."""

import numpy as np

from resweep.engine.compiler import compiled


@compiled(checked=False)
def series(ratio: float, terms: int) -> float:
    """ratio + ratio^2 + ..., to so many terms."""
    if ratio == 0 or ratio == 1:
        return ratio * terms
    return -ratio * np.expm1(terms * np.log(ratio)) / (1 - ratio)
