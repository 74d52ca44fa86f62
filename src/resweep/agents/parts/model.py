"""A learned model: each pair's outcomes with their counts, and each state's predecessors."""

import copy
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts.values import Values, best_value_unchecked
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.records import Ints, Records, record, signed

ModelKind = Annotated[
    Literal["auto", "latest", "counts"],
    Field(
        description="Keep a pair's latest outcome, or count all. Auto counts once there is chance."
    ),
]
RewardKind = Annotated[
    Literal["latest", "mean"],
    Field(description="Which reward the model keeps for a transition."),
]

NO_EDGE = 0
"""Edge 0 is never used: it ends every list, and stands for a pair that was never tried."""

EDGE = record(
    reward="f8",
    discount="f8",  # gamma, or 0 if the episode terminates
    stamp="i8",  # left to the agent
    next="u4",
    sibling="u4",  # the same pair's next edge
    pair="u4",
    head="u4",  # the same pair's first edge
    also_into="u4",  # the next edge into the same state
    prob="f8",
    count="f8",
    tries="f8",  # on a first edge: the sum of the pair's counts
)


class Model(NamedTuple):
    edges: Records
    """Edges 1 to `n_known[0]` are the known pairs' first edges, in the order of discovery."""
    head: NDArray[np.uint32]
    """By pair: its first edge."""
    first_into: NDArray[np.uint32]
    """By state: the first edge that leads to it."""
    n_known: Ints
    n_siblings: Ints
    gamma: float
    latest: bool
    mean_reward: bool
    auto: bool
    """Whether it starts to count outcomes when the world comes to have chance."""

    def __deepcopy__(self, memo: object) -> "Model":
        return Model(self._edges_with_room(self.room), *copy.deepcopy(self[1:]))

    @property
    def room(self) -> int:
        """For edges beyond each pair's first."""
        return len(self.edges) - len(self.head) - 1

    def refitted(self, old: Task, new: Task) -> "Model":
        """This model, fit for a task that a change has added to."""
        if self.latest and not (self.auto and new.stochastic):
            return self
        room = max(new.n_outcomes, self.room * new.n_outcomes // old.n_outcomes)
        return self._replace(edges=self._edges_with_room(room), latest=False)

    def _edges_with_room(self, room: int) -> Records:
        """Only the edges in use are copied: most of the array is room to grow."""
        siblings = len(self.head) + 1
        edges = np.zeros(siblings + room, EDGE)
        for used in slice(self.n_known[0] + 1), slice(siblings, siblings + self.n_siblings[0]):
            edges[used].view(np.uint8)[:] = self.edges[used].view(np.uint8)
        return edges


def new_model(task: Task, gamma: float, kind: str = "auto", rewards: str = "latest") -> Model:
    pairs = task.n_states * task.n_actions
    latest = kind == "latest" or (kind == "auto" and not task.stochastic)
    return Model(
        edges=np.zeros(1 + pairs + (0 if latest else task.n_outcomes), EDGE),
        head=np.zeros(pairs, np.uint32),
        first_into=np.zeros(task.n_states, np.uint32),
        n_known=np.zeros(1, np.int64),
        n_siblings=np.zeros(1, np.int64),
        gamma=gamma,
        latest=latest,
        mean_reward=rewards == "mean",
        auto=kind == "auto",
    )


@compiled(checked=False)
def head_of(model: Model, pair: int) -> int:
    """A pair's first edge, or NO_EDGE."""
    if not 0 <= pair < len(model.head):
        raise IndexError("a pair is out of range")
    return signed(model.head[pair])


@compiled(checked=False)
def tries(model: Model, pair: int) -> float:
    """How many observations of a pair the model holds."""
    return model.edges[head_of(model, pair)].tries


@compiled(checked=False)
def edge_of(model: Model, pair: int, step: Step) -> int:
    """The pair's edge for the step's outcome, or NO_EDGE.

    Another reward is another outcome, unless the model keeps mean rewards.
    """
    index = head_of(model, pair)
    while index:
        edge = model.edges[index]
        same_end = edge.next == step.next and (edge.discount == 0) == step.terminated
        if same_end and (edge.reward == step.reward or model.mean_reward):
            break
        index = int(edge.sibling)
    return index


@compiled(checked=False)
def observe(
    model: Model, pair: int, reward: float, after: int, terminal: bool, weight: float
) -> None:
    """Record that `pair` led to `after`, as `weight` observations.

    A weight of 0 is a guess: it stands until the pair's first real observation.
    """
    index, discount = head_of(model, pair), 0.0 if terminal else model.gamma
    while index and not (
        model.edges[index].next == after and model.edges[index].discount == discount
    ):
        index = int(model.edges[index].sibling)
    edge = model.edges[np.uint32(index or new_edge(model, pair, after, discount))]
    head = model.edges[edge.head]
    edge.count += weight
    head.tries += weight
    if model.mean_reward and edge.count > weight:
        edge.reward += (reward - edge.reward) * weight / edge.count
    else:
        edge.reward = reward
    if head.sibling:
        normalise(model, int(edge.head))
    else:
        edge.prob = 1.0


@compiled
def new_edge(model: Model, pair: int, after: int, discount: float) -> int:
    if after < 0:
        raise IndexError("a state is out of range")
    index = int(model.head[pair])
    last = model.edges[index]
    if index == NO_EDGE:
        model.n_known[0] += 1
        index = int(model.n_known[0])
        model.head[pair] = index
    elif model.latest or (last.tries == 0 and last.sibling == NO_EDGE):
        _unlink(model, index)
        last.tries = 0.0
    else:
        while last.sibling:
            last = model.edges[last.sibling]
        model.n_siblings[0] += 1
        index = len(model.head) + int(model.n_siblings[0])
        last.sibling = index
    edge = model.edges[index]
    edge.pair, edge.head, edge.count = pair, model.head[pair], 0.0
    edge.next, edge.discount = after, discount
    edge.also_into = model.first_into[after]
    model.first_into[after] = index
    return index


@compiled(checked=False)
def _unlink(model: Model, index: int) -> None:
    """Take an edge off the list of those into its state."""
    edge = model.edges[index]
    at = model.first_into[edge.next]
    if at == index:
        model.first_into[edge.next] = edge.also_into
        return
    while model.edges[at].also_into != index:
        at = model.edges[at].also_into
    model.edges[at].also_into = edge.also_into


@compiled(checked=False)
def normalise(model: Model, head: int) -> None:
    total = model.edges[head].tries
    share = 1.0 / total if total > 0 else 0.0
    while head:
        edge = model.edges[head]
        edge.prob = edge.count * share
        head = int(edge.sibling)


@compiled
def forget(model: Model, pair: int, after: int) -> None:
    """Drop a pair's transition to `after`, or all of its transitions if `after` is -1."""
    index = head = head_of(model, pair)
    total = 0.0
    while index:
        edge = model.edges[index]
        if after == -1 or edge.next == after:
            edge.count = edge.reward = 0.0
        total += edge.count
        index = int(edge.sibling)
    model.edges[head].tries = total
    if total == 0 and model.edges[head].sibling == NO_EDGE:
        model.edges[head].discount = 0.0
    normalise(model, head)


@compiled(checked=False)
def estimate_unchecked(model: Model, values: Values, head: int) -> float:
    edge = model.edges[np.uint64(head)]
    total = edge.reward + edge.discount * best_value_unchecked(values, int(edge.next))
    if edge.sibling != NO_EDGE:  # a lone edge is certain
        total *= edge.prob
        while edge.sibling:
            edge = model.edges[edge.sibling]
            ahead = edge.discount * best_value_unchecked(values, int(edge.next))
            total += edge.prob * (edge.reward + ahead)
    return total


@compiled
def estimate(model: Model, values: Values, pair: int) -> float:
    """The sum over s' of P (R + gamma max Q(s', .)); 0 for a pair that was never tried."""
    if len(model.first_into) * len(values.actions) != len(values.q):
        raise IndexError("the model and the values are of different sizes")
    return estimate_unchecked(model, values, head_of(model, pair))


@compiled
def likeliest(model: Model, pair: int) -> int:
    """The edge of a pair's most frequent outcome; the first seen, on ties."""
    index = best = head_of(model, pair)
    while index:
        if model.edges[index].count > model.edges[best].count:
            best = index
        index = int(model.edges[index].sibling)
    return best


def outcomes(model: Model, pair: int) -> Iterator[np.record]:
    """The edges that the model expects of a pair. For plain Python only."""
    index = head_of(model, pair)
    while index:
        if model.edges[index].prob > 0:
            yield model.edges[index]
        index = model.edges[index].sibling
