"""The combination lock of Mao and others (2021): two paths, a sink, and a reward at each end."""

from typing import cast

from pydantic import Field

from resweep.worlds.base import Change, Env, Reward
from resweep.worlds.world import Outcome, World

START, SINK, FIRST_ON_A_PATH = 0, 1, 2


class Lock(Env):
    """The first action picks a path: the even states from 2, or the odd ones from 3."""

    length: int = Field(ge=2, le=10_000, description="H: the steps from the start to either end.")
    ends: tuple[Reward, Reward] = Field(description="What the even path pays, and the odd one.")
    aim: float = Field(ge=0, le=1, description="Chance that a first action leads to its own path.")
    success: float = Field(
        ge=0, le=1, description="Chance that the right action advances, and the wrong one falls."
    )

    def build(self) -> World:
        n_states, sink_reward = 2 * self.length, 1 / (8 * self.length)

        def pick(path: int) -> list[Outcome]:
            own, other = FIRST_ON_A_PATH + path, FIRST_ON_A_PATH + 1 - path
            return [(self.aim, own, 0.0, False), (1 - self.aim, other, 0.0, False)]

        def advance(state: int, chance: float) -> list[Outcome]:
            fall = (1 - chance, SINK, sink_reward, False)
            if state + 2 < n_states:
                return [(chance, state + 2, 0.0, False), fall]
            return [(chance, state, self.ends[state % 2], True), fall]

        outcomes = [[pick(0), pick(1)], [[(1.0, SINK, sink_reward, False)]] * 2]
        outcomes += [
            [advance(state, self.success), advance(state, 1 - self.success)]
            for state in range(FIRST_ON_A_PATH, n_states)
        ]
        return World.from_outcomes(outcomes, START, self.length, action_names=("a", "b"))


class LockChange(Change):
    @classmethod
    def fits(cls, env: Env) -> bool:
        return isinstance(env, Lock)


class SwapEnds(LockChange):
    """The lock's two paths trade their rewards."""

    def settings(self, env: Env) -> dict[str, object]:
        return {"ends": cast(Lock, env).ends[::-1]}


class SwapPaths(LockChange):
    """Each first action leads to the other's path."""

    def settings(self, env: Env) -> dict[str, object]:
        return {"aim": 1 - cast(Lock, env).aim}
