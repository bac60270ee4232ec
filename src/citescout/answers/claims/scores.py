"""Turns what the models and the exact signal say of a claim into a verdict.

One set of weights and thresholds serves all text. docs/figures.md says how they were fitted.
"""

import math
from dataclasses import dataclass

from citescout.core.claim import Verdict

SUPPORTED, UNSUPPORTED = 0.1, -2.0
"""Bounds on `Signals.support`. Between them a claim is unclear."""
CONTRADICTED = 1.5
"""The log-odds of contradiction from which it is believed."""
ENTAILED, NOT_ENTAILED = 3.0, -6.5
"""The log-odds of entailment beyond which the other signals hardly count."""
OVERRULES = 2.0
"""The log-odds of entailment from which a second reading takes the place of the first."""
SAME_SUBJECT = 0.5
"""The share of a claim's words that a source needs to contradict it, and not just differ."""


@dataclass(frozen=True)
class Reading:
    """What the models make of a premise and a claim."""

    entailment: float
    neutral: float
    contradiction: float
    relevance: float
    """The logit of ranking's cross-encoder. The other three are the entailment model's."""

    @property
    def entails(self) -> float:
        return _log_odds(self.entailment, self.neutral, self.contradiction)

    @property
    def contradicts(self) -> float:
        return _log_odds(self.contradiction, self.neutral, self.entailment)


@dataclass(frozen=True)
class Signals:
    reading: Reading
    shared_words: float
    lacks_figure: bool
    lacks_proper_noun: bool

    @property
    def support(self) -> float:
        """The log-odds that a person would call the claim supported, by logistic regression."""
        return (
            0.21 * self.reading.entails
            - 0.26 * max(0.0, self.reading.contradicts)
            + 0.16 * self.reading.relevance
            - 1.13 * self.lacks_figure
            - 0.91 * self.lacks_proper_noun
            - 0.10
        )

    @property
    def verdict(self) -> Verdict:
        entails, contradicts = self.reading.entails, self.reading.contradicts
        if contradicts > CONTRADICTED and self.shared_words >= SAME_SUBJECT:
            return "contradicted"
        if self.support < UNSUPPORTED or (self.lacks_figure and entails < 0):
            return "unsupported"
        if entails < NOT_ENTAILED and contradicts < 0:
            return "unsupported"
        if contradicts > 0 or self.lacks_figure:
            return "unclear"
        return "supported" if self.support > SUPPORTED or entails > ENTAILED else "unclear"


def _log_odds(logit: float, *others: float) -> float:
    return logit - math.log(sum(map(math.exp, others)))
