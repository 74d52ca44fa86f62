"""Hydra's own part of a command: the output folder, and launchers for many machines."""

import copy
import importlib
import logging
import math
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from resweep.config.composer import Composer, hydra_errors
from resweep.config.hydra_keys import FOLDERS, FOR_JOBS, is_hydras, within
from resweep.config.hydra_private import override_dirname
from resweep.config.interpolation import resolvers
from resweep.config.jobs import ended_by_signals, most_jobs, run_jobs
from resweep.config.request import Request
from resweep.config.sources import ROOT
from resweep.config.trees import Tree, file_of, leaves, plain, unmarked
from resweep.errors import UserError
from resweep.experiment.blocks import Block, missing_blocks, split
from resweep.experiment.jobs import Piece, Site
from resweep.experiment.plan import Plan
from resweep.experiment.runner import compute
from resweep.experiment.store import Store
from resweep.experiment.trainer import Failures
from resweep.files import new_subfolder
from resweep.paths import BUILT_IN

DEFAULT_JOBS = 32
OPEN_MAPPINGS = ("hydra.job.env_set", "hydra.launcher.additional_parameters")
EXTRAS = {"joblib": "joblib", "submitit_slurm": "slurm", "submitit_local": "slurm"}


class Launch:
    """The `hydra.*` settings of one command."""

    def __init__(self, composer: Composer, overrides: Sequence[str], multirun: bool) -> None:
        self.composer = composer
        with hydra_errors(), resolvers(composer.started):
            request = Request(composer, overrides)
            self.is_local = _launcher(request) == "basic"
            self.config = self._compose(request, overrides)
            folder = OmegaConf.select(self.config, _folder_key(request, multirun))
            self.folder = Path(str(folder)).expanduser().absolute()

    def shown(self, resolve: bool) -> Tree:
        """What `--cfg hydra` prints."""
        config = copy.deepcopy(self.config)
        chosen = config.hydra.runtime.choices
        chosen.update(
            {group: "swept" for group in chosen if OmegaConf.is_interpolation(chosen, group)}
        )
        if resolve:
            with hydra_errors(), resolvers(self.composer.started):
                OmegaConf.resolve(config.hydra)
        return plain(config.hydra)

    def _compose(self, request: Request, overrides: Sequence[str]) -> DictConfig:
        """Hydra's settings, beside the values that all cells share, for `${...}` to read."""
        composer, parsed = self.composer, self.composer.parse(overrides)
        own = [each for each in parsed if is_hydras(each.key_or_group)]
        lines = [
            f"{key}='{composer.option(key, name)}'" for key, name in request.experiment.items()
        ]
        for each in own:
            key, line = each.key_or_group, str(each.input_line)
            if key in request.typed:  # else it is a line of the sweep
                adds = "/" not in key and (line.startswith("+") or within(key, OPEN_MAPPINGS))
                lines.append("++" * adds + line.lstrip("+"))
        JobRuntime().set("name", "resweep")
        config = composer.loader.load_configuration(composer.root, lines, RunMode.RUN)
        common = unmarked(request.common.tree)
        with open_dict(config):
            config.hydra.runtime.choices.update(common.pop("hydra")["runtime"]["choices"])
            config.update(common)
        task = [each for each in parsed if each not in own]
        config.hydra.job.override_dirname = override_dirname(task, config)
        return config

    def compute(self, blocks: list[Block], plan: Plan, store: Store) -> Failures:
        """Compute the blocks here or, with a launcher, in jobs that write to the same store."""
        if self.is_local:
            return compute(
                blocks, Site.of(plan, store), partial(_load_libraries, plan.settings.plot)
            )
        most = most_jobs(self.config)
        wanted = plan.settings.jobs or min(len(blocks), DEFAULT_JOBS, most)
        pieces = split(blocks, math.ceil(wanted / len(blocks)))
        shares = [pieces[job::wanted] for job in range(min(wanted, len(pieces)))]
        if len(shares) > most:
            raise UserError(
                f"jobs={wanted} is more than this Slurm takes in one array: its MaxArraySize or "
                f"max_array_tasks is {most:,}. Lower jobs to that."
            )
        task = _Task(
            [[Piece.of(block) for block in share] for share in shares], Site.of(plan, store)
        )
        with hydra_errors(), resolvers(self.composer.started), _logging_restored():
            self.config.hydra.sweep.dir = str(logs := new_subfolder(self.folder, "jobs"))
            context = self.composer.loader.context(self.config)
            launcher = Plugins.instance().instantiate_launcher(context, task, self.config)
            print(f"Waiting for {len(shares)} jobs. Logs: {logs}", file=sys.stderr)
            outcomes = run_jobs(launcher, self.config, len(shares))
        failures: Failures = {}
        for share, outcome in zip(shares, outcomes, strict=True):
            if isinstance(outcome, str):  # the job died; what it saved still counts
                failures = {c.key: outcome for block in share for c in block.cells} | failures
            else:
                failures |= outcome
        return failures


def _load_libraries(plot: bool) -> None:
    """Those that the results will need, which takes about as long as compiling an agent."""
    for name in "scipy.stats", *["plotnine", "matplotlib.backends.backend_pdf"] * plot:
        importlib.import_module(name)


@contextmanager
def _logging_restored() -> Iterator[None]:
    """A launcher turns on every library's log, which would go on to flood the terminal."""
    root = logging.getLogger()
    level, handlers = root.level, root.handlers[:]
    try:
        yield
    finally:
        root.setLevel(level)
        root.handlers[:] = handlers


def _launcher(request: Request) -> str:
    """Its name, once it is known to be installed and to suit the other keys."""
    typed = dict(request.typed_leaves)
    name = typed.get("hydra/launcher", request.root.chosen.get("hydra/launcher", "basic"))
    if name in EXTRAS and name not in request.composer.options("hydra/launcher"):
        raise UserError(
            f"hydra/launcher={name} needs the `{EXTRAS[name]}` extra. "
            f"Install resweep[{EXTRAS[name]}]."
        )
    for key, value in typed.items():
        if name == "basic" and within(key, FOR_JOBS) and value is not None:
            raise UserError(f"{key} needs a launcher, such as hydra/launcher=joblib.")
    if name != "basic" and request.common.at("compile") is False:
        raise UserError("compile=false runs in this process, so it takes no launcher.")
    return str(name)


def _folder_key(request: Request, multirun: bool) -> str:
    """The one that the command line sets, or else that a file sets, or else that fits the mode."""
    usual = BUILT_IN / f"{ROOT}.yaml"
    written = leaves(request.root.tree.get("hydra"), "hydra")
    in_files = {key for key, value in written if file_of(value) != usual}
    for keys in (dict(request.typed_leaves).keys(), in_files):
        if given := [key for key in FOLDERS if key in keys]:
            break
    is_sweep = multirun or request.mode == "MULTIRUN"
    return (given or FOLDERS)[-1 if is_sweep else 0]


@dataclass(frozen=True)
class _Task:
    shares: list[list[Piece]]
    site: Site

    @ended_by_signals()
    def __call__(self, config: DictConfig) -> Failures:
        blocks = [  # a requeued job has done some
            missing._replace(unroll=block.unroll)
            for block in self.site.rebuild(self.shares[config.job])
            for missing in missing_blocks(block.cells, self.site.store, block.runs)
        ]
        return compute(blocks, self.site) if blocks else {}
