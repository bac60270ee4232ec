"""Excel workbooks of every age, with each value as it is displayed."""

import re
from collections.abc import Iterable

from citescout.documents.formats.html import read_html
from citescout.documents.formats.office.package import COMPOUND_FILE, Package
from citescout.documents.formats.office.sheets import Sheet, write_sheet
from citescout.documents.formats.office.xls import xls_sheets
from citescout.documents.formats.office.xlsx import Workbook
from citescout.documents.formats.office.xml_spreadsheet import xml_sheets
from citescout.documents.formats.rows import grid_of
from citescout.documents.formats.writer import EXTRACTED_TEXT, Writer
from citescout.documents.structure.document import Document
from citescout.text.decoding import decode_text

_XML_SPREADSHEET = re.compile(r"<(?:\w+:)?Workbook\b[^>]*office:spreadsheet")


def read_workbook(path: str, content: bytes) -> Document:
    """By its content, since many programs export XML, HTML or CSV under the name `.xls`."""
    writer = Writer(path)
    sheets: Iterable[Sheet] = ()
    if content.startswith(COMPOUND_FILE):
        sheets = xls_sheets(content, writer)
    elif content.startswith(b"PK") or not path.lower().endswith(".xls"):
        sheets = Workbook(Package(content, "workbook"), writer).sheets()
    elif _XML_SPREADSHEET.search(text := decode_text(content), 0, 5000):
        sheets = xml_sheets(text, writer)
    elif text.lstrip().startswith("<"):
        writer.include(page := read_html(path, text, keep_lines=False), EXTRACTED_TEXT)
        writer.remarks.append(page.remark)
    else:
        rows = enumerate(grid_of(text))
        sheets = [Sheet("1", {(r, c): x for r, row in rows for c, x in enumerate(row) if x.text})]
    for sheet in sheets:
        write_sheet(writer, sheet)
    return writer.document()
