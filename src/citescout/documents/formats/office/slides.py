"""PowerPoint presentations: each slide under its title, and then the speaker's notes."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.oxml import serialize_part_xml

from citescout.documents.formats.equations import from_omml
from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.office.drawings import chart_rows, diagram_lines
from citescout.documents.formats.office.package import Package, number, parsed
from citescout.documents.formats.office.symbols import in_font
from citescout.documents.formats.writer import Run, Writer, cleaned
from citescout.documents.structure.document import Document
from citescout.documents.structure.grid import Cell

_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_LABELS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_FURNITURE = ("sldNum", "sldImg")
_TRUE = ("1", "true")


def read_slides(path: str, content: bytes) -> Document:
    Package(content, "presentation")  # which refuses what is encrypted or too large
    writer = Writer(path)
    for position, slide in enumerate(Presentation(BytesIO(content)).slides, 1):
        place = f"slide {position}" + ", hidden" * (slide.element.get("show") in ("0", "false"))
        writer.go_to(place, "")
        _Slide(writer, slide).write()
        if slide.has_notes_slide:
            writer.go_to(f"{place}, notes")
            _Slide(writer, slide.notes_slide).write()
        for link in slide.part.rels.values():
            if link.reltype.endswith("/comments"):
                writer.go_to(f"{place}, comments")
                comments = parsed(link.target_part.blob)
                for text in (*(c.text for c in comments.iter("text")), *diagram_lines(comments)):
                    writer.comment(f"Comment: {text}")
    return writer.document()


class _Slide:
    """Read from its XML, since python-pptx passes over fields, equations and list numbers."""

    def __init__(self, writer: Writer, slide: Any) -> None:
        self._writer, self._slide = writer, slide
        self._places = {str(s.shape_id): (s.top or 0, s.left or 0) for s in slide.shapes}
        self._titles = {
            str(shape.shape_id)
            for shape in slide.placeholders
            if shape.placeholder_format.type in (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE)
        }

    def write(self) -> None:
        shapes = parsed(serialize_part_xml(self._slide.element)).findall("cSld/spTree/*")
        self._write_shapes(sorted(shapes, key=self._reading_order))

    def _reading_order(self, shape: Element) -> tuple[bool, int, int]:
        """The file lists shapes from back to front."""
        name, at = _about(shape).get("id", ""), shape.find(".//off")
        given = (0, 0) if at is None else (number(at.get("y")), number(at.get("x")))
        return name not in self._titles, *self._places.get(name, given)

    def _write_shapes(self, shapes: Iterable[Element]) -> None:
        writer = self._writer
        for shape in shapes:
            about = _about(shape)
            if shape.tag == "AlternateContent":
                self._write_shapes(shape[0])
            elif about.get("hidden") in _TRUE:
                writer.left_out["hidden shape"] += 1
            elif shape.tag == "grpSp":
                self._write_shapes(sorted(shape[1:], key=self._reading_order))
            elif shape.tag == "pic":
                writer.left_out["picture"] += 1
                writer.paragraph(about.get("descr", ""))
            elif shape.tag == "graphicFrame":
                self._write_frame(shape)
            elif about.get("id") in self._titles:
                writer.heading(1, self._text(shape))
            elif not any(holder.get("type") in _FURNITURE for holder in shape.iter("ph")):
                for label, text, depth in self._paragraphs(shape):
                    if label is None:
                        writer.paragraph(text)
                    else:
                        writer.item(label, text, depth)

    def _write_frame(self, frame: Element) -> None:
        part = self._slide.part.related_part
        if (table := frame.find(".//tbl")) is not None:
            has_header = any(found.get("firstRow") in _TRUE for found in table.findall("tblPr"))
            rows = [list(self._cells(row)) for row in table.findall("tr")]
            for cell in rows[0] if has_header and rows else ():
                cell.is_header = True
            self._writer.table(rows)
        elif (chart := frame.find(".//chart")) is not None:
            self._writer.table(chart_rows(parsed(part(chart.get("id")).blob)))
        elif (diagram := frame.find(".//relIds")) is not None:
            for line in diagram_lines(parsed(part(diagram.get("dm")).blob)):
                self._writer.item("", line)
        else:
            self._writer.left_out["embedded object"] += 1

    def _cells(self, row: Element) -> Iterator[Cell]:
        for cell in row.findall("tc"):
            if cell.get("hMerge") not in _TRUE and cell.get("vMerge") not in _TRUE:
                rows, columns = (max(number(cell.get(n)), 1) for n in ("rowSpan", "gridSpan"))
                runs = [_run(run) for run in cell.iter("r")]
                is_bold = all(run.bold for run in runs if run.text.strip())
                yield Cell(self._text(cell), rows, columns, is_bold=is_bold)

    def _text(self, holder: Element) -> str:
        lines = (f"{label or ''} {text}" for label, text, _ in self._paragraphs(holder))
        return cleaned(" ".join(lines))

    def _paragraphs(self, holder: Element) -> Iterator[tuple[str | None, str, int]]:
        """Each one's label if it is in a list, its text and its depth."""
        is_body = any(ph.get("type") in (None, "obj") for ph in holder.iter("ph"))
        counts: dict[int, int] = {}
        for paragraph in holder.findall("txBody/p"):
            if not (text := self._writer.inline(map(_run, paragraph))).strip():
                continue
            depth = sum(min(number(style.get("lvl")), 8) for style in paragraph.findall("pPr"))
            counter = paragraph.find("pPr/buAutoNum")
            counts = {n: c for n, c in counts.items() if n < depth + (counter is not None)}
            if counter is not None:
                counts[depth] = counts.get(depth, number(counter.get("startAt"), 1) - 1) + 1
                yield _label(counter.get("type", ""), counts[depth]), text, depth
            elif (bullet := paragraph.find("pPr/buChar")) is not None:
                font = "".join(f.get("typeface", "") for f in paragraph.findall("pPr/buFont"))
                ticks = re.findall("[☐☑☒✓✗]", in_font(bullet.get("char", ""), font))
                yield "".join(ticks), text, depth
            else:
                yield "" if is_body and paragraph.find("pPr/buNone") is None else None, text, depth


def _about(shape: Element) -> dict[str, str]:
    return next((found.attrib for found in shape.iter("cNvPr")), {})


def _label(scheme: str, count: int) -> str:
    form = next((form for ending, form in _LABELS.items() if scheme.endswith(ending)), "{}.")
    return form.format(numeral(count, _NUMERALS.get(scheme[:7], "1")))


def _run(element: Element) -> Run:
    if element.tag == "m":
        return Run(from_omml(element))
    if element.tag == "AlternateContent":
        return Run(from_omml(element[0]))
    style = next((found.attrib for found in element.findall("rPr")), {})
    height = number(style.get("baseline", "").removesuffix("%"))
    text = "\n" if element.tag == "br" else element.findtext("t", "")
    for font in element.findall("rPr/latin"):
        text = in_font(text, font.get("typeface", ""))
    is_struck = style.get("strike", "noStrike") != "noStrike"
    is_bold = style.get("b") in _TRUE
    return Run(text, raised=height > 0, lowered=height < 0, struck=is_struck, bold=is_bold)
