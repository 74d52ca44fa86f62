"""The picture of a world with no geometry: its states as nodes, and its outcomes as arrows."""

import math
from dataclasses import dataclass

import numpy as np

from resweep.worlds.view import Cell, Graph, Link, Place, Scene, View
from resweep.worlds.world import World

MOST_STATES, MOST_OUTCOMES = 128, 2000
"""A larger graph would show nothing, so its states are drawn as cells."""


@dataclass(frozen=True)
class GraphView(View):
    graph: Graph

    def cell(self, state: int) -> Cell:
        return self.graph.places[state]  # type: ignore[return-value]

    def describe(self, state: int) -> str:
        return f"state {state}"

    def scene(self, state: int | None = None) -> Scene:
        return Scene(self.tiles, graph=self.graph)


def pictured(world: World, like: World) -> View:
    """The view to draw. Its nodes stand where those of `like` do, so that the two compare."""
    is_small = world.n_states <= MOST_STATES and np.count_nonzero(world.prob) <= MOST_OUTCOMES
    if not is_small or world.view != View.plain(world.n_states):
        return world.view
    starts = tuple(np.flatnonzero(world.start).tolist())
    return GraphView(
        world.view.tiles, Graph(_places(like), _links(world), starts, world.action_names)
    )


def _links(world: World) -> tuple[Link, ...]:
    """One for each pair and successor, with the mean of its rewards."""
    totals: dict[tuple[int, int, int | None], tuple[float, float]] = {}
    for at in map(tuple, np.argwhere(world.prob > 0).tolist()):
        key = at[0], at[1], None if world.terminal[at] else int(world.next[at])
        prob, paid = totals.get(key, (0.0, 0.0))
        totals[key] = prob + world.prob[at], paid + world.prob[at] * world.reward[at]
    return tuple(
        Link(*key, float(f"{prob:.4g}"), float(f"{paid / prob:.4g}"))
        for key, (prob, paid) in totals.items()
    )


def _places(world: World) -> tuple[Place, ...]:
    """In columns by distance from the starts, if that is wider than tall; or else on a circle."""
    leads = np.zeros((world.n_states,) * 2, np.bool_)
    live = (world.prob > 0) & ~world.terminal
    leads[np.nonzero(live)[0], world.next[live]] = True
    rows, columns = np.zeros(world.n_states), np.full(world.n_states, -1)
    layer = np.flatnonzero(world.start)
    while len(layer):
        rows[layer], columns[layer] = (
            np.arange(len(layer)) - (len(layer) - 1) / 2,
            columns.max() + 1,
        )
        fresh = np.flatnonzero(leads[layer].any(axis=0) & (columns < 0))
        sources = leads[np.ix_(layer, fresh)]  # each goes beside those that lead to it
        layer = fresh[np.argsort(rows[layer] @ sources / sources.sum(axis=0), kind="stable")]
        layer = layer if len(layer) else np.flatnonzero(columns < 0)[:1]
    if np.bincount(columns).max() <= columns.max() + 1:
        return tuple(zip(rows.tolist(), columns.astype(float).tolist(), strict=True))
    turn, radius = math.tau / world.n_states, max(world.n_states / 8, 0.8)
    return tuple(
        (round(-radius * math.sin(turn * state), 3), round(-radius * math.cos(turn * state), 3))
        for state in range(world.n_states)
    )
