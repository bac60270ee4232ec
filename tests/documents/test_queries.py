import random
import threading
from unicodedata import normalize

import pytest

from citescout.core.errors import UsageError
from citescout.core.stopping import Stopped, stopped_by
from citescout.documents.formats import read_document
from citescout.documents.formats.blocks import blocks_of
from citescout.documents.formats.rows import all_rows, parse_rows
from citescout.documents.formats.writer import Writer
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.page import Page
from citescout.documents.tables import query
from citescout.documents.tables.query import fields_of, run_query
from citescout.documents.tables.whole import tables_in

PARCELS = """Parcel,Depot,Weight,Fee,Sent
K-1,Århus,2 kg,"$1,200.10",13/02/2024
K-2,Basel,500 g,$0.20,01/03/2024
K-3,Basel,about 3 kg,$7.00,02/03/2024
K-4,Cork,4 kg,n/a,30/04/2024
Total,,,"$1,207.30",
"""


def tables(content, path="parcels.csv"):
    document = read_document(path, content.encode())
    return tables_in(Page(document, blocks_of(document)))


def run(sql, content=PARCELS, path="parcels.csv"):
    return run_query(sql, {"t": tables(content, path)[0]})


def test_a_sum_is_exact_and_leaves_out_the_total_row():
    result = run("SELECT SUM(fee), COUNT(*) FROM t")
    assert result.rows == [(1207.3, 4)]
    assert result.notes == [
        "In fee, 1 of these rows has no value.",
        "Left out 1 total row: 'Total'.",
    ]
    assert run("SELECT fee FROM t_totals").rows == [(1207.3,)]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_an_accent_matches_however_it_was_saved(form):
    content = normalize("NFD", "Dépôt,Fee\nÅrhus,1\n") + "Århus,2\nCork,4\n"
    sql = normalize(form, "SELECT SUM(fee) FROM t WHERE dépôt = 'Århus'")
    assert run(sql, content).rows == [(3,)]


def test_units_are_converted_and_a_cell_that_is_partly_a_number_is_named():
    result = run("SELECT SUM(weight) FROM t")
    assert result.rows == [(6.5,)]
    assert "left out 1 cell that can't be read as a number: 'about 3 kg'" in result.notes[0]
    assert "500 g was read as 0.5 kg" in result.notes[1]
    assert "about 3 kg" in run("SELECT COUNT(*) FROM t WHERE weight > 1").notes[0]


def test_figures_are_not_put_in_order_by_the_alphabet_without_a_word():
    assert "by the alphabet" in run("SELECT MAX(weight_text) FROM t").notes[-1]
    content = "Parcel,Fee\n" + "K-1,not known\n" * 9 + "K-2,99\nK-3,238\nK-4,7\n"
    assert run("SELECT MAX(fee) FROM t", content).rows == [(238,)]


def test_currencies_are_not_added_without_a_word():
    result = run("SELECT SUM(fee) FROM t", "Parcel,Fee\nK-1,$5\nK-2,€7\nK-3,$9\n")
    assert result.notes == ["In fee, units are mixed and were not converted: $, €."]


@pytest.mark.parametrize(
    ("cells", "total", "is_noted"),
    [
        (["1.200,50", "3,25", "1.000"], 2203.75, False),
        (["1.200", "3.250", "12"], 4462, True),
        (["1.200", "0.25", "12"], 13.45, False),
    ],
)
def test_a_column_settles_its_decimal_mark(cells, total, is_noted):
    content = "Posten;Betrag\n" + "".join(f"P-{n};{cell}\n" for n, cell in enumerate(cells))
    result = run("SELECT SUM(betrag) FROM t", content)
    assert (result.rows, bool(result.notes)) == ([(total,)], is_noted)


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT parcel FROM t WHERE sent LIKE '2024-03%'", [("K-2",), ("K-3",)]),
        ("SELECT parcel FROM t WHERE depot = 'århus' AND depot LIKE 'ÅR%'", [("K-1",)]),
        ("SELECT COUNT(*) / 8 FROM t;", [(0.5,)]),
        ("SELECT CAST(weight_text AS INT) FROM t WHERE rowid = 3", [(3,)]),
        ("SELECT SUM(weight) OVER (ORDER BY sent ROWS 1 PRECEDING) FROM t LIMIT 2", [(2,), (2.5,)]),
        ('SELECT "Depot" -- of the first\nFROM t LIMIT 1', [("Århus",)]),
    ],
)
def test_queries(sql, rows):
    assert run(sql).rows == rows


