"""LangChain's `ModelFallbackMiddleware`, unchanged, through the real clients."""

import pytest
from langchain.agents.middleware import ModelFallbackMiddleware

from citescout import Scout
from citescout.llm.rate_limit import shared_window
from tests.support.checks import QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Fault, cooperative

GPT = "openai:gpt-5.6"
LOCAL = "ollama:small"


def falling_back(docs, first, second, **settings):
    settings = {"effort": "low"} | settings
    return Scout(docs, first, middleware=[ModelFallbackMiddleware(second)], **settings)


def asked(provider):
    return [request.body["model"] for request in provider.requests()]


def name_of(model):
    return model.partition(":")[2]


def down(model):
    def script(request):
        is_down = request.body["model"] == name_of(model)
        return Fault(529, "Overloaded") if is_down else cooperative(request)

    return script


@pytest.mark.parametrize(("mode", "way"), [("fanout", "ask"), ("direct", "astream")])
def test_one_models_outage_does_not_block_another(docs, provider, mode, way):
    provider.script = down(SONNET)
    prices = {SONNET: [100, 100], GPT: [1, 1]}
    answer = ask_by(way, falling_back(docs, SONNET, GPT, prices=prices), QUESTION, mode)
    assert (answer.status, answer.extractive) == ("answered", False)
    assert answer.warnings == [
        f"The model {GPT} stood in because {SONNET} failed (HTTP 529: Overloaded)."
    ]
    assert asked(provider).count(name_of(SONNET)) == 3, "it is not waited for at each step"
    assert answer.usage.cost == pytest.approx(provider.billed() / 1e6)
    assert_true_citations(answer, docs)


@pytest.mark.parametrize(
    ("first", "second"),
    [(SONNET, GPT), (SONNET, "openai:gpt-4.1"), (SONNET, LOCAL), (GPT, SONNET), (LOCAL, SONNET)],
)
def test_a_fallback_carries_on_from_another_providers_reply(docs, provider, first, second):
    provider.script = lambda request: (down(first) if request.results else cooperative)(request)
    answer = falling_back(docs, first, second).ask(QUESTION)
    assert (answer.status, answer.extractive) == ("answered", False)
    assert asked(provider) == [name_of(first)] * 4 + [name_of(second)]


def test_a_failure_that_a_fallback_made_good_is_no_failure(docs, provider):
    provider.script = down(SONNET)
    state = falling_back(docs, SONNET, GPT).graph("rag").invoke({"messages": [QUESTION]})
    assert state["failures"] == {}


def test_quotations_answer_when_every_model_is_down(docs, provider):
    provider.script = lambda request: Fault(500)
    answer = falling_back(docs, SONNET, LOCAL).ask(QUESTION)
    assert (answer.status, answer.extractive) == ("partial", True)
    assert asked(provider) == [name_of(SONNET)] * 3 + ["small"] * 3


def test_a_fallback_does_not_hide_a_wrong_key(docs, provider, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
    answer = falling_back(docs, SONNET, GPT).ask(QUESTION)
    (warning,) = answer.warnings
    assert warning.startswith(f"The provider of {SONNET} rejected the key")
    assert (answer.status, asked(provider).count(name_of(SONNET))) == ("answered", 1)


def test_ollama_as_a_fallback_is_told_its_window(docs, provider):
    provider.script = down(SONNET)
    falling_back(docs, SONNET, LOCAL).ask(QUESTION)
    assert provider.requests()[-1].body["options"]["num_ctx"] == 8192


@pytest.mark.parametrize("second", [LOCAL, GPT])
def test_the_cost_budget_holds_at_the_fallbacks_price(docs, provider, second):
    provider.script = down(SONNET)
    scout = falling_back(docs, SONNET, second, max_cost=0.1, prices={GPT: [1000, 1000]})
    answer = scout.ask(QUESTION)
    assert (answer.extractive, set(asked(provider))) == (True, {name_of(SONNET)})
    assert ("price of ollama:small" if second == LOCAL else "budget of $0.1") in answer.warnings[-1]


def test_a_fallback_has_a_rate_limit_of_its_own(docs, provider):
    provider.script = down(SONNET)
    falling_back(docs, SONNET, GPT, tokens_per_minute=90_001).ask(QUESTION)
    window, left = shared_window(GPT, 90_001), 90_001 - provider.billed()
    assert window.book(left + 1) is None
    assert window.book(left)
