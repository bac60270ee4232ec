import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from citescout import Scout, UsageError
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.llm.rate_limit import shared_window
from citescout.llm.sizes import affordable
from tests.support.checks import QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Fault, Reply, by_role, cooperative

MODES = ["fanout", "direct", "rag", "files"]


@pytest.fixture
def long_docs(write_docs, docs):
    filler = "A key rotation is logged, and the log shows which old key was working. " * 12
    return write_docs({f"log-{n}.md": f"# Log {n}\n\n{filler}Entry {n}.\n" for n in range(12)})


def verbose(request):
    """Cooperates, and writes as much as it is allowed to."""
    reply = cooperative(request)
    return Reply(reply.text + " key" * 20_000) if reply.text else reply


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("limit", [0, 900, 2500, 6000, 12000])
def test_the_token_budget_is_never_exceeded(long_docs, provider, mode, limit):
    provider.script = verbose
    answer = Scout(long_docs, SONNET, mode=mode, effort="high").ask(QUESTION, max_tokens=limit)
    assert answer.usage.total_tokens == provider.billed() <= limit
    assert answer.status == "partial"
    assert answer.citations or mode == "files"


def test_a_tight_budget_is_kept_for_the_answer(long_docs, provider):
    answer = Scout(long_docs, SONNET, effort="high", max_tokens=1500).ask(QUESTION)
    assert [request.role for request in provider.requests()] == ["writer"]
    assert (answer.status, answer.extractive) == ("partial", False)
    assert all("the budget of 1,500 tokens" in warning for warning in answer.warnings)
    assert_true_citations(answer, long_docs)


@pytest.mark.parametrize("mode", MODES)
def test_a_modest_budget_is_enough_for_a_simple_question(docs, provider, mode):
    answer = Scout(docs, SONNET, mode=mode, effort="low", max_tokens=6000).ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])


def test_a_budget_that_is_not_reached_changes_nothing(docs, provider):
    limits = {"max_tokens": 20_000, "max_cost": 1, "deadline": 600, "tokens_per_minute": 10**6}
    answer = Scout(docs, SONNET, effort="high", **limits).ask(QUESTION)
    assert (answer.status, answer.warnings, len(provider.requests())) == ("answered", [], 5)


@pytest.mark.parametrize("limit", [0.001, 0.01, 0.03])
def test_the_cost_budget_is_never_exceeded(long_docs, provider, limit):
    provider.script = verbose
    answer = Scout(long_docs, SONNET, effort="high", max_cost=limit).ask(QUESTION)
    assert answer.usage.cost <= limit
    assert answer.status == "partial"
    assert answer.citations


def test_a_cost_budget_needs_a_price(docs, provider):
    with pytest.raises(UsageError, match="price of ollama:small is unknown"):
        Scout(docs, "ollama:small", max_cost=1).ask(QUESTION)


@pytest.mark.parametrize("way", ["ask", "aask"])
def test_a_deadline_ends_a_call_that_hangs(docs, provider, way):
    provider.script = lambda request: Reply("Too late.", delay=600)
    answer = ask_by(way, Scout(docs, SONNET), QUESTION, deadline=1)
    assert (answer.status, answer.extractive) == ("partial", True)
    assert (
        "The answer is made of quotations because the deadline of 1 s left no time."
        in answer.warnings
    )
    assert_true_citations(answer, docs)


@pytest.mark.slow
def test_searchers_that_hang_leave_time_for_the_answer(docs, provider):
    provider.script = by_role(searcher=Reply("NONE", delay=600))
    scout = Scout(docs, SONNET, effort="high")
    answer = scout.ask(QUESTION, deadline=8)
    assert (answer.status, answer.extractive) == ("partial", False)
    assert answer.usage.estimated, "the abandoned calls are counted, by estimate"


def test_a_slow_answer_may_use_all_of_the_deadline(docs, provider, monkeypatch):
    allowed = []

    def within(seconds, request):
        allowed.append(seconds)
        return request

    monkeypatch.setattr("citescout.middleware.model_guard.Within", within)
    Scout(docs, SONNET, effort="low", deadline=1000).ask(QUESTION)
    assert [round(seconds, -2) for seconds in allowed] == [600, 1000]


