"""`citescout index` and `citescout status`."""

from dataclasses import asdict

from citescout.cli.options import SOURCE, Commands, Options, add_command, add_json, library_of
from citescout.cli.output import inline, print_json, progress_bars, warn
from citescout.retrieval.notices import warnings_of


def add_to(commands: Commands) -> None:
    add_json(add_command(commands, "index", index, *SOURCE, "ranking"))
    add_json(add_command(commands, "status", status, *SOURCE, "ranking"))


def index(options: Options) -> None:
    """Bring the index up to date. `ask` and `search` also do so themselves."""
    with progress_bars() as progress:
        report = library_of(options).refresh(progress)
    for warning in warnings_of(report):
        warn(warning)
    if options.json:
        print_json(asdict(report))
    else:
        print(
            f"{report.files:,} files, {report.passages:,} passages "
            f"({report.added:,} added, {report.changed:,} changed, {report.removed:,} removed)"
        )


def status(options: Options) -> None:
    """Show what is indexed, and which files are skipped and why."""
    library = library_of(options)
    report = library.refresh()
    if options.json:
        print_json(asdict(report))
        return
    print(f"{report.files:,} files, {report.passages:,} passages")
    for path, reason in report.skipped.items():
        print(f"  {inline(path)}: {inline(reason)}")
