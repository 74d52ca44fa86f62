"""`make bench`: resweep beside introrl, then each agent, interface and size on its own.

Name sections to run only those: `make bench ARGS="peer agents"`. Results are never cached, and
compiled code is warm except where a row says otherwise. Run it on an idle machine.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from scipy import stats
from tabulate import tabulate

import resweep
import resweep.gym
from resweep import api, kit
from resweep.analysis.tables import number
from resweep.engine.compiler import Kernel
from resweep.experiment.run import Run

Row = dict[str, Any]

FIGURE_8_5 = "env=shortcut_maze change=move_walls agent=dyna_q_plus eval=none"
MAZE = "env=dyna_maze agent.alpha=0.5 schedule.after=0 eval=none"
SWEEPING = f"{MAZE} agent=prioritized_sweeping"
HEADLINE = "env=diagonal change=new_destination agent=step_transfer"
TINY = "env=dyna_maze agent=dyna_q,old_model runs=2 schedule.before=2 schedule.after=2"
AGENTS = (
    *("auto_transfer", "dyna_q", "dyna_q_plus", "era_transfer", "fresh_start", "old_model"),
    *("old_model_unlimited", "path_transfer", "step_transfer", "surprise"),
)
EXAMPLES = Path(__file__).parent.parent / "examples"
THREE_WORLDS = """
runs: 2
schedule: {before: 20, after: 20}
cases: {mail: {env: diagonal}, maze: {env: dyna_maze}, taxi: {env: gym, env.id: Taxi-v4}}
"""

# A child's peak memory starts from its parent's, so a small process must do the starting.
TIMER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], capture_output=True).returncode
print(status, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def cpu(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def through_api(words: str, runs: int) -> tuple[float, resweep.Results]:
    """The CPU time of `runs` runs beyond that of one, scaled back up to `runs`."""

    options = {"workers": 1, "config_dir": EXAMPLES}

    def once(count: int) -> tuple[float, resweep.Results]:
        with tempfile.TemporaryDirectory() as cache:
            return cpu(lambda: resweep.run(*words.split(), runs=count, **options, cache_dir=cache))

    once(1)
    start_up = min(once(1)[0] for _ in range(2))
    seconds, results = min((once(runs) for _ in range(2)), key=lambda each: each[0])
    return (seconds - start_up) * runs / (runs - 1), results


def in_the_loop(
    words: str, at_least: float = 0.4, config_dir: Path = EXAMPLES
) -> tuple[float, float]:
    """CPU seconds and backups for a run, with the world already built, as in a long job."""
    cell = api.plan(*words.split(), config_dir=config_dir).cells[0]

    def one(index: int) -> int:
        run = Run(cell, index, unroll=True)
        run.train_phase()
        run.finish()
        return int(run.clock[0].backups)

    one(0)
    start, backups = time.process_time(), []
    while time.process_time() - start < at_least:
        backups.append(one(len(backups)))
    return (time.process_time() - start) / len(backups), float(np.mean(backups))


def command(words: str, cache: str | None = None, **environment: str) -> tuple[float, float]:
    """Wall seconds and peak megabytes of one command."""
    with tempfile.TemporaryDirectory() as folder:
        line = [sys.executable, "-m", "resweep", *words.split(), f"cache_dir={cache or folder}"]
        timer = [sys.executable, "-c", TIMER, *line]
        measured = subprocess.check_output(timer, cwd=folder, env=os.environ | environment)
    status, seconds, kilobytes = map(float, measured.split())
    if status != (2 if "alpah" in words else 0):
        raise SystemExit(f"resweep {words} ended with status {status:.0f}")
    return seconds, kilobytes / 1024


def peer() -> Iterator[Row]:
    """The same work in resweep and introrl. `p` tests whether they learned the same."""
    from peer import Peer

    for name, words, runs, their_runs in (
        ("Dyna-Q+, Figure 8.5", FIGURE_8_5, 1000, 10),
        ("Dyna-Q+, Figure 8.4", FIGURE_8_5.replace("shortcut", "blocking"), 2000, 30),
        ("Dyna-Q, 54 cells", f"{MAZE} agent=dyna_q", 2000, 40),
        ("Dyna-Q, 864 cells", f"{MAZE} agent=dyna_q env.scale=4", 200, 8),
        ("sweeping, 54 cells", SWEEPING, 1000, 40),
        ("sweeping, 864 cells", f"{SWEEPING} env.scale=4", 100, 8),
    ):
        seconds, results = through_api(words, runs)
        other = Peer(api.plan(*words.split()).cells[0])
        their_seconds, theirs = cpu(lambda o=other, n=their_runs: [o.run(i) for i in range(n)])
        measure = "reward" if other.by_steps else "steps"
        ours = results.curves.group_by("run").last()[measure].to_numpy()
        p = stats.mannwhitneyu(ours, theirs).pvalue
        yield {
            "work": name,
            "resweep, ms a run": 1000 * seconds / runs,
            "introrl, ms a run": 1000 * their_seconds / their_runs,
            "ratio": their_seconds / their_runs / (seconds / runs),
            "mean total": f"{measure} {ours.mean():,.0f} and {np.mean(theirs):,.0f}",
            "p": p,
            "same": "yes" if p > 0.001 else "NO",
        }


def agents() -> Iterator[Row]:
    """Milliseconds of CPU for a run, with eval=none / exact / sampled after every episode."""
    worlds = {
        "54 cells, 50 + 50 episodes": "env=dyna_maze change=swap_actions",
        "1,350 cells, likewise": "env=dyna_maze env.scale=5 change=swap_actions",
        "Mail, 1,000 + 200": "change=new_destination schedule.before=1000",
        "Mail, 50,000 + 200": "change=new_destination",
    }
    for agent in AGENTS:
        row = {"agent": agent}
        for name, words in worlds.items():
            lines = (f"{words} agent={agent} eval={mode}" for mode in ("none", "exact", "sampled"))
            row[name] = " / ".join(number(1000 * in_the_loop(line, 0.2)[0]) for line in lines)
        yield row


def backups() -> Iterator[Row]:
    """Nanoseconds for one more backup, in 20,000 steps of an open maze with a step cost."""
    for rows, columns in (5, 10), (50, 100), (500, 1000):
        with tempfile.NamedTemporaryFile("w") as file:
            file.write("\n".join(["." * columns] * rows)[1:-1].join("SG"))
            file.flush()
            words = f"env=maze env.map_file={file.name} env.step_cost=0.01 eval=none"
            words += " schedule.unit=steps schedule.before=20000 schedule.after=0"
            row = {"cells": rows * columns}
            for agent in "dyna_q", "dyna_q_plus", "prioritized_sweeping agent.theta=0":
                few, many = (
                    in_the_loop(f"{words} agent={agent} agent.planning_steps={n}") for n in (0, 50)
                )
                row[agent.split()[0]] = 1e9 * (many[0] - few[0]) / (many[1] - few[1])
        yield row


def commands() -> Iterator[Row]:
    """Wall time of whole commands, on all cores, figures and report included."""
    command("figures runs=1")
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as cache:
        cold = {"NUMBA_CACHE_DIR": empty, "MPLCONFIGDIR": empty}
        for name, (seconds, megabytes) in {
            "--help": command("--help"),
            "a mistyped option": command("agent.alpah=1"),
            "the README's experiment, with nothing compiled": command(HEADLINE, **cold),
            "the README's experiment": command(HEADLINE),
            "the paper's grid of 60 cells": command("experiment=paper"),
            "500 tiny cells": command(f"-m {TINY} seed=range(250)"),
            "Mail 2x3": command(f"{HEADLINE} env.cols=3 env.destinations=[5,4,3,2,1,0]"),
            "figures": command("figures", cache),
            "figures, cached": command("figures", cache),
        }.items():
            yield {"command": name, "seconds": seconds, "MB": megabytes}


def waiting() -> Iterator[Row]:
    """Wall seconds to the results of 2 short runs a cell, on Mail, a maze and Taxi."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(EXAMPLES / "agent", f"{folder}/agent")
        Path(folder, "study.yaml").write_text(THREE_WORLDS)
        study, cache, numba = f"{folder}/study.yaml", f"{folder}/runs", f"{folder}/numba"
        four = "agent=dyna_q,old_model,surprise,auto_transfer"
        own = Path(folder, "agent/q_learning.py")
        for name, words in (
            ("four agents, with nothing compiled", four),
            ("with a compiled agent of one's own added", f"{four},q_learning"),
            ("the same, after an edit to that agent", f"{four},q_learning"),
            ("the same, with no figures or report", f"{four},q_learning plot=false"),
            ("with a plain class added instead", f"{four},plain_q"),
            ("the same, after an edit to that class", f"{four},plain_q"),
        ):
            for file in own, own.with_name("plain_q.py"):
                file.write_text(file.read_text().replace("return 1", "return 1 + 1"))
            seconds, _ = command(f"{study} {words}", cache, NUMBA_CACHE_DIR=numba)
            yield {"command": name, "seconds": seconds}