def test_a_call_that_missed_its_deadline_is_never_sent(docs, provider):
    window = shared_window(SONNET, 3001)
    booking, before = window.book(3001), set(threading.enumerate())
    answer = Scout(docs, SONNET, mode="rag", tokens_per_minute=3001).ask(QUESTION, deadline=1)
    window.settle(booking, 0)
    for thread in set(threading.enumerate()) - before:
        thread.join(5 if thread.daemon else 0)
    assert (answer.extractive, provider.requests()) == (True, [])


def test_ollama_is_never_sent_more_than_its_window(long_docs, provider):
    def reader(request):
        return Reply(calls=[("read_file", {"path": f"log-{len(request.results)}.md"})])

    provider.script = by_role(files=reader)
    answer = Scout(long_docs, "ollama:small", mode="files", context_window=2500).ask(QUESTION)
    assert max(exchange.usage["input"] for exchange in provider.exchanges) < 2500
    assert (answer.status, answer.extractive) == ("partial", False)
    assert "context window of ollama:small was full" in answer.warnings[0]


@pytest.mark.parametrize("mode", ["rag", "files"])
def test_nothing_is_spent_on_a_path_that_matches_nothing(docs, provider, mode):
    with pytest.raises(UsageError, match="No document matches nope"):
        Scout(docs, SONNET, mode=mode).ask(QUESTION, paths=["nope"])
    assert provider.requests() == []


def test_a_small_window_gets_less_evidence(long_docs, provider):
    scout = Scout(long_docs, SONNET, mode="rag")
    sizes = [
        sum(len(p.text) for p in scout.ask(QUESTION, context_window=w).evidence)
        for w in (2000, 200_000)
    ]
    assert sizes[0] <= 2000 < sizes[1] <= 8000


def test_names_in_camel_case_count_by_their_parts():
    def fitting(word):
        return len(
            affordable([Excerpt.alone(Passage("a.md", 1, 1, "", f"{word} " * 50))] * 20, 1000)
        )

    assert fitting("GetIdByArn") <= fitting("identified") * 0.7


def test_low_effort_reads_less(write_docs, provider):
    pages = {f"{n}.md": f"Key {n}: " + f"{n}.0.1, " * 15 for n in range(10, 70)}
    docs = write_docs(pages | {"spare.md": "The spare key is in the safe."})
    scouts = (Scout(docs, SONNET, effort=effort) for effort in ("low", "medium"))
    low, medium = (scout.ask("spare key").evidence for scout in scouts)
    assert 0 < len(low) < len(medium)


@pytest.mark.parametrize("mode", ["fanout", "rag"])
def test_a_model_reads_less_of_text_that_is_dense_in_tokens(write_docs, provider, mode):
    docs = write_docs({f"{n}.md": f"Key {n}: " + f"{n}\\.0\\.1, " * 100 for n in range(10, 22)})
    read, quoted = (Scout(docs, model, mode=mode).ask("key").evidence for model in (SONNET, "none"))
    assert 0 < len(read) < len(quoted) / 2


def test_ollama_is_told_the_window_that_is_planned_for(docs, provider):
    Scout(docs, "ollama:small", context_window=8000).ask(QUESTION)
    assert {request.body["options"]["num_ctx"] for request in provider.requests()} == {8000}


@pytest.mark.parametrize("limited", [True, False])
@pytest.mark.slow
def test_concurrent_questions_stay_under_the_providers_rate(
    long_docs, provider, monkeypatch, limited
):
    minute, limit = (1.0 if limited else 60), 30_000
    monkeypatch.setattr("citescout.llm.rate_limit.MINUTE", minute)

    def tiered(request):
        recent = [e for e in provider.exchanges if e.arrived > time.monotonic() - minute]
        used = sum(e.usage.get("input", 0) + e.usage.get("output", 0) for e in recent)
        return (
            Fault(429)
            if used + sum(map(provider.count, request.parts)) > limit
            else cooperative(request)
        )

    provider.script = tiered
    scout = Scout(long_docs, SONNET, effort="high", tokens_per_minute=limit if limited else None)
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(scout.ask, [QUESTION] * 16))
    refused = [exchange for exchange in provider.exchanges if exchange.status == 429]
    assert bool(refused) != limited
    if limited:
        assert provider.billed() > limit
        assert {answer.status for answer in answers} == {"answered"}
