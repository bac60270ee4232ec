"""Where two editions of a document disagree, sets their answers side by side."""

from dataclasses import replace

from citescout.documents.editions import Edition, edition_of
from citescout.documents.reader import Reader
from citescout.evidence.judge import Judge
from citescout.evidence.quotes import Candidate
from citescout.text.words import words


def with_other_edition(reader: Reader, judge: Judge) -> list[Candidate]:
    """The best candidate and its counterpart, each with its date, the later first.

    The counterpart is of the latest other edition among the passages, under the same heading if it
    has that. Nothing, if there is no other edition or it says the same. A question that names the
    year or the version of one gets that alone.
    """
    best = judge.ranked[0].candidate
    if (own := _edition(reader, best)) is None:
        return []
    others = {
        candidate: edition
        for candidate in dict.fromkeys([*(each.candidate for each in judge.ranked), *judge.places])
        if (edition := _edition(reader, candidate))
        and edition.series == own.series
        and edition.order != own.order
    }
    if not others:
        return []
    other = max(others, key=lambda each: (others[each].order, _title(each) == _title(best)))
    if words(other.core.text) == words(best.core.text):
        return []
    both = sorted([(own, best), (others[other], other)], key=lambda p: p[0].order, reverse=True)
    asked = words(judge.query.text)
    named = [pair for pair in both if words(pair[0].label)[-1] in asked]
    return [_dated(candidate, edition.label) for edition, candidate in named or both]


def _edition(reader: Reader, candidate: Candidate) -> Edition | None:
    stretch = candidate.core.stretch
    return None if stretch.origin else edition_of(reader.excerpt(stretch).page.document)


def _title(candidate: Candidate) -> str:
    return candidate.core.stretch.heading.rpartition(" > ")[2]


def _dated(candidate: Candidate, label: str) -> Candidate:
    before = tuple(replace(quote, edition=label) for quote in candidate.before)
    return replace(candidate, before=before, core=replace(candidate.core, edition=label))
