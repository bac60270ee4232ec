"""The words of an HTML page, without its markup, scripts and navigation."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from html.parser import HTMLParser

from citescout.documents.formats.document import Document, Section, Span, Trail


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_UNSEEN = _names("script style noscript template svg iframe select title")
_NAVIGATION_ROLES = _names("navigation search contentinfo menu menubar")
_NAVIGATION_NAMES = _names("""
    nav navbar navigation navheader navfooter nav-panel sphinxsidebar breadcrumb breadcrumbs toc
    table-of-contents
""")
_MAY_BE_NAVIGATION = _names("aside div header ol table ul")
_FURNITURE_NAMES = _names("headerlink hash-link skip-link skip-to-content linenos")
_STRUCK = _names("del s strike")
_NEVER_CLOSED = _names("""
    area base br col embed hr img input link meta source track wbr dd dt li option p td th tr
""")
_PARAGRAPHS = _names("""
    address article aside blockquote body details div dl fieldset figure footer form h1 h2 h3 h4 h5
    h6 header hr main ol p pre section table ul
""")
_LINES = _names("br button caption dd dt figcaption li summary tr")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ESCAPED_NEWLINE = re.compile(r"&(?:#0*10(?!\d);?|#x0*a(?![\da-f]);?|NewLine;)", re.I)
_SPACES = re.compile(r"[ \t\r\f\xa0]+")
_ANCHOR_SIGNS = "¶#§↑↩\ufe0e🔗\u200b"
_LONGEST_GAP = 12
"""Lines of pure markup that a passage may span."""
_LONGEST_ROW = 1000
"""Characters. Past this, a table is there to lay out the page."""

_Position = tuple[int, int]


def read_html(path: str, text: str, *, keep_lines: bool = True) -> Document:
    """With `keep_lines`, every word stays on the line that it has in the file.

    Blocks that share a line of the file are then parted by a bare CR, which ends no line.
    """
    # Browsers read `<![` as a comment, where this parser raises. The last tag flushes the text:
    # `close()` would too, but takes quadratic time over an unfinished tag.
    markup = _ESCAPED_NEWLINE.sub("&#13;", text).replace("<![", "<! [") + "<p>"
    (page := _Page(keep_lines)).feed(markup)
    if prose := {place for place, found in page.navigation.items() if found.is_prose()}:
        (page := _Page(keep_lines, prose)).feed(markup)
    remark = "" if page.parts or not keep_lines else "no visible text; a script may add it"
    if page.rawdata:
        remark = f"read up to line {page.getpos()[0]}, where a tag or comment is never closed"
    return Document(path, "".join(page.parts), page.sections(), page.blocks, remark)


def is_exponent(raised: str) -> bool:
    """Whether raised text needs a `^`, or 10³ would read as 103. The `st` of 1st doesn't."""
    return bool(re.match(r"[-+−]?\d|[a-z]$", raised))


@dataclass(slots=True)
class _Navigation:
    """The text of an element that is marked as navigation, which it may not be."""

    linked: int = 0
    unlinked: int = 0
    has_sentence: bool = False

    def add(self, text: str, *, is_link: bool) -> None:
        if is_link:
            self.linked += len(text)
        else:
            self.unlinked += len(text)
            self.has_sentence |= text.endswith((".", "。"))

    def is_prose(self) -> bool:
        return self.has_sentence and self.unlinked > 2 * self.linked


@dataclass(slots=True)
class _Element:
    tag: str
    dropped: bool = False
    navigation: _Navigation | None = None
    """What it is dropped as part of, if that is the reason."""
    number: int = 1
    """Of its next item, if it is an ordered list."""


