"""Typed options. A class gives each key its type, range and meaning; YAML gives the values."""

import json
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from resweep.errors import UserError, choices

Schema = dict[str, Any]
QUOTE_WORDS = " YAML reads yes, no, on and off as true or false, unless they are in quotes."
_SWEEPABLE = ("env", "change", "agent", "schedule", "eval", "runs", "seed")


class Options(BaseModel):
    """The base of every env, change, agent and group of settings. Frozen; no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: object, prefix: str) -> Self:
        """Validate `values`, or raise a `UserError` that names the key and what is allowed."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            # A misspelt key is the cause of the missing one that it leaves behind.
            first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
            raise UserError(_explain(schema_of(cls), first, prefix)) from None

    def class_name(self) -> str:
        """What messages call it."""
        return type(self).__name__

    def wrapped(self) -> Any:
        """The object whose code this stands for."""
        return self

    def identity(self) -> str:
        """Text that two objects share only if they have the same class and values."""
        return f"{type(self).__module__}.{type(self).__qualname__}{self.model_dump_json()}"

    @field_validator("*", mode="wrap")
    @classmethod
    def _as_meant(cls, value: object, handler: Any) -> object:
        """Words from a fixed list may be in any letter case; true and false are no numbers."""
        try:
            parsed = handler(value)
        except ValidationError as error:
            if not isinstance(value, str) or error.errors()[0]["type"] != "literal_error":
                raise
            parsed = handler(value.lower())
        if isinstance(value, bool) and not isinstance(parsed, bool):
            raise ValueError("must be a number, not true or false")
        return parsed


@cache
def schema_of(options: type[Options]) -> Schema:
    return options.model_json_schema(schema_generator=_AnyType)


class _AnyType(GenerateJsonSchema):
    """A user's option may have a type, or a default, that JSON cannot describe."""

    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}  # noqa: RUF012

    def handle_invalid_for_json_schema(self, schema: object, error_info: str) -> Schema:
        return {}


def allowed(node: Schema, root: Schema) -> str:
    """The values that a node of a JSON schema takes, in words."""
    node = referred(node, root)
    if "anyOf" in node:
        return ", or ".join(allowed(each, root) for each in node["anyOf"])
    if "enum" in node:
        return "one of " + ", ".join(map(str, node["enum"]))
    if "const" in node:
        return str(node["const"])
    if node.get("type") == "array" and node.get("items"):
        return f"a list, each {allowed(node['items'], root)}"
    if "prefixItems" in node:
        return f"a list of {len(node['prefixItems'])} numbers"
    kinds = {
        "integer": "a whole number",
        "number": "a finite number",
        "boolean": "true or false",
        "string": "text",
        "array": "a list",
        "object": "a mapping",
        "null": "null",
    }
    limits = {
        "minimum": "from",
        "exclusiveMinimum": "above",
        "maximum": "up to",
        "exclusiveMaximum": "below",
    }
    bounds = (
        f"{words} {round(node[key]) if node[key] % 1 == 0 else node[key]:,}"
        for key, words in limits.items()
        if key in node
    )
    return " ".join([kinds.get(node.get("type", ""), "anything"), *bounds])


def referred(node: Schema, root: Schema) -> Schema:
    """The node itself, or the one that it refers to."""
    return root["$defs"][node["$ref"].rsplit("/", 1)[1]] if "$ref" in node else node


def keys_of(node: Schema, root: Schema) -> Schema:
    """The keys of the options object that `node` is, or holds a list or mapping of."""
    node = referred(node, root)
    inner = [*node.get("anyOf", []), node.get("items"), node.get("additionalProperties")]
    nested = (keys_of(each, root) for each in inner if isinstance(each, dict))
    return node.get("properties") or next(filter(None, nested), {})


def _part_of(node: Schema, part: int | str, root: Schema) -> Schema | None:
    """The schema of one key or entry of a value. None if the value may be of several kinds."""
    kinds = [each for each in node.get("anyOf", [node]) if each.get("type") != "null"]
    if len(kinds) != 1:
        return None
    node = referred(kinds[0], root)
    if isinstance(part, int) and node.get("type") == "array":
        inner = dict(enumerate(node.get("prefixItems", ()))).get(part, node.get("items"))
    else:
        inner = node.get("properties", {}).get(part, node.get("additionalProperties"))
    return inner if isinstance(inner, dict) else None


def _explain(root: Schema, error: ErrorDetails, prefix: str) -> str:
    kind, given, (*place, last) = error["type"], error["input"], error["loc"] or ("",)
    node, path = root, [prefix] if prefix else []
    for part in place if kind == "extra_forbidden" or last == "[key]" else error["loc"]:
        if (inner := _part_of(node, part, root)) is None:
            break
        node, path = inner, [*path, str(part)]
    key, shown = ".".join(path), json.dumps(given, default=str, ensure_ascii=False)[:80]
    if kind == "extra_forbidden":
        known = keys_of(node, root)
        rest = choices(str(last), known) if known else "It takes no options."
        return f"unknown key {'.'.join([*path, str(last)])}. {rest}"
    if last == "[key]":
        return f"{key}: the key {shown} is not allowed. Put it in quotes."
    if kind == "missing" and str(last) == path[-1]:
        return f"{key} is missing: it must be {allowed(node, root)}."
    if kind == "value_error":
        return f"{key}: {error['ctx']['error']}."
    if kind in ("too_short", "string_too_short"):
        least = error["ctx"]["min_length"]
        return (
            f"{key} needs at least {least} entries, not {shown}."
            if least > 1
            else f"{key} is empty."
        )
    hint = QUOTE_WORDS if isinstance(given, bool) else ""
    if isinstance(given, list) and kind in ("int_type", "float_type") and path[0] in _SWEEPABLE:
        hint = f" To sweep, write {key}={','.join(map(str, given[:3]))} with no brackets."
    elif kind == "list_type" and isinstance(given, str | int | float):
        hint = " A list goes in brackets, as [a,b]."
    return f"{key}: {shown} is not allowed. It must be {allowed(node, root)}.{hint}"
