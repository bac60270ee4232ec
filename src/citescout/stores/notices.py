"""What a user should be told after a refresh."""

from collections import Counter

from citescout.documents.formats.kinds import NO_DOCUMENT
from citescout.stores.report import IndexReport

NAMED = 3


def warnings_of(report: IndexReport, *, in_full: bool = False) -> list[str]:
    """The notices, and one line for the skipped files however many there are.

    Nearly every folder has images and the like, so they are named only when it has grown.
    """
    skipped = report.skipped
    if not (in_full or report.added):
        skipped = {path: why for path, why in skipped.items() if why not in NO_DOCUMENT}
    if not skipped:
        return list(report.notices)
    if len(skipped) <= NAMED:
        details = "; ".join(f"{path} ({reason})" for path, reason in skipped.items())
        return [*report.notices, f"Not searched: {details}."]
    reasons = "; ".join(f"{n:,}: {why}" for why, n in Counter(skipped.values()).most_common(NAMED))
    line = f"{len(skipped):,} files were not searched ({reasons}). `citescout status` lists them."
    return [*report.notices, line]
