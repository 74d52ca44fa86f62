"""What a reader of the results must know about them, in sentences."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl
from polars import col

from resweep.analysis.labels import setting
from resweep.analysis.measures.comparisons import SIGNIFICANT
from resweep.analysis.measures.losses import BEHIND_BEST
from resweep.analysis.measures.rankings import Ranking, either_way
from resweep.analysis.results import Results
from resweep.experiment.event_log import MOST_EVENTS
from resweep.experiment.manifest import CellEntry
from resweep.experiment.measures import RANKINGS

MOST_NAMES = 5
FEWEST_CHECKPOINTS = 4
"""For each stay in a world, if they are to show what happens during one."""


def caveats(results: Results) -> list[str]:
    lines = gaps_in_rankings(results)
    if results.has_rivals:
        first = results.rankings[0]
        if first.comparisons["unpaired_runs"].sum():
            lines.append(
                "The agents differ in their runs or seeds. Every run counts; those that share "
                "no seed and number with the other agent's are compared unpaired."
            )
        if first.name not in (*RANKINGS, BEHIND_BEST) and len(first.losses.shared) > 1:
            lines.append(f"{first.name} is not scaled: settings with large values decide its mean.")
    if results.lacks_worst_returns:
        lines.append(
            "Some cells have no worst return on record. Their scaled regret and threshold rest on "
            "another cell's or, failing that, on the lowest return seen in the setting. "
            "`resweep rerun` records it."
        )
    if any((notes["events"] > notes["events_kept"]).any() for notes in results.notes):
        lines.append(
            f"Some runs reported over {MOST_EVENTS:,} events. Their alarms are not measured, and "
            "the means of detection leave them out."
        )
    return [*lines, *_jumps_that_never_came(results), *_checkpoints(results)]


def gaps_in_rankings(results: Results) -> list[str]:
    """Which settings, competitors and runs a ranking lacks."""
    if not results.has_rivals:
        return []
    said: dict[str, list[str]] = {}
    for ranking in results.rankings:
        for sentence in _gaps(ranking):
            said.setdefault(sentence, []).append(ranking.name)
    lines = []
    for sentence, names in said.items():  # one that holds for several rankings is said once
        which = "" if len(names) == len(results.rankings) else f"{' and '.join(names)} "
        lines.append(sentence.replace("RANKING", f"{which}ranking", 1))
    if results.lacks_online_regret:
        lines.append(
            "Runs from a folder of format version 1 have no online regret, and so no part in an "
            "online ranking. `resweep rerun` measures it."
        )
    return lines


def disagreement(results: Results, called: Mapping[str, str] | None = None) -> list[str]:
    """A sentence, if the greedy and the online ranking put some pair in different orders.

    `called` gives competitors other names.
    """
    named = {each.name: each for each in results.rankings} if results.has_rivals else {}
    if not named.keys() >= RANKINGS.keys():
        return []
    greedy, online = named["greedy"], named["online"]
    places = greedy.table.join(online.table, on="competitor").drop_nulls(["rank", "rank_right"])
    if places["rank"].rank("min").equals(places["rank_right"].rank("min")):
        return []
    is_clear, is_clear_online = col("p_holm") < SIGNIFICANT, col("p_holm_right") < SIGNIFICANT
    pairs = (
        greedy.overall.join(
            either_way(online.overall), on=["better", "worse"], maintain_order="left"
        )
        .filter(col("difference").sign() != col("difference_right").sign())
        .with_columns(clear=is_clear, clear_online=is_clear_online)
        .sort(pl.sum_horizontal(is_clear, is_clear_online), descending=True, maintain_order=True)
    )
    start = "The greedy and online rankings disagree"
    if pairs.is_empty():
        return [f"{start} below their first place, where pairs are not tested."]
    pairs = pairs.with_columns(col("better", "worse").replace(called or {}))
    start += f" on {len(pairs)} pairs. The clearest" * (len(pairs) > 1)
    other = " They cover different settings." * (greedy.losses.shared != online.losses.shared)
    return [f"{start}: {_in_words(pairs.row(0, named=True))}{other}"]


def _in_words(pair: dict[str, Any]) -> str:
    one, other, online = pair["better"], pair["worse"], pair["difference_right"]
    greedy = f"{one} has a better greedy policy than {other}"
    if not pair["difference"]:
        greedy = f"the greedy policies of {one} and {other} tie"
    earns = f"{one if online > 0 else other} earns more" if online else "they earn the same"
    noise = {
        (True, True): "Both gaps are more than noise",
        (True, False): "Only the greedy gap is more than noise",
        (False, True): "Only the online gap is more than noise",
        (False, False): "Neither gap is more than noise",
    }[pair["clear"], pair["clear_online"]]
    chances = f"p = {pair['p_holm']:.2g} greedy, {pair['p_holm_right']:.2g} online"
    return f"{greedy}, but {earns} in training. {noise} ({chances})."


def _gaps(ranking: Ranking) -> Iterator[str]:
    """Sentences in which RANKING stands for the ranking's name."""
    losses, counted = ranking.losses, set(ranking.losses.shared)
    if not losses.samples:
        yield f"There is no RANKING, as no run has {losses.measure}. Choose another stats.rank_by."
    elif settings := [each for each in losses.groups if each not in counted]:
        start = (
            "The RANKING leaves out the settings in which not every agent has a score"
            if losses.shared
            else "There is no RANKING, as no setting has a score for every agent"
        )
        yield f"{start}: {_listed(settings)}."
    if losses.shared and (names := [n for n in losses.settings_of if n not in losses.ranked]):
        lack = "greedy policy was evaluated" if ranking.name == "greedy" else losses.measure
        yield f"The RANKING lacks {_listed(names)}: no {lack}."