@pytest.mark.parametrize(
    ("sql", "covered"),
    [
        ("SELECT SUM(fee) FROM t WHERE depot = 'Basel'", [1, 2]),
        ("SELECT p.depot FROM t AS p WHERE p.fee < 5 GROUP BY 1 LIMIT 1", [1]),
        (
            "SELECT (SELECT fee FROM t WHERE rowid = 1) - (SELECT fee FROM t WHERE rowid = 3)",
            [0, 2],
        ),
        ("WITH c AS (SELECT * FROM t WHERE depot = 'Cork') SELECT COUNT(*) FROM c", [3]),
        ("SELECT parcel FROM t WHERE fee = (SELECT MAX(fee) FROM t)", [0, 1, 2, 3]),
        ("SELECT parcel FROM t WHERE depot = 'from t where'", []),
    ],
)
def test_the_rows_that_a_query_covers(sql, covered):
    (coverage,) = run(sql).covered
    assert (coverage.positions, coverage.out_of) == (covered, 4)


@pytest.mark.parametrize(
    ("sql", "advice"),
    [
        ('SELECT SUM("fees") FROM t', "The columns are t(parcel, depot, weight, weight_text, fee"),
        ("SELECT * FROM parcel", "The tables are t."),
        ("SELECT SUM(weight_text) FROM t", "'2 kg' is no number"),
        ("SELECT weight_text * 2 FROM t", "Use number(weight_text)"),
        ("SELECT * FROM t WHERE t.parcel > 2", "Use number(parcel)"),
        ("SELECT MAX(sent) FROM t WHERE sent > 2023", "Use julianday(sent)"),
        ("SELECT 42", "It reads no table"),
        ("", "It reads no table"),
        ("SELEC 1", "syntax error"),
        ("SELECT '\0' FROM t", "null character"),
        ("SELECT replace(printf('%.9999c', 'x'), 'x', depot || depot || depot) FROM t", "too big"),
    ],
)
def test_a_wrong_query_is_told_how_to_mend_itself(sql, advice):
    with pytest.raises(UsageError) as raised:
        run(sql)
    assert advice in str(raised.value)


@pytest.mark.parametrize(
    "sql",
    [
        "DELETE FROM t",
        "UPDATE t SET fee = 0",
        "CREATE TABLE u AS SELECT * FROM t",
        "SELECT * FROM t; DROP TABLE t",
        "ATTACH '{file}' AS other",
        "VACUUM INTO '{file}'",
        "PRAGMA query_only = OFF",
        "SELECT * FROM t, pragma_database_list",
        "SELECT * FROM t, sqlite_master",
        "SELECT load_extension('{file}') FROM t",
    ],
)
def test_a_query_only_reads_its_tables(sql, tmp_path):
    with pytest.raises(UsageError, match="Only one SELECT"):
        run(sql.format(file=tmp_path / "made"))
    assert not (tmp_path / "made").exists()


ENDLESS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n CROSS JOIN t"
)


def test_a_query_ends_at_its_time_limit_or_when_its_question_is_stopped(monkeypatch):
    flag = threading.Event()
    flag.set()
    with stopped_by(flag), pytest.raises(Stopped):
        run(ENDLESS)
    monkeypatch.setattr(query, "QUERY_SECONDS", 0)
    with pytest.raises(UsageError, match="ran for more than"):
        run(ENDLESS)


def test_a_long_result_is_cut_and_counted():
    result = run(f"{ENDLESS} LIMIT 500")
    assert (len(result.rows), result.count) == (query.QUERY_ROWS, 500)


def test_every_column_gets_a_name_that_needs_no_quotes():
    content = (
        "| Order | Rate % | Rate % | | 2024 | Zip |\n|-|-|-|-|-|-|\n| a | 1 | 2 | x | 3 | 01067 |\n"
    )
    fields = fields_of(tables(content, "a.md")[0])
    assert list(fields) == ["order_", "rate_percent", "rate_percent_2", "column_4", "_2024", "zip"]
    assert fields["zip"].kind == "text"


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("Alien,11 Total Recall,65 Heat,60 Ronin,55", []),
        ("Shell,310 Total,200 Eni,95 Repsol,60", []),
        ("Ash,1 Elm,2 Oak,3 Yew,6", []),
        ("Ash,12 Elm,30 Total north,42 Oak,5 Yew,6 Total south,11 Grand total,53", [2, 5, 6]),
        ("World,1234 Asia,1000 Europe,200 Africa,34", [0]),
        ("Ash,10.4% Elm,20.2% Oak,9.9% Total,13.1%", [3]),
        ("Ash,120 Elm,305 Oak,17 ,442", [3]),
        ("Ash,120 Elm,305 ,425 Oak,17 Yew,3 ,20", [2, 5]),
        ("Ash,120 Elm,305 Oak,17 ,322", []),
        ("Tee,7 Reis,5 Zwischensumme,12 Salz,2 Mehl,4 Zwischensumme,6 Endsumme,18", [2, 5, 6]),
        (" ".join(f"T{n},{n}" for n in range(20, 32)) + " Forest,306", [12]),
    ],
)
def test_a_total_is_told_by_its_name_and_its_arithmetic(rows, totals):
    lines = "".join(part + ("\n" if "," in part else " ") for part in rows.split())
    assert sorted(tables(f"Name,Value\n{lines}")[0].totals) == totals


