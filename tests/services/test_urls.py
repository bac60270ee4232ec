"""Naming a server that isn't there, or naming it wrongly. None of this needs one."""

import os
import socket
import sys
from pathlib import Path

import pytest

from citescout.config.loading import load_settings
from tests.support.checks import QUESTION, SONNET

SCHEMES = {"--index-url": "http", "--threads-url": "postgresql"}


@pytest.fixture
def deaf(monkeypatch):
    """An address of our own at which nothing listens."""
    monkeypatch.setattr("citescout.stores.opensearch.connection.READER_PATIENCE", 0)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def ask(run, docs):
    def ask(*flags, expect):
        output = run("ask", QUESTION, "--docs", docs, "--thread", "t", *flags, expect=expect)
        assert "hunter2" not in output.out + output.err
        return output.err

    return ask


@pytest.mark.parametrize("flag", SCHEMES)
def test_an_unreachable_server_is_an_error(ask, deaf, flag):
    (line,) = ask(flag, f"{SCHEMES[flag]}://me:hunter2@{deaf}/docs", expect=1).splitlines()
    assert f"{SCHEMES[flag]}://{deaf}/docs" in line
    assert "refused" in line


@pytest.mark.parametrize(
    ("flag", "url"),
    [
        ("--index-url", "me:hunter2@{}"),
        ("--index-url", "http://me:hunter2/x@{}"),
        ("--index-url", "http://me:hunter2@{}/Capital"),
        ("--index-url", "http://{}/docs?password=hunter2"),
        ("--index-url", "http://me:hunter2@{}x"),
        ("--threads-url", "mysql://me:hunter2@{}"),
        ("--threads-url", "postgresql://me:x@hunter2@{}"),
        ("--threads-url", "postgresql://me:hunter2%zz@{}"),
        ("--threads-url", "postgresql://{}?password=hunter2&nonsense=1"),
        ("--no-such-flag", "http://me:hunter2@{}"),
    ],
)
def test_a_bad_url_is_refused_without_being_shown(ask, deaf, flag, url):
    assert ask(flag, url.format(deaf), expect=2).count("\n") == 1


def test_settings_print_without_credentials(deaf):
    settings = load_settings(
        index_url=f"http://me:hunter2@{deaf}", threads_url=f"postgres://{deaf}?password=hunter2"
    )
    assert deaf in repr(settings)
    assert "hunter2" not in repr(settings)


@pytest.mark.parametrize("flag", SCHEMES)
def test_a_file_that_was_merely_found_names_no_server(ask, deaf, flag, monkeypatch):
    name, url = flag[2:].replace("-", "_"), f"{SCHEMES[flag]}://me:hunter2@{deaf}"
    Path("citescout.toml").write_text(f'{name} = "{url}"')
    assert f"citescout.toml may not set {name}" in ask(expect=2)
    Path("citescout.toml").unlink()
    Path(".env").write_text(f"CITESCOUT_{name.upper()}={url}")
    assert f".env may not set {name}" in ask(expect=2)
    monkeypatch.setattr("os.environ", dict(os.environ))  # which --env-file adds to
    assert "refused" in ask("--env-file", ".env", expect=1)


def test_a_replica_does_not_pretend_to_exclude(run, deaf):
    output = run("search", "key", "--index-url", f"http://{deaf}", "--exclude", "a/**", expect=2)
    assert "use --path" in output.err


def test_files_mode_says_that_it_needs_the_folder(ask, deaf, provider):
    error = ask("--index-url", f"http://{deaf}", "--mode", "files", "--model", SONNET, expect=2)
    assert "can't use a shared index" in error


@pytest.mark.parametrize(
    ("flag", "client", "ours", "extra"),
    [
        ("--index-url", "opensearchpy", "stores.opensearch.connection", "opensearch"),
        ("--threads-url", "psycopg", "threads.postgres", "postgres"),
    ],
)
def test_a_missing_extra_is_named(ask, deaf, monkeypatch, flag, client, ours, extra):
    monkeypatch.setitem(sys.modules, client, None)
    for module in (ours, "stores.opensearch.index"):
        monkeypatch.delitem(sys.modules, f"citescout.{module}", raising=False)
    (line,) = ask(flag, f"{SCHEMES[flag]}://{deaf}", expect=1).splitlines()
    assert line.endswith(f"pip install 'citescout[{extra}]'")
