"""Reads the blocks of reStructuredText, in which indentation says what is inside what."""

import re
from dataclasses import replace

from citescout.documents.formats.markup.lines import (
    Lines,
    dedented,
    html_blocks,
    lines_in,
    span_of,
    trimmed,
    unwrapped,
)
from citescout.documents.formats.restructured import drawn
from citescout.documents.formats.restructured.directives import DIRECTIVE, Directive, directive_of
from citescout.documents.formats.restructured.indentation import hanging, indented, item_body
from citescout.documents.formats.restructured.inline import Inline
from citescout.documents.formats.restructured.listed import listed_table
from citescout.documents.formats.signs import note_mark
from citescout.documents.structure.blocks import LabelKind, Span
from citescout.documents.structure.grid import Cell, lay_out
from citescout.documents.structure.lists import MINOR, ListBuilder

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_COUNT = r"(?:\d{1,9}|\#|[a-zA-Z]|[ivx]{1,6}|[IVX]{1,6})"
_OPTION = r"(?:--?|\+|/)\w[\w-]*+(?:[ =]?(?:<[^<>]+>|[a-zA-Z][\w-]*+))?"
_MARKER = re.compile(
    rf"""(?:(?P<explicit>\.\.) | (?P<bullet>[-*+•‣⁃]) | (?P<number>{_COUNT}[.)]|\({_COUNT}\))
          | (?P<field>:(?![ :])(?:[^:`\\]|\\.|:(?![ `]|$))++:) | (?P<doctest>>>>) | (?P<verse>\|)
          | (?P<target>__)
        )(?:\s+|$)
      | (?P<option>{_OPTION}(?:,[ ]{_OPTION})*+)(?:\s\s+|\t|$)
    """,
    re.VERBOSE,
)
_FOOTNOTE = re.compile(r"\.\.\s+\[([^\s\]]+)\](?:\s+|$)")
_SHOWN_OPTIONS = ("type", "default", "value", "synopsis", "platform")
_DEEPEST = 40


