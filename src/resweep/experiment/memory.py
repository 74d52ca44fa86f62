"""Finding out, before any training, whether large worlds will fit in memory."""

import mmap
from typing import Any

import numpy as np

from resweep.engine.random import stream
from resweep.errors import UserError
from resweep.experiment.blocks import Block
from resweep.experiment.cell import Cell

SMALL = 1_000_000
"""Worlds with fewer outcomes than this in all are taken to fit."""
# Bytes for each outcome: in a world's table, in the work to solve it, and in an evaluator.
_TABLE, _SOLVING, _EVALUATOR = 24, 32, 20
_SPARE = 500_000_000
"""For Numba, and for the libraries that write the results."""


def threads_that_fit(blocks: list[Block], wanted: int) -> int:
    """How many runs of the largest cell can go on at once. Raises `UserError` if not even one."""
    cell = max((cell for block in blocks for cell in block.cells), key=_outcomes)
    if _outcomes(cell) < SMALL:
        return wanted
    first = cell.worlds.task.n_outcomes
    shared = [_TABLE * _outcomes(cell), _SOLVING * first, _SPARE]
    each = [_EVALUATOR * first * cell.is_evaluated]
    held: list[mmap.mmap] = []
    threads = 0
    try:
        memory = _bytes_in(cell.agent.before_change().first_memory(cell.worlds.task, stream()))
        each += [memory * _outcomes(cell) // first] * 2  # a change may make a second one
        # Reserving space without writing to it costs nothing, and fails where a run would fail.
        held += map(_reserve, shared)
        while threads < wanted:
            held += map(_reserve, each)
            threads += 1
    except MemoryError, OSError:
        if not threads:
            raise UserError(
                f"{cell.name} needs about {sum(shared + each) / 1e9:.1f} GB or more for "
                f"{_outcomes(cell):,} outcomes, and this command cannot have so much memory. "
                "Use a smaller world."
            ) from None
    except Exception:  # the agent's runs will fail too, and say why
        return 1
    finally:
        for block in held:
            block.close()
    return threads


def _outcomes(cell: Cell) -> int:
    return sum(cell.worlds.sizes.values())


def _reserve(size: int) -> mmap.mmap:
    return mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY)


def _bytes_in(memory: Any) -> int:
    if isinstance(memory, tuple):
        return sum(map(_bytes_in, memory))
    return memory.nbytes if isinstance(memory, np.ndarray) else 0
