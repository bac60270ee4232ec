import pytest

from citescout.config.loading import load_settings
from citescout.core.errors import UsageError
from citescout.graphs.permissions import are_trusted, settings_for
from tests.support.checks import SONNET

HAIKU = "anthropic:claude-haiku-5-5"


@pytest.fixture
def own(docs):
    return load_settings(docs=docs, model=SONNET, searcher_model=HAIKU, max_tokens=5000, fanout=3)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("docs", "."),
        ("docs", "docs/security"),
        ("docs", ["docs"]),
        ("model", "openai:dearer"),
        ("searcher_model", SONNET),
        ("fanout", 4),
        ("effort", "HIGH"),
        ("max_tokens", "5001"),
        ("web", "true"),
    ],
)
def test_a_caller_cannot_ask_for_more(own, name, value):
    with pytest.raises(UsageError, match=f"doesn't allow that value of {name}"):
        settings_for(own, {name: value})


def test_a_caller_can_ask_for_the_same_or_less(own, docs, monkeypatch):
    assert settings_for(own, {"docs": str(docs), "model": SONNET, "web": False}) == own
    less = {"model": "none", "fanout": 2, "effort": "low", "max_tokens": 100}
    assert settings_for(own, less) == own.updated(less)
    monkeypatch.setenv("CITESCOUT_SERVER_MODELS", f"openai:other, {HAIKU}")
    assert settings_for(own, {"model": HAIKU}).model == HAIKU


@pytest.mark.parametrize(
    ("variant", "url", "choice", "trusted"),
    [
        ("local_dev", "http://127.0.0.1:2024", "", True),
        ("local_dev", "http://0.0.0.0:2024", "", False),
        ("local_dev", "https://tunnel.example", "", False),
        ("local_dev", "https://tunnel.example", "trusted", True),
        ("local_dev", "http://127.0.0.1:2024", "limited", False),
        ("licensed", "http://127.0.0.1:8000", "", False),
        ("", "", "", False),
    ],
)
def test_only_a_developers_own_server_trusts_callers(monkeypatch, variant, url, choice, trusted):
    monkeypatch.setenv("LANGSMITH_LANGGRAPH_API_VARIANT", variant)
    monkeypatch.setenv("LANGGRAPH_API_URL", url)
    monkeypatch.setenv("CITESCOUT_SERVER_CALLERS", choice)
    assert are_trusted() is trusted
