"""Recognising resweep's files in a folder with no record: one of version 0.1.0, or a copy.

Each command writes one file last, and that file vouches for the others. A file counts only if that
command writes its name, it looks as ours do, and it has not been modified since.
"""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml

from resweep.files.record import MANIFEST, Entry, Kind, Record, figure_files, is_plain_file
from resweep.paths import BUILT_IN

COPYING = 2
"""Seconds by which a file may be newer than the last one, as happens when a folder is copied."""
DRAWING = 60
"""Most seconds from drawing the curves to writing the report."""

_MARKS = {
    "*.parquet": rb"\APAR1.*Polars",
    "*.png": rb"Software\0Matplotlib",
    "*.pdf": rb"/Creator \(Matplotlib",
    "*.tex": rb"\A\\begin\{(figure|table|tabular)",
    "adaptation.gif": rb"\AGIF8",
    "report.html": rb'<link rel="icon" href="data:,">.*</script>\s*</body>\s*</html>\s*\Z',
    "summary.csv": rb"\Aenv,change,agent,[^\n]*phase,n_runs,",
    "ranking.csv": rb"\Acompetitor,measure,",
    "comparisons.csv": rb"\Asetting,measure,better,worse,",
    "costs.csv": rb"\Aenv,change,agent,[^\n]*steps,cpu_seconds,",
    "breakdown.csv": rb"\Aranking,part,by,value,",
    "claims.csv": rb"\A(assumption,)?figure,claim,value,holds\n",
    "tuning.csv": rb"\Aagent,[^\n]*,chosen\n",
    "tuned.yaml": rb"\Aagent_settings:\n(  [^#\n]*\n)+\Z",
    "pairs.csv": rb"\Aphase,t,kind,state,",
    "events.csv": rb"\Aphase,t,step,event,",
    "replay.txt": rb"\A[^\n]*: every row matches the stored one\.\n",
}
"""What is found in the two ends of each file."""
_NEW_PICTURES = ("online_regret", "aligned")
"""Those that format version 1 does not have."""
_END = 65_536
_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError)


def infer_record(folder: Path) -> Record:
    record: Record = {}
    for kind, files in _outputs(folder):
        for file in files:
            if file.name not in record:
                record[file.name] = Entry.of(file, kind)
    return record


def _outputs(folder: Path) -> Iterator[tuple[Kind, list[Path]]]:
    if names := _results(folder / MANIFEST):
        yield "results", [folder / MANIFEST, *_vouched(folder / MANIFEST, names)]
        report, curves = folder / "report.html", folder / "curves.pdf"
        if _marked(report) and _marked(curves) and _seconds(curves, report) < DRAWING:
            new = _NEW_PICTURES * ("changes.parquet" in names)
            # `resweep report` may have drawn these long after the manifest was written.
            drawn = [report.name, *figure_files("curves", "ranking", *new)]
            drawn += [name for name in names if name.endswith((".png", ".pdf", ".tex"))] * bool(new)
            yield "results", _vouched(report, drawn)
    elif _marked(claims := folder / "claims.csv"):
        firsts = [line.partition(b",")[0] for line in claims.read_bytes().splitlines()]
        if firsts[0] == b"assumption":
            yield "assumptions", [claims]
        else:
            built_in = (file.stem for file in (BUILT_IN / "experiment").glob("*.yaml"))
            figures = {*built_in, *(name.decode(errors="replace") for name in firsts[1:])}
            yield "figures", [claims, *_vouched(claims, figure_files(*figures))]
    if _marked(account := folder / "replay.txt"):
        routes = (file.name for file in folder.glob("route-phase*-t*.png"))
        names = [account.name, "beliefs.png", "adaptation.gif", "pairs.csv", "events.csv", *routes]
        yield "replay", _vouched(account, names)


def _results(file: Path) -> list[str]:
    """What the manifest's command wrote, but for `report`'s pictures. Nothing if it is not ours."""
    try:
        manifest = json.loads(file.read_bytes()) if is_plain_file(file) else {}
        if "resweep" not in manifest["versions"]:
            return []
        settings, tuned = manifest["settings"], manifest["command"].startswith("resweep tune ")
        names = ["curves.parquet", "runs.parquet", "summary.csv"]
        is_new = manifest["format_version"] > 1
        names += ["changes.parquet", "events.parquet", "costs.csv", "breakdown.csv"] * is_new
        if len(manifest["cells"]) > 1:
            names += ["ranking.csv", "comparisons.csv"]
        if settings["claims"] or (tuned and settings["tune"]["recheck"]):
            names += ["claims.csv"]
        if settings["plot"]:
            names += ["report.html", *figure_files("curves", "ranking", *_NEW_PICTURES * is_new)]
        if settings["plot"] and is_new:
            own = settings.get("figures", {})
            names += [*figure_files(*own), *(f"{stem}.tex" for stem in ("curves", "table", *own))]
        if (stats := settings["stats"]).get("parts") or stats.get("by"):
            names += figure_files("breakdown", *(f"breakdown_{part}" for part in stats["parts"]))
        if tuned:
            names += ["tuning.csv", *figure_files("sensitivity")]
            names += ["tuned.yaml"] * _names_the_winners(file.parent / "tuned.yaml", manifest)
        return names
    except _UNREADABLE:
        return []


def _names_the_winners(file: Path, manifest: Any) -> bool:
    """Whether tuned.yaml, which users like to edit, still has the options that were run."""
    ran = {cell["labels"]["agent"]: cell["config"]["agent"] for cell in manifest["cells"]}
    try:
        chosen = yaml.safe_load(file.read_bytes())["agent_settings"]
        return chosen.keys() == ran.keys() and all(chosen[a].items() <= ran[a].items() for a in ran)
    except (*_UNREADABLE, yaml.YAMLError):
        return False


def _vouched(last: Path, names: Iterable[str]) -> list[Path]:
    files = (last.parent / name for name in names)
    return [file for file in files if _marked(file) and _seconds(last, file) <= COPYING]


def _seconds(earlier: Path, later: Path) -> float:
    return later.stat().st_mtime - earlier.stat().st_mtime


def _marked(file: Path) -> bool:
    if not is_plain_file(file):
        return False
    with file.open("rb") as stream:
        head = stream.read(_END)
        stream.seek(max(len(head), file.stat().st_size - _END))
        ends = head + stream.read()
    mark = next(mark for pattern, mark in _MARKS.items() if file.match(pattern))
    return bool(re.search(mark, ends, re.DOTALL)) and (file.suffix != ".csv" or _is_table(file))


def _is_table(file: Path) -> bool:
    """Whether every row is as wide as the header, which a note that was added is not."""
    with file.open(encoding="utf-8", errors="replace", newline="") as stream:
        try:
            return len({len(row) for row in csv.reader(stream)}) == 1
        except csv.Error:
            return False
