"""Reading YAML files as users save them, and saying where one is wrong."""

import io
import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from resweep.errors import UserError
from resweep.worlds.map_layout import indent_of

MAX_BYTES = 20_000_000
MAX_VALUES = 200_000
TEXT_KEYS = ("title", "claim", "case")
"""Their values are words, though true and false would pass."""
_MAP_KEY = re.compile(r"""([ -]*)["']?((?:[\w.]+\.)?(?:moved_)?map)["']? *:(?: +(.*))?""")
_LEGEND_KEY = re.compile(r"([ -]*)(?:[\w.]+\.)?legend *:(?: +#.*)?")

Faults = Iterator[tuple[int, str]]
"""Each is a line's index, and what is wrong there."""


def read_yaml(file: Path) -> tuple[DictConfig, str]:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise UserError(f"{file} is larger than {MAX_BYTES:,} bytes, the limit for YAML.")
        text = file.read_text(encoding="utf-8-sig")
        for line, fault in _misread(text):
            raise UserError(f"{file}, line {line + 1}: {fault}.")
        config = OmegaConf.load(io.StringIO(text))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text. Save it as UTF-8.") from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        tab = mark and "\t" in text.split("\n")[mark.line]
        cause = "a tab. YAML takes spaces only" if tab else error.problem
        if not (tab or isinstance(error, yaml.constructor.ConstructorError)):
            cause = f"{cause}. Check the brackets and indentation, and put : % @ * or # in quotes"
        raise UserError(f"{file}{place}: {cause}.") from None
    except (yaml.YAMLError, OmegaConfBaseException, OSError) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise UserError(f"{file}: {cause}.") from None
    if not isinstance(config, DictConfig):
        raise UserError(f"{file} must hold `key: value` lines, not a list.")
    if not config:
        raise UserError(f"{file} is empty.")
    return config, text


def _misread(text: str) -> Faults:
    """The places where YAML would read something other than what a person sees."""
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if found := _MAP_KEY.fullmatch(line.rstrip()):
            yield from _misread_map(lines, number, len(found[1]), found[2], found[3] or "")
        elif found := _LEGEND_KEY.fullmatch(line.rstrip()):
            yield from _misread_legend(lines, number, len(found[1]))
    nodes = _nodes(yaml.compose(text, yaml.SafeLoader), False)
    for count, (node, is_word) in enumerate(nodes):
        if count > MAX_VALUES:
            yield node.start_mark.line, f"a file may hold {MAX_VALUES:,} values at most"
        if isinstance(node, yaml.ScalarNode):
            yield from _misread_scalar(node, is_word)


def _nodes(node: yaml.Node | None, is_word: bool) -> Iterator[tuple[yaml.Node, bool]]:
    """Every node, and whether it stands where only a word makes sense."""
    if node is not None:
        yield node, is_word
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _nodes(key, True)
            yield from _nodes(value, key.value in TEXT_KEYS and not value.tag.endswith(":null"))
    elif isinstance(node, yaml.SequenceNode):
        for value in node.value:
            yield from _nodes(value, False)


def _misread_scalar(node: yaml.ScalarNode, is_word: bool) -> Faults:
    kind, line = node.tag.rpartition(":")[2], node.start_mark.line
    if is_word and kind in ("bool", "null"):
        read = "null" if kind == "null" else str(yaml.safe_load(node.value)).lower()
        yield line, f"YAML reads {node.value} as {read}, not as a word. Put it in quotes"
    elif kind in ("int", "float") and ":" in node.value:
        yield line, f"YAML reads {node.value} as a number in base 60. Put it in quotes"
    elif kind == "int" and re.fullmatch(r"[-+]?0+[1-7][0-7_]+", node.value):
        fix = "Drop the leading 0 or, if it is text, put it in quotes"
        yield line, f"YAML reads {node.value} as a number in base 8. {fix}"


def _below(lines: list[str], first: int, column: int) -> dict[int, str]:
    """The lines under a key that may be its value, by index. Empty ones are left out."""

    def belongs(number: int) -> bool:
        return lines[number].lstrip()[:1] in ("", "#", "-") or indent_of(lines[number]) > column

    numbers = takewhile(belongs, range(first + 1, len(lines)))
    return {n: lines[n].strip() for n in numbers if lines[n].strip()}


def _misread_legend(lines: list[str], first: int, column: int) -> Faults:
    for number, entry in _below(lines, first, column).items():
        if re.match(r"# *: +\S", entry):
            yield number, 'YAML takes this entry of the legend for a comment. Write "#", in quotes'


def _misread_map(lines: list[str], first: int, column: int, key: str, inline: str) -> Faults:
    """A map is safe only after `|`. Elsewhere YAML joins rows, and `#` starts a comment."""
    rows = _below(lines, first, column)
    indented = [n for n in rows if indent_of(lines[n]) > column]
    if inline.startswith("|"):
        # The first row sets the margin, unless a digit after the | does.
        for n in indented if inline[1:].lstrip("+-")[:1] in ("", " ") else ():
            if indent_of(lines[n]) < indent_of(lines[indented[0]]) and not rows[n].startswith("# "):
                fault = f"this row of {key} starts left of the first, so YAML ends the map here"
                yield n, f"{fault}. Line the rows up, and write . for floor"
        return
    fix = f"Write `{key}: |`, and the rows on the lines below it"
    for n, row in {first: inline, **rows}.items():
        may_be_row = n == first or n in indented or row.startswith("-")
        if may_be_row and re.fullmatch(r"(- +)?#\S*", row) and (row != "#" or n != first):
            yield n, f"YAML takes a row that starts with # for a comment. {fix}"
    texts = [inline.lstrip(">+-"), *(rows[n] for n in indented)]
    texts = [text for text in texts if text[:1] not in ("", "#", "&")]
    is_list_or_mapping = texts and re.match(r"[-[{]|[^:]*:( |$)", texts[0])
    if len(texts) > 1 and not is_list_or_mapping and "\\n" not in texts[0]:
        yield first, f"YAML joins the rows of {key} into one. {fix}"
