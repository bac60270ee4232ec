"""Keeps an index up with its folder for as long as somebody iterates."""

import time
from collections.abc import Iterator
from threading import Event

from citescout.core.progress import Progress, unwatched
from citescout.stores.protocol import DocumentIndex
from citescout.stores.report import IndexReport

_IDLE_FACTOR = 10
"""The pause is at least this many walks long, so that a huge folder doesn't take a whole core."""


def watch(
    index: DocumentIndex,
    progress: Progress = unwatched,
    *,
    interval: float = 1,
    stop: Event | None = None,
) -> Iterator[IndexReport]:
    """Yield a report after the first refresh, then after each that changed something.

    It polls, because change notifications don't arrive from shared drives or through container
    mounts, and a refresh that finds nothing costs little more than a walk.
    """
    stop = stop or Event()
    last = None
    while not stop.is_set():
        started = time.monotonic()
        report = index.refresh(progress, insist=True)
        pause = max(interval, _IDLE_FACTOR * (time.monotonic() - started))
        if last is None or _is_news(report, last):
            yield report
            pause = interval  # one edit is often followed by another
        last = report
        stop.wait(min(pause, _IDLE_FACTOR * interval))


def _is_news(report: IndexReport, last: IndexReport) -> bool:
    if report.added or report.changed or report.removed or report.notices:
        return True
    return (report.files, report.passages, report.skipped) != (
        last.files,
        last.passages,
        last.skipped,
    )
