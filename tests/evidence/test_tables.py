"""A row is quoted under the names of its columns, whatever file it is in."""

import pytest

from citescout.answers.quoting.extractive import extract
from citescout.evidence.findings import Finding
from citescout.evidence.shares import consolidate
from citescout.planning.question import read_question
from tests.answers.test_extractive import cited_answer
from tests.evidence.test_shares import evidence_for
from tests.support.samples import docx, table

NAMES = ["Service", "Region", "Timeout"]
ROWS = [[f"svc{n // 3}", ["Dublin", "Osaka", "Lima"][n % 3], str(500 + n)] for n in range(300)]


def lines(delimiter, end="\n", cell="{}", rows=(NAMES, *ROWS)):
    return "".join(delimiter.join(map(cell.format, row)) + end for row in rows)


FORMS = {
    "comma.csv": lines(","),
    "excel.csv": ("sep=;\r\n" + lines(";", "\r\n", '"{}"')).encode("utf-8-sig"),
    "titled.csv": "Limits,,\n,,\n" + lines(", "),
    "bare-cr.csv": lines(",", "\r"),
    "unicode.tsv": lines("\t").encode("utf-16"),
    "word.docx": docx(table(NAMES, *ROWS)),
    "bars.md": "".join(f"| {' | '.join(row)} |\n" for row in (NAMES, ["---"] * 3, *ROWS)),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("service", [0, 90])
def test_the_one_row_is_quoted_under_its_header(library_of, name, service):
    cited = cited_answer(
        library_of({name: FORMS[name]}), f"What is the timeout of svc{service} in Osaka?"
    )
    timeout = 501 + 3 * service
    assert [line.strip("| ") for line in cited.text.removeprefix("Limits\n\n").split("\n")] == [
        "Service | Region | Timeout",
        "---|---|---",
        f"svc{service} | Osaka | {timeout} [1]",
    ]
    assert str(timeout) in cited.citations[0].quote


def test_a_cell_keeps_its_commas_bars_and_lines(library_of):
    library = library_of({"a.csv": 'Plan,Terms\nGold,"yearly, or\nmonthly | ""flex"""\nTin,none\n'})
    assert cited_answer(library, "Gold").text.endswith(
        '| Gold | yearly, or monthly \\| "flex" [1] |'
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("figures.csv", "Gold,10\nTin,2\n"),
        ("glossary.csv", f"Gold,{'the dearest of all plans ' * 3}\nTin,cheap\n"),
        ("alone.csv", "Gold,dear\n"),
        ("list.csv", "Gold\nTin\n"),
        ("dates.csv", "2025-01-01,Gold plan\n2025-07-04,Tin plan\n"),
        ("words.csv", "Gold plan,dear\nTin plan,cheap\n"),
        ("form.docx", docx(table(["Plan", "Gold", "Sold"], ["Owner", "Sales", "Open"]))),
        ("pairs.docx", docx(table(["Gold", "dear"], ["Tin", "cheap"]))),
        ("figures.docx", docx(table(["Gold", "10", "dear"], ["Tin", "2", "cheap"]))),
    ],
)
def test_a_first_row_that_is_no_header_can_be_cited(library_of, name, content):
    assert "Gold" in cited_answer(library_of({name: content}), "Gold plan").citations[0].quote


def test_a_record_with_a_stray_delimiter_is_not_put_under_the_wrong_names(library_of):
    library = library_of({"a.csv": "Plan,Use\nGold,shops, farms, clubs\nTin,home\nLead,none\n"})
    assert cited_answer(library, "Gold").text == "| Gold | shops | farms | clubs [1] |"


def test_a_header_may_begin_with_an_empty_cell(library_of):
    library = library_of({"a.md": "||Tin|Gold|\n|-|-|-|\n|Seats|1|9|\n|Price|2|8|\n"})
    assert (
        cited_answer(library, "seats").text
        == "| | Tin | Gold |\n|---|---|---|\n| Seats | 1 | 9 [1] |"
    )


@pytest.mark.parametrize(("order", "status"), [("ORD-7", "answered"), ("ORD-99", "partial")])
def test_other_records_are_no_sure_answer(library_of, order, status):
    library = library_of({"a.csv": "order,total\nORD-7,10\nORD-8,99\n"})
    question = f"What is the total of order {order}?"
    assert (
        extract(library, read_question(question), evidence_for(library, question)).status == status
    )


@pytest.mark.parametrize("name", ["comma.csv", "titled.csv", "bare-cr.csv", "bars.md"])
def test_each_passage_of_a_table_is_shown_under_its_header(library_of, name):
    library = library_of({name: FORMS[name]})
    first, *_, last = library.index.store.passages_of(name)
    evidence = consolidate(library, [Finding("svc99 svc0", [last, first])], 8000)
    text = "\n".join(library.reader.excerpt(passage).text for passage in evidence)
    assert [text.count(word) for word in ("Service", "svc99", "svc0")] == [2, 3, 3]
    assert all(map(library.reader.holds, evidence))


def test_rows_are_told_apart_by_a_name_that_begins_with_filler(library_of):
    library = library_of({"a.csv": "Region,Timeout\nus-east,5\nap-east,6\nus-west,7\n"})
    assert cited_answer(library, "timeout in us-east").text.endswith("---|\n| us-east | 5 [1] |")


def test_a_row_far_down_a_long_file_has_its_header(library_of):
    rows = [NAMES, *([f"svc{n}", "Lima " * 20, str(n)] for n in range(2500))]
    cited = cited_answer(library_of({"a.csv": lines(",", rows=rows)}), "svc2400")
    assert cited.text.startswith("| Service | Region | Timeout |\n|---|---|---|\n| svc2400 | ")
