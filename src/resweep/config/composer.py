"""Merging the built-in configs and a user's, as Hydra would, for any choice of groups."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from hydra import version
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from resweep.config.defaults_lists import DefaultsLists
from resweep.config.hydra_private import Loader, overrides_parser
from resweep.config.quoting import as_typed, quoted
from resweep.config.sources import ROOT, Files
from resweep.config.sweeps import sorting_values
from resweep.config.trees import Tree, overlay, written_in
from resweep.errors import UserError, choices

GROUPS = ("env", "change", "agent", "eval", "experiment")


@contextmanager
def hydra_errors() -> Iterator[None]:
    """Run Hydra in its current version's ways, and turn what it raises into one message."""
    base = version.VersionBase.instance()
    before = base.version_base
    version.setbase("1.3")
    try:
        yield
    except OverrideParseException as error:
        raise UserError(_unreadable(error)) from None
    except MissingConfigException as error:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        known = choices(name, error.options) if error.options else str(error).split("\n")[0]
        if group.startswith("experiment") and not error.options:
            raise UserError(
                f"`defaults` names {name}, but there is no file {group}/{name}.yaml. Write "
                f"`override /agent: NAME` to choose an agent, or `/{name}` for a file beside "
                "the study."
            ) from None
        raise UserError(f"there is no {group or 'config'} called {name}. {known}") from None
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} needs a value.") from None
    except (HydraException, OmegaConfBaseException) as error:
        if unknown := re.match(r"Could not override '(hydra\.[\w.]+)'", str(error)):
            raise UserError(f"unknown key {unknown[1]}. `--cfg hydra` lists Hydra's.") from None
        key = getattr(error, "full_key", None)
        text = re.split(r"\n\s*(?:full_key|Config search path)", str(error) or str(error.__cause__))
        raise UserError((f"{key}: " if key else "") + " ".join(text[0].split())) from None
    except RecursionError:
        raise UserError(
            "a config includes itself, through `defaults`, a change's name or `${...}`."
        ) from None
    finally:
        base.version_base = before


def _unreadable(error: OverrideParseException) -> str:
    line = as_typed(error.override)
    if "=" not in line:
        return (
            f"cannot read `{line}`. Write key=value, as in agent=dyna_q, with no spaces around =. "
            "The name of a study's file ends in .yaml."
        )
    advice = (
        "Write key=value, and put quotes that the shell leaves in place around a value with "
        "spaces or punctuation: \"key='a, b'\"."
    )
    if in_function := re.search(r"while evaluating .*?\)': (.+)", str(error)):
        why = f"{in_function[1][0].upper()}{in_function[1][1:].rstrip('.')}."
        advice = f"{why} {advice}" if why.startswith("Unknown function") else why
    return f"cannot read `{line}`. {advice}"


class Merged(NamedTuple):
    tree: Tree
    """Its interpolations are not yet resolved."""
    chosen: Tree
    """The option that each group ended with. Hydra's own are there if a file overrides one."""
    replacing: dict[str, Path]
    """The user's files in it that have a built-in's name."""


class Composer:
    """The configs that one command can draw on."""

    def __init__(
        self, folders: Sequence[str | Path] = (), study: Path | None = None, root: str = ROOT
    ) -> None:
        self.study = study.absolute() if study else None
        self.folders = [Path(folder).expanduser().absolute() for folder in folders]
        for folder in self.folders:
            if not folder.is_dir():
                hint = " A study's file needs no flag before it." * folder.is_file()
                raise UserError(f"--config-dir: there is no folder {folder}.{hint}")
        self.files = Files(tuple(self.folders), self.study)
        if self.study and self.study.parent not in self.folders:
            self.folders.append(self.study.parent)
        self.root = root.removesuffix(".yaml")
        self.started = datetime.now()
        """What `${now:...}` gives, wherever it stands."""
        self._parser = overrides_parser(sort=sorting_values)
        self._replaces_built_in = cache(self.files.replaces_built_in)
        self._option = cache(self.option)
        self._contents: dict[str, Tree] = {}
        self._merged: dict[tuple[tuple[str, str | None], ...], Merged] = {}

    @classmethod
    def for_arguments(
        cls, arguments: Sequence[str], folders: Sequence[str | Path], root: str = ROOT
    ) -> tuple[Composer, list[str]]:
        """Take a study's file out of the arguments. Returns the composer and the overrides."""
        files = [w for w in arguments if "=" not in w and w.lower().endswith((".yaml", ".yml"))]
        if len(files) > 1:
            raise UserError(
                f"a command runs one study's file, not {len(files)}. Run each by itself."
            )
        study = Path(files[0]).expanduser() if files else None
        return cls(folders, study, root), [quoted(w) for w in arguments if w not in files]

    @cached_property
    def loader(self) -> Loader:
        return Loader(self.files)

    @cached_property
    def _lists(self) -> DefaultsLists:
        return DefaultsLists(self.loader, self.root, self.parse)

    @property
    def code_folders(self) -> list[str]:
        """Where users' Python files may lie."""
        near = [f / part for f in self.folders for part in ("", *GROUPS[:3], "..")]
        found = (str(folder.resolve()) for folder in [*near, Path.cwd()] if folder.is_dir())
        return list(dict.fromkeys(found))

    @property
    def files_read(self) -> list[Path]:
        """Every file of the user's from which a config may have come so far."""
        return [file for name in self._contents if (file := self.files.users(name))]

    def parse(self, lines: Sequence[str]) -> list[Override]:
        return self._parser.parse_overrides(list(lines))

    def options(self, group: str) -> list[str]:
        return self.loader.options(group)

    def merge(self, groups: Mapping[str, str | None]) -> Merged:
        """A group that is None is left out."""
        key = tuple(sorted(groups.items()))
        if key not in self._merged:
            options = {group: None if n is None else self._option(group, n) for group, n in key}
            defaults, chosen = self._lists.of(options)
            tree: Tree = {}
            replacing: Tree = {}
            for default in defaults:
                if (name := str(default.config_path)).startswith("hydra/"):
                    continue
                content = self.content(name)
                for part in reversed(default.package.split(".") if default.package else []):
                    content = {part: content}
                tree = overlay(tree, content)
                if self._replaces_built_in(name):
                    replacing[name] = self.files.users(name)
            self._merged[key] = Merged(tree, chosen, replacing)
        return self._merged[key]

    def content(self, name: str) -> Tree:
        """What one file holds."""
        if name not in self._contents:
            content = self.loader.content(name)
            if not self.files.users(name):  # its options for an agent suit the built-in agent
                tuned = content.get("tuned_for", {}).values()
                for by_agent in content.get("agent_settings", {}), *tuned:
                    for agent in [each for each in by_agent if self.files.users(f"agent/{each}")]:
                        del by_agent[agent]
            self._contents[name] = written_in(self.files.find(name), content)
        return self._contents[name]

    def option(self, group: str, name: str) -> str:
        """The option that a name stands for, whatever its letter case."""
        for spelling in (name, name.lower()):
            if self.loader.exists(f"{group}/{spelling}"):
                return spelling
        hint = "" if self.folders else " For files of your own, add --config-dir."
        for folder in self.folders:
            if (folder / group / f"{name}.yml").is_file():
                hint = f" Rename {name}.yml to {name}.yaml."
            if (stray := folder / f"{name}.yaml").is_file() and stray != self.study:
                hint = f" {stray} must lie in a subfolder {group}/ of the --config-dir."
        if "," in name:
            hint = " To sweep in Python, give a list of names."
        known = choices(name, self.options(group))
        raise UserError(f"there is no {group} called {name}. {known}{hint}")
