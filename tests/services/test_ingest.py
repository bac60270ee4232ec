"""Ingesting into OpenSearch through restarts, refusals and other writers."""

import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from citescout import Scout
from citescout.core.errors import ServiceError, UsageError
from citescout.documents.folder import Folder
from citescout.documents.formats import read_document
from citescout.documents.structure.splitting import split
from citescout.stores.opensearch import connection, ingest, state

pytestmark = pytest.mark.services


def pages(count, word="walrus"):
    text = "# One\n\nThe {word} {n}.\n\n# Two\n\nMore about {word} {n}.\n"
    return {f"{n:03}.md": text.format(word=word, n=n) for n in range(count)}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(ingest, "BATCH", 30)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(connection, "WRITER_PATIENCE", 0.2)
    monkeypatch.setattr(connection, "READER_PATIENCE", 0.2)
    monkeypatch.setattr(state, "LEASE_SECONDS", 0.5)


@pytest.fixture
def unrenewed(monkeypatch):
    """A writer sends nothing between its own steps."""
    monkeypatch.setattr(state.Lease, "renew_until", lambda lease, done: None)


@pytest.fixture
def assert_exact(opensearch, index_name, write_docs):
    """The cluster holds each passage of the folder once, and no other, asked behind our back."""

    def check(report, without=()):
        folder = Folder([write_docs({})])
        paths = folder.walk().files.keys() - set(without)
        wanted = [p for path in paths for p in split(read_document(path, folder.read(path)))]
        reply = opensearch.request("POST", f"{index_name}-passages/_search", {"size": 10_000})
        held = [(h["_source"]["path"], h["_source"]["text"]) for h in reply.json()["hits"]["hits"]]
        assert Counter(held) == Counter((passage.path, passage.text) for passage in wanted)
        assert (report.files, report.notices) == (len(paths), ())  # so no repair covered it up

    return check


def test_a_restart_mid_ingest_loses_and_duplicates_nothing(
    opensearch, index_name, write_docs, assert_exact
):
    scout = Scout(write_docs(pages(40)), index_url=f"{opensearch.url}/{index_name}?shards=3")
    scout.index()
    write_docs(pages(120, "penguin"))
    restarts = []

    def crash(job, done, total):
        if done == 25:  # among the files that are replaced, with batches before and after
            opensearch.stop()
            restarts.append(pool.submit(opensearch.start))

    with ThreadPoolExecutor() as pool:
        report = scout.index(progress=crash)
    assert [restart.result() for restart in restarts] == [None]
    assert (report.added, report.changed) == (80, 40)
    assert_exact(report)


@pytest.mark.parametrize("last_bulk", [1, 2, 3], ids=["passages", "records", "deletions"])
def test_an_ingest_cut_off_after_any_step_is_taken_up(
    gateway, gateway_url, write_docs, assert_exact, impatient, last_bulk
):
    docs = write_docs(pages(20))
    Scout(docs, index_url=gateway_url).index()
    write_docs(pages(20, "penguin") | {"000a.md": "A passing penguin."})
    bulks = []

    def fail(method, path, body):
        if len(bulks) == last_bulk:
            return 503, {"error": "gone"}
        bulks.extend([path] * ("/_bulk" in path and "-words/" not in path))
        return None

    gateway.intercept = fail
    with pytest.raises(ServiceError, match="is unavailable"):
        Scout(docs, index_url=gateway_url).index()
    gateway.intercept = lambda *request: None

    replica = Scout(model="none", index_url=gateway_url)
    found = replica.search("walrus penguin", k=100)
    assert len([passage for passage in found if passage.path != "000a.md"]) == 40
    assert all(map(replica._backend.library.reader.holds, found))
    assert any("was cut off" in warning for warning in replica.ask("walrus").warnings)

    (docs / "000a.md").unlink()
    write_docs({"001.md": "An otter, in a third edition."})
    assert_exact(Scout(docs, index_url=gateway_url).index())


@pytest.mark.parametrize("refreshed", ["", "files", "passages", "*"])
def test_a_replica_finds_and_reads_one_whole_edition_at_every_step(
    opensearch, index_name, gateway, gateway_url, write_docs, unrenewed, refreshed
):
    """A cluster may let searches see the writes to any of its indexes sooner than it is asked."""
    writer = Scout(write_docs(pages(1)), index_url=gateway_url)
    writer.index()
    write_docs(pages(1, "penguin"))
    seen = []

    def look(*request):
        if refreshed:
            opensearch.request("POST", f"{index_name}-{refreshed}/_refresh").raise_for_status()
        replica = Scout(index_url=f"{opensearch.url}/{index_name}", ranking="keyword")
        found = replica.search("walrus penguin")
        seen.append((sorted(p.text for p in found), replica.read("000.md").text))

    gateway.intercept = look
    writer.index()
    assert {text.count("penguin") for _, text in seen} == {0, 2}
    assert all("\n\n".join(found) == text for found, text in seen)


def test_text_replaced_while_it_is_read_is_not_kept_as_the_old(
    index_name, opensearch, gateway, gateway_url, write_docs
):
    writer = Scout(write_docs({"a.md": "A walrus."}), index_url=f"{opensearch.url}/{index_name}")
    writer.index()

    def change_to(text):
        write_docs({"a.md": text})
        writer.index()

    def overtake(method, path, body):
        if b'"document"' in body:
            change_to("A penguin.")

    gateway.intercept = overtake
    replica = Scout(model="none", index_url=gateway_url)
    assert replica.read("a.md").text == "A penguin."
    gateway.intercept = lambda *request: None
    change_to("A walrus.")
    assert replica.read("a.md").text == "A walrus."


