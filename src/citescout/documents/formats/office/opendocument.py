"""OpenDocument text, spreadsheets and presentations. Each has its values as displayed, too.

odfpy gives only the tree of elements, and leaves list numbers, styles and merged cells to us.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from citescout.core import limits
from citescout.documents.formats import too_much_unpacked
from citescout.documents.formats.equations import from_mathml
from citescout.documents.formats.office.flow import Paragraph, Table, is_bold, is_mono, write_flow
from citescout.documents.formats.office.opendocument_styles import Counts, Numbering, Styles
from citescout.documents.formats.office.package import Package, beside, encrypted, number
from citescout.documents.formats.office.sheets import Sheet, write_sheet
from citescout.documents.formats.office.symbols import in_font
from citescout.documents.formats.signs import box, note_mark
from citescout.documents.formats.writer import Run, Writer, cleaned
from citescout.documents.structure.blocks import Stored
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.table import in_one_line

Found = tuple[Element, str | None, int]
"""A paragraph or a table, its label if it opens an item of a list, and its depth in lists."""

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d))?")
_NUMBER = re.compile(r"[-+]?\d*\.?\d+(?:[eE][-+]?\d\d?)?")
_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_NOT_SHOWN = frozenset({"tracked-changes", "forms", "ruby-text", "number", "notes", "annotation"})
_SHAPES = ("frame", "custom-shape", "g", "rect", "ellipse")
_STYLES = {
    "code": {"preformatted text", "source code"},
    "definitionterm": {"list heading", "definition term", "definition term tight"},
    "definition": {"list contents", "definition definition", "definition definition tight"},
    "caption": {"caption", "table", "tablecaption", "table caption"},
    "title": {"title"},
}
"""Word's name for each style, and those that office suites and converters give it here."""
_ASIDES = "footnotes, endnotes, comments, page header, page footer"
"""In the order in which they follow the text."""
_FOLIO = re.compile(r"(?i)(?:page|of|[\d\W])*")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1}
_MOST_COLUMNS, _MOST_ROWS = 2**14, 2**20


def read_opendocument(path: str, content: bytes) -> Document:
    package = Package(content, "OpenDocument file")
    manifest = "META-INF/manifest.xml"  # not parsed: old ones leave its namespace to a DTD
    if manifest in package.names and b"encryption-data" in package.read(manifest):
        raise encrypted("OpenDocument file")
    return _OpenDocument(package, Writer(path)).read()


