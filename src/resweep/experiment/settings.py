"""The options that are not a world's, a change's or an agent's."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, ConfigDict, Field, WrapValidator, model_validator

from resweep.errors import UserError
from resweep.experiment.presentation import FILE_NAME, Figure, Table
from resweep.experiment.quantities import Quantity, Text
from resweep.options import Options
from resweep.worlds.base import Places
from resweep.worlds.timelines import LONGEST


class Schedule(Options):
    before: int = Field(ge=0, le=LONGEST, description="Length of training before the change.")
    after: int = Field(ge=0, le=LONGEST, description="Length of training after it.")
    unit: Literal["episodes", "steps"] = Field(description="What the lengths count.")


class Evaluation(Options):
    mode: Literal["exact", "sampled", "none"] = Field(description="Set by choosing `eval`.")
    every: int | None = Field(
        ge=1, le=LONGEST, description="Spacing of checkpoints; null for 1 episode or 100 steps."
    )
    episodes: int = Field(100, ge=1, le=10**6, description="With `eval=sampled`: how many.")
    goals: bool | None = Field(
        None, description="Count the episodes that end at each goal; null for small worlds alone."
    )

    @property
    def sampled(self) -> int:
        return self.episodes if self.mode == "sampled" else 0


class PhaseOptions(Options):
    """An entry of `change.phases`."""

    change: Any = Field(description="A change or a list of them, made to the original world.")
    length: int | None = Field(None, ge=0, le=LONGEST, description="Null for `schedule.after`.")
    starts: Places = Field(None, description="Where training episodes start in this phase.")
    eval_starts: Places = Field(None, description="Where evaluation starts in this phase.")
    reset: bool = Field(False, description="End the running episode as the phase begins.")
    scored: bool = Field(True, description="False leaves the phase out of rankings.")


class Protocol(Options):
    """What decides a cell's rows, besides its env, change and agent."""

    schedule: Schedule
    eval: Evaluation
    runs: int = Field(ge=1, le=10**6, description="Independent runs in each cell.")
    seed: int = Field(ge=0, le=2**63 - 1, description="With the run's number, it fixes every draw.")


WHOLE = "all"
"""The part of a breakdown that has every setting."""


def _part_names(parts: dict[str, list[Text]]) -> dict[str, list[Text]]:
    """They become names of files."""
    for name in parts:
        if not FILE_NAME.fullmatch(name) or name == WHOLE:
            raise ValueError(
                f"a part cannot be called {name}. Use small letters, digits and _, but not {WHOLE}"
            )
    return parts


class Stats(Options):
    baseline: str = Field(description="The agent that jumpstart and transfer ratio compare with.")
    threshold: float = Field(gt=0, le=1, description="The share of optimal that counts as there.")
    rank_by: Quantity = Field(
        "greedy", description="What orders the ranking and `tune`: greedy, online or a measure."
    )
    parts: Annotated[dict[str, list[Text]], AfterValidator(_part_names)] = Field(
        {}, description="Named lists of cases, each ranked by itself; `*` matches any text."
    )
    by: list[str] = Field([], description="Keys to break each part down by, such as [case,change].")

    @property
    def breaks_down(self) -> bool:
        return bool(self.parts or self.by)


class InPython(str):
    """Stands in a config for a Polars expression. Only the text reaches the manifest."""

    START = "in Python: "
    held: Any

    @classmethod
    def of(cls, expression: Any) -> Self:
        text = cls(cls.START + str(expression).replace("$", ""))
        text.held = expression
        return text

    def __str__(self) -> str:
        return self  # a config's texts are copied with str()


_KEEP = WrapValidator(lambda value, check: value if isinstance(value, InPython) else check(value))


class OwnMeasure(Options):
    """An entry of `measures`. Text alone is its expression."""

    model_config = ConfigDict(populate_by_name=True)

    expression: Annotated[str | None, _KEEP] = Field(
        None, description="In SQL, on a run's rows of curves.parquet or its row of runs.parquet."
    )
    target: str | None = Field(
        None, alias="_target_", description="Or a Polars expression in a file, as my_file.name."
    )
    better: Literal["higher", "lower"] | None = Field(None, description="Needed to rank by it.")
    label: str | None = Field(None, description="What figures call it.")

    @property
    def sql(self) -> str | None:
        return None if (self.expression or "").startswith(InPython.START) else self.expression

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        return {"expression": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.expression is None) == (self.target is None):
            raise ValueError("a measure needs either `expression` or `_target_`")
        return self


