"""All the worlds that a phase can be in, laid out so that going to another costs nothing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from resweep.engine.compiler import compiled
from resweep.engine.records import Floats, Records, record, signed
from resweep.engine.table import PART, Table, starts_from

_WORLD = record(
    parts="i8",  # these pairs say where its entries begin and end
    parts_end="i8",
    starts="i8",
    starts_end="i8",
    eval_starts="i8",
    eval_starts_end="i8",
    horizon="i8",
    discount="f8",
    top_reward="f8",
)


class Share(NamedTuple):
    """One part of a mixture."""

    table: int
    """Its place among the tables that are mixed."""
    weight: float
    wanders: bool = False


Mixture = tuple[Share, ...]


class Tables(NamedTuple):
    outcomes: Records
    parts: Records
    starts: Records
    worlds: Records
    n_states: int
    n_actions: int
    width: int
    """The most slots that a pair has in any world."""
    wander_size: float


def mix(
    tables: Sequence[Table],
    mixtures: Sequence[Mixture] = ((Share(0, 1.0),),),
    wander_size: float = 0.0,
) -> Tables:
    """A world for each mixture of these tables, which have one part each."""
    firsts = np.cumsum([0, *(len(table.outcomes) for table in tables)])
    n_states, starts = tables[0].n_states, _Starts(tables[0].n_states)
    parts: list[tuple[object, ...]] = []
    worlds, widest = [], 0
    for mixture in mixtures:
        own, weights = [tables[each.table] for each in mixture], [each.weight for each in mixture]
        for share, table in zip(mixture, own, strict=True):
            width, noise = table.parts[0].width, table.parts[0].noise
            parts.append((firsts[share.table], width, share.weight, noise, share.wanders))
        widest = max(widest, sum(int(table.parts[0].width) for table in own))
        worlds.append(
            (
                *(len(parts) - len(own), len(parts)),
                *starts.span([table.starts for table in own], weights),
                *starts.span([table.eval_starts for table in own], weights),
                round(weighted_mean([table.horizon for table in own], weights)),
                weighted_mean([table.discount for table in own], weights),
                max(table.top_reward for table in own),
            )
        )
    return Tables(
        _joined([table.outcomes for table in tables]),
        np.array(parts, PART),
        _joined(starts.lists),
        np.array(worlds, _WORLD),
        n_states,
        tables[0].n_actions,
        widest,
        float(wander_size),
    )


def weighted_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    """The weights must sum to 1. If all values are equal, it gives that value with no rounding."""
    differences = (value - values[0] for value in values)
    return values[0] + sum(each * weight for each, weight in zip(differences, weights, strict=True))


@compiled(checked=False)
def table_in(tables: Tables, index: int, shifts: Floats) -> Table:
    world = tables.worlds[index]
    return Table(
        tables.outcomes,
        tables.parts[world.parts : world.parts_end],
        shifts,
        tables.n_states,
        tables.n_actions,
        signed(world.horizon),
        float(world.discount),
        float(world.top_reward),
        tables.starts[world.starts : world.starts_end],
        tables.starts[world.eval_starts : world.eval_starts_end],
    )


class _Starts:
    """Lists of starts, end to end. Worlds that start alike share one."""

    def __init__(self, n_states: int) -> None:
        self.lists: list[Records] = []
        self._n_states, self._length = n_states, 0
        self._spans: dict[int, tuple[int, int]] = {}

    def span(self, lists: list[Records], weights: list[float]) -> tuple[int, int]:
        starts = lists[0]
        if not all(np.array_equal(each, starts) for each in lists[1:]):
            chances = np.zeros(self._n_states)
            for each, weight in zip(lists, weights, strict=True):
                chances[each["state"]] += weight * each["chance"]
            starts = starts_from(chances)
        if id(starts) not in self._spans:
            self._spans[id(starts)] = self._length, self._length + len(starts)
            self._length += len(starts)
            self.lists.append(starts)
        return self._spans[id(starts)]


def _joined(arrays: list[Records]) -> Records:
    if len(arrays) == 1:
        return arrays[0]
    return np.concatenate([each.view(np.uint8) for each in arrays]).view(arrays[0].dtype)
