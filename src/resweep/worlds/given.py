"""A world and a change that are handed over in Python, as objects."""

from typing import Any

from pydantic import Field

from resweep.engine.digest import digest
from resweep.errors import UserError
from resweep.worlds.base import Change, Env
from resweep.worlds.world import World


class GivenWorld(Env):
    """A `World` that is already built."""

    given: Any = Field(exclude=True)

    def identity(self) -> str:
        world = self.given
        rest = world.view, world.action_names, world.idle_reward
        return digest(super().identity(), world.digest(), *rest)

    def build(self) -> World:
        return self.given


class GivenChange(Change):
    """A function from a world to the changed world."""

    given: Any = Field(exclude=True)

    def wrapped(self) -> Any:
        return self.given

    def class_name(self) -> str:
        return str(getattr(self.given, "__name__", type(self.given).__name__))

    def identity(self) -> str:
        return f"function {id(self.given)}"

    def apply(self, world: World) -> World:
        if not isinstance(changed := self.given(world), World):
            raise UserError(f"the change {self.class_name()} must return a World.")
        return changed
