import json
import os
from pathlib import Path

import pytest

from citescout import Scout, UsageError
from citescout.cli.main import create_parser, main
from citescout.cli.options import long_lived_settings
from citescout.config.hosted import DEFAULT_MODEL
from citescout.config.loading import export_dotenv, load_settings
from tests.support.checks import QUESTION


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))


def test_arguments_beat_variables_beat_dotenv_beat_toml():
    Path("citescout.toml").write_text("max-tokens = 1\ndeadline = 1\ntimeout = 1\nmax_cost = 1\n")
    Path(".env").write_text("CITESCOUT_MAX_TOKENS=2\nCITESCOUT_DEADLINE=2\nCITESCOUT_TIMEOUT=2\n")
    os.environ |= {"CITESCOUT_MAX_TOKENS": "3", "CITESCOUT_DEADLINE": "3"}
    settings = load_settings(max_tokens=4)
    assert (settings.max_tokens, settings.deadline, settings.timeout, settings.max_cost) == (
        4,
        3,
        2,
        1,
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_settings_files_as_editors_save_them(encoding, newline):
    Path("citescout.toml").write_text('exclude = "résumé"\nfanout = 4\n', encoding, newline=newline)
    Path(".env").write_text("CITESCOUT_EFFORT=low\nOTHER=1\n", encoding, newline=newline)
    settings = load_settings()
    assert (settings.exclude, settings.fanout, settings.effort) == (("résumé",), 4, "low")


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("fanout = 9", "fanout in citescout.toml must be a whole number from 1 to 6, not 9"),
        ("fanout = true", "must be a whole number"),
        ('docs = "a\\u0000b"', "docs in citescout.toml must be a path"),
        ("fanuot = 3", "no setting 'fanuot' in citescout.toml. Did you mean fanout"),
        ("deadline = nan", "must be a number"),
        ("mode = 'fast'", "one of fanout, direct, rag, files"),
        ("prices = {m = [1]}", "MODEL=INPUT,OUTPUT"),
        ("model = ", "not valid TOML.*line 1"),
        ("base_url = 'http://localhost:1'", "no setting 'base_url'"),
        ("docs = '..'", "outside its folder"),
        ("index_dir = '~'", "outside its folder"),
    ],
)
def test_a_wrong_setting_is_named(toml, message):
    Path("citescout.toml").write_text(toml + "\n")
    with pytest.raises(UsageError, match=message):
        load_settings()


REDIRECTS = [
    "ANTHROPIC_BASE_URL",
    "ANTHROPIC_API_URL",
    "OPENAI_API_BASE",
    "OLLAMA_HOST",
    "https_proxy",
    "HF_ENDPOINT",
    "LANGSMITH_TRACING",
    "LANGSMITH_API_KEY",
    "LANGCHAIN_ENDPOINT",
    "TAVILY_API_KEY",
]


@pytest.mark.parametrize("name", REDIRECTS)
def test_a_found_dotenv_cannot_redirect_but_a_named_one_can(name):
    os.environ.pop(name, None)
    Path(".env").write_text(f"{name}=elsewhere\nANTHROPIC_API_KEY=mine\nCITESCOUT_HOME=x\n")
    (warning,) = export_dotenv(None)
    assert name in warning
    assert name not in os.environ
    assert os.environ["ANTHROPIC_API_KEY"] == "mine"
    assert export_dotenv(Path(".env")) == []
    assert os.environ[name] == "elsewhere"


def test_a_dotenv_cannot_pass_one_providers_key_to_another():
    os.environ["ANTHROPIC_API_KEY"] = "secret"
    Path(".env").write_text("OPENAI_API_KEY=${ANTHROPIC_API_KEY}\n")
    export_dotenv(None)
    assert os.environ["OPENAI_API_KEY"] != "secret"


def test_the_default_model_follows_the_key(docs, provider):
    assert Scout(docs).ask(QUESTION).model == DEFAULT_MODEL
    del os.environ["ANTHROPIC_API_KEY"]
    assert Scout(docs).ask(QUESTION).model == "none"


