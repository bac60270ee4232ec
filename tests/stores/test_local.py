import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from types import SimpleNamespace

import pytest

from citescout.core.errors import UnavailableError
from citescout.documents import cache as documents
from citescout.documents import folder, formats
from citescout.documents.folder import disk
from citescout.library import Library
from citescout.ranking.ranker import Ranker
from citescout.stores.tantivy import index, repair, update
from citescout.stores.watching import watch
from tests.support.indexed import Indexed


def rewrite_keeping_size_and_time(file, old, new):
    before = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size


def snapshot(directory):
    files = (file for file in directory.rglob("*") if file.is_file())
    return {f: (f.stat().st_mtime_ns, f.stat().st_size) for f in files if "lock" not in f.name}


def test_an_edit_that_keeps_size_and_time_is_seen(docs):
    indexed = Indexed(docs)
    rewrite_keeping_size_and_time(docs / "billing.txt", "Invoices", "Receipts")
    assert indexed.index.refresh().changed == 1
    assert (indexed.found("invoices"), indexed.found("receipts")) == (set(), {"billing.txt"})


def test_an_edit_that_no_stamp_shows_is_dropped_and_then_indexed(docs, monkeypatch):
    for module in (disk, folder):
        monkeypatch.setattr(module, "stamp_of", lambda status: status.st_size)
    library = Library(folder.Folder([docs]), ranking="keyword")
    library.refresh()
    rewrite_keeping_size_and_time(docs / "billing.txt", "Invoices", "Receipts")
    assert library.search(["invoices"], 5) == []
    assert library.refresh().changed == 1


def test_a_hit_is_dropped_if_its_file_is_edited_and_indexed_during_the_search(docs, monkeypatch):
    library = Library(folder.Folder([docs]), ranking="keyword")
    library.refresh()
    rank = Ranker.rank

    def rank_then_edit(*args, **options):
        hits = rank(*args, **options)
        (docs / "billing.txt").write_text("Nothing is sent.")
        library.refresh()
        return hits

    monkeypatch.setattr(Ranker, "rank", rank_then_edit)
    assert library.search(["invoices"], 5) == []


def test_renamed_and_newly_ignored_files_are_forgotten(docs, write_docs):
    indexed = Indexed(docs)
    (docs / "billing.txt").rename(docs / "money.txt")
    write_docs({".gitignore": "security/"})
    assert not indexed.index.is_current("billing.txt")
    indexed.index.refresh()
    assert indexed.found("invoices vault") == {"money.txt"}


def test_a_touched_file_is_not_parsed_again(docs, monkeypatch):
    indexed = Indexed(docs)
    (docs / "billing.txt").touch()
    monkeypatch.delattr(documents, "read_document")
    report = indexed.index.refresh()
    assert (report.files, report.changed, report.pending, report.skipped) == (3, 0, 0, {})


def test_with_no_change_nothing_is_read_or_written(docs, write_docs, monkeypatch):
    write_docs({"logo.png": b"\x89PNG", "blob": b"\0\1\2\0\0\3", "bad.ipynb": "{"})
    first = Indexed(docs)
    before = snapshot(first.index.directory)
    monkeypatch.setattr(folder.Folder, "read", lambda self, path: pytest.fail(f"read {path}"))
    assert Indexed(docs).report.skipped == first.report.skipped != {}
    assert snapshot(first.index.directory) == before


