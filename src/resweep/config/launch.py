"""Hydra's own part of a command: the output folder, and launchers for many machines."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import get_overrides_dirname
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.core.utils import JobRuntime, setup_globals
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, read_write

from resweep.config.composer import GROUPS, Composer, hydra_errors
from resweep.config.sources import Study
from resweep.errors import UserError, describe
from resweep.experiment.blocks import Block, missing_blocks, split
from resweep.experiment.jobs import Piece, Site
from resweep.experiment.plan import Plan
from resweep.experiment.runner import compute
from resweep.experiment.store import Store
from resweep.experiment.trainer import Failures
from resweep.files import new_subfolder

DEFAULT_JOBS = 32
EXTRAS = {"joblib": "joblib", "submitit_slurm": "slurm", "submitit_local": "slurm"}


class Launch:
    """The `hydra.*` settings of one command."""

    def __init__(self, composer: Composer, overrides: Sequence[str], multirun: bool) -> None:
        self.composer = composer
        with hydra_errors():
            setup_globals()
            JobRuntime().set("name", "resweep")
            parsed = composer.parse(overrides)
            lines = [f"experiment={Study.OPTION}"] if composer.study else []
            for each in parsed:
                key, line = each.key_or_group, str(each.input_line)
                if key == "hydra/launcher":
                    self._check_installed(str(each.value()))
                if each.is_hydra_override():
                    lines.append(line)
                elif each.is_sweep_override() or isinstance(each.value(), list):
                    continue
                elif key in GROUPS and each.value() is not None:
                    lines.append(f"{key}='{composer.option(key, str(each.value()))}'")
                elif key not in GROUPS:
                    lines.append("++" + line.lstrip("+"))
            self.config = composer.loader.load_configuration(composer.root, lines, RunMode.RUN)
            job = self.config.hydra.job
            task = [each for each in parsed if not each.is_hydra_override()]
            job.override_dirname = get_overrides_dirname(task, **job.config.override_dirname)
            HydraConfig.instance().set_config(self.config)
            given = {each.key_or_group for each in parsed} & {"hydra.run.dir", "hydra.sweep.dir"}
            default = "hydra.sweep.dir" if multirun else "hydra.run.dir"
            folder = OmegaConf.select(self.config, given.pop() if len(given) == 1 else default)
            self.folder = Path(str(folder)).expanduser().absolute()

    def _check_installed(self, launcher: str) -> None:
        if launcher in EXTRAS and launcher not in self.composer.options("hydra/launcher"):
            raise UserError(f"hydra/launcher={launcher} needs the `{EXTRAS[launcher]}` extra.")

    def compute(self, blocks: list[Block], plan: Plan, store: Store) -> Failures:
        """Compute the blocks here or, with a launcher, in jobs that write to the same store."""
        if self.config.hydra.runtime.choices["hydra/launcher"] == "basic":
            return compute(blocks, Site.of(plan, store))
        wanted = plan.settings.jobs or min(len(blocks), DEFAULT_JOBS)
        pieces = split(blocks, math.ceil(wanted / len(blocks)))
        shares = [pieces[job::wanted] for job in range(min(wanted, len(pieces)))]
        task = _Task(
            [[Piece.of(block) for block in share] for share in shares], Site.of(plan, store)
        )
        with hydra_errors():
            with read_write(self.config.hydra):
                self.config.hydra.sweep.dir = str(logs := new_subfolder(self.folder, "jobs"))
            context = HydraContext(self.composer.loader, Callbacks(self.config))
            launcher = Plugins.instance().instantiate_launcher(context, task, self.config)
            print(f"Waiting for {len(shares)} jobs. Logs: {logs}", file=sys.stderr)
            try:
                returns = launcher.launch([[f"job={job}"] for job in range(len(shares))], 0)
                return {key: why for each in returns for key, why in each.return_value.items()}
            except Exception as error:  # a job died; what it and the others saved still counts
                why = f"a job failed: {describe(error).strip().splitlines()[0]}"
                return {cell.key: why for block in blocks for cell in block.cells}


@dataclass(frozen=True)
class _Task:
    shares: list[list[Piece]]
    site: Site

    def __call__(self, config: DictConfig) -> Failures:
        blocks = [  # a requeued job has done some
            missing._replace(unroll=block.unroll)
            for block in self.site.rebuild(self.shares[config.job])
            for missing in missing_blocks(block.cells, self.site.store, block.runs)
        ]
        return compute(blocks, self.site) if blocks else {}