@pytest.fixture
def ask(docs, provider, capsys):
    """Gives the model that answered, and the lines on standard error."""

    def ask(*flags):
        assert main(["ask", QUESTION, "--docs", "docs", "--mode", "rag", "--json", *flags]) == 0
        output = capsys.readouterr()
        return json.loads(output.out)["model"], output.err.splitlines()

    return ask


@pytest.fixture
def found_key(provider):
    Path(".env").write_text(f"ANTHROPIC_API_KEY={os.environ.pop('ANTHROPIC_API_KEY')}\n")


def test_a_key_in_the_environment_says_that_it_chose_the_model(ask):
    model, [line] = ask()
    assert model == DEFAULT_MODEL
    assert f"go to {DEFAULT_MODEL}" in line
    assert ask("--model", DEFAULT_MODEL) == (DEFAULT_MODEL, [])


def test_a_found_key_chooses_no_model_but_serves_one_that_is_chosen(ask, found_key, provider):
    model, [line] = ask()
    assert (model, Scout("docs").ask(QUESTION).model, provider.requests()) == ("none", "none", [])
    assert "--env-file .env" in line
    assert ask("--model", DEFAULT_MODEL) == (DEFAULT_MODEL, [])


def test_a_key_in_a_named_file_chooses_the_model(ask, found_key):
    assert ask("--env-file", ".env")[0] == DEFAULT_MODEL


@pytest.mark.parametrize(
    ("file", "line"),
    [
        (".env", "CITESCOUT_MODEL=openai:gpt-5"),
        (".env", "CITESCOUT_MODEL=none\nCITESCOUT_SEARCHER_MODEL=openai:gpt-5"),
        ("citescout.toml", "model = 'openai:gpt-5'"),
        ("citescout.toml", "model = 'none'\nsearcher-model = 'openai:gpt-5'"),
    ],
)
def test_a_found_file_chooses_no_hosted_model(ask, provider, caplog, file, line):
    Path(file).write_text(line)
    model, [warning] = ask("--mode", "fanout")
    assert (model, caplog.messages) == ("none", [])
    assert Scout("docs").ask(QUESTION).model == "none"
    assert caplog.messages == [warning.removeprefix("warning: ")]
    assert "Not using openai:gpt-5" in warning
    assert provider.requests() == []


@pytest.mark.parametrize(
    ("spec", "host", "is_taken"),
    [
        ("ollama:llama3.2", "", True),
        ("ollama:llama3.2", "http://localhost:8080/", True),
        ("ollama:llama3.2", "0.0.0.0", True),
        ("ollama:llama3.2", "https://ollama.example.org", False),
        ("ollama:llama3.2", "localhost.example.org", False),
        ("ollama:gpt-oss:120b-cloud", "", False),
        ("ollama:glm-4.6:CLOUD", "", False),
        ("claude-sonnet-5-5", "", False),
    ],
)
def test_a_found_file_may_name_only_a_model_on_this_machine(spec, host, is_taken):
    os.environ["OLLAMA_HOST"] = host
    Path("citescout.toml").write_text(f"model = '{spec}'")
    assert load_settings().model == (spec if is_taken else "none")
    assert load_settings(model=spec).model == spec


@pytest.mark.parametrize(("variable", "wanted"), [(None, True), ("false", False)])
def test_a_command_that_stays_embeds_in_the_background_unless_told_not_to(variable, wanted):
    if variable:
        os.environ["CITESCOUT_BACKGROUND_EMBEDDING"] = variable
    options = create_parser().parse_args(["mcp"])
    assert long_lived_settings(options)["background_embedding"] is wanted
    assert not load_settings().background_embedding


@pytest.mark.parametrize(
    ("name", "text"),
    [("citescout.toml", "entailment = false"), (".env", "CITESCOUT_ENTAILMENT=0")],
)
def test_only_the_user_can_switch_off_the_entailment_model(name, text, monkeypatch, caplog):
    Path(name).write_text(text)
    monkeypatch.setenv("CITESCOUT_ENTAILMENT", "false")
    assert not load_settings().entailment
    monkeypatch.delenv("CITESCOUT_ENTAILMENT")
    assert not load_settings(entailment=False).entailment
    assert caplog.messages == []
    assert load_settings().entailment
    assert load_settings(entailment=None).entailment
    [warning] = caplog.messages
    assert "--no-entailment" in warning