def plain() -> Iterator[Row]:
    """Microseconds of CPU for a step of Q-learning on FrozenLake."""
    steps, options = 100_000, {"alpha": 0.5, "epsilon": 0.1, "gamma": 0.95}
    plain_q = runpy.run_path(str(EXAMPLES / "agent/plain_q.py"))["PlainQ"]

    def by_hand() -> None:
        env, rng = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0)
        agent, state = plain_q(kit.Task(16, 4, 192, True), rng, **options), env.reset(seed=0)[0]
        for time_now in range(steps):
            action = agent.act(state)
            after, reward, terminated, truncated, _ = env.step(action)
            agent.learn(kit.Step(state, action, 0, reward, after, terminated, truncated, time_now))
            state = env.reset()[0] if terminated or truncated else after

    words = f"env=gym schedule.unit=steps schedule.before={steps} schedule.after=0 eval.every=1000"
    for name, seconds in (
        ("a plain class in a Gymnasium loop, never evaluated", min(cpu(by_hand)[0] for _ in "ab")),
        ("that class in resweep, evaluated", through_api(f"{words} agent=plain_q", 10)[0] / 10),
        ("compiled, evaluated", through_api(f"{words} agent=q_learning", 100)[0] / 100),
    ):
        yield {"agent": name, "µs": 1e6 * seconds / steps}


