"""The words of an HTML page, without its markup, scripts and navigation."""

import re
from collections import Counter
from dataclasses import dataclass
from html.parser import HTMLParser

from citescout.retrieval.formats.document import Document, Section, Span, Trail


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


_UNSEEN = _names("script style nav noscript template svg iframe select title")
_NAVIGATION_ROLES = _names("navigation search contentinfo menu menubar")
_NAVIGATION_NAMES = _names("""
    nav navbar navigation navheader navfooter nav-panel sphinxsidebar breadcrumb breadcrumbs toc
    headerlink hash-link skip-link skip-to-content table-of-contents linenos
""")
_MAY_BE_NAVIGATION = _names("a aside div header ol span table ul")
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


def read_html(path: str, text: str, *, keep_lines: bool = True) -> Document:
    """With `keep_lines`, every word stays on the line that it has in the file.

    Blocks that share a line of the file are then parted by a bare CR, which ends no line.
    """
    page = _Page(keep_lines)
    # Browsers read `<![` as a comment, where this parser raises. The last tag flushes the text:
    # `close()` would too, but takes quadratic time over an unfinished tag.
    page.feed(_ESCAPED_NEWLINE.sub("&#13;", text).replace("<![", "<! [") + "<p>")
    remark = ""
    if page.rawdata:
        remark = f"read up to line {page.getpos()[0]}, where a tag or comment is never closed"
    return Document(path, "".join(page.parts), page.sections(), page.blocks, remark)


@dataclass(slots=True)
class _Element:
    tag: str
    dropped: bool
    number: int = 1
    """Of its next item, if it is an ordered list."""


class _Page(HTMLParser):
    def __init__(self, keep_lines: bool) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.blocks: list[Span] = []
        self._keep_lines = keep_lines
        self._length, self._line = 0, 1
        # Owed before the next word, so that elements without words leave no trace.
        self._breaks, self._space, self._marker = 0, False, ""
        self._open = [_Element("", dropped=False)]
        self._linking_within = False
        self._inside: Counter[str] = Counter()
        self._title = ""
        self._level = 0  # of a heading that has opened, until its first word
        self._headings: list[tuple[int, int, list[str]]] = []
        self._in_heading = self._has_body = False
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
        dropped = self._drops(tag, attributes)
        if tag not in _NEVER_CLOSED:
            start = attributes.get("start", "")[:9]
            self._open.append(_Element(tag, dropped, int(start) if start.isdecimal() else 1))
            self._inside[tag] += 1
        if dropped:
            return
        self._part(tag)
        if tag in _HEADINGS:
            self._level, self._marker = _HEADINGS[tag], "#" * _HEADINGS[tag] + " "
        elif tag == "li":
            self._marker = f"{self._open[-1].number}. " if self._open[-1].tag == "ol" else "- "
            self._open[-1].number += 1
        elif tag == "a":
            self._linking_within = attributes.get("href", "").startswith("#")
        elif tag == "pre" and not self._keep_lines:
            self._marker = "```\n"
        elif tag in ("td", "th"):
            self._space = True
            self._marker = self._marker + "| " if self._marker.startswith("|") else "| "
        elif tag == "tr":
            self._marker = ""
        elif tag == "img" and (alt := attributes.get("alt", "").split()):
            self._write(f" {' '.join(alt)} ", self.getpos()[0])

    def handle_endtag(self, tag: str) -> None:
        if self._inside[tag]:
            closed = ""
            while closed != tag:
                closed = self._open.pop().tag
                self._inside[closed] -= 1
        if tag == "pre" and not self._keep_lines and not self._marker:
            self._append("\n```")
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
        if self._open[-1].dropped or is_sign:
            return
        for offset, line in enumerate(data.split("\n")):
            if offset:
                self._space = not self._inside["pre"]
                self._breaks += bool(self._inside["pre"])
            self._write(line, self.getpos()[0] + offset)

    def _drops(self, tag: str, attributes: dict[str, str]) -> bool:
        role = attributes.get("role")
        if tag in ("main", "article", "body") or role == "main":
            return False  # whatever a theme wraps around the content
        if tag in _UNSEEN or role in _NAVIGATION_ROLES or self._open[-1].dropped:
            return True
        # Of the whole page's header, the links go; its title and introduction may be content.
        if tag == "footer" or (tag == "a" and self._inside["header"] and not self._in_title()):
            return not any(self._inside[n] for n in ("article", "blockquote", "main", "section"))
        names = attributes.get("class", "").lower().split()
        # A section or an anchor takes its id from its title, which may well be "Navigation".
        if "section" not in names and tag not in ("a", "span"):
            names.append(attributes.get("id", "").lower())
        return tag in _MAY_BE_NAVIGATION and not _NAVIGATION_NAMES.isdisjoint(names)

    def _part(self, tag: str) -> None:
        if tag in _PARAGRAPHS or tag in _LINES:
            self._in_heading &= tag not in _PARAGRAPHS or tag == "div"
            if tag in ("p", "div") and self._inside["table"]:
                self._space = True  # a row stays on one line
            else:
                self._breaks = max(self._breaks, 2 if tag in _PARAGRAPHS else 1)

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
        return ("\r" if self._keep_lines else "\n") * self._breaks or " " * self._space
