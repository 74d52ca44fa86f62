"""Finding the class that a YAML file's `_target_` names, in resweep or in a user's file."""

from typing import Any, TypeVar, cast

from resweep.agents import plain
from resweep.agents.base import Agent
from resweep.errors import UserError, choices, describe
from resweep.experiment.modules import import_for
from resweep.options import Options

Kind = TypeVar("Kind", bound=Options)


def class_of(config: Any, base: type[Options], key: str) -> Any:
    """A subclass of `base` or, for an agent, any class."""
    target = config.get("_target_") if isinstance(config, dict) else None
    if not isinstance(target, str) or "." not in target:
        raise UserError(f"{key} needs a `_target_` that names its class, such as my_file.MyClass.")
    module_name, _, name = target.rpartition(".")
    try:
        module = import_for(key.partition(".")[0], module_name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and module_name.startswith(error.name or "?"):
            raise UserError(
                f"{key}._target_: no module {module_name}. Put {module_name}.py beside its YAML "
                "file, in the config folder or in the current folder."
            ) from None
        raise UserError(f"{key}._target_: cannot import {module_name}: {describe(error)}") from None
    wanted = object if base is Agent else base
    found = {k: v for k, v in vars(module).items() if isinstance(v, type) and issubclass(v, wanted)}
    if name not in found:
        where = getattr(module, "__file__", module_name)
        known = choices(name, found) if found else "It has none."
        raise UserError(f"{key}._target_: no {base.__name__} called {name} in {where}. {known}")
    return found[name]


def instantiate(config: Any, base: type[Kind], key: str) -> Kind:
    kind = class_of(config, base, key)
    options = {name: value for name, value in config.items() if name != "_target_"}
    if not issubclass(kind, base):
        return cast(Kind, plain.PlainAgent.of(kind, options))
    return kind.parse(options, key)


def takes_option(kind: Any, name: str) -> bool:
    """Whether an agent's class has this option."""
    return name in kind.model_fields if issubclass(kind, Agent) else plain.takes_option(kind, name)
