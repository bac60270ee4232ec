"""Scores each candidate as the answer to one query."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from citescout.answers.quoting.candidates import has_steps, is_counter_example
from citescout.answers.quoting.quotes import Candidate, Quote
from citescout.core.passage import Passage
from citescout.documents.formats.kinds import is_source
from citescout.documents.readable import plain
from citescout.evidence.findings import first_search
from citescout.library import Library
from citescout.planning.questions import Topic, terms_of
from citescout.ranking.fusion import best_first
from citescout.text.words import terms

_READ, _READ_FOR_A_PART = 16, 10
"""How many candidates the cross-encoder reads."""

# Holding all of the query's words scores 1, and the other signals are weighed against that.
_PER_LOGIT = 0.1
_FROM_ABOVE = 0.6
"""What a word is worth when it stands only in the headings or the path above a candidate."""
_IN_TITLE = 0.3
_ITS_ENTRY = 1.0
"""For being the entry of a name that was asked about, which other entries only mention."""
_IN_SECTION = 0.6
"""For holding the whole question, which says what a part of it is about."""
_PER_RANK = 0.25
"""Lost each time that the rank of its passage grows by a factor of e."""
_ROW = 0.8
"""The cross-encoder was trained on prose, and rates a row far below a like sentence."""
_CODE = 0.1
_COUNTER_EXAMPLE = -0.7
_NAME = re.compile(r"--\w[\w-]*|\w+(?:[._]\w+)+")


@dataclass(frozen=True)
class Scored:
    candidate: Candidate
    score: float
    logit: float | None
    """The English cross-encoder's, since any other has a scale of its own."""


def ranked(
    library: Library,
    question: str,
    query: str,
    places: Mapping[Candidate, int],
    evidence: Sequence[Passage],
) -> list[Scored]:
    """The likeliest candidates for the question or a part of it, best first."""
    topic, whole = Topic.of(library, query), Topic.of(library, question)
    # The evidence is in the order of the whole question. A part has an order of its own.
    found = () if query == question else first_search(library, question, query)
    scores, names = {}, _names(query)
    for candidate, place in places.items():
        ranks = (n for n, passage in enumerate(found) if passage.overlaps(candidate.core.stretch))
        rank = next(ranks, len(found)) if found else place
        setting = _IN_SECTION * whole.covered_by(evidence[place]) - _PER_RANK * math.log1p(rank)
        scores[candidate] = _by_words(topic, candidate) + setting
        scores[candidate] += _ITS_ENTRY * _is_entry_for(names, candidate.core)
    likeliest = best_first(scores)[: _READ if query == question else _READ_FOR_A_PART]
    texts = [
        plain(f"{candidate.core.stretch.heading}: {candidate.core.text}") for candidate in likeliest
    ]
    logits = library.logits(topic.corrected(query), texts)
    if not logits:
        scored = [
            Scored(candidate, scores[candidate] + _for_form(candidate.core, None), None)
            for candidate in likeliest
        ]
    else:
        is_english = library.relevance(query, []) is not None
        scored = [
            Scored(
                candidate,
                scores[candidate] + _for_form(candidate.core, logit),
                logit if is_english else None,
            )
            for candidate, logit in zip(likeliest, logits, strict=True)
        ]
    return sorted(scored, key=lambda each: -each.score)


def _by_words(topic: Topic, candidate: Candidate) -> float:
    own, title = _terms(candidate)
    held = topic.share(own)
    above = topic.share(own | terms_of(candidate.words)) - held
    return held + _FROM_ABOVE * above + _IN_TITLE * topic.share(title)


def _names(text: str) -> set[str]:
    return set(_NAME.findall(text.lower()))


def _is_entry_for(names: set[str], quote: Quote) -> bool:
    """A term begins an entry. So does a heading that is only a name, and an item's first word."""
    entries = [each.text for each in quote.subject if each.kind == "term" or " " not in each.text]
    entries += [block.text.partition(" ")[0] for block in quote.blocks if block.kind == "item"]
    return any(names & _names(entry.partition("(")[0]) for entry in entries)


def _for_form(quote: Quote, logit: float | None) -> float:
    score = _COUNTER_EXAMPLE * is_counter_example(quote.blocks)
    if logit is None:
        return score
    if is_source(quote.stretch.path):  # which it reads so badly that the search counts more
        return score + _PER_LOGIT * logit / 2
    return score + _PER_LOGIT * logit + _ROW * quote.is_row + _CODE * has_steps(quote.blocks)


@lru_cache(maxsize=1024)
def _terms(candidate: Candidate) -> tuple[frozenset[str], frozenset[str]]:
    """Those of its text, and those of the heading next above it."""
    title = candidate.core.stretch.heading.rpartition(" > ")[2]
    return frozenset(terms(candidate.core.text)), frozenset(terms(title))
