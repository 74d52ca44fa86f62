"""Telling the user how a file was read, where the file itself cannot confirm it."""

import multiprocessing
import sys
from functools import cache


@cache
def note_once(text: str) -> None:
    """Worker processes build each world again, so they say nothing."""
    if multiprocessing.parent_process() is None:
        print(f"Note: {text}", file=sys.stderr)
