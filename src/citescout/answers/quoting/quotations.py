"""Sets out quotations from the evidence as an answer."""

import re
import shlex
from collections.abc import Iterator, Sequence
from itertools import groupby

from citescout.answers.claims.sentences import Sentence
from citescout.answers.footnotes import Cited, Footnotes, Holds, with_marks
from citescout.answers.marks import disarmed
from citescout.answers.quoting.markup import as_read, closed, fenced
from citescout.answers.quoting.quotes import Quote
from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.documents.formats.kinds import is_markdown
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.sentences import is_source, statements, tab_of
from citescout.documents.tables import alone, as_markdown, cells, is_csv, is_row, rule_under
from citescout.text.escapes import unescaped

CUT = "… This is cut short. For all of it, run"

_BETWEEN = 200
"""Characters that may stand unquoted among the lines of one citation."""
_FENCED = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)\n[ \t]*(?P=fence)[`~]*[ \t]*$"
_CODE = re.compile(rf"{_FENCED}|(?P<ticks>`+)[^\n]+?(?P=ticks)", re.MULTILINE)
_BLOCK_OR_LINE = re.compile(rf"{_FENCED}|^.*$", re.MULTILINE)
_OUR_MARK = re.compile(r"(?<!\\)\[(\d+)\](?:\\?[.!?:]| ?\|)?$")
_DISARMED = r"\\\[\^?[\d\s,;–-]+\\\]"
_PUNCTUATION = re.compile(rf"({_DISARMED})|[!-/:-@\[-`{{-~]")
_PUNCTUATION_IN_ROW = re.compile(rf"({_DISARMED}|\\?\|)|[!-/:-@\[-`{{-~]")
_IN_LABEL = re.compile(rf"({_DISARMED})|[*\\<\[\]~&]|\b_|_\b")
_OURS = re.compile(rf"\*\*(?:\\.|[^*\\])+\*\*|{re.escape(CUT)} .*")
_RULE = re.compile(r"(?:\|---)+\|?")
_MARKUP_IN_WORD = re.compile(r"\w[*\\~<&]|[*\\~<&]\w|\b_")


def cite_quoted(quotes: Sequence[Quote], evidence: Sequence[Passage], holds: Holds) -> Cited:
    """Set out quotations from the evidence as an answer. Rows under one header make a table."""
    notes = Footnotes(holds)

    def source_of(stretch: Passage) -> Passage:
        holding = (p for p in evidence if p.overlaps(stretch) and stretch.text in p.text)
        return next(holding, stretch)

    def marked(stretch: Passage, text: str) -> str:
        source = source_of(stretch)
        quoted = sum(len(q.stretch.text) for q in followed if q.stretch.overlaps(source))
        number = notes.add(source, [stretch], quoted + _BETWEEN)
        sentence = Sentence(disarmed(text), is_code=text.endswith(("```", "~~~")))
        return with_marks(sentence, f"[{number}]")

    def kind_of_quote(quote: Quote) -> tuple[Passage | None, bool, str]:
        return quote.header, quote.cites_header, tab_of(quote.stretch, source_of(quote.stretch))

    def set_out(section: Sequence[Quote]) -> Iterator[str]:
        for (header, cited, tab), group in groupby(section, kind_of_quote):
            if tab and not section[0].stretch.heading.endswith(f" > {tab}"):
                yield disarmed(f"{tab}:")
            if header is None or not notes.is_current(source_of(header)):
                yield from (marked(quote.stretch, _laid_out(quote.stretch)) for quote in group)
                continue
            names = as_markdown(header, header)
            rows = [marked(header, names) if cited else disarmed(names), rule_under(header)]
            rows += [marked(quote.stretch, as_markdown(quote.stretch, header)) for quote in group]
            yield "\n".join(rows)

    paragraphs: list[str] = []
    followed = _with_included(quotes, evidence, notes)
    current = (quote for quote in followed if notes.is_current(source_of(quote.stretch)))
    for _, group in groupby(current, lambda quote: (quote.stretch.path, quote.stretch.heading)):
        section = list(group)
        paragraphs += [_label(section[0].stretch)] * _needs_label(section[0])
        paragraphs += set_out(section)
        paragraphs += dict.fromkeys(_rest(quote.cut_from) for quote in section if quote.cut_from)
    return Cited("\n\n".join(paragraphs), notes.citations(), notes.warnings)


