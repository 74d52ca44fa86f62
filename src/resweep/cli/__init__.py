"""The `resweep` command. Heavy libraries load only in the command that needs them."""

import gc
import os
import sys
import threading
from collections.abc import Sequence

from resweep.cli.arguments import parse
from resweep.errors import UserError, describe
lazy from resweep.cli import commands

INTERRUPTED = 130


def main(arguments: Sequence[str]) -> int:
    """Run one command. Whatever goes wrong becomes one message and an exit status."""
    try:
        options = parse(arguments)
        return int(getattr(commands, options.command)(options))
    except KeyboardInterrupt:
        print("\nStopped. Finished runs are kept: the same command resumes.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        print(f"resweep: {_message(error)}", file=sys.stderr)
        return 2 if isinstance(error, UserError) else 1


def run() -> None:
    gc.set_threshold(200_000)  # imports make many objects and little garbage
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    status = main(sys.argv[1:])
    if status and any(each.name.startswith("resweep") for each in threading.enumerate()):
        sys.stdout.flush()
        os._exit(status)  # a worker is still deep in the compiler; it has nothing to save
    gc.freeze()
    sys.exit(status)


def _message(error: Exception) -> str:
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        return (
            f"{error.strerror or error}{where}. Finished runs are kept: the same command resumes."
        )
    hint = "" if isinstance(error, UserError) else " (HYDRA_FULL_ERROR=1 shows the traceback)"
    return describe(error) + hint
