"""From a plan to its results, computing only what the store lacks."""

from collections.abc import Callable, Iterator, Sequence

from resweep.analysis.batches import keep
from resweep.analysis.results import Results
from resweep.errors import UserError
from resweep.experiment.blocks import Block, missing_blocks
from resweep.experiment.jobs import Site
from resweep.experiment.manifest import Manifest
from resweep.experiment.own_measures import held_expressions
from resweep.experiment.plan import Plan
from resweep.experiment.rows import Costs, Frames, cost_of, frames_of
from resweep.experiment.runner import compute
from resweep.experiment.store import Store
from resweep.experiment.trainer import Failures
from resweep.files import check_writable

Compute = Callable[[list[Block], Plan, Store], Failures]


def compute_here(blocks: list[Block], plan: Plan, store: Store) -> Failures:
    return compute(blocks, Site.of(plan, store))


def fill_store(store: Store, plans: Sequence[Plan], compute: Compute = compute_here) -> Failures:
    """The plans are computed together, so that they share training."""
    blocks = missing_blocks((cell for plan in plans for cell in plan.cells), store)
    if not blocks:
        return {}
    check_writable(store.root)
    return compute(blocks, plans[0], store)


def stored_frames(
    store: Store, plan: Plan, failures: Failures, costs: Costs | None = None
) -> Iterator[Frames]:
    """Each finished cell's frames in turn. Afterwards `failures` names just the other cells.

    `costs` is filled in on the way.
    """
    for number, cell in enumerate(plan.cells):
        if (records := store.load(cell)) is None:
            failures.setdefault(cell.key, "its runs are not in the cache. Run the command again")
        else:
            failures.pop(cell.key, None)
            if costs is not None:
                costs[number] = cost_of(records)
            yield frames_of(cell, number, records)
            del records  # before the next cell's are read
    if all(cell.key in failures for cell in plan.cells):
        first = plan.cells[0]
        every = "every cell failed. " if len(plan.cells) > 1 else ""
        raise UserError(f"{every}{first.name} failed: {failures[first.key]}")


def gather(store: Store, plan: Plan, failures: Failures) -> Results:
    failures, costs = dict(failures), Costs()
    frames = keep(stored_frames(store, plan, failures, costs))
    held = held_expressions(plan.settings, plan.code_folders)
    return Results(Manifest.of(plan, failures), *frames, held=held, cell_costs=costs)


def execute(plan: Plan, compute: Compute = compute_here) -> Results:
    plan.check_size()
    with Store(plan.settings) as store:
        return gather(store, plan, fill_store(store, [plan], compute))