def _jumps_that_never_came(results: Results) -> Iterator[str]:
    cells = results.manifest.cells
    jumping = {
        number: setting(cell)
        for number, cell in enumerate(cells)
        if not cell.failure and any(phase.jumps and phase.length for phase in cell.phases)
    }
    jumped = {
        jumping.get(number)
        for batch in (results.cell_changes if jumping else ())
        for number in batch.filter(col("t") > 0)["cell"].unique()
    }
    if still := dict.fromkeys(name for name in jumping.values() if name not in jumped):
        yield (
            f"In {_listed(still)}, no run met a jump within a phase. The phase may be shorter than "
            "the time between jumps, or the worlds of change.among may all be the same."
        )


def _checkpoints(results: Results) -> Iterator[str]:
    """Greedy measures see the world only at the checkpoints."""
    faults: dict[str, dict[str, None]] = {}
    cells = results.manifest.cells
    once = {setting(c): n for n, c in enumerate(cells) if c.evaluated and c.keeps_changing}
    for name, number in once.items():
        if fault := _spacing_fault(
            cells[number], results.cell_changes.of_cell(number).filter(run=0)
        ):
            faults.setdefault(fault, {})[name] = None
    for fault, names in faults.items():
        yield f"In {_listed(names)}, {fault} Online regret is exact in any case."


def _spacing_fault(cell: CellEntry, changes: pl.DataFrame) -> str | None:
    phases = [cell.phases[number] for number in cell.reported_phases]
    every = cell.every
    for _, own in changes.filter(col("t") > 0).group_by("phase"):
        gaps = np.unique(np.diff(own["t"], prepend=0))
        if len(own) > 1 and len(gaps) == 1 and every % gaps[0] == 0 and every > 1:
            return (
                "every checkpoint falls on a jump, so greedy measures never see an agent that has "
                "adapted. Set eval.every well below the time between jumps."
            )
    intervals = sum(phase.checkpoints - 1 for phase in phases)
    if every > 1 and len(changes) > 1 and intervals < FEWEST_CHECKPOINTS * len(changes):
        return (
            f"there are fewer than {FEWEST_CHECKPOINTS} checkpoints for each change, so greedy "
            "measures, retention and aligned curves are coarse. Lower eval.every."
        )
    return None


def _listed(names: Iterable[str]) -> str:
    every = list(names)
    more = len(every) - MOST_NAMES
    return "; ".join(every[:MOST_NAMES]) + f"; and {more:,} more" * (more > 0)
