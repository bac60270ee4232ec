"""Spreadsheets of every format give what their author shows, each row under its labels."""

import struct
from datetime import date, timedelta
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import pytest
from xlsxwriter import Workbook

from citescout.documents.formats import read_here
from citescout.documents.formats.office.number_formats import displayed
from citescout.documents.structure.packing import pack, unpack
from citescout.documents.structure.page import Page
from citescout.documents.structure.splitting import split
from citescout.documents.tables.query import run_query
from citescout.documents.tables.whole import tables_in
from tests.support.samples import compound_file, zipped

SAMPLES = Path(__file__).with_name("samples")
PLANS = [["Plan", "Cost", "Price"], ["Tin", 1, 10], ["Old", 2, 20], ["Gold", 3, 30]]


def workbook(rows, then=lambda sheet: None):
    """A cell is a value, or a value and its format."""
    with Workbook(file := BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet("S")
        for r, row in enumerate(rows):
            for c, cell in enumerate(row):
                value, style = cell if isinstance(cell, tuple) else (cell, None)
                sheet.write(r, c, value, style and book.add_format(style))
        then(sheet)
    return file.getvalue()


def rows_of(name, content):
    document = read_here(name, content)
    return [block.text for block in document.blocks], document.remark


@pytest.mark.parametrize("name", ["prices.xlsx", "prices.xls", "prices.ods"])
def test_a_row_is_cited_by_sheet_and_number_with_its_values_as_displayed(name):
    document = read_here(name, (SAMPLES / name).read_bytes())
    assert [(b.place, document.text[slice(*b.span)]) for b in document.blocks] == [
        ("sheet Prices, row 3", "| Europe | Basic | 10.00 € | 0.0% | 1 Jan 2026"),
        ("sheet Prices, row 4", "| Europe | Premium | 1,234.50 € | 7.5% | 1 Mar 2026"),
        ("sheet Prices, row 8", "| Lyon | 12"),
    ]
    assert [passage.heading for passage in split(document)][1:] == [
        "Prices > Price list > Region, Plan, Price, Discount, Since",
        "Prices > Depot, Bays",
    ]
    assert document.remark == "not read: 1 hidden sheet"


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (-1234.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "($1,234.50)"),
        (-5, "0;[Red]0", "-5"),
        (-5, "0;-0", "-5"),
        (-0.001, "0.0", "0.0"),
        (0, '_(* #,##0_);_(* \\(#,##0\\);_(* "-"??_);_(@_)', "-"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (123, "00000", "00123"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (4.5, '0.00" €/kg"', "4.50 €/kg"),
        (46023, "mm-dd-yy", "2026-01-01"),
        (46023.75, "dddd, d mmmm yy h:mm AM/PM", "Thursday, 1 January 26 6:00 PM"),
        (1.5 + 61 / 86400, "[h]:mm:ss", "36:01:01"),
        (61.5 / 86400, "mm:ss.0", "01:01.5"),
        (7, "@", "7"),
        (7, "0 kg", "7 kg"),
        (46082, '[$-411]ggge"年"m"月"d"日"', "2026年3月1日"),
        (46082, "[$-404]e/m/d", "2026/3/1"),
        (46082, "d/m/bbbb", "1/3/2026"),
    ],
)
def test_a_number_is_as_displayed(value, code, text):
    assert displayed(value, code) == text


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (1234.5, 44, "$1,234.50"),
        (-1234.5, 41, "(1,235)"),
        (46082, 31, "2026-03-01"),
        (0.5, 33, "12:00:00"),
        (date(2026, 3, 1), 14, "2026-03-01"),
        (timedelta(hours=30), 46, "30:00:00"),
        (True, 0, "TRUE"),
    ],
)
def test_a_format_that_a_workbook_names_only_by_number(value, code, text):
    assert read_here("a.xlsx", workbook([[(value, {"num_format": code})]])).text == text


def queried(sql, name, content):
    document = unpack(name, pack(read_here(name, content)))
    return run_query(sql, {"t": tables_in(Page(document, document.blocks))[0]})


def test_a_query_has_the_stored_values_and_says_so():
    formats = [{"num_format": code} for code in ("dd/mm/yyyy", "0", "0%", '0.0,,"M"')]
    rows = [
        [f"K-{n}", *zip([date(2025, n, 4), 2 + n / 10, 0.0125, 1_240_000], formats, strict=True)]
        for n in (1, 2, 3)
    ]
    struck = ["K-4", "", (50.5, {"num_format": "0", "font_strikeout": True})]
    content = workbook([["Lot", "Sent", "Mass", "Rate", "Worth"], *rows, struck])
    result = queried("SELECT MAX(sent), SUM(mass), SUM(rate), SUM(worth) FROM t", "a.xlsx", content)
    assert result.rows == [("2025-03-04", 6.6, 3.75, 3_720_000)]
    assert "In mass, stored values were used, such as 2.1 for 2." in result.notes


