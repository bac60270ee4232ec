import re

import pytest

from citescout.agents.file_tools import file_tools
from citescout.agents.tools import doc_functions, doc_tools
from citescout.documents.folder import Folder, ripgrep
from citescout.library import Library


@pytest.fixture
def call(docs, write_docs, tmp_path):
    (tmp_path / "outside.md").write_text("The password is swordfish.")
    write_docs(
        {
            "long.md": "".join(f"Widget fact {n} is worth knowing.\n\n" for n in range(900)),
            "short-lines.txt": "x\n" * 6000,
            "minified.txt": "word " * 9000,
            ".env": "PASSWORD=swordfish",
            "drafts/secret.md": "The password is swordfish.",
            "wide.txt": "The café uses db\\.t2 hosts.".encode("utf-16"),
        }
    )
    (docs / "link.md").symlink_to(tmp_path / "outside.md")
    library = Library(Folder([docs], exclude=["drafts/"]), ranking="keyword")
    library.refresh()
    tools = {tool.name: tool for tool in (*doc_tools(library), *file_tools(library))}
    return lambda name, **arguments: tools[name].invoke(arguments)


def test_search_gives_a_short_line_a_passage(call):
    first = call("search_docs", queries=["hours after rotation"]).split("\n")[0]
    assert first[8:] == (
        " security/keys.md:8 (API keys > Rotating keys): "
        "The old key keeps working for 24 hours after a rotation."
    )


def test_search_says_how_to_get_more(call):
    first = call("search_docs", queries=["widget"]).split("\n")
    assert first[-1] == "More: skip=6."
    second = call("search_docs", queries=["widget"], skip=6).split("\n")
    assert len({row[:8] for row in first[:-1] + second[:-1]}) == 12


def test_read_by_id_with_neighbours_and_by_range(call):
    found = call("search_docs", queries=["hours after rotation"])[:8]
    sources = re.findall(r'source="(\S+)', call("read_docs", ids=[found], neighbours=1))
    assert sources == ["security/keys.md:1-3", "security/keys.md:5-8", "security/keys.md:10-12"]
    assert "\nPayment is due in 30 days.\n</passage>" in call("read_docs", ids=["billing.txt:2-2"])


def test_a_cut_read_names_the_rest(call):
    shown = call("read_docs", ids=["long.md"])
    last = int(re.search(r'source="long.md:1-(\d+)', shown)[1])
    assert shown.endswith(f"Cut at 6000 characters. For the rest, read long.md:{last + 1}-1800.")


def test_one_bad_id_does_not_lose_the_others(call):
    shown = call("read_docs", ids=["aaaaaaaa", "billing.txt"])
    assert "Payment is due" in shown
    assert "No passage has the id 'aaaaaaaa'" in shown


@pytest.mark.parametrize("tool", ["grep_docs", "grep"])
def test_grep_says_how_many_lines_match(call, tool):
    assert "of 900 matching lines" in call(tool, text="worth knowing")


def test_grep_is_exact_and_says_what_it_cut(call):
    assert "operations/backups.md:22" in call("grep_docs", text="restore --id")
    assert call("grep_docs", text="restore id") == "No matches."
    assert call("grep_docs", text="Widget").endswith("give longer text or a glob.")


@pytest.mark.parametrize(
    "path", ["../outside.md", "{tmp}/outside.md", "link.md", ".env", "drafts/secret.md"]
)
def test_no_tool_reads_what_is_not_in_the_docs(call, tmp_path, path):
    path = path.format(tmp=tmp_path)
    shown = [
        call("read_docs", ids=[path, f"{path}:1-1"]),
        call("read_file", path=path),
        call("grep_docs", text="password", glob=path),
        call("grep", text="password", glob=path),
        call("grep", text="password"),
    ]
    assert "swordfish" not in "".join(shown)
    assert call("glob", pattern=path) == "No files match."


def test_ls_tells_folders_from_files(call):
    assert {"billing.txt", "security/"} <= set(call("ls").split("\n"))
    assert "drafts/" not in call("ls")
    assert call("ls", path="/security/") == call("glob", pattern="sec*/*.md") == "security/keys.md"


def test_read_file_numbers_lines_and_stops_with_a_note(call):
    assert "\n2\tPayment is due in 30 days.\n" in call("read_file", path="./billing.txt")
    assert call("read_file", path="short-lines.txt").endswith(
        "Cut at line 5000 of 6000. To go on, read with first_line=5001."
    )
    shown = call("read_file", path="long.md")
    assert 19_900 < len(re.sub(r"(?m)^\d+\t|^<.*\n|^Cut at.*", "", shown)) <= 20_001
    assert "Line 1 is cut at 20000 characters" in call("read_file", path="minified.txt")


@pytest.mark.parametrize("installed", [True, False])
def test_grep_finds_the_same_with_and_without_ripgrep(call, monkeypatch, installed):
    if not installed:
        monkeypatch.setenv("PATH", "")
    elif not ripgrep.shutil.which("rg"):
        pytest.skip("ripgrep is not installed")
    assert call("grep", text="café uses db.t2") == r"wide.txt:1: The café uses db\.t2 hosts."
    assert call("grep", text="--id 42") == "operations/backups.md:22: acme backup restore --id 42"


def test_grep_has_a_time_limit(call, monkeypatch):
    monkeypatch.setattr(ripgrep, "SECONDS", 0)
    assert call("grep", text="key") == "The search took over 0 seconds. Narrow it with a glob."


def test_a_private_key_under_an_innocent_name_is_never_shown(call, write_docs):
    write_docs({"notes.txt": f"-----BEGIN PRIVATE KEY-----\n{'Qk9HVVM' * 12}\n"})
    assert call("grep", text="Qk9HVVM") == "No matches."
    assert "a private key" in call("read_file", path="notes.txt")


def test_each_query_gets_results_of_its_own(library_of):
    crowd = {f"{n}.md": f"Rotate key {n} in vault {n * 7}." for n in range(20)}
    search, *_ = doc_functions(library_of(crowd | {"z.md": "Invoices."}))
    text, found = search(["rotate key", "key vault", "vault rotate", "invoices"])
    assert "z.md" in [passage["path"] for passage in found["seen"]]
    assert text.count("For ") == 4
