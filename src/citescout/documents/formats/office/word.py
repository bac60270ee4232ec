"""Word documents, as Word shows them.

The libraries that turn DOCX into text drop list numbers, simple fields and equations, and show
hidden text. Each of those changes what a contract says, so this reads the XML itself.
"""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from citescout.documents.formats.equations import from_omml
from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.office.controls import control_text
from citescout.documents.formats.office.drawings import chart_rows, diagram_lines
from citescout.documents.formats.office.flow import Paragraph, Table, is_bold, is_mono, write_flow
from citescout.documents.formats.office.package import Package, number
from citescout.documents.formats.office.symbols import field_symbol, in_font
from citescout.documents.formats.office.word_styles import (
    Numbering,
    Properties,
    Styles,
    is_on,
    properties_of,
    value,
)
from citescout.documents.formats.signs import box, note_mark
from citescout.documents.formats.writer import Run, Writer, cleaned
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell
from citescout.documents.structure.table import in_one_line

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_SHOWN = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "sdtEndPr", "rt"})
_FIGURE = re.compile(r"[-+−–\d][\d.,) ]*")
_WIDEST = 64  # Word's own limit on columns


def read_docx(path: str, content: bytes) -> Document:
    return _Word(Package(content, "Word document"), Writer(path)).read()


