"""How a world looks: plain data that figures, replays and Gymnasium's `render` all draw."""

import math
import string
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from resweep.worlds.legend import RESERVED

Cell = tuple[int, int]
Place = tuple[float, float]
GOAL_SYMBOLS = "".join(c for c in string.ascii_uppercase + string.digits if c not in RESERVED)


class Link(NamedTuple):
    state: int
    action: int
    next: int | None
    """None if the episode ends."""
    prob: float = 1.0
    reward: float = 0.0


class Graph(NamedTuple):
    places: tuple[Place, ...]
    """By state."""
    links: tuple[Link, ...]
    starts: tuple[int, ...]
    actions: tuple[str, ...]


class Scene(NamedTuple):
    """A picture of a world, in grid coordinates (row, column)."""

    tiles: tuple[str, ...]
    """A row a string, in a maze's symbols. Any other letter is a goal."""
    labels: tuple[tuple[int, int, str], ...] = ()
    parcels: tuple[tuple[int, int, int], ...] = ()
    """Where each numbered thing lies."""
    arrows: tuple[tuple[int, int, int, int], ...] = ()
    agent: Cell | None = None
    carried: int | None = None
    graph: Graph | None = None
    """If there is one, it is drawn in place of the rest."""


@dataclass(frozen=True)
class View:
    """The view of a world whose states are the cells of a grid, in reading order."""

    tiles: tuple[str, ...]

    states_are_cells: ClassVar[bool] = True
    """Whether state n is the nth cell. Writing `cell` declares that it is not."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.states_are_cells = cls.cell is View.cell

    @classmethod
    def plain(cls, n_states: int) -> View:
        """For a world with no geometry: its states in a row, or a square if there are many."""
        columns = n_states if n_states <= 12 else math.ceil(math.sqrt(n_states))
        text = ("." * n_states).ljust(math.ceil(n_states / columns) * columns, "#")
        return cls(tuple(text[i : i + columns] for i in range(0, len(text), columns)))

    @property
    def shape(self) -> Cell:
        return len(self.tiles), len(self.tiles[0])

    def is_grid_of(self, n_states: int) -> bool:
        """Whether each state has a cell to itself, so that values can be drawn on the cells."""
        return self.states_are_cells and n_states <= self.shape[0] * self.shape[1]

    def cell(self, state: int) -> Cell:
        return divmod(state, self.shape[1])

    def state_at(self, cell: Cell) -> int:
        """The state of an episode that starts in this cell."""
        return cell[0] * self.shape[1] + cell[1]

    def describe(self, state: int) -> str:
        return str(self.cell(state))

    def scene(self, state: int | None = None) -> Scene:
        return Scene(self.tiles, agent=None if state is None else self.cell(state))
