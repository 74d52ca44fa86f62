"""All that decides how an env, a change or an agent behaves, as a part of a key for the cache."""

import os
import uuid
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from cachetools import cached

from resweep.agents.base import Agent, Task
from resweep.engine.digest import digest
from resweep.engine.random import stream
from resweep.experiment.fingerprint import Fingerprinter, UnknowableError, content_of
from resweep.experiment.sandbox import OUTSIDE, Sandbox
from resweep.options import Options

_NATIVE_READERS = {"polars", "pyarrow", "h5py", "tables", "netCDF4", "duckdb", "safetensors"}
"""Libraries that open files without Python's knowledge."""

Stamp = tuple[int, int] | None


class Identity(NamedTuple):
    digest: str
    files: dict[str, Stamp]
    """The files that the digest covers, as they were then."""
    doubt: str | None = None
    """Why it cannot be known. The digest is then one that will never come again."""


def is_built_in(options: Options) -> bool:
    return _home(options).startswith("resweep.")


@cached({}, key=lambda options, task: (id(type(options)), options.identity(), task))
def identity_of(options: Options, task: Task) -> Identity:
    if is_built_in(options):
        return Identity(digest(options.identity(), _sources_of(type(options))), {})
    try:
        return _users_identity(options, task)
    except UnknowableError as error:
        return Identity(uuid.uuid4().hex, {}, f"{options.class_name()} {error}")


def code_digest(options: Options) -> str:
    """A digest of a user's code and its data, to see whether running it has changed them."""
    try:
        return Fingerprinter(_home(options))(_value_of(options))
    except UnknowableError:
        return uuid.uuid4().hex


def stamp_of(path: str) -> Stamp:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _home(options: Options) -> str:
    return str(getattr(options.wrapped(), "__module__", "__main__"))


def _value_of(options: Options) -> Any:
    return type(options), dict(options), options.__pydantic_private__


@cache
def _sources_of(kind: type[Options]) -> str:
    fingerprinter = Fingerprinter()
    fingerprinter(kind)
    return digest(*sorted(map(content_of, fingerprinter.sources)))


def _users_identity(options: Options, task: Task) -> Identity:
    """It covers the code and the values, and also a new memory: an agent may read as it starts.

    The first start may fill caches of the user's own. The second must change nothing more.
    """
    (memory, _), code = _first_memory(options, task), code_digest(options)
    again, reads = _first_memory(options, task)
    fingerprinter = Fingerprinter(_home(options))
    if fingerprinter(_value_of(options)) != code:
        raise UnknowableError("alters data that its runs share")
    if again != memory:
        raise UnknowableError("starts differently each time, even with the same seed")
    if OUTSIDE in reads:
        raise UnknowableError(f"uses {OUTSIDE}")
    files = fingerprinter.sources | reads | set(_named_files(options, fingerprinter))
    stamps = {file: stamp_of(file) for file in files}
    contents = [content_of(file) for file in sorted(files)]
    return Identity(digest(code, memory, contents, _named_variables(fingerprinter)), stamps)


def _first_memory(options: Options, task: Task) -> tuple[str, set[str]]:
    """A digest of the memory that an agent starts with, and the files read to make it."""
    if not isinstance(options, Agent):
        return "", set()
    reads: set[str] = set()
    sandbox = Sandbox(reads.add, "key")
    try:
        # What np.empty leaves in an array would differ each time.
        with sandbox, mock.patch.multiple(np, empty=np.zeros, empty_like=np.zeros_like):
            memory = options.inherit(
                options.before_change().first_memory(task, stream("key")), task
            )
    except (Exception, SystemExit) as error:  # the run will fail too, and say where
        return type(error).__name__, reads
    return Fingerprinter(_home(options))(options.state_of(memory)), reads


def _named_variables(code: Fingerprinter) -> list[tuple[str, str]]:
    """The environment variables that the code or an option names, if the code reads any."""
    names = (code.words & os.environ.keys()) - {"_"}  # the shell sets this one for each command
    return [(name, os.environ[name]) for name in sorted(names) if code.reads_environment]


def _named_files(options: Options, code: Fingerprinter) -> Iterator[str]:
    """Files that an option names, and those that the code names if it may read them unseen."""
    values = Fingerprinter()
    values({name: value for name, value in options if value is not options.wrapped()})
    folders = {Path.cwd(), *(Path(file).parent for file in code.sources)}
    for word in values.words | (code.words if code.libraries & _NATIVE_READERS else set()):
        if "." in word or os.sep in word:
            paths = (str(folder / word) for folder in folders)
            yield from filter(os.path.isfile, paths)
