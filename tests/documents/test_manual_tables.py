"""Every form of table that reStructuredText, AsciiDoc and LaTeX have gives the same rows."""

import pytest

from tests.support.blocks import blocks, told

NAMES = ("Model", "Weight", "Flow")
ROWS = [(f"PX-{100 + n}", str(n), str(500 + n)) for n in range(9)]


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
    "raw.rst": ".. raw:: html\n\n   <table>  \n"
    + each("   <tr><th>{}<th>{}<th>{}</tr>\n", [NAMES])
    + each("   <tr><td>{}<td>{}<td>{}</tr> \n", ROWS),
    "commas.adoc": ",===\nModel,Weight,Flow\n\n" + each('"{}",{},{}\n', ROWS) + ",===\n",
    **{
        f"cols {n}.adoc": f"[%header,cols={cols}]\n|===\n" + each("|{}\n|{}\n|{}\n") + "|===\n"
        for n, cols in enumerate(["3*", 3, '"1,2*>"'])
    },
    "a.tex": "\\begin{tabular}{@{}lrr@{}}\\toprule\n"
    + each("{} & {} & {} \\\\\n", [NAMES])
    + "\\midrule\n"
    + each("{} & {} & ${}$ \\\\[2pt]\n", ROWS)
    + "\\bottomrule\\end{tabular}\n",
    "long.tex": "\\begin{longtable}{lll}\n"
    + "".join(
        each("{} & {} & {} \\\\ \\hline", [NAMES]) + end
        for end in ("\\endfirsthead\n", "\\endhead\n")
    )
    + "\\multicolumn{3}{r}{Continued} \\\\ \\endfoot\n"
    + each("{} & {} & {} \\\\\n", ROWS)
    + "\\end{longtable}\n",
}
MERGED = {
    "simple.rst": """\
======  =======  =====
Region  Yearly
------  --------------
\\       Plan     Seats
======  =======  =====
Europe  Basic    5

Europe  Premium  50
東京    Trial    1
======  =======  =====
""",
    "a.adoc": "[%header,cols=3]\n|===\n|Region |Yearly Plan |Yearly Seats\n"
    ".2+|Europe |Basic ^|5\ns|Premium |50\n|東京 |Trial |1\n|===\n",
    "a.tex": r"""\begin{tabular}{lll}\hline
\multirow{2}{*}{Region} & \multicolumn{2}{c}{Yearly} \\ \cmidrule(lr){2-3}
 & Plan & Seats \\ \hline
\multirow{2}{*}{Europe} & Basic & 5 \\
 & \textbf{Premium} & 50 \\
東京 & Trial & 1
\end{tabular}""",
    "a.rst": f"""\
{RULE}| Region | Yearly          |
|        +--------+--------+
|        | Plan   | Seats  |
{RULE.replace("-", "=")}| Europe | Basic  | 5      |
+        +--------+--------+
|        | Premium| 50     |
{RULE}{each(BARS + RULE, [("東京", "Trial", 1)] * 9).replace("東京  ", "東京")}""",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_row_has_its_columns_and_the_span_that_the_file_gives_it(name):
    page = f"Some pumps.\n\n{TABLES[name]}\nThat is all.\n"
    _, *rows, last = blocks(name, page)
    assert [(row.columns, row.cells) for row in rows] == [(NAMES, cells) for cells in ROWS]
    for row in rows:
        source = page[slice(*row.span)]
        assert source.count("PX-") == 1
        assert all(cell in source for cell in row.cells)
    assert "Weight" in page[slice(*rows[0].label("header").span)]
    assert (last.text, last.labels) == ("That is all.", ())


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_cell_is_in_each_of_its_rows(name):
    assert [row.text for row in blocks(name, MERGED[name])[:3]] == [
        "Region: Europe, Yearly Plan: Basic, Yearly Seats: 5",
        "Region: Europe, Yearly Plan: Premium, Yearly Seats: 50",
        "Region: 東京, Yearly Plan: Trial, Yearly Seats: 1",
    ]


@pytest.mark.parametrize(
    ("name", "page"),
    [
        (
            "a.rst",
            ".. table:: Fees\n\n   ====  ===\n   Plan  Fee\n   ====  ===\n"
            "   Tin   5\n   ====  ===\n",
        ),
        ("a.rst", ".. csv-table:: Fees\n   :header: Plan, Fee\n\n   Tin, 5\n"),
        ("a.adoc", ".Fees\n|===\n|Plan |Fee\n\n|Tin |5\n|===\n"),
        (
            "a.tex",
            r"\begin{table}[t]\resizebox{\linewidth}{!}{\begin{tabular}{ll}"
            r"Plan & Fee\\\hline Tin & 5\end{tabular}}\caption{Fees}\label{fees}\end{table}",
        ),
    ],
)
def test_a_caption_is_that_of_the_rows_alone(name, page):
    assert told(blocks(name, f"{page}\nNet.")) == ["caption Fees | Plan: Tin, Fee: 5", " | Net."]