class _Page(HTMLParser):
    def __init__(self, keep_lines: bool, not_navigation: Collection[_Position] = ()) -> None:
        super().__init__()
        self.navigation: dict[_Position, _Navigation] = {}
        self._not_navigation = not_navigation
        self.parts: list[str] = []
        self.blocks: list[Span] = []
        self._keep_lines = keep_lines
        self._break = "\r" if keep_lines else "\n"
        self._length, self._line = 0, 1
        # Owed before the next word, so that elements without words leave no trace.
        self._breaks, self._space, self._marker = 0, False, ""
        self._open = [_Element("")]
        self._linking_within = False
        self._inside: Counter[str] = Counter()
        self._title = ""
        self._level = 0  # of a heading that has opened, until its first word
        self._headings: list[tuple[int, int, list[str]]] = []
        self._in_heading = self._in_paragraph = self._has_body = False
        self._row_start = 0
        self._cells: list[str] = []  # the tags of the row's cells
        self._block_start: int | None = None

    def sections(self) -> list[Section]:
        trail = Trail(self._title)
        sections = [Section(0, str(trail))]
        for start, level, words in self._headings:
            heading = trail.enter(level, "".join(words)) if level else str(trail)
            sections.append(Section(start, heading))
        return sections

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        element = self._element(tag, attributes)
        if tag not in _NEVER_CLOSED:
            start = attributes.get("start", "")[:9]
            element.number = int(start) if start.isdecimal() else 1
            self._open.append(element)
            self._inside[tag] += 1
        if element.dropped:
            return
        self._part(tag)
        self._in_paragraph |= tag == "p"
        if tag in _HEADINGS:
            self._level, self._marker = _HEADINGS[tag], "#" * _HEADINGS[tag] + " "
        elif tag == "li":
            self._marker = f"{self._open[-1].number}. " if self._open[-1].tag == "ol" else "- "
            self._open[-1].number += 1
        elif tag == "a":
            self._linking_within = attributes.get("href", "").startswith("#")
        elif tag == "pre" and not self._inside["table"]:
            self._marker = "```" + self._break
        elif tag in _STRUCK:
            self._marker += "~~"
        elif tag in ("td", "th"):
            self._space = True
            self._marker = self._marker + "| " if self._marker.startswith("|") else "| "
            self._cells.append(tag)
        elif tag in ("table", "tr"):
            self._begin_row(continues_table=tag == "tr")
        elif tag == "img" and (alt := attributes.get("alt", "").split()):
            self._write(f" {' '.join(alt)} ", self.getpos()[0])

    def handle_endtag(self, tag: str) -> None:
        was_shown = self._inside[tag] and not self._open[-1].dropped
        if self._inside[tag]:
            closed = ""
            while closed != tag:
                closed = self._open.pop().tag
                self._inside[closed] -= 1
        if was_shown and tag == "pre" and not (self._marker or self._inside["table"]):
            self._append(self._break + "```")
        elif was_shown and tag in _STRUCK:
            self._append("" if self._marker.endswith("~~") else "~~")
            self._marker = self._marker.removesuffix("~~")
        self._part(tag)
        if tag in _HEADINGS:
            self._level, self._in_heading = 0, False
        if tag in _HEADINGS or tag in ("table", "ul", "ol", "pre"):
            self._marker = ""
        if self._block_start is not None and not self._in_block():
            self.blocks.append(Span(self._block_start, self._length))
            self._block_start = None

    def handle_data(self, data: str) -> None:
        if self._inside["title"] and not self._inside["svg"]:
            self._title += data
        is_sign = self._inside["a"] and self._linking_within and not data.strip(_ANCHOR_SIGNS)
        element = self._open[-1]
        if element.navigation:
            element.navigation.add(data.strip(), is_link=bool(self._inside["a"]))
        if element.dropped or is_sign:
            return
        if element.tag == "sup" and is_exponent(data) and not self._space:
            data = f"^{data}"
        if self._inside["table"] and not self._inside["pre"]:
            data = data.replace("|", "\\|")
        for offset, line in enumerate(data.split("\n")):
            if offset:
                self._space = not self._inside["pre"]
                self._breaks += bool(self._inside["pre"])
            self._write(line, self.getpos()[0] + offset)

    def _element(self, tag: str, attributes: dict[str, str]) -> _Element:
        role, parent = attributes.get("role"), self._open[-1]
        if tag in ("main", "article", "body") or role == "main":
            return _Element(tag)  # whatever a theme wraps around the content
        names = attributes.get("class", "").lower().split()
        if tag in _UNSEEN or not _FURNITURE_NAMES.isdisjoint(names) or self._frames_page(tag):
            return _Element(tag, dropped=True)
        if "section" not in names:  # whose id is its title, which may well be "Navigation"
            names.append(attributes.get("id", "").lower())
        is_named = tag in _MAY_BE_NAVIGATION and not _NAVIGATION_NAMES.isdisjoint(names)
        is_marked = tag == "nav" or role in _NAVIGATION_ROLES or is_named
        if is_marked and self.getpos() not in self._not_navigation:
            return _Element(tag, True, self.navigation.setdefault(self.getpos(), _Navigation()))
        return _Element(tag, parent.dropped, parent.navigation)

    def _frames_page(self, tag: str) -> bool:
        """Of the whole page's header only the links go; its title and introduction are content."""
        is_menu = tag == "a" and self._inside["header"] and not self._in_title()
        if tag == "footer" or (is_menu and not self._in_paragraph):
            return not any(self._inside[n] for n in ("article", "blockquote", "main", "section"))
        return False

    def _part(self, tag: str) -> None:
        if tag in _PARAGRAPHS or tag in _LINES:
            self._in_heading &= tag not in _PARAGRAPHS or tag == "div"
            self._in_paragraph &= tag == "br"
            if tag in ("p", "div") and self._inside["table"]:
                self._space = True  # a row stays on one line
            else:
                self._breaks = max(self._breaks, 2 if tag in _PARAGRAPHS else 1)

    def _begin_row(self, *, continues_table: bool) -> None:
        """Rules off a row of headers, as Markdown does."""
        is_header = len(self._cells) > 1 and "td" not in self._cells
        if continues_table and is_header and self._length > self._row_start:
            self._append(self._break + "|---" * len(self._cells))
        self._marker, self._cells, self._row_start = "", [], self._length

    def _in_title(self) -> bool:
        return bool(self._level or self._in_heading)

    def _in_block(self) -> bool:
        return bool(self._inside["pre"] or self._inside["table"])

    def _write(self, text: str, line: int) -> None:
        spaced = text if self._inside["pre"] else _SPACES.sub(" ", text)
        words = text if self._inside["pre"] else spaced.strip(" ")
        self._space |= spaced.startswith(" ") and not self._inside["pre"]
        if not words:
            return
        gap = self._gap(line)
        in_row = self._inside["table"] and self._cells and not self._inside["pre"]
        if in_row and gap.strip(" ") and 0 < self._length - self._row_start < _LONGEST_ROW:
            gap += " "  # shows that the row goes on
        start = self._length + len(gap)
        if self._level:
            self._headings.append((start, self._level, []))
            self._in_heading = True
        elif len(gap) > _LONGEST_GAP and self._has_body:
            self._headings.append((start, 0, []))
        self._has_body = not self._in_heading
        if self._in_heading:
            self._headings[-1][2].append(gap + words)
        if self._block_start is None and self._in_block():
            self._block_start = start
        self._append(gap + self._marker + words)
        self._line, self._level, self._breaks, self._marker = line, 0, 0, ""
        self._space = len(words) < len(spaced) and spaced.endswith(" ")

    def _append(self, text: str) -> None:
        self.parts.append(text)
        self._length += len(text)

    def _gap(self, line: int) -> str:
        if self._keep_lines and line > self._line:
            return "\n" * (line - self._line)
        if not self._length:
            return ""
        return self._break * self._breaks or " " * self._space