class Body:
    def __init__(self, inline: Inline, depth: int = 0) -> None:
        self.builder = ListBuilder()
        self._inline, self._depth = inline, depth
        self._levels: dict[tuple[str, bool], int] = {}  # a style's is the order of its first use
        self._counts: dict[int, int] = {}  # of the list that is open at each depth
        self._is_glossary = False

    def read(self, lines: Lines) -> None:
        if self._depth > _DEEPEST:
            self._paragraph(lines)
            return
        margin = min((line.indent for line in lines if line.text), default=0)
        self._depth += 1
        at = 0
        while at < len(lines):
            if not lines[at].text:
                at += 1
            elif lines[at].indent > margin:  # a quotation
                end = indented(lines, at, margin)
                self.read(lines[at:end])
                at = end
            else:
                at = self._block(lines, at)
        self._counts.pop(self._depth, None)
        self._depth -= 1

    def _block(self, lines: Lines, at: int) -> int:
        """Reads the one that begins there, and returns where it ends."""
        line, count = lines[at], self._counts.pop(self._depth, 0)
        if end := self._title(lines, at):
            return end
        if drawn.GRID_RULE.fullmatch(line.text):
            end = _unbroken(lines, at)
            self._table(drawn.grid_table(lines[at:end], self._cell))
        elif drawn.SIMPLE_RULE.fullmatch(line.text):
            end = _end_of_simple_table(lines, at)
            self._table(drawn.simple_table(lines[at:end], self._cell))
        elif len(line.text) > 3 and _ADORNMENT.fullmatch(line.text):  # a rule across the page
            end = at + 1
        elif marker := _MARKER.match(line.text):
            end = self._marked(lines, at, marker, count)
        return end or self._text(lines, at)

    def _title(self, lines: Lines, at: int) -> int:
        """Docutils forgives a short rule."""
        if at + 1 == len(lines) or lines[at].indent:
            return 0
        over, title = lines[at], lines[at + 1]
        has_overline = at + 2 < len(lines) and lines[at + 2].text == over.text
        if not (has_overline := has_overline and bool(_ADORNMENT.fullmatch(over.text))):
            title = over
        end = at + 2 + has_overline
        rule = lines[end - 1]
        if rule.indent or not _ADORNMENT.fullmatch(rule.text) or not title.text:
            return 0
        if len(rule.text) < min(4, len(title.text)) or _ADORNMENT.fullmatch(title.text):
            return 0
        level = self._levels.setdefault((rule.text[0], has_overline), len(self._levels) + 1)
        self.builder.heading(level, self._inline.plain(title.text), span_of(lines[at:end]))
        return end

    def _marked(self, lines: Lines, at: int, marker: re.Match[str], count: int) -> int:
        """Returns 0 if the line only looks as if it began with a marker."""
        line, end = lines[at], indented(lines, at + 1, lines[at].indent)
        rest, under = line.after(marker.end()), lines[at + 1 : end]
        match marker.lastgroup:
            case "explicit":
                return self._explicit(lines, at, end)
            case "doctest":
                end = _unbroken(lines, at)
                self.builder.inside("code", span_of(lines[at:end]), dedented(lines[at:end]))
            case "verse":
                end = _unbroken(lines, at)
                verses = re.split(r"(?:^|\s)\|(?=\s|$)", unwrapped(lines[at:end]))
                words = "\n".join(filter(None, map(self._inline.words, verses)))
                self.builder.paragraph(span_of(lines[at:end]), words)
            case "field" | "option" as kind:
                if kind == "option" and not (rest.text or trimmed(under)):
                    return 0
                name = self._inline.plain(marker[kind].strip(":"))
                self._under("term", name, line.before(rest), hanging(rest, under))
            case "bullet" | "number" as kind:
                following = lines[end].text if end == at + 1 < len(lines) else ""
                is_prose = (following and not _MARKER.match(following)) or not (
                    rest.text or trimmed(under)
                )
                if kind == "number" and is_prose:
                    return 0
                shown = marker["number"] or "-"
                if kind == "number":
                    number = shown.strip("().")
                    count = int(number) if number.isdecimal() else count + 1
                    self._counts[self._depth] = count
                self.builder.begin_item(shown.replace("#", str(count)), line.start)
                self.read(item_body(rest, under))
                self.builder.end_item()
        return end

    def _text(self, lines: Lines, at: int) -> int:
        """A paragraph, with any code that it announces; or a term, with its definition."""
        end, margin = at + 1, lines[at].indent
        while end < len(lines) and lines[end].text and lines[end].indent == margin:
            end += 1
        own, after = lines[at:end], indented(lines, end, margin)
        source, under = unwrapped(own), lines[end:after]
        if source.endswith("::"):
            source = source[:-1] if source[-3:-2].strip() else source[:-2]
            self.builder.paragraph(span_of(own), self._inline.words(source))
            if trimmed(under):
                self.builder.inside("code", span_of(under), dedented(under))
            return after
        if under and under[0].text and (len(own) == 1 or self._is_glossary):
            terms = ", ".join(self._inline.plain(line.text) for line in own)
            self._under("term", terms.removesuffix(":"), span_of(own), under)
            return after
        self._paragraph(own)
        return end

    def _paragraph(self, lines: Lines) -> None:
        if lines:
            self.builder.paragraph(span_of(lines), self._inline.words(unwrapped(lines)))

    def _under(self, kind: LabelKind, name: str, span: Span, lines: Lines) -> None:
        with self.builder.under(kind, name, span):
            self.read(lines)

    def _explicit(self, lines: Lines, at: int, end: int) -> int:
        """What begins with two dots is a comment, unless it is something else."""
        line, own = lines[at], lines[at:end]
        if line.text == ".." and not (own[1:] and own[1].text):
            return at + 1  # which only ends what is above it
        if directive := directive_of(own):
            while _shares_its_content(directive, lines, end):
                at, end = end, indented(lines, end + 1, line.indent)
                directive = _joined(directive, directive_of(lines[at:end]) or directive)
            self._directive(directive)
        elif note := _FOOTNOTE.match(line.text):
            self.builder.begin_item(note_mark(note[1].lstrip("#") or "*").strip(), line.start)
            self.read(hanging(line.after(note.end()), own[1:]))
            self.builder.end_item()
        elif not line.after(2).text.startswith(("_", "|")):  # a target or a substitution
            self.builder.add("comment", span_of(own), unwrapped(own)[2:].strip())
        return end

    def _directive(self, directive: Directive) -> None:
        builder, content, head = self.builder, directive.content, directive.head
        title = self._inline.plain(directive.argument())
        match directive.purpose:
            case "raw" if directive.argument() == "html":
                builder.extend(html_blocks(content))
            case "markup" | "raw":
                pass
            case "comment":
                builder.add("comment", directive.span, unwrapped(content))
            case "code" | "math" | "include":
                self._code(directive)
            case "note":
                name = directive.name.replace("seealso", "see also").capitalize()
                self._under("note", name, head, content)
            case "titled note" | "version" if content:
                self._under("note", title, head, content)
            case "titled note" | "version":
                builder.paragraph(directive.span, title)
            case "tab" if directive.name == "code-tab":
                language, _, label = title.partition(" ")
                with builder.under("tab", label or language, head):
                    code = Span(content[0].start, directive.span.end) if content else head
                    builder.inside("code", code, dedented(content), language)
            case "tab":
                self._under("tab", title, head, content)
            case "heading":
                builder.heading(MINOR, title, head)
            case "table":
                with builder.under("caption", title, head if title else None):
                    if directive.name == "table":
                        self.read(content)
                    else:
                        self._table(listed_table(directive, self._cell))
            case "container" | "prose" | "picture" | "glossary":
                self._options(directive)
                self._is_glossary = directive.purpose == "glossary"
                self.read(content)
                self._is_glossary = False
            case _:
                self._entry(directive)

    def _code(self, directive: Directive) -> None:
        caption = self._inline.plain(directive.option("caption"))
        with self.builder.under("caption", caption):
            if directive.purpose == "include":
                line = f".. {directive.name}:: {directive.argument()}"
                self.builder.inside("include", directive.span, line)
            else:
                is_named = directive.name in ("code", "code-block", "sourcecode")
                language = directive.argument() * is_named
                self.builder.inside("code", directive.span, dedented(directive.content), language)

    def _entry(self, directive: Directive) -> None:
        """A site's own directive is taken for one too, if it has both a name and a content."""
        name = ", ".join(directive.arguments).replace("\\, ", "").replace(",,", ",")
        is_entry = directive.purpose == "entry" or directive.name.startswith("auto")
        if is_entry or directive.content:
            name = name.replace("\\", "") if is_entry else self._inline.plain(directive.argument())
            with self.builder.under("term", name, directive.head if name else None):
                self._options(directive)
                self.read(directive.content)
        elif " " in name or name.endswith("."):  # a statement, and not the name of a target
            words = self._inline.words(directive.argument())
            self.builder.paragraph(directive.span, f"{directive.name.capitalize()}: {words}")

    def _options(self, directive: Directive) -> None:
        for name, lines in directive.options.items():
            if name in (*_SHOWN_OPTIONS, "alt") and (value := directive.option(name)):
                shown = value if name == "alt" else f"{name.capitalize()}: {value}"
                span = Span(lines[0].start, lines[-1].end)
                self.builder.paragraph(span, self._inline.words(shown))

    def _table(self, rows: drawn.Rows) -> None:
        self.builder.table(lay_out([cells for cells, _ in rows]), [span for _, span in rows])

    def _cell(self, source: str) -> Cell:
        """It may hold any markup, and is read as one line."""
        words = source.strip()
        is_bold = words.startswith("**") and words.endswith("**")
        if "\n" not in words and not words.startswith(".. "):
            return Cell(self._inline.words(words.removeprefix("| ")), is_bold=is_bold)
        body = Body(self._inline, self._depth)
        body.read(lines_in(source))
        return Cell(body.builder.in_one_line(), is_bold=is_bold)


def _unbroken(lines: Lines, at: int) -> int:
    while at < len(lines) and lines[at].text:
        at += 1
    return at


def _end_of_simple_table(lines: Lines, at: int) -> int:
    """It may have blank lines between its rows, and ends at a rule with one after it."""
    for end in range(at + 1, len(lines)):
        if drawn.SIMPLE_RULE.fullmatch(lines[end].text):
            if end + 1 == len(lines) or not lines[end + 1].text:
                return end + 1
            if end > at + 1 and not lines[end - 1].text:  # the top of another: ours has no end
                break
    return _unbroken(lines, at)


def _shares_its_content(directive: Directive, lines: Lines, end: int) -> bool:
    """Whether it is the first of several names that stand directly above one description."""
    if directive.purpose != "entry" or directive.content or end == len(lines):
        return False
    following = DIRECTIVE.match(lines[end].text)
    return bool(lines[end - 1].text and following and following[1].endswith(directive.name))


def _joined(first: Directive, second: Directive) -> Directive:
    head = Span(first.head.start, second.head.end)
    return replace(second, arguments=first.arguments + second.arguments, head=head)
