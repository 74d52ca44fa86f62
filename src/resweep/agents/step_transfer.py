"""Step transfer (Torrey's Table 3): take the old model's advice, as long as it holds."""

import copy
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field

from resweep.agents import sweeping
from resweep.agents.base import Notice, Task
from resweep.agents.parts.events import Events, new_events, report
from resweep.agents.parts.model import NO_EDGE, forget, likeliest, same_reward, tries
from resweep.agents.parts.values import epsilon_greedy, value_of
from resweep.agents.path_transfer import CarryWeight, carry
from resweep.agents.sweeping import Sweeper, SweepingUntilTold
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng
from resweep.engine.records import Flags, Records, record

_ADVICE = record(failures="i4", copied="?")


class OldAndNew(NamedTuple):
    new: Sweeper
    old: Sweeper
    advice: Records
    """By state: whether its recommendation was copied, and how often it has failed."""
    trust: Flags
    events: Events
    carry_weight: float
    failure_limit: int
    in_a_row: bool
    on_arrival: bool


@compiled
def recommendation(old: Sweeper, state: int) -> int:
    """The old model's edge for the likeliest outcome of the best action that it tried."""
    first, best = state * len(old.values.actions), -1
    for pair in range(first, first + len(old.values.actions)):
        if tries(old.model, pair) > 0 and (best < 0 or old.values.q[pair] > old.values.q[best]):
            best = pair
    return likeliest(old.model, best) if best >= 0 else NO_EDGE


@compiled
def copy_advice(memory: OldAndNew, state: int) -> None:
    """Copy a state's recommendation, once."""
    if memory.trust[0] and not memory.advice[state].copied:
        memory.advice[state].copied = True
        edge = recommendation(memory.old, state)
        if edge != NO_EDGE:
            carry(memory.old, memory.new, edge, memory.carry_weight)


@compiled
def check_advice(memory: OldAndNew, step: Step) -> None:
    """If the step followed a recommendation, count a failure or a success."""
    index = recommendation(memory.old, step.state)
    if index == NO_EDGE or memory.old.model.edges[index].pair != step.pair:
        return
    predicted, advice = memory.old.model.edges[index], memory.advice[step.state]
    paid_as_predicted = same_reward(memory.new.model, predicted.reward, step.reward)
    if predicted.next != step.next and not paid_as_predicted:
        advice.failures += 1
    elif memory.in_a_row:
        advice.failures = 0
    if advice.failures >= memory.failure_limit:
        memory.trust[0] = False
        report(memory.events, step, 0)
        new = memory.new
        for pair in range(len(new.values.q)):
            if tries(new.model, pair) > 0:
                new.values.q[pair] -= memory.old.values.q[step.pair]
        forget(new.model, step.pair, int(predicted.next))


class StepTransfer(SweepingUntilTold):
    """Shelves the old model, and copies its advice for each state until advice fails."""

    carry_weight: CarryWeight
    failure_limit: int = Field(
        ge=1, le=10**9, description="Failures of one recommendation that end trust."
    )
    failures: Literal["in_a_row", "lifetime"] = Field(description="How those failures are counted.")
    copy_on: Literal["arrival", "choice"] = Field(
        description="Copy advice on arriving in a state, or just before choosing there."
    )

    event_names = ("lost trust: the recommendation failed",)

    def inherit(self, memory: Sweeper, task: Task) -> OldAndNew:
        return OldAndNew(
            new=memory,
            old=memory,
            advice=np.zeros(task.n_states, _ADVICE),
            trust=np.zeros(1, np.bool_),
            events=new_events(),
            carry_weight=self.carry_weight,
            failure_limit=self.failure_limit,
            in_a_row=self.failures == "in_a_row",
            on_arrival=self.copy_on == "arrival",
        )

    def told(self, memory: OldAndNew, notice: Notice) -> OldAndNew:
        both = self.inherit(self.create(notice.task), notice.task)
        both = both._replace(old=memory.new, events=memory.events)
        both.trust[0] = True
        both.new.model.noise[:] = both.old.model.noise
        if notice.state is not None:
            copy_advice(both, notice.state)
        return both

    def shown(self, memory: OldAndNew) -> Sweeper:
        """The new model with all the advice that the agent still stands to take."""
        whole = copy.deepcopy(memory)
        for state in np.flatnonzero(memory.old.model.head.reshape(len(memory.advice), -1).any(1)):
            copy_advice(whole, int(state))
        return whole.new

    @staticmethod
    def act(memory: OldAndNew, state: int, rng: Rng) -> int:
        copy_advice(memory, state)
        return epsilon_greedy(memory.new.values, state, memory.new.epsilon, rng)

    @staticmethod
    def learn(memory: OldAndNew, step: Step, rng: Rng) -> int:  # type: ignore[override]
        if memory.trust[0]:
            check_advice(memory, step)
        if memory.on_arrival and not step.terminated:
            copy_advice(memory, step.next)
        return sweeping.learn(memory.new, step, rng)

    @staticmethod
    def value(memory: OldAndNew, state: int, action: int) -> float:
        """As if the state's recommendation had been copied, while trust lasts."""
        if memory.trust[0] and not memory.advice[state].copied:
            edge, pair = recommendation(memory.old, state), state * len(memory.old.values.actions)
            if edge != NO_EDGE and memory.old.model.edges[edge].pair == pair + action:
                return memory.old.values.q[pair + action]
        return value_of(memory.new.values, state, action)