class _OpenDocument:
    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        self._content, self._shared = package.xml("content.xml"), package.optional("styles.xml")
        self._styles = Styles(self._shared, self._content)
        self._numbering = Numbering(self._shared, self._content)
        self._controls = {c.get("id"): c for c in self._content.findall("body//forms//*[@id]")}
        self._is_text = self._content.find("body/text") is not None
        self._asides: list[tuple[str, str]] = []
        self._floating: list[Element] = []

    def read(self) -> Document:
        writer = self._writer
        for body in self._content.findall("body/text"):
            writer.left_out["tracked deletion"] = len(body.findall("tracked-changes/*/deletion"))
            self._write(body)
            for end in ("header", "footer"):
                margins = self._shared.findall("master-styles/master-page/*")
                found = [margin for margin in margins if margin.tag.startswith(end)]
                texts = (text for text in map(self._text, found) if not _FOLIO.fullmatch(text))
                self._asides += [(f"page {end}", text) for text in texts]
        for table in self._content.findall("body/spreadsheet/table"):
            write_sheet(writer, self._sheet(table))
        for position, page in enumerate(self._content.findall("body/*/page"), 1):
            self._write_slide(position, page)
        for place, text in sorted(
            dict.fromkeys(self._asides), key=lambda aside: _ASIDES.find(aside[0])
        ):
            writer.go_to(place, "")
            (writer.comment if place == "comments" else writer.paragraph)(text)
        return writer.document()

    def _write_slide(self, position: int, page: Element) -> None:
        writer = self._writer
        shown = self._styles.properties(page.get("style-name"), "drawing-page-properties")
        place = f"slide {position}" + ", hidden" * (shown.get("visibility") == "hidden")
        writer.go_to(place, "")
        for title in page.findall("frame[@class='title']"):
            writer.heading(1, self._text(title))
            page.remove(title)
        page[:] = sorted(page, key=_position)  # the file lists shapes from back to front
        self._write(page)
        writer.go_to(f"{place}, notes")
        for notes in page.findall("notes"):
            self._write(notes)
        writer.go_to(f"{place}, comments")
        for comment in page.findall("annotation"):
            writer.comment(f"Comment: {self._text(comment)}")

    def _write(self, container: Element) -> None:
        write_flow(self._writer, list(self._flow(container)))

    def _flow(self, container: Element) -> Iterator[Paragraph | Table]:
        for block, label, depth in self._blocks(container):
            if block.tag != "table":
                yield self._paragraph(block, label, depth)
                continue
            cells = [cell for row, _ in _lines(block, "row") for cell in row.findall("table-cell")]
            if len(cells) == 1 and _repeats(cells[0], "columns") == 1:
                yield from self._flow(cells[0])  # a box around ordinary text
            else:
                yield Table(self._rows(block))

    def _paragraph(self, block: Element, label: str | None, depth: int) -> Paragraph:
        runs, names = list(self._runs(block, Run())), self._styles.names(block)
        text = self._writer.inline(runs)
        if block.tag == "h":
            level = min(number(block.get("outline-level"), 1), 9)
            return Paragraph(text, outline=level, label=label or None)
        font = self._styles.properties(block.get("style-name"), "text-properties")
        return Paragraph(
            text,
            next((style for style, own in _STYLES.items() if own & names), ""),
            label=label,
            level=depth,
            indent=depth + (label is not None),
            is_bold=is_bold(runs) and self._is_text,  # a slide has one title, however bold the rest
            is_mono=is_mono(font.get("font-name", "")),
        )

    def _blocks(self, container: Element) -> Iterator[Found]:
        for child in container:
            if child.tag in ("p", "h", "table"):
                yield child, self._numbering.of_heading(child), 0
                yield from self._anchored()
            elif child.tag == "list":
                counts = self._numbering.counts_of(child)
                yield from self._items(child, child.get("style-name"), counts, 0)
            elif child.tag == "section" and child.get("display") == "none":
                self._writer.left_out["hidden section"] += 1
            elif child.tag == "image" and container[0] is child:  # any later one is a preview
                self._writer.left_out["picture"] += 1
            elif child.tag in ("object", "object-ole"):
                self._writer.left_out["embedded object"] += 1
            elif child.tag not in _NOT_SHOWN and child.get("class") != "page-number":
                yield from self._blocks(child)

    def _anchored(self) -> Iterator[Found]:
        """What the frames in the paragraph that was just read hold."""
        floating, self._floating = self._floating, []
        for shape in floating:
            yield from self._blocks(shape)

    def _items(
        self, found: Element, style: str | None, counts: Counts, depth: int
    ) -> Iterator[Found]:
        for item in found:
            is_labelled = item.tag == "list-item"
            for child in item:
                if child.tag == "list":
                    yield from self._items(child, child.get("style-name", style), counts, depth + 1)
                elif child.tag in ("p", "h"):
                    if is_labelled:
                        yield child, self._numbering.label(style, counts, depth, item), depth
                    else:
                        yield child, None, depth + (item.tag == "list-item")
                    yield from self._anchored()
                is_labelled &= child.tag == "soft-page-break"

    def _text(self, container: Element) -> str:
        return self._cell(container).text

    def _cell(self, container: Element, default_style: str | None = None) -> Cell:
        style = self._styles.applied(container.get("style-name", default_style), Run())
        lines, all_bold = [], True
        for block, label, _ in self._blocks(container):
            if block.tag == "table":
                lines.append(in_one_line(self._rows(block)))
            elif not (len(block) or block.attrib or style.struck or style.hidden or label):
                all_bold &= style.bold  # most cells of a sheet are this plain
                lines.append(block.text or "")
            else:
                runs = list(self._runs(block, style))
                all_bold &= is_bold(runs)
                lines.append(f"{label or ''} {self._writer.inline(runs)}")
        rows, columns = (number(container.get(f"number-{n}-spanned")) for n in ("rows", "columns"))
        return Cell(cleaned(" ".join(lines)), max(rows, 1), max(columns, 1), is_bold=all_bold)

    def _rows(self, table: Element) -> list[list[Cell]]:
        rows = [row for row, _ in _lines(table, "row")]
        has_header = table.get("use-first-row-styles") == "true"  # as on a slide
        headers = {*table.findall("table-header-rows/table-row"), *rows[:has_header]}
        return [
            [
                replace(self._cell(cell), is_header=row in headers)
                for cell in row.findall("table-cell")
                for _ in range(min(_repeats(cell, "columns"), 64))
            ]
            for row in rows
        ]

    def _sheet(self, table: Element) -> Sheet:
        shown = self._styles.properties(table.get("style-name"), "table-properties")
        sheet = Sheet(table.get("name", ""), is_hidden=shown.get("display") == "false")
        self._writer.left_out["drawing"] += len(table.findall("shapes/*"))
        styles: list[str | None] = []
        for column, is_hidden in _lines(table, "column"):
            count = min(_repeats(column, "columns"), _MOST_COLUMNS - len(styles))
            sheet.hidden_columns.update(range(len(styles), len(styles) + count * is_hidden))
            styles += [column.get("default-cell-style-name")] * count
        top = 0
        for row, is_hidden in _lines(table, "row"):
            rows, left = range(top, top := top + _repeats(row, "rows")), 0
            sheet.hidden_rows.update(range(rows.start, min(top, _MOST_ROWS)) if is_hidden else ())
            for element in row:
                columns = range(left, left := left + _repeats(element, "columns"))
                if element.tag != "table-cell" or not len(element):
                    continue
                for note in element.findall("annotation"):
                    sheet.comments.append(((rows[0], columns[0]), self._text(note)))
                cell = self._cell(element, *styles[columns.start : columns.start + 1])
                cell.stored = _stored(element, cell.text)
                if cell.text and len(rows) == len(columns) == 1:
                    sheet.cells[rows.start, columns.start] = cell
                elif cell.text:
                    if len(sheet.cells) + len(rows) * len(columns) > limits.UNPACKED_BYTES // 40:
                        raise too_much_unpacked()
                    sheet.cells |= {(r, c): replace(cell) for r in rows for c in columns}
        return sheet

    def _runs(self, element: Element, outer: Run) -> Iterator[Run]:
        name = element.get("style-name")
        style = self._styles.applied(name, outer)
        font = self._styles.properties(name, "text-properties").get("font-name", "")
        yield replace(style, text=in_font(_collapsed(element.text), font))
        for child in element:
            if child.tag == "s" or child.tag in _CHARACTERS:
                spaces = min(number(child.get("c"), 1), 200)
                yield replace(style, text=_CHARACTERS.get(child.tag, " " * spaces))
            elif child.tag in ("note", "annotation"):
                yield Run(self._aside(child))
            elif child.tag in ("control", "fieldmark"):
                yield Run(self._filled_in(child))
            elif child.tag in _SHAPES:
                yield Run(self._shape(child))
            elif child.tag == "hidden-text" and child.get("is-hidden") == "true":
                yield Run(child.get("string-value", ""), hidden=True)
            elif child.tag not in _NOT_SHOWN:
                yield from self._runs(child, style)
            yield replace(style, text=in_font(_collapsed(child.tail), font))

    def _aside(self, element: Element) -> str:
        if element.tag == "annotation":
            author = element.findtext("creator", "")
            self._asides.append(("comments", f"Comment by {author}: {self._text(element)}"))
            return ""
        mark = note_mark(element.findtext("note-citation", ""))
        self._asides.append((f"{element.get('note-class')}s", f"{mark} {self._text(element)}"))
        return mark

    def _filled_in(self, element: Element) -> str:
        if element.tag == "fieldmark":  # a field of a form that came from Word
            given = {p.get("name"): p.get("value") for p in element}
            is_box = "CHECKBOX" in element.get("type", "")
            return box(given.get("Checkbox_Checked") == "true") if is_box else ""
        control = self._controls.get(element.get("control"), element)
        if control.tag in ("checkbox", "radio"):
            is_on = (
                control.get("current-state") == "checked"
                or control.get("current-selected") == "true"
            )
            return f"{box(is_on)} {control.get('label', '')} "
        chosen = [o.get("label", "") for o in control.findall("option[@current-selected='true']")]
        return f" {control.get('current-value') or control.get('label') or ', '.join(chosen)} "

    def _shape(self, shape: Element) -> str:
        for embedded in shape.findall("object"):
            formula = self._package.optional(f"{beside('', embedded.get('href', ''))}/content.xml")
            if formula.tag == "math":
                return from_mathml(formula)
        self._floating.append(shape)
        return f" {about} " if (about := shape.findtext("desc") or shape.findtext("title")) else ""


