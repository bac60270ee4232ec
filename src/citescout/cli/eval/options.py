"""What `eval` and the commands that make its sets have in common."""

import sys
import time
from argparse import ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager

from citescout.cli.options import Parser
from citescout.cli.output import progress_bars, warn
from citescout.core.progress import Progress

LOG_SECONDS = 10


def add_jobs(parser: Parser) -> None:
    about = "questions in hand at once (default: 4)"
    parser.add_argument("--jobs", type=at_least_one, default=4, metavar="N", help=about)


def at_least_one(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def comma_separated(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


@contextmanager
def visible_progress() -> Iterator[Progress]:
    """Bars in a terminal. Elsewhere a line now and then, so that CI doesn't look hung."""
    due = time.monotonic() + LOG_SECONDS

    def log(job: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + LOG_SECONDS
            warn(f"{done:,} of {total:,}", label=job)

    with progress_bars() as bars:
        yield bars if sys.stderr.isatty() else log
