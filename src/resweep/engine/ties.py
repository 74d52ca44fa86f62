"""When two values count as equal."""

from resweep.engine.compiler import compiled

ROUNDING = 1e-12
"""Values that differ by this share of their size, or less, differ only by rounding."""


@compiled
def least_tied(best: float) -> float:
    """The smallest value that ties with the best."""
    return best * (1 - ROUNDING if best > 0 else 1 + ROUNDING)
