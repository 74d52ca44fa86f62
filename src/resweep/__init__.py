"""Study how model-based reinforcement-learning agents adapt when their world changes.

The names below load on first use, so that the command line starts quickly.
"""

lazy from resweep.analysis.results import Results
lazy from resweep.api import load, optimal_return, run, save, table, world
lazy from resweep.checker import check
lazy from resweep.errors import UserError

__all__ = [
    "Results",
    "UserError",
    "check",
    "load",
    "optimal_return",
    "run",
    "save",
    "table",
    "world",
]
