"""Composing configs with Hydra's loader, without its global state or its cost for each job."""

import copy
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, cast

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.default_element import ResultDefault
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from resweep.config.sources import Folder, Study
from resweep.errors import UserError, choices
from resweep.paths import BUILT_IN

GROUPS = ("env", "change", "agent", "eval", "experiment")
Tree = dict[str, Any]


@contextmanager
def hydra_errors() -> Iterator[None]:
    """Run Hydra in its current version's ways, and turn what it raises into one message."""
    base = version.VersionBase.instance()
    before = base.version_base
    version.setbase("1.3")
    try:
        yield
    except OverrideParseException as error:
        raise UserError(
            f"cannot read `{error.override}`. Write key=value, and put quotes that the shell "
            "leaves in place around a value with spaces or punctuation: \"key='a, b'\"."
        ) from None
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        known = choices(name, error.options) if error.options else str(error).split("\n")[0]
        raise UserError(f"there is no {group or 'config'} called {name}. {known}") from None
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} needs a value.") from None
    except (HydraException, OmegaConfBaseException) as error:
        key = getattr(error, "full_key", None)
        text = re.split(r"\n\s*(?:full_key|Config search path)", str(error))[0]
        raise UserError((f"{key}: " if key else "") + " ".join(text.split())) from None
    except RecursionError:
        raise UserError(
            "a config includes itself, through `defaults` or a change's name."
        ) from None
    finally:
        base.version_base = before


class Loader(ConfigLoaderImpl):
    def __init__(self, folders: Sequence[Path], study: Path | None) -> None:
        super().__init__(create_config_search_path(None))
        everywhere = [BUILT_IN, *folders]
        files = [Folder(folder, everywhere) for folder in everywhere]
        self.repository.sources[1:1] = ([Study(study)] if study else []) + files

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        """A launcher's job gets its work from the task, so there is nothing to compose."""
        config = copy.deepcopy(master_config)
        OmegaConf.set_struct(config, False)
        OmegaConf.set_readonly(config.hydra, False)
        config.merge_with_dotlist(sweep_overrides)
        return config


class Composer:
    """The built-in configs and a user's, merged for any choice of groups."""

    def __init__(
        self, folders: Sequence[str | Path] = (), study: Path | None = None, root: str = "config"
    ) -> None:
        self.study = study.absolute() if study else None
        self.folders = [Path(folder).expanduser().absolute() for folder in folders]
        for folder in self.folders:
            if not folder.is_dir():
                raise UserError(f"--config-dir: there is no folder {folder}.")
        if self.study and self.study.parent not in self.folders:
            self.folders.append(self.study.parent)
        self.root = root
        self._files: dict[tuple[str | None, str | None], Tree] = {}
        self._merged: dict[tuple[tuple[str, str], ...], tuple[Tree, dict[str, str]]] = {}

    @classmethod
    def for_arguments(
        cls, arguments: Sequence[str], folders: Sequence[str | Path], root: str = "config"
    ) -> tuple["Composer", list[str]]:
        """Take a study's file out of the arguments. Returns the composer and the overrides."""
        files = [w for w in arguments if "=" not in w and w.lower().endswith((".yaml", ".yml"))]
        if len(files) > 1:
            raise UserError("a command runs one study's file.")
        study = Path(files[0]).expanduser() if files else None
        return cls(folders, study, root), [_quoted(w) for w in arguments if w not in files]

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.folders, self.study)

    @cached_property
    def _repository(self) -> CachingConfigRepository:
        return CachingConfigRepository(self.loader.repository)

    @property
    def code_folders(self) -> list[str]:
        """Where users' Python files may lie."""
        near = [f / part for f in self.folders for part in ("", *GROUPS[:3], "..")]
        found = (str(folder.resolve()) for folder in [*near, Path.cwd()] if folder.is_dir())
        return list(dict.fromkeys(found))

    @property
    def files_read(self) -> list[Path]:
        """Every file of the user's from which a config may have come so far."""
        files = [folder / f"{name}.yaml" for name, _ in self._files for folder in self.folders]
        return [self.study, *files] if self.study else files

    def parse(self, lines: Sequence[str]) -> list[Override]:
        return OverridesParser.create(self.loader).parse_overrides(list(lines))

    def options(self, group: str) -> list[str]:
        return self.loader.repository.get_group_options(group)

    def merge(self, groups: dict[str, str]) -> tuple[Tree, dict[str, str]]:
        """The unresolved config for these choices, and the option that every group ended with."""
        key = tuple(sorted(groups.items()))
        if key not in self._merged:
            overrides = self.parse([f"{group}='{self.option(group, name)}'" for group, name in key])
            listed = create_defaults_list(self._repository, self.root, overrides, True, False)
            tree: Tree = {}
            for default in listed.defaults:
                if not str(default.config_path).startswith("hydra/"):
                    tree = overlay(tree, self._file(default))
            chosen = {group: listed.overrides.known_choices.get(group) for group in GROUPS}
            self._merged[key] = tree, cast(dict[str, str], chosen)
        return self._merged[key]

    def _file(self, default: ResultDefault) -> Tree:
        """One file's content, in its place in the tree."""
        key = default.config_path, default.package
        if key not in self._files:
            content = plain(self._repository.load_config(str(default.config_path)).config)  # type: ignore[union-attr]
            content.pop("defaults", None)
            for name in reversed(default.package.split(".") if default.package else []):
                content = {name: content}
            self._files[key] = content
        return self._files[key]

    def option(self, group: str, name: str) -> str:
        """The option that a name stands for, whatever its letter case."""
        for spelling in (name, name.lower()):
            if self._repository.config_exists(f"{group}/{spelling}"):
                return spelling
        hint = "" if self.folders else " For files of your own, add --config-dir."
        for folder in self.folders:
            if (folder / group / f"{name}.yml").is_file():
                hint = f" Rename {name}.yml to {name}.yaml."
        known = choices(name, self.options(group))
        raise UserError(f"there is no {group} called {name}. {known}{hint}")


def _quoted(override: str) -> str:
    """Quote a plain value that Hydra's grammar would refuse: a map, or a path with an accent."""
    key, equals, value = override.partition("=")
    if re.search(r"[\n#<>^~=&!;]|[^\x00-\x7f]", value) and not re.search(
        r"""[][,(){}'"\\]""", value
    ):
        return f"{key}{equals}'{value}'"
    return override


def plain(config: Any, *, resolve: bool = False) -> Any:
    return OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)


def overlay(under: Any, over: Any) -> Any:
    """OmegaConf's merge on plain trees, many times faster: mappings merge, all else replaces."""
    if isinstance(under, dict) and isinstance(over, dict):
        return {**under, **{key: overlay(under.get(key), value) for key, value in over.items()}}
    return under if over == "???" and under is not None else over