def _with_included(
    quotes: Sequence[Quote], evidence: Sequence[Passage], notes: Footnotes
) -> list[Quote]:
    """After each quotation, the text that its include lines stand for."""
    followed: list[Quote] = []
    for quote in quotes:
        stretch = quote.stretch
        if not any(
            stretch.overlaps(q.stretch) and stretch.text in q.stretch.text for q in followed
        ):
            followed.append(quote)
        for include in includes_in(stretch.path, stretch.text):
            found = ([p for p in evidence if p.path == c] for c in include.candidates(stretch.path))
            if not (parts := next(filter(None, found), [])):
                notes.warn(f"{stretch.path} includes {include.target}, whose text is not shown.")
            shown = [q.stretch for q in followed]
            parts.sort(key=lambda part: part.first_line)
            followed += [Quote(part) for part in parts if not any(map(part.overlaps, shown))]
    return followed


def _laid_out(quote: Passage) -> str:
    """Its text for a reader: broken at each bare CR, with each row on one line, and code fenced."""
    if is_source(quote):
        return fenced(unescaped(quote.text) if ".json" in quote.path.lower() else quote.text)
    if is_row(quote) and len(statements(quote)) == 1:
        return alone(quote)
    text = quote.text.replace("\r", "\n")
    if is_row(quote):
        return re.sub(r"\n+ ", " ", text.strip())
    return closed(as_read(quote.path, text)) or text.strip()


def _needs_label(quote: Quote) -> bool:
    """A sheet's heading is the names of its columns, which the table shows anyway."""
    stretch, header = quote.stretch, quote.header
    repeats = header is not None and stretch.heading.endswith(", ".join(cells(header, header)))
    return bool(stretch.heading) and not (repeats or is_csv(stretch) or is_source(stretch))


def _label(stretch: Passage) -> str:
    """The last two headings above it, which say what "this option" or "step 2" is about."""
    return f"**{disarmed(_escaped(' › '.join(stretch.heading.split(' > ')[-2:]), _IN_LABEL))}**"


def _rest(whole: Passage) -> str:
    command = f"citescout read {shlex.quote(' '.join(whole.location.splitlines()))}"
    ticks = "`" * (1 + max(map(len, re.findall("`+", command)), default=0))
    return f"{CUT} {ticks}{command}{ticks}."


def as_written(text: str, citations: Sequence[Citation], *, extractive: bool) -> str:
    """An answer escaped for a renderer of Markdown, where it quotes files that aren't Markdown.

    The answer itself stays unescaped, since programs and models read it without rendering it.
    """
    literal = [citation for citation in citations if not is_markdown(citation.path)]
    if not literal:
        return text
    if not extractive:
        return _with_words_escaped(text, literal)
    numbers, is_literal = {citation.number for citation in literal}, False
    lines: list[str] = []
    for found in reversed(list(_BLOCK_OR_LINE.finditer(text))):  # a mark ends its quotation
        if mark := _OUR_MARK.search(found[0]):
            is_literal = int(mark[1]) in numbers
        if is_literal and not found["fence"] and not _OURS.fullmatch(found[0]):
            lines.append(_escaped_line(found[0]))
        else:
            lines.append(found[0])
    return "\n".join(reversed(lines))


def _escaped_line(line: str) -> str:
    if not line.strip() or _RULE.fullmatch(line):
        return line
    if line.startswith("|"):
        return _escaped(line, _PUNCTUATION_IN_ROW)
    words = line.lstrip()
    indent = "&#32;" * len(line.removesuffix(words).expandtabs(4))
    return f"{indent}{_escaped(words)}  "  # two spaces keep the line break


def _escaped(text: str, punctuation: re.Pattern[str] = _PUNCTUATION) -> str:
    return punctuation.sub(lambda found: found[1] or f"\\{found[0]}", text)


def _with_words_escaped(text: str, citations: Sequence[Citation]) -> str:
    """A model writes Markdown, but copies `2*3*4` into it as it stands."""
    quoted = {w.strip(".:\"'") for c in citations for w in re.split(r"[\s,;|]+", c.quote)}
    words = sorted(filter(_MARKUP_IN_WORD.search, quoted), key=len, reverse=True)
    if not words:
        return text
    pattern = re.compile(f"{_CODE.pattern}|(?P<word>{'|'.join(map(re.escape, words))})", re.M)
    return pattern.sub(lambda found: _escaped(found[0]) if found["word"] else found[0], text)