@pytest.mark.parametrize(
    ("content", "total", "doubted"),
    [
        ("Name,Net\nAsh,310\nElm,45\nOak,120\nYew,475\n", 950, "'Yew'"),
        ("No,Note,Net,Tax\n1,a,110,11\n2,b,220,22\n3,,330,33\n4,c,70,7\n5,d,9,1\n", 739, "'3'"),
        ("Name,Net\nTe,70\nRis,55\nDelsumma,125\nSalt,2\n", 252, "'Delsumma'"),
    ],
)
def test_a_row_that_only_adds_up_is_counted_and_pointed_out(content, total, doubted):
    result = run("SELECT SUM(net) FROM t", content)
    assert result.rows == [(total,)]
    assert result.notes[-1].endswith(f"may be a total, as other rows add up to it: {doubted}.")


def test_only_the_cells_of_the_rows_that_were_selected_are_said_to_be_left_out():
    assert not any(
        "about" in n for n in run("SELECT SUM(weight) FROM t WHERE depot = 'Cork'").notes
    )
    assert "the whole table has 1 cell" in run("SELECT depot FROM t WHERE weight > 3").notes[0]


@pytest.mark.parametrize(
    ("title", "last", "least", "note"),
    [
        ("Caps", "9", 9, "left out 1 cell that can't be read as a number: '(21)'"),
        ("Profit", "9", -21, "(21) was read as -21"),
        ("Q1", "31", -21, "(21) was read as -21"),
        ("Q1", "9.50", -21, ""),
    ],
)
def test_brackets_are_a_minus_only_in_accounts(title, last, least, note):
    result = run_query(
        f"SELECT MIN({title}) FROM t",
        {"t": tables(f"Name,{title}\nAsh,40\nElm,(21)\nOak,12\nYew,{last}\n")[0]},
    )
    assert result.rows == [(least,)] and note in " ".join(result.notes)


def test_tables_with_the_same_columns_stay_apart_under_their_headings():
    table = "| Item | Cost |\n|-|-|\n| Tea | 2 |\n| Jam | 5 |\n"
    found = tables(f"# May\n\n{table}\n# June\n\n{table}\nAnd later:\n\n{table}", "a.md")
    assert [(t.titles, len(t.rows)) for t in found] == [(["May"], 2), (["June"], 2), (["June"], 2)]


def test_a_row_that_does_not_fit_the_columns_is_reported():
    lines = [f"K-{n},Cork,{n}" for n in range(30)]
    lines[20] = "K-20,Cork, Ireland,20"
    result = run("SELECT COUNT(*) FROM t", "Parcel,Depot,Fee\n" + "\n".join(lines))
    assert result.rows == [(29,)]
    assert result.notes == ["Left out 1 row whose cells don't fit the columns."]


@pytest.mark.parametrize("seed", range(6))
def test_the_quick_way_through_a_long_file_gives_the_same_rows(seed):
    pick = random.Random(seed)
    lines = ["Parcel,Depot,Fee"]
    for n in range(400):
        odd = [f"K-{n},,{n}", f"K-{n},Cork", f'K-{n},"Cork,\nIreland",5', f"Total,,{n}"]
        lines.append(pick.choice(odd) if pick.random() < 0.02 else f"K-{n},Basel,{n}")
    text = "\n".join([*lines, "", "Depot,Staff", *(f"D-{n},{n}" for n in range(80))])
    assert all_rows("a.csv", text) == parse_rows("a.csv", text)


@pytest.mark.parametrize(
    ("caption", "sizes"), [("", [4]), ("Table 1 (continued)", [4]), ("Table 2: Returns", [2, 2])]
)
def test_a_table_goes_on_over_a_page_unless_it_has_a_new_caption(caption, sizes):
    writer = Writer("stock.pdf")
    for number, title in enumerate(["Table 1: Stock", caption], 1):
        writer.go_to(f"page {number}")
        rows = [["Item", "Bay", "Count"], ["Tea", "A", "2"], ["Jam", "B", "5"]]
        writer.table([[Cell(text) for text in row] for row in rows], title)
    document = writer.document()
    assert [len(table.rows) for table in tables_in(Page(document, document.blocks))] == sizes
