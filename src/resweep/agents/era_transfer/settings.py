"""The agent's main numbers, and how each of its parts is switched off.

A unit of reward is how far the best pair's mean reward is above the average pair's.
"""

import math
from typing import Literal, NamedTuple


class Settings(NamedTuple):
    """Those with no value here are the agent's options. The rest were fitted with them."""

    hazard: float
    alarm: float
    bonus: float
    curiosity: float
    patrol: float
    budget: float
    stages: int

    worlds: int = 6
    """How many earlier worlds are kept."""
    returns: float = 1.0
    """How many returns to earlier worlds are expected for each era so far."""
    sparse: float = 1.0
    """1 if many pairs may pay exactly the usual reward, and 0 if not."""
    caution: float = 30.0
    """How much more its doubts count against a pair that used to pay well."""
    unseen: float = 0.02
    """The weight of the chance that a pair has an outcome not yet seen."""
    blocked: float = 5.0
    """The weight of a patrol to a pair that does nothing, as at a wall, over that of `patrol`."""
    locality: float = 0.85
    """0 if a redrawn pair may lead anywhere, however short the known pairs' steps are."""
    loss: float = 1.6
    """By how many units a changed pair may beat the best state, if the start has lost a unit."""
    siblings: float = 1.0
    """1 if a pair is in doubt once another action in its state seems to have changed."""
    youth: float = 1500.0
    """About how many steps go to trying pairs again while a world with chance is charted."""


Part = Literal[
    "alarms", "recall", "sparsity", "caution", "error", "curiosity", "patrol", "unseen", "blocked",
    "locality", "loss", "siblings", "stages", "youth",
]  # fmt: skip
OFF: dict[Part, dict[str, float]] = {
    "alarms": {"alarm": math.inf},
    "recall": {"worlds": 1, "returns": 0.0},
    "sparsity": {"sparse": 0.0},
    "caution": {"caution": 0.0},
    "error": {"bonus": 0.0},
    "curiosity": {"curiosity": 0.0},
    "patrol": {"patrol": 0.0},
    "unseen": {"unseen": 0.0},
    "blocked": {"blocked": 0.0},
    "locality": {"locality": 0.0},
    "loss": {"loss": 0.0},
    "siblings": {"siblings": 0.0},
    "stages": {"stages": 0},
    "youth": {"youth": 0.0},
}
