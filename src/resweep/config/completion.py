"""Shell completion: Hydra's scripts, with resweep's words."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from hydra.core.plugins import Plugins
from hydra.plugins.completion_plugin import CompletionPlugin

from resweep.config.composer import GROUPS, Composer, hydra_errors
from resweep.errors import UserError


def complete(request: str, commands: Iterable[str]) -> None:
    """`install=SHELL` and `uninstall=SHELL` print a script, which then asks with `query=SHELL`."""
    action, _, shell = request.partition("=")
    kinds: list[Any] = Plugins.instance().discover(CompletionPlugin)
    shells = {kind.provides(): kind for kind in kinds}
    if action == "query":
        print("\n".join(candidates(os.environ.get("COMP_LINE", ""), commands)))
    elif action in ("install", "uninstall") and shell in shells:
        sys.argv[0] = "resweep"
        getattr(shells[shell](Composer().loader), action)()
    else:
        raise UserError(f"-sc takes install=SHELL or uninstall=SHELL, for {', '.join(shells)}.")


def candidates(line: str, commands: Iterable[str]) -> list[str]:
    *words, word = line.split(" ")
    folders = [after for flag, after in pairwise(words) if flag in ("-cd", "--config-dir")]
    found = list(commands) if len(words) == 1 else []
    with suppress(UserError), hydra_errors():
        composer = Composer(folders)
        key, equals, value = word.partition("=")
        if equals and key in GROUPS:
            done = value[: value.rfind(",") + 1]
            found = [f"{key}={done}{option}" for option in composer.options(key)]
        elif not equals:
            found += [f"{group}=" for group in GROUPS]
            pairs = (each.partition("=")[::2] for each in words)
            tree = composer.merge({k: v.split(",")[0] for k, v in pairs if k in GROUPS}).tree
            depth = word.count(".")
            found += _keys({k: v for k, v in tree.items() if k != "hydra"}, depth)
    return sorted({each for each in found if each.startswith(word)})


def _keys(tree: dict[str, Any], depth: int) -> Iterator[str]:
    for key, value in tree.items():
        if key in ("_target_", "suggests"):
            continue
        if not (isinstance(value, dict) and value):
            yield f"{key}="
        elif depth == 0:
            yield f"{key}."
        else:
            yield from (f"{key}.{inner}" for inner in _keys(value, depth - 1))
