"""A first look at a cell's worlds: each is built once, checked, and described."""

from collections.abc import Sequence
from typing import NamedTuple

from resweep.agents.base import Task
from resweep.errors import UserError
from resweep.experiment.phases import Phase
from resweep.experiment.stage import Stage, stage_of
from resweep.worlds.base import Recipe
from resweep.worlds.view import Scene
from resweep.worlds.world import MAX_OUTCOMES, World

MAX_OUTCOMES_IN_ALL = 3 * MAX_OUTCOMES


class Survey(NamedTuple):
    """The lists go by phase. For a change that looks at the policy, they hold one possibility."""

    recipes: list[Recipe]
    scenes: list[Scene]
    digests: list[str]
    sizes: dict[str, int]
    """The number of outcomes in each distinct world, by its digest."""
    task: Task
    """In phase 0."""
    can_end: bool


def survey(phases: Sequence[Phase]) -> tuple[Survey, list[Stage]]:
    first = stage_of(Recipe(phases[0].env))
    stages, sizes = [first], {first.digest: first.world.prob.size}
    for phase in phases[1:]:
        stages.append(stage_of(phase.recipe(stages[-1].world, lambda state: 0)))
        check_same_size(first.world, stages[-1].world)
        sizes[stages[-1].digest] = stages[-1].world.prob.size
        if sum(sizes.values()) > MAX_OUTCOMES_IN_ALL:
            raise UserError(
                f"the worlds of the phases have over {MAX_OUTCOMES_IN_ALL:,} outcomes in all, "
                "which is the limit. Use fewer distinct changes, or a smaller world."
            )
    found = Survey(
        [stage.recipe for stage in stages],
        [stage.scene for stage in stages],
        [stage.digest for stage in stages],
        sizes,
        task_in(first),
        first.can_end,
    )
    return found, stages


def task_in(stage: Stage, earlier: Task | None = None, is_new: bool = True) -> Task:
    """The task in this world, for an agent that has had the `earlier` one."""
    world = stage.world
    return Task(
        world.n_states,
        world.n_actions,
        n_outcomes=(earlier.n_outcomes if earlier else 0) + is_new * world.prob.size,
        stochastic=stage.stochastic or bool(earlier and earlier.stochastic),
        horizon=int(world.horizon),
        discount=float(world.discount),
    )


def check_same_size(old: World, new: World) -> None:
    sizes = [
        "{} states on a {} by {} grid and {} actions".format(w.n_states, *w.view.shape, w.n_actions)
        for w in (old, new)
    ]
    if sizes[0] != sizes[1]:
        raise UserError(f"a change must keep the world's size: {sizes[0]} became {sizes[1]}.")
