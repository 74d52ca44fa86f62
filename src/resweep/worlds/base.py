"""What an env and a change are, and how the two make a world."""

from annotationlib import Format, get_annotations
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field

from resweep.engine.records import Floats
from resweep.errors import UserError
from resweep.options import Options
from resweep.worlds.legend import OPEN
from resweep.worlds.world import World

Policy = Callable[[int], int]
"""An agent's greedy action in a state; the lowest, on ties."""
Places = Annotated[list[int | tuple[int, int]], Field(min_length=1)] | Literal["anywhere"] | None
Reward = Annotated[float, Field(ge=-1e12, le=1e12)]


class Env(Options):
    """The options of a world. Subclass this, add fields, and write `build`."""

    horizon: int | None = Field(
        None, ge=1, le=10**12, description="Most steps in an episode; null for the world's own."
    )
    failure_prob: float = Field(0, ge=0, le=1, description="Chance that an action does nothing.")
    random_action: float = Field(
        0, ge=0, le=1, description="Chance that an action is replaced by a uniformly random one."
    )
    reward_noise: float = Field(
        0, ge=0, le=1e12, description="Standard deviation of Gaussian noise on each reward."
    )
    discount: float | None = Field(
        None, gt=0, le=1, description="The discount of evaluation; null for the world's own."
    )
    starts: Places = Field(
        None, description="Other starts for training: [row, column] cells or state numbers."
    )
    eval_starts: Places = Field(
        None, description="Other starts for evaluation; null for training's."
    )

    own_options: ClassVar[frozenset[str]] = frozenset()
    """The options above that a subclass declares again, and so applies itself."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        declared = get_annotations(cls, format=Format.FORWARDREF).keys()
        cls.own_options |= declared & {"random_action", "reward_noise", "discount"}

    def of_run(self, seed: int, run: int) -> Self:
        """The env that one run meets."""
        return self

    def build(self) -> World:
        """The world, before the options above are applied to it."""
        raise NotImplementedError(f"{type(self).__name__} needs a `build` method")


class Alteration(Options):
    """What a config's `change` names: one `Change`, or a timeline that moves among several."""

    @classmethod
    def fits(cls, env: Env) -> bool:
        """Whether the change means anything in this env."""
        return True


class Change(Alteration):
    """Subclass this and write `apply`, `settings` or both. As it stands it changes nothing."""

    edits_table: ClassVar[bool] = False
    looks_at_policy: ClassVar[bool] = False
    """Writing `apply` declares the first, and writing `choose` the second."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.edits_table = cls.apply is not Change.apply
        cls.looks_at_policy = cls.choose is not Change.choose

    def choose(self, world: World, policy: Policy) -> Change:
        """The change that one run meets, given its agent's policy in the world that is ending."""
        return self

    def settings(self, env: Env) -> dict[str, object]:
        """New values for some of the env's options."""
        return {}

    def apply(self, world: World) -> World:
        """The changed table of outcomes."""
        return world


@dataclass(frozen=True, eq=False)
class Recipe:
    """An env, and the changes to apply to its table. Equal recipes make equal worlds."""

    env: Env
    edits: tuple[Change, ...] = ()
    late: tuple[tuple[str, int], ...] = ()
    """Each of `Env`'s own options that a change has set, and how many edits came before that."""

    @cached_property
    def key(self) -> str:
        return "".join(
            [*(part.identity() for part in (self.env, *self.edits)), *map(str, self.late)]
        )

    def then(self, change: Change) -> Recipe:
        settings, env, late = change.settings(self.env), self.env, dict(self.late)
        if settings:
            try:
                env = type(env).parse({**dict(env), **settings}, "env")
            except UserError as error:
                raise UserError(f"after the change, {error}") from None
        if self.edits:
            late |= {name: len(self.edits) for name in Env.model_fields if name in settings}
        edits = (change,) if change.edits_table else ()
        return Recipe(env, self.edits + edits, tuple(late.items()))

    def build(self) -> World:
        world = self._with_options(_checked(self.env.build(), self.env, "build"), 0)
        for done, edit in enumerate(self.edits, 1):
            world = self._with_options(_checked(edit.apply(world), edit, "apply"), done)
        return world.checked()

    def _with_options(self, world: World, edits_done: int) -> World:
        """Apply those of `Env`'s own options that come after just this many edits."""
        env, late = self.env, dict(self.late)
        due = {name for name in Env.model_fields if late.get(name, 0) == edits_done}
        due -= env.own_options
        if "random_action" in due and env.random_action:
            world = world.erring(env.random_action)
        if "reward_noise" in due and env.reward_noise:
            world = world.replace(reward_noise=env.reward_noise)
        if "discount" in due and env.discount:
            world = world.replace(discount=env.discount)
        if env.failure_prob and "failure_prob" in due:
            world = world.failing(env.failure_prob)
        if env.horizon and "horizon" in due:
            world = world.replace(horizon=env.horizon)
        if env.starts and "starts" in due:
            world = world.replace(start=_spread(world, env.starts, "starts"))
        if env.eval_starts and "eval_starts" in due:
            world = world.replace(eval_start=_spread(world, env.eval_starts, "eval_starts"))
        return world


def _checked(world: object, maker: Options, method: str) -> World:
    if not isinstance(world, World):
        raise UserError(f"{type(maker).__name__}.{method} must return a World.")
    return world


def _spread(world: World, places: Places, key: str) -> Floats:
    """Equal chances over the given cells or states."""
    weights, (rows, columns) = np.zeros(world.n_states), world.view.shape
    if not isinstance(places, list):
        tiles = world.view.tiles
        places = [(r, c) for r, c in np.ndindex(rows, columns) if tiles[r][c] in OPEN]
    for place in places:
        if not isinstance(place, int) and not (0 <= place[0] < rows and 0 <= place[1] < columns):
            raise UserError(
                f"{key}: {list(place)} is outside the {rows} by {columns} grid that this world is "
                "drawn on. Count rows and columns from 0, or give states by number."
            )
        state = place if isinstance(place, int) else world.view.state_at(place)
        if not 0 <= state < world.n_states:
            shown = state if isinstance(place, int) else f"{state}, which {list(place)} would be"
            raise UserError(f"{key}: the states are 0 to {world.n_states - 1}, not {shown}.")
        row, column = world.view.cell(state)
        if world.view.tiles[row][column] not in OPEN:
            raise UserError(
                f"{key}: [{row}, {column}] is a wall, a pit or a goal. Choose another cell."
            )
        weights[state] += 1 / len(places)
    return weights
