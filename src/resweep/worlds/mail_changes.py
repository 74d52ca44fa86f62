"""The paper's changes that only Mail can undergo."""

from typing import cast

import numpy as np
from pydantic import Field

from resweep.errors import UserError
from resweep.worlds.base import Change, Env, Policy, Reward
from resweep.worlds.mail import HAND, NOTHING, Mail, MailView, check_destination, layouts
from resweep.worlds.world import World


class MailChange(Change):
    @classmethod
    def fits(cls, env: Env) -> bool:
        return isinstance(env, Mail)


class PickupPenalty(MailChange):
    """Each pickup pays a penalty, on top of any delivery in the same exchange."""

    reward: Reward = Field(description="What a pickup pays.")

    def apply(self, world: World) -> World:
        rooms = len(cast(MailView, world.view).destinations)
        held = np.repeat(layouts(rooms)[:, HAND], rooms)
        picks_up = (held[world.next] != NOTHING) & (held[world.next] != held[:, None, None])
        return world.replace(reward=world.reward + self.reward * picks_up)


class BrokenAction(MailChange):
    """East also moves a row south, or north from the bottom row."""

    def settings(self, env: Env) -> dict[str, object]:
        return {"broken_east": True}


class NewDestination(MailChange):
    """One package must go to another room."""

    package: int | None = Field(
        ge=0, description="Which one; null for the last that the run's greedy route delivers."
    )
    room: int | None = Field(
        ge=0, description="Where to; null for the first that is neither its start nor its old goal."
    )

    def choose(self, world: World, policy: Policy) -> Change:
        if self.package is not None:
            return self
        if self.room is not None:
            raise UserError("change.room needs change.package as well.")
        view = cast(MailView, world.view)
        state, last = int(world.start.argmax()), len(view.destinations) - 1
        visited: set[int] = set()
        while len(visited) < world.horizon and state not in visited:
            visited.add(state)
            held = int(view.contents(state)[HAND])
            pair = state, policy(state)  # the route takes its likeliest outcome that does something
            state = int(world.next[pair][(world.prob[pair] * (world.next[pair] != state)).argmax()])
            if held != NOTHING and held not in view.contents(state):
                last = held
        return NewDestination(package=last, room=None)

    def settings(self, env: Env) -> dict[str, object]:
        destinations, package = list(cast(Mail, env).destinations), cast(int, self.package)
        rooms = len(destinations)
        if rooms < 3:
            raise UserError("a new destination needs at least three rooms.")
        if package >= rooms:
            raise UserError(f"change.package: the packages are 0 to {rooms - 1}, not {package}.")
        spare = min(set(range(rooms)) - {package, destinations[package]})
        destinations[package] = spare if self.room is None else self.room
        check_destination(package, destinations[package], rooms, "change.room")
        return {"destinations": destinations}
