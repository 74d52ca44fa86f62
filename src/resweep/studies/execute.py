"""From a plan to its results, computing only what the store lacks."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from resweep.analysis.batches import keep
from resweep.analysis.results import Results
from resweep.errors import UserError
from resweep.experiment.blocks import Block, missing_blocks
from resweep.experiment.manifest import Manifest
from resweep.experiment.plan import Plan
from resweep.experiment.plugins import searching
from resweep.experiment.rows import Frames, frames_of
from resweep.experiment.runner import Failures, compute
from resweep.experiment.store import Store
from resweep.files import check_writable

Compute = Callable[[list[Block], Plan], Failures]


def compute_here(blocks: list[Block], plan: Plan) -> Failures:
    return compute(blocks, plan.settings)


def fill_store(plans: Sequence[Plan], compute: Compute = compute_here) -> Failures:
    """The plans are computed together, so that they share training. They share a store too."""
    store = Store(plans[0].settings.cache_dir)
    blocks = missing_blocks((cell for plan in plans for cell in plan.cells), store)
    if not blocks:
        return {}
    check_writable(store.root)
    with searching(plans[0].code_folders):
        return compute(blocks, plans[0])


def stored_frames(plan: Plan, failures: Failures) -> Iterator[Frames]:
    """Each finished cell's frames in turn. Afterwards `failures` names just the other cells."""
    store = Store(plan.settings.cache_dir)
    for number, cell in enumerate(plan.cells):
        if (records := store.load(cell)) is None:
            failures.setdefault(cell.key, "its runs are not in the cache. Run the command again")
        else:
            failures.pop(cell.key, None)
            yield frames_of(cell, number, records)
            del records  # before the next cell's are read
    if all(cell.key in failures for cell in plan.cells):
        first = plan.cells[0]
        every = "every cell failed. " if len(plan.cells) > 1 else ""
        raise UserError(f"{every}{first.name} failed: {failures[first.key]}")


def gather(plan: Plan, failures: Failures) -> Results:
    failures = dict(failures)
    rows, notes = keep(stored_frames(plan, failures))
    return Results(Manifest.of(plan, failures), rows, notes)


def execute(plan: Plan, compute: Compute = compute_here) -> Results:
    plan.check_size()
    if plan.settings.compile:
        return gather(plan, fill_store([plan], compute))
    with tempfile.TemporaryDirectory() as empty:  # uncompiled code is there to be seen running
        uncached = replace(plan, settings=plan.settings.model_copy(update={"cache_dir": empty}))
        results = gather(uncached, fill_store([uncached]))
    results.manifest.settings = plan.settings
    return results
