"""Plain output. It imports nothing heavy, since `search` must start quickly."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from citescout.config.address import Address
from citescout.core.errors import CitescoutError
from citescout.core.progress import Progress
from citescout.documents.folder import Folder

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_STYLES = {"bold": "1", "dim": "2", "cyan": "36"}


def inert(text: str) -> str:
    """Text from a document or a model, with nothing left that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", re.sub("[\r\f\v]", " ", text))


def inline(text: str) -> str:
    return inert(" ".join(text.split()))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def warn(message: str, label: str = "warning") -> None:
    print(f"{label}: {inline(message)}", file=sys.stderr)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None), flush=True)


def styled(text: str, style: str, link: str | None = None) -> str:
    """One line of untrusted text, coloured and clickable if a terminal will show it."""
    text = inline(text)
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    text = f"\x1b[{_STYLES[style]}m{text}\x1b[0m"
    return f"\x1b]8;;{link}\x1b\\{text}\x1b]8;;\x1b\\" if link else text


def place_of(path: str, first_line: int, last_line: int, place: str = "") -> str:
    lines = f"{first_line}-{last_line}" if last_line > first_line else str(first_line)
    return f"{path}:{lines}" + (f" ({place})" if place else "")


def link_to(folder: Folder | Address, path: str, line: int) -> str | None:
    try:
        return f"{folder.locate(path).as_uri()}#{line}"
    except CitescoutError:  # deleted a moment ago, or on another machine: there is nothing to open
        return None


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars on standard error, if that is a terminal and there turns out to be work to show."""
    with ExitStack() as stack:
        bars: Any = None
        tasks: dict[str, Any] = {}

        def progress(job: str, done: int, total: int) -> None:
            nonlocal bars
            if bars is None and sys.stderr.isatty():
                bars = stack.enter_context(_create_bars())
            if bars is not None:
                if job not in tasks:
                    tasks[job] = bars.add_task(job)
                bars.update(tasks[job], completed=done, total=total)

        yield progress


def _create_bars() -> Any:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn
    from rich.progress import Progress as Bars

    columns = (*Bars.get_default_columns(), MofNCompleteColumn())
    return Bars(*columns, console=Console(stderr=True), transient=True)