class Measure(Options):
    """One number, read off the mean curve or the summary of the cells that match."""

    where: dict[str, Text] = Field(description="The cells, such as {agent: old_model}.")
    of: Quantity = Field("share", description="As for `figure.y`, or a column of summary.csv.")
    take: Literal["mean", "min", "max", "first", "last"] | None = Field(
        None, description="Of a curve; null for the mean, or the last of online_regret."
    )
    span: tuple[int, int] | None = Field(None, description="First and last `t` to look at.")
    phase: Annotated[int, Field(ge=0, strict=True)] | Literal["all"] | None = Field(
        None, description="Null for the last that is scored; all pools a measure over those."
    )


class Claim(Options):
    claim: str = Field(description="The claim in words.")
    value: Measure = Field(description="The number that the claim is about.")
    minus: Measure | None = Field(
        None, description="Subtracted from the value, whose keys it inherits."
    )
    over: Measure | None = Field(None, description="Divides the value, whose keys it inherits.")
    at_least: float | None = Field(None, description="It holds if the value is this or more,")
    above: float | None = Field(None, description="and more than this,")
    at_most: float | None = Field(None, description="and this or less,")
    below: float | None = Field(None, description="and less than this.")

    def measures(self) -> dict[str, Measure]:
        every = {"value": self.value, "minus": self.minus, "over": self.over}
        return {key: measure for key, measure in every.items() if measure}

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any) -> Any:
        """`minus` and `over` take from `value` each key that they do not state."""
        if not (isinstance(given, dict) and isinstance(given.get("value"), dict)):
            return given
        others = (key for key in ("minus", "over") if isinstance(given.get(key), dict))
        return given | {key: given["value"] | given[key] for key in others}

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if {self.at_least, self.above, self.at_most, self.below} == {None}:
            raise ValueError("a claim needs at_least, above, at_most or below")
        return self


class Tuning(Options):
    seed: int = Field(ge=0, le=2**63 - 1, description="The seed to choose on; `seed` reports.")
    runs: int | None = Field(ge=1, le=10**6, description="Runs to choose on; null for `runs`.")
    recheck: list[str] = Field(description="Experiments whose claims to test with the winners.")


PRESENTATION = ("figure", "figures", "table", "names")
"""The settings that change how results look, and no number."""
_OUR_FILES = ("curves", "ranking", "sensitivity", "table")


class Settings(Options):
    """What holds for a whole command."""

    workers: int | None = Field(ge=1, le=4096, description="Threads; null for every usable core.")
    jobs: int | None = Field(
        ge=1, le=10_000, description="How many jobs a launcher gets; null for up to 32."
    )
    compile: bool = Field(description="False runs the same code as plain Python, with no cache.")
    plot: bool = Field(description="False skips the figures and the report.")
    cache_dir: str = Field(min_length=1, description="Where finished runs are kept.")
    stats: Stats
    figure: Figure
    figures: dict[str, dict[str, Any]] = Field(
        {}, description="More figures, by the name of their files: changes to `figure`'s keys."
    )
    table: Table = Field(default_factory=lambda: Table.parse({}, "table"))
    names: dict[str, Text] = Field(
        {}, description="What figures and tables call agents, worlds, keys and measures."
    )
    measures: dict[str, OwnMeasure] = Field({}, description="Your own, by name.")
    claims: list[Claim] = Field(description="Statements to test; they go to claims.csv.")
    cases: dict[str, dict[str, Any]] = Field(description="Named sets of overrides to sweep over.")
    agent_settings: dict[str, dict[str, Any]] = Field(description="Options for agents, by name.")
    tuned_for: dict[str, dict[str, dict[str, Any]]] = Field(
        {}, description="Under `greedy` and `online`: options for agents in that ranking alone."
    )
    tune: Tuning

    def named_figures(self) -> dict[str, Figure]:
        """Those of `figures`, checked."""
        for name in self.figures:
            if not FILE_NAME.fullmatch(name) or name in _OUR_FILES or name.startswith("breakdown"):
                raise UserError(
                    f"figures: a figure cannot be called {name}. Use small letters, digits and _, "
                    "and no name that the folder's own files have."
                )
        return {
            name: self.figure.changed(keys, f"figures.{name}")
            for name, keys in self.figures.items()
        }

    @property
    def threads(self) -> int:
        usable = (
            len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        )
        return (self.workers or usable or 1) if self.compile else 1
