"""Provider faults, through the real clients."""

import asyncio
import threading

import pytest
from langchain_anthropic import ChatAnthropic

from citescout import CitescoutError, Draft, Scout
from citescout.llm.steps import Pause
from tests.support.checks import MODELS, QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Fault, Reply, by_role, cooperative, tasks

OVERFLOW = Fault(400, "prompt is too long: 9000 tokens > 8000 maximum")
MODES = ["fanout", "direct", "rag", "files"]


def assert_fell_back(answer, docs, because):
    assert (answer.status, answer.extractive) == ("partial", True)
    assert any(because in warning for warning in answer.warnings), answer.warnings
    assert "24 hours" in answer.text
    assert_true_citations(answer, docs)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize(
    "fault", [Fault(429), Fault(500), Fault(529), Reply("")], ids=["429", "500", "529", "empty"]
)
def test_a_passing_fault_is_retried(docs, provider, model, fault):
    provider.script = by_role(writer=[fault, fault])
    answer = Scout(docs, model, mode="rag").ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert answer.usage.nodes[0].calls == len(provider.requests()) == 3
    assert answer.usage.total_tokens == provider.billed()


def test_retry_after_is_obeyed(docs, provider, monkeypatch):
    waits = []
    monkeypatch.setattr("citescout.llm.retry.Pause", lambda s: waits.append(s) or Pause(0))
    provider.script = by_role(writer=[Fault(429, headers={"retry-after": "17"})])
    assert Scout(docs, SONNET, mode="rag").ask(QUESTION).status == "answered"
    assert waits == [17]


def test_a_retry_after_of_an_hour_is_not_waited_for(docs, provider):
    provider.script = lambda request: Fault(429, "Quota used up", {"retry-after": "3600"})
    assert_fell_back(Scout(docs, SONNET).ask(QUESTION), docs, "HTTP 429: Quota used up")
    assert len(provider.requests()) == 1


@pytest.mark.parametrize("mode", ["fanout", "direct", "rag"])
@pytest.mark.parametrize("way", ["ask", "astream"])
def test_a_provider_that_is_down_costs_three_tries_and_no_evidence(docs, provider, mode, way):
    provider.script = lambda request: Fault(529, "Overloaded")
    answer = ask_by(way, Scout(docs, SONNET, mode=mode, effort="high"), QUESTION)
    assert_fell_back(answer, docs, "HTTP 529: Overloaded")
    assert len(provider.requests()) == 3
    assert answer.usage.total_tokens == 0


def test_files_mode_with_no_provider_does_not_claim_the_docs_are_silent(docs, provider):
    provider.script = lambda request: Fault(500)
    answer = Scout(docs, SONNET, mode="files").ask(QUESTION)
    assert (answer.status, answer.citations) == ("partial", [])
    assert "HTTP 500" in answer.warnings[0]


def test_an_outage_ends_with_the_question(docs, provider):
    provider.script = by_role(coordinator=[Fault(500)] * 3)
    scout = Scout(docs, SONNET)
    assert scout.ask(QUESTION, thread="t").extractive
    after = scout.ask(QUESTION, thread="t")
    assert (after.extractive, after.warnings) == (False, [])


def test_retries_are_not_stacked_on_a_clients_own(docs, provider):
    provider.script = lambda request: Fault(500, headers={"retry-after": "0.001"})
    model = ChatAnthropic(model="claude-sonnet-5-5", max_retries=1, max_tokens=500)
    assert_fell_back(Scout(docs, model).ask(QUESTION), docs, "HTTP 500")
    assert len(provider.requests()) == 2


@pytest.mark.parametrize("model", MODELS)
def test_a_silent_provider_times_out(docs, provider, model):
    provider.script = lambda request: Reply("Too late.", delay=600)
    answer = Scout(docs, model, mode="rag", timeout=0.2).ask(QUESTION)
    assert_fell_back(answer, docs, "Timeout")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("way", ["ask", "stream", "astream"])
def test_a_reply_cut_midway_is_never_taken_for_whole(docs, provider, model, way):
    provider.script = by_role(writer=[Reply("The old key keeps working for " * 9, cut=True)])
    answer = ask_by(way, Scout(docs, model, mode="rag"), QUESTION)
    assert (answer.status, answer.usage.nodes[0].calls) == ("answered", 2)
    assert answer.text.count("keeps working") == 1
    if way != "ask":  # the cut reply's own count never arrived, so ours stands in
        assert answer.usage.estimated
        assert answer.usage.total_tokens >= provider.billed() * 0.95


def test_a_retried_draft_starts_afresh(docs, provider):
    provider.script = by_role(writer=[Reply("Half an answer that " * 9, cut=True)])
    events = list(Scout(docs, SONNET, mode="rag").stream(QUESTION))
    drafts = [event.text for event in events if isinstance(event, Draft)]
    assert drafts[0] == "Half"
    assert drafts[-1] == events[-1].text


@pytest.mark.parametrize("model", MODELS)
def test_an_overflow_is_answered_from_less_evidence(docs, provider, model):
    provider.script = by_role(coordinator=[None, OVERFLOW], writer=[OVERFLOW])
    answer = Scout(docs, model, effort="low").ask(QUESTION)
    assert (answer.status, answer.extractive) == ("partial", False)
    assert any("context window" in warning for warning in answer.warnings)
    first, second = (
        len(request.question + request.turn[0][1]) for request in provider.requests("writer")
    )
    assert second < first
    assert_true_citations(answer, docs)


