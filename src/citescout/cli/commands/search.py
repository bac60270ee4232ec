"""`citescout search`."""

import re
from dataclasses import asdict

from citescout.cli.options import (
    INDEX,
    Commands,
    Options,
    add_command,
    add_json,
    library_of,
    positive,
)
from citescout.cli.output import inline, link_to, place_of, print_json, progress_bars, styled, warn
from citescout.core.queries import checked
from citescout.evidence.previews import excerpt
from citescout.stores.notices import warnings_of
from citescout.text.escapes import unescaped


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "search", search, *INDEX, "paths", "scope", "ranking")
    parser.add_argument("queries", nargs="+", metavar="QUERY", help="several are fused")
    parser.add_argument("-k", type=positive, default=10, metavar="N", help="how many (default: 10)")
    parser.add_argument("--explain", action="store_true", help="show each stage's rank")
    add_json(parser)


def search(options: Options) -> None:
    """Find the passages that best match some words. No language model is called."""
    queries = [checked(query) for query in options.queries]
    library = library_of(options)
    with progress_bars() as progress:
        report = library.refresh(progress)
        notices = [notice for query in queries for notice in library.get_ready_for(query, progress)]
    hits = library.search(queries, options.k)
    notices += [n for query in queries for n in library.notices(query, of_backlog=not hits)]
    for warning in dict.fromkeys([*warnings_of(report), *notices]):
        warn(warning)

    if options.json:
        rows = [asdict(h.passage) | ({"ranks": h.ranks} if options.explain else {}) for h in hits]
        print_json({"passages": rows} | ({"as_of": report.as_of} if report.as_of else {}))
        return
    if report.as_of:
        warn(f"As of {report.as_of}.", label="citescout")
    if not hits:
        warn("Nothing matches. Try other words.", label="citescout")
    for hit in hits:
        found = hit.passage
        where = place_of(found.path, found.first_line, found.last_line, found.place)
        link = link_to(library.source, found.path, found.first_line)
        print(styled(where, "cyan", link), styled(found.heading, "bold"), sep="  ")
        body = re.sub(r"\A#[^\r\n]*", "", found.text).strip() or found.text
        body = unescaped(body) if ".json" in found.path.lower() else body
        print(f"  {inline(excerpt(body, ' '.join(queries), 220))}")
        if sample := library.reader.sample(found):
            print(" ", styled(f"from {sample}", "dim"))
        if description := library.index.description(found):
            print(" ", styled(f"described as: {description}", "dim"))
        if options.explain:
            ranks = ", ".join(f"{stage} {rank}" for stage, rank in hit.ranks.items())
            print(" ", styled(f"ranked by {ranks}", "dim"))
        print()
