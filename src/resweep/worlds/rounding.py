"""How far from 1 the chances in another tool's table may sum."""

from typing import NamedTuple

import numpy as np

from resweep.engine.records import Flags, Floats

_FLOAT_ERROR = 1e-5


class Rounding(NamedTuple):
    """Each chance may be off by half of its last decimal, and their sum by less than `most`."""

    decimals: tuple[int, ...]
    most: float
    must_show: bool
    """Whether the chances must be written with just so many decimals."""


IN_A_FILE = Rounding((3, 4, 5, 6), 0.009, must_show=True)
IN_GYMNASIUM = Rounding((2,), 0.025 - 1e-6, must_show=False)
"""This can be wider, since the table is also compared with the environment's own steps."""


def sums_to_one(chances: Floats, rounding: Rounding, saved_as: np.dtype[np.generic]) -> Flags:
    """For each distribution along the last axis: whether rounding explains how far it misses 1."""
    miss = abs(chances.sum(axis=-1) - 1)
    precision = float(np.finfo(saved_as.name).eps) if saved_as.kind == "f" else 0.0
    fits = miss <= max(_FLOAT_ERROR, precision)
    near = ~fits & (miss < rounding.most)
    rows = chances[near]
    for decimals in rounding.decimals:
        explained = miss[near] < (np.count_nonzero(rows, axis=-1) / 2 - 1e-4) * 10.0**-decimals
        if rounding.must_show:
            explained &= np.isclose(rows, rows.round(decimals), rtol=1e-7, atol=0).all(axis=-1)
        fits[near] |= explained
    return fits
