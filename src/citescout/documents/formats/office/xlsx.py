"""XLSX workbooks, Transitional or Strict, read row by row from their XML.

openpyxl reads a Strict workbook as empty, lacks the built-in East Asian formats, and refuses some
pivot tables. python-calamine gives no number formats, fonts or hidden rows.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from io import BytesIO
from xml.etree.ElementTree import Element, iterparse

from citescout.documents.formats.office.number_formats import (
    EPOCH,
    EPOCH_1904,
    code_of,
    displayed,
    serial_of,
    stored,
)
from citescout.documents.formats.office.package import Package, number
from citescout.documents.formats.office.sheets import Place, Sheet, hidden_by_hand
from citescout.documents.formats.writer import Run, Writer
from citescout.documents.structure.blocks import Stored
from citescout.documents.structure.cells import NOT_CALCULATED
from citescout.documents.structure.grid import Cell

_TRUE = ("1", "true")
_COLUMNS, _ROWS = 2**14, 2**20
_UNREAD_PARTS = {"/media/": "picture", "/charts/chart": "chart", "/embeddings/": "embedded object"}
_UNREAD_PARTS |= {"/ctrlProps/": "form control", "/diagrams/data": "diagram"}
_MARGIN_CODES = re.compile(r'&(?:".*?"|K\w{6}|\d+|.)|Page|of|\W')
_ESCAPE = re.compile(r"_x([\dA-Fa-f]{4})_")


class Workbook:
    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        name = dict(package.related("").values()).get("officeDocument", "xl/workbook.xml")
        self._book, self._related = package.xml(name), package.related(name)
        parts = dict(self._related.values())
        self._styles = _styles(package.optional(parts.get("styles", "")))
        strings = package.read(parts["sharedStrings"]) if "sharedStrings" in parts else b"<a/>"
        self._strings = [_parts(e) for e in _streamed(strings, "si") if e.tag == "si"]
        self._epoch = EPOCH_1904 if self._says("workbookPr", "date1904") else EPOCH
        # Programs that can't calculate ask Excel to, and meanwhile save 0 for every formula.
        self._has_placeholders = self._says("calcPr", "fullCalcOnLoad")

    def sheets(self) -> Iterator[Sheet]:
        left_out = self._writer.left_out
        for name in sorted(self._package.names):
            left_out.update(noun for part, noun in _UNREAD_PARTS.items() if part in name)
            if re.search(r"/drawings/[^/]+\.xml$", name):
                left_out["text shape"] += len(self._package.xml(name).findall(".//sp//r/../../.."))
        for entry in self._book.iter("sheet"):
            kind, part = self._related.get(entry.get("id", ""), ("", ""))
            left_out["missing sheet"] += not part and entry.get("state") != "veryHidden"
            if kind == "worksheet":
                sheet = Sheet(entry.get("name", ""))
                sheet.is_hidden = entry.get("state", "visible") != "visible"
                self._read(sheet, part)
                yield sheet

    def _says(self, tag: str, attribute: str) -> bool:
        return any(found.get(attribute) in _TRUE for found in self._book.iter(tag))

    def _read(self, sheet: Sheet, part: str) -> None:
        hidden, levels, row = set[int](), dict[int, int](), -1
        for element in _streamed(self._package.read(part), "row"):
            if element.tag == "row":
                row = number(element.get("r"), row + 2) - 1
                self._read_row(sheet, row, element)
                if _is_hidden(element, "ht"):
                    hidden.add(row)
                if level := number(element.get("outlineLevel")):
                    levels[row] = min(level, 7)
        related = self._package.related(part).values()
        tables = [self._package.xml(name) for kind, name in related if kind == "table"]
        sheet.hidden_rows = hidden_by_hand(hidden, levels, _filtered(element, tables))
        sheet.hidden_columns = _hidden_columns(element)
        for merged in element.iter("mergeCell"):
            rows, columns = _area(merged)
            sheet.merge(rows.start, columns.start, len(rows), len(columns))
        for rows, columns in (_area(t) for t in tables if t.get("headerRowCount") != "0"):
            for column in columns:
                sheet.cells.get((rows.start, column), Cell()).is_header = True
        for name in (name for kind, name in related if kind == "comments"):
            for comment in self._package.xml(name).iter("comment"):
                text = "".join(text for text, _ in _parts(comment.find("text")))
                sheet.comments.append((_place(comment.get("ref", "A1")), text))
        margins = (_MARGIN_CODES.sub("", m.text or "") for m in element.findall("headerFooter/*"))
        self._writer.left_out["printed header or footer"] += sum(map(bool, margins))

    def _read_row(self, sheet: Sheet, row: int, element: Element) -> None:
        column = -1
        for cell in element:
            column = _column(at.rstrip("0123456789")) if (at := cell.get("r")) else column + 1
            if len(cell):
                code, font = self._styles.get(cell.get("s", "0"), ("General", Run()))
                parts, behind = self._value(cell, code)
                if len(parts) == 1 and not (parts[0][1] or font.struck or font.raised):
                    text, is_bold = parts[0][0], font.bold
                else:
                    runs = [replace(own or font, text=text) for text, own in parts if text]
                    text = self._writer.inline(runs)
                    is_bold = all(run.bold for run in runs if run.text.strip())
                if text.strip():
                    sheet.cells[row, column] = Cell(text, is_bold=is_bold, stored=behind)

    def _value(self, cell: Element, code: str) -> tuple[list[tuple[str, Run | None]], Stored]:
        kind, value = cell.get("t", "n"), cell.findtext("v") or ""
        if (inline := cell.find("is")) is not None:
            return _parts(inline), None
        is_placeholder = self._has_placeholders and value == "0" and kind != "b"
        if (is_placeholder or (not value and kind != "str")) and cell.find("f") is not None:
            self._writer.left_out["uncalculated formula"] += 1
            value = NOT_CALCULATED
        elif value and kind == "s":
            return self._strings[int(value)], None
        elif value and kind == "b":
            value = "TRUE" if value in _TRUE else "FALSE"
        elif value and (kind == "n" or (kind == "d" and code != "General")):
            figure = float(value) if kind == "n" else serial_of(value, self._epoch)
            value = displayed(figure, code, self._epoch)
            self._writer.left_out["hidden figure"] += bool(figure and not value)
            return [(value, None)], stored(figure, code, self._epoch)
        return [(value, None)], None


def _streamed(xml: bytes, tag: str) -> Iterator[Element]:
    """Each element with that tag, which is emptied afterwards, and last of all the root."""
    local = cache(lambda name: name.rpartition("}")[2])
    for _, element in iterparse(BytesIO(xml)):
        element.tag = local(element.tag)
        if element.tag == tag:
            yield element
            element.clear()
    yield element


def _styles(root: Element) -> dict[str, tuple[str, Run]]:
    """The number format and the font of each style, by its number."""
    codes = {number(f.get("numFmtId")): f.get("formatCode") for f in root.findall("numFmts/numFmt")}
    fonts = dict(enumerate(map(_font, root.findall("fonts//font"))))
    styles = {}
    for at, style in enumerate(root.findall("cellXfs//xf")):
        code, font = number(style.get("numFmtId")), number(style.get("fontId"))
        styles[str(at)] = codes.get(code) or code_of(code), fonts.get(font, Run())
    return styles


def _font(font: Element) -> Run:
    given = {child.tag: child.get("val", "1") for child in font}
    return Run(
        raised=given.get("vertAlign") == "superscript",
        lowered=given.get("vertAlign") == "subscript",
        struck=given.get("strike") in _TRUE,
        bold=given.get("b") in _TRUE,
    )


def _parts(string: Element | None) -> list[tuple[str, Run | None]]:
    """Each stretch of a text, with its font if that is not the cell's. Readings are left out."""
    parts = []
    for child in () if string is None else string:
        if child.tag in ("t", "r"):
            text, font = child.findtext("t") or child.text or "", child.find("rPr")
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
            parts.append((text, None if font is None else _font(font)))
    return parts


