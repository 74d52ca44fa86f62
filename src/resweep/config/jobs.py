"""Running a launcher's jobs to their end, and saying why one died."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from omegaconf import DictConfig

from resweep.config.hydra_private import value_of
from resweep.errors import describe
from resweep.experiment.trainer import Failures
lazy from resweep.config import slurm

Outcome = Failures | str
"""What a job returned, or why it did not."""
SUBMITIT = "hydra_plugins.hydra_submitit_launcher.submitit_launcher"
CLUSTERS = {f"{SUBMITIT}.SlurmLauncher": "slurm", f"{SUBMITIT}.LocalLauncher": "local"}


def most_jobs(config: DictConfig) -> int:
    if CLUSTERS.get(config.hydra.launcher["_target_"]) != "slurm":
        return sys.maxsize
    return slurm.largest_array()


def run_jobs(launcher: Any, config: DictConfig, count: int) -> list[Outcome]:
    overrides = [[f"job={job}"] for job in range(count)]
    if cluster := CLUSTERS.get(config.hydra.launcher["_target_"]):
        return [slurm.outcome(job) for job in slurm.submit(launcher, cluster, overrides)]
    try:
        returns = launcher.launch(overrides, 0)
    except Exception as error:
        return [f"a job failed: {_in_one_line(error)}"] * count
    outcomes: list[Outcome] = []
    for number, returned in enumerate(returns):
        try:
            outcomes.append(value_of(returned))
        except Exception as error:
            outcomes.append(f"job {number} failed: {_in_one_line(error)}")
    return outcomes


class _Ended(BaseException):
    """Carries what a signal's handler raised past the code that catches a cell's errors."""


@contextmanager
def ended_by_signals() -> Iterator[None]:
    """submitit ends or requeues a job by raising from a signal's handler, on whatever line runs."""
    with ExitStack() as restore:
        may_handle = threading.current_thread() is threading.main_thread()
        for number in (each for each in signal.Signals if each.name.startswith("SIGUSR")):
            if may_handle and callable(handler := signal.getsignal(number)):
                restore.callback(signal.signal, number, handler)
                signal.signal(number, partial(_carry, handler))
        try:
            yield
        except _Ended as ended:
            raise ended.args[0] from None


def _carry(handler: Callable[..., Any], *arguments: Any) -> None:
    try:
        handler(*arguments)
    except (Exception, SystemExit) as error:
        raise _Ended(error) from None


def _in_one_line(error: Exception) -> str:
    return " ".join(describe(error).split())
