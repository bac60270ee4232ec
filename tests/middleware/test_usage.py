import pytest
from langchain.agents.middleware import wrap_model_call

from citescout import Scout, UsageError
from tests.support.checks import QUESTION, SONNET, WAYS, ask_by, assert_true_citations
from tests.support.script import Fault, Reply, by_role


def total(usage, kind):
    return sum(getattr(node, f"{kind}_tokens") for node in usage.nodes)


@pytest.mark.parametrize("way", WAYS)
def test_cache_markers_are_sent_and_cached_tokens_are_counted(docs, provider, way):
    provider.min_cached = 0
    usage = ask_by(way, Scout(docs, SONNET, effort="high"), QUESTION).usage
    for request in provider.requests("coordinator"):
        assert "cache_control" in request.body["messages"][0]["content"][-1]
        assert "cache_control" in request.body["system"][-1]
        assert "cache_control" in request.body["tools"][-1]
    for kind in ("input", "output", "cache_read", "cache_write"):
        assert total(usage, kind) == provider.billed(kind) > 0


def test_cost_follows_the_published_prices(docs, provider):
    provider.min_cached = 10**6
    usage = Scout(docs, SONNET).ask(QUESTION).usage
    dollars = (provider.billed("input") * 2 + provider.billed("output") * 10) / 1e6
    assert usage.cost == pytest.approx(dollars)


def test_an_unknown_price_is_unknown_until_it_is_set(docs, provider):
    provider.min_cached = 0
    model = "anthropic:claude-unheard-of"
    assert Scout(docs, model).ask(QUESTION).usage.cost is None
    usage = Scout(docs, model, prices={model: [3, 5, 1, 4]}).ask(QUESTION).usage
    read, written = total(usage, "cache_read"), total(usage, "cache_write")
    plain = total(usage, "input") - read - written
    assert usage.cost == pytest.approx(
        (3 * plain + 5 * total(usage, "output") + read + 4 * written) / 1e6
    )


def test_a_failed_searchers_tokens_count(docs, provider):
    def searcher(request):
        if "overview" not in request.question:
            return None
        return Fault(500) if request.results else Reply(calls=[("grep_docs", {"text": "key"})])

    provider.script = by_role(searcher=searcher)
    answer = Scout(docs, SONNET, effort="high").ask(QUESTION)
    failed = next(node for node in answer.usage.nodes if node.name == "searcher 2")
    assert failed.calls == 4
    assert failed.input_tokens > 0
    assert answer.usage.total_tokens == provider.billed()
    assert [warning[:24] for warning in answer.warnings] == ["Searcher 2 stopped early"]
    assert not answer.extractive
    assert_true_citations(answer, docs)


def test_usage_is_in_the_graph_state(docs, model):
    state = Scout(docs, model).graph().invoke({"messages": [("user", QUESTION)]})
    assert state["usage"]["total_tokens"] == model.billed()
    assert "[1] security/keys.md:7-8" in state["messages"][-1].text


def test_a_model_that_the_users_middleware_calls_is_counted(docs, model):
    @wrap_model_call
    def second_opinion(request, handler):
        request.model.invoke(request.messages)
        return handler(request)

    usage = Scout(docs, model, middleware=[second_opinion]).ask(QUESTION, "rag").usage
    assert (usage.nodes[0].calls, usage.total_tokens) == (2, model.billed())


def test_a_request_that_has_lost_its_meter_is_not_sent(docs, model):
    @wrap_model_call
    def forgetful(request, handler):
        return handler(request.override(state={"messages": request.messages}))

    with pytest.raises(UsageError, match="replaced the state of a model request"):
        Scout(docs, model, middleware=[forgetful]).ask(QUESTION, "rag")
    assert model.requests() == []
