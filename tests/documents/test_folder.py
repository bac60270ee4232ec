import json
import os
import socket
import sys

import pytest

from citescout.core import limits
from citescout.core.errors import UnreadableError, UsageError
from citescout.documents.folder import Folder
from tests.support.indexed import Indexed

KEY = f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\n-----END RSA PRIVATE KEY-----\n"


def listed(*roots, **patterns):
    return sorted(Folder(roots, **patterns).walk().files)


def test_every_file_is_searchable_skipped_or_left_out_with_a_reason(write_docs):
    report = Indexed(
        write_docs(
            {
                "a.md": "Words.",
                "NOTES": "Words.",
                "sample-key.md": f"A key looks like this:\n{KEY}",
                "logo.PNG": b"\x89PNG",
                "blob": b"\0\1\2\0\0\3",
                "prod.env": "TOKEN=1",
                "prod.env.bak": "TOKEN=1",
                "env.production": "TOKEN=1",
                "id_rsa": "",
                "secrets.yaml": "token: 1",
                "deploy": KEY,
                "account.json": json.dumps({"private_key": KEY}),
                ".env": "TOKEN=1",
                ".git/config": "",
                ".gitignore": "build/\n",
                "build/a.md": "",
                "node_modules/a.md": "",
                "py311/pyvenv.cfg": "",
            }
        )
    ).report
    assert report.files == 3
    assert report.skipped == {
        "logo.PNG": "an image",
        "blob": "binary data, not text",
        **dict.fromkeys(["prod.env.bak", "env.production"], "likely to hold a secret"),
        **dict.fromkeys(["prod.env", "id_rsa", "secrets.yaml"], "likely to hold a secret"),
        **dict.fromkeys(["deploy", "account.json"], "likely to hold a secret (a private key)"),
    }
    assert report.left_out == {
        **dict.fromkeys([".env", ".git/", ".gitignore"], "hidden"),
        "build/": "ignored by .gitignore",
        "node_modules/": "installed packages",
        "py311/": "a virtual environment",
    }


def test_include_narrows_and_exclude_wins(docs):
    assert listed(docs, include=["*.md"]) == ["operations/backups.md", "security/keys.md"]
    assert listed(docs, include=["security"]) == ["security/keys.md"]
    assert listed(docs, include=["*.md"], exclude=["security/**"]) == ["operations/backups.md"]
    assert Folder([docs]).identity != Folder([docs], exclude=["*.md"]).identity


def test_the_repository_around_the_docs_has_its_say_unless_it_ignores_them_all(write_docs):
    repository = write_docs(
        {
            ".git/info/exclude": "mine.md",
            ".gitignore": "\ufeff/site/draft.md\r\nbuild/**\r\n".encode("utf-16-le"),
            **dict.fromkeys(["site/a.md", "site/draft.md", "site/mine.md", "build/x/a.md"], ""),
        }
    )
    assert listed(repository / "site") == ["a.md"]
    assert listed(repository / "build/x") == ["a.md"]


@pytest.mark.parametrize("rules", [b"\0\0\1\0\0\2", "x\n" * 600_000], ids=["binary", "huge"])
def test_a_folder_whose_rules_cannot_be_read_is_not_indexed(write_docs, rules):
    listing = Folder([write_docs({"a/.gitignore": rules, "a/b.md": ""})]).walk()
    assert not listing.files
    assert ".gitignore can't be read" in listing.skipped["a/"]


def test_a_single_file_opens_none_of_its_neighbours(write_docs):
    indexed = Indexed(write_docs({"a.md": "One.", "b.md": "Two."}) / "a.md")
    assert indexed.index.paths() == ["a.md"]
    with pytest.raises(UsageError, match="not one of the documents"):
        indexed.reader.lines("b.md")


@pytest.mark.parametrize(
    ("roots", "paths"),
    [
        (["x/api", "y/api/a.md"], ["a.md", "api/a.md"]),
        (["x/api", "y/api"], ["x/api/a.md", "y/api/a.md"]),
        (["x/api/a.md", "y/api/a.md"], ["x/api/a.md", "y/api/a.md"]),
        (["x", "x/api", "x/.wiki"], [".wiki/a.md", "api/a.md"]),
        (["x/api", "x/../x/api"], ["a.md"]),
    ],
)
def test_several_roots_name_each_file_once(write_docs, roots, paths):
    docs = write_docs({path: path for path in ("x/api/a.md", "y/api/a.md", "x/.wiki/a.md")})
    assert listed(*(docs / root for root in reversed(roots))) == paths
    folder = Folder([docs / root for root in roots])
    for path in paths:
        assert folder.locate(path) == docs / folder.read(path).decode()


@pytest.mark.parametrize("pattern", ["security/keys.md", "/keys.md", "security"])
def test_among_several_roots_a_pattern_may_name_the_root_or_not(docs, pattern):
    roots = docs / "security", docs / "operations"
    assert listed(*roots, exclude=[pattern]) == ["operations/backups.md"]
    assert listed(*roots, include=[pattern]) == ["security/keys.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse some of these names")
