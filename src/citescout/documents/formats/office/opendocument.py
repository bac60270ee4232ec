"""OpenDocument text, spreadsheets and presentations. Each stores its values as displayed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from xml.etree.ElementTree import Element

from citescout.core import limits
from citescout.documents.formats import too_much_unpacked
from citescout.documents.formats.equations import from_mathml
from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.office.package import Package, beside, encrypted, number
from citescout.documents.formats.office.sheets import Sheet, write_sheet
from citescout.documents.formats.office.symbols import in_font
from citescout.documents.formats.writer import Run, Writer, box, cleaned, note_mark
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell, in_one_line

_CHARACTERS = {"tab": "\t", "line-break": "\n"}
_NOT_SHOWN = frozenset({"tracked-changes", "forms", "ruby-text", "number", "notes", "annotation"})
_SHAPES = ("frame", "custom-shape", "g", "rect", "ellipse")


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
        parts = self._shared, self._content
        self._styles = {s.get("name"): s for part in parts for s in part.iter("style")}
        self._lists = {s.get("name"): s for part in parts for s in part.iter("list-style")}
        self._lists[""] = next(self._shared.iter("outline-style"), Element(""))
        self._controls = {c.get("id"): c for c in self._content.findall(".//forms//*[@id]")}
        self._counts: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
        """By a list's id, and for the latest list of each style by the style's name."""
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
                self._asides += [(f"page {end}", self._text(element)) for element in found]
        for table in self._content.findall("body/spreadsheet/table"):
            write_sheet(writer, self._sheet(table))
        for position, page in enumerate(self._content.findall("body/*/page"), 1):
            writer.go_to(f"slide {position}", "")
            for title in page.findall("frame[@class='title']"):
                writer.heading(1, self._text(title))
                page.remove(title)
            self._write(page)
            writer.go_to(f"slide {position}, notes")
            for notes in page.findall("notes"):
                self._write(notes)
        for place, text in dict.fromkeys(self._asides):
            writer.go_to(place, "")
            writer.paragraph(text)
        return writer.document()

    def _write(self, container: Element) -> None:
        writer = self._writer
        for block, label, depth in self._blocks(container):
            if block.tag == "table":
                writer.table(self._rows(block))
                continue
            text = writer.inline(self._runs(block, Run()))
            if block.tag == "h" and text.strip():
                writer.heading(number(block.get("outline-level"), 1), f"{label or ''} {text}")
            elif any(style.get("name") == "Title" for style in self._lineage(block)):
                writer.heading(0, text)
            elif label is None:
                writer.paragraph(text)
            else:
                writer.item(label, text, depth)

    def _blocks(self, container: Element) -> Iterator[tuple[Element, str | None, int]]:
        """Paragraphs and tables, each with its label and depth if it opens an item of a list."""
        for child in container:
            if child.tag in ("p", "h", "table"):
                yield child, self._outline_label(child), 0
                yield from self._anchored()
            elif child.tag == "list":
                yield from self._items(child, child.get("style-name"), self._counters(child), 0)
            elif child.tag == "section" and child.get("display") == "none":
                self._writer.left_out["hidden section"] += 1
            elif child.tag == "image" and container[0] is child:  # any later one is a preview
                self._writer.left_out["picture"] += 1
            elif child.tag in ("object", "object-ole"):
                self._writer.left_out["embedded object"] += 1
            elif child.tag not in _NOT_SHOWN and child.get("class") != "page-number":
                yield from self._blocks(child)

    def _anchored(self) -> Iterator[tuple[Element, str | None, int]]:
        """What the frames in the paragraph that was just read hold."""
        floating, self._floating = self._floating, []
        for shape in floating:
            yield from self._blocks(shape)

    def _counters(self, found: Element) -> dict[int, int]:
        style, counts = f"style {found.get('style-name')}", dict[int, int]()
        if earlier := found.get("continue-list"):
            counts = self._counts[earlier]
        elif found.get("continue-numbering") == "true":
            counts = self._counts[style]
        self._counts[found.get("id")] = self._counts[style] = counts
        return counts

    def _items(
        self, found: Element, style: str | None, counts: dict[int, int], depth: int
    ) -> Iterator[tuple[Element, str | None, int]]:
        for item in found:
            is_labelled = item.tag == "list-item"
            for child in item:
                if child.tag == "list":
                    yield from self._items(child, child.get("style-name", style), counts, depth + 1)
                elif child.tag in ("p", "h"):
                    yield (
                        child,
                        self._label(style, counts, depth, item) if is_labelled else None,
                        depth,
                    )
                    yield from self._anchored()
                is_labelled &= child.tag == "soft-page-break"

    def _outline_label(self, block: Element) -> str | None:
        if block.tag != "h" or block.get("is-list-header") == "true":
            return None
        depth = number(block.get("outline-level"), 1) - 1
        return self._label("", self._counts[""], min(depth, 9), block)

    def _label(self, style: str | None, counts: dict[int, int], depth: int, item: Element) -> str:
        levels = {number(s.get("level")) - 1: s.attrib for s in self._lists.get(style, [])}
        level = levels.get(depth, {})
        for outer in range(depth):
            counts.setdefault(outer, number(levels.get(outer, {}).get("start-value"), 1))
        following = counts.get(depth, number(level.get("start-value"), 1) - 1) + 1
        counts[depth] = number(item.get("start-value"), following)
        for inner in [n for n in counts if n > depth]:
            del counts[inner]
        if not level.get("num-format"):
            return bullet if (bullet := level.get("bullet-char", "")) in "☐☑☒" else ""
        shown = range(max(depth + 1 - number(level.get("display-levels"), 1), 0), depth + 1)
        styles = {n: levels.get(n, {}).get("num-format") for n in shown}
        figures = ".".join(numeral(counts[n], style) for n, style in styles.items() if style)
        return f"{level.get('num-prefix', '')}{figures}{level.get('num-suffix', '')}".strip()

    def _text(self, container: Element) -> str:
        return self._cell(container).text

    def _cell(self, container: Element) -> Cell:
        style = self._styled(container, Run())
        lines, is_bold = [], True
        for block, label, _ in self._blocks(container):
            if block.tag == "table":
                lines.append(in_one_line(self._rows(block)))
            else:
                runs = list(self._runs(block, style))
                is_bold &= all(run.bold for run in runs if run.text.strip())
                lines.append(f"{label or ''} {self._writer.inline(runs)}")
        rows, columns = (number(container.get(f"number-{n}-spanned")) for n in ("rows", "columns"))
        return Cell(cleaned(" ".join(lines)), max(rows, 1), max(columns, 1), is_bold=is_bold)

    def _rows(self, table: Element) -> list[list[Cell]]:
        headers = set(table.findall("table-header-rows/table-row"))
        return [
            [
                replace(self._cell(cell), is_header=row in headers)
                for cell in row.findall("table-cell")
                for _ in range(min(_repeats(cell, "columns"), 64))
            ]
            for row in _table_rows(table)
        ]

    def _sheet(self, table: Element) -> Sheet:
        is_hidden = self._properties(table, "table-properties").get("display") == "false"
        sheet, top = Sheet(table.get("name", ""), is_hidden=is_hidden), 0
        self._writer.left_out["drawing"] += len(table.findall("shapes/*"))
        for row in _table_rows(table):
            rows, left = range(top, top := top + _repeats(row, "rows")), 0
            for element in row:
                columns = range(left, left := left + _repeats(element, "columns"))
                if element.tag != "table-cell" or not len(element):
                    continue
                sheet.comments += [(rows[0], self._text(a)) for a in element.findall("annotation")]
                if (cell := self._cell(element)).text:
                    if len(sheet.cells) + len(rows) * len(columns) > limits.UNPACKED_BYTES // 40:
                        raise too_much_unpacked()
                    sheet.cells |= {(r, c): replace(cell) for r in rows for c in columns}
        return sheet

    def _runs(self, element: Element, outer: Run) -> Iterator[Run]:
        style = self._styled(element, outer)
        font = self._properties(element, "text-properties").get("font-name", "")
        yield replace(style, text=in_font(_collapsed(element.text), font))
        for child in element:
            if child.tag == "s" or child.tag in _CHARACTERS:
                yield replace(style, text=_CHARACTERS.get(child.tag, " "))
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

    def _styled(self, element: Element, style: Run) -> Run:
        given = self._properties(element, "text-properties")
        if height := given.get("text-position", "").partition(" ")[0]:
            is_lowered = height.startswith(("sub", "-"))
            style = replace(style, lowered=is_lowered, raised=not is_lowered and height != "0%")
        if struck := given.get("text-line-through-style"):
            style = replace(style, struck=struck != "none")
        if weight := given.get("font-weight"):
            style = replace(style, bold=weight in ("bold", "600", "700", "800", "900"))
        return replace(style, hidden=given["display"] == "none") if "display" in given else style

    def _properties(self, element: Element, kind: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for style in self._lineage(element):
            for properties in style.findall(kind):
                found = properties.attrib | found
        return found

    def _lineage(self, element: Element) -> Iterator[Element]:
        name, seen = element.get("style-name"), set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = self._styles[name].get("parent-style-name")


def _table_rows(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == "table-row":
            yield child
        elif child.tag in ("table-header-rows", "table-rows", "table-row-group"):
            yield from _table_rows(child)


def _repeats(element: Element, direction: str) -> int:
    return max(number(element.get(f"number-{direction}-repeated")), 1)


def _collapsed(text: str | None) -> str:
    return (text or "").replace("\n", " ")
