"""The numbers that were fitted, and how each part of the agent is switched off.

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

    # The posterior.
    worlds: int = 6
    """How many earlier worlds are kept."""
    together: float = 0.7
    """The prior chance that a kind of pair has the same share redrawn as the era as a whole."""
    same_reward: float = 0.65
    """The prior chance that a redrawn pair's outcomes pay as they did."""
    reward_alone: float = 0.55
    """If they do not, the prior chance that they are as likely as they were."""
    sparse: float = 1.0
    """1 if many pairs may pay exactly the usual reward, and 0 if not."""
    spread: float = 0.3
    """The least variance of the other pairs' rewards, in units squared."""
    novelty: float = 3.3
    """How many times as much room is left for a new outcome as has been needed so far."""

    # The alarm.
    pooled: float = 0.12
    """The share of pairs that a change at many is taken to touch."""
    one_pair: float = 0.025
    """The odds that one pair needs, as a share of `alarm` for each pair that is known."""
    eased: float = 8.0
    """How many times lower both limits are once the world has been seen to change."""
    recall: float = 25.0
    """The odds that an earlier world needs."""
    returns: float = 1.0
    """How many returns to earlier worlds are expected for each era so far."""
    restless_pair: float = 10.0
    restless_state: float = 1.5
    """How much each earlier change, of the pair or in its state, raises a pair's hazard."""

    # The bonus.
    unseen: float = 0.5
    """The weight of an outcome not yet seen, in a pair's standard error."""
    margin: float = 0.06
    """By how many units a changed pair may beat the best state."""
    loss: float = 2.3
    """And by how many more, if the start is worth a unit less than it once was."""
    locality: float = 0.85
    """0 if a redrawn pair may lead anywhere, however short the known pairs' steps are."""
    blocked: float = 0.008
    """The weight of the chance that a pair which does nothing, as at a wall, now leads on."""
    focus: float = 3.0
    """The bonus, in units, for an action whose reward has gone and not been found."""
    caution: float = 8.0
    """How much more its doubts count against a pair that used to pay."""
    compound: float = 0.55
    """The share of the optimism ahead that is added to a pair's own."""
    youth: float = 1000.0
    """About how many steps go to trying pairs again while a world with chance is charted."""
    few: float = 5.0
    """With more states than this, such tries are worth less and less of a detour."""
    hidden: float = 0.1
    """By how many units an outcome not yet seen may beat the best state."""
    prized: float = 4.0
    """How much more a pair that pays is cared for, where few do."""
    cap: float = 10.0
    """A try may gain so many times what the start is worth, which is little if the goal is far."""
    crowding: float = 0.75
    """How the competition among pairs grows with the number of states."""
    short: float = 1.1
    """How much larger the standard error's weight is in an episode of one step."""

    # Planning.
    tolerance: float = 0.003
    """The smallest change in a value that is passed on, in units."""
    moved: float = 0.15
    """How far the posterior may move before every pair is looked at again."""


Part = Literal[
    "alarms", "recall", "kinds", "sparsity", "restlessness", "error", "unseen", "curiosity",
    "patrol", "blocked", "locality", "loss", "focus", "caution", "compounding", "stages", "youth",
]  # fmt: skip
OFF: dict[Part, dict[str, float]] = {
    "alarms": {"alarm": math.inf},
    "recall": {"worlds": 1, "returns": 0.0},
    "kinds": {"together": 1.0},
    "sparsity": {"sparse": 0.0},
    "restlessness": {"restless_pair": 0.0, "restless_state": 0.0},
    "error": {"bonus": 0.0},
    "unseen": {"unseen": 0.0},
    "curiosity": {"curiosity": 0.0},
    "patrol": {"patrol": 0.0},
    "blocked": {"blocked": 0.0},
    "locality": {"locality": 0.0},
    "loss": {"loss": 0.0},
    "focus": {"focus": 0.0},
    "caution": {"caution": 0.0},
    "compounding": {"compound": 0.0},
    "stages": {"stages": 0},
    "youth": {"youth": 0.0},
}
