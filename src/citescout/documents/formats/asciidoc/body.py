"""Reads the blocks of AsciiDoc, in which delimiters and `+` say what is inside what."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from citescout.documents.formats.asciidoc.inline import Inline
from citescout.documents.formats.asciidoc.tables import rows_of
from citescout.documents.formats.markup.lines import (
    Lines,
    dedented,
    html_blocks,
    lines_in,
    span_of,
    trimmed,
    unwrapped,
)
from citescout.documents.formats.numerals import numeral
from citescout.documents.formats.signs import box
from citescout.documents.structure.blocks import LabelKind, Span
from citescout.documents.structure.grid import lay_out
from citescout.documents.structure.lists import ListBuilder

_STARTS = re.compile(
    r"""(?P<delimiter>(?:([-.+/=*_~])\2{3,}+|--|[|,:!]={3,}+)$|```(?=[\w+-]*$))
      | (?P<comment>//)
      | (?P<attributes>\[(?:[\w.\#%{,"'\[].*)?\]$)
      | (?P<condition>(?:ifn?def|ifeval|endif)::[^\[]*\[.*\]$)
      | (?P<macro>[a-z]+)::\S*\[.*\]$
      | (?P<continuation>\+$)
      | (?P<heading>={1,6}|\#{1,6})[ \t]+(?=\S)
      | :(?P<entry>!?\w[\w-]*!?):(?:[ \t]+|$)
      | (?P<title>\.)(?=\.?[^\s.])
      | (?P<rule>(?:'{3,}|<{3,}|-\ ?-\ ?-|\*\ ?\*\ ?\*)$)
    """,
    re.VERBOSE,
)
_ITEM = re.compile(
    r"(?P<marker>-|\*{1,5}|•|\.{1,5}|\d{1,9}\.|[a-zA-Z]\.|[ivxIVX]{1,6}\)|<(?:\d{1,3}|\.)>)[ \t]+"
    r"|(?P<term>\S.{0,500}?)(?P<colons>:{2,4}|;;)(?:[ \t]+|$)"
)
_ENDS_PARAGRAPH = ("delimiter", "attributes", "continuation")
_UNDERLINES = "=-~^+"
_ADMONITIONS = ("NOTE", "TIP", "IMPORTANT", "WARNING", "CAUTION")
_VERBATIM = ("source", "listing", "literal", "verse", "synopsis", "stem", "latexmath")
_NUMERALS = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_NAMED = re.compile(r"""([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^,]*))""")
_DEEPEST = 40


@dataclass
class _Preface:
    """What the lines above a block say of it."""

    start: int | None = None
    style: str = ""
    language: str = ""
    named: dict[str, str] = field(default_factory=dict)
    title: tuple[str, Span] | None = None

    def take(self, attributes: str) -> None:
        self.named |= {name: "".join(values) for name, *values in _NAMED.findall(attributes)}
        first, *others = _NAMED.sub("", attributes).split(",")
        options = [self.named.get("options", ""), self.named.get("opts", ""), *first.split("%")[1:]]
        self.named["options"] = ",".join(options)
        self.style = re.split("[#.%]", first)[0].strip("\"' ") or self.style
        self.language = others[0].strip() if others else self.language


@dataclass
class _List:
    """One that is open, with its current item."""

    sign: str
    count: int = 0
    numerals: str = "1"


class Body:
    def __init__(self, inline: Inline | None = None, depth: int = 0) -> None:
        self.builder = ListBuilder()
        self._inline, self._depth = inline or Inline(), depth
        self._lists: list[_List] = []
        self._terms: LabelKind = "term"

    def read(self, lines: Lines, terms: LabelKind = "term") -> None:
        """`terms` is what those of its outermost description list are."""
        outer, self._lists, self._terms = (self._lists, self._terms), [], terms
        self._depth += 1
        preface, is_attached, at = _Preface(), False, 0
        while at < len(lines):
            line = lines[at]
            found = None if line.indent else _STARTS.match(line.text)
            kind, end = found.lastgroup if found else None, at + 1
            if not line.text or kind in ("condition", "rule"):
                pass
            elif kind == "comment":
                self.builder.add("comment", span_of([line]), line.text.lstrip("/ "))
            elif found and kind == "entry":
                end = self._entry(lines, at, found)
            elif kind == "attributes":
                preface.take("" if line.text.startswith("[[") else line.text[1:-1])
                preface.start = line.start if preface.start is None else preface.start
            elif kind == "title":
                preface.title = self._inline.plain(line.text[1:]), span_of([line])
                preface.start = None
            elif kind == "continuation":
                is_attached = True
                if len(self._lists) > 1 and not lines[at - 1].text:  # to the item further out
                    self._close_lists(len(self._lists) - 1)
            else:
                end, is_attached = self._block(lines, at, preface, is_attached=is_attached)
                preface = _Preface()
            at = end
        self._close_lists(0)
        self._depth -= 1
        self._lists, self._terms = outer

    def _entry(self, lines: Lines, at: int, found: re.Match[str]) -> int:
        """The value of an attribute is seen only where it is used."""
        end = at + 1
        while end < len(lines) and lines[end - 1].text.endswith(" \\"):
            end += 1
        self._inline.define(
            found["entry"], unwrapped(lines[at:end])[found.end() :].replace(" \\", "")
        )
        return end

    def _block(
        self, lines: Lines, at: int, preface: _Preface, *, is_attached: bool
    ) -> tuple[int, bool]:
        """Returns where it ends, and whether the next belongs to it, as to a term with no text."""
        line = lines[at]
        found = None if line.indent else _STARTS.match(line.text)
        kind = found.lastgroup if found else None
        if not found and preface.style not in _VERBATIM and (item := _ITEM.match(line.text)):
            return self._item(lines, at, item, preface)
        is_underlined = not found and not is_attached and _is_underlined(lines, at)
        if kind == "heading" or not (is_attached or line.indent):
            self._close_lists(0)
        if is_underlined or (found and kind == "heading"):
            level = len(found["heading"]) if found else _UNDERLINES.index(lines[at + 1].text[0]) + 1
            title = re.sub(r" [=#]+$", "", line.text[found.end() if found else 0 :])
            end = at + 1 + is_underlined
            span = Span(line.start if preface.start is None else preface.start, lines[end - 1].end)
            self.builder.heading(level, self._inline.plain(title), span)
        elif found and kind == "delimiter":
            end = self._delimited(lines, at, found["delimiter"], preface)
        elif found and kind == "macro":
            with self._titled(preface):
                self._macro(lines[at : (end := at + 1)], found["macro"])
        else:
            end = self._end_of_paragraph(lines, at + 1)
            is_definition = is_attached and lines[at - 1].text != "+"
            self._paragraph(
                lines[at:end], preface, is_literal=line.indent > 0 and not is_definition
            )
        return end, False

    def _end_of_paragraph(self, lines: Lines, at: int) -> int:
        while at < len(lines) and (line := lines[at]).text:
            found = None if line.indent else _STARTS.match(line.text)
            if found and (found.lastgroup in _ENDS_PARAGRAPH or found["macro"] == "include"):
                break
            if self._lists and not found and _ITEM.match(line.text):
                break
            at += 1
        return at

    def _paragraph(self, lines: Lines, preface: _Preface, *, is_literal: bool) -> None:
        name, colon, _ = lines[0].text.partition(": ")
        if colon and name in _ADMONITIONS and not is_literal:
            preface.style = name
            lines = [lines[0].after(len(name) + 1)._replace(start=lines[0].start), *lines[1:]]
        if preface.style == "comment":
            self.builder.add("comment", span_of(lines), unwrapped(lines))
            return
        with self._titled(preface):
            if preface.style in _VERBATIM or (is_literal and preface.style != "normal"):
                self._code(lines, span_of(lines), preface)
            else:
                self._prose(lines)

    def _prose(self, lines: Lines) -> None:
        seen = [
            line
            for line in lines
            if line.indent
            or not (found := _STARTS.match(line.text))
            or found.lastgroup not in ("comment", "condition")
        ]
        if trimmed(seen):
            texts = [
                f"{line.text[:-2]}\n" if line.text.endswith(" +") else f"{line.text} "
                for line in seen
            ]
            self.builder.paragraph(span_of(seen), self._inline.words("".join(texts)))

    def _item(
        self, lines: Lines, at: int, item: re.Match[str], preface: _Preface
    ) -> tuple[int, bool]:
        marker, line = item["marker"], lines[at]
        sign = item["colons"] or re.sub(r"\d+|(?<=<)\.", "1", marker)
        sign = re.sub("[a-z]+", "a", re.sub("[A-Z]+", "A", sign))
        depth = next((n for n, each in enumerate(self._lists) if each.sign == sign), None)
        if depth is None:
            if preface.title and not self._lists:
                self.builder.open("caption", *preface.title)
                self._lists.append(_List(""))
            elif preface.title:
                self.builder.paragraph(preface.title[1], preface.title[0])
            start = preface.named.get("start", "")[:9]
            own = _List(sign, int(start) - 1 if start.isdecimal() else 0)
            own.numerals = _NUMERALS.get(preface.style) or "1aiAI"[sign.count(".", 1)]
        else:
            own = self._lists[depth]
            self._close_lists(depth)
        own.count += 1
        if marker:
            is_counted = not marker.strip(".")
            shown = f"{numeral(own.count, own.numerals)}." if is_counted else marker
            self.builder.begin_item("-" if marker[0] in "*•" else shown, line.start)
            rest = line.after(item.end())
            if rest.text[:4].lower() in ("[x] ", "[*] ", "[ ] "):
                rest = rest._replace(text=box(rest.text[1] != " ") + rest.text[3:])
        else:
            at = self._open_terms(lines, at, item)
            rest = lines[at].after((_ITEM.match(lines[at].text) or item).end())
        self._lists.append(own)
        end = self._end_of_paragraph(lines, at + 1)
        text = trimmed([rest._replace(indent=1), *lines[at + 1 : end]])
        self._prose(text)
        return end, not text

    def _open_terms(self, lines: Lines, at: int, item: re.Match[str]) -> int:
        """Those in a row share one description. Returns the line of the last."""
        first, terms = lines[at], [item["term"]]
        for n in range(at + 1, len(lines)):
            if item.end() < len(lines[at].text) or self._terms == "tab":
                break
            found = _STARTS.match(lines[n].text)
            if not lines[n].text or (found and found.lastgroup in ("comment", "condition")):
                continue
            following = None if found else _ITEM.match(lines[n].text)
            if not following or following["colons"] != item["colons"]:
                break
            at, item = n, following
            terms.append(item["term"])
        span = Span(first.start, lines[at].before(lines[at].after(item.end())).end)
        kind = "term" if self._lists else self._terms
        self.builder.open(kind, ", ".join(map(self._inline.plain, terms)), span)
        return at

    def _close_lists(self, depth: int) -> None:
        while len(self._lists) > depth:
            sign = self._lists.pop().sign
            if sign[:1] in ":;":  # a term, or the title of a list
                self.builder.close()
            else:
                self.builder.end_item()

    def _delimited(self, lines: Lines, at: int, delimiter: str, preface: _Preface) -> int:
        """One that nothing closes is only a rule, or it would swallow the rest of the page."""
        closing = (n for n in range(at + 1, len(lines)) if lines[n].text == delimiter)
        if (last := next((n for n in closing if not lines[n].indent), None)) is None:
            if delimiter[0] != "/":
                return at + 1
            last = len(lines)
        inner, sign = lines[at + 1 : last], delimiter[0]
        start = lines[at].start if preface.start is None else preface.start
        span = Span(start, span_of(lines[at : last + 1]).end)
        if sign == "/" or preface.style == "comment":
            self.builder.add("comment", span, unwrapped(inner))
            return last + 1
        with self._titled(preface, is_box=sign == "*"):
            if sign in "|,:!":
                rows = list(rows_of(inner, sign, preface.named, self._cell))
                self.builder.table(lay_out([row for row, _ in rows]), [each for _, each in rows])
            elif sign == "+" and not preface.style:
                self.builder.extend(html_blocks(inner))
            elif (
                (sign in "-.+`" and delimiter != "--")
                or preface.style in _VERBATIM
                or self._depth > _DEEPEST
            ):
                preface.language = lines[at].text[3:] if sign == "`" else preface.language
                self._code(inner, span, preface)
            else:
                self.read(inner, "tab" if preface.style == "tabs" else "term")
        return last + 1

    def _code(self, lines: Lines, span: Span, preface: _Preface) -> None:
        """An include within it is a block of its own."""
        includes = [n for n, line in enumerate(lines) if line.text.startswith("include::")]
        for first, end in zip([0, *(n + 1 for n in includes)], [*includes, None], strict=True):
            if part := trimmed(lines[first:end]):
                code = dedented(part)
                code = (
                    self._inline.filled(code)
                    if "attributes" in preface.named.get("subs", "")
                    else code
                )
                self.builder.inside(
                    "code", span_of(part) if includes else span, code, preface.language
                )
            if end is not None:
                self._macro(lines[end : end + 1], "include")

    def _macro(self, lines: Lines, name: str) -> None:
        if name == "include":
            self.builder.inside("include", span_of(lines), lines[0].text)
        elif name == "image":
            self.builder.paragraph(
                span_of(lines), self._inline.words(lines[0].text.replace("::", ":", 1))
            )

    @contextmanager
    def _titled(self, preface: _Preface, *, is_box: bool = False) -> Iterator[None]:
        title, span = preface.title or ("", None)
        kind: LabelKind = "note" if is_box else "caption"
        if preface.style in _ADMONITIONS:
            kind, title = "note", ": ".join(filter(None, [preface.style.capitalize(), title]))
        elif "collapsible" in preface.named.get("options", ""):
            kind = "term"
        if title:
            self.builder.open(kind, title, span)
        yield
        if title:
            self.builder.close()

    def _cell(self, source: str, style: str) -> str:
        """One in the style `a` may hold any markup. Each is read as one line."""
        if style != "a" or "\n" not in source or self._depth > _DEEPEST:
            words = " ".join(source.replace(" +\n", " ").split())
            return words if style == "l" else self._inline.words(words)
        body = Body(self._inline, self._depth)
        body.read(lines_in(source))
        return body.builder.in_one_line()


def _is_underlined(lines: Lines, at: int) -> bool:
    """The rule must be as long as the title, or it opens a listing under a paragraph."""
    if at + 1 == len(lines) or lines[at].indent or lines[at + 1].indent:
        return False
    title, rule = lines[at].text, lines[at + 1].text
    is_rule = len(rule) > 1 and rule[0] in _UNDERLINES and not rule.strip(rule[0])
    return is_rule and abs(len(rule) - len(title)) <= 1 and not title.endswith(":")
