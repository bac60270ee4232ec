"""Runs a page of the manual as its reader would: each snippet in turn, in one folder.

| Fence | What is done with it |
|---|---|
| `python` | It is run, with the names of the page's earlier snippets. So is any test in it. |
| `sh` | Each command is run, and must succeed. |
| `console` | Each `$ command` is run, and must print the lines under it. |
| `text` | It is what the snippet before it must have printed. `...` stands for any text. |
| `toml` | It becomes `citescout.toml`, and is loaded. |
| `json` | It is an MCP client's configuration, whose servers are started. |
| any, with `title=NAME` | It becomes that file, which a later snippet must use. |

`handbook` is the shipped set's corpus. Except in `sh`, the real local models rank and check.
There is no language model unless a snippet names one, and that is the scripted provider.
"""

import inspect
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import pytest
from markdown_it import MarkdownIt

from citescout.cli.main import create_parser, main
from citescout.config.loading import TOML, load_settings
from citescout.prompts import prompt
from tests.support.script import Reply, cooperative, question_writer
from tests.support.site import Page
from tests.support.studio import langgraph_dev

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
QUESTION = "How long are payloads kept?"
FURNITURE = {
    "handbook": "evalsets/quillfeed/corpus",
    "examples": "examples",
    "docs": "docs",
    "my-repo": None,
}
SITE = "https://example.org"
OPENSEARCH = "https://search.example.com:9200/handbook"
POSTGRES = "postgresql://scout@db.example.com/citescout"


@dataclass(frozen=True)
class Snippet:
    page: Path
    line: int
    language: str
    title: str
    text: str


def snippets(page):
    found = []
    for token in MarkdownIt().parse(page.read_text(encoding="utf-8")):
        if token.type in ("fence", "code_block"):
            language, _, title = token.info.partition(" title=")
            found.append(Snippet(page, token.map[0] + 1, language, title, token.content))
    return [snippet for snippet in found if snippet.language != "mermaid"]


def pages_to_run(*, with_servers):
    """The pages that have snippets, by whether they need the servers of `make test-services`."""
    servers = (OPENSEARCH, POSTGRES, "langgraph dev")
    return [
        pytest.param(page, id=page.name)
        for page in PAGES
        if (code := "".join(snippet.text for snippet in snippets(page)))
        and any(server in code for server in servers) == with_servers
    ]


def shows(shown, printed):
    """Whether output is what the manual shows, however its lines are wrapped and padded."""
    pieces = (" ".join(piece.split()) for piece in re.split(r"(?m)^\.\.\.$", shown))
    return re.fullmatch(".*".join(map(re.escape, pieces)), " ".join(printed.split())) is not None


