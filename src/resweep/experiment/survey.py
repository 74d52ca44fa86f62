"""A first look at a cell's worlds: each is built once, checked, and described."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import NamedTuple

from resweep.agents.base import Task
from resweep.engine.digest import digest
from resweep.errors import UserError
from resweep.experiment.branches import reported_at
from resweep.experiment.built_worlds import BuiltWorld, built_world
from resweep.experiment.course import Course, Outline
from resweep.experiment.phases import Phase
from resweep.experiment.settings import Protocol
from resweep.worlds.base import Recipe
from resweep.worlds.view import Scene
from resweep.worlds.world import MAX_OUTCOMES, World

MAX_OUTCOMES_IN_ALL = 3 * MAX_OUTCOMES
_SMALL = 200
"""In worlds of up to so many states, the episodes that end at each goal are counted unasked."""


class Survey(NamedTuple):
    """A cell's worlds. Where a change looks at the policy, it holds one possible outcome."""

    courses: list[Course]
    numbers: list[tuple[int, ...]]
    """By phase: what the results call the worlds of its recipes. They index the next four lists."""
    recipes: list[Recipe]
    names: list[str]
    scenes: list[Scene]
    digests: list[str]
    checksum: str
    """A digest of all its worlds, for comparing them with those of another folder."""
    sizes: dict[str, int]
    """The number of outcomes in each distinct world, by its digest."""
    task: Task
    """The task in phase 0."""
    can_end: bool
    shortest_episode: int
    """A lower bound on an episode's steps: the horizon if nothing ends it sooner, or else 1."""
    goals: str
    """The symbols of the goals that episodes are counted at."""


def survey(
    phases: Sequence[Phase], protocol: Protocol, like: Survey | None = None
) -> tuple[Survey, list[BuiltWorld]]:
    """`like` is the survey of the cell's run 0, whose pictures, checksum and goals are reused."""
    first = built_world(Recipe(phases[0].env))
    courses: list[Course] = []
    worlds: list[BuiltWorld] = []
    numbers, names = [], []
    known: dict[object, int] = {}
    sizes: dict[str, int] = {}
    for place, phase in enumerate(phases):
        courses.append(phase.fixed or phase.course(courses[-1].world(0), lambda state: 0))
        own = []
        course = courses[-1]
        for recipe, name, where in zip(course.recipes, course.names, course.keys, strict=True):
            # What a run chooses in one phase may not be what it chooses in another.
            key = (
                recipe.key if phase.fixed or recipe.key == first.recipe.key else (recipe.key, place)
            )
            if key not in known:
                known[key] = len(worlds)
                names.append(name)
                with reported_at(where) if where else nullcontext():
                    worlds.append(built_world(recipe))
                check_same_size(first.world, worlds[-1].world, where or phase.key)
                sizes[worlds[-1].digest] = worlds[-1].world.prob.size
                _check_total(sizes)
            own.append(known[key])
        numbers.append(tuple(own))
    found = Survey(
        courses,
        numbers,
        [built.recipe for built in worlds],
        names,
        like.scenes if like else [built.scene(first) for built in worlds],
        [built.digest for built in worlds],
        like.checksum if like else digest(*(built.rounded_digest for built in worlds)),
        sizes,
        task_in(first.world, [first]),
        all(built.can_end for built in worlds),
        min(1 if built.can_end else int(built.world.horizon) for built in worlds),
        like.goals if like else _goals_to_count(worlds, protocol),
    )
    return found, worlds


def task_in(
    world: World | Outline,
    met: Sequence[BuiltWorld],
    earlier: Task | None = None,
    is_mixed: bool = False,
) -> Task:
    """The task in this world, for an agent that has had the `earlier` one and now meets these."""
    earlier = earlier or Task(world.n_states, world.n_actions, 0, False)
    return earlier._replace(
        n_outcomes=earlier.n_outcomes + sum(built.world.prob.size for built in met),
        stochastic=earlier.stochastic or is_mixed or any(built.stochastic for built in met),
        noisy=earlier.noisy or any(built.world.reward_noise > 0 for built in met),
        horizon=int(world.horizon),
        discount=float(world.discount),
    )


def check_same_size(old: World, new: World, key: str) -> None:
    for what, before, after in (
        ("states", old.n_states, new.n_states),
        ("actions", old.n_actions, new.n_actions),
        ("rows and columns", old.view.shape, new.view.shape),
    ):
        if before != after:
            raise UserError(
                f"{key} must keep the world's size, but its {what} go from {before} to {after}. "
                "To compare sizes, sweep the env's option instead."
            )


def _check_total(sizes: dict[str, int]) -> None:
    if sum(sizes.values()) > MAX_OUTCOMES_IN_ALL:
        raise UserError(
            f"the worlds that `change` makes have over {MAX_OUTCOMES_IN_ALL:,} outcomes in all, "
            "which is the limit. Use fewer distinct changes, or a smaller world."
        )


def _goals_to_count(worlds: list[BuiltWorld], protocol: Protocol) -> str:
    asked, mode = protocol.eval.goals, protocol.eval.mode
    unasked = asked is None and mode == "exact" and worlds[0].world.n_states <= _SMALL
    if mode == "none" or not (asked or unasked):
        return ""
    goals = "".join(sorted({goal for built in worlds for goal in built.goals}))
    if asked and not goals:
        raise UserError(
            "eval.goals: this world's view draws no goal that an episode ends at, "
            "so there is none to count. Leave eval.goals out."
        )
    return goals if asked or len(goals) > 1 else ""
