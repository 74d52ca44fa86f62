"""What each command does. Each returns its exit status."""

import os
import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from resweep.cli.arguments import COMMANDS
from resweep.config.composer import Composer
from resweep.config.planning import check_settings, make_plan, with_entrants
from resweep.config.settings import settings_in
from resweep.errors import UserError, note
from resweep.experiment.plan import Plan, as_yaml
lazy from resweep import api
lazy from resweep.analysis.exports import export
lazy from resweep.analysis.folder import read_manifest
lazy from resweep.analysis.tables import render
lazy from resweep.checker import check as check_contract
lazy from resweep.cli import printing
lazy from resweep.config.completion import complete
lazy from resweep.config.launch import Launch
lazy from resweep.experiment.store import Store
lazy from resweep.files import MANIFEST, Output, claim
lazy from resweep.replay.output import NAMES, write_replay
lazy from resweep.replay.trace import pick_cell, trace_run
lazy from resweep.studies.execute import execute
lazy from resweep.studies.replication import draw_figures, vary_assumptions
lazy from resweep.studies.saving import (
    inputs_of,
    read_restyled,
    report_on,
    result_names,
    write_folder,
)
lazy from resweep.studies.tuning import tune_agents


def experiment(options: Namespace) -> int:
    composer, lines = _request(options)
    if options.shell_completion:
        complete(options.shell_completion, COMMANDS)
        return 0
    plan = make_plan(
        composer,
        lines,
        command=options.line,
        multirun=options.multirun,
        launched=True,
        keeps_rows=not options.cfg,
    )
    if options.cfg:
        if options.cfg == "hydra":
            print(as_yaml(Launch(composer, lines, multirun=True).shown(options.resolve)), end="")
        else:
            cells = (f"# {cell.name}\n{as_yaml(cell.config)}" for cell in plan.cells)
            print("---\n".join(cells) + as_yaml(plan.settings.model_dump()), end="")
        return 0
    return _run(plan, composer, lines, options.multirun)


def benchmark(options: Namespace) -> int:
    """The benchmark experiment, in which `agent=` adds to the field instead of replacing it."""
    composer, lines = _request(options)
    lines = with_entrants(composer, "benchmark", lines)
    return _run(make_plan(composer, lines, command=options.line, launched=True), composer, lines)


def tune(options: Namespace) -> int:
    composer, lines = _request(options)
    plan = make_plan(
        composer, lines, command=options.line, launched=True, keeps_rows=False, searches=True
    )
    launch = Launch(composer, lines, multirun=True)
    with _results_folder(launch, plan, tuned=True) as output:
        tuned = tune_agents(plan, composer, launch.compute)
        write_folder(tuned.results, output, tuned.write)
    printing.tuning(tuned)
    return printing.results(tuned.results, launch.folder)


def figures(options: Namespace) -> int:
    composer, lines = _request(options)
    names = [line for line in lines if "=" not in line]
    lines = [line for line in lines if "=" in line]
    printing.claims(draw_figures(composer, names, lines, options.out))
    print(f"\nFigures: {options.out.absolute()}")
    return 0


def assumptions(options: Namespace) -> int:
    print(render(vary_assumptions(*_request(options), options.out), "markdown"))
    print(f"\nEvery value: {options.out.absolute() / 'claims.csv'}")
    return 0


def report(options: Namespace) -> int:
    overrides = [word for word in options.folders if _is_override(word)]
    folders = [Path(word) for word in options.folders if word not in overrides]
    if not folders:
        raise UserError("report needs a finished folder, as in `resweep report FOLDER key=value`.")
    if len(folders) > 1 and not (options.out or options.table):
        raise UserError("merging needs --out FOLDER, or --table.")
    folder = options.out or folders[0]
    if options.table and not options.out:
        results = read_restyled(folders, overrides)
    else:
        results = report_on(folders, folder, overrides)
    if options.table:
        kind = "ranking" if options.ranking else "breakdown" if options.breakdown else "summary"
        print(export(results, options.table, kind))
    else:
        printing.results(results, folder.absolute())
    return 0


def _is_override(word: str) -> bool:
    """A folder's name may have an `=` in it too."""
    return bool(re.match(r"\+*[\w.]+=", word)) and not os.path.exists(word)  # noqa: PTH110


def rerun(options: Namespace) -> int:
    composer, lines = _request(options)
    manifest = read_manifest(options.folder)
    settings = settings_in(composer, lines, manifest.settings)
    plan = manifest.plan(composer.code_folders, settings)
    check_settings(plan, composer, checked=manifest.settings)
    pairs = zip(plan.cells, manifest.cells, strict=True)
    if any(cell.key != entry.key and not cell.keys.doubt for cell, entry in pairs):
        note("the code or a file has changed since these results were made; rows may differ.")
    return _run(plan, composer, lines, inputs=[options.folder, options.folder / MANIFEST])


def replay(options: Namespace) -> int:
    results = api.load(options.folder)
    cell = pick_cell(results.manifest, options.overrides)
    folders = Composer(options.config_dir).code_folders
    name = f"replay-{results.manifest.cells[cell].key[:8]}-run{options.run}"
    out = (options.out or options.folder / name).absolute()
    with claim(out, "replay") as output:
        output.expect(NAMES)
        trace = trace_run(results, cell, options.run, options.phase, options.at, folders)
        account = write_replay(trace, output)
    print(account)
    print(f"\nPictures and tables: {out}")
    return 0


def check(options: Namespace) -> int:
    for line in check_contract(*options.overrides, config_dir=options.config_dir):
        print(f"ok  {line}")
    return 0


def cache(options: Namespace) -> int:
    store = Store(settings_in(*_request(options)))
    files = store.files()
    size = sum(file.stat().st_size for file in files)
    if options.clear:
        store.clear()
    cells = len({file.parent for file in files})
    print(f"{'Removed ' * options.clear}{size / 1e6:,.1f} MB for {cells:,} cells in {store.root}")
    return 0


def _request(options: Namespace) -> tuple[Composer, list[str]]:
    return Composer.for_arguments(options.overrides, options.config_dir, options.config_name)


@contextmanager
def _results_folder(
    launch: Launch, plan: Plan, inputs: Sequence[Path] = (), *, tuned: bool = False
) -> Iterator[Output]:
    with claim(launch.folder, "results") as output:
        kept = chain(inputs, inputs_of(launch.composer, [plan]))
        output.expect(result_names(plan, tuned=tuned), kept)
        yield output


def _run(
    plan: Plan,
    composer: Composer,
    lines: list[str],
    multirun: bool = True,
    inputs: Sequence[Path] = (),
) -> int:
    plan.check_size()
    launch = Launch(composer, lines, multirun or len(plan.cells) > 1)
    with _results_folder(launch, plan, inputs) as output:
        results = execute(plan, printing.announced(launch.compute))
        write_folder(results, output)
    return printing.results(results, launch.folder)
