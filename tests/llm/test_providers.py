"""What each provider asks of its callers, through its real client."""

import pytest
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI

from citescout import CitescoutError, Scout
from citescout.config.hosted import DEFAULT_MODEL
from citescout.config.settings import Settings
from citescout.llm.models import choose_model
from citescout.llm.pricing import Prices
from citescout.llm.sizes import limited
from citescout.llm.steps import Pause
from tests.support.checks import QUESTION, SONNET, ask_by, assert_true_citations
from tests.support.script import Fault, Reply, by_role, cooperative, tasks

GPT = "openai:gpt-5.6"
OTHERS = {
    "google_genai:gemini-3-flash-preview": "langchain_google_genai",
    "mistralai:mistral-large-latest": "langchain_mistralai",
    "bedrock_converse:us.amazon.nova-pro-v1:0": "langchain_aws",
    "bedrock:us.amazon.nova-pro-v1:0": "langchain_aws",
}


@pytest.fixture(params=OTHERS)
def other(request):
    pytest.importorskip(OTHERS[request.param])
    return request.param


@pytest.mark.parametrize("model", [SONNET, GPT])
@pytest.mark.parametrize("way", ["ask", "astream"])
def test_a_reply_goes_back_as_it_came_though_code_changed_its_calls(docs, provider, model, way):
    provider.script = by_role(coordinator=[tasks("old key", "old key", "revoking keys")])
    answer = ask_by(way, Scout(docs, model, effort="low"), QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert len(provider.requests("coordinator")[-1].results) == 3


@pytest.mark.parametrize("model", [GPT, "openai:gpt-6-sol"])
@pytest.mark.parametrize("mode", ["direct", "files"])
def test_a_reasoning_gpt_calls_tools_through_the_responses_api(docs, provider, model, mode):
    answer = Scout(docs, model, mode=mode).ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert answer.usage.total_tokens == provider.billed()
    assert all("input" in request.body for request in provider.requests())
    assert {request.body["store"] for request in provider.requests()} == {False}
    assert any(item.get("encrypted_content") for item in provider.requests()[-1].body["input"])


@pytest.mark.parametrize("choice", [{"store": True}, {"use_previous_response_id": True}])
def test_a_wish_to_have_responses_stored_stands(provider, choice):
    chat = choose_model(ChatOpenAI(model="gpt-5.6", **choice), Settings()).chat
    assert (chat.store, chat.include) == (choice.get("store"), None)


@pytest.mark.parametrize(("name", "key"), [("gpt-5.6", "input"), ("gpt-5.5", "messages")])
def test_a_ready_made_gpt_gets_the_api_that_it_needs(docs, provider, name, key):
    assert Scout(docs, ChatOpenAI(model=name), effort="low").ask(QUESTION).warnings == []
    assert key in provider.requests()[0].body


@pytest.mark.parametrize("way", ["ask", "stream"])
def test_an_incomplete_response_is_not_taken_for_whole(docs, provider, way):
    cut = Reply("The old key keeps working for 24 hours [1]. Then", stop="max_tokens")
    provider.script = by_role(writer=[cut, Reply("", stop="refusal")])
    scout = Scout(docs, GPT, mode="rag")
    first, second = ask_by(way, scout, QUESTION), ask_by(way, scout, QUESTION)
    assert first.warnings == ["The answer was cut short at the model's output limit."]
    assert second.warnings == [f"The answer is made of quotations because {GPT} refused."]


@pytest.mark.parametrize("model", [SONNET, GPT, "ollama:qwen3"])
def test_long_thinking_leaves_room_for_the_answer(docs, provider, model):
    provider.thinking = 6000
    answer = Scout(docs, model, effort="low").ask(QUESTION)
    assert (answer.status, answer.warnings, len(provider.requests())) == ("answered", [], 2)


@pytest.mark.parametrize("model", [SONNET, GPT])
@pytest.mark.parametrize("limit", [{"max_tokens": 4000}, {"tokens_per_minute": 20_001}])
def test_thinking_is_turned_down_under_a_tight_limit(docs, provider, model, limit):
    provider.thinking = 6000
    answer = Scout(docs, model, mode="rag", **limit).ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert provider.billed() <= 4000


def test_the_users_own_choice_of_effort_stands(provider):
    assert limited(ChatAnthropic(model="claude-sonnet-5-5", effort="max"), 500).effort == "max"


def test_thinking_that_outgrows_its_share_of_the_minute_gets_the_rest(docs, provider):
    provider.thinking = 6000
    answer = Scout(docs, SONNET, mode="rag", tokens_per_minute=50_010).ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert [request.body["max_tokens"] for request in provider.requests()] == [5001, 16_384]


def test_a_second_try_at_thinking_keeps_to_the_token_budget(docs, provider):
    provider.thinking = 9000
    limits = {"tokens_per_minute": 50_020, "max_tokens": 12_000}
    answer = Scout(docs, SONNET, mode="rag", **limits).ask(QUESTION)
    assert "reached its output limit before any text" in answer.warnings[0]
    assert answer.usage.total_tokens == provider.billed() <= 12_000


@pytest.mark.parametrize("mode", ["fanout", "direct"])
def test_a_model_without_tools_is_offered_them_once(docs, provider, mode):
    answer = Scout(docs, "ollama:toolless", mode=mode, effort="high").ask(QUESTION)
    assert [bool(request.tools) for request in provider.requests()] == [True, False]
    (warning,) = answer.warnings
    assert warning.endswith("because ollama:toolless can't call tools.")
    assert not answer.extractive


def test_other_providers_answer_at_the_users_price(docs, provider, other):
    answer = Scout(docs, other, effort="low", prices={other: [7, 7]}).ask(QUESTION)
    assert (answer.status, answer.warnings) == ("answered", [])
    assert answer.usage.cost == pytest.approx(provider.billed() * 7 / 1e6)
    assert_true_citations(answer, docs)


def test_other_providers_wrong_key_is_an_error_at_once(docs, provider, monkeypatch, other):
    for name in ("GOOGLE_API_KEY", "MISTRAL_API_KEY", "AWS_ACCESS_KEY_ID"):
        monkeypatch.setenv(name, "wrong")
    with pytest.raises(CitescoutError, match=r"rejected the key \(HTTP 40"):
        Scout(docs, other).ask(QUESTION)
    assert len(provider.requests()) == 1


def test_other_providers_are_tried_three_times_and_time_out(docs, provider, other):
    provider.script = by_role(writer=[Fault(429), Fault(503), Reply("Too late.", delay=600)])
    answer = Scout(docs, other, mode="rag", timeout=1).ask(QUESTION)
    assert "Timeout" in answer.warnings[0]
    assert len(provider.requests()) == 3


@pytest.mark.parametrize(
    ("quota", "own_client", "waits"),
    [
        ("RequestsPerMinute", False, [24.5]),
        ("RequestsPerMinute", True, [24.5]),
        ("PerDay", False, []),
    ],
)
def test_geminis_wait_is_read_from_the_body(docs, provider, monkeypatch, quota, own_client, waits):
    google, waited = pytest.importorskip("langchain_google_genai"), []
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": quota}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "23.5s"},
    ]
    body = {"error": {"code": 429, "message": "Over quota.", "details": details}}
    monkeypatch.setattr("tests.support.wire_others.Gemini.error", lambda *_: body)
    monkeypatch.setattr("citescout.llm.retry.Pause", lambda s: waited.append(s) or Pause(0))
    provider.script = lambda request: cooperative(request) if waited else Fault(429)
    model = "google_genai:gemini-3-flash-preview"
    if own_client:  # whose own retry comes too soon
        model = google.ChatGoogleGenerativeAI(model=model.partition(":")[2], max_retries=2)
    answer = Scout(docs, model, mode="rag").ask(QUESTION)
    assert (waited, answer.extractive) == (waits, not waits)


def test_the_default_model_has_a_price():
    assert Prices().cost(DEFAULT_MODEL, input=1000, output=100) > 0


def test_other_providers_say_when_a_reply_was_cut(docs, provider, other):
    provider.script = by_role(writer=Reply("The old key keeps working [1].", stop="max_tokens"))
    assert "cut short" in Scout(docs, other, mode="rag").ask(QUESTION).warnings[0]


@pytest.mark.parametrize("key", ["mistralai:large", "mistral:large", "large"])
def test_a_price_is_found_under_any_name_of_its_provider(key):
    assert Prices({key: (2, 6)}).cost("mistralai:large", input=10**6, output=10**6) == 8
