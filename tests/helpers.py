"""Small tools that tests share."""

from pathlib import Path

import numpy as np

from resweep import api
from resweep.kit import Step, Task

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
TINY = ("env=dyna_maze", "schedule.before=3", "schedule.after=3", "runs=3")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())


def configs(*overrides, **options):
    """Each cell's resolved config."""
    return [cell.config for cell in api.plan(*overrides, **options).cells]


def agent(name, **options):
    """A built-in agent, with the paper's options unless others are given."""
    overrides = [f"agent.{key}={value}" for key, value in options.items()]
    return api.plan(f"agent={name}", *overrides).cells[0].agent


def task(n_states, n_actions, stochastic=True):
    return Task(n_states, n_actions, n_states * n_actions * n_states, stochastic)


def step(n_actions, state, action, reward, after, terminated=False, truncated=False, time=1):
    pair = state * n_actions + action
    return Step(state, action, pair, float(reward), after, terminated, truncated, time)


def rng(seed=0):
    """Draw from it under `np.errstate(over="ignore")`: the stream overflows by design."""
    return np.array([seed], np.uint64)


def maze(text):
    """The overrides for a maze with this map."""
    return "env=maze", f"env.map='{text}'"
