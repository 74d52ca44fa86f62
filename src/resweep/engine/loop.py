"""The training loop. Every agent runs in it, in every world."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from resweep.engine.callbacks import Callback, answer
from resweep.engine.compiler import call_at, compiled, nanoseconds
from resweep.engine.evaluator import Evaluator
from resweep.engine.events import KEPT, Events
from resweep.engine.random import Rng
from resweep.engine.records import Flags, Floats, Ints, Records, record, signed
from resweep.engine.stays import wander
from resweep.engine.table import draw_outcome, draw_start
from resweep.engine.tables import Tables, table_in

BETWEEN_EPISODES = -1

ROW = record(
    episodes="i8",
    steps="i8",
    reward="f8",
    backups="i8",
    terminations="i8",
    eval_return="f8",
    optimal_return="f8",
    online_regret="f8",
    world="i8",
    drift="f8",
)
"""What the loop writes at each checkpoint."""

_CLOCK = record(
    state="i8",
    age="i8",  # steps since the episode began
    weight="f8",  # the discount to the power of `age`
    t="i8",  # episodes or steps since the phase began
    stay="i8",  # the place of the current one among the phase's stays
    arrived="?",  # the loop has paused for the stay that has just begun
    row="i8",  # the next one to fill
    episodes="i8",
    steps="i8",
    backups="i8",
    terminations="i8",
    reward="f8",
    earned="f8",  # the reward in this phase, discounted as online regret counts it
    earlier_regret="f8",  # the online regret of the phases before
    regret="f8",  # the online regret at the latest checkpoint
    events="i8",  # how many of the agent's events the loop has seen
    events_read="i8",  # how many of those the run has taken
    events_at_once="i8",  # the loop pauses when so many are waiting to be taken
    busy="i8",  # nanoseconds in the loop's latest call
    evaluating="i8",  # how many of them went to evaluation and logging
    bad_action="f8",  # for the message of an ActionError
)
_FADED = 1e-200  # smaller weights would slow the processor down


class PhaseState(NamedTuple):
    """What one run has of its own in a phase. The tables are shared with other runs."""

    stays: Records
    regrets: Floats
    """By stay: the run's online regret as it began."""
    shifts: Floats
    """By pair: how far its mean reward has wandered. It is empty if rewards do not wander."""
    rng: Rng
    """For the wandering of `shifts`."""


class ActionError(Exception):
    """The agent chose an action that the world does not have."""


class Step(NamedTuple):
    """What an agent sees after it acts."""

    state: int
    action: int
    pair: int
    """`state * n_actions + action`: how the parts name a state and an action."""
    reward: float
    next: int
    terminated: bool
    """The episode is over, and `next` is worth nothing."""
    truncated: bool
    """The episode was cut off at the horizon; `next` keeps its worth."""
    time: int
    """Steps since the run began, counting this one."""


class Hooks(NamedTuple):
    """The functions of an agent that run inside the loop."""

    begin: Callable[[Any, int, Rng], None]
    act: Callable[[Any, int, Rng], int]
    learn: Callable[[Any, Step, Rng], int]
    value: Callable[[Any, int, int], float]


def new_clock() -> Records:
    clock = np.zeros(1, _CLOCK)
    clock["state"] = BETWEEN_EPISODES
    return clock


