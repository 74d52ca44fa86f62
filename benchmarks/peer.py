"""introrl's agents, driven through the worlds and the schedule of a resweep cell."""

import contextlib
import io
import random
from typing import Any

import numpy as np
from introrl.agents.dyna_q_agent import DynaQAgent
from introrl.agents.dyna_qplus_agent import DynaQPlusAgent
from introrl.agents.priority_sweep_agent import PrioritySweepAgent
from introrl.environments.env_baseline import EnvBaseline

from resweep.experiment.cell import Cell

AGENTS = {
    "dyna_q": (DynaQAgent, {}),
    "dyna_q_plus": (DynaQPlusAgent, {"qplus_factor": "kappa"}),
    "prioritized_sweeping": (PrioritySweepAgent, {"priority_threshold": "theta"}),
}
"""Each peer, and its own names for resweep's options."""


class _OutOfStepsError(Exception):
    pass


class Peer(EnvBaseline):
    """A cell in a maze with no chance. Steps are read from plain lists, as quickly as may be."""

    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self.cell, worlds = cell, [recipe.build() for recipe in cell.worlds.recipes]
        self.tables = [(w.next[..., 0].tolist(), w.reward[..., 0].tolist()) for w in worlds]
        self.start = int(worlds[0].start.argmax())
        goals = set(worlds[0].next[worlds[0].terminal].tolist())
        for state, action in np.ndindex(worlds[0].prob.shape[:2]):
            if state not in goals:
                self.add_action(state, action)
                self.add_transition(state, action, self.tables[0][0][state][action], reward_obj=0.0)
        self.define_env_states_actions()
        schedule = cell.protocol.schedule
        self.by_steps = schedule.unit == "steps"
        self.change_at, self.length = schedule.before, schedule.before + schedule.after
        self.steps, self.reward = 0, 0.0

    def get_action_snext_reward(self, state: int, action: int) -> tuple[int, float]:
        if self.by_steps and self.steps == self.length:
            raise _OutOfStepsError
        after, reward = self.tables[self.by_steps and self.steps >= self.change_at]
        self.steps += 1
        self.reward += reward[state][action]
        return after[state][action], reward[state][action]

    def run(self, number: int) -> float:
        """One run. Returns its total reward if it is measured in steps, else its total steps."""
        random.seed(number)
        options: dict[str, Any] = self.cell.agent.model_dump()
        kind, renamed = AGENTS[self.cell.labels["agent"]]
        chosen = {name: options[name] for name in ("alpha", "epsilon", "gamma")}
        chosen |= {theirs: options[ours] for theirs, ours in renamed.items()}
        self.steps, self.reward = 0, 0.0
        with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(_OutOfStepsError):
            agent = kind(self, do_summ_print=False, show_banner=False, **chosen)
            for _ in range(self.length):
                agent.run_episode(self.start, Nplanning_loops=options["planning_steps"])
        return self.reward if self.by_steps else self.steps
