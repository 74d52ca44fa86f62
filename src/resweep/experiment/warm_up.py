"""Finding out what must be compiled, and compiling it before any run needs it."""

from collections.abc import Iterator
from contextlib import suppress

from resweep.engine.compiler import Kernel
from resweep.engine.evaluation import EVALUATION, evaluation_address
from resweep.experiment.blocks import Block
from resweep.experiment.run import Run

_ENGINE = Block((), range(0))
"""Stands for the evaluator, which all agents share."""
_ENGINE_SIZE = 10_000


def uncompiled(blocks: list[Block]) -> list[Block]:
    """A block of one cell for each loop that must be compiled, the slowest to compile first."""
    kinds = {
        (cell.agent.classes, block.unroll and cell.worlds.task.n_actions): block._replace(
            cells=(cell,)
        )
        for block in blocks
        for cell in block.cells
    }
    missing: dict[Kernel, tuple[int, Block]] = {}
    for block in kinds.values():
        with suppress(Exception, SystemExit):  # its runs will fail too, and say why
            loops = [run.learner.loop for run in _first_phases(block)]
            if loops := [loop for loop in loops if loop.kernel.key and not loop.kernel.is_ready]:
                missing[loops[-1].kernel] = sum(loop.size for loop in set(loops)), block
    if any(block.cells[0].is_evaluated for block in blocks) and not EVALUATION.is_ready:
        missing[EVALUATION] = _ENGINE_SIZE, _ENGINE
    return [block for _, block in sorted(missing.values(), key=lambda each: -each[0])]


def warm_up(block: Block) -> None:
    if not block.cells:
        evaluation_address()
        return
    with suppress(Exception, SystemExit):  # its runs will fail too, and say why
        for run in _first_phases(block):
            run.prepare()


def _first_phases(block: Block) -> Iterator[Run]:
    """A run as it begins phase 0, and then with the cell's own agent, which may be another."""
    run = Run(block.cells[0], 0, unroll=block.unroll)
    yield run
    run.learner.become(run.cell.agent)
    yield run
