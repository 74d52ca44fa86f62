"""Every use of Hydra's and OmegaConf's private parts. Their versions are capped for this file."""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl, get_overrides_dirname
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.default_element import ResultDefault
from hydra.core.object_type import ObjectType
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.core.utils import JobReturn
from hydra.errors import ConfigCompositionException
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf
from omegaconf.basecontainer import BaseContainer

from resweep.config.sources import Files
from resweep.config.trees import Tree, plain
from resweep.errors import UserError

BLANK = "_blank_"
"""An empty option that every group has."""


class Loader(ConfigLoaderImpl):
    """Hydra's loader, without its global state or its cost for each job."""

    def __init__(self, files: Files) -> None:
        super().__init__(create_config_search_path(None))
        self._source = _Source(files)
        self.repository.sources.insert(1, self._source)

    @property
    def interpolates_defaults(self) -> bool:
        """Whether a file that was read so far has `${...}` in its defaults list."""
        return self._source.interpolates_defaults

    @cached_property
    def _cached(self) -> CachingConfigRepository:
        return CachingConfigRepository(self.repository)

    def defaults(self, root: str, groups: list[Override]) -> tuple[list[ResultDefault], Tree]:
        """The configs to merge, in order, and the option that every group ends with."""
        try:
            listed = create_defaults_list(self._cached, root, groups, False, False)
        except ConfigCompositionException:
            # Hydra's own groups triple the cost, so they join only if a file overrides one.
            listed = create_defaults_list(self._cached, root, groups, True, False)
        return listed.defaults, listed.overrides.known_choices

    def content(self, name: str) -> Tree:
        """One config, without its defaults list."""
        loaded = self._cached.load_config(name)
        assert loaded is not None
        return {key: value for key, value in plain(loaded.config).items() if key != "defaults"}

    def options(self, group: str) -> list[str]:
        return self.repository.get_group_options(group)

    def exists(self, name: str) -> bool:
        return not _is_blank(name) and self.repository.config_exists(name)

    def context(self, config: DictConfig) -> HydraContext:
        """What a launcher is set up with."""
        return HydraContext(self, Callbacks(config))

    def load_sweep_config(
        self, master_config: DictConfig, sweep_overrides: list[str]
    ) -> DictConfig:
        """A launcher's job gets its work from the task, so there is nothing to compose."""
        config = copy.deepcopy(master_config)
        OmegaConf.set_struct(config, False)
        OmegaConf.set_readonly(config.hydra, False)
        config.merge_with_dotlist(sweep_overrides)
        return config


class _Source(ConfigSource):
    """The built-in files and the user's, as Hydra asks for them."""

    def __init__(self, files: Files) -> None:
        super().__init__("resweep", "file://")
        self.files, self.interpolates_defaults = files, False

    @staticmethod
    def scheme() -> str:
        return "file"

    def available(self) -> bool:
        return True

    def is_group(self, config_path: str) -> bool:
        return self.files.has_group(config_path)

    def is_config(self, config_path: str) -> bool:
        return _is_blank(config_path) or self.files.find(config_path) is not None

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        return self.files.options(config_path)

    def load_config(self, config_path: str) -> ConfigResult:
        if _is_blank(config_path):
            return ConfigResult("resweep", "file://", OmegaConf.create(), {"package": None})
        file, config, text = self.files.read(config_path)
        self.interpolates_defaults |= "defaults" in config and "${" in str(config.defaults)
        try:
            header = self._get_header_dict(text[:4096])
        except ValueError as error:
            raise UserError(f"{file}: {error}.") from None
        if config_path.startswith("experiment/") and header["package"] is None:
            header["package"] = "_global_"
        return ConfigResult("resweep", f"file://{file.parent}", config, header)


def _is_blank(config_path: str) -> bool:
    return config_path.endswith(f"/{BLANK}")


def overrides_parser(**wrappers: Callable[..., Any]) -> OverridesParser:
    """Hydra's parser. A wrapper takes one of the grammar's functions, and returns its stand-in."""
    parser = OverridesParser.create()
    functions = parser.functions.functions
    functions.update({name: wrap(functions[name]) for name, wrap in wrappers.items()})
    return parser


def override_dirname(overrides: Sequence[Override], config: DictConfig) -> str:
    return get_overrides_dirname(list(overrides), **config.hydra.job.config.override_dirname)


def value_of(returned: JobReturn) -> Any:
    """What a job's task returned. Raises what it raised, without Hydra's own line on stderr."""
    if isinstance(returned._return_value, BaseException):
        raise returned._return_value
    return returned.return_value


@contextmanager
def resolvers_restored() -> Iterator[None]:
    """OmegaConf's resolvers are global. Those registered within this block end with it."""
    before = BaseContainer._resolvers.copy()
    try:
        yield
    finally:
        BaseContainer._resolvers = before
