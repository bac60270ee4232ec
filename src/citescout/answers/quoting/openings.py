"""Begins a long paragraph at the sentence that answers."""

from dataclasses import replace

from citescout.documents.reader import Reader
from citescout.documents.structure.parts import joined
from citescout.evidence.candidates import leans_back
from citescout.evidence.judge import Judge
from citescout.evidence.quotes import Candidate, Quote

_TAKEN_IN_AT_ONCE = 350
"""Characters."""
_PLAINLY_WORSE = 1.5
"""In merit, beside the best sentence."""


def from_the_answer_on(reader: Reader, judge: Judge) -> Candidate:
    """The best candidate, less the sentences at its start that plainly don't answer."""
    best = judge.ranked[0]
    core, (first, *rest) = best.candidate.core, best.candidate.core.blocks
    if first.kind != "paragraph" or len(first.text) <= _TAKEN_IN_AT_ONCE or best.candidate.before:
        return best.candidate
    page = reader.excerpt(core.stretch).page
    if first not in page.touched(first.span):  # it is a piece of a paragraph already
        return best.candidate
    sentences = page.parts(first)
    merits = judge.merits([Quote.of(page, [each]) for each in sentences], best.place)
    start = next(n for n, merit in enumerate(merits) if merit >= max(merits) - _PLAINLY_WORSE)
    while start and leans_back(sentences[start].text):
        start -= 1
    if not start:
        return best.candidate
    opening = joined(first, sentences[start:])
    return replace(best.candidate, core=Quote.of(page, [opening, *rest], core.cut_from))
