"""Makes a cell from what a model replied or, with no model, from the best quotation."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import get_args

from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.core.survey import Cell
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.documents.reader import Reader
from citescout.documents.structure.blocks import Block, LabelKind
from citescout.documents.structure.parts import joined
from citescout.documents.structure.rendering import in_context
from citescout.evidence.candidates import leans_back
from citescout.evidence.judge import Judge
from citescout.evidence.quotes import Candidate, Quote
from citescout.evidence.score import SURE
from citescout.library import Library
from citescout.planning.question import Question
from citescout.surveys.quotes import located
from citescout.surveys.reading import Reading
from citescout.surveys.replies import Line
from citescout.text import figures
from citescout.text.words import key_terms, terms, words

NOT_SAID = "The document doesn't say."
UNQUOTED = "The model gave no quote that is in the document. --fresh asks again."
NO_LINE = "The model's reply had no line for this question. --fresh asks again."

_JUDGED = 4
"""Passages, for each question."""
_UNLIKELY = 0.15
"""Higher than a question's, since a text with no rival scores higher."""
_TITLE = 6
"""Words."""
_SHOWN_LABELS = {*get_args(LabelKind)} - {"heading", "header", "clause"}


def written_cell(line: Line | None, shown: Sequence[Excerpt], read: int, passages: int) -> Cell:
    """`read` of the document's `passages` have been shown to the model, in all of its calls."""
    if line is None or not line.value:
        return Cell.failed(NO_LINE)
    if line.is_silent or line.is_search:
        sample = f"The document doesn't say, in the {read} of {passages} passages that best match."
        is_sample = read < passages
        return Cell(None, "not_found", sample if is_sample else NOT_SAID, [], sampled=is_sample)
    if not (found := located(line.quote, shown)):
        return Cell.failed(UNQUOTED)
    is_sure = found.is_faithful and _holds(found.quotes, line.value)
    return _cell(line.value, found.quotes, is_sure=is_sure)


def quoted_cell(library: Library, reading: Reading, question: str) -> Cell:
    passages = reading.search(question, _JUDGED)
    ranked = Judge(library, Question(question), question, passages, _sentences_in).ranked
    if not ranked or ranked[0].probability_alone < _UNLIKELY:
        is_sample = len(reading.passages) > _JUDGED
        return Cell(None, "not_found", "The document doesn't seem to say.", [], sampled=is_sample)
    return _cell(None, ranked[0].candidate.quotes, is_sure=ranked[0].probability_alone >= SURE)


def _sentences_in(reader: Reader, passages: Sequence[Passage]) -> dict[Candidate, int]:
    """A cell has room for a sentence or a row, with any sentence that it leans back on."""
    places: dict[Candidate, int] = {}
    for place, excerpt in enumerate(map(reader.excerpt, passages)):
        quotes = [Quote.of(excerpt.page, [part]) for part in _statements(excerpt)]
        for n, quote in enumerate(quotes):
            before = quotes[max(0, n - 1) : n] if leans_back(quote.blocks[0].text) else ()
            places.setdefault(Candidate(quote, tuple(before)), place)
    return places


def _statements(excerpt: Excerpt) -> Iterator[Block]:
    """A few words that open a paragraph, as a clause's title does, go with what follows them."""
    for block in excerpt.blocks:
        parts = excerpt.page.parts(block)
        if len(parts) > 1 and len(words(parts[0].text)) <= _TITLE:
            parts = [joined(block, parts[:2]), *parts[2:]]
        yield from parts


def _cell(value: str | None, quotes: Sequence[Quote], *, is_sure: bool) -> Cell:
    is_misread = any(block.doubt for quote in quotes for block in quote.blocks)
    citations = [
        Citation(number, at.path, at.first_line, at.last_line, at.text, at.place)
        for number, at in enumerate((quote.stretch for quote in quotes), 1)
    ]
    is_sure = is_sure and not is_misread
    return Cell(value, "answered" if is_sure else "partial", _as_read(quotes), citations)


def _as_read(quotes: Sequence[Quote]) -> str:
    """Under the nearest heading, and the other labels that it takes to read them right."""
    blocks = [block for quote in quotes for block in quote.blocks]
    heading, lines = blocks[0].label("heading"), list[str]()
    for quote in quotes:
        first, *rest = quote.blocks
        said = " ".join(lines)
        kinds = _SHOWN_LABELS - {label.kind for label in first.labels if label.text in said}
        lines.append(" ".join([in_context(first, kinds), *(block.text for block in rest)]))
    return ": ".join(filter(None, [heading and heading.text.rstrip(":"), " ".join(lines)]))


def _holds(quotes: Sequence[Quote], value: str) -> bool:
    """Whether they have the value's figures, signs and words. A yes or a no is the model's own."""
    text = plain(" ".join([_as_read(quotes), *(quote.stretch.heading for quote in quotes)]))
    claimed, given = [f for f in figures.given(value) if f.written], figures.given(text)
    rest = re.sub(r"^(?:yes|no)\b", "", value)
    for figure in claimed:
        rest = rest.replace(figure.written, " ")
    return (
        all(any(map(figure.agrees_with, given)) for figure in claimed)
        and all(sign in text for sign in rest if unicodedata.category(sign) == "Sc")
        and set(key_terms(rest)) <= set(terms(text))
    )
