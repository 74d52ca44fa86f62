"""Everything that an agent, a world or a change of your own is built from."""

from resweep.agents.base import Agent, Alpha, Epsilon, Gamma, Notice, PlanningSteps, Task
from resweep.agents.parts.events import Events, new_events, report
from resweep.agents.parts.model import (
    NO_EDGE,
    Model,
    estimate,
    forget,
    head_of,
    likeliest,
    new_model,
    observe,
    tries,
)
from resweep.agents.parts.queue import Queue, new_queue, pop, push
from resweep.agents.parts.values import (
    Values,
    best_value,
    epsilon_greedy,
    greedy,
    move_toward,
    new_values,
    pair_of,
    sample_target,
    state_of,
    value_of,
)
from resweep.engine.compiler import compiled
from resweep.engine.distributions import beta, dirichlet, gamma, normal, softmax
from resweep.engine.loop import Step
from resweep.engine.random import Rng, below, uniform
from resweep.errors import UserError
from resweep.worlds.base import Change, Env, Policy
from resweep.worlds.drawn import Drawn
from resweep.worlds.timelines import Gradual, Jumps
from resweep.worlds.view import Scene, View
from resweep.worlds.world import World

__all__ = [
    "NO_EDGE",
    "Agent",
    "Alpha",
    "Change",
    "Drawn",
    "Env",
    "Epsilon",
    "Events",
    "Gamma",
    "Gradual",
    "Jumps",
    "Model",
    "Notice",
    "PlanningSteps",
    "Policy",
    "Queue",
    "Rng",
    "Scene",
    "Step",
    "Task",
    "UserError",
    "Values",
    "View",
    "World",
    "below",
    "best_value",
    "beta",
    "compiled",
    "dirichlet",
    "epsilon_greedy",
    "estimate",
    "forget",
    "gamma",
    "greedy",
    "head_of",
    "likeliest",
    "move_toward",
    "new_events",
    "new_model",
    "new_queue",
    "new_values",
    "normal",
    "observe",
    "pair_of",
    "pop",
    "push",
    "report",
    "sample_target",
    "softmax",
    "state_of",
    "tries",
    "uniform",
    "value_of",
]  # fmt: skip
