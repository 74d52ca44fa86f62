"""Small tools that tests share."""

import textwrap
from pathlib import Path

import numpy as np
import pytest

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


PLAIN = '''
import numpy as np
import pytest


class Mine:
    """Q-learning."""

    def __init__(self, task, rng, alpha=0.5):
        self.rng, self.alpha, self.gamma = rng, alpha, 0.95
        self.q = np.zeros((task.n_states, task.n_actions))

    def act(self, state):
        row = self.q[state]
        return self.rng.choice(np.flatnonzero((row == row.max()) | (self.rng.random() < 0.1)))

    def learn(self, step):
        target = step.reward + self.gamma * self.q[step.next].max() * (not step.terminated)
        self.q[step.state, step.action] += self.alpha * (target - self.q[step.state, step.action])

    def values(self, state):
        return self.q[state]
'''
SMALL = (*maze("S..\n.#G"), "schedule.before=8", "schedule.after=4", "runs=3")
MINE = {"agent": "mine", "config_dir": "conf"}


def plain_agent(body="", top="", options=""):
    """Write `agent=mine` in conf/: PLAIN's class, with these methods in place of its own."""
    subclass = f"\n\nclass Mine(Mine):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    write("conf/agent/mine.py", PLAIN + top + subclass * bool(body))
    write("conf/agent/mine.yaml", f"_target_: mine.Mine\n{options}")


LAYOUTS = pytest.mark.parametrize("layout", range(3))


def drawn(name, layout, *lines):
    """The world, and a fresh copy of the generator that it was drawn from."""
    world = api.world(f"env={name}", *lines, env={"layout": layout})
    return world, np.random.default_rng([layout, 0])
