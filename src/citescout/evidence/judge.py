"""Says which texts of some passages answer a query, and how probably."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from citescout.core.passage import Passage
from citescout.documents.reader import Reader
from citescout.evidence.candidates import candidates_in
from citescout.evidence.quotes import Candidate, Quote
from citescout.evidence.score import Fit
from citescout.evidence.signals import Query, Signals
from citescout.evidence.weights import BY_WORDS, WITH_CROSS_ENCODER
from citescout.library import Library
from citescout.planning.question import Question

_PASSAGES = 12
_READ, _READ_FOR_A_VARIANT = 16, 10
"""How many candidates the cross-encoder reads: the likeliest by their words and their rank."""


@dataclass(frozen=True)
class Judged:
    candidate: Candidate
    place: int
    """That of its passage among those that were judged."""
    signals: Signals
    merit: float
    probability: float

    @property
    def probability_alone(self) -> float:
        """With no rival, as within one document, whose other sections may well say the same."""
        return _fit(self.signals).probability(self.signals, -math.inf)


class Judge:
    """Of the question itself, or of one `query` that was made for it. The passages are in order."""

    def __init__(
        self,
        library: Library,
        question: Question,
        query: str,
        passages: Sequence[Passage],
        divide: Callable[[Reader, Sequence[Passage]], dict[Candidate, int]] = candidates_in,
    ) -> None:
        self._library = library
        self._passages = passages[:_PASSAGES]
        self._most = _READ if query == question.query else _READ_FOR_A_VARIANT
        self.query = Query(library, question, query, self._passages)
        self.places = divide(library.reader, self._passages)

    @cached_property
    def ranked(self) -> list[Judged]:
        """The likeliest candidates, best first."""
        measured = {each: self._signals(each.core, place) for each, place in self.places.items()}
        likeliest = sorted(measured, key=lambda each: -BY_WORDS.merit(measured[each]))[: self._most]
        read = self._read([each.core for each in likeliest], [measured[each] for each in likeliest])
        signals = dict(zip(likeliest, read, strict=True))
        merits = {each: _fit(own).merit(own) for each, own in signals.items()}

        def judged(candidate: Candidate) -> Judged:
            others = (m for other, m in merits.items() if other.section != candidate.section)
            own = signals[candidate]
            probability = _fit(own).probability(own, max(others, default=-math.inf))
            return Judged(candidate, self.places[candidate], own, merits[candidate], probability)

        return sorted(map(judged, likeliest), key=lambda each: -each.merit)

    @property
    def probability(self) -> float:
        """That the best candidate answers."""
        return self.ranked[0].probability if self.ranked else 0.0

    def merits(self, quotes: Sequence[Quote], place: int) -> list[float]:
        """Of other texts from the passage at this place, such as a candidate's sentences."""
        signals = self._read(quotes, [self._signals(quote, place) for quote in quotes])
        return [_fit(each).merit(each) for each in signals]

    def _signals(self, quote: Quote, place: int) -> Signals:
        return self.query.signals(quote, self._passages[place], place)

    def _read(self, quotes: Sequence[Quote], signals: list[Signals]) -> list[Signals]:
        texts = list(map(self.query.as_read, quotes))
        if (logits := self._library.logits(self.query.text, texts)) is None:
            return signals
        if self.query.own_words:
            # The last answer still matches the context. Only a text that has some of the
            # follow-up's own words may be judged by the better reading.
            alone = self._library.logits(self.query.own_words, texts) or logits
            choices = zip(signals, logits, alone, strict=True)
            logits = [(max if each.covered else min)(both) for each, *both in choices]
        return [replace(each, logit=logit) for each, logit in zip(signals, logits, strict=True)]


def _fit(signals: Signals) -> Fit:
    return BY_WORDS if signals.logit is None else WITH_CROSS_ENCODER
