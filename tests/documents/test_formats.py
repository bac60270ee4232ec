import json
import unicodedata

import pytest

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_document
from citescout.web.conversion import _from_html
from tests.support.indexed import outline, passages
from tests.support.samples import cell, docx, notebook, paragraph, pdf, table

PROSE = "Some words about the matter at hand. " * 12

MARKDOWN = """\
Guide
=====
Welcome to the café.

Install
-------
1. ```sh
   # not a heading
   ```

<!--
# nor this
-->

## [Use](#use) {#use} ##
Run it.

---
After a rule.
"""

RESTRUCTURED = """\
=====
Guide
=====
Welcome to the café::

    Not a title
    -----------

Install :mod:`acme`
===================
Run it.

Linux
-----
Use apt.

Use
===
Run it.
"""

ASCIIDOC = """\
= Guide
Welcome to the café.

[[install]]
== Install
[source,sh]
----
== not a title
----

=== Linux
Use apt.
"""

HTML = """\
<html><head><title>Guide | Acme</title><style>p { color: red }</style></head>
<body><nav><ul><li>Home<li>Pricing</ul></nav><div class="breadcrumbs">Home</div>
<h1>Guide<a class="headerlink" href="#">¶</a></h1>
<script>
track("<p>visit</p>")
</script>
<p>Welcome to <b>the</b>
   café &amp;&#10;bar.
<h2>Plans</h2>
<table><tr><th>Plan<th>Size</tr>
<tr><td><p>Starter</p><td>50&nbsp;GB</table>
<pre>if a &lt; b:
    run()</pre>
<footer>Copyright</footer>
"""

SAMPLES = {"a.md": MARKDOWN, "a.txt": MARKDOWN, "a.rst": RESTRUCTURED, "a.adoc": ASCIIDOC}
SAMPLES |= {"a.html": HTML, "a.py": f"# café\ndef a():\n  {PROSE}\n\ndef b():\n  {PROSE}\n"}


@pytest.mark.parametrize("path", ["a.md", "README.MD", "llms-full.txt"])
def test_markdown_headings(path):
    assert outline(path, MARKDOWN) == [(1, "Guide"), (5, "Guide > Install"), (15, "Guide > Use")]


def test_restructured_text_titles():
    assert outline("a.rst", RESTRUCTURED) == [
        (1, "Guide"),
        (9, "Guide > Install acme"),
        (13, "Guide > Install acme > Linux"),
        (17, "Guide > Use"),
    ]


def test_asciidoc_titles():
    expected = [(1, "Guide"), (4, "Guide > Install"), (11, "Guide > Install > Linux")]
    assert outline("a.adoc", ASCIIDOC) == expected


@pytest.mark.parametrize(
    "front",
    ['---\n# a comment\ntitle: "Keys"\ntags: [a]\n---', "+++\n\ntitle = 'Keys'\ntags = []\n+++"],
)
@pytest.mark.parametrize("heading", ["# Keys", ""])
def test_front_matter_stands_apart_and_gives_the_title(front, heading):
    found = passages("a.md", f"{front}\n{heading}\nOne each.\n\n## Rotate\nOften.")
    assert [(p.last_line, p.place, p.heading) for p in found] == [
        (5, "front matter", "Keys"),
        (7, "", "Keys"),
        (10, "", "Keys > Rotate"),
    ]


def test_rules_at_the_top_are_not_front_matter():
    assert outline("a.md", "---\n# One\ntext\n\n---\n# Two\ntext")[-2:] == [(2, "One"), (6, "Two")]


def test_headings_count_inside_jsx_wrappers_but_not_in_indented_code():
    text = "# A\nText.\n<Tabs>\n  <Tab>\n    ## B\n    Text.\n  </Tab>\n</Tabs>"
    assert outline("a.mdx", text) == outline("a.md", text) == [(1, "A"), (5, "A > B")]
    assert outline("a.md", "# A\n\n    # a comment\n") == [(1, "A")]


@pytest.mark.parametrize("rest", ["", "```py\n# a comment\n```\n"])
def test_an_unclosed_fence_swallows_no_heading(rest):
    assert outline("a.md", f"# A\n```sh\nls\n\n# B\nText.\n{rest}") == [(1, "A"), (5, "B")]


