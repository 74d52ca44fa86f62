"""A learned model: each pair's outcomes with their counts, and each state's predecessors.

An outcome is a next state and whether the episode ends there. Its rewards may vary.
"""

import copy
import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from resweep.agents.base import Task
from resweep.agents.parts.rewards import (
    NOISE,
    NOISE_KNOWN_AFTER,
    OUTLIER,
    REWARDS,
    add_reward,
    believed,
    is_exact,
    mean_of,
    measure_noise,
    start_at,
)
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
    Literal["auto", "latest", "mean"],
    Field(
        description="Which reward the model expects of a transition. "
        "Auto is the latest while rewards are exact, or else the mean since it last shifted."
    ),
]

NO_EDGE = 0
"""Edge 0 is never used: it ends every list, and stands for a pair that was never tried."""

EDGE = record(
    reward="f8",  # the reward that plans expect
    discount="f8",  # gamma, or 0 if the episode terminates
    stamp="i8",  # free for the agent's own use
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
    rewards: Records
    """By edge: the statistics of its rewards. They lie apart, as planning never reads them."""
    head: NDArray[np.uint32]
    """By pair: its first edge."""
    first_into: NDArray[np.uint32]
    """By state: the first edge that leads to it."""
    n_known: Ints
    n_siblings: Ints
    gamma: float
    latest: bool
    mean_reward: bool
    latest_reward: bool
    noisy: bool
    noise: Records
    auto: bool
    """Whether it starts to count outcomes when the world comes to have chance."""

    def __deepcopy__(self, memo: object) -> Model:
        edges, rewards = self._with_room(self.room)
        return Model(edges, rewards, *copy.deepcopy(self[2:]))

    @property
    def room(self) -> int:
        """How many edges it can hold beyond each pair's first."""
        return len(self.edges) - len(self.head) - 1

    def refitted(self, old: Task, new: Task) -> Model:
        """This model, fit for a task that a change has added to."""
        if self.latest and not (self.auto and new.stochastic):
            return self._replace(noisy=new.noisy)
        room = max(new.n_outcomes, self.room * new.n_outcomes // old.n_outcomes)
        edges, rewards = self._with_room(room)
        return self._replace(edges=edges, rewards=rewards, latest=False, noisy=new.noisy)

    def _with_room(self, room: int) -> tuple[Records, Records]:
        """Copies of `edges` and `rewards`. Only those in use are copied: most are room to grow."""
        siblings = len(self.head) + 1
        edges, rewards = np.zeros(siblings + room, EDGE), np.zeros(siblings + room, REWARDS)
        for used in slice(self.n_known[0] + 1), slice(siblings, siblings + self.n_siblings[0]):
            for new, old in (edges, self.edges), (rewards, self.rewards):
                new[used].view(np.uint8)[:] = old[used].view(np.uint8)
        return edges, rewards


def new_model(task: Task, gamma: float, kind: str = "auto", rewards: str = "auto") -> Model:
    pairs = task.n_states * task.n_actions
    latest = kind == "latest" or (kind == "auto" and not task.stochastic)
    n_edges = 1 + pairs + (0 if latest else task.n_outcomes)
    return Model(
        edges=np.zeros(n_edges, EDGE),
        rewards=np.zeros(n_edges, REWARDS),
        head=np.zeros(pairs, np.uint32),
        first_into=np.zeros(task.n_states, np.uint32),
        n_known=np.zeros(1, np.int64),
        n_siblings=np.zeros(1, np.int64),
        gamma=gamma,
        latest=latest,
        mean_reward=rewards == "mean",
        latest_reward=rewards == "latest",
        noisy=task.noisy,
        noise=np.zeros(1, NOISE),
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
def edge_to(model: Model, pair: int, after: int, terminal: bool) -> int:
    """The pair's edge for an outcome, or NO_EDGE."""
    index = head_of(model, pair)
    while index:
        edge = model.edges[index]
        if edge.next == after and (edge.discount == 0) == terminal:
            break
        index = int(edge.sibling)
    return index


@compiled(checked=False)
def edge_of(model: Model, pair: int, step: Step) -> int:
    """The pair's edge for the step's outcome, or NO_EDGE."""
    return edge_to(model, pair, step.next, step.terminated)


@compiled(checked=False)
def noise_of(model: Model) -> float:
    """The standard deviation of the noise on rewards: infinite until it has been measured."""
    if not model.noisy:
        return 0.0
    noise = model.noise[0]
    return math.sqrt(noise.highest) if noise.count >= NOISE_KNOWN_AFTER else math.inf


@compiled(checked=False)
def believed_reward(model: Model, index: int, usual: float) -> float:
    """An edge's mean reward, or the `usual` one while noise could explain the difference."""
    stats = model.rewards[index]
    return believed(mean_of(stats), stats.count + stats.run_count, noise_of(model), usual)


@compiled
def same_reward(model: Model, one: float, other: float) -> bool:
    """Whether two rewards differ by no more than noise could explain."""
    return abs(one - other) <= OUTLIER * noise_of(model)


@compiled(checked=False)
def is_odd(model: Model, index: int, reward: float) -> bool:
    """Whether an edge is not expected to pay this. One whose exact rewards vary may pay any."""
    predictable = model.noisy or model.rewards[index].squares == 0
    return predictable and not same_reward(model, reward, model.edges[index].reward)


@compiled(checked=False)
def count_reward(model: Model, index: int, reward: float) -> bool:
    """Add to the statistics of an edge that has paid before. Returns whether its mean shifted."""
    stats = model.rewards[index]
    if reward == stats.average and stats.run_count == 0:
        stats.count += 1
        return False
    if model.noisy:
        measure_noise(model.noise[0], stats, reward)
    return add_reward(stats, reward, noise_of(model))


@compiled(checked=False)
def observe(
    model: Model, pair: int, reward: float, after: int, terminal: bool, weight: float
) -> None:
    """Record that `pair` led to `after`, as `weight` observations.

    A weight of 0 is a guess: it stands until the pair's first real observation.
    """
    index = edge_to(model, pair, after, terminal)
    if index == NO_EDGE:
        index = new_edge(model, pair, after, 0.0 if terminal else model.gamma)
    edge, stats = model.edges[np.uint32(index)], model.rewards[np.uint32(index)]
    head = model.edges[edge.head]
    edge.count += weight
    head.tries += weight
    if edge.count <= weight:
        start_at(stats, reward, max(weight, 1.0))
    else:
        count_reward(model, index, reward)
    if model.mean_reward and edge.count > weight:
        edge.reward += (reward - edge.reward) * weight / edge.count
    elif model.mean_reward or model.latest_reward or is_exact(stats, model.noisy):
        edge.reward = reward
    else:  # an episode's last reward is paid once, so an error in it cannot add up
        edge.reward = mean_of(stats) if terminal else believed_reward(model, index, 0.0)
    if head.sibling:
        normalise(model, int(edge.head))
    else:
        edge.prob = 1.0


@compiled
def new_edge(model: Model, pair: int, after: int, discount: float) -> int:
    """Give a pair an edge with no count. It replaces a guess, or a `latest` model's old edge."""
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
    """Set the chances of a pair's edges from their counts."""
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
    """As `estimate`, from a pair's first edge and with no check of the indices."""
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
