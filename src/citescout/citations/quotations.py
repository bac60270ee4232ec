"""Sets out quotations from the evidence as an answer."""

from collections.abc import Sequence
from itertools import groupby

from citescout.citations.claims import Claim, disarmed
from citescout.citations.footnotes import Cited, Footnotes, Holds, with_marks
from citescout.core.passage import Passage
from citescout.documents.tables import as_markdown, is_csv, is_row, rule_under
from citescout.evidence.quotes import Quote


def cite_quoted(quotes: Sequence[Quote], evidence: Sequence[Passage], holds: Holds) -> Cited:
    """Set out quotations from the evidence as an answer. Rows under one header make a table."""
    notes = Footnotes(holds)

    def source_of(stretch: Passage) -> Passage:
        holding = (p for p in evidence if p.overlaps(stretch) and stretch.text in p.text)
        return next(holding, stretch)

    def marked(stretch: Passage, text: str) -> str:
        claim = Claim(disarmed(text), is_code=text.endswith(("```", "~~~")))
        return with_marks(claim, f"[{notes.add(source_of(stretch), [stretch])}]")

    paragraphs: list[str] = []
    current = (quote for quote in quotes if notes.is_current(source_of(quote.stretch)))
    for (header, cited), group in groupby(current, lambda q: (q.header, q.cites_header)):
        if header is None or not notes.is_current(source_of(header)):
            paragraphs += [marked(quote.stretch, _laid_out(quote.stretch)) for quote in group]
            continue
        names = as_markdown(header, header)
        rows = [marked(header, names) if cited else disarmed(names), rule_under(header)]
        rows += [marked(quote.stretch, as_markdown(quote.stretch, header)) for quote in group]
        paragraphs.append("\n".join(rows))
    return Cited("\n\n".join(paragraphs), notes.citations(), notes.warnings)


def _laid_out(quote: Passage) -> str:
    """Its text for a reader: broken at each bare CR, and with each row on one line."""
    is_between_bars = is_row(quote) and not is_csv(quote)
    return as_markdown(quote, quote) if is_between_bars else quote.text.strip().replace("\r", "\n")