def test_a_file_replaced_during_a_search_is_still_found(
    index_name, opensearch, gateway, gateway_url, write_docs
):
    writer = Scout(write_docs({"a.md": "A walrus."}), index_url=f"{opensearch.url}/{index_name}")
    writer.index()
    write_docs({"a.md": "A young walrus."})

    def overtake(method, path, body):
        if b"docvalue_fields" in body:
            writer.index()

    gateway.intercept = overtake
    found = Scout(index_url=gateway_url, ranking="keyword").search("walrus")
    assert [passage.text for passage in found] == ["A young walrus."]


def test_what_was_written_is_not_written_again(index_url, write_docs, assert_exact):
    def interrupt(job, done, total):
        if done == 25:
            raise KeyboardInterrupt

    scout = Scout(write_docs(pages(40)), index_url=index_url)
    with pytest.raises(KeyboardInterrupt):
        scout.index(progress=interrupt)
    report = scout.index()
    assert report.added == 20
    assert_exact(report)


def test_busy_items_are_sent_again_and_bad_ones_cost_only_their_file(
    gateway, gateway_url, write_docs, assert_exact
):
    tries = Counter()

    def status_of(document):
        tries[key := json.dumps(document)] += 1
        is_bad_passage = "More about walrus 3." in document.get("text", "")
        if is_bad_passage or (document["path"] == "005.md" and document.get("document")):
            return 400
        return 429 if document["path"] < "002" and tries[key] < 3 else None

    gateway.failing_items(status_of)
    scout = Scout(write_docs(pages(8)), index_url=gateway_url)
    report = scout.index()
    reason = "OpenSearch: staged_exception: not this one"
    assert report.skipped == {"003.md": reason, "005.md": reason}
    assert_exact(report, without=report.skipped)
    gateway.intercept = lambda *request: None
    assert_exact(scout.index())


def test_a_request_that_is_too_large_is_halved(gateway, gateway_url, write_docs, assert_exact):
    gateway.intercept = lambda method, path, body: (413, {}) if len(body) > 2000 else None
    assert_exact(Scout(write_docs(pages(8)), index_url=gateway_url).index())


def test_a_second_writer_waits_for_the_first(index_url, docs, assert_exact):
    waiting, jobs = Event(), []

    def start_another(job, done, total):
        if not jobs:
            second = Scout(docs, index_url=index_url)
            jobs.append(pool.submit(second.index, progress=lambda *step: waiting.set()))
            assert waiting.wait(60)
            assert not jobs[0].done()

    with ThreadPoolExecutor() as pool:
        first = Scout(docs, index_url=index_url).index(progress=start_another)
    assert (first.added, jobs[0].result().added) == (3, 0)
    assert_exact(jobs[0].result())


def test_a_writer_that_was_taken_for_dead_stops(index_url, docs, impatient, unrenewed):
    def stall(job, done, total):
        if done == 1:
            Scout(docs, index_url=index_url).index()

    with pytest.raises(ServiceError, match="Another writer has taken over"):
        Scout(docs, index_url=index_url).index(progress=stall)


def test_lost_and_stray_passages_are_mended(opensearch, index_name, index_url, docs, assert_exact):
    scout = Scout(docs, index_url=index_url)
    scout.index()
    opensearch.request("DELETE", f"{index_name}-passages").raise_for_status()
    assert "damaged" in scout.index().notices[0]
    stray = {"path": "a.md", "text": "Stray.", "edition": "e", "number": 0}
    opensearch.request("PUT", f"{index_name}-passages/_doc/e-0", stray).raise_for_status()
    assert "damaged" in scout.index().notices[0]
    assert_exact(scout.index())


def test_the_wrong_folder_does_not_empty_the_index(index_url, docs, tmp_path, assert_exact):
    Scout(docs, index_url=index_url).index()
    (other := tmp_path / "other").mkdir()
    with pytest.raises(UsageError, match="no readable documents"):
        Scout(other, index_url=index_url).index()
    (other / "a.md").write_text("Something else.")
    with pytest.raises(UsageError, match="holds other documents"):
        Scout(other, index_url=index_url).index()
    assert_exact(Scout(index_url=index_url)._backend.library.refresh())


def test_another_layout_is_refused(opensearch, index_name, index_url, docs):
    Scout(docs, index_url=index_url).index()
    change = {"doc": {"state": {"layout": 99, "novelty": 1}}}
    opensearch.request("POST", f"{index_name}-files/_update/state", change).raise_for_status()
    for use in (
        Scout(docs, index_url=index_url).index,
        lambda: Scout(index_url=index_url).search("a"),
    ):
        with pytest.raises(ServiceError, match="has layout 99"):
            use()


def test_a_secret_is_in_the_cluster_only_while_it_is_allowed(opensearch, index_name, write_docs):
    docs = write_docs(pages(2) | {"app.yaml": "password: narwhal-k9\n"})
    url = f"{opensearch.url}/{index_name}"
    for allowed in ([], ["app.yaml"], []):
        report = Scout(docs, index_url=url, allow_secrets=allowed).index()
        assert [found.path for found in Scout(index_url=url).search("narwhal")] == allowed
        assert ("app.yaml" in report.skipped) == (not allowed)
