"""What an index says of itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from citescout.documents.folder import Listing
from citescout.stores.manifest import Manifest


@dataclass(frozen=True)
class IndexReport:
    """What the index holds, and what one refresh changed."""

    files: int
    passages: int
    added: int = 0
    changed: int = 0
    removed: int = 0
    skipped: dict[str, str] = field(default_factory=dict)
    """The reason, for each file that is not searchable."""
    notices: tuple[str, ...] = ()
    """Anything else that the user should be told."""
    pending: int = 0
    """Files added, changed or deleted that the index has yet to take in."""
    left_out: dict[str, str] = field(default_factory=dict)
    """The rule, for each file or folder (ending in `/`) that is kept out on purpose."""
    remarks: dict[str, str] = field(default_factory=dict)
    """For each searchable file whose encoding was guessed, or of which a part has no text."""
    as_of: str | None = None
    """For a shared index, when its folder was last read, in ISO 8601."""


def report_of(
    listing: Listing, manifest: Manifest, failed: Mapping[str, str] | None = None
) -> IndexReport:
    """`failed` has the reason for each file that couldn't be read just now."""
    failed = failed or {}
    behind: set[str] = set()
    if listing.files != manifest.stamps:
        behind = {path for path, _ in listing.files.items() ^ manifest.stamps.items()}
    refused = {path: why for path, why in manifest.refused.items() if path not in behind}
    return IndexReport(
        files=len(manifest.digests),
        passages=sum(manifest.passages.values()),
        skipped=dict(sorted({**listing.skipped, **refused, **failed}.items())),
        pending=len(behind - failed.keys()),
        left_out=dict(sorted(listing.left_out.items())),
        remarks=dict(manifest.remarks),
    )


def held_up(report: IndexReport, trouble: str) -> IndexReport:
    """With a notice, if the trouble keeps any file from being searched."""
    notice = f"{trouble} New or changed files not yet searched: {report.pending:,}."
    return replace(report, notices=(notice,) if report.pending else ())
