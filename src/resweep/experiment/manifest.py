"""manifest.json: what was run, in enough detail to run it again."""

import platform
from importlib.metadata import version

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from resweep.engine.digest import digest
from resweep.experiment.cell import Cell, Config, Labels
from resweep.experiment.phases import DEFAULT_EVERY
from resweep.experiment.plan import Plan, make_cells
from resweep.experiment.quantities import TUNED_FOR, ranking_behind
from resweep.experiment.settings import Settings
from resweep.worlds.view import Scene

FORMAT_VERSION = 2
"""Version 1 has no worst returns, online regret, changes or events."""
ALARM = "alarm"
"""How the name of an alarm starts, in any letter case."""
_LIBRARIES = ("resweep", "numpy", "numba", "polars", "scipy", "hydra-core", "plotnine", "gymnasium")


class PhaseEntry(BaseModel):
    length: int
    checkpoints: int
    change: str | None
    """What sets this phase apart from the one before, in words; None if nothing does."""
    scene: str
    varies: bool
    """The world differs from run to run, and the scene is one possibility."""
    scored: bool = True
    worlds: list[int] = []
    """The numbers of those that it can be in, or mix."""
    jumps: bool = False
    """Whether its world may jump after it has begun."""
    gradual: bool = False
    """Whether its world drifts or wanders."""

    @property
    def moves(self) -> bool:
        return self.jumps or self.gradual


class WorldEntry(BaseModel):
    name: str
    """The changes that make it, in words."""
    scene: str


class CellEntry(BaseModel):
    labels: Labels
    config: Config
    key: str
    phases: list[PhaseEntry]
    discount: float
    can_end: bool
    failure: str | None
    has_values: bool = True
    """Whether its agent has a greedy policy to evaluate."""
    logs: list[str] = []
    """The columns of its rows that not every cell has: goals' shares, and logged numbers."""
    worlds: list[WorldEntry] = []
    """By the number in the `world` column."""
    event_names: list[str] = []

    @property
    def runs(self) -> int:
        return int(self.config["runs"])

    @property
    def seed(self) -> int:
        return int(self.config["seed"])

    @property
    def every(self) -> int:
        """The spacing of its checkpoints after phase 0."""
        unit = self.config["schedule"]["unit"].lower()
        return int(self.config["eval"].get("every") or DEFAULT_EVERY[unit])

    @property
    def evaluated(self) -> bool:
        """Whether it has rows with an `eval_return`."""
        asked = self.config["eval"]["mode"].lower() != "none"
        return asked and self.has_values and not self.failure

    @property
    def n_rows(self) -> int:
        checkpoints = sum(phase.checkpoints for phase in self.phases)
        return 0 if self.failure else self.runs * checkpoints

    @property
    def scored_phases(self) -> list[int]:
        """The phases after a change in which there was training; failing that, the only one."""
        trained = [n for n, phase in enumerate(self.phases) if phase.length and phase.scored]
        return [number for number in trained if number] or trained or [len(self.phases) - 1]

    @property
    def reported_phases(self) -> list[int]:
        """Those that the summary and figures show: with `scored: false` too."""
        trained = (number for number, phase in enumerate(self.phases) if number and phase.length)
        return sorted({*trained, *self.scored_phases})

    def serves(self, quantity: str) -> bool:
        """False if the agent has another cell, tuned for the ranking that this quantity is of."""
        return self.labels.get(TUNED_FOR) in (None, ranking_behind(quantity))

    @property
    def raises_alarms(self) -> bool:
        return any(name.lower().startswith(ALARM) for name in self.event_names)

    @property
    def meets_a_change(self) -> bool:
        return any(phase.change is not None and phase.length for phase in self.phases)

    @property
    def keeps_changing(self) -> bool:
        """Whether there is more to its timeline than one sudden change."""
        trained = [phase for phase in self.phases if phase.length]
        changes = sum(phase.change is not None for phase in trained[1:])
        return changes > 1 or any(phase.moves for phase in trained)


class Manifest(BaseModel):
    format_version: int
    name: str | None
    command: str
    versions: dict[str, str]
    settings: Settings
    code_folders: list[str]
    cells: list[CellEntry]
    """In the order of their rows in curves.parquet."""
    scenes: dict[str, Scene]

    @property
    def entries(self) -> list[tuple[Labels, Config]]:
        return [(cell.labels, cell.config) for cell in self.cells]

    @classmethod
    def of(cls, plan: Plan, failures: dict[str, str]) -> Manifest:
        scenes = {
            scene: digest(scene) for scene in {s: 0 for c in plan.cells for s in c.worlds.scenes}
        }
        entries = [
            CellEntry(
                labels=cell.labels,
                config=to_jsonable_python(cell.config),
                key=cell.key,
                phases=_phases_of(cell, scenes),
                discount=cell.worlds.task.discount,
                can_end=cell.worlds.can_end,
                failure=failures.get(cell.key),
                has_values=cell.agent.has_values,
                logs=cell.columns,
                worlds=[
                    WorldEntry(name=name, scene=scenes[scene])
                    for name, scene in zip(cell.worlds.names, cell.worlds.scenes, strict=True)
                ],
                event_names=list(cell.agent.event_names),
            )
            for cell in plan.cells
        ]
        return cls(
            format_version=FORMAT_VERSION,
            name=plan.name,
            command=plan.command,
            versions={"python": platform.python_version(), **{n: version(n) for n in _LIBRARIES}},
            settings=plan.settings,
            code_folders=plan.code_folders,
            cells=entries,
            scenes={name: scene for scene, name in scenes.items()},
        )

    def plan(
        self, folders: list[str], settings: Settings | None = None, only: int | None = None
    ) -> Plan:
        """The same experiment again, or one of its cells."""
        entries = self.entries if only is None else [self.entries[only]]
        code_folders = list(dict.fromkeys([*folders, *self.code_folders]))
        cells = make_cells(entries, code_folders)
        return Plan(cells, settings or self.settings, code_folders, self.command, self.name)


def _phases_of(cell: Cell, scenes: dict[Scene, str]) -> list[PhaseEntry]:
    entries, earlier = [], cell.worlds.courses[0]
    for phase, course, numbers in zip(
        cell.phases, cell.worlds.courses, cell.worlds.numbers, strict=True
    ):
        sudden = {branch.timeline.is_sudden for branch in course.branches}
        entries.append(
            PhaseEntry(
                length=phase.length,
                checkpoints=phase.n_checkpoints,
                change=phase.in_words() if sudden or course.key != earlier.key else None,
                scene=scenes[cell.worlds.scenes[numbers[-1]]],
                varies=phase.fixed is None or phase.env is not cell.env,
                scored=phase.scored,
                worlds=list(numbers),
                jumps=True in sudden,
                gradual=False in sudden,
            )
        )
        earlier = course
    return entries
