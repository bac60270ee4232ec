"""An answer made of quotations, for when there is no model to write one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from citescout.answers.quoting import selection
from citescout.answers.quoting.candidates import candidates_in
from citescout.answers.quoting.confidence import answers_part, status_of
from citescout.answers.quoting.missing import is_about_the_missing, missing_words
from citescout.answers.quoting.quotes import Candidate, Quote
from citescout.answers.quoting.scoring import ranked
from citescout.core.answer import Status
from citescout.core.passage import Passage
from citescout.evidence.answerability import answerability
from citescout.library import Library
from citescout.planning.questions import Topic, parts
from citescout.ranking.named import only_named
from citescout.text.words import parse

_OVERVIEW = 2000
"""Characters."""


@dataclass(frozen=True)
class Extract:
    status: Status
    quotes: tuple[Quote, ...] = ()
    """In reading order. Each is one unbroken stretch of a file, with its own lines."""
    missing: tuple[str, ...] = ()
    """The names in the question that no document mentions."""


def extract(library: Library, question: str, evidence: Sequence[Passage]) -> Extract:
    """The candidate that answers each part of the question, whole."""
    pieces, lacking = parts(library, question), missing_words(library, question)
    missing = tuple(each.word for each in lacking)
    if not evidence or is_about_the_missing(pieces, lacking):
        return Extract("not_found", missing=missing)
    evidence = evidence if pieces else only_named(evidence, question)
    places = candidates_in(library.reader, evidence)
    whole = ranked(library, question, question, places, evidence)
    likelihood = answerability(library, question, evidence, [s.candidate.words for s in whole[:2]])
    if likelihood == "not_found" or not places:
        return Extract("not_found", missing=missing)

    known = [part for part in pieces if not any(name in part for name in missing)]
    by_part = [ranked(library, question, part, places, evidence) for part in known]
    chosen = list(chain(*selection.completed([whole, *filter(answers_part, by_part)], places)))
    topic = Topic.of(library, question)
    if not pieces:
        chosen += selection.links(topic, chosen, places)
        chosen += selection.rivals(whole, topic, parse(question).compounds, chosen)
    status = status_of(question, topic, likelihood, whole, by_part, chosen)
    if status == "not_found":
        return Extract(status, missing=missing)
    quotes = selection.citing_header(
        topic, whole[0].candidate.core, selection.in_reading_order(chosen)
    )
    return Extract("partial" if missing else status, tuple(quotes), missing)


def overview(library: Library, path: str, evidence: Sequence[Passage]) -> Extract:
    """One file if it is short, and otherwise how its sections open. It is no summary."""
    candidates = list(candidates_in(library.reader, [p for p in evidence if p.path == path]))
    if not candidates:
        return Extract("not_found")
    whole = library.reader.lines(path)
    if len(whole.text) <= _OVERVIEW:
        return Extract("answered", tuple(selection.in_reading_order(candidates)))
    openings: dict[str, Candidate] = {}
    for candidate in candidates:
        if not openings or selection.size([*openings.values(), candidate]) <= _OVERVIEW:
            openings.setdefault(candidate.words.heading, candidate)
    *quotes, last = selection.in_reading_order(list(openings.values()))
    quotes = [replace(quote, cut_from=None) for quote in quotes]
    return Extract("partial", (*quotes, replace(last, cut_from=whole)))
