"""`make bench`, for the field's baselines: their cost, beside other libraries' on the same work.

Name sections to run only those: `make bench-field ARGS=peers`. Run it on an idle machine.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import stats
from speed import EXAMPLES, Row, in_the_loop, main, through_api

import resweep

HERE = Path(__file__).parent
PEERS_PYTHON = os.environ.get("PEERS_PYTHON", str(HERE.parent / ".venv/peers/bin/python"))
AGENTS = (
    *("psrl", "ucbvi", "ucrl2", "restart_q_ucb", "detect_restart", "rl_cd", "sarsa_lambda"),
    *("optimistic_q", "mb_1_r", "mb_1_c", "mb_2_r", "mb_vi"),
)
"""Those that are timed in a large world. Options may follow a name."""

RIVER = "env=riverswim schedule.after=0 eval=none"
AS_PEERS = f"{RIVER} agent.reward_range=[0,1] schedule.unit=steps eval.every=10000"
CONTINUING = "env.horizon=200000 agent.gamma=1 agent.replan=doubling"
PAIRINGS = (  # our agent, the peer, steps, its runs, and the options that make ours like it
    ("ucbvi", "rlberry-scool", 40_000, 8, "agent.replan=episode agent.bonus=1 agent.value_bonus=1"),
    (
        "psrl",
        "statisticalrl-learners",
        20_000,
        20,
        f"{CONTINUING} agent.reward_model=beta agent.reward_prior=1 agent.transition_prior=6",
    ),
    (
        "ucrl2",
        "statisticalrl-learners",
        200_000,
        8,
        f"{CONTINUING} agent.successors=all agent.confidence=1",
    ),
)


def target() -> Iterator[Row]:
    """Seconds of CPU through the API, beyond start-up."""
    seconds = through_api(f"{RIVER} agent=psrl", 1000)[0]
    yield {"work": "1,000 runs of psrl on RiverSwim, 500 episodes each", "seconds": seconds}


def peers() -> Iterator[Row]:
    """The same work on RiverSwim in resweep and a peer. `p` tests whether they learned the same."""
    world = resweep.world("env=riverswim")
    leads_to = world.next[..., None] == np.arange(world.n_states)
    table = {
        "P": (world.prob[..., None] * leads_to).sum(axis=2).tolist(),
        "R": (world.prob * world.reward).sum(axis=2).tolist(),
        "horizon": world.horizon,
    }
    for agent, library, steps, their_runs, options in PAIRINGS:
        words, runs = f"{AS_PEERS} agent={agent} {options} schedule.before={steps}", 100
        seconds, results = through_api(words, runs)
        ours = results.curves.group_by("run").last()["reward"].to_numpy()
        job = json.dumps(table | {"agent": agent, "steps": steps, "runs": their_runs})
        command = [PEERS_PYTHON, HERE / "field_peers.py"]
        theirs = json.loads(subprocess.check_output(command, input=job, text=True))
        p = stats.mannwhitneyu(ours, theirs["totals"]).pvalue
        yield {
            "work": f"{agent}, {steps:,} steps",
            "peer": library,
            "resweep, ms a run": 1000 * seconds / runs,
            "peer, ms a run": 1000 * theirs["seconds"] / their_runs,
            "ratio": theirs["seconds"] / their_runs / (seconds / runs),
            "mean reward": f"{ours.mean():,.0f} and {np.mean(theirs['totals']):,.0f}",
            "p": p,
            "same": "yes" if p > 0.001 else "NO",
        }


def large() -> Iterator[Row]:
    """Microseconds of CPU for a step, over 50,000 steps in a random MDP of 1,000 states."""
    steps = 50_000
    words = "env=random_mdp env.states=1000 eval=none schedule.unit=steps schedule.after=0"
    for agent in AGENTS:
        row: Row = {"agent": agent}
        for horizon in 20, 1000:
            line = f"{words} schedule.before={steps} env.horizon={horizon} agent={agent}"
            row[f"episodes of {horizon:,}"] = 1e6 * in_the_loop(line)[0] / steps
        yield row


def untold() -> Iterator[Row]:
    """Microseconds of CPU for a step of era_transfer, and of the agent whose YAML `BESIDE` names.

    A tenth of the world is drawn again half way. The large worlds are being explored throughout.
    """
    beside = [Path(os.environ["BESIDE"]).absolute()] if "BESIDE" in os.environ else []
    agents = {"era_transfer": EXAMPLES} | {file.stem: file.parent.parent for file in beside}
    steps = 50_000
    schedule = f"schedule.unit=steps schedule.before={steps // 2} schedule.after={steps // 2}"
    for name, world in (
        ("a maze of 50 open cells", "env=random_maze env.size=8 env.walls=0.22"),
        ("a maze of 5,000", "env=random_maze env.size=80 env.walls=0.22"),
        ("a random MDP of 50 states", "env=random_mdp env.states=50"),
        ("one of 5,000", "env=random_mdp env.states=5000"),
        ("a Gaussian bandit", "env=bandit"),
        ("a noisy MDP of 200 states", "env=random_mdp env.states=200 env.rewards=gaussian"),
    ):
        words, row = f"{world} {schedule} change=redraw change.share=0.1 eval=none", {"world": name}
        for agent, folder in agents.items():
            row[agent] = 1e6 * in_the_loop(f"{words} agent={agent}", config_dir=folder)[0] / steps
        yield row


if __name__ == "__main__":
    main(target, peers, large, untold)
