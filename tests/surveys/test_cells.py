import csv
import io
import sqlite3

import openpyxl
import pytest

from citescout import CitescoutError, Scout
from citescout.config.dirs import data_dir
from citescout.surveys.replies import Line, lines_in
from tests.support.script import Reply
from tests.surveys.leases import LAW

LEASE = """\
# Harbour lease

It ends on 31 March 2031. The **deposit** is [EUR 4,500](https://example.org/fees), and
is held by Norvik Bank.

The tenant may not:

- keep animals;
- sublet the store.

| Room | Rent |
|---|---|
| Store | 300 |
| Loft | 450 |

<!-- The tenant may leave at any time. -->
"""


@pytest.fixture
def cell_for(write_docs, model):
    def cell_for(reply):
        model.script = lambda request: Reply(reply)
        return Scout(write_docs({"a.md": LEASE}), model).survey("What is it?").rows[0].cells[0]

    return cell_for


@pytest.mark.parametrize(
    ("reply", "status", "lines", "shown"),
    [
        ("2031-03-31 | It ends on 31 March 2031", "answered", (3, 3), "2031."),
        (
            "EUR 4,500 | “The deposit is EUR 4,500 … held by Norvik Bank”",
            "answered",
            (3, 4),
            "Bank.",
        ),
        ("No. | sublet the store", "answered", (9, 9), "may not: sublet the store."),
        ("450 | Loft | 450", "answered", (14, 14), "Rent: 450"),
        ("Harbour lease | Harbour lease", "answered", (1, 1), "Harbour lease"),
        ("31 March 2032 | It ends on 31 March 2031", "partial", (3, 3), "2031."),
        ("one month | It ends on 31 March 2031", "partial", (3, 3), "2031."),
        ("$4,500 | The deposit is EUR 4,500", "partial", (3, 4), "Bank."),
        ("yes | The tenant may keep animals; sublet the store", "partial", (6, 9), "store."),
        ("skagen bank | is held by Norvik Bank", "partial", (3, 4), "Norvik Bank."),
        ("Skagen Bank | is held by Norvik Bank", "partial", (3, 4), "Norvik Bank."),
    ],
)
def test_a_quote_is_the_documents_own_and_must_hold_the_value(
    cell_for, reply, status, lines, shown
):
    cell = cell_for(f"1 | {reply}")
    (cited,) = cell.citations
    assert (cell.status, (cited.first_line, cited.last_line)) == (status, lines)
    assert cited.quote in LEASE and cell.text.endswith(shown)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ("1 | yes | The tenant may leave at any time", "failed"),
        ("1 | yes", "failed"),
        ("2 | NOT SAID", "failed"),
        ("1 | no", "not_found"),
        ("1 | Not said.", "not_found"),
        ("1 | SEARCH | pets", "not_found"),
    ],
)
def test_no_value_stands_without_a_quote(cell_for, reply, status):
    cell = cell_for(reply)
    assert (cell.status, cell.value, cell.citations) == (status, None, [])


@pytest.mark.parametrize(
    "reply",
    [
        "1 | yes | It may.\n2 | NOT SAID",
        "<think>\n3 | no | Or?\n</think>1 | yes | It may.\n2 | NOT SAID",
        '1. **Yes** | "It may."\n2. NOT SAID',
        "Here:\n\n| n | value | quote |\n|---|---|---|\n| 1 | YES | It may. |\n| 2 | NOT SAID | |",
        "```\n2 | NOT SAID\n1 | yes | It may.\n```\n\nI hope that helps.",
    ],
)
def test_a_reply_is_read_however_it_is_dressed(reply):
    assert lines_in(reply, 2) == {1: Line("yes", "It may."), 2: Line("NOT SAID", "")}


def test_a_quote_may_run_over_numbered_lines():
    lines = lines_in("1 | yes | It may:\n2. sublet\n2 | no | It may not.", 2)
    assert lines == {1: Line("yes", "It may:\n2. sublet"), 2: Line("no", "It may not.")}


def test_text_stays_text_in_a_spreadsheet(write_docs, model):
    text = '=HYPERLINK("https://example.org") costs -12.5 in Zürich'
    model.script = lambda request: Reply(f"1 | -12.5 | {text}")
    survey = Scout(write_docs({"@a.txt": f"{text}\n"}), model).survey("+ cost?")
    names, row = csv.reader(io.StringIO(survey.to_csv().decode("utf-8-sig")))
    assert names == [
        "Document",
        *(f"'+ cost?{n}" for n in ("", " (status)", " (quote)", " (place)")),
    ]
    assert row == ["'@a.txt", "-12.5", "answered", f"'{text}", "line 1"]
    _, cells = openpyxl.load_workbook(io.BytesIO(survey.to_xlsx())).active.rows
    assert [cell.value for cell in cells] == ["@a.txt", "-12.5", "answered", text, "line 1"]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_clauses_title_is_quoted_with_what_it_says(write_docs):
    clause = "Assignment. Neither party may transfer it without the other's consent."
    docs = write_docs({"a.txt": f"{clause} Notices go by \x1b[2Jpost.\n"})
    survey = Scout(docs, "none").survey(["What about assignment?", "How do notices go?"])
    assert survey.rows[0].cells[0].text == clause
    assert b"2Jpost" in survey.to_csv() and b"\x1b" not in survey.to_csv()


def test_saved_cells_of_a_later_format_or_damaged_are_left_as_they_are(leases, model):
    scout, file = Scout(leases, model), data_dir() / "surveys.sqlite"
    scout.survey(LAW)
    sqlite3.connect(file).execute("PRAGMA user_version = 2").connection.close()
    with pytest.raises(CitescoutError, match="Upgrade citescout"):
        scout.survey(LAW)
    file.write_bytes(b"damaged" * 100)
    with pytest.raises(CitescoutError, match="move it aside"):
        scout.survey(LAW)
    assert (file.read_bytes(), len(model.requests())) == (b"damaged" * 100, 3)
