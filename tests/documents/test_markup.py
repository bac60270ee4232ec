"""Tables, tabs and includes as documentation sites write them, and data that is no evidence."""

from base64 import b64encode, encodebytes
from pathlib import Path
from random import Random

import pytest

from citescout import Scout
from citescout.answers.quoting.quotations import cite_quoted
from citescout.documents.formats import read_document
from citescout.evidence.quotes import Quote
from tests.support.indexed import Indexed, passages

NAMES = ("Model", "Weight", "Flow")
ROWS = [(f"PX-{100 + n}", str(n), str(500 + n)) for n in range(150)]


def each(form, rows=(NAMES, *ROWS)):
    return "".join(form.format(*row) for row in rows)


def html(gap):
    row = gap.join(["<tr>", *["<td>{}</td>"] * 3, "</tr>\n"])
    head = each(row.replace("td", "th"), [NAMES])
    return f"<table>\n<thead>\n{head}</thead>\n<tbody>\n{each(row, ROWS)}</tbody>\n</table>\n"


TABLES = {
    "html.md": html(""),
    "tall.md": html("\n  "),
    "one-line.md": html("").replace("\n", "") + "\n",
    "bare.md": each("{} | {} | {}\n", [NAMES, ("---",) * 3, *ROWS]),
}


@pytest.fixture
def ask(write_docs):
    return lambda files, question: Scout(write_docs(files), "none", ranking="keyword").ask(question)


@pytest.mark.parametrize("name", TABLES)
def test_a_row_is_quoted_under_its_header_and_cited_as_the_file_has_it(write_docs, name):
    page = f"Some pumps.\n\n{TABLES[name]}\nThat is all.\n"
    scout = Scout(write_docs({name: page}), "none", ranking="keyword")
    for n in 0, 110:
        answer = scout.ask(f"What is the flow of the PX-{100 + n}?")
        row = f"| PX-{100 + n} | {n} | {500 + n} [1] |"
        assert answer.text == f"| Model | Weight | Flow |\n|---|---|---|\n{row}"
        [cited] = answer.citations
        assert cited.quote in "\n".join(page.split("\n")[cited.first_line - 1 : cited.last_line])


MERGED = {
    "a.md": "<table>\n<tr><th rowspan=2>Region<th colspan=2>Yearly</tr>\n"
    "<tr><th>Plan<th>Seats</tr>\n"
    '<tr><td rowspan="2">Europe<td>Basic<td>5</tr>\n<tr><td><b>Premium</b><td>50</tr>\n'
    "<tr><td>Asia<td>Trial<td>1</tr>\n</table>\n",
}


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_cell_is_in_each_of_its_rows(ask, name):
    assert ask({name: MERGED[name]}, "Premium seats").text.split("\n") == [
        "| Region | Yearly Plan | Yearly Seats |",
        "|---|---|---|",
        "| Europe | Premium | 50 [1] |",
    ]


def test_a_table_that_is_sample_code_stays_code(ask):
    code = "```html\n<table>\n<tr><td>walrus</td><td>b</td></tr>\n</table>\n```"
    assert ask({"a.md": code}, "walrus").text == f"{code}\n[1]"


TABS = {
    "mkdocs.md": '=== "{}"\n\n    {}\n\n',
    "docusaurus.mdx": '<TabItem value="x" label="{}">\n{}\n</TabItem>\n',
    "myst.md": ":::{{tab-item}} {}\n\n{}\n:::\n\n",
}


@pytest.mark.parametrize("name", TABS)
@pytest.mark.parametrize("more", ["", " Some words about the matter at hand." * 15])
def test_a_quotation_from_a_tab_has_its_label(ask, name, more):
    plans = [(plan, f"It has up to {n} members.{more}") for plan, n in [("Tin", 5), ("Gold", 40)]]
    page = each(TABS[name], plans) + "Prices are net.\n"
    assert "Gold:\n\nIt has up to 40 members" in ask({name: page}, "members on Gold").text
    assert ask({name: page}, "prices net").text == "Prices are net [1]."


