"""`citescout add`."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

from citescout.cli.options import Commands, Options, add_command, add_json, positive
from citescout.cli.output import inline, print_json, warn
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError

_LIMITS = {
    "--max-pages": (500, "the most URLs to fetch"),
    "--max-bytes": (5_000_000, "the largest page to take"),
    "--max-seconds": (600, "the time for the whole download"),
}


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "add", add, "allow_private")
    parser.add_argument("url", metavar="URL", help="a page, an llms.txt or a sitemap")
    parser.add_argument("--to", type=Path, required=True, metavar="DIR", help="where to write")
    for flag, (default, about) in _LIMITS.items():
        about = f"{about} (default: {default})"
        parser.add_argument(flag, type=positive, default=default, metavar="N", help=about)
    add_json(parser)


def add(options: Options) -> None:
    """Download pages from the web into a folder, as Markdown."""
    from citescout.web.download import download
    from citescout.web.fetching import Fetcher

    allow_private = load_settings(allow_private=options.allow_private).allow_private
    outcomes = []
    for outcome in download(
        options.url,
        options.to.expanduser(),
        Fetcher(allow_private, options.max_bytes),
        max_pages=options.max_pages,
        seconds=options.max_seconds,
    ):
        outcomes.append(outcome)
        if outcome.reason:
            verb = "Skipped" if outcome.status == "skipped" else "Stopped before"
            warn(f"{verb} {outcome.url}: {outcome.reason}.")
        elif outcome.status != "unchanged" and not options.json:
            print(f"{outcome.status:8}{inline(outcome.path)}", flush=True)

    if not any(outcome.path for outcome in outcomes):
        raise CitescoutError(f"{options.url} gave no pages. Check it, and any warnings above.")
    if options.json:
        print_json({"pages": [asdict(outcome) for outcome in outcomes]})
    else:
        counts = Counter(outcome.status for outcome in outcomes if outcome.status != "stopped")
        print(", ".join(f"{count} {status}" for status, count in counts.items()))
