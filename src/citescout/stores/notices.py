"""What a user should be told after a refresh."""

import logging
from collections import Counter
from hashlib import sha256

from citescout.config.dirs import cache_dir
from citescout.documents.formats.kinds import NO_DOCUMENT
from citescout.stores.report import IndexReport

NAMED = 3


def warnings_of(report: IndexReport, *, in_full: bool = False) -> list[str]:
    """The notices, and one line for the skipped files however many there are."""
    return [*report.notices, *_about(report.skipped if in_full else _worth_naming(report))]


def standing_notices(report: IndexReport, audience: str) -> list[str]:
    """The line about skipped files, if this audience has been told of them all. Now it has.

    What it has been told is kept in the cache, as digests, since each `ask` may be a new process.
    """
    record, named = cache_dir() / "told" / _digest(audience), _worth_naming(report)
    now = {path: _digest(f"{path}\0{why}") for path, why in report.skipped.items()}
    try:
        told = set(record.read_text("ascii", "replace").split()) if record.exists() else set()
        if told != set(now.values()):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.write_text("\n".join(now.values()), "ascii")
    except OSError:  # so it is told each time
        logging.getLogger("citescout").debug("Can't keep %s.", record, exc_info=True)
        return []
    return _about(named) if told.issuperset(now[path] for path in named) else []


def _worth_naming(report: IndexReport) -> dict[str, str]:
    """Nearly every folder has images and the like, so they are named only when it has grown."""
    return {p: why for p, why in report.skipped.items() if report.added or why not in NO_DOCUMENT}


def _about(skipped: dict[str, str]) -> list[str]:
    if len(skipped) <= NAMED:
        details = "; ".join(f"{path} ({reason})" for path, reason in skipped.items())
        return [f"Not searched: {details}."] if skipped else []
    reasons = "; ".join(f"{n:,}: {why}" for why, n in Counter(skipped.values()).most_common(NAMED))
    return [f"{len(skipped):,} files were not searched ({reasons}). `citescout status` lists them."]


def _digest(text: str) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
