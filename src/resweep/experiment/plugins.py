"""Finding the class that a YAML file's `_target_` names, in resweep or in a user's file."""

from typing import Any, cast

from resweep.agents import plain
from resweep.agents.base import Agent
from resweep.agents.wrapper import Wrapper
from resweep.errors import UserError, choices, describe
from resweep.experiment.given import IN_PYTHON, Given
from resweep.experiment.modules import import_for
from resweep.options import Options, Schema, schema_of


def class_of(config: Any, base: type[Options], key: str) -> Any:
    """A subclass of `base` or, for an agent, any class."""
    target = config.get("_target_") if isinstance(config, dict) else None
    if isinstance(target, Given):
        return target.kind
    if not isinstance(target, str) or "." not in target:
        other = f", or the `name` of another {key.partition('.')[0]}" * ("." in key)
        raise UserError(
            f"{key} needs a `_target_` that names its class, such as my_file.MyClass{other}."
        )
    module_name, _, name = target.rpartition(".")
    if target.startswith(f"{IN_PYTHON}."):
        raise UserError(
            f"the {key} {target.partition('.')[2]} was given as an object in Python, and no folder "
            "holds it. Run it from there again, or put it in a file that a `_target_` names."
        )
    try:
        module = import_for(key.partition(".")[0], module_name)
    except (Exception, SystemExit) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and f"{module_name}.".startswith(f"{missing}."):  # and not one that it imports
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
        if isinstance(vars(module).get(name), type):
            known = f"{name} must subclass kit.{'Env' if key == 'env' else 'Change'}."
        raise UserError(
            f"{key}._target_: no {key.partition('.')[0]} class called {name} in {where}. {known}"
        )
    return found[name]


def instantiate[Kind: Options](config: Any, base: type[Kind], key: str) -> Kind:
    kind = class_of(config, base, key)
    options = {name: value for name, value in config.items() if name != "_target_"}
    if issubclass(kind, Wrapper):
        options["inner"] = instantiate(options.get("inner"), Agent, f"{key}.inner")
    if not issubclass(kind, base):
        return cast(Kind, plain.PlainAgent.of(kind, options))
    held = getattr(config["_target_"], "held", {})
    if kind is plain.PlainAgent:
        return cast(Kind, plain.PlainAgent.of(held["given"], options))
    return kind.parse(options | held, key)


def option_names(kind: Any) -> list[str]:
    """Of an agent's class."""
    if kind is plain.PlainAgent:  # an instance, which is already made
        return []
    return list(kind.model_fields if issubclass(kind, Agent) else plain.parameters_of(kind))


def takes_option(kind: Any, name: str) -> bool:
    return name in option_names(kind) if issubclass(kind, Agent) else plain.takes_option(kind, name)


def options_schema(kind: Any) -> Schema:
    """Of a plain class, it says only which options are paths."""
    if issubclass(kind, Options):
        return schema_of(kind)
    return {"properties": {name: {"format": "path"} for name in plain.path_options(kind)}}