def test_html_keeps_its_words_on_their_lines_and_drops_the_rest():
    table = "| Plan | Size\r|---|---\n| Starter | 50 GB"
    assert [(p.first_line, p.heading, p.text) for p in passages("a.html", HTML)] == [
        (3, "Guide", "# Guide\n\n\n\nWelcome to the\ncafé & bar."),
        (9, "Guide > Plans > Plan, Size", f"## Plans\n{table}"),
        (12, "Guide > Plans", "```\rif a < b:\n    run()\r```"),
    ]


def test_minified_html_has_the_same_sections_on_line_one():
    assert outline("a.html", HTML.replace("\n", "")) == [
        (1, heading) for _, heading in outline("a.html", HTML)
    ]


def test_html_lists_keep_their_numbers_and_a_page_header_only_its_title():
    page = """<header><h1><a href="/">Acme</a></h1><a href="/">Log in</a></header>
<ol start="3"><li>Stop<a href="#stop">¶</a>
<ul><li>now</ul>
<li>Start</ol>"""
    assert read_document("a.html", page.encode()).text == "# Acme\n3. Stop\n- now\n4. Start"


def test_a_section_about_navigation_is_content():
    page = '<div class="section" id="navigation"><h1><a id="nav">Navigation</a></h1>Go left.</div>'
    assert read_document("a.html", page.encode()).text.split() == ["#", "Navigation", "Go", "left."]


def test_content_inside_unclosed_navigation_is_kept():
    assert [p.text for p in passages("a.html", "<nav>Home<main>Words</main>")] == ["Words"]


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("10<sup>3</sup> seats, 2<sup>n</sup>, 1<sup>st</sup>", "10^3 seats, 2^n, 1st"),
        ("<table><tr><td>int | null<td>5</table>", "| int \\| null | 5"),
        ("Up to <del>5 GB</del> 10 GB<s></s>", "Up to ~~5 GB~~ 10 GB"),
        ('Open the <span class="nav">Settings</span> menu.', "Open the Settings menu."),
        (
            '<header><a href="/">Home</a><p><a href="/qf">qf</a> is a tool.</header>',
            "qf is a tool.",
        ),
        (
            '<div id="navigation"><h2>Maps</h2><p>GPS sets the route.</div>',
            "## Maps GPS sets the route.",
        ),
        (
            '<div class="wrapper toc"><nav><a href="/">Home</a></nav><p>It takes days.</div>',
            "It takes days.",
        ),
        (
            '<nav><a href="/">Home</a><div><p>Refunds take 5 days.</div>',
            "Home Refunds take 5 days.",
        ),
        ('<nav><a href="/">Home</a> <a href="/plans">Plans</a> Go.<pre>x</pre></nav>Hi', "Hi"),
    ],
)
def test_html_means_what_it_shows(page, text):
    assert " ".join(read_document("a.html", page.encode()).text.split()) == text


def test_a_page_from_the_web_keeps_its_columns_and_exponents():
    page = "<table><tr><td>int | null</td><td>2<sup>8</sup></td></table>"
    assert "| int \\| null | 2^8 |" in _from_html(page, "")


def test_html_without_words_says_so():
    assert "no visible text" in read_document("a.html", b"<script>render()</script>").remark


def test_a_notebook_may_have_null_fields_and_outputs_in_html():
    output = {
        "data": {"text/plain": "<IPython.core.display.HTML object>", "text/html": "<b>42</b>"}
    }
    cells = [{"cell_type": "code", "source": "a", "outputs": o} for o in (None, [output])]
    notebook = json.dumps({"metadata": {"language_info": None}, "cells": cells})
    assert read_document("a.ipynb", notebook.encode()).text.endswith("```output\n42\n```\n\n")


def test_html_that_breaks_off_says_so():
    document = read_document("a.html", b"<p>One<![if x]>\n<!-- two")
    assert (document.text, document.remark[:17]) == ("One", "read up to line 2")