class _Word:
    def __init__(self, package: Package, writer: Writer) -> None:
        self._package, self._writer = package, writer
        main = dict(package.related("").values()).get("officeDocument", "word/document.xml")
        self._body, self._related = package.xml(main), package.related(main)
        for control in self._body.iter("sdt"):
            _drop_placeholder(control)
        self._styles = Styles(self._part("styles"))
        self._numbering = Numbering(self._part("numbering"), self._styles)
        self._marks: dict[str, dict[str, str]] = {"footnote": {}, "endnote": {}}
        self._fields: list[bool] = []  # for each open field, whether its result has begun
        self._instruction = ""  # of the innermost field, until its result begins
        self._floating: list[Element] = []  # text boxes and charts, which follow their paragraph

    def read(self) -> Document:
        writer = self._writer
        write_flow(writer, list(self._flow(self._body)))
        for kind, marks in self._marks.items():
            notes = {note.get("id"): note for note in self._part(f"{kind}s")} if marks else {}
            writer.go_to(f"{kind}s", "")
            for name, mark in list(marks.items()):
                if name in notes:
                    writer.paragraph(f"{mark} {self._text(notes[name])}")
        writer.go_to("comments", "")
        for comment in self._part("comments"):
            writer.comment(f"Comment by {comment.get('author')}: {self._text(comment)}")
        for kind in ("header", "footer"):
            writer.go_to(f"page {kind}", "")
            parts = [name for found, name in self._related.values() if found == kind]
            for text in dict.fromkeys(self._text(self._package.xml(name)) for name in parts):
                if not re.fullmatch(r"(?i)(?:page|of|[\d\W])*", text):
                    writer.paragraph(text)
        return writer.document()

    def _part(self, kind: str) -> Element:
        return self._package.optional(dict(self._related.values()).get(kind, f"word/{kind}.xml"))

    def _flow(self, container: Element) -> Iterator[Paragraph | Table]:
        for block in self._blocks(container):
            if block.tag == "p":
                yield self._paragraph(block)
            elif block.tag == "tbl" and len(cells := list(_within(block, "tc"))) == 1:
                yield from self._flow(cells[0])  # a box around ordinary text
            else:
                yield Table(self._rows(block))

    def _paragraph(self, paragraph: Element) -> Paragraph:
        properties = self._properties(paragraph)
        listed = self._numbering.next_label(properties)
        inherited = self._styles.properties(properties.get("pStyle", ""), "rPr")
        runs = list(self._runs(paragraph, inherited))
        self._fields = [True] * len(self._fields)  # or one that never ends would hide all the rest
        written = (run for run in _within(paragraph, "r") if run.findtext("t", "").strip())
        fonts = [self._style(run, inherited).get("rFonts", "") for run in written]
        own = properties_of(paragraph.find("pPr"))
        fonts = fonts or [(inherited | properties_of(paragraph.find("pPr/rPr"))).get("rFonts", "")]
        return Paragraph(
            self._writer.inline(runs),
            self._styles.name(properties.get("pStyle", "")),
            outline=number(properties.get("outlineLvl"), 9) + 1,
            label=listed.label,
            numbering=properties.get("numId", ""),
            level=listed.level,
            indent=number(own.get("ind") or listed.indent or properties.get("ind")),
            is_bold=is_bold(runs),
            is_mono=all(map(is_mono, fonts)),
        )

    def _blocks(self, container: Element) -> Iterator[Element]:
        """Paragraphs, tables and charts. Whoever takes one reads it before asking for the next."""
        for block in _within(container, "p", "tbl", "altChunk"):
            if block.tag == "altChunk":
                self._writer.left_out["embedded document"] += 1
                continue
            yield block
            floating, self._floating = self._floating, []
            for element in floating:
                yield from self._blocks(element) if element.tag == "txbxContent" else [element]

    def _text(self, container: Element) -> str:
        return self._cell(container).text

    def _cell(self, container: Element) -> Cell:
        lines, are_bold = [], True
        for block in self._blocks(container):
            if block.tag == "p":
                paragraph = self._paragraph(block)
                are_bold &= paragraph.is_bold
                marker = "" if paragraph.label is None else f"{paragraph.label or '-'} "
                lines.append(marker + paragraph.text)
            else:
                lines.append(in_one_line(self._rows(block)))
        return Cell(cleaned(" ".join(lines)), is_bold=are_bold)

    def _rows(self, table: Element) -> list[list[Cell]]:
        if table.tag == "chartSpace":
            return chart_rows(table)
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in _within(table, "tr"):
            settings = properties_of(row.find("trPr"))
            if "del" in settings:
                self._writer.left_out["tracked deletion"] += 1
                continue
            column = min(number(settings.get("gridBefore")), _WIDEST)
            rows.append([Cell() for _ in range(column)])
            here: dict[int, Cell] = {}
            for element in _within(row, "tc"):
                merges, cell = properties_of(element.find("tcPr")), self._cell(element)
                cell.columns = width = min(max(number(merges.get("gridSpan")), 1), _WIDEST)
                cell.is_header = is_on(settings, "tblHeader")
                if merges.get("vMerge") in ("", "continue") and column in above:
                    here[column] = above[column]
                    here[column].rows += 1
                elif merges.get("hMerge") in ("", "continue") and rows[-1]:
                    rows[-1][-1].columns += width
                else:
                    rows[-1].append(here.setdefault(column, cell))
                column += width
            above = here
        if rows and self._styles.has_bold_header(table):
            for cell in rows[0]:
                cell.is_bold = True
        return rows

    def _properties(self, paragraph: Element) -> Properties:
        own = properties_of(paragraph.find("pPr"))
        end = properties_of(paragraph.find("pPr/rPr"))
        if "del" in end or (is_on(end, "vanish") and "specVanish" not in end):
            own["numId"] = ""  # Word gives it no number
        return self._styles.properties(own.get("pStyle", ""), "pPr") | own

    def _style(self, run: Element, inherited: Properties) -> Properties:
        own = properties_of(run.find("rPr"))
        return inherited | self._styles.properties(own.get("rStyle", ""), "rPr") | own

    def _runs(self, parent: Element, inherited: Properties) -> Iterator[Run]:
        for child in _shown(parent):
            if child.tag == "r":
                yield from self._run(child, inherited)
            elif child.tag in ("oMath", "oMathPara"):
                yield Run(from_omml(child))
            elif child.tag == "sdt" and (ticked := child.find("sdtPr/checkbox")) is not None:
                yield Run(box(is_on(properties_of(ticked), "checked")))
            elif child.tag == "del":
                self._writer.left_out["tracked deletion"] += 1
            elif child.tag not in _NOT_SHOWN:
                yield from self._runs(child, inherited)

    def _run(self, run: Element, inherited: Properties) -> Iterator[Run]:
        style = inherited | (own := self._style(run, {}))
        for child in _shown(run):
            if child.tag == "fldChar":
                yield Run(self._field(child))
            elif child.tag == "instrText":
                self._instruction += child.text or ""
            elif child.tag in ("footnoteReference", "endnoteReference"):
                yield Run(self._mark(child), hidden=is_on(style, "vanish"))
            elif child.tag == "ruby":
                yield from self._runs(child, style)
            elif child.tag in ("drawing", "pict", "object"):
                yield Run(self._drawing(child))
            elif (text := _characters(child, style)) and all(self._fields):
                # Words are moved up or down for their looks, and figures for their meaning.
                height = number(own.get("position")) if _FIGURE.fullmatch(text) else 0
                yield Run(
                    text,
                    raised=style.get("vertAlign") == "superscript" or height > 2,
                    lowered=style.get("vertAlign") == "subscript" or height < -2,
                    struck=is_on(style, "strike") or is_on(style, "dstrike"),
                    hidden=is_on(style, "vanish"),
                    bold=is_on(style, "b"),
                )

    def _field(self, sign: Element) -> str:
        """A field shows its result and not its formula. A box or a drop-down has neither."""
        kind, instruction, self._instruction = sign.get("fldCharType"), self._instruction, ""
        self._writer.left_out["equation field"] += instruction.split()[:1] == ["EQ"]
        if kind == "begin":
            self._fields.append(False)
        elif self._fields:
            self._fields[-1:] = [True] if kind == "separate" else []
        if (ticked := sign.find("ffData/checkBox")) is not None:
            state = properties_of(ticked)
            return box(is_on(state, "checked" if "checked" in state else "default"))
        choices = [entry.get("val", "") for entry in sign.findall("ffData/ddList/listEntry")]
        chosen = number(value(sign, "ffData/ddList/result") or value(sign, "ffData/ddList/default"))
        return "".join(choices[chosen : chosen + 1]) or field_symbol(instruction) * (kind == "end")

    def _mark(self, reference: Element) -> str:
        kind = reference.tag.removesuffix("Reference")
        marks = self._marks[kind]
        label = numeral(len(marks) + 1, "1" if kind == "footnote" else "i")
        return marks.setdefault(reference.get("id", ""), note_mark(label))

    def _drawing(self, drawing: Element) -> str:
        for control in drawing.findall("control"):
            _, part = self._related.get(control.get("id", ""), ("", ""))
            if part and (text := control_text(self._package, part)) is not None:
                return f" {text} "
        words = [about.get("descr", "") for about in drawing.iter("docPr")]
        for found in _within(drawing, "txbxContent", "chart", "relIds", "blip", "imagedata"):
            _, part = self._related.get(found.get("dm") or found.get("id", ""), ("", ""))
            if found.tag == "txbxContent":
                self._floating.append(found)
            elif found.tag == "chart" and part:
                self._floating.append(self._package.xml(part))
            elif found.tag == "relIds" and part:
                words.append("; ".join(diagram_lines(self._package.xml(part))))
            elif drawing.tag != "object":
                self._writer.left_out["picture"] += 1
        self._writer.left_out["embedded object"] += drawing.tag == "object"
        return f" {' '.join(words)} " if any(words) else ""


def _drop_placeholder(control: Element) -> None:
    """A prompt such as `30 days, or as agreed` is no answer, in a line, a paragraph or a cell."""
    if control.find("sdtPr/showingPlcHdr") is not None:
        for position, text in enumerate(control.iter("t")):
            text.text = "" if position else "[not filled in]"


def _characters(element: Element, style: Properties) -> str:
    if element.tag == "t":
        return in_font(element.text or "", style.get("rFonts", ""))
    if element.tag in ("sym", "symEx"):  # the second is an emoji
        return in_font(chr(int(element.get("char", "20"), 16)), element.get("font", ""))
    return _CHARACTERS.get(element.tag, "")


def _shown(parent: Element) -> Iterator[Element]:
    """Its children. Word saves a new kind of content twice, for the sake of old versions."""
    for child in parent:
        if child.tag == "AlternateContent":
            yield from (shown for choice in child[:1] for shown in _shown(choice))
        else:
            yield child


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The outermost elements with these tags, through whatever wraps them."""
    for child in _shown(parent):
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _within(child, *tags)
