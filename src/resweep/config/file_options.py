"""Options that name files. A path starts from the YAML file that gives it, or else from here."""

import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from resweep.config.interpolation import interpolates
from resweep.config.trees import Tree, file_of
from resweep.errors import UserError
from resweep.experiment.plugins import options_schema
from resweep.options import Options, Schema, referred

PATH_FORMATS = ("path", "file-path", "directory-path")
"""What pydantic's schemas call `Path`, `FilePath` and `DirectoryPath`."""


def located(value: Any) -> Path:
    file = file_of(value)
    return (file.parent if file else Path.cwd()) / Path(str(value)).expanduser()


def with_whole_paths(config: Tree, kind: type[Options]) -> Tree:
    """The options, with each that the class declares to be a path made absolute."""
    root = options_schema(kind)

    def walk(value: Any, schemas: list[Any]) -> Any:
        nodes = [node for schema in schemas for node in _alternatives(schema, root)]
        if not nodes:
            return value
        if isinstance(value, dict):
            return {k: walk(v, [_of_key(node, k) for node in nodes]) for k, v in value.items()}
        if isinstance(value, list):
            return [walk(v, [_of_item(node, i) for node in nodes]) for i, v in enumerate(value)]
        is_path = any(node.get("format") in PATH_FORMATS for node in nodes)
        if not is_path or not isinstance(value, str) or interpolates(value):
            return value
        is_word = any(value in node.get("enum", [node.get("const")]) for node in nodes)
        return value if is_word else str(located(value))

    return walk(config, [root]) if _takes_paths(kind) else config


@cache
def _takes_paths(kind: type[Options]) -> bool:
    return any(f"'format': '{name}'" in repr(options_schema(kind)) for name in PATH_FORMATS)


def _alternatives(schema: Any, root: Schema) -> list[Schema]:
    if not isinstance(schema, dict):
        return []
    node = referred(schema, root)
    inner = [*node.get("anyOf", ()), *node.get("oneOf", ())]
    return [node, *(each for one in inner for each in _alternatives(one, root))]


def _of_key(node: Schema, key: str) -> Any:
    return node.get("properties", {}).get(key, node.get("additionalProperties"))


def _of_item(node: Schema, index: int) -> Any:
    fixed = node.get("prefixItems", ())
    return fixed[index] if index < len(fixed) else node.get("items")


def with_map_inline(config: Tree, key: str, read: Callable[[str, str], str]) -> Tree:
    """A map's text takes the place of its file or its list of rows, for the cache and manifest."""
    config = dict(config)
    for name in ("map", "moved_map"):
        if isinstance(config.get(name), list):
            config[name] = "\n".join(map(str, config[name]))
    if (file := config.pop("map_file", None)) is None:
        return config
    if config.get("map") is not None:
        raise UserError(f"give {key}.map or {key}.map_file, not both.")
    path, named_in = located(file), file_of(file)
    try:
        return config | {"map": read(str(path), f"{key}.map_file")}
    except UserError as error:
        if not (named_in and Path(file).is_file() and not path.exists()):
            raise
        raise UserError(
            f"{error} A path starts from the YAML file that names it: for the one in the current "
            f"folder, write {os.path.relpath(file, named_in.parent)} in {named_in}."
        ) from None
