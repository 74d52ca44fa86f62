"""`make bench`, for every feature through every interface, at a usual size and at ten times that.

Name sections to run only those: `python benchmarks/interfaces.py large`. Run it on an idle machine.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import gymnasium
import numpy as np
from speed import EXAMPLES, Row, command, cpu, main

import resweep
import resweep.gym  # registers the environments

STEPS, RUNS = 20_000, 10
SCHEDULE = f"schedule.unit=steps schedule.before={STEPS // 2} schedule.after={STEPS // 2}"


def features(folder: Path, states: int) -> dict[str, str]:
    """Worlds of about so many states."""
    rng, side = np.random.default_rng(states), round(states**0.5)
    rows = rng.dirichlet(np.full(states, 5 / states), (3, states)).round(3)
    table, text = folder / f"{states}.npz", folder / f"{states}.csv"
    np.savez(table, P=rows / rows.sum(axis=2, keepdims=True), R=rng.random((states, 3)))
    grid = 1 * (rng.random((side, side)) < 0.2)
    grid[0], grid[:, -1] = 0, 0
    grid[0, 0], grid[-1, -1] = 2, 3
    np.savetxt(text, grid, "%d", ",")
    maze, mdp = (
        f"env=random_maze env.size={side} env.layout=9",
        f"env=random_mdp env.states={states}",
    )
    legend = "env.legend={0:floor,1:wall,2:start,3:goal}"
    return {
        "a maze, redrawn": f"{maze} change=redraw",
        "a spreadsheet's map": f"env=maze env.map_file={text} {legend} change=swap_actions",
        "a table file": f"env=table env.file={table} env.discount=0.9 change=scale_rewards",
        "a bandit with contexts": f"env=bandit env.contexts={states} change=redraw",
        "an MDP for each run": f"{mdp} env.per_run=true change=redraw",
        "slip and noise": f"{maze} env.slip=0.2 env.reward_noise=0.1 change=redraw",
        "switching": f"{maze} change=switch change.among=[redraw,none] change.hazard=0.01",
        "drift": f"{maze} change=drift change.to=redraw",
        "wander": f"{mdp} change=wander change.every=100",
    }


def through_each(words: str) -> Row:
    line = f"{words} {SCHEDULE} runs={RUNS}"

    def api(agent: str) -> float:
        with tempfile.TemporaryDirectory() as cache:
            options = {"workers": 1, "config_dir": EXAMPLES, "cache_dir": cache}
            return cpu(lambda: resweep.run(*line.split(), agent=agent, **options))[0]

    def exported() -> None:
        env = gymnasium.make("resweep/World-v0", overrides=f"{words} {SCHEDULE}".split())
        env.reset(seed=0)
        for action in np.random.default_rng(0).integers(env.action_space.n, size=STEPS).tolist():
            if any(env.step(action)[2:4]):
                env.reset()

    return {
        "command": command(f"{line} agent=dyna_q")[0],
        "sweep of 4": command(f"-m {line} agent=dyna_q agent.alpha=0.2,0.4,0.6,0.8")[0],
        "API": api("dyna_q"),
        "plain class": api("plain_q"),
        "Gymnasium, one run": cpu(exported)[0],
    }


def at_size(states: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for words in features(Path(folder), 16).values():  # so that all is compiled
            short = "agent=dyna_q,plain_q", "runs=1", "workers=1", *SCHEDULE.split()
            resweep.run(*words.split(), *short, config_dir=EXAMPLES, cache_dir=folder)
        for name, words in features(Path(folder), states).items():
            yield {"feature": name} | through_each(words)


def usual() -> Iterator[Row]:
    """Seconds for 10 runs of 20,000 steps among 150 states: wall time for commands, or else CPU."""
    return at_size(150)


def large() -> Iterator[Row]:
    """The same among 1,500 states."""
    return at_size(1500)


if __name__ == "__main__":
    main(usual, large)
