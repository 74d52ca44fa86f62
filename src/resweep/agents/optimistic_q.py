"""Q-learning with optimistic initial values (Sutton and Barto, sections 2.6 and 6.5)."""

from typing import NamedTuple

from resweep.agents.base import Agent, Alpha, Epsilon, Gamma, Task
from resweep.agents.parts.optimism import (
    InitialValue,
    Optimism,
    OptimisticStart,
    lift,
    new_optimistic_start,
    raise_initial_value,
)
from resweep.agents.parts.values import Values, move_toward, new_values, sample_target
from resweep.engine.loop import Step
from resweep.engine.random import Rng


class QLearner(NamedTuple):
    values: Values
    initial: OptimisticStart
    alpha: float
    epsilon: float
    gamma: float


class OptimisticQ(Agent):
    """Q-learning that tries each action until it disappoints."""

    alpha: Alpha
    epsilon: Epsilon
    gamma: Gamma
    initial_value: InitialValue
    optimism: Optimism

    def create(self, task: Task) -> QLearner:
        values = new_values(task.n_states, task.n_actions)
        initial = new_optimistic_start(self.initial_value, self.optimism, self.gamma)
        values.q[:] = initial.value
        return QLearner(values, initial, self.alpha, self.epsilon, self.gamma)

    @staticmethod
    def learn(memory: QLearner, step: Step, rng: Rng) -> int:
        values = memory.values
        lift(values.q, raise_initial_value(memory.initial, step))
        move_toward(values, step.pair, sample_target(values, step, memory.gamma), memory.alpha)
        return 1
