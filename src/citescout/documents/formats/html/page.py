"""Writes out a page's text as the parser meets it."""

import re
from collections import Counter
from html.parser import HTMLParser
from xml.etree import ElementTree

from citescout.documents.formats.equations import from_mathml
from citescout.documents.formats.html import elements
from citescout.documents.formats.html.elements import (
    HEADINGS,
    LINES,
    NEVER_CLOSED,
    PARAGRAPHS,
    Attributes,
    Element,
    Navigation,
)
from citescout.documents.formats.html.tables import Table, cell_of
from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.writer import box, lowered, note_mark, raised
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Section, Trail, tab_place

_SPACES = re.compile(r"[ \t\r\f\xa0]+")
_ANCHOR_SIGNS = "¶#§↑↩\ufe0e\ufe0f🔗\u200b"
_NOTE_LABEL = re.compile(r"[\s\[(]*(\d{1,4}|[a-z]|[ivx]+|[*†‡]+|)[\s\])]*")
_ENDS_IN_NOTE = re.compile(r"\[note \S+\]$")
_TYPED_IN = ("text", "number", "date", "time", "email", "tel", "url")
_SHIFTS = ("raised", "lowered", "small")
_LONGEST_GAP = 12
"""Lines of pure markup that a passage may span."""
_DEEPEST_TABLE = 10
"""Each level of tables within tables goes over the text again."""
_TAB = 7
"""The level of a tab's label, as a heading."""

Position = tuple[int, int]