def _stored(cell: Element, shown: str) -> Stored:
    """A date has its time of day only if that is shown."""
    kind, value = cell.get("value-type"), cell.get("value", "")
    if kind == "date" and (found := _MOMENT.match(cell.get("date-value", ""))):
        return " ".join(filter(None, found.groups())) if ":" in shown else found[1]
    if kind in ("float", "currency", "percentage") and _NUMBER.fullmatch(value):
        return float(f"{float(value) * (100 if kind == 'percentage' else 1):.15g}")
    return None


def _lines(
    parent: Element, kind: str, *, is_folded: bool = False
) -> Iterator[tuple[Element, bool]]:
    """A table's rows or columns, and whether the author hid each. A filter says that it did."""
    for child in parent:
        if child.tag == f"table-{kind}":
            yield child, child.get("visibility") == "collapse" and not is_folded
        elif child.tag in (f"table-header-{kind}s", f"table-{kind}s", f"table-{kind}-group"):
            yield from _lines(child, kind, is_folded=is_folded or child.get("display") == "false")


def _position(shape: Element) -> list[float]:
    """In points, from the top and then from the left. A group is where its first shape is."""
    placed = next((part for part in shape.iter() if "y" in part.attrib), shape)
    found = (re.fullmatch(r"(-?\d*\.?\d+)(\w+)", placed.get(axis, "")) for axis in "yx")
    return [float(length[1]) * _POINTS.get(length[2], 1) if length else 0 for length in found]


def _repeats(element: Element, direction: str) -> int:
    return max(number(element.get(f"number-{direction}-repeated")), 1)


def _collapsed(text: str | None) -> str:
    return (text or "").replace("\n", " ")