@pytest.mark.parametrize("failure", [UnavailableError("permission denied"), RuntimeError("a bug")])
def test_a_file_that_failed_is_retried_without_a_write(docs, monkeypatch, failure):
    def read_document(path, content):
        if path == "billing.txt":
            raise failure
        return formats.read_document(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(documents, "read_document", read_document)
        indexed = Indexed(docs)
        before = snapshot(indexed.index.directory)
        assert str(failure) in indexed.index.refresh().skipped["billing.txt"]
        assert snapshot(indexed.index.directory) == before
    report = indexed.index.refresh()
    assert (report.added, report.skipped) == (1, {})


def test_a_thorough_refresh_retries_even_refused_files(docs, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(disk.limits, "FILE_BYTES", 100)
        indexed = Indexed(docs)
    assert len(indexed.index.refresh().skipped) == 2
    assert indexed.index.refresh(thorough=True).added == 2


def test_a_guessed_encoding_is_remembered(write_docs):
    docs = write_docs({"a.md": "café".encode("cp1252")})
    Indexed(docs)
    assert Indexed(docs).report.remarks == {"a.md": "not UTF-8, so read as Windows-1252"}


def test_a_report_counts_what_is_pending_and_changes_nothing(docs, write_docs):
    fresh = Indexed(docs, refresh=False).index
    assert (fresh.report().files, fresh.report().pending) == (0, 3)
    assert not fresh.directory.exists()
    fresh.refresh()
    before = snapshot(fresh.directory)
    write_docs({"new.md": "New.", "billing.txt": "Changed."})
    (docs / "security/keys.md").unlink()
    assert (fresh.report().files, fresh.report().pending) == (3, 3)
    assert snapshot(fresh.directory) == before


def test_nothing_is_written_in_a_read_only_docs_folder(docs):
    everything = [docs, *docs.rglob("*")]
    for path in everything:
        path.chmod(0o555)
    before = [path.stat().st_ctime_ns for path in everything]
    assert Indexed(docs).found("invoices") == {"billing.txt"}
    assert [path.stat().st_ctime_ns for path in everything] == before


def flip_a_byte(file):
    content = bytearray(file.read_bytes())
    content[20] ^= 0xFF
    file.write_bytes(content)


DAMAGE = {
    "garbled": lambda file: file.write_bytes(b"garbage"),
    "emptied": lambda file: file.write_bytes(b""),
    "deleted": lambda file: file.unlink(),
    "flipped": flip_a_byte,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["meta.json", "*.store", "*.idx", "*.term"])
def test_a_damaged_index_is_rebuilt_with_a_notice(docs, name, damage):
    first = Indexed(docs)
    expected = first.stored()
    [file] = first.index.directory.glob(f"v*/{name}")
    before = file.stat()
    DAMAGE[damage](file)
    if file.exists():
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    second = Indexed(docs, refresh=False)
    assert "damaged" in second.index.report().notices[0]
    assert second.index.refresh().notices == ("The index was damaged, so it was rebuilt.",)
    assert second.stored() == expected
    assert first.index.refresh().notices == ()
    assert first.stored() == expected


def test_a_running_process_finds_a_fault_that_no_stamp_shows(docs, monkeypatch):
    monkeypatch.setattr(repair, "stamp_of", lambda status: status.st_ino)
    monkeypatch.setattr(repair, "_SMALL", 0)
    indexed = Indexed(docs)
    indexed.index.refresh()
    flip_a_byte(*indexed.index.directory.glob("v*/*.pos"))
    assert indexed.index.refresh().notices == ()  # large files aren't summed for every question
    later = time.monotonic() + 61
    monkeypatch.setattr(repair, "time", SimpleNamespace(monotonic=lambda: later))
    assert "damaged" in indexed.index.refresh().notices[0]


def test_damage_that_only_a_search_meets_is_repaired(docs):
    indexed = Indexed(docs)
    [file] = indexed.index.directory.glob("v*/*.pos")
    before = file.stat()
    flip_a_byte(file)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def search():
        if file.exists():
            raise ValueError("Data corruption")
        return indexed.found("invoices")

    assert indexed.index.guarded(search) == {"billing.txt"}
    assert "damaged" in indexed.index.refresh().notices[0]


def test_an_older_index_is_rebuilt_and_what_lies_beside_it_is_kept(docs, monkeypatch):
    directory = Indexed(docs).index.directory
    (directory / "notes.json").write_text("mine")
    monkeypatch.setattr(formats, "VERSION", formats.VERSION + 1)
    report = Indexed(docs).report
    assert (report.added, len(list(directory.glob("v[0-9]*")))) == (3, 1)
    assert "another version" in report.notices[0]
    assert (directory / "notes.json").read_text() == "mine"


def test_the_cache_can_be_deleted_under_a_running_process(docs):
    indexed = Indexed(docs)
    shutil.rmtree(indexed.index.directory)
    assert indexed.index.refresh().files == 3
    assert indexed.found("invoices") == {"billing.txt"}


def test_after_ctrl_c_the_next_run_does_only_the_rest(docs, monkeypatch):
    def interrupt(job, done, total):
        if done == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(update, "CHECKPOINT_SECONDS", 0)
    indexed = Indexed(docs, refresh=False)
    with pytest.raises(KeyboardInterrupt):
        indexed.index.refresh(interrupt)
    report = indexed.index.refresh()
    assert (report.added, report.files) == (1, 3)


@contextmanager
def stalled_writer(docs):
    """Somebody else holds the lock, in the middle of indexing, until the yielded event is set."""
    started, resume = Event(), Event()

    def stall(job, done, total):
        started.set()
        resume.wait()

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(Indexed(docs, refresh=False).index.refresh, stall)
        try:
            assert started.wait(60)
            yield resume
        finally:
            resume.set()
        writing.result()


def test_a_question_goes_ahead_during_long_indexing_without_stale_text(docs, monkeypatch):
    monkeypatch.setattr(index, "PATIENCE_SECONDS", 0)
    Indexed(docs)
    (docs / "billing.txt").write_text("Nothing is sent.")
    with stalled_writer(docs):
        library = Library(folder.Folder([docs]), ranking="keyword")
        report = library.refresh()
        hits = library.search(["invoices", "vault"], 5)
    assert (report.pending, "is indexing" in report.notices[0]) == (1, True)
    assert {hit.passage.path for hit in hits} == {"security/keys.md"}


def test_with_nothing_to_search_yet_a_question_waits(docs, monkeypatch):
    monkeypatch.setattr(index, "PATIENCE_SECONDS", 0)
    with stalled_writer(docs) as resume:
        report = Indexed(docs, refresh=False).index.refresh(lambda *waiting: resume.set())
    assert (report.files, report.added, report.notices) == (3, 0, ())


def test_watch_yields_after_each_batch_of_changes(docs, write_docs):
    indexed, stop = Indexed(docs, refresh=False), Event()
    reports = watch(indexed.index, interval=0.01, stop=stop)
    assert next(reports).added == 3
    write_docs({"new.md": "Penguins.", "logo.png": ""})
    assert next(reports).added == 1
    assert indexed.found("penguins") == {"new.md"}
    (docs / "logo.png").unlink()
    assert next(reports).skipped == {}
    stop.set()
    assert list(reports) == []