def targets() -> Iterator[Row]:
    """Seconds of CPU through the API, beyond start-up."""
    maze = "env=dyna_maze env.scale=5 change=swap_actions agent=dyna_q"
    for name, words, runs in (
        ("1,000 runs of Figure 8.5's Dyna-Q+", FIGURE_8_5, 1000),
        ("1,000 runs of sweeping on the Dyna maze", SWEEPING, 1000),
        ("100 runs of Dyna-Q in 1,350 cells, with eval=none", f"{maze} eval=none", 100),
        ("the same, evaluated exactly after every episode", maze, 100),
    ):
        yield {"work": name, "seconds": through_api(words, runs)[0]}


def timelines() -> Iterator[Row]:
    """Milliseconds of CPU for 50,000 steps of Dyna-Q in the blocking maze, through the API.

    `once` is the solving that all runs share.
    """
    maze = "env=blocking_maze agent=dyna_q schedule.before=0 schedule.after=50000"
    switch = "change=switch change.among=[none,move_walls]"
    for name, words, runs in (
        ("none", "change=none", 100),
        ("5,000 switches, at fixed times", f"{switch} change.every=10", 100),
        ("5,000 switches, at random times", f"{switch} change.hazard=0.1", 100),
        ("one sudden change", "change=move_walls", 100),
        ("a drift through 100 levels", "change=drift change.to=move_walls", 100),
        ("50 steps of a wander", "change=wander change.every=1000", 5),
    ):
        each = through_api(f"{maze} {words}", runs)[0] / runs
        cell = api.plan(*f"{maze} {words}".split()).cells[0]
        first = cpu(lambda cell=cell: Run(cell, 0).next_phase())[0]
        yield {"change": name, "a run": 1000 * each, "once": 1000 * first * ("wander" not in name)}


