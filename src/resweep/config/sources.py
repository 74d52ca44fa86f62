"""Which file a config's name stands for: the study, a user's file or a built-in."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from omegaconf import DictConfig, ListConfig

from resweep.config.trees import plain
from resweep.config.yaml_files import read_yaml
from resweep.errors import UserError, note_once
from resweep.paths import BUILT_IN

ROOT = "config"
STUDY = "_file_"
"""The option of the `experiment` group that stands for a study's file."""
BUILT_IN_ONLY = ".built-in"
"""After a name, this asks for the built-in even if the user has a file of that name."""


class Files:
    """A user's file wins over a built-in, except where a built-in or the file itself builds on it.

    Names are Hydra's config paths, such as `agent/dyna_q`.
    """

    def __init__(self, folders: Sequence[Path], study: Path | None) -> None:
        self.study, self._named = study, folders
        distinct = {f.resolve(): f for f in [*folders, *([study.parent] if study else [])]}
        self.folders = [f for real, f in distinct.items() if real != BUILT_IN.resolve()]

    def has_group(self, group: str) -> bool:
        return any((folder / group).is_dir() for folder in (BUILT_IN, *self.folders))

    def options(self, group: str) -> list[str]:
        return sorted({file.stem for file in self.in_group(group)})

    def in_group(self, group: str) -> Iterator[Path]:
        for folder in (BUILT_IN, *self.folders):
            yield from (folder / group).glob("[!.]*.yaml")

    def find(self, name: str) -> Path | None:
        return self.users(name) or _built_in(name)

    def users(self, name: str) -> Path | None:
        """The user's file of this name, if there is one."""
        if name == f"experiment/{STUDY}":
            return self.study
        # A config.yaml that is the study, or merely lies beside it, is not the root of all configs.
        folders = [f for f in self.folders if name != ROOT or f in self._named]
        files = (folder / f"{name.removesuffix('.yaml')}.yaml" for folder in folders)
        found = [file for file in files if file.is_file()]
        found = [file for file in found if name != ROOT or not self._is_study(file)]
        for other in found[1:]:
            if other.read_bytes() != found[0].read_bytes():
                raise UserError(f"{other} has the same name as {found[0]}. Rename one of them.")
        return found[0] if found else None

    def replaces_built_in(self, name: str) -> bool:
        return bool(self.users(name) and _built_in(name))

    def read(self, name: str) -> tuple[Path, DictConfig, str]:
        file = self.find(name)
        assert file is not None
        config, text = read_yaml(file)
        if isinstance(config.get("defaults"), ListConfig):
            entries = plain(config.defaults)
            config.defaults = [self._base(e, name) if isinstance(e, str) else e for e in entries]
        elif "defaults" in config:
            raise UserError(f"{file}: `defaults` must be a list, such as [dyna_q, _self_].")
        elif name == ROOT:
            raise UserError(
                f"{file} takes the place of the built-in {ROOT}.yaml. "
                f"Start it with `defaults: [{ROOT}, _self_]`, or rename it."
            )
        return file, config, text

    def _base(self, entry: str, name: str) -> str:
        """An entry in the defaults list of `name`, marked if it must be the built-in."""
        path, at, package = entry.partition("@")
        path = path.removesuffix(".yaml")
        base = posixpath.join(posixpath.dirname(name), path).lstrip("/")
        if self.replaces_built_in(base) and (base == name or not self.users(name)):
            return f"{path}{BUILT_IN_ONLY}{at}{package}"
        return entry

    def _is_study(self, file: Path) -> bool:
        return self.study is not None and file.resolve() == self.study.resolve()


def _built_in(name: str) -> Path | None:
    file = BUILT_IN / f"{name.removesuffix('.yaml').removesuffix(BUILT_IN_ONLY)}.yaml"
    return file if file.is_file() else None


def say_replaced(files: dict[str, Path], group: str = "") -> None:
    """Say which built-ins give way to these files, in one group or in all."""
    for name, file in files.items():
        if name.startswith(group):
            note_once(f"{file} is used in place of the built-in {name}.")
