"""What must hold for any input. The examples are seeded, so a failure repeats."""

import os
import re
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citescout.core.errors import UnreadableError, UsageError
from citescout.documents.folder import Folder
from citescout.documents.formats import read_document
from citescout.documents.structure.splitting import split
from citescout.library import Library
from tests.support.indexed import Indexed
from tests.support.samples import cell, notebook


def seeded(examples):
    return settings(max_examples=examples, derandomize=True, deadline=None, database=None)


FRAGMENTS = [
    *(
        "",
        "  ",
        "# One",
        "## Two",
        "Title",
        "=====",
        "---",
        "+++",
        "title: x",
        "```",
        "```py",
        "~~~",
    ),
    *("| a | b |", "<!--", "-->", "    indented", "Code::", "+--+--+", "== Two", "----", "[x]"),
    *("def f():", "class A:", "    def g(self):", "@cache", "key:", '"""', "<Tab>", "\f", "\u2028"),
    *("<h1>", "</h1>", "<p>", "<pre>", "</pre>", "<table><tr><td>", "</table>", "<br>", "&#10;"),
    *("A sentence of some length. " * 15, "long " * 900, "x" * 3500, "| row |\n" * 200, "\n" * 20),
]
CHARACTERS = st.characters(codec="utf-8", exclude_characters="\0\x1a\ufeff")
LINES = st.tuples(
    st.sampled_from(FRAGMENTS) | st.text(CHARACTERS, max_size=12),
    st.sampled_from(["\n", "\n", "\n", "\n\n", "\r\n", "\r", ""]),
)
TEXTS = st.lists(LINES.map("".join), max_size=25).map("".join)
PLAIN = ["a.md", "a.mdx", "a.rst", "a.adoc", "a.py", "a.toml", "a.yaml", "a.csv"]


@pytest.mark.parametrize("path", [*PLAIN, "a.html", "a.ipynb"])
@seeded(100)
@given(text=TEXTS)
def test_passages_cover_every_line_and_hold_what_their_lines_hold(path, text):
    content = notebook(cell("markdown", text), cell("code", text)) if path == "a.ipynb" else text
    document = read_document(path, content.encode())
    if path in PLAIN:
        assert document.text == re.sub(r"\r+\n", "\n", text)
    lines = document.text.split("\n")
    passages = split(document)

    assert "".join("".join(p.text for p in passages).split()) == "".join(document.text.split())
    for passage in passages:
        held = "\n".join(lines[passage.first_line - 1 : passage.last_line])
        assert passage.text.count("\n") == passage.last_line - passage.first_line
        assert passage.text in held
        ends = lines[passage.first_line - 1], lines[passage.last_line - 1]
        if not any("\r" in line or len(line) > 1000 for line in ends):
            assert passage.text == held


@seeded(100)
@given(text=TEXTS)
def test_html_words_stay_on_their_lines(text):
    page = text + "\n--><p>needle</p>"
    before, found, _ = read_document("a.html", page.encode()).text.rpartition("needle")
    assert not found or before.count("\n") == page.count("\n")


@seeded(300)
@given(st.sampled_from([*PLAIN, "a.html", "a.ipynb"]), st.binary(max_size=60))
def test_any_bytes_are_read_as_valid_text_or_refused(path, content):
    with suppress(UnreadableError):
        for passage in split(read_document(path, content)):
            (passage.heading + passage.text).encode()


def test_no_query_raises(docs):
    library = Library(Folder([docs]), ranking="keyword")
    library.refresh()
    syntax = st.sampled_from(
        [*"\"'()[]{}*?+-:^~\\/!|. \0\ud800", "AND", "keys", "**", "(?", "設定"]
    )

    @seeded(300)
    @given(st.lists(syntax | st.text(max_size=5), max_size=8).map("".join))
    def survives(query):
        library.search([query], 5)
        for arguments in [(query,), (query, "", True), ("keys", query)]:
            with suppress(UsageError):
                list(library.reader.grep(*arguments))

    survives()


NAMES = ["a.md", "b.md", "b.txt", "d/a.md", "d/c.html", "e.py"]
CONTENTS = st.sampled_from([b"", b"# One\nred", b"# Two\ntan", b"\0\0\1\0\0\2", b"red " * 999])
NAME = st.sampled_from(NAMES)
EDITS = st.one_of(
    st.tuples(st.sampled_from(["write", "write in secret"]), NAME, CONTENTS),
    st.tuples(st.just("rename"), NAME, NAME),
    st.tuples(st.just("delete"), NAME, st.none()),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from([b"", b"d/", b"*.md"])),
)


def apply(docs, action, name, argument):
    file = docs / name
    if action == "delete":
        file.unlink(missing_ok=True)
    elif action == "rename" and file.exists():
        file.replace(docs / argument)
    elif action.startswith("write"):
        file.write_bytes(argument)
        if action == "write in secret":
            os.utime(file, (1, 1))


def test_any_edits_and_refreshes_end_where_a_fresh_index_does(tmp_path):
    runs = count()

    @seeded(25)
    @given(st.lists(st.lists(EDITS, min_size=1, max_size=5), min_size=2, max_size=4))
    def converges(rounds):
        run = tmp_path / str(next(runs))
        (docs := run / "docs").joinpath("d").mkdir(parents=True)
        kept = Indexed(docs, refresh=False)
        for edits in rounds:
            for edit in edits:
                apply(docs, *edit)
            report = kept.index.refresh()
        fresh = Indexed(docs, index_dir=run / "fresh")
        assert kept.stored(NAMES) == fresh.stored(NAMES)
        assert kept.found("red") == fresh.found("red")
        assert (report.passages, report.skipped) == (fresh.report.passages, fresh.report.skipped)

    converges()
