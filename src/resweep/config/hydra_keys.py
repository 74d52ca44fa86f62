"""Which of Hydra's own keys mean something to resweep. Any other is refused."""

import json
from collections.abc import Iterable
from typing import Any

from resweep.config.grid import PARAMS
from resweep.errors import UserError

FOLDERS = ("hydra.run.dir", "hydra.sweep.dir")
FOR_JOBS = ("jobs", "hydra.launcher", "hydra.job.env_set", "hydra.job.env_copy")
"""These need a launcher."""
FOR_LAUNCH = (*FOLDERS, "hydra/launcher", *FOR_JOBS, "hydra.job.name", "hydra.job.config")
"""These need a command that writes a results folder."""
ONLY_VALUES: dict[str, tuple[Any, ...]] = {
    "hydra.mode": ("RUN", "MULTIRUN", None),
    "hydra.job.chdir": (False, None),
    "hydra.output_subdir": (None,),
    "hydra/sweeper": ("basic",),
}
HINTS = {
    "hydra.searchpath": "Name a folder of configs with --config-dir.",
    PARAMS: "On the command line, write each of its lines as key=value.",
}


def within(key: str, sections: Iterable[str]) -> bool:
    return any(key == section or key.startswith(f"{section}.") for section in sections)


def is_hydras(key: str) -> bool:
    return key == "hydra" or key.startswith(("hydra.", "hydra/"))


def check_key(key: str, value: Any) -> None:
    if key in ONLY_VALUES:
        if value not in ONLY_VALUES[key]:
            words = (
                each if isinstance(each, str) else json.dumps(each) for each in ONLY_VALUES[key]
            )
            raise UserError(f"{key}: resweep takes only {' or '.join(words)}, not {value}.")
    elif key in FOLDERS and value in (None, ""):
        raise UserError(f"{key} needs a folder.")
    elif not within(key, FOR_LAUNCH):
        taken = ", ".join(filter(is_hydras, [*FOR_LAUNCH, PARAMS, "hydra.mode"]))
        hint = next((text for name, text in HINTS.items() if within(key, [name])), "")
        raise UserError(f"resweep does not use {key}. " + (hint or f"It takes {taken}."))
