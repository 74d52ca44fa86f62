"""The one error that users see, and notes on the terminal."""

import difflib
import os
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from itertools import takewhile
from pathlib import Path
lazy import multiprocessing

lazy from tqdm import tqdm

from resweep.paths import PACKAGE


class UserError(Exception):
    """Bad input or a failed request. The command line prints it with no traceback."""


def note(text: str) -> None:
    """A line on the terminal, above any progress bar."""
    tqdm.write(f"Note: {text}", file=sys.stderr, nolock=True)


@cache
def note_once(text: str) -> None:
    """Worker processes build each world again, so they say nothing."""
    if multiprocessing.parent_process() is None:
        note(text)


def nearest(word: str, allowed: Iterable[str]) -> str:
    """A question about the nearest match to an unknown word, if any is near."""
    near = difflib.get_close_matches(word.lower(), sorted(allowed), n=1)
    return f"Did you mean {near[0]}? " if near else ""


def choices(word: str, allowed: Iterable[str]) -> str:
    """The tail of a message about an unknown word: the nearest match, then all that are allowed."""
    names = sorted(allowed)
    return f"{nearest(word, names)}Allowed: {', '.join(names) or 'none'}."


def describe(error: BaseException) -> str:
    """An exception in one message, with the last line of the user's code that it passed through."""
    if isinstance(error, UserError):
        return str(error)
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, MemoryError):
        text = f"there is not enough memory. {str(error).rstrip('.') or 'Ask for less'}."
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_users_file(frame.filename):
            return f"{frame.filename}, line {frame.lineno}: {text}"
    return text


def users_lines(error: BaseException, most: int = 8) -> str:
    """The last lines of the user's code that an exception passed through, each on a new line.

    Where that code is installed or typed at a prompt, they are those that resweep called into.
    """
    passed = traceback.extract_tb(error.__traceback__)
    outside = takewhile(lambda f: not f.filename.startswith(f"{PACKAGE}{os.sep}"), passed[::-1])
    frames = [f for f in passed if is_users_file(f.filename)] or [*outside][::-1][:most]
    return "".join(
        f"\n  {f.filename}, line {f.lineno}, in {f.name}" + (f"\n    {f.line}" if f.line else "")
        for f in frames[-most:]
    )


def is_users_file(filename: str) -> bool:
    """Whether a source file belongs neither to resweep, nor to Python, nor to a library."""
    libraries = (f"{PACKAGE}{os.sep}", str(Path(difflib.__file__).parent), "<")
    installed = {"site-packages", "dist-packages"} & set(Path(filename).parts)
    return not filename.startswith(libraries) and not installed
