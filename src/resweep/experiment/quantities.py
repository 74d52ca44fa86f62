"""The names of what can be drawn, ranked or claimed, and the ranking that each belongs to."""

from typing import Annotated

from pydantic import AfterValidator

Text = str | int | float | bool

QUANTITIES = ("auto", "return", "share", "regret", "reward", "online_regret", "steps", "backups")
_SPELLINGS = {name: name for name in (*QUANTITIES, "greedy", "online")} | {
    "backups": "backups_to_solve"
}
Quantity = Annotated[str, AfterValidator(lambda name: _SPELLINGS.get(name.lower(), name))]
"""One of QUANTITIES, a goal's share, a name that an agent logs, or a measure."""

TUNED_FOR = "tuned_for"
"""The label of a cell that serves one ranking alone."""
RANKING_NAMES = ("greedy", "online")
_OF_GREEDY_POLICY = {
    *("greedy", "auto", "return", "share", "regret", "scaled_regret", "shortfall", "dip", "area"),
    *("final_performance", "time_to_threshold", "backups_to_solve", "jumpstart", "transfer_ratio"),
    "never_reached",
}


GOAL = "goal_"
"""How the column of a goal's share starts."""
LABELS = ("env", "change", "agent", "case", "eval", "seed", "runs", "cell", TUNED_FOR)
"""The columns that say which cell a row is of. No logged number or measure may have their names."""


def is_goal(column: str) -> bool:
    return column[:-1] == GOAL


def ranking_behind(quantity: str) -> str:
    """The ranking whose cells a quantity is read from, if an agent is tuned for each ranking."""
    is_of_goal = is_goal(quantity.removeprefix("mean_").removeprefix("last_"))
    return "greedy" if quantity in _OF_GREEDY_POLICY or is_of_goal else "online"