def test_a_tab_takes_the_label_that_its_group_lists():
    values = "values={[{label: 'Tin', value: 'a'}, {value: 'b', label: 'Gold'}]}"
    page = f"<Tabs {values}>\n" + each('<TabItem value="{}">\nx\n</TabItem>\n', "abc") + "</Tabs>"
    assert [b.label("tab").text for b in read_document("a.mdx", page.encode()).blocks] == [
        "Tin",
        "Gold",
        "c",
    ]


def test_included_text_is_cited_where_it_stands_or_is_said_to_be_missing(write_docs):
    docs = write_docs({"a.md": 'Use this:\n\n--8<-- "b.yaml"', "b.yaml": "via: relay:3128"})
    reader = Indexed(docs).reader
    page = reader.lines("a.md")
    quotes = [Quote.of(reader.excerpt(page).page, reader.excerpt(page).blocks)]
    cited = cite_quoted(quotes, [page, *reader.included(page)], reader)
    assert cited.text.endswith("```\nvia: relay:3128\n```\n[2]")
    assert ([c.path for c in cited.citations], cited.warnings) == (["a.md", "b.yaml"], [])
    assert "a.md includes b.yaml" in cite_quoted(quotes, [page], reader).warnings[0]


DATA = Random(0).randbytes(9000)


@pytest.mark.parametrize(
    ("name", "blob"),
    [
        ("a.md", f"![](data:image/png;base64,{b64encode(DATA).decode()})"),
        ("a.md", f'<img src="data:image/png;base64,{encodebytes(DATA).decode().strip()}">'),
        ("a.yaml", "logo: |\n  " + encodebytes(DATA).decode().strip().replace("\n", "\n  ")),
        ("a.json", f'"logo": "{b64encode(DATA).decode()}",'),
    ],
    ids=["inline", "wrapped", "yaml", "json"],
)
def test_base64_is_in_no_passage_and_moves_no_line(name, blob):
    page = f"Red goes left.\n{blob}\nBlue goes right.\n"
    found = passages(name, page)
    assert sum(len(passage.text) for passage in found) < 200
    assert (found[-1].last_line, found[-1].text[-16:]) == (page.count("\n"), "Blue goes right.")
    assert "base64" in read_document(name, page.encode()).remark


def test_grep_reads_the_escapes_of_json(write_docs):
    reader = Indexed(write_docs({"a.json": '{"a": "K\\u00fcndigung"}'})).reader
    assert [match.text for match in reader.grep("kündigung")] == ['{"a": "K\\u00fcndigung"}']


def test_the_escapes_of_json_are_words(ask):
    answer = ask({"a.json": '{"a": "Die K\\u00fcndigung dauert lang."}'}, "Kündigung")
    assert "Kündigung" in answer.text
    assert "K\\u00fcndigung" in answer.citations[0].quote


def test_an_answer_follows_an_include(ask):
    page = "To use a proxy, set this.\n\n.. literalinclude:: b.yaml\n"
    answer = ask({"a.rst": page, "b.yaml": "via: relay:3128"}, "How do I use a proxy?")
    assert "relay:3128" in answer.text
    assert [citation.path for citation in answer.citations] == ["a.rst", "b.yaml"]


def test_a_small_image_is_not_widened_into_the_evidence(ask):
    image = f"![](data:image/png;base64,{b64encode(DATA[:600]).decode()})"
    answer = ask({"a.md": f"# Wiring\n\n{image}\n\nRed goes left.\n"}, "Where does red go?")
    assert [passage.text for passage in answer.evidence if "Red" in passage.text] == [
        "Red goes left."
    ]


def test_a_row_of_a_sheet_is_quoted_under_its_header(ask):
    content = (Path(__file__).with_name("samples") / "prices.xlsx").read_bytes()
    answer = ask({"a.xlsx": content}, "Premium discount")
    assert "Price list\n\n| Region | Plan | Price | Discount | Since |\n" in answer.text
    assert answer.citations[0].reference == "[1] a.xlsx:6-6 (sheet Prices, row 4, 1 of 2 rows)"


def test_a_row_far_down_a_table_keeps_its_header(ask):
    rows = [NAMES, ("---",) * 3, *ROWS * 12, ("QZ-1", "2", "3")]
    answer = ask({"a.md": each("| {} | {} | {} |\n", rows)}, "QZ-1")
    assert answer.text.startswith("| Model | Weight | Flow |")