@pytest.mark.parametrize("name", ["prices.xlsx", "prices.xls", "prices.ods"])
def test_every_format_keeps_what_is_behind_its_cells(name):
    row = read_here(name, (SAMPLES / name).read_bytes()).blocks[1]
    assert row.stored == (None, None, 1234.5, 7.5, "2026-03-01")


def test_the_zero_that_stands_in_for_a_formulas_value_is_not_quoted():
    content = workbook(
        [["Item", "Cost"], ["Rent", 0], ["Total", "=B2"]],
        lambda sheet: sheet.write_row(3, 0, ["Cap"]) or sheet.write_formula(3, 1, "=2+3", None, 5),
    )
    assert rows_of("a.xlsx", content) == (
        ["Item: Rent, Cost: 0", "Item: Total, Cost: [not calculated]", "Item: Cap, Cost: 5"],
        "not read: 1 uncalculated formula",
    )


def edited(content, *changes):
    archive = ZipFile(BytesIO(content))
    parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in changes:
        parts = {name: xml.replace(old, new) for name, xml in parts.items()}
    return zipped(parts)


def test_a_zero_that_excel_calculated_is_a_value():
    content = edited(workbook([["=1-1"]]), (' fullCalcOnLoad="1"', ""))
    assert rows_of("a.xlsx", content) == (["0"], "")


def test_a_strict_workbook_is_read_with_its_iso_dates():
    content = edited(
        workbook([["Plan", "Since"], ["Tin", (7, {"num_format": "d mmm yyyy"})]]),
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
        ("schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"),
        ("><v>7</v>", ' t="d"><v>2026-03-01</v>'),
    )
    assert rows_of("a.xlsx", content) == (["Plan: Tin, Since: 1 Mar 2026"], "")


def test_the_header_of_an_excel_table_may_hold_figures():
    columns = {"columns": [{"header": "10"}, {"header": "20"}]}
    content = workbook([[], [1, 2]], lambda sheet: sheet.add_table("A1:B2", columns))
    assert rows_of("a.xlsx", content)[0] == ["10: 1, 20: 2"]


def test_tables_side_by_side_are_written_apart_under_the_title_of_both():
    rows = [["Ledger ($ in thousands)"], [], ["Name", "Pay", None, "Vendor", "Owed"]]
    document = read_here("a.xlsx", workbook([*rows, ["Ann", 5, None, "Globex", 7]]))
    assert document.text.split("\n\n") == [
        "Ledger",
        "$ in thousands",
        "| Name | Pay\n|---|---\n| Ann | 5",
        "| Vendor | Owed\n|---|---\n| Globex | 7",
    ]
    assert {document.text[slice(*b.label("unit").span)] for b in document.blocks} == {
        "$ in thousands"
    }


def test_the_rows_of_a_long_sheet_share_passages(monkeypatch):
    monkeypatch.setattr("citescout.documents.formats.office.sheets._ROWS_ALONE", 2)
    found = split(read_here("a.xlsx", workbook(PLANS)))
    assert [passage.place for passage in found] == ["sheet S, rows 2-4"]


@pytest.mark.parametrize("text", ["Item\tCount\nGasket\t4", "<table><tr><td>Gasket<td>4</table>"])
def test_an_export_that_only_has_the_name_xls_is_read(text):
    assert read_here("a.xls", text.encode()).text.endswith("| Gasket | 4")


def xlsx(how):
    def hide(sheet):
        options = {"hidden": True, "level": int(how == "group")}
        sheet.set_row(2, options=options)
        sheet.write_comment("A3", "Retired")
        if how == "filter":
            sheet.autofilter("A1:C4")
            sheet.filter_column(0, "x != Old")
        else:
            sheet.set_column(1, 1, options=options)

    return workbook(PLANS, hide)


def xls(how):
    def record(kind, layout, *values):
        return struct.pack(f"<HH{layout}", kind, struct.calcsize(f"<{layout}"), *values)

    def opening(kind):
        return record(0x809, "4H2I", 0x600, kind, 0, 0, 0, 0)

    level, end = int(how == "group"), record(0xA, "")
    book = opening(5) + record(0x31, "5H4B2B1s", 200, 0, 0, 400, *[0] * 5, 1, 0, b"A")
    book += record(0xE0, "3H14x", 0, 0, 0xFFF4) * 16
    book += record(0x85, "I4B1s", len(book) + 17, 0, 0, 1, 0, b"S") + end + opening(0x10)
    if how == "filter":
        book += record(0x9B, "")
    else:
        book += record(0x7D, "6H", 1, 1, 2000, 0, 1 | level << 8, 0)
    book += record(0x200, "2I3H", 0, 4, 0, 3, 0) + record(0x208, "4H4xI", 2, 0, 3, 255, 32 | level)
    for r, row in enumerate(PLANS):
        for c, text in enumerate(map(str, row)):
            book += record(0x204, f"4HB{len(text)}s", r, c, 0, len(text), 0, text.encode())
    return compound_file({"Workbook": (book + end).ljust(4096, b"\0")})


