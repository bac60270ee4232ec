"""One document, written in each format, gives the same blocks with the same labels."""

import json
from random import Random

import pytest

from citescout.documents.formats import read_here
from citescout.documents.formats.blocks import blocks_of
from tests.support.samples import word, zipped

WORDS = "pump valve gasket filter sensor relay bracket nozzle spring washer".split()  # noqa: SIM905


def outline(random, terms):
    """Headings, prose, lists after their lead-in, tables and terms, in any order."""

    def words(count):
        return " ".join(random.choices(WORDS, k=count)).capitalize()

    def sentence():
        return f"{words(random.randint(3, 9))} takes {random.randint(2, 99)} days."

    def table():
        names = random.sample(WORDS, random.randint(2, 4))
        figures = [[str(random.randint(1, 999)) for _ in range(2)] for _ in names]
        return [
            ["Part", "Weight", "Price"],
            *([n, *f] for n, f in zip(names, figures, strict=True)),
        ]

    parts = [("h1", words(2))]
    for _ in range(random.randint(2, 4)):
        parts.append(("h2", words(3)))
        for kind in random.choices(["p", "ul", "table", *["dl"] * terms], k=random.randint(1, 4)):
            parts.append(("p", f"{words(4)}:" if kind == "ul" else f"{sentence()} {sentence()}"))
            if kind == "ul":
                parts.append((kind, [sentence() for _ in range(random.randint(2, 4))]))
            elif kind == "table":
                parts.append((kind, table()))
            elif kind == "dl":
                parts.append((kind, [(name, sentence()) for name in random.sample(WORDS, 2)]))
    return parts


def each(form, items):
    return "".join(
        form.format(*item if isinstance(item, tuple | list) else [item]) for item in items
    )


def rows(row, header=None):
    return lambda table: each(header or row, table[:1]) + each(row, table[1:])


def within(form, inner):
    return lambda value: form.replace("…", inner(value))


def listed(form):
    return lambda items: each(form, items)


def in_word(style, more=""):
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{more}</w:pPr><w:r><w:t>{{}}</w:t></w:r></w:p>'


MARKDOWN = {
    "h1": "# {}\n".format,
    "h2": "## {}\n".format,
    "p": "{}\n".format,
    "ul": listed("- {}\n"),
    "dl": listed("{}\n: {}\n\n"),
    "table": rows("| {} | {} | {} |\n", "| {} | {} | {} |\n|---|---|---|\n"),
}
HTML = {
    **{tag: f"<{tag}>{{}}</{tag}>".format for tag in ("h1", "h2", "p")},
    "ul": within("<ul>…</ul>", listed("<li>{}</li>")),
    "dl": within("<dl>…</dl>", listed("<dt>{}</dt><dd>{}</dd>")),
    "table": within(
        "<table>…</table>", rows("<tr>" + "<td>{}</td>" * 3, "<tr>" + "<th>{}</th>" * 3)
    ),
}
RESTRUCTURED = MARKDOWN | {
    "h1": lambda title: f"{title}\n{'=' * len(title)}\n",
    "h2": lambda title: f"{title}\n{'-' * len(title)}\n",
    "dl": listed("{}\n    {}\n\n"),
    "table": within(
        ".. list-table::\n   :header-rows: 1\n\n…", rows("   * - {}\n     - {}\n     - {}\n")
    ),
}
ASCIIDOC = MARKDOWN | {
    "h1": "= {}\n".format,
    "h2": "== {}\n".format,
    "ul": listed("* {}\n"),
    "dl": listed("{}:: {}\n"),
    "table": within("[%header]\n|===\n…|===\n", rows("|{} |{} |{}\n")),
}
LATEX = MARKDOWN | {
    "h1": "\\section{{{}}}\n".format,
    "h2": "\\subsection{{{}}}\n".format,
    "ul": within("\\begin{itemize}\n…\\end{itemize}\n", listed("\\item {}\n")),
    "dl": within("\\begin{description}\n…\\end{description}\n", listed("\\item[{}] {}\n")),
    "table": within("\\begin{tabular}{lll}\n…\\end{tabular}\n", rows("{} & {} & {} \\\\\n")),
}
WORD = {
    "h1": in_word("Heading1", '<w:outlineLvl w:val="0"/>').format,
    "h2": in_word("Heading2", '<w:outlineLvl w:val="1"/>').format,
    "p": in_word("Normal").format,
    "ul": listed(in_word("List", '<w:numPr><w:ilvl w:val="0"/><w:numId w:val="1"/></w:numPr>')),
    "table": within("<w:tbl>…</w:tbl>", rows(f"<w:tr>{f'<w:tc>{in_word(0)}</w:tc>' * 3}</w:tr>")),
}
BULLETS = (
    '<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:numFmt w:val="bullet"/>'
    '<w:lvlText w:val="•"/></w:lvl></w:abstractNum>'
    '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
)
ODT_CELL = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
OPENDOCUMENT = {
    "h1": '<text:h text:outline-level="1">{}</text:h>'.format,
    "h2": '<text:h text:outline-level="2">{}</text:h>'.format,
    "p": "<text:p>{}</text:p>".format,
    "ul": within(
        "<text:list>…</text:list>", listed("<text:list-item><text:p>{}</text:p></text:list-item>")
    ),
    "table": within(
        "<table:table>…</table:table>", rows(f"<table:table-row>{ODT_CELL * 3}</table:table-row>")
    ),
}


def odt(body):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ("office", "text", "table"))
    text = f"<office:body><office:text>{body}</office:text></office:body>"
    return zipped(
        {"content.xml": f"<office:document-content {spaces}>{text}</office:document-content>"}
    )


def notebook(text):
    return json.dumps({"cells": [{"cell_type": "markdown", "source": text}]}).encode()


FORMATS = {
    "a.txt": (MARKDOWN | {"dl": RESTRUCTURED["dl"]}, str.encode),
    "a.ipynb": (MARKDOWN, notebook),
    "windows.md": (MARKDOWN, lambda text: text.replace("\n", "\r\n").encode("utf-16")),
    "a.html": (HTML, str.encode),
    "one-line.html": (HTML, lambda text: text.replace("\n", "").encode()),
    "a.eml": (HTML, lambda text: f"Content-Type: text/html\n\n{text}".encode()),
    "a.rst": (RESTRUCTURED, str.encode),
    "a.adoc": (ASCIIDOC, str.encode),
    "a.tex": (LATEX, str.encode),
    "a.docx": (WORD, lambda body: word(body, numbering=BULLETS)),
    "a.odt": (OPENDOCUMENT, odt),
}


def read(name, forms, saved, parts):
    document = read_here(name, saved("\n".join(forms[kind](value) for kind, value in parts)))
    for block in blocks_of(document):
        assert block.text.split()[-1] in document.text[slice(*block.span)]
        labels = [(label.kind, label.text) for label in block.labels]
        yield block.kind, block.text, labels, block.cells, block.columns, block.depth


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_gives_what_markdown_does(name):
    forms, saved = FORMATS[name]
    for seed in range(15):
        parts = outline(Random(seed), terms="dl" in forms)
        expected = list(read("a.md", MARKDOWN, str.encode, parts))
        assert len(expected) == sum(
            {"p": 1, "ul": len(value), "dl": len(value), "table": len(value) - 1}.get(kind, 0)
            for kind, value in parts
        )
        assert list(read(name, forms, saved, parts)) == expected
