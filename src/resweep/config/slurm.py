"""The jobs of Hydra's submitit launchers, each followed to its own end.

The launcher's own `launch` gives up at the first job that dies, and leaves the others running.
"""

import dataclasses
import re
import subprocess
from collections.abc import Sequence
from typing import Any

import submitit
from hydra.core.singleton import Singleton
from hydra_plugins.hydra_submitit_launcher.config import BaseQueueConf
from submitit.core.core import InfoWatcher
from submitit.core.utils import FailedJobError

from resweep.config.hydra_private import value_of
from resweep.errors import UserError, describe
from resweep.experiment.trainer import Failures

ENDED = {
    "COMPLETED",
    "FAILED",
    "CANCELLED",
    "TIMEOUT",
    "DEADLINE",
    "OUT_OF_MEMORY",
    "NODE_FAIL",
    "BOOT_FAIL",
}


def largest_array() -> int:
    """How many jobs this cluster takes at once. Even with arrays turned off, it takes one."""
    try:
        shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, text=True)
    except OSError as error:
        raise UserError(
            f"cannot run Slurm's scontrol: {error.strerror}. "
            "Run this on the cluster, or here without hydra/launcher."
        ) from None
    limits = re.findall(r"(?:MaxArraySize|max_array_tasks) *= *(\d+)", shown.stdout)
    if not limits:
        raise UserError(f"Slurm does not answer: {' '.join(shown.stderr.split())}")
    return max(1, min(map(int, limits)))


def submit(launcher: Any, cluster: str, overrides: Sequence[list[str]]) -> list[submitit.Job[Any]]:
    """Submit what the launcher's own `launch` would."""
    general = {field.name for field in dataclasses.fields(BaseQueueConf)}
    params = {k if k in general else f"{cluster}_{k}": v for k, v in launcher.params.items()}
    at_start = {k: params.pop(k) for k in [f"{cluster}_max_num_timeout"] if k in params}
    executor = submitit.AutoExecutor(params.pop("submitit_folder"), cluster, **at_start)
    executor.update_parameters(**params)
    state = Singleton.get_state()
    calls = [(lines, "hydra.sweep.dir", n, str(n), state) for n, lines in enumerate(overrides)]
    try:
        jobs = executor.map_array(launcher, *zip(*calls, strict=True))
    except FailedJobError as error:
        raise UserError(f"Slurm refused the jobs: {' '.join(str(error).split())}") from None
    watcher = _Queue()
    for job in jobs if cluster == "slurm" else ():
        watcher.register_job(job.job_id)
        for each in (job, *map(job.task, range(job.num_tasks))):
            each.watcher = watcher
    return jobs


def outcome(job: submitit.Job[Any]) -> Failures | str:
    """Wait for the job. Returns what its task did, or why the job died."""
    job.wait()
    if job.paths.result_pickle.exists() or job.state == "COMPLETED":
        try:
            return value_of(job.results()[0])
        except Exception as error:  # submitit's own errors hold a whole traceback
            cause = re.findall(r"(?m)^[\w.]+(?:Error|Exception): .*", str(error))
            why = cause[-1] if cause else " ".join(describe(error).split())
    else:
        why = f"it ended as {job.state}"
    if re.search("timed-out|TIMEOUT", why):
        why = "it ran out of time. Run the command again, or raise hydra.launcher.timeout_min"
    return f"job {job.job_id} failed: {why.rstrip('.')}. Its log: {job.paths.stderr}"


class _Queue(InfoWatcher):
    """Asks squeue. submitit asks sacct, and waits for ever on a cluster that keeps no accounts."""

    def _make_command(self) -> list[str]:
        return ["squeue", "--me", "--all", "--array", "--states=all", "--noheader", "-o", "%i %T"]

    def read_info(self, string: bytes | str) -> dict[str, dict[str, str]]:
        text = string.decode() if isinstance(string, bytes) else string
        listed = dict(re.findall(r"(?m)^(\S+) (\S+)", text))
        forgotten = {
            job: "GONE" for job, was in self._info_dict.items() if was["State"] == "RUNNING"
        }
        states = {job: state if state in ENDED else "RUNNING" for job, state in listed.items()}
        return {job: {"State": state} for job, state in (forgotten | states).items()}

    def get_state(self, job_id: str, mode: str = "standard") -> str:
        return self.get_info(job_id, mode).get("State", "UNKNOWN")
