"""An index that was built and then copied with its docs, as into a container image."""

import os
import shutil
import subprocess
import sys
import tempfile

import pytest

from citescout.core.errors import CitescoutError
from citescout.documents.folder import Folder
from citescout.library import Library
from citescout.stores.tantivy import read_only
from tests.support.indexed import Indexed


def copy_in_place(folder):
    """Every file gets new times and a new inode."""
    original = folder.rename(folder.with_name(f"{folder.name}-original"))
    shutil.copytree(original, folder, copy_function=shutil.copy)


def snapshot(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")}


@pytest.fixture
def home(docs, write_docs, tmp_path, monkeypatch):
    """Of the built index. Root may write anywhere, so the system is made to say otherwise."""
    write_docs({"page.html": "<h1>Quotas</h1><p>Ten a day.</p>", "noise.txt": b"\0\1\2\3" * 99})
    Indexed(docs)
    home, access = tmp_path / "home", os.access
    copy_in_place(docs)
    copy_in_place(home)
    monkeypatch.setattr(os, "access", lambda p, how: home not in p.parents and access(p, how))
    return home


def test_it_gives_the_same_results_and_writes_nothing(home, docs, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    before, indexed = snapshot(home), Indexed(docs)
    fresh = Indexed(docs, index_dir=tmp_path / "fresh")
    assert indexed.index.is_read_only
    assert indexed.report == indexed.index.report() == fresh.index.report()
    assert indexed.index.refresh(insist=True, thorough=True) == indexed.report
    assert indexed.index.store.search("keys a day", 9) == fresh.index.store.search("keys a day", 9)
    assert (snapshot(home), snapshot(scratch)) == (before, {})


def test_changed_docs_are_told_of_and_never_quoted(home, docs, write_docs):
    library = Library(Folder([docs]), ranking="keyword")
    assert library.refresh().notices == ()
    write_docs({"billing.txt": "Receipts", "new.md": "New", "noise.txt": "Now it is text."})
    (docs / "page.html").unlink()
    [notice] = library.refresh().notices
    assert notice.endswith("is read-only. New or changed files not yet searched: 4.")
    assert library.search(["invoices quotas"], 5) == []
    assert library.search(["backups"], 5)
    with pytest.raises(CitescoutError, match="read-only"):
        library.index.refresh(insist=True)


def test_a_copied_file_is_read_only_once(home, docs, monkeypatch):
    indexed = Indexed(docs)
    monkeypatch.setattr(indexed.folder, "read", pytest.fail)
    assert indexed.index.refresh().pending == 0


def test_it_follows_a_writer_and_becomes_one_when_it_may(home, docs, write_docs, monkeypatch):
    reader = Indexed(docs)
    with monkeypatch.context() as writable:
        writable.setattr(os, "access", lambda *_: True)
        Indexed(write_docs({"billing.txt": "Receipts"}))
    assert (reader.index.refresh().pending, reader.found("receipts")) == (0, {"billing.txt"})
    write_docs({"billing.txt": "Refunds"})
    monkeypatch.setattr(os, "access", lambda *_: True)
    assert (reader.index.refresh().changed, reader.found("refunds")) == (1, {"billing.txt"})


def test_a_missing_or_damaged_one_is_explained(home, docs):
    with pytest.raises(CitescoutError, match="no index of these docs"):
        Indexed(docs / "security")
    next(home.rglob("*.idx")).write_bytes(b"garbage")
    with pytest.raises(CitescoutError, match="Can't open the read-only index"):
        Indexed(docs)


def test_it_needs_no_writable_tmp(home, docs, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.setattr(read_only, "_SHARED_MEMORY", tmp_path)
    assert Indexed(docs).found("invoices") == {"billing.txt"}


def test_whoever_may_read_the_passages_may_read_the_commit(home):
    assert next(home.rglob("meta.json")).stat().st_mode == next(home.rglob("*.idx")).stat().st_mode


@pytest.mark.skipif(not shutil.which("setpriv"), reason="needs a way for root to heed file modes")
def test_the_command_searches_a_folder_that_really_is_read_only(home, docs):
    heeding = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"]
    command = [sys.executable, "-m", "citescout", "search", "quotas", "--docs", docs]
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    done = subprocess.run(heeding * (os.geteuid() == 0) + command, capture_output=True, text=True)
    subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert "Ten a day" in done.stdout, done.stderr
