"""Sets out quotations from the evidence as an answer."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from citescout.answers.claims.sentences import Sentence
from citescout.answers.footnotes import Cited, Footnotes, with_marks
from citescout.answers.marks import disarmed
from citescout.core.passage import Passage
from citescout.documents.formats.kinds import Kind, is_source, kind_of
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.reader import Reader
from citescout.documents.structure.blocks import Block, Label
from citescout.documents.structure.rendering import rendered
from citescout.evidence.quotes import Quote

CUT = "… This is cut short. For all of it, run"

_BETWEEN = 200
"""Characters that may stand unquoted among the lines of one citation."""
_IN_TITLE = re.compile(r"(`[^`]*`)|[*\\<\[\]~&]|\b_|_\b")


def cite_quoted(quotes: Sequence[Quote], evidence: Sequence[Passage], reader: Reader) -> Cited:
    """Set out quotations from the evidence as an answer, each under its labels."""
    notes = Footnotes(reader.holds)
    followed = _with_included(quotes, evidence, reader, notes)

    def source_of(stretch: Passage) -> Passage:
        holding = (p for p in evidence if p.overlaps(stretch) and stretch.text in p.text)
        return next(holding, stretch)

    def marked(stretch: Passage, text: str, *, is_code: bool = False) -> str:
        source = source_of(stretch)
        quoted = sum(len(q.stretch.text) for q in followed if q.stretch.overlaps(source))
        number = notes.add(source, [stretch], quoted + _BETWEEN)
        return with_marks(Sentence(disarmed(text), is_code=is_code), f"[{number}]")

    def set_out(section: Sequence[Quote]) -> str:
        ends = {quote.blocks[-1]: quote.stretch for quote in section}
        headers = {q.blocks[0].label("header"): q.header for q in section if q.cites_header}

        def finish(text: str, piece: Block | Label) -> str:
            if isinstance(piece, Block) and piece in ends:
                return marked(ends[piece], text, is_code=piece.kind == "code")
            header = headers.get(piece) if isinstance(piece, Label) else None
            return marked(header, text) if header else disarmed(text)

        return rendered([b for quote in section for b in quote.blocks], section[0].subject, finish)

    paragraphs: list[str] = []
    current = (quote for quote in followed if notes.is_current(source_of(quote.stretch)))
    for (path, subject), group in groupby(current, lambda q: (q.stretch.path, q.subject)):
        section = list(group)
        shown = () if is_source(path) and kind_of(path) is not Kind.DATA else subject
        paragraphs += filter(None, [_title(shown, section[0].edition)])
        paragraphs.append(set_out(section))
        paragraphs += dict.fromkeys(_rest(quote.cut_from) for quote in section if quote.cut_from)
    return Cited("\n\n".join(paragraphs), notes.citations(), notes.warnings)


def _with_included(
    quotes: Sequence[Quote], evidence: Sequence[Passage], reader: Reader, notes: Footnotes
) -> list[Quote]:
    """Each quotation, and the text that its include lines and its `$ref`s stand for."""
    followed: list[Quote] = []
    for quote in quotes:
        stretch = quote.stretch
        included: list[Quote] = []
        for include in includes_in(stretch.path, stretch.text):
            found = ([p for p in evidence if p.path == c] for c in include.candidates(stretch.path))
            if not (parts := next(filter(None, found), [])):
                notes.warn(f"{stretch.path} includes {include.target}, whose text is not shown.")
            shown = [q.stretch for q in (*followed, *included)]
            new = (part for part in parts if not any(map(part.overlaps, shown)))
            excerpts = map(reader.excerpt, sorted(new, key=lambda part: part.first_line))
            included += [Quote.of(each.page, each.blocks) for each in excerpts if each.blocks]
        for part, chain, _ in reader.referenced(stretch):
            is_new = not any(part.overlaps(q.stretch) for q in (*quotes, *followed, *included))
            if is_new and all(any(map(link.overlaps, evidence)) for link in chain):
                key_path = (Label("caption", f"`{part.heading or part.path}`"),)
                blocks = (replace(block, labels=key_path) for block in reader.excerpt(part).blocks)
                included.append(Quote(part, tuple(blocks)))
        own = tuple(block for block in quote.blocks if not (included and block.kind == "include"))
        if own and not any(other.holds(quote) for other in followed):
            followed.append(replace(quote, blocks=own))
        followed += included
    return followed


def _title(subject: Sequence[Label], edition: str = "") -> str:
    """Its terms, under the last headings, which say what "this option" or "step 2" is about."""
    terms = sum(label.kind != "heading" for label in subject)
    titles = " › ".join(label.text for label in subject[-max(2, terms + 1) :])
    titles = f"{titles} ({edition})".lstrip() if edition else titles
    escaped = _IN_TITLE.sub(lambda found: found[1] or f"\\{found[0]}", titles)
    return f"**{disarmed(escaped)}**" if titles else ""


def _rest(whole: Passage) -> str:
    command = f"citescout read {shlex.quote(' '.join(whole.location.splitlines()))}"
    ticks = "`" * (1 + max(map(len, re.findall("`+", command)), default=0))
    return f"{CUT} {ticks}{command}{ticks}."