class Page(HTMLParser):
    """What only an element's end reveals is taken from an `earlier` reading of the same page."""

    def __init__(self, keep_lines: bool, earlier: "Page | None" = None) -> None:
        super().__init__()
        self._navigation: dict[Position, Navigation] = {}
        self._countdowns: dict[Position, Element] = {}
        self._not_navigation: set[Position] = earlier._prose() if earlier else set()
        self._counted: dict[Position, Element] = earlier._countdowns if earlier else {}
        self.parts: list[str] = []
        self.blocks: list[Span] = []
        self.left_out = Counter[str]()
        self._keep_lines = keep_lines
        self._break = "\r" if keep_lines else "\n"
        self._length, self._line = 0, 1
        # Owed before the next word, so that elements without words leave no trace.
        self._breaks, self._space, self._marker, self._shift = 0, False, "", ""
        self._tab: str | None = None  # a label; empty where a tab has ended
        self._open = [Element("")]
        self._linking_within = self._is_chosen = False
        self._inside = Counter[str]()  # by tag, and by role
        self._title = ""
        self._classes: dict[str, str] = {}
        self._level = 0  # of a heading that has opened, until its first word
        self._headings: list[tuple[int, int, list[str]]] = []
        self._in_heading = self._in_paragraph = self._has_body = False
        self._code_start: int | None = None
        self._tables: list[Table] = []
        self._labels: list[list[str]] = []  # of each group of tabs, until its panels come
        self._math: list[ElementTree.Element] = []

    def needs_second_reading(self) -> bool:
        return bool(self._countdowns or self._prose())

    def finish(self) -> None:
        while len(self._open) > 1:
            self._close()

    def sections(self) -> list[Section]:
        trail, place = Trail(self._title), ""
        sections = [Section(0, str(trail))]
        for start, level, words in self._headings:
            title = "".join(words)
            place = tab_place(title) if level == _TAB else place
            sections.append(
                Section(start, trail.enter(level, title) if level else str(trail), place)
            )
        return sections

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        while tag in elements.ENDED_BY.get(self._open[-1].tag, ()):
            self._close()
        parent, element = self._open[-1], self._element(tag, attributes)
        is_hidden = element.dropped and elements.is_hidden(tag, attributes)
        is_kept = element.role == "struck block" or (tag, element.role) == ("li", "tab")
        if tag not in NEVER_CLOSED or is_hidden or is_kept:
            self._open.append(element)
            self._inside.update((tag, element.role))
        self._is_chosen = "selected" in attributes and all(
            not outer.dropped or outer.tag in ("select", "optgroup") for outer in self._open[-3:]
        )
        if self._tables and not parent.dropped and not is_hidden:
            self._write_apart(elements.icon_text(tag, attributes))
        if element.dropped:
            return
        if self._math or tag == "math":
            self._math.append(ElementTree.Element(tag, attributes))
            return
        self._part(tag)
        self._in_paragraph |= tag == "p"
        self._begin_role(element.role)
        self._begin_in_table(elements.TABLE_ROLES.get(element.role, tag), attributes)
        if tag in HEADINGS:
            self._level, self._marker = HEADINGS[tag], "#" * HEADINGS[tag] + " "
        elif tag == "ol":
            self._begin_list(element, attributes)
        elif tag == "li":
            self._marker = _item_marker(parent, attributes)
        elif tag == "a":
            self._linking_within = "#" in attributes.get("href", "")
        elif tag == "pre":
            self._marker = "```" + self._break
        elif tag == "img":
            self.left_out["picture"] += "alt" not in attributes
            self._write_apart(attributes.get("alt", ""))
        elif tag == "input" and attributes.get("type", "text").lower() in _TYPED_IN:
            self._write_apart(attributes.get("value", ""))
        if (is_ticked := elements.ticked(tag, attributes)) is not None:
            self._write_apart(box(is_ticked))

    def handle_endtag(self, tag: str) -> None:
        while self._inside[tag] and len(self._open) > 1 and self._close().tag != tag:
            pass
        self._part(tag)
        self._is_chosen = False
        if tag in HEADINGS:
            self._level, self._in_heading = 0, False
        if tag in HEADINGS or tag in ("table", "ul", "ol", "pre"):
            self._marker = ""

    def handle_data(self, data: str) -> None:
        if self._inside["title"] and not self._inside["svg"]:
            self._title += data
        if self._open[-1].tag == "style":
            self._classes |= elements.class_styles(data)
        is_linked = self._inside["a"] and self._linking_within
        element = self._open[-1]
        if element.navigation:
            element.navigation.add(data.strip(), is_link=bool(self._inside["a"]))
        is_icon_title = self._tables and element.tag == "title" and self._open[-2].tag == "svg"
        if self._is_chosen or (is_icon_title and not self._open[-3].dropped):
            self._write_apart(data)
        if element.dropped or (is_linked and not data.strip(_ANCHOR_SIGNS)):
            return
        if self._math:
            self._math[-1].text = (self._math[-1].text or "") + data
            return
        if self._inside["tab"] and self._labels and self._labels[-1]:
            self._labels[-1][-1] += data
        is_apart = self._space or self._breaks or not self.parts
        is_mark = self._inside["raised"] or (not is_apart and self.parts[-1][-1].isdigit())
        is_note = self._inside["note"] or (is_linked and is_mark)
        if is_note and (label := _NOTE_LABEL.fullmatch(data)):
            data = note_mark(label[1]) if label[1] else ""
        elif data[:1].isalnum() and self.parts and _ENDS_IN_NOTE.search(self.parts[-1][-20:]):
            self._space = True
        elif self._shift == "small":  # a note or the cents, but no part of the figure before
            self._space |= not is_apart and (self.parts[-1][-1] + data[:1]).isdigit()
        elif self._shift and not is_apart:
            data = (raised if self._shift == "raised" else lowered)(self.parts[-1], data)
        self._shift = ""
        for offset, line in enumerate(data.split("\n")):
            if offset:
                self._space = not self._inside["pre"]
                self._breaks += bool(self._inside["pre"])
            self._write(line, self.getpos()[0] + offset)

    def _element(self, tag: str, attributes: Attributes) -> Element:
        parent = self._open[-1]
        if tag in ("main", "article", "body") or attributes.get("role") == "main":
            return Element(tag)  # whatever a theme wraps around the content
        if tag in elements.UNSEEN or elements.is_furniture(attributes) or self._is_menu(tag):
            self.left_out["embedded page"] += tag == "iframe" and not parent.dropped
            return Element(tag, dropped=True)
        self.left_out["embedded object"] += tag in ("object", "embed") and not parent.dropped
        self.left_out["drawing's label"] += tag == "text" and bool(self._inside["svg"])
        if attributes and elements.is_hidden(tag, attributes):
            self.left_out["hidden element"] += not parent.dropped
            return Element(tag, dropped=True)
        is_footer = tag == "footer" and not self._in_content()
        is_navigation = is_footer or elements.is_navigation(tag, attributes)
        if is_navigation and self.getpos() not in self._not_navigation:
            return Element(tag, True, self._navigation.setdefault(self.getpos(), Navigation()))
        role = "" if parent.dropped else elements.role_of(tag, attributes, parent, self._classes)
        return Element(tag, parent.dropped, parent.navigation, role)

    def _is_menu(self, tag: str) -> bool:
        """Of the whole page's header only the links go; its title and introduction are content."""
        is_menu = tag == "a" and self._inside["header"] and not (self._level or self._in_heading)
        return bool(is_menu) and not self._in_paragraph and not self._in_content()

    def _in_content(self) -> bool:
        return any(self._inside[tag] for tag in ("article", "blockquote", "main", "section"))

    def _prose(self) -> set[Position]:
        return {place for place, found in self._navigation.items() if found.is_prose()}

    def _begin_list(self, element: Element, attributes: Attributes) -> None:
        if "reversed" in attributes:
            self._countdowns[self.getpos()] = element
            element.step, element.number = -1, self._counted.get(self.getpos(), element).items
        element.number = elements.count(attributes, "start", element.number)
        element.numerals = elements.numerals_of(attributes)

    def _begin_role(self, role: str) -> None:
        if role == "struck":
            self._marker += "~~"
        elif role in _SHIFTS and not (role == "small" and self._shift):
            self._shift = role
        elif role == "tablist":
            self._labels.append([])
        elif role == "tab" and self._labels:
            self._labels[-1].append("")
            self._space = True
        elif role == "tabpanel":
            self._labels = list(filter(None, self._labels))
            self._tab = self._labels[-1].pop(0) if self._labels else None

    def _begin_in_table(self, tag: str, attributes: Attributes) -> None:
        if self._tables:
            table = self._tables[-1]
            table.holds_sections |= tag in HEADINGS or tag == "table"
            if tag == "tr":
                table.rows.append([])
            elif tag in ("td", "th"):
                in_head = self._open[-1].tag == "thead"
                table.add(cell_of(tag, attributes, in_head=in_head), len(self.parts))
            elif tag in ("tbody", "tfoot"):
                table.end_group()
        if tag == "table":
            self._marker = ""
            written = len(self.parts), self._length, len(self._headings), len(self.blocks)
            self._tables.append(Table(*written))

    def _close(self) -> Element:
        element = self._open.pop()
        self._inside.subtract((element.tag, element.role))
        if element.dropped:
            return element
        if len(self._math) > 1:
            self._math[-2].append(self._math.pop())
        elif self._math:
            self._write_apart(from_mathml(self._math.pop()))
        elif elements.TABLE_ROLES.get(element.role, element.tag) == "table" and self._tables:
            self._end_table(self._tables.pop())
        elif element.tag == "pre" and self._code_start is not None and not self._inside["pre"]:
            self._append(self._break + "```")
            self.blocks.append(Span(self._code_start, self._length))
            self._code_start = None
        elif element.role == "struck":
            self._append("" if self._marker.endswith("~~") else "~~")
            self._marker = self._marker.removesuffix("~~")
        elif element.role == "tabpanel":
            self._tab = ""
        if element.role in _SHIFTS:
            self._shift = ""
        return element

    def _end_table(self, table: Table) -> None:
        if self._inside["pre"] or len(self._tables) > _DEEPEST_TABLE:
            return
        if (text := table.set_out(self.parts, self._break)) is None:
            return
        start = table.start + len(text) - len(text.lstrip("\r\n"))
        within = self._headings[table.headings :]
        self._headings[table.headings :] = [
            h for h in within if h[0] == start and h[1] in (0, _TAB)
        ]
        del self.parts[table.first_part :]
        self._length, self._in_heading = table.start, False
        self._append(text)
        self.blocks[table.blocks :] = [Span(start, self._length)]

    def _part(self, tag: str) -> None:
        if tag in PARAGRAPHS or tag in LINES:
            self._in_heading &= tag not in PARAGRAPHS or tag == "div"
            self._in_paragraph &= tag == "br"
            self._breaks = max(self._breaks, 2 if tag in PARAGRAPHS else 1)

    def _write_apart(self, text: str) -> None:
        if words := text.split():
            self._write(f" {' '.join(words)} ", self.getpos()[0])

    def _write(self, text: str, line: int) -> None:
        spaced = text if self._inside["pre"] else _SPACES.sub(" ", text)
        words = text if self._inside["pre"] else spaced.strip(" ")
        self._space |= spaced.startswith(" ") and not self._inside["pre"]
        if not words:
            return
        gap = self._gap(line)
        start = self._length + len(gap)
        if self._tab is not None:
            self._headings.append((start, _TAB, [self._tab]))
        if self._level:
            self._headings.append((start, self._level, [words]))
            self._in_heading = True
        elif self._in_heading:
            self._headings[-1][2].append(gap[:1] + words)
        elif len(gap) > _LONGEST_GAP and self._has_body:
            self._headings.append((start, 0, []))
        self._has_body = not self._in_heading
        if self._code_start is None and self._inside["pre"]:
            self._code_start = start
        if self._tables and (cells := self._tables[-1].first_parts):
            next(reversed(cells)).is_bold &= bool(self._inside["b"] or self._inside["strong"])
        strike = "~~" * bool(self._inside["struck block"])
        self._append(gap + self._marker + strike + words + strike)
        self._line, self._level, self._breaks, self._marker, self._tab = line, 0, 0, "", None
        self._space = len(words) < len(spaced) and spaced.endswith(" ")

    def _append(self, text: str) -> None:
        if text:
            self.parts.append(text)
            self._length += len(text)

    def _gap(self, line: int) -> str:
        if self._keep_lines and line > self._line:
            return "\n" * (line - self._line)
        if not self._length:
            return ""
        return self._break * self._breaks or " " * self._space


def _item_marker(parent: Element, attributes: Attributes) -> str:
    if parent.tag != "ol":
        return "- "
    number = elements.count(attributes, "value", parent.number)
    parent.number, parent.items = number + parent.step, parent.items + 1
    label = numeral(number, parent.numerals)
    return f"{label}. " if label.isdecimal() else f"- {label}. "
