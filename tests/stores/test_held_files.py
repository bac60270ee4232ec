"""Windows refuses to touch a file that a scanner has open. These are Tantivy's words for that."""

from itertools import chain, cycle, repeat
from pathlib import Path

import pytest

from citescout.core.errors import CitescoutError
from citescout.documents.folder import held
from citescout.documents.web_pages import write_whole
from citescout.stores.tantivy import update
from citescout.stores.tantivy.store import Batch
from tests.support.indexed import Indexed

DENIED = "An IO error occurred: 'Access is denied. (os error 5)'"
TRANSLATED = (
    "Failed to open file for write: 'IoError { io_error: Os { code: 5, kind: PermissionDenied, "
    'message: "Zugriff verweigert" }, filepath: "a.idx" }\''
)


@pytest.fixture
def failing(monkeypatch):
    """Makes a method raise each of some errors in turn. For `None`, and afterwards, it works."""
    monkeypatch.setattr(held, "ON_WINDOWS", True)
    monkeypatch.setattr(held, "WAITS", (0, 0))

    def patch(owner, name, errors):
        real, errors = getattr(owner, name), chain(errors, repeat(None))

        def method(*arguments):
            if error := next(errors):
                raise error
            return real(*arguments)

        monkeypatch.setattr(owner, name, method)

    return patch


@pytest.mark.parametrize("message", [DENIED, TRANSLATED])
def test_failed_commits_lose_and_double_nothing(docs, tmp_path, failing, monkeypatch, message):
    expected = Indexed(docs, index_dir=tmp_path / "other").stored()
    monkeypatch.setattr(update, "CHECKPOINT_SECONDS", 0)
    failing(Batch, "commit", cycle([ValueError(message), None]))
    indexed = Indexed(docs)
    assert (indexed.report.added, indexed.report.notices) == (3, ())
    assert indexed.stored() == expected


def test_a_file_that_stays_held_is_explained_and_the_last_commit_stands(docs, failing):
    indexed = Indexed(docs)
    (docs / "billing.txt").write_text("Receipts")
    failing(Batch, "commit", repeat(ValueError(DENIED)))
    with pytest.raises(CitescoutError, match="virus scanner"):
        indexed.index.refresh(insist=True)
    assert indexed.index.refresh().pending == 1
    assert indexed.found("invoices") == {"billing.txt"}


def test_elsewhere_error_5_is_a_failing_disk_and_is_not_tried_again(docs, failing, monkeypatch):
    monkeypatch.setattr(held, "ON_WINDOWS", False)
    failing(Batch, "commit", [ValueError("Input/output error (os error 5)")])
    with pytest.raises(CitescoutError, match="somewhere else"):
        Indexed(docs)


def test_replacing_a_held_file_is_tried_again(tmp_path, failing):
    failing(Path, "replace", [PermissionError(13, "Access is denied")] * 2)
    write_whole(tmp_path / "page.md", b"new")
    assert (tmp_path / "page.md").read_bytes() == b"new"