def ods(how):
    def hidden(kind, inner=""):
        state = {"filter": "filter" if kind == "row" else "visible"}.get(how, "collapse")
        line = f'<table-{kind} visibility="{state}">{inner}</table-{kind}>'
        group = f'<table-{kind}-group display="false">{line}</table-{kind}-group>'
        return group if how == "group" else line

    table = f"<table-column/>{hidden('column')}"
    for row in PLANS:
        cells = "".join(f"<table-cell><p>{cell}</p></table-cell>" for cell in row)
        table += hidden("row", cells) if "Old" in row else f"<table-row>{cells}</table-row>"
    body = f"<body><spreadsheet><table>{table}</table></spreadsheet></body>"
    return zipped({"content.xml": f"<document>{body}</document>"})


def xml_book(table, styles="", after=""):
    urn = "urn:schemas-microsoft-com:office:spreadsheet"
    sheet = f'<Worksheet ss:Name="S"><Table>{table}</Table>{after}</Worksheet>'
    return f'<Workbook xmlns="{urn}" xmlns:ss="{urn}">{styles}{sheet}</Workbook>'.encode()


def xml(how):
    table = '<Column ss:Index="2" ss:Hidden="1"/>' * (how == "hand")
    for row in PLANS:
        cells = "".join(f"<Cell><Data>{cell}</Data></Cell>" for cell in row)
        table += f'<Row ss:Hidden="{int("Old" in row)}">{cells}</Row>'
    in_use = '<AutoFilter Range="R1C1:R4C3"><AutoFilterColumn/></AutoFilter>'
    return xml_book(table, after=in_use * (how == "filter"))


FORMATS = [("a.xlsx", xlsx), ("a.xls", xls), ("a.ods", ods), ("a.xls", xml)]


@pytest.mark.parametrize(("name", "write"), FORMATS)
def test_what_the_author_hid_is_left_out_with_a_remark(name, write):
    assert rows_of(name, write("hand")) == (
        ["Plan: Tin, Price: 10", "Plan: Gold, Price: 30"],
        "not read: 1 hidden row, 1 hidden column",
    )


@pytest.mark.parametrize(
    ("name", "write", "how"),
    [*((*each, "filter") for each in FORMATS), *((*each, "group") for each in FORMATS[:3])],
)
def test_what_a_filter_or_a_collapsed_group_hides_is_data(name, write, how):
    rows, remark = rows_of(name, write(how))
    assert (rows[1], remark) == ("Plan: Old, Cost: 2, Price: 20", "")


def test_a_row_stays_hidden_in_an_open_group_or_under_an_idle_filter():
    def hide(sheet):
        sheet.autofilter("A1:C4")
        for row in 1, 2:
            sheet.set_row(row, options={"level": 1, "hidden": row == 2})

    assert "Old" not in read_here("a.xlsx", workbook(PLANS, hide)).text


def test_a_merged_cell_shows_though_its_first_row_is_hidden():
    def hide(sheet):
        sheet.merge_range("A2:A3", "Tin")
        sheet.set_row(1, options={"hidden": True})

    assert rows_of("a.xlsx", workbook(PLANS, hide))[0][0] == "Plan: Tin, Cost: 2, Price: 20"


def test_excel_2003_xml_has_its_formats_gaps_and_merges():
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    styles = '<Style ss:ID="p"><NumberFormat ss:Format="Percent"/></Style>'
    styles += '<Style ss:ID="d"><NumberFormat ss:Format="Short Date"/></Style>'
    rows = [
        cell("Plan") + cell("Since") + cell("Rate"),
        cell("Tin", more='ss:MergeDown="1"') + cell(0.075, "Number", 'ss:Index="3" ss:StyleID="p"'),
        cell("2026-03-01T00:00:00.000", "DateTime", 'ss:Index="2" ss:StyleID="d"'),
    ]
    content = xml_book("".join(f"<Row>{row}</Row>" for row in rows), styles)
    assert rows_of("a.xls", content)[0] == [
        "Plan: Tin, Rate: 7.50%",
        "Plan: Tin, Since: 2026-03-01",
    ]