def test_any_name_is_valid_text_and_leads_back_to_its_file(write_docs):
    names = ["a b#1 [x].md", "🚀.md", "A-b.md", "a-b.md", "a_b.md", "line\nbreak.md", "é.md"]
    names += ["e\u0301.md", "caf\udce9/\udcff.md", r"caf\xe9/\xff.md", r"back\slash.md"]
    docs = write_docs({name: f"Words {number}" for number, name in enumerate(names)})
    indexed = Indexed(docs)
    paths = indexed.found("words")
    assert len(paths) == len(names)
    json.dumps(list(paths), ensure_ascii=False).encode()
    for folder in (indexed.folder, Folder([docs])):
        assert {folder.locate(path) for path in paths} == {docs / name for name in names}


def test_a_retyped_name_finds_its_decomposed_file(write_docs):
    assert Folder([write_docs({"re\u0301sume\u0301/a.md": "Words."})]).read("./résumé/a.md")


@pytest.fixture
def guarded(write_docs, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("forbidden")
    hidden = [".env", "ignored.md", "private/a.md", "server.pem", "venv/pyvenv.cfg", "venv/a.md"]
    files = {"open/a.md": "Words.", ".gitignore": "ignored.md", "deploy": KEY + "forbidden"}
    docs = write_docs(files | dict.fromkeys(hidden, "forbidden"))
    links = {"out": "../outside", "out.md": "../outside/a.md", "in.md": "private/a.md"}
    for name, target in (links | {"loop": ".", "self": "self", "twin.md": "open/a.md"}).items():
        (docs / name).symlink_to(target)
    os.mkfifo(docs / "pipe.md")
    with socket.socket(socket.AF_UNIX) as server:
        server.bind("docs/socket.md")
    return Indexed(docs, exclude=["private"])


def test_links_pipes_and_sockets_are_named_and_never_opened(guarded):
    assert guarded.index.paths() == ["open/a.md"]
    skipped = guarded.report.skipped
    assert skipped["twin.md"] == "a link to open/a.md"
    assert skipped["self"] == "a broken link"
    assert "leads outside" in skipped["out"]
    assert skipped["pipe.md"] == skipped["socket.md"] == "not a regular file"


def test_no_path_or_glob_reaches_what_is_outside_or_left_out(guarded, tmp_path):
    paths = ["../outside/a.md", str(tmp_path / "outside/a.md"), "open/../private/a.md", "", "."]
    paths += [".env", "ignored.md", "private/a.md", "PRIVATE/a.md", "server.pem", "venv/a.md"]
    paths += ["out/a.md", "out.md", "in.md", "loop/ignored.md", "pipe.md", "socket.md", "deploy"]
    paths += ["open", "open/a.md\0", "\ud800", r"\x2eenv", "..\\outside\\a.md", "a/" * 5000]
    for path in paths:
        with pytest.raises(UsageError, match="Can't read"):
            guarded.reader.lines(path)
        with pytest.raises(UsageError, match="No passage"):
            guarded.reader.passage(path)
    for glob in ["", "**", "../**", ".*", "private/*", "out/*", f"{tmp_path}/**"]:
        assert not list(guarded.reader.grep("forbidden", glob))


@pytest.mark.parametrize("swap", ["folder link", "file link", "pipe"])
def test_what_is_swapped_in_after_the_walk_is_not_read(guarded, tmp_path, swap):
    file = tmp_path / "docs/open/a.md"
    file.unlink()
    if swap == "folder link":
        file.parent.rmdir()
        file.parent.symlink_to(tmp_path / "outside")
    elif swap == "file link":
        file.symlink_to(tmp_path / "outside/a.md")
    else:
        os.mkfifo(file)
    with pytest.raises(UnreadableError):
        guarded.folder.read("open/a.md")


def test_a_file_too_large_or_too_deep_is_skipped(write_docs):
    docs = write_docs({"big.md": "", "a.md": "Words."})
    os.truncate(docs / "big.md", limits.FILE_BYTES + 1)
    deep = "d/" * (limits.FOLDER_DEPTH + 1)
    (docs / deep).mkdir(parents=True)
    assert Indexed(docs).report.skipped == {
        "big.md": "larger than 100 MB; split it up",
        deep: "over 64 folders deep",
    }


def test_an_index_inside_the_docs_does_not_index_itself(docs, monkeypatch):
    monkeypatch.setenv("CITESCOUT_HOME", str(docs / "state"))
    assert Indexed(docs).index.refresh().left_out == {"state/cache/": "citescout's own files"}


def test_a_missing_root_is_a_usage_error(tmp_path):
    with pytest.raises(UsageError, match=r"no folder or file at .*nowhere"):
        Folder([tmp_path / "nowhere"])