@pytest.mark.parametrize(
    ("path", "opening", "heading"),
    [
        ("a.py", "# Why.\n@cache\nasync def fetch(url):", "fetch"),
        ("a.py", "class Client:\n    def fetch(self):", "Client > fetch"),
        ("a.ts", "/** Why. */\nexport const fetch = async (url) => {", "fetch"),
        ("a.go", "func (c *Client) Fetch(url string) error {", "Fetch"),
        ("a.rs", "#[inline]\npub(crate) fn fetch<T>(url: T) {", "fetch"),
        ("a.java", "  public static List<String> fetch(String url) {", "fetch"),
        ("a.c", "static char *fetch(const char *url)", "fetch"),
        ("a.sh", "fetch() {", "fetch"),
        ("a.sql", "CREATE TABLE IF NOT EXISTS users (", "users"),
        ("a.toml", "# Why.\n[tool.ruff]", "tool.ruff"),
        ("a.tf", 'module "network" {', "module network"),
        ("Makefile", "test: build", "test"),
    ],
)
def test_source_is_cut_above_each_definition_and_its_comments(path, opening, heading):
    assert outline(path, f"x = 1\n\n{opening}\n      {PROSE}") == [(1, ""), (3, heading)]


@pytest.mark.parametrize("top", ["#!/bin/sh", "# Copyright"])
def test_comments_in_a_file_of_unknown_kind_are_not_headings(top):
    assert outline("deploy", f"{top}\n# Sends it.\nrsync\n") == [(1, "")]


def test_small_definitions_share_a_passage():
    assert outline("a.py", "def a(): ...\n\ndef b(): ...\n") == [(1, "a, b")]


@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("plan,size,use", "Starter,50 GB,home"),
        ('"plan";"size";"use"', "Starter;0,5 TB;home, school, club"),
        ("plan\tsize\tuse", "Starter\t50 GB\thome, school, club, shop"),
        ("sep=,\nplan, size, use,", "Starter,50 GB,home,"),
        ('"Plans, 2026",,\n,,\nplan,size,use', "Starter,50 GB,home"),
        ("Report date:,March,\nplan,size,use", "Starter,50 GB,home"),
        ("# In euros, net, as of March\nplan,size,use", "Starter,50 GB,home"),
        ("plan,size,use\nTin,1 GB,home, school, club, shop, farm", "Starter,50 GB,home"),
        (',plan,"size\n",use', "0,Starter,50 GB,home"),
    ],
)
def test_every_part_of_a_csv_knows_its_columns(top, row):
    parts = passages("a.csv", f"{top}\n" + f"{row}\n" * 300)
    assert len(parts) > 2
    assert {part.heading.split(" > ")[-1] for part in parts[1:]} == {"plan, size, use"}


def test_a_record_that_spans_lines_is_not_cut():
    parts = passages(
        "a.csv", "id,body,owner\n" + '7,"Hello,\n\nIt ""fails"".\n\nThanks",ops\n' * 99
    )
    assert len(parts) > 1
    assert all(part.text.endswith('Thanks",ops') for part in parts)


def test_a_notebook_cites_cells_and_keeps_only_text():
    picture = {"data": {"image/png": "iVBOR" * 99, "text/plain": ["<Figure size 6x4>"]}}
    content = notebook(
        cell("markdown", "# Training\n![](data:image/png;base64," + "A" * 500 + ")"),
        cell("code", ""),
        cell("code", "# fit\nfit()", {"text": ["\x1b[1mloss 0.2\ud83d\n"]}, picture),
    )
    assert [(p.place, p.heading, p.text) for p in passages("a.ipynb", content)] == [
        ("cell 1", "Training", "# Training\n![](data:image/png;base64,)"),
        ("cell 3", "Training", "```python\n# fit\nfit()\n```\n\n```output\nloss 0.2\n```"),
    ]


def test_a_pdf_cites_pages_under_its_bookmarks():
    content = pdf(["Keys", "Rotate them."], [], ["Often.", "2 Backups", "Nightly."],
                  bookmarks=[("Keys", 0), ("Backups", 2)])  # fmt: skip
    assert [(p.place, p.heading, p.text) for p in passages("a.pdf", content)] == [
        ("page 1", "Keys", "Keys\n\nRotate them."),
        ("page 3", "Keys", "Often."),
        ("page 3", "2 Backups", "2 Backups\n\nNightly."),
    ]
    assert read_document("a.pdf", content).remark == "no text on page 2 (blank or scanned)"


