"""True online Sarsa(lambda), with dutch traces (Sutton and Barto, section 12.7)."""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents.base import Agent, Alpha, Epsilon, Gamma, Task
from resweep.agents.parts.optimism import (
    InitialValue,
    Optimism,
    OptimisticStart,
    lift,
    new_optimistic_start,
    raise_initial_value,
)
from resweep.agents.parts.traces import Traces, new_traces, place_of, spread_and_decay
from resweep.agents.parts.values import Values, epsilon_greedy, new_values, value_of
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Floats, Ints

UNCHOSEN = -1


class Sarsa(NamedTuple):
    values: Values
    traces: Traces
    initial: OptimisticStart
    next_action: Ints
    q_old: Floats
    """What the next action was worth when it was chosen."""
    alpha: float
    epsilon: float
    gamma: float
    trace_decay: float


class SarsaLambda(Agent):
    """Learns the values of its own policy, and passes each error back along its recent steps."""

    alpha: Alpha
    epsilon: Epsilon
    gamma: Gamma
    trace_decay: float = Field(ge=0, le=1, description="Lambda; 0 gives one-step Sarsa.")
    cutoff: float = Field(ge=0, lt=1, description="A trace that falls to this is dropped.")
    initial_value: InitialValue
    optimism: Optimism

    def create(self, task: Task) -> Sarsa:
        values = new_values(task.n_states, task.n_actions)
        initial = new_optimistic_start(self.initial_value, self.optimism, self.gamma)
        values.q[:] = initial.value
        return Sarsa(
            values=values,
            traces=new_traces(len(values.q), self.cutoff),
            initial=initial,
            next_action=np.full(1, UNCHOSEN),
            q_old=np.zeros(1),
            alpha=self.alpha,
            epsilon=self.epsilon,
            gamma=self.gamma,
            trace_decay=self.trace_decay,
        )

    @staticmethod
    def begin(memory: Sarsa, state: int, rng: Rng) -> None:
        memory.traces.size[0], memory.next_action[0] = 0, UNCHOSEN

    @staticmethod
    def act(memory: Sarsa, state: int, rng: Rng) -> int:
        if memory.next_action[0] == UNCHOSEN:
            return epsilon_greedy(memory.values, state, memory.epsilon, rng)
        return int(memory.next_action[0])

    @staticmethod
    def learn(memory: Sarsa, step: Step, rng: Rng) -> int:
        values, traces, alpha, gamma = memory.values, memory.traces, memory.alpha, memory.gamma
        rise = raise_initial_value(memory.initial, step)
        lift(values.q, rise)
        q, q_next = values.q[step.pair], 0.0
        # With no traces q_old cancels out, and q in its place leaves no rounding error.
        q_old = memory.q_old[0] + rise if traces.size[0] else q
        if not step.terminated:
            memory.next_action[0] = epsilon_greedy(values, step.next, memory.epsilon, rng)
            q_next = value_of(values, step.next, memory.next_action[0])
        delta = step.reward + gamma * q_next - q
        place = place_of(traces, step.pair)
        traces.z[place] = (1 - alpha) * traces.z[place] + 1
        values.q[step.pair] -= alpha * (q - q_old)
        memory.q_old[0] = q_next
        decay = gamma * memory.trace_decay
        return spread_and_decay(traces, values, alpha * (delta + q - q_old), decay)