class Reader:
    def __init__(self, request, addresses=None):
        self.fixture = request.getfixturevalue
        self.patch, self.capture = self.fixture("monkeypatch"), self.fixture("capfd")
        self.addresses = {SITE: self._serve_site(), **(addresses or {})}
        self.names, self.printed = {}, ""
        self.fixture("entailment")
        self.fixture("provider").script = _plays_every_part
        self._enter(self.fixture("readers_folder"))

    def follow(self, page):
        found = snippets(page)
        for number, snippet in enumerate(found):
            try:
                self._run(snippet, later="".join(s.text for s in found[number + 1 :]))
            except BaseException as error:
                error.add_note(f"In the snippet at {page.name}:{snippet.line}")
                raise

    def _run(self, snippet, later):
        text = snippet.text
        for shown, real in self.addresses.items():
            text = text.replace(shown, real)
        if snippet.title:
            assert snippet.title in later, "No snippet uses this file."
            Path(snippet.title).write_text(text, encoding="utf-8")
        elif snippet.language == "text":
            assert shows(text, self.printed), f"It printed:\n{self.printed}"
        else:
            assert snippet.language in ("python", "sh", "console", "toml", "json"), __doc__
            with patch.dict(os.environ):  # an `export` holds for its own snippet
                getattr(self, f"_{snippet.language}")(text)
            self.printed = self.capture.readouterr().out

    def _python(self, text):
        exec(text, self.names)
        for name in [name for name in self.names if name.startswith("test_")]:
            test = self.names.pop(name)
            test(*map(self.fixture, inspect.signature(test).parameters))

    def _sh(self, text):
        """The page shows no output here, so the quickest ranking will do."""
        os.environ.update(CITESCOUT_RANKING="keyword", CITESCOUT_ENTAILMENT="false")
        for line in text.replace("\\\n", "").splitlines():
            assert not self._command(line), f"{line} failed:\n{self.capture.readouterr()}"

    def _console(self, text):
        before, *turns = re.split(r"(?m)^\$ (.+)\n", text)
        assert turns and not before, "A console snippet begins with `$ command`."
        for line, shown in zip(turns[::2], turns[1::2], strict=True):
            status = self._command(line)
            printed, warned = self.capture.readouterr()
            assert shows(shown, printed), f"{line} printed:\n{printed}{warned}"
            assert not status or (status == 1 and "contradicted" in shown), warned

    def _toml(self, text):
        before = load_settings()
        Path(TOML).write_text(text, encoding="utf-8")
        after = load_settings()
        assert all(getattr(after, name) != getattr(before, name) for name in tomllib.loads(text))

    def _json(self, text):
        for server in json.loads(text)["mcpServers"].values():
            self._sh(shlex.join([server["command"], *server["args"]]))

    def _command(self, line):
        """The exit status. CI itself runs `pip` and the other targets, so those are looked up."""
        match shlex.split(line, comments=True):
            case []:
                pass
            case ["citescout", *arguments]:
                return self._citescout(arguments)
            case ["export", *variables]:
                os.environ.update(variable.split("=", 1) for variable in variables)
            case ["langgraph", "dev"]:
                with langgraph_dev(Path.cwd()) as client:
                    state = client.runs.wait(None, "coordinator", input={"messages": [QUESTION]})
                assert state["answer"]["text"]
            case ["make", "ask" | "serve" as target]:
                recipe = ["make", "-sn", "-C", ROOT, "-o", "install", target, "BIN=."]
                return self._command(subprocess.check_output(recipe, text=True).removeprefix("./"))
            case ["make", target]:
                assert f"make {target}\n" in (ROOT / ".ci/run").read_text(), "CI doesn't run it."
            case ["pip", "install", "-c", "constraints.txt", "."]:
                assert "pip install -q -c constraints.txt" in (ROOT / "Makefile").read_text()
            case _:
                pytest.fail(f"Teach {__name__} to run this: {line}")
        return 0

    def _citescout(self, arguments):
        """A chat is given one question, and a server is stopped as soon as it has started."""
        options = create_parser().parse_args(arguments)
        if "port" in options and getattr(options, "http", True):
            arguments = [*arguments, "--port", "0"]
        typed = f"{QUESTION}\n" if arguments[0] == "chat" else ""
        self.patch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(typed.encode())))
        return main(arguments)

    def _serve_site(self):
        site = self.fixture("site")
        site.pages["/llms.txt"] = Page(f"# Example\n\n- [Limits]({site.url}/limits)", "text/plain")
        site.pages["/limits"] = Page("<h1>Rate limits</h1><p>The rate limit is 90 a minute.</p>")
        return site.url

    def _enter(self, shared):
        """Every page starts in the same folder, cleared of what the last one left."""
        work, home = shared / "work", shared / "home"
        for left in {*work.iterdir(), *home.glob("data")} - {work / name for name in FURNITURE}:
            shutil.rmtree(left) if left.is_dir() else left.unlink()
        self.patch.chdir(work)
        self.patch.setenv("CITESCOUT_HOME", str(home))
        self.patch.delenv("CITESCOUT_RANKING")
        self.patch.delenv("CITESCOUT_ENTAILMENT")
        self.patch.setenv("CITESCOUT_MODEL", "none")
        self.patch.setenv("CITESCOUT_ALLOW_PRIVATE", "true")  # the site is on loopback
        self.patch.setattr("uvicorn.Server.main_loop", _return_at_once)
        self.patch.setattr("webbrowser.open", lambda *_, **__: True)


def furnish(shared):
    """What the snippets take for granted. Pages share it, so that it is indexed once."""
    for name, source in FURNITURE.items():
        if source:
            shutil.copytree(ROOT / source, shared / "work" / name)
    _commit_twice(shared / "work/my-repo")
    return shared


def _plays_every_part(request):
    if request.role == "describer":
        return Reply("Description: A page of the manual.\nKeywords: manual")
    if request.system in (prompt("generation"), prompt("vetter")):
        return question_writer(request)
    if "fetch_url" in request.tools and not request.results:
        url = re.search(r"http://127\S+", request.turn[0][1])
        return Reply(calls=[("fetch_url", {"url": url[0]})]) if url else cooperative(request)
    if "write_file" in request.tools:  # the reader's deep agent
        call = ("task", {"description": request.question, "subagent_type": "docs"})
    elif not request.system:  # the reader's plain agent
        call = ("search_docs", {"queries": [request.question]})
    else:
        return cooperative(request)
    return Reply(request.results[0]) if request.results else Reply(calls=[call])


def _commit_twice(repository):
    repository.mkdir()
    git = ["git", "-C", repository, "-c", "user.name=t", "-c", "user.email=t@t.invalid"]
    for message in ("Start", "Wait longer between attempts"):
        (repository / "net.py").write_text(f"# {message}")
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", message]):
            subprocess.run([*git, *command], check=True, capture_output=True)


async def _return_at_once(server):
    pass