def make_loop(hooks: Hooks) -> Callable[..., None]:
    """The loop for one kind of agent: a closure, the only form that Numba caches on disk."""
    begin, act = compiled(hooks.begin), compiled(hooks.act)
    learn, value = compiled(hooks.learn), compiled(hooks.value)

    def loop(
        tables: Tables,
        phase_state: PhaseState,
        memory: Any,
        events: Events,
        clocks: Records,
        world_rng: Rng,
        agent_rng: Rng,
        by_steps: bool,
        is_told: bool,
        checkpoints: Ints,
        rows: Records,
        goals: Floats,
        stop: Flags,
        evaluator: Evaluator,
        evaluate: int,
        log: Callback | None,
    ) -> None:
        """Train up to each checkpoint in turn, and fill its row.

        It returns early, to be called again, when there is work for Python: a change to tell or to
        make room for, events to take, or a `stop`. `evaluate` is the address of the evaluator's
        code, or 0 for no evaluation.
        """
        clock, entered, crowded = clocks[0], nanoseconds(), False
        clock.evaluating = 0
        while clock.row < len(checkpoints):
            table = table_in(
                tables, signed(phase_state.stays[clock.stay].table), phase_state.shifts
            )
            following = phase_state.stays[clock.stay + 1]
            until = min(checkpoints[clock.row], following.t)
            discount = 1.0 if by_steps else table.discount
            state, age, weight = int(clock.state), int(clock.age), float(clock.weight)
            # Train until the next checkpoint or the next stay.
            while clock.t < until and not stop[0]:
                clock.steps += 1
                if state == BETWEEN_EPISODES:
                    state, age, weight = draw_start(table.starts, world_rng), 0, 1.0
                    begin(memory, state, agent_rng)
                chosen = act(memory, state, agent_rng)
                if not 0 <= chosen < table.n_actions or chosen != int(chosen):
                    clock.bad_action = chosen
                    raise ActionError
                action = signed(chosen)
                pair = state * table.n_actions + action
                slot, reward = draw_outcome(table, pair, world_rng)
                after, age = signed(table.outcomes[slot].next), age + 1
                terminated = bool(table.outcomes[slot].terminal)
                truncated = age >= table.horizon and not terminated
                clock.reward += reward
                clock.earned += weight * reward
                weight = weight * discount if weight > _FADED else 0.0
                time = int(clock.steps)
                step = Step(state, action, pair, reward, after, terminated, truncated, time)
                backups = learn(memory, step, agent_rng)
                if backups is None:
                    raise TypeError("`learn` must return the number of backups that it made")
                clock.backups += backups
                crowded = events.total[0] > clock.events and _stamp(events, clock)
                state = after
                if terminated or truncated:
                    state = BETWEEN_EPISODES
                    clock.episodes += 1
                    clock.terminations += terminated
                clock.t += by_steps or state == BETWEEN_EPISODES
                if crowded:
                    break
            clock.state, clock.age, clock.weight = state, age, weight
            if crowded or stop[0]:
                break
            # A new stay begins before a checkpoint that falls at the same time.
            if clock.t == following.t:
                _move_on(tables, phase_state, clock)
                if evaluate:
                    evaluator.progress[0].adjusted = False
                if following.has_new_part or (following.jumps and is_told):
                    clock.arrived = True
                    break
                continue
            # At a checkpoint, give the evaluator the values that it asks for, and fill the row.
            stay = phase_state.stays[clock.stay]
            is_watched = evaluate != 0 or log is not None
            paused = nanoseconds() if is_watched else 0
            while evaluate:
                evaluator.progress[0].optimal = stay.optimal_return
                asked = call_at(evaluate, (evaluator, table, checkpoints[clock.row]))
                if asked == 0:
                    break
                for place in range(asked):
                    for action in range(table.n_actions):
                        worth = value(memory, signed(evaluator.asked[place]), action)
                        if worth != worth:
                            raise ValueError("the agent's value of an action is not a number")
                        evaluator.values[place, action] = worth
            _fill(
                rows[clock.row], clock, stay, evaluator.progress[0].result if evaluate else np.nan
            )
            for place in range(len(evaluator.goals)):
                goals[clock.row, place] = evaluator.ends[evaluator.goals[place]]
            if log is not None:
                answer(log(signed(clock.row)))
            clock.row += 1
            if is_watched:
                clock.evaluating += nanoseconds() - paused
        clock.busy = nanoseconds() - entered

    return loop


@compiled(checked=False)
def _online_regret(clock: np.record, stay: np.record) -> float:
    """The run's online regret so far. `stay` is the current one."""
    ideal = stay.ideal + stay.best_earning * (clock.t - stay.t)
    return clock.earlier_regret + (ideal - clock.earned)


@compiled(checked=False)
def _move_on(tables: Tables, phase_state: PhaseState, clock: np.record) -> None:
    clock.stay += 1
    stay = phase_state.stays[clock.stay]
    phase_state.regrets[clock.stay] = _online_regret(clock, stay)
    if stay.wanders:
        wander(phase_state.shifts, tables.wander_size, phase_state.rng)


@compiled(checked=False)
def _stamp(events: Events, clock: np.record) -> bool:
    """Give new events their `t`. Returns whether the run should take them now."""
    for number in range(clock.events, events.total[0]):
        events.entries[number % KEPT].t = clock.t + 1
    clock.events = events.total[0]
    return clock.events - clock.events_read >= clock.events_at_once


@compiled(checked=False)
def _fill(row: np.record, clock: np.record, stay: np.record, eval_return: float) -> None:
    row.episodes, row.steps, row.reward = clock.episodes, clock.steps, clock.reward
    row.backups, row.terminations = clock.backups, clock.terminations
    row.eval_return, row.optimal_return = eval_return, stay.optimal_return
    clock.regret = _online_regret(clock, stay)
    row.online_regret, row.world, row.drift = clock.regret, stay.world, stay.drift
