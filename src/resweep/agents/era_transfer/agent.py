"""The agent's options, and what it does at each step. docs/agents/era_transfer.md has the maths."""

import numpy as np
from pydantic import Field

from resweep.agents.base import Agent, Era, Task
from resweep.agents.era_transfer.alarm import NO_ALARM, watch
from resweep.agents.era_transfer.belief import blend
from resweep.agents.era_transfer.bonus import price
from resweep.agents.era_transfer.counts import count, note_amount
from resweep.agents.era_transfer.eras import NEW_WORLD, begin_era, believed_world
from resweep.agents.era_transfer.memory import (
    LOGGED,
    SHARES,
    WORLDS,
    Memory,
    memory_bytes,
    n_tried,
    new_memory,
    tried_pair,
    unpaid_kind,
)
from resweep.agents.era_transfer.planning import enqueue, sweep
from resweep.agents.era_transfer.posterior import take_in
from resweep.agents.era_transfer.refresh import is_due, is_stale, refresh
from resweep.agents.era_transfer.settings import OFF, Part, Settings
from resweep.agents.parts.events import report
from resweep.agents.parts.model import NO_EDGE, edge_of, head_of, new_edge
from resweep.agents.parts.size import check_bytes
from resweep.engine.compiler import compiled
from resweep.engine.loop import Step
from resweep.engine.random import Rng, below
from resweep.engine.ties import least_tied

MOST_SAVED = 20_000
"""Unused budget is saved for so many steps."""


@compiled(checked=False)
def begin(memory: Memory, state: int, rng: Rng) -> None:
    """Count where episodes start. A clear lead makes a state the commonest start."""
    now, states = memory.now[0], memory.states
    _meet(memory, state)
    now.age, states[state].starts = 0, states[state].starts + 1
    if states[state].starts > 1.2 * states[now.start].starts:
        now.start = state


@compiled(checked=False)
def act(memory: Memory, state: int, rng: Rng) -> int:
    """The best action with the bonus, at this stage. Ties break at random."""
    n_actions, left = len(memory.values.actions), len(memory.annuity) - memory.now[0].age
    stage = (left if left > 0 else len(memory.annuity)) - 1  # the horizon may have grown
    values, best, choice, ties = memory.acting[state * n_actions :, stage], -np.inf, 0, 0
    for action in range(n_actions):
        best = max(best, values[action])
    for action in range(n_actions):
        if values[action] >= least_tied(best):
            ties += 1
            choice = action if ties == 1 or below(rng, ties) == 0 else choice
    return choice


@compiled(checked=False)
def learn(memory: Memory, step: Step, rng: Rng) -> int:
    now, own = memory.now[0], memory.pairs[step.pair]
    budget = max(memory.settings.budget, len(memory.annuity))
    now.time, now.age = now.time + 1, now.age + 1
    now.credit = min(now.credit + budget, MOST_SAVED * budget)
    logged = _log(memory, step)
    alarm, since = watch(memory, logged) if own.tries else (NO_ALARM, 0.0)
    count(memory, logged, 1.0)
    own.tries, own.last = own.tries + 1, now.time
    if alarm != NO_ALARM:
        report(memory.events, step, alarm)
        begin_era(memory, since)

    is_revised = is_due(memory, step.pair)
    if is_revised:
        take_in(memory, step.pair)
    first = head_of(memory.tables.model, step.pair) - 1  # its place among the tried pairs
    end = first + is_revised
    if alarm != NO_ALARM or is_stale(memory, step):
        refresh(memory)
        first, end = 0, n_tried(memory)
    for place in range(first, end):
        blend(memory, tried_pair(memory, place))
        price(memory, tried_pair(memory, place))
    return sweep(memory, step) if is_revised or now.waiting else 0


@compiled(checked=False)
def _meet(memory: Memory, state: int) -> None:
    now = memory.now[0]
    if not memory.states[state].met:
        memory.states[state].met, memory.met[now.n_met], now.n_met = True, state, now.n_met + 1
        enqueue(memory, state)


@compiled(checked=False)
def _log(memory: Memory, step: Step) -> np.record:
    """Note the step, and make room for whatever is new in it."""
    model, own = memory.tables.model, memory.pairs[step.pair]
    logged = memory.log[memory.now[0].time % LOGGED]
    logged.pair, logged.reward, logged.surprise = step.pair, step.reward, 1.0
    logged.edge = edge_of(model, step.pair, step)
    if logged.edge == NO_EDGE:
        logged.edge = new_edge(model, step.pair, step.next, 0.0 if step.terminated else model.gamma)
        own.due = 0.0
    note_amount(memory.tables.paid[logged.edge], step.reward)
    model.edges[logged.edge].count += 1
    model.edges[model.edges[logged.edge].head].tries += 1
    if own.tries == 0:
        own.average, own.kind = step.reward, unpaid_kind(step.action, False)
        for table in memory.tables.of_pair[step.pair, :WORLDS]:
            table.factor = table.weighed = 1.0
    if not step.terminated:
        _meet(memory, step.next)
    return logged


class EraTransfer(Agent):
    """Takes each era's world to be an earlier one, with a share of its pairs drawn again."""

    gamma: float = Field(gt=0, lt=1, description="Its own discount; beyond `stages`, 0.98 at most.")
    hazard: float = Field(
        gt=0,
        le=1000,
        description="How often a pair is expected to change while the run's length grows e-fold.",
    )
    alarm: float = Field(
        ge=20, le=1e20, description="The odds of a change that raise the first alarm."
    )
    bonus: float = Field(ge=0, le=1000, description="Weight of a pair's standard error.")
    curiosity: float = Field(
        ge=0, le=1e6, description="Weight of the chance that this era redrew a pair."
    )
    patrol: float = Field(
        ge=0, le=1e6, description="Weight of the chance that a pair has changed unnoticed."
    )
    budget: float = Field(
        ge=20, le=1e6, description="Backups of a state for each step; what is unused is saved."
    )
    stages: int = Field(
        ge=0, le=200, description="Up to this horizon, each step of an episode has its own values."
    )
    without: list[Part] = Field(description="Parts to switch off.")

    event_names = (
        "alarm: this pair has changed",
        "alarm: many pairs have changed",
        "alarm: an earlier world is back",
    )
    undiscounted_gamma = 0.98

    begin = staticmethod(begin)
    act = staticmethod(act)
    learn = staticmethod(learn)

    @property
    def settings(self) -> Settings:
        values = self.model_dump(include=set(Settings._fields))
        for part in self.without:
            values |= OFF[part]
        return Settings(**values)

    def check(self, task: Task) -> None:
        size = memory_bytes(task, self.settings)
        check_bytes(size, "era_transfer's tables", "Use a smaller world, or another agent.")

    def create(self, task: Task) -> Memory:
        return new_memory(task, self.gamma, self.settings)

    def era(self, memory: Memory) -> Era:
        now, world = memory.now[0], believed_world(memory)
        chances = memory.posterior[: now.n_worlds].sum(axis=1)
        return Era(
            number=int(now.era),
            world=int(now.era if world == NEW_WORLD else memory.worlds[world].era),
            origins=dict(zip(memory.worlds["era"].tolist(), chances.tolist(), strict=False)),
            redrawn=float(memory.posterior[: now.n_worlds].sum(axis=0) @ SHARES),
        )
