"""What an agent believes at one moment, read from its memory and held against the world."""

from typing import Any, NamedTuple

import numpy as np

from resweep.agents.base import Era
from resweep.agents.parts import find
from resweep.agents.parts.model import Model, likeliest
from resweep.agents.parts.queue import Queue, waiting
from resweep.agents.parts.values import Values
from resweep.engine.records import Floats, Ints
from resweep.experiment.run import Run
from resweep.worlds.graph import pictured
from resweep.worlds.view import View
from resweep.worlds.world import World

WRONG = 0.5
"""A pair's model is wrong when it shares less than this of its probability with the world."""
LONGEST_ROUTE = 10_000
LIKELY = 0.3
"""A route may follow any outcome with this chance, as up a river where most strokes fail."""
_NOISE_ALLOWED = 3
"""A reward within so many standard deviations of the mean is not wrong."""


class Move(NamedTuple):
    state: int
    action: int
    next: int
    reward: float
    value: float = np.nan
    ends: bool = False


class Beliefs(NamedTuple):
    phase: int
    t: int
    world: World
    view: View
    eval_return: float
    in_force: int | None
    """That world's number, if the phase has several."""
    moved: str
    """In words, how far it has drifted or wandered."""
    route: list[Move]
    """The greedy policy's moves through likely outcomes, until it ends or returns to a state."""
    values: Floats | None
    """By state, in a world whose states are its cells."""
    wrong: list[Move] | None
    """What the model expects of the pairs that it has wrong. None if it has no `Model`."""
    swept: list[Move]
    """The pairs whose Q-value moved in the last episode or step, with `value` by how much."""
    queued: list[Move]
    """The pairs still waiting, with `value` their priority."""
    era: Era | None


def read_beliefs(run: Run, t: int, eval_return: float, earlier_q: Floats | None) -> Beliefs:
    world, stay = run.world, run.phase_run.stays[run.clock[0].stay]
    view = view_of(run, world)
    model = find(run.learner.agent.shown(run.learner.memory), Model)
    queue, q = find(_own(run), Queue), q_of(run)

    def expected(pair: Any, value: float = np.nan) -> Move:
        state, action = divmod(int(pair), world.n_actions)
        if model is None:
            return likeliest_move(world, state, action)._replace(value=float(value))
        edge = model.edges[likeliest(model, pair)]
        after = int(edge.next) if edge.head else state
        return Move(state, action, after, float(edge.reward), float(value), not edge.discount)

    moved = np.zeros(0) if q is None or earlier_q is None else q - earlier_q
    return Beliefs(
        run.phase,
        t,
        world,
        view,
        eval_return,
        route=_route(run, world),
        in_force=int(stay.world) if run.phase_run.course.branches else None,
        moved=_moved(run, float(stay.drift)),
        values=_values(run) if world.view.is_grid_of(world.n_states) else None,
        wrong=None if model is None else [expected(pair) for pair in wrong_pairs(model, world)],
        swept=[expected(pair, moved[pair]) for pair in np.flatnonzero(moved)],
        queued=[expected(*entry) for entry in waiting(queue)] if queue else [],
        era=run.learner.agent.era(run.learner.memory),
    )


def view_of(run: Run, world: World) -> View:
    return pictured(world, like=run.cell.worlds.courses[0].world(0))


def _own(run: Run) -> Any:
    """The memory or, if it has several tables in one, the part that the agent shows."""
    memory, task = run.learner.memory, run.learner.task
    values = find(memory, Values)
    is_one_table = values is None or len(values.q) == task.n_states * task.n_actions
    return memory if is_one_table else run.learner.agent.shown(memory)


def q_of(run: Run) -> Floats | None:
    values = find(_own(run), Values)
    return None if values is None else values.q.copy()


def likeliest_move(world: World, state: int, action: int) -> Move:
    slot = state, action, world.prob[state, action].argmax()
    return Move(
        state,
        action,
        int(world.next[slot]),
        float(world.reward[slot]),
        ends=bool(world.terminal[slot]),
    )


def wrong_pairs(model: Model, world: World) -> Ints:
    edges = model.edges[(model.edges["count"] > 0) & (model.edges["prob"] > 0)]
    at = np.divmod(edges["pair"], world.n_actions)
    same = (world.next[at] == edges["next"][:, None]) & (world.prob[at] > 0)
    same &= world.terminal[at] == (edges["discount"] == 0)[:, None]
    slack = 1e-9 * abs(edges["reward"]) + _NOISE_ALLOWED * world.reward_noise
    least = np.where(same, world.reward[at], np.inf).min(axis=1) - slack
    most = np.where(same, world.reward[at], -np.inf).max(axis=1) + slack
    true = (
        (world.prob[at] * same).sum(axis=1) * (least <= edges["reward"]) * (edges["reward"] <= most)
    )
    shared = np.bincount(edges["pair"], np.minimum(true, edges["prob"]))
    known = np.unique(edges["pair"]).astype(np.int64)
    return known[shared[known] < WRONG]


def _moved(run: Run, drift: float) -> str:
    wandered = ", with rewards that have wandered" * bool(run.phase_run.state.shifts.any())
    return (f", {drift:.0%} drifted" if drift else "") + wandered


def _route(run: Run, world: World) -> list[Move]:
    route: dict[int, Move] = {}
    state = int(world.evaluated_from.argmax())
    while state not in route and len(route) < min(world.horizon, LONGEST_ROUTE):
        action = run.learner.policy(state)
        chances, after, reward, ends = (
            array[state, action] for array in (world.prob, world.next, world.reward, world.terminal)
        )
        slot = max(  # of the likely outcomes, the one that the agent would like best
            np.flatnonzero(chances >= min(chances.max(), LIKELY) - 1e-9),
            key=lambda i: reward[i] + (0 if ends[i] else max(run.learner.values(int(after[i])))),
        )
        value = float(max(run.learner.values(state)))
        route[state] = Move(
            state, action, int(after[slot]), float(reward[slot]), value, bool(ends[slot])
        )
        if ends[slot]:
            break
        state = int(after[slot])
    return list(route.values())


def _values(run: Run) -> Floats:
    if run.learner.agent.is_greedy_in_values:  # the whole table at once
        return run.learner.memory.values.q.reshape(run.learner.task.n_states, -1).max(axis=1)
    return np.array([max(run.learner.values(state)) for state in range(run.learner.task.n_states)])
