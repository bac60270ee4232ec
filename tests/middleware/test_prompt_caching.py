import json
import time

import pytest

from citescout import Scout
from tests.support.checks import QUESTION, SONNET, ask_by
from tests.support.script import Reply, by_role


@pytest.fixture(autouse=True)
def caches_any_length(provider):
    provider.min_cached = 0


def cached(provider):
    """The tokens that each call read from the cache, and those that it wrote."""
    return [(e.usage["cache_read"], e.usage["cache_write"]) for e in provider.exchanges]


@pytest.mark.parametrize("mode", ["fanout", "direct", "files"])
@pytest.mark.parametrize("way", ["ask", "astream"])
def test_what_a_question_writes_it_reads_again(docs, provider, mode, way):
    ask_by(way, Scout(docs, SONNET, effort="low"), QUESTION, mode)
    first, *later = cached(provider)
    prefix = provider.exchanges[0].usage["input"]
    assert first == (0, prefix)
    assert set(later) == {(prefix, 0)}


def test_a_call_that_nothing_follows_is_not_marked(docs, provider):
    scout = Scout(docs, SONNET, effort="high")
    scout.ask(QUESTION, "rag")
    scout.ask(QUESTION)
    for role in ("writer", "searcher"):
        assert {"cache_control" in json.dumps(r.body) for r in provider.requests(role)} == {False}


@pytest.mark.parametrize("mode", ["fanout", "rag"])
def test_each_question_of_a_thread_reads_what_the_last_one_wrote(docs, provider, mode):
    scout = Scout(docs, SONNET, mode=mode, effort="low")
    for _ in range(3):
        scout.ask(QUESTION, thread="t")
    reads, writes = zip(*cached(provider), strict=True)
    assert reads[-1] == sum(writes[:-1]) > 0


def test_a_thread_too_slow_for_the_cache_is_not_marked(docs, provider, monkeypatch):
    scout, now = Scout(docs, SONNET, mode="rag"), time.time
    scout.ask(QUESTION, thread="t")
    monkeypatch.setattr(time, "time", lambda: now() + 400)
    scout.ask(QUESTION, thread="t")
    assert cached(provider) == [(0, 0), (0, 0)]


def test_a_long_tool_loop_caches_its_results(docs, provider):
    reading = Reply(calls=[("read_file", {"path": "security/keys.md"})])
    provider.script = by_role(files=[reading] * 6)
    Scout(docs, SONNET, mode="files").ask(QUESTION)
    *_, before, last = provider.exchanges
    assert last.usage["cache_read"] == before.usage["input"]
