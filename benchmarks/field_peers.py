"""Other libraries' agents on a table of outcomes. `field.py` runs this in their own environment.

It reads a job as JSON, and prints the CPU seconds and each run's total reward.
"""

import bisect
import contextlib
import io
import json
import random
import sys
import time
from typing import Any

import numpy as np
from rlberry.envs import FiniteMDP
from rlberry_scool.agents.ucbvi import UCBVIAgent
from statisticalrl_learners.MDPs_discrete.PSRL import PSRL
from statisticalrl_learners.MDPs_discrete.UCRL2 import UCRL2


class River(FiniteMDP):
    """Steps are read from plain lists, as quickly as may be."""

    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__(np.array(job["R"]), np.array(job["P"]))
        self.reward_range = (0.0, 1.0)
        self.rewards, self.sums, self.total = job["R"], np.cumsum(job["P"], 2).tolist(), 0.0

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        reward, sums = self.rewards[self.state][action], self.sums[self.state][action]
        self.state = bisect.bisect(sums, random.random() * sums[-1])
        self.total += reward
        return self.state, reward, False, False, {}


def run(job: dict[str, Any], seed: int) -> float:
    random.seed(seed)
    np.random.seed(seed)
    env = River(job)
    if job["agent"] == "ucbvi":
        agent = UCBVIAgent(env, horizon=job["horizon"], copy_env=False)
        agent.set_writer(None)
        agent.fit(job["steps"] // job["horizon"])
        return env.total
    agent = {"psrl": PSRL, "ucrl2": UCRL2}[job["agent"]](*env.R.shape, delta=0.05)
    state = env.reset()[0]
    agent.reset(state)
    for _ in range(job["steps"]):
        action = agent.play(state)
        after, reward, *_ = env.step(action)
        agent.update(state, action, reward, after)
        state = after
    return env.total


if __name__ == "__main__":
    job, start = json.load(sys.stdin), time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        totals = [run(job, seed) for seed in range(job["runs"])]
    print(json.dumps({"seconds": time.process_time() - start, "totals": totals}))
