"""Letting overrides hold symbols that Hydra's grammar refuses."""

import json
import re

_REFUSED = re.compile(r"[\n#<>^~=&!;]|[^\x00-\x7f]")
_INTERPOLATION = r"\$\{[^{}'\"]*\}"
_IN_QUOTES = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_BARE = r"""[^][{}(),:'"\\\s](?:[^][{}(),:'"\\]*[^][{}(),:'"\\\s])?"""
_WORD = re.compile(rf"({_IN_QUOTES}|{_INTERPOLATION}|\\.|{_BARE})(\s*:)?")
_ENCODED = re.compile(r"%key([0-9a-f]*)%")
"""Hydra takes no quotes around a mapping's key, so such a key passes through it in hexadecimal."""


def quoted(override: str) -> str:
    """The override in Hydra's grammar. It may hold a map, an accent or a legend's symbols."""
    key, equals, value = override.partition("=")
    if value.lstrip().startswith(("[", "{")):
        return key + equals + _WORD.sub(_in_brackets, value)
    outside = re.sub(_INTERPOLATION, "", value)
    if _REFUSED.search(outside) and not re.search(r"""[][,(){}'"\\]""", outside):
        return f"{key}{equals}'{value}'"
    return override


def decoded(text: str) -> str:
    """A word, as it was before `quoted`."""
    return _ENCODED.sub(lambda found: bytes.fromhex(found[1]).decode(errors="replace"), text)


def as_typed(override: object) -> str:
    """An override after `quoted`, for a message."""
    return _ENCODED.sub(lambda key: json.dumps(decoded(key[0]), ensure_ascii=False), str(override))


def _in_brackets(found: re.Match[str]) -> str:
    """One word of a list or a mapping. A word before a colon is taken for a key."""
    word, colon = found[1], found[2] or ""
    has_quotes = word[0] in "'\""
    if not has_quotes and (word.startswith(("${", "\\")) or not _REFUSED.search(word)):
        return found[0]
    if not colon:
        return word if has_quotes else f"'{word}'"
    key = re.sub(r"""\\(['"\\])""", r"\1", word[1:-1]) if has_quotes else word
    return f"%key{key.encode(errors='replace').hex()}%{colon}"
