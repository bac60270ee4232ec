"""`citescout trace`."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from citescout.cli.options import Commands, Options, add_command, add_json
from citescout.cli.output import counted, print_json, warn
from citescout.config.loading import load_settings
from citescout.core.errors import UsageError

if TYPE_CHECKING:
    from citescout.threads.traces import Trace


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "trace", trace, "threads_url")
    parser.add_argument("threads", nargs="*", metavar="THREAD", help="default: all of them")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--html", type=Path, metavar="FILE", help="draw a timeline, as one HTML file")
    add("--usage", action="store_true", help="total the usage by day, model and node")
    add("--export", type=Path, metavar="DIR", help="write the questions as a set for `eval`")
    add("--delete", action="store_true", help="delete the threads named")
    parser.add_argument(
        "--docs",
        action="append",
        type=Path,
        metavar="DIR",
        help="for --export: where the documents are on this machine",
    )
    add_json(parser)


def trace(options: Options) -> None:
    """List saved threads, or show, draw, total, export or delete them."""
    from citescout.threads.sqlite import open_threads
    from citescout.threads.traces import delete_threads, read_all, read_trace

    if options.delete and not options.threads:
        raise UsageError("Name the threads to delete. `citescout trace` lists them.")
    threads = open_threads(load_settings(threads_url=options.threads_url).threads_url)
    names = list(dict.fromkeys(options.threads))
    if options.delete:
        delete_threads(threads, names)
        _done(options, f"Deleted {counted(len(names), 'thread')}", deleted=names)
        return
    traces = [read_trace(threads, name) for name in names] or list(read_all(threads, warn))
    if not threads.names():
        warn("No threads yet. Start one with `chat`, or with `ask --thread ID`.", label="citescout")
    if traces and options.html:
        from citescout.cli.traces.timeline import timeline

        options.html.write_text(timeline(traces), encoding="utf-8", errors="replace")
        _done(options, f"Wrote {options.html}", file=str(options.html))
    elif traces and options.export:
        from citescout.cli.traces.export import export

        count, left_out = export(traces, options.export, options.docs)
        for warning in left_out:
            warn(warning)
        _done(options, f"Wrote {counted(count, 'question')} to {options.export}", questions=count)
    elif options.json:
        _print_data(traces, options)
    elif traces:
        _show(traces, options)


def _done(options: Options, message: str, **facts: object) -> None:
    if options.json:
        print_json(facts)
    else:
        print(message)


def _print_data(traces: Sequence["Trace"], options: Options) -> None:
    from citescout.cli.traces.terminal import totals

    rows: list[dict[str, object]]
    if options.usage:
        rows = [
            {"day": day} | asdict(usage.nodes[0]) for (day, *_), usage in totals(traces).items()
        ]
        print_json({"usage": rows})
    else:
        rows = [
            asdict(t) | {"docs": json.loads(t.docs)[0], "usage": asdict(t.usage)} for t in traces
        ]
        print_json({"threads": rows})


def _show(traces: Sequence["Trace"], options: Options) -> None:
    from rich.console import Console

    from citescout.cli.traces import terminal

    console = Console(highlight=False)
    if options.usage:
        console.print(terminal.totals_table(traces))
    elif options.threads:
        console.print(*map(terminal.tree, traces))
    else:
        console.print(terminal.listing(traces))
