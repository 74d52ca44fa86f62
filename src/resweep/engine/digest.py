"""Digests of resweep's own source, so that no cache can hide an edit or an upgrade."""

import hashlib
from functools import cache

from resweep.paths import PACKAGE

_COMPILED_CORE = ("engine/*.py", "agents/base.py", "agents/parts/*.py")
_RESULT_CORE = ("worlds/*.py", "experiment/*.py")


def digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:32]


def compiled_core() -> str:
    """The engine and the parts: what any kernel may be built from."""
    return _digest_files(_COMPILED_CORE)


def result_core() -> str:
    """All of resweep that decides a run's rows, but for the agent's own files."""
    return _digest_files(_COMPILED_CORE + _RESULT_CORE)


@cache
def _digest_files(patterns: tuple[str, ...]) -> str:
    files = (file for pattern in patterns for file in sorted(PACKAGE.glob(pattern)))
    return digest(*(hashlib.sha256(file.read_bytes()).hexdigest() for file in files))