def test_a_word_document_keeps_headings_and_rows():
    content = docx(
        paragraph("Plans", "Heading1"),
        paragraph("Two &amp; more."),
        paragraph("Sizes", "Heading2"),
        table(["Plan", "Size"], ["Starter", "50 GB"]),
    )
    assert [(p.first_line, p.heading, p.text) for p in passages("a.docx", content)] == [
        (1, "Plans", "# Plans\n\nTwo & more."),
        (5, "Plans > Sizes", "## Sizes\n\n| Plan | Size\n| Starter | 50 GB"),
    ]


@pytest.mark.parametrize(
    ("path", "content", "reason"),
    [
        ("scan.pdf", pdf([], []), "scanned PDF"),
        ("locked.pdf", pdf(["Secret"], locked=True), "encrypted PDF"),
        ("page.pdf", b"<html>Not found</html>", "damaged PDF"),
        ("download", pdf(["Words"]), "PDF under another name"),
        ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(99), "encrypted"),
        ("cut.docx", docx(paragraph("Words"))[:99], "damaged Word"),
        ("garbled.docx", docx("<w:p>"), "damaged Word"),
        ("deep.docx", docx("<w:ins>" * 3000, "</w:ins>" * 3000), "nested too deeply"),
        ("deep.ipynb", b"[" * 200_000, "nested too deeply"),
        ("merge.ipynb", b"<<<<<<< HEAD", "not valid JSON"),
        ("other.ipynb", b'{"cells": [1]}', "not laid out as a notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_refused_with_the_reason(path, content, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_document(path, content)


def test_a_document_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(UnreadableError, match="unpacks to over 1 MB"):
        read_document("a.docx", docx(" " * 2 * limits.MEGABYTE))


def test_a_slow_extraction_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "EXTRACTION_SECONDS", 0)
    with pytest.raises(UnreadableError, match="took over 0 seconds"):
        read_document("a.pdf", pdf(["Words"]))


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_windows_file_gives_the_same_passages(path, encoding):
    saved = SAMPLES[path].replace("\n", "\r\n").encode(encoding)
    assert passages(path, saved) == passages(path, SAMPLES[path])


@pytest.mark.parametrize("path", SAMPLES)
def test_bare_cr_gives_the_same_passages_on_line_one(path):
    found = passages(path, SAMPLES[path].replace("\n", "\r"))
    clean = passages(path, SAMPLES[path])
    assert [(p.heading, p.text.split()) for p in found] == [
        (p.heading, p.text.split()) for p in clean
    ]
    assert {(p.first_line, p.last_line) for p in found} == {(1, 1)}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("inside", ["\f", "\u2028", "\x85", "\v", "e\u0301"])
def test_other_separators_and_decomposed_accents_move_no_line(path, inside):
    assert outline(path, SAMPLES[path].replace("café", f"caf{inside}s")) == outline(
        path, SAMPLES[path]
    )


def test_decomposed_accents_are_quoted_as_the_file_has_them():
    text = unicodedata.normalize("NFD", "café")
    assert passages("a.md", text)[0].text == text


@pytest.mark.parametrize("path", [*SAMPLES, "a.pdf", "a.docx", "a.ipynb", "a.csv", "a.toml"])
def test_an_empty_file_has_no_passages(path):
    assert passages(path, b"") == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("table.md", "| a | b |\n|---|---|\n" + "| some cell | another cell |\n" * 110_000),
        ("app.min.js", "function a(b){return b+1};" * 40_000),
        ("blob.txt", "x" * 1_000_000),
    ],
    ids=["table", "minified", "unbroken"],
)
def test_a_huge_block_is_cut_small_and_nothing_is_lost(path, text):
    parts = [passage.text for passage in passages(path, text)]
    assert max(map(len, parts)) <= 4000
    assert "".join(parts).replace("\n", "") == text.replace("\n", "")
