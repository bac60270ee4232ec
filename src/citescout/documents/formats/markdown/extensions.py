"""Finds what sites add to Markdown: boxes, tabs, comments, includes and HTML.

They nest in ways that no CommonMark parser knows. So they are noted, and blanked out of the text
that the parser is given, which keeps its offsets.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from citescout.documents.formats.markdown.components import box_label, listed_labels, tag_label
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.structure.blocks import Label, Span

_FOUND = re.compile(
    r"""^[ \t>]*+(?:(?:[-*+]|\d+[.)])[ ]+)?(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+)
        (?!\{(?:admonition|tab-|note|tip|hint|important|warning|caution|danger|attention))
      | ^[ \t]*+(?P<colons>:{3,}+|/{3,}+|`{3,}+)[ ]*\{?\.?(?P<name>[\w-]*)\}?(?P<title>[^\n]*)
      | (?P<ticks>`++)(?:[^\n]|\n(?![ \t]*[\n`])){1,2000}?(?P=ticks)
      | ^[ \t>]*+(?P<comment><!--|\{[ ]*/\*|\{%-?[ ]comment[ ]-?%\}|%%)
      | (?P<amid><!--)(?!.{0,2000}-->)(?:(?!<!--)(?s:.)){0,20000}?-->
      | ^[ \t]*+<h(?P<level>[1-6])\b[^<>]*>(?P<heading>(?s:.{0,500}?))</h(?P=level)>
      | ^[ \t]*+<(?P<html>(?i:table|dl|pre|ul|ol|script|style)(?=[\s>])|(?:del|s)(?=>[ \t]*$))
      | ^[ \t]*+<(?P<hidden>\w+)(?=[^<>\n]*(?:[ ]hidden[ >]|display:[ ]?none))
      | (?:<|\{\{[<%][ ]?|\{%[ ])(?P<closes>/|end)?
        (?P<tag>(?<=[</])[A-Z][a-z][\w.]*|details|tabs?|tabpane|hint|note|warning|caution)
        (?P<attributes>\s(?:"[^"\n]*"|\{[^{}]*(?:\{[^{}]*\}[^{}]*)*\}|[^<>"{}])*+)?
        (?:/?>(?:\}\})?|(?<=%)\}\}?)(?:\s*<summary>(?P<summary>.{0,300}?)</summary>)?
      | ^(?P<script>import[ ][^\n]*[ ]from[ ]["'][^\s]+["'];?$
          | export[ ](?:const[ ]\w+[ ]=|default[ ]function)(?:.|\n(?!\n))*)
    """,
    re.VERBOSE | re.MULTILINE,
)
_COMMENT_END = {"<!": "-->", "%%": r"%%[ \t]*$", "{%": r"\{%-? endcomment -?%\}"}
_NOT_LINE_END = re.compile(r"[^\n]")
_NEAR = 200
"""Characters of a line that are looked at beside an extension."""


class Extension(NamedTuple):
    kind: Literal["open", "close", "heading", "comment", "include", "html", "markup"]
    span: Span
    label: Label | None = None
    """Of what it opens. Its text is empty for a wrapper that says nothing."""
    level: int = 0


def extensions_in(path: str, text: str) -> list[Extension]:
    """In order, and none within another."""
    found: list[Extension] = []
    includes = [Span(each.start, each.end) for each in includes_in(path, text, text)]
    code: list[Span] = []
    own = list(_scan(text, code))
    for span in includes:
        if not any(block.start < span.start < block.end for block in code):
            own.append(Extension("include", span))
    for each in sorted(own, key=lambda e: (e.span.start, e.kind != "include")):
        if not found or each.span.start >= found[-1].span.end:
            found.append(each)
    return found


def blanked(text: str, extensions: Iterable[Extension]) -> str:
    """What follows one on its line begins a paragraph. A comment among rows is an empty row."""
    pieces, position = [], 0
    for kind, (start, end), *_ in extensions:
        blank = _NOT_LINE_END.sub(" ", text[start:end])
        if blank and _rest_of_line(text, end):
            blank = f"{blank[:-2]}\n\n"
        elif kind == "comment" and text.endswith("|\n", 0, start):
            blank = re.sub("(?m)^ ", "|", blank)
        pieces += [text[position:start], blank]
        position = end
    return "".join([*pieces, text[position:]])


def _rest_of_line(text: str, start: int) -> str:
    return text[start : start + _NEAR].partition("\n")[0].strip()


def _scan(text: str, code: list[Span]) -> Iterator[Extension]:
    """Adds the blocks of code that it passes over to `code`."""
    position, opened, endless = 0, list[str](), set[str]()
    listed: dict[str, str] = {}

    def end_of(closing: str) -> int | None:
        """What nothing closes is sought only once."""
        end = None if closing in endless else re.compile(closing, re.M).search(text, position)
        endless.update([] if end else [closing])
        return end.end() if end else None

    while found := _FOUND.search(text, position):
        start, position = found.span()
        if fence := found["fence"]:
            if fence in opened[-1:] and not _rest_of_line(text, position):
                opened.pop()
                yield Extension("close", Span(start, position))
                continue
            position = end_of(rf"^[ \t>]*{fence}{fence[0]}*[ \t]*$") or position
            code.append(Span(start, position))
        elif colons := found["colons"]:
            if found["name"] and end_of(rf"^[ \t]*{colons}[ \t]*$"):
                opened.append(colons)
                title = "" if re.match(r"\s*(?:\{|\w+=)", found["title"]) else found["title"]
                span = Span(start, position)
                yield Extension("open", span, box_label(found["name"], title, span))
            elif colons in opened[-1:]:
                opened.pop()
                yield Extension("close", Span(start, position))
        elif opening := found["comment"]:
            if end := end_of(_COMMENT_END.get(opening[:2], r"\*/ *\}")):
                position = end
                yield Extension("comment", Span(start, end))
        elif level := found["level"]:
            label = Label("heading", found["heading"], Span(start, position))
            yield Extension("heading", Span(start, position), label, int(level))
        elif name := found["html"] or found["hidden"]:
            if end := _element_end(text, start, name) if name not in endless else None:
                position = end
                yield Extension("html" if found["html"] else "comment", Span(start, end))
            else:
                endless.add(name)
        elif found["script"] or found["amid"]:
            yield Extension("markup", Span(start, position))
        elif (tag := found["tag"]) and found["closes"]:
            while tag in opened:
                is_own = opened.pop() == tag
                yield Extension("close", Span(start, position if is_own else start))
                if is_own:
                    break
        elif tag and _wraps(found) and end_of(rf"(?:/|end){re.escape(tag)}\b"):
            opened.append(tag)
            span, attributes = Span(start, position), found["attributes"] or ""
            listed = listed_labels(attributes) if tag == "Tabs" else listed
            label = tag_label(tag, attributes, span, listed)
            if summary := found["summary"]:
                label = box_label(tag, re.sub("<[^<>]*>", "", summary), span)
            yield Extension("open", span, label)


def _wraps(tag: re.Match[str]) -> bool:
    """Amid a sentence, `List<String>` and `<Name>` are text."""
    before = tag.string[max(0, tag.start() - _NEAR) : tag.start()].rpartition("\n")[2].strip()
    return not tag[0].endswith("/>") and (not before or before.endswith((">", "}")))


def _element_end(text: str, start: int, name: str) -> int | None:
    depth = 0
    for tag in re.compile(rf"<(/?){name}\b[^<>]*>", re.IGNORECASE).finditer(text, start):
        if not (depth := depth + (-1 if tag[1] else 1)):
            return tag.end()
    return None