def test_an_overflow_that_never_ends_falls_back(docs, provider):
    provider.script = lambda request: OVERFLOW
    assert_fell_back(Scout(docs, SONNET).ask(QUESTION), docs, "context window")


@pytest.mark.parametrize("model", MODELS[:2])
def test_a_refusal_is_named_and_not_retried(docs, provider, model):
    provider.script = lambda request: Reply("I can't help.", stop="refusal")
    answer = Scout(docs, model, mode="rag").ask(QUESTION)
    assert_fell_back(answer, docs, "refused")
    assert len(provider.requests()) == 1
    assert answer.usage.total_tokens == provider.billed() > 0


def test_empty_replies_fall_back(docs, provider):
    provider.script = lambda request: Reply("")
    assert_fell_back(Scout(docs, SONNET, effort="low").ask(QUESTION), docs, "empty reply")


@pytest.mark.parametrize("model", MODELS)
def test_an_answer_cut_at_the_output_limit_is_kept_as_partial(docs, provider, model):
    cut = Reply("The old key keeps working for 24 hours [1]. Then", stop="max_tokens")
    provider.script = by_role(writer=cut)
    answer = Scout(docs, model, mode="rag").ask(QUESTION)
    assert (answer.status, answer.extractive) == ("partial", False)
    assert answer.warnings == ["The answer was cut short at the model's output limit."]


BROKEN_CALLS = [
    ("teleport", {"to": "x"}),
    ("search_docs", {"queries": 7}),
    ("search_docs", "{oops"),
]


@pytest.mark.parametrize("call", BROKEN_CALLS)
@pytest.mark.parametrize("model", MODELS[:2])
def test_a_broken_call_is_corrected_off_the_record(docs, provider, model, call):
    def corrected(request):
        assert "could not be run" in request.messages[-1][1]
        return Reply(calls=[("search_docs", {"queries": [QUESTION]})])

    provider.script = by_role(direct=[Reply(calls=[call]), corrected])
    graph = Scout(docs, model).graph("direct")
    *_, (_, state) = graph.stream({"messages": [QUESTION]}, stream_mode=["messages", "values"])
    assert (state["answer"]["status"], state["answer"]["warnings"]) == ("answered", [])
    assert [message.type for message in state["messages"]] == ["human", *["ai", "tool"] * 2, "ai"]
    assert "could not be run" not in str(state["messages"])
    assert state["usage"]["total_tokens"] == provider.billed()


@pytest.mark.parametrize("call", [*BROKEN_CALLS, ("task", {"query": "keys"}), ("task", "{oops")])
@pytest.mark.parametrize("mode", ["fanout", "direct"])
def test_a_model_that_never_calls_properly_still_gets_its_evidence(docs, provider, mode, call):
    provider.script = lambda request: Reply(calls=[call]) if request.tools else cooperative(request)
    answer = Scout(docs, MODELS[1], mode=mode, effort="high").ask(QUESTION)
    assert not answer.extractive
    assert_true_citations(answer, docs)


@pytest.mark.parametrize("mode", MODES)
def test_a_model_that_searches_for_ever_is_stopped(docs, provider, mode):
    def restless(request):
        topic = ["vault", "backups", "invoices", "plans", "rotation"][len(provider.exchanges) % 5]
        if request.role == "coordinator":
            return tasks(topic)
        return Reply(calls=[("grep" if mode == "files" else "grep_docs", {"text": "rotation"})])

    provider.script = restless
    answer = Scout(docs, SONNET, mode=mode, effort="high").ask(QUESTION)
    assert_fell_back(answer, docs, "kept searching")
    assert len(provider.requests()) < 40
    assert answer.usage.total_tokens == provider.billed()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("model", MODELS[:2])
def test_a_wrong_key_fails_at_once(docs, provider, monkeypatch, mode, model):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    monkeypatch.setenv("OPENAI_API_KEY", "wrong")
    with pytest.raises(CitescoutError, match=r"rejected the key \(HTTP 401: invalid x-api-key\)"):
        Scout(docs, model, mode=mode).ask(QUESTION)
    assert len(provider.requests()) == 1


@pytest.mark.parametrize("model", ["anthropic:missing", "openai:missing", "ollama:missing"])
def test_a_wrong_model_name_is_not_hidden_even_for_searchers(docs, provider, model):
    with pytest.raises(CitescoutError, match=f"has no model {model}"):
        Scout(docs, SONNET, searcher_model=model, effort="high").ask(QUESTION)


def test_a_thread_survives_a_question_cancelled_among_the_searchers(docs, provider):
    reached = threading.Event()
    provider.script = by_role(searcher=lambda request: reached.set() or Reply("NONE", delay=600))
    scout = Scout(docs, SONNET, effort="high")

    async def cancel_midway():
        asking = asyncio.create_task(scout.aask("When are backups run?", thread="t"))
        await asyncio.to_thread(reached.wait, 30)
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking

    asyncio.run(cancel_midway())
    planning = provider.billed(role="coordinator")
    provider.script = cooperative
    answer = scout.ask(QUESTION, thread="t")
    assert answer.status == "answered"
    assert answer.usage.thread.total_tokens == answer.usage.total_tokens + planning
    assert_true_citations(answer, docs)
