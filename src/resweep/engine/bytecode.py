"""What a function's code refers to, for the compiler and for the cache's keys."""

from collections.abc import Iterator
from functools import cache
from types import CodeType


def with_nested(code: CodeType) -> Iterator[CodeType]:
    """This code, and that of every function, class and generator that is defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


@cache
def names_in(code: CodeType) -> frozenset[str]:
    """Every global, attribute and module that it names."""
    return frozenset(name for each in with_nested(code) for name in each.co_names)
