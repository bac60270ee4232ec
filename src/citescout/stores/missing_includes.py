"""Pages whose include lines lead nowhere. That depends on other files, so no index records it."""

from collections.abc import Container
from dataclasses import replace

from citescout.core.errors import UnreadableError
from citescout.documents.folder import Folder
from citescout.documents.formats.kinds import kind_of
from citescout.documents.formats.markup.includes import PAGES, includes_in
from citescout.stores.report import IndexReport
from citescout.text.decoding import decode_text


def with_missing_includes(report: IndexReport, folder: Folder, paths: list[str]) -> IndexReport:
    """Adds a remark for each such page among the indexed `paths`. It reads every page."""
    remarks, indexed = dict(report.remarks), set(paths)
    for page in folder.in_turn([path for path in paths if kind_of(path) in PAGES]):
        if missing := _missing(page, folder, indexed):
            remark = f"includes what is not in the docs: {', '.join(missing)}"
            remarks[page] = "; ".join(filter(None, [remarks.get(page), remark]))
    return replace(report, remarks=remarks)


def _missing(page: str, folder: Folder, indexed: Container[str]) -> list[str]:
    try:
        text = decode_text(folder.read(page))
    except UnreadableError:  # changed since it was indexed, which the report has as pending
        return []
    targets = (
        include.target
        for include in includes_in(page, text, text)
        if not any(path in indexed for path in include.candidates(page))
    )
    return list(dict.fromkeys(targets))
