"""The names under which a cell's runs are shared and cached."""

from collections.abc import Sequence
from typing import NamedTuple

from resweep.agents.base import Agent
from resweep.engine.digest import digest, result_core
from resweep.experiment.identity import Stamp, identity_of, is_built_in
from resweep.experiment.phases import Phase
from resweep.experiment.settings import Protocol
from resweep.experiment.survey import Survey
from resweep.options import Options


class Keys(NamedTuple):
    rows: str
    """Names everything that decides a run's rows, but for the run's number."""
    shared: str
    """Cells with the same one train phase 0 together."""
    users_parts: list[Options]
    """The env, changes and agents that are not built in."""
    files: dict[str, Stamp]
    """The user's files that the keys cover."""
    doubt: str | None
    """Why the rows may not be cached."""


def keys_of(agent: Agent, phases: Sequence[Phase], worlds: Survey, protocol: Protocol) -> Keys:
    def name(part: Options) -> str:
        return identity_of(part, worlds.task).digest

    env, first_agent, schedule = phases[0].env, agent.before_change(), protocol.schedule
    before = digest(
        *(
            result_core(),
            worlds.digests[0],
            name(env),
            [*map(name, first_agent.layers)],
            agent.logs,
        ),
        worlds.goals,
        *(protocol.seed, protocol.eval.identity(), schedule.unit, schedule.before),
    )
    later = [(phase.length, phase.reset, [*map(name, phase.parts)]) for phase in phases]
    rows = digest(before, [*map(name, agent.layers)], worlds.digests, worlds.numbers, later)
    parts = (
        env,
        *first_agent.layers,
        *agent.layers,
        *(part for phase in phases for part in phase.parts),
    )
    users_parts = [part for part in parts if not is_built_in(part)]
    identities = [identity_of(part, worlds.task) for part in users_parts]
    return Keys(
        rows,
        shared=rows if agent.is_plain else before,
        users_parts=users_parts,
        files={file: stamp for each in identities for file, stamp in each.files.items()},
        doubt=next((each.doubt for each in identities if each.doubt), None),
    )
