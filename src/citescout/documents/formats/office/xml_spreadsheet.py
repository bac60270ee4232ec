"""The XML spreadsheets of Excel 2003, which reporting tools still export under the name `.xls`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from citescout.documents.formats.office.number_formats import displayed, serial_of, stored
from citescout.documents.formats.office.package import number, parsed
from citescout.documents.formats.office.sheets import Sheet, hidden_by_hand
from citescout.documents.formats.writer import Run, Writer
from citescout.documents.structure.cells import NOT_CALCULATED
from citescout.documents.structure.grid import Cell

_NAMED_FORMATS = {
    "General Number": "General", "Fixed": "0.00", "Standard": "#,##0.00", "Percent": "0.00%",
    "Currency": '"$"#,##0.00', "Euro Currency": '"€"#,##0.00', "Scientific": "0.00E+00",
    "Short Date": "yyyy-mm-dd", "Medium Date": "d-mmm-yy", "Long Date": "d mmmm yyyy",
    "Short Time": "h:mm", "Medium Time": "h:mm AM/PM", "Long Time": "h:mm:ss AM/PM",
    "General Date": "yyyy-mm-dd h:mm", "Yes/No": '"Yes";"Yes";"No"', "On/Off": '"On";"On";"Off"',
    "True/False": '"True";"True";"False"',
}  # fmt: skip
_MARKUP = {"B": "bold", "S": "struck", "Sup": "raised", "Sub": "lowered"}
_MOST_REPEATS = 2**16


def xml_sheets(text: str, writer: Writer) -> Iterator[Sheet]:
    book = parsed(re.sub(r"^\s*<\?xml[^>]*>", "", text).encode())
    styles = _styles(book)
    for source in book.iter("Worksheet"):
        is_hidden = "Hidden" in source.findtext("WorksheetOptions/Visible", "")
        sheet, hidden = Sheet(source.get("Name", ""), is_hidden=is_hidden), set[int]()
        inherited: dict[int, str | None] = {}
        for columns, column in _numbered(source.findall("Table/Column"), "Span"):
            sheet.hidden_columns.update(columns if column.get("Hidden") == "1" else ())
            inherited |= dict.fromkeys(columns, column.get("StyleID"))
        for rows, row in _numbered(source.findall("Table/Row"), "Span"):
            hidden.update(rows if row.get("Hidden") == "1" else ())
            for columns, cell in _numbered(row.findall("Cell"), "MergeAcross"):
                name = cell.get("StyleID") or row.get("StyleID") or inherited.get(columns.start)
                code, font = styles.get(name or "Default", ("General", Run()))
                figure = _figure(cell, code)
                runs = (
                    list(_value(cell, font))
                    if figure is None
                    else [replace(font, text=displayed(figure, code))]
                )
                writer.left_out["uncalculated formula"] += runs == [Run(NOT_CALCULATED)]
                place = rows.start, columns.start
                if (shown := writer.inline(runs)).strip():
                    is_bold = all(run.bold for run in runs if run.text.strip())
                    behind = None if figure is None else stored(figure, code)
                    sheet.cells[place] = Cell(shown, is_bold=is_bold, stored=behind)
                    sheet.merge(*place, number(cell.get("MergeDown")) + 1, len(columns))
                sheet.comments += [(place, "".join(c.itertext())) for c in cell.iter("Comment")]
        sheet.hidden_rows = hidden_by_hand(hidden, {}, _filtered(source))
        yield sheet


def _numbered(elements: list[Element], span: str) -> Iterator[tuple[range, Element]]:
    """Each follows the one before it, unless it gives its own index."""
    end = 0
    for element in elements:
        start = number(element.get("Index"), end + 1) - 1
        end = start + 1 + min(max(number(element.get(span)), 0), _MOST_REPEATS)
        yield range(start, end), element


def _styles(book: Element) -> dict[str, tuple[str, Run]]:
    given: dict[str, dict[str, str]] = {}
    for style in book.iter("Style"):
        own = {key: value for part in style for key, value in part.attrib.items()}
        given[style.get("ID", "")] = given.get(style.get("Parent", ""), {}) | own
    return {
        name: (_code(style.get("Format", "General")), _font(style)) for name, style in given.items()
    }


def _code(name: str) -> str:
    return _NAMED_FORMATS.get(name, name)


def _font(style: dict[str, str]) -> Run:
    return Run(struck=style.get("StrikeThrough") == "1", bold=style.get("Bold") == "1")


def _figure(cell: Element, code: str) -> float | None:
    text = cell.findtext("Data", "").strip()
    if cell.find("Data[@Type='Number']") is not None:
        return float(text) if re.fullmatch(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?", text) else None
    is_date = cell.find("Data[@Type='DateTime']") is not None
    return serial_of(text) if is_date and text and code != "General" else None


def _value(cell: Element, font: Run) -> Iterator[Run]:
    data = cell.find("Data")
    kind, text = ("", "") if data is None else (data.get("Type"), (data.text or "").strip())
    if cell.get("Formula") and not text and kind != "String":
        yield Run(NOT_CALCULATED)
    elif kind == "Boolean":
        yield replace(font, text="TRUE" if text == "1" else "FALSE")
    elif data is not None:
        yield from _runs(data, font)


def _runs(element: Element, font: Run) -> Iterator[Run]:
    if element.tag in _MARKUP:
        font = replace(font, **{_MARKUP[element.tag]: True})  # type: ignore[arg-type]
    yield replace(font, text=element.text or "")
    for child in element:
        yield from _runs(child, font)
        yield replace(font, text=child.tail or "")


def _filtered(sheet: Element) -> Iterator[range]:
    for found in sheet.findall("AutoFilter[AutoFilterColumn]"):
        rows = [int(row) for row in re.findall(r"R(\d+)", found.get("Range", ""))]
        yield range(min(rows, default=1) - 1, max(rows, default=_MOST_REPEATS))
