import gc
import os
import signal
import sys
from functools import cache

import pytest

PREFIXES = ("TAVILY_", "CITESCOUT_", "ANTHROPIC_", "OPENAI_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")
CERTIFICATES = {name: os.environ.get(name, "") for name in ("SSL_CERT_FILE", "SSL_CERT_DIR")}

HANDBOOK = {
    "security/keys.md": """\
# API keys

Each service has its own API key, stored in the vault.

## Rotating keys

Run `acme keys rotate` to issue a new key.
The old key keeps working for 24 hours after a rotation.

## Revoking keys

Run `acme keys revoke` to disable a key at once.
""",
    "operations/backups.md": """\
# Backups

## Schedule

Database backups run every night at 02:00 UTC.

## Retention

Backups are kept for 35 days, then deleted.

| Plan | Storage |
|---|---|
| Starter | 50 GB |
| Business | 2 TB |

## Restoring

Restore a backup into a new database with this command:

```sh
# the id comes from `acme backup list`
acme backup restore --id 42
```
""",
    "billing.txt": "Invoices are sent on the first of each month.\nPayment is due in 30 days.\n",
}


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's keys, settings or threads."""
    for name in os.environ:
        if name.startswith(PREFIXES):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CITESCOUT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("CITESCOUT_RANKING", "keyword")
    monkeypatch.setenv("CITESCOUT_ENTAILMENT", "false")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write_docs(tmp_path):
    """Writes `{path: text or bytes}` into the docs folder, and returns the folder."""

    def write(files):
        root = tmp_path / "docs"
        root.mkdir(exist_ok=True)
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return root

    return write


@pytest.fixture
def docs(write_docs):
    return write_docs(HANDBOOK)


@pytest.fixture
def model(monkeypatch):
    """A scripted chat model in this process."""
    from tests.support.model import ScriptedModel

    monkeypatch.setattr("citescout.llm.retry.FIRST_WAIT", 0.001)
    return ScriptedModel()


@pytest.fixture
def provider(monkeypatch, tmp_path):
    """A scripted provider that every client is pointed at. No request to it may be malformed."""
    from tests.support.provider import Provider

    monkeypatch.setattr("citescout.llm.retry.FIRST_WAIT", 0.001)
    # It speaks plain HTTP, and each new client would spend longer on certificates than on its call.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with Provider() as provider:
        for name, value in provider.environment.items():
            monkeypatch.setenv(name, value)
        yield provider
    assert provider.invalid == []


@pytest.fixture
def site():
    from tests.support.site import Site

    with Site() as site:
        yield site


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """The real models, converted once. They stay loaded, so later tests' homes need no copy."""
    from citescout.ranking.encoders import local

    load_or_skip(tmp_path_factory, local.embeddings, local.cross_encoder)
    with pytest.MonkeyPatch.context() as patch:
        # Every test has a new index, and most have the same passages in it.
        patch.setattr(local.embeddings()._encoder, "run", cache(local.embeddings()._encoder.run))
        # The multilingual pair is five times the download.
        patch.setattr(local, "MULTILINGUAL_EMBEDDER", local.EMBEDDER)
        patch.setattr(local, "MULTILINGUAL_CROSS_ENCODER", local.CROSS_ENCODER)
        yield local


@pytest.fixture(scope="session")
def entailment(encoders, tmp_path_factory):
    """The real entailment model. A test must also turn the setting on."""
    load_or_skip(tmp_path_factory, encoders.entailment)
    return encoders.entailment()


def load_or_skip(tmp_path_factory, *loaders):
    """Parallel workers share one folder, so that only the first converts a model."""
    from citescout.core.errors import EncoderError

    run = tmp_path_factory.getbasetemp()
    home = (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "models"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in CERTIFICATES.items():
            patch.setenv(name, value)
        patch.setenv("CITESCOUT_HOME", str(home))
        try:
            for load in loaders:
                load()
        except EncoderError as error:
            if not str(error).startswith("Can't download"):
                raise
            pytest.skip(str(error))


@pytest.fixture
def library_of(write_docs):
    """Writes `{path: text}` and returns a refreshed library, by keywords unless told otherwise."""

    from citescout.documents.folder import Folder
    from citescout.library import Library

    def make(files, ranking="keyword", **options):
        library = Library(Folder([write_docs(files)]), ranking=ranking, **options)
        library.refresh()
        return library

    return make


@pytest.fixture(params=["keyword", "hybrid"])
def ranking(request):
    """Runs a test with the models and without."""
    if request.param == "hybrid":
        request.getfixturevalue("encoders")
    return request.param


@pytest.fixture(scope="session")
def readers_folder(tmp_path_factory):
    """Where the manual's snippets run."""
    from tests.support.manual import furnish

    return furnish(tmp_path_factory.mktemp("manual"))


def pytest_configure():
    # A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Many container images set this, and each of those programs would compile citescout again.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    gc.set_threshold(50_000)  # at Python's default, it looks through LangChain's modules too often


def pytest_collection_finish():
    from tests.support.graph_building import remember_what_never_changes

    remember_what_never_changes()
    gc.freeze()
