"""The training loop. Every agent runs in it, in every world."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from resweep.engine.callbacks import Callback, answer
from resweep.engine.compiler import call_at, compiled
from resweep.engine.evaluator import Evaluator
from resweep.engine.random import Rng
from resweep.engine.records import Flags, Ints, Records, record, signed
from resweep.engine.table import Table, draw_outcome, draw_start

BETWEEN_EPISODES = -1

ROW = record(
    episodes="i8", steps="i8", reward="f8", backups="i8", terminations="i8", eval_return="f8"
)
"""What the loop writes at each checkpoint."""

_CLOCK = record(
    state="i8",
    age="i8",  # steps since the episode began
    t="i8",  # episodes or steps since the phase began
    episodes="i8",
    steps="i8",
    backups="i8",
    terminations="i8",
    reward="f8",
    bad_action="f8",  # for the message of an ActionError
)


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
        table: Table,
        memory: Any,
        clocks: Records,
        world_rng: Rng,
        agent_rng: Rng,
        by_steps: bool,
        checkpoints: Ints,
        rows: Records,
        stop: Flags,
        evaluator: Evaluator,
        evaluate: int,
        log: Callback | None,
    ) -> None:
        """Train up to each checkpoint in turn, and fill its row. Returns early if `stop` is set.

        `evaluate` is the address of the evaluator's code, or 0 for no evaluation.
        """
        clock = clocks[0]
        state, age = int(clock.state), int(clock.age)
        for i in range(len(checkpoints)):
            while clock.t < checkpoints[i]:
                if stop[0]:
                    return
                clock.steps += 1
                if state == BETWEEN_EPISODES:
                    state, age = draw_start(table.starts, world_rng), 0
                    begin(memory, state, agent_rng)
                chosen = act(memory, state, agent_rng)
                if not 0 <= chosen < table.n_actions or chosen != int(chosen):
                    clock.bad_action = chosen
                    raise ActionError
                action = signed(chosen)
                pair = state * table.n_actions + action
                outcome = draw_outcome(table, pair, world_rng)
                reward, after = float(outcome.reward), signed(outcome.next)
                age += 1
                terminated = bool(outcome.terminal)
                truncated = age >= table.horizon and not terminated
                clock.reward += reward
                time = int(clock.steps)
                step = Step(state, action, pair, reward, after, terminated, truncated, time)
                backups = learn(memory, step, agent_rng)
                if backups is None:
                    raise TypeError("`learn` must return the number of backups that it made")
                clock.backups += backups
                state = after
                if terminated or truncated:
                    state = BETWEEN_EPISODES
                    clock.episodes += 1
                    clock.terminations += terminated
                clock.t += by_steps or state == BETWEEN_EPISODES
            clock.state, clock.age = state, age
            if stop[0]:
                return
            while evaluate:
                asked = call_at(evaluate, (evaluator, table, checkpoints[i]))
                if asked == 0:
                    break
                for place in range(asked):
                    for action in range(table.n_actions):
                        worth = value(memory, signed(evaluator.asked[place]), action)
                        if worth != worth:
                            raise ValueError("the agent's value of an action is not a number")
                        evaluator.values[place, action] = worth
            row = rows[i]
            row.episodes, row.steps, row.reward = clock.episodes, clock.steps, clock.reward
            row.backups, row.terminations = clock.backups, clock.terminations
            row.eval_return = evaluator.progress[0].result if evaluate else np.nan
            if log is not None:
                answer(log(i))

    return loop
