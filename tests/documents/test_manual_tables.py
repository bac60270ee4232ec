"""Every form of table that reStructuredText and AsciiDoc have gives the same rows."""

import pytest

from citescout import Scout

NAMES = ("Model", "Weight", "Flow")
ROWS = [(f"PX-{100 + n}", str(n), str(500 + n)) for n in range(150)]


def each(form, rows=(NAMES, *ROWS)):
    return "".join(form.format(*row) for row in rows)


RULE, BARS = "+--------" * 3 + "+\n", "| {:7}" * 3 + "|\n"
EQUALS, COLUMNS = "======  ======  ====\n", "{:8}{:8}{}\n"
TABLES = {
    "list.rst": ".. list-table:: Pumps\n   :header-rows: 1\n\n"
    + each("   * - {}\n     - {}\n     - {}\n"),
    "csv.rst": '.. csv-table::\n   :header: "Model", "Weight", "Flow"\n\n'
    + each("   {}, {}, {}\n", ROWS),
    "semicolons.rst": ".. csv-table::\n   :header: Model, Weight, Flow\n   :delim: ;\n\n"
    + each("   {}; {}; {}\n", ROWS),
    "bars.rst": ".. csv-table::\n   :delim: |\n   :header-rows: 1\n\n" + each("   {} | {} | {}\n"),
    "padded.rst": ".. csv-table::\n   :header-rows: 1\n\n" + each("   {},   {},   {}\n"),
    "grid.rst": RULE + each(BARS, [NAMES]) + RULE.replace("-", "=") + each(BARS + RULE, ROWS),
    "simple.rst": EQUALS + each(COLUMNS, [NAMES]) + EQUALS + each(COLUMNS, ROWS) + EQUALS,
    "rows.adoc": '[options="header"]\n|===\n' + each("|{} |{} |{}\n") + "|===\n",
    "cells.adoc": "|===\n|Model |Weight |Flow\n\n" + each("|{}\n|{}\n|{}\n\n", ROWS) + "|===\n",
}
MERGED = {
    "a.rst": f"""\
{RULE}| Region | Yearly          |
|        +--------+--------+
|        | Plan   | Seats  |
{RULE.replace("-", "=")}| Europe | Basic  | 5      |
+        +--------+--------+
|        | Premium| 50     |
{RULE}{each(BARS + RULE, [("東京", "Trial", 1)] * 9).replace("東京  ", "東京")}""",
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


@pytest.mark.parametrize(
    "top",
    [
        *(
            f"[%header,cols={cols}]\n|===\n|Model\n|Weight\n|Flow\n"
            for cols in ("3*", 3, '"1,2*>"')
        ),
        "|===\n|Model |Weight |Flow\n\n",
    ],
)
def test_cells_with_no_blank_line_between_rows_are_counted_into_columns(ask, top):
    page = top + each("|{}\n|{}\n|{}\n", ROWS) + "|===\n"
    for n in 0, 110:
        text = ask({"a.adoc": page}, f"What is the flow of the PX-{100 + n}?").text
        assert text.startswith("| Model | Weight | Flow |\n")
        assert f"\n| PX-{100 + n} | {n} | {500 + n} " in text
        assert "PX-249" not in text


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_cell_is_in_each_of_its_rows(ask, name):
    assert ask({name: MERGED[name]}, "Premium seats").text.split("\n") == [
        "| Region | Yearly Plan | Yearly Seats |",
        "|---|---|---|",
        "| Europe | Basic | 5 |",
        "| Europe | Premium | 50 [1] |",
    ]
