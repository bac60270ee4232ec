"""Where two editions of a document disagree, sets their answers side by side."""

from dataclasses import replace

from citescout.documents.editions import Edition, edition_of
from citescout.documents.reader import Reader
from citescout.evidence.judge import Judge
from citescout.evidence.quotes import Candidate
from citescout.text.words import words

_COMPARABLE = 3.0
"""How far below the best a text's merit may be, for it to be about the same under another name."""


def with_other_edition(reader: Reader, judge: Judge) -> list[Candidate]:
    """The best candidate and its counterparts, each with its date, the later first.

    They are those of the editions that the question names, which then lead, and of the latest
    other one. Nothing, if there is no other edition among the passages or it says the same.
    """
    best = judge.ranked[0]
    if (own := _edition(reader, best.candidate)) is None:
        return []
    near = [each.candidate for each in judge.ranked if each.merit >= best.merit - _COMPARABLE]
    ranked = [*(each.candidate for each in judge.ranked), *judge.places]
    editions = {c: e for c in ranked if (e := _edition(reader, c)) and e.series == own.series}
    if all(edition.order == own.order for edition in editions.values()):
        return []
    counterparts = {own: best.candidate}
    for candidate in (*(c for c in ranked if _title(c) == _title(best.candidate)), *near):
        if candidate in editions:
            counterparts.setdefault(editions[candidate], candidate)
    if len({tuple(words(c.core.text)) for c in counterparts.values()}) == 1 < len(counterparts):
        return []
    latest_first = sorted(counterparts, key=lambda edition: edition.order, reverse=True)
    named = [each for each in latest_first if words(each.label)[-1] in words(judge.query.text)]
    others = [each for each in latest_first if each != own][:1]
    shown = [*named, *(each for each in latest_first if each in (own, *others))]
    return [_dated(counterparts[edition], edition.label) for edition in dict.fromkeys(shown)]


def _edition(reader: Reader, candidate: Candidate) -> Edition | None:
    stretch = candidate.core.stretch
    return None if stretch.origin else edition_of(reader.excerpt(stretch).page.document)


def _title(candidate: Candidate) -> str:
    return candidate.core.stretch.heading.rpartition(" > ")[2]


def _dated(candidate: Candidate, label: str) -> Candidate:
    before = tuple(replace(quote, edition=label) for quote in candidate.before)
    return replace(candidate, before=before, core=replace(candidate.core, edition=label))