def _is_hidden(line: Element, size: str) -> bool:
    return line.get("hidden") in _TRUE or line.get(size) in ("0", "0.0")


def _hidden_columns(sheet: Element) -> set[int]:
    hidden, levels = set[int](), dict[int, int]()
    for found in sheet.findall("cols/col")[:_COLUMNS]:
        columns = range(number(found.get("min"), 1) - 1, min(number(found.get("max")), _COLUMNS))
        hidden.update(columns if _is_hidden(found, "width") else ())
        if level := number(found.get("outlineLevel")):
            levels |= dict.fromkeys(columns, min(level, 7))
    return hidden_by_hand(hidden, levels)


def _filtered(sheet: Element, tables: list[Element]) -> list[range]:
    """The rows under each filter that is in use. An advanced filter leaves only a flag."""
    filters = [found for holder in (sheet, *tables) for found in holder.findall("autoFilter")]
    ranges = [_area(found)[0] for found in filters if found.find("filterColumn/*") is not None]
    is_filtered = any(found.get("filterMode") in _TRUE for found in sheet.iter("sheetPr"))
    return ranges or [range(_ROWS)] * is_filtered


def _area(element: Element) -> tuple[range, range]:
    first, _, last = element.get("ref", "A1").replace("$", "").partition(":")
    (top, left), (bottom, right) = _place(first), _place(last or first)
    return range(top, bottom + 1 if bottom >= 0 else _ROWS), range(left, min(right + 1, _COLUMNS))


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    return number(reference[len(letters) :]) - 1, _column(letters)


@cache
def _column(letters: str) -> int:
    return sum((ord(c) - 64) * 26**n for n, c in enumerate(reversed(letters.upper()[:3]))) - 1
