"""Cutting the runs that are still missing into blocks of work."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from resweep.experiment.built_worlds import BUDGET
from resweep.experiment.cell import Cell
from resweep.experiment.store import Store

# A job is long if it makes very many backups, or has many runs that are not tiny.
_MANY_BACKUPS, _SOME_BACKUPS, _MANY_RUNS = 10**8, 10**6, 1000
_STEPS_IN_AN_EPISODE = 20


class Block(NamedTuple):
    """Consecutive runs of cells that share their training before the change."""

    cells: tuple[Cell, ...]
    runs: range
    unroll: bool = False
    """Whether the work is enough to repay compiling for this number of actions alone."""

    @property
    def size(self) -> int:
        return len(self.cells) * len(self.runs)


def missing_blocks(cells: Iterable[Cell], store: Store, within: range | None = None) -> list[Block]:
    groups: dict[str, dict[str, Cell]] = defaultdict(dict)
    for cell in sorted(cells, key=lambda cell: cell.runs):
        groups[cell.keys.shared][cell.key] = cell  # of equal cells, the one with most runs
    blocks = []
    for members in (part for group in groups.values() for part in _that_fit(group.values())):
        needed = np.zeros((max(cell.runs for cell in members), len(members)), np.bool_)
        for column, cell in enumerate(members):
            needed[: cell.runs, column] = ~store.finished(cell)
        if within is not None:
            needed[: within.start] = needed[within.stop :] = False
        cuts = 1 + np.flatnonzero((needed[1:] != needed[:-1]).any(axis=1))
        for first, stop in pairwise([0, *cuts.tolist(), len(needed)]):
            if wanted := tuple(members[column] for column in np.flatnonzero(needed[first])):
                blocks.append(Block(wanted, range(first, stop)))
    return _with_unrolling(blocks)


def _that_fit(cells: Iterable[Cell]) -> Iterator[list[Cell]]:
    """The cells in lists whose worlds can all stay built at once."""
    members: list[Cell] = []
    sizes: dict[str, int] = {}
    total = 0
    for cell in cells:
        more = sum(size for world, size in cell.worlds.sizes.items() if world not in sizes)
        if members and more and total + more > BUDGET:
            yield members
            members, sizes, total, more = [], {}, 0, sum(cell.worlds.sizes.values())
        members.append(cell)
        sizes |= cell.worlds.sizes
        total += more
    yield members


def _with_unrolling(blocks: list[Block]) -> list[Block]:
    def kind(block: Block) -> object:
        return block.cells[0].agent.before_change().classes, block.cells[0].worlds.task.n_actions

    runs: Counter[object] = Counter()
    work: Counter[object] = Counter()
    for block in blocks:
        runs[kind(block)] += block.size
        work[kind(block)] += len(block.runs) * sum(map(_backups, block.cells))
    long = {
        each
        for each in runs
        if work[each] >= (_MANY_BACKUPS if runs[each] < _MANY_RUNS else _SOME_BACKUPS)
    }
    return [block._replace(unroll=kind(block) in long) for block in blocks]


def _backups(cell: Cell) -> int:
    """A rough count for one run."""
    steps = 1 if cell.protocol.schedule.unit == "steps" else _STEPS_IN_AN_EPISODE
    return steps * sum(phase.length for phase in cell.phases) * cell.agent.backups_per_step


def split(blocks: list[Block], pieces_each: int) -> list[Block]:
    pieces = []
    for cells, runs, unroll in blocks:
        length = math.ceil(len(runs) / pieces_each)
        pieces += [
            Block(cells, runs[at : at + length], unroll) for at in range(0, len(runs), length)
        ]
    return pieces