def draws() -> Iterator[Row]:
    """Nanoseconds for a draw in compiled code: the kit's, and a NumPy generator's under Numba."""
    count, stream, generator = 5_000_000, np.zeros(1, np.uint64), np.random.default_rng(0)

    def timed(draw: Callable[[Any], float], source: Any) -> float:
        one = kit.compiled(draw)

        def many(source: Any) -> float:
            total = 0.0
            for _ in range(count):
                total += one(source)
            return total

        kernel = Kernel(many, "draws", None)
        kernel(source)
        return 1e9 * cpu(lambda: kernel(source))[0] / count

    for name, ours, theirs in (
        ("normal", lambda rng: kit.normal(rng), lambda rng: rng.normal()),
        ("gamma, shape 3", lambda rng: kit.gamma(rng, 3.0), lambda rng: rng.gamma(3.0)),
        ("gamma, shape 0.2", lambda rng: kit.gamma(rng, 0.2), lambda rng: rng.gamma(0.2)),
        ("beta", lambda rng: kit.beta(rng, 2.0, 3.0), lambda rng: rng.beta(2.0, 3.0)),
    ):
        yield {"draw": name, "kit": timed(ours, stream), "NumPy": timed(theirs, generator)}


def scaling() -> Iterator[Row]:
    """How whole commands grow: the second's wall time and memory over the first's."""
    maze = "env=dyna_maze agent=dyna_q eval=none schedule.unit=steps schedule.before=100000 runs=4"
    long = "env=cycle runs=10 schedule.before=0 schedule.after="
    for name, small, large in (
        ("one worker, not two", *(f"{HEADLINE} runs=2000 workers={n}" for n in (2, 1))),
        ("10 times the runs", f"{HEADLINE} runs=200", f"{HEADLINE} runs=2000"),
        ("10 times the episodes", f"{long}50000", f"{long}500000"),
        ("10 times the cells", f"-m {TINY} seed=range(250)", f"-m {TINY} seed=range(2500)"),
        ("10 times the states", f"{maze} env.scale=30", f"{maze} env.scale=95"),
    ):
        first, second = command(f"{small} plot=false"), command(f"{large} plot=false")
        yield {"change": name, "time": second[0] / first[0], "memory": second[1] / first[1]}


def export() -> Iterator[Row]:
    """Microseconds for a step through `gymnasium.make`, beside Gymnasium's own FrozenLake."""
    for name, options in (
        ("FrozenLake-v1", {}),
        ("resweep/World-v0", {"env": "gym"}),
        ("resweep/Diagonal-v0", {}),
        ("resweep/DynaMaze-v0", {"overrides": ["env.scale=96"]}),
    ):
        env = gymnasium.make(name, **options)
        actions = np.random.default_rng(0).integers(env.action_space.n, size=100_000).tolist()
        env.reset(seed=0)
        start = time.process_time()
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        microseconds = 1e6 * (time.process_time() - start) / len(actions)
        yield {"environment": name, "states": env.observation_space.n, "µs": microseconds}


def main(*all_sections: Callable[[], Iterator[Row]]) -> None:
    """Print a table for each section that the command line names, or for all."""
    sections = {each.__name__: each for each in all_sections}
    if unknown := set(sys.argv[1:]) - set(sections):
        sys.exit(f"no section {min(unknown)}. Allowed: {', '.join(sections)}.")
    agreed = True
    for section in sys.argv[1:] or sections:
        table = list(sections[section]())
        shown = [
            {k: number(v) if isinstance(v, float) else v for k, v in row.items()} for row in table
        ]
        text = tabulate(shown, "keys", "github", disable_numparse=True)
        print(f"\n{sections[section].__doc__}\n\n{text}", flush=True)
        agreed &= all(row.get("same") != "NO" for row in table)
    sys.exit(0 if agreed else "resweep and a peer did not learn the same thing.")


if __name__ == "__main__":
    main(
        peer, targets, waiting, plain, timelines, draws, agents, backups, commands, scaling, export
    )
