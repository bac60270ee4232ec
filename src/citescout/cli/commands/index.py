"""`citescout index` and `citescout status`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict

from citescout.cli.options import (
    INDEX,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
    library_of,
)
from citescout.cli.output import counted, inline, print_json, progress_bars, warn
from citescout.config.loading import load_settings
from citescout.documents.formats.kinds import SECRET
from citescout.library import EMBED_WHEN_INDEXING, index_fully
from citescout.stores.notices import warnings_of
from citescout.stores.report import IndexReport
from citescout.stores.watching import watch

LISTED = 10


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "index", index, *INDEX, "ranking")
    parser.add_argument("--embed", action="store_true", help="compute vectors, however many")
    parser.add_argument("--watch", action="store_true", help="keep up with changes until Ctrl-C")
    parser.add_argument("--verify", action="store_true", help="read every file again")
    add_json(parser)
    parser = add_command(commands, "status", status, *INDEX)
    parser.add_argument(
        "--all", action="store_true", help=f"list every file, not {LISTED} a reason"
    )
    add_json(parser)


def index(options: Options) -> None:
    """Bring the index up to date. `ask` and `search` also do so, unless it is shared."""
    library = library_of(options)
    with progress_bars() as progress:
        report = index_fully(library, progress, embed=options.embed, thorough=options.verify)
    _tell(report, options)
    if not options.watch:
        return
    watched = ", ".join(map(str, load_settings(**given_settings(options)).docs))
    warn(f"Watching {watched}. Ctrl-C stops.", label="citescout")
    for change in watch(library.index):
        library.index.purge()
        if change.added or change.changed or change.removed or change.skipped != report.skipped:
            _tell(report := change, options)
            library.embed(limit=None if options.embed else EMBED_WHEN_INDEXING)


def _tell(report: IndexReport, options: Options) -> None:
    for warning in warnings_of(report, in_full=True):
        warn(warning)
    if options.json:
        print_json(asdict(report))
    else:
        changes = f"{report.added:,} added, {report.changed:,} changed, {report.removed:,} removed"
        print(f"{_size(report)} ({changes})", flush=True)


def status(options: Options) -> None:
    """Show what is indexed, and what is not and why. Changes nothing."""
    library = library_of(options)
    report = library.index.report()
    vectors = library.coverage()[0] if report.passages else 0
    for notice in report.notices:
        warn(notice)
    kept = library.index.location
    if options.json:
        where = {"docs": str(library.source), "index": kept}
        print_json(where | asdict(report) | {"vectors": vectors})
        return
    print(
        f"As of     {report.as_of}" if report.as_of else f"Docs      {inline(str(library.source))}"
    )
    print(f"Index     {inline(kept)}")
    print(f"Indexed   {_size(report)}")
    print(f"Vectors   {vectors:,} passages ({vectors / max(report.passages, 1):.0%})")
    if report.pending:
        fate = "the next question or `index` takes them in"
        if library.index.is_read_only:
            fate = "the index is read-only"
        print(f"Pending   {report.pending:,} files; {fate}")
    limit = None if options.all else LISTED
    _list("Skipped", report.skipped, limit)
    if any(reason.startswith(SECRET) for reason in report.skipped.values()):
        print("\nTo index a file that seems to hold a secret, name it with --allow-secret GLOB.")
    _list("Left out", report.left_out, limit)
    _list("Indexed with a remark", report.remarks, limit)


def _size(report: IndexReport) -> str:
    return f"{counted(report.files, 'file')}, {counted(report.passages, 'passage')}"


def _list(title: str, reasons: Mapping[str, str], limit: int | None) -> None:
    paths = defaultdict(list)
    for path, reason in reasons.items():
        paths[reason].append(path)
    for reason, named in paths.items():
        print(f"\n{title}: {inline(reason)}")
        print(*(f"  {inline(path)}" for path in named[:limit]), sep="\n")
        if limit and len(named) > limit:
            print(f"  and {len(named) - limit:,} more; --all lists them")
