"""The one score of how well sources support a claim. `benchmarks/claims.py --fit` fits it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

SUPPORTED, FLAGGED = 0.0, -1.5
"""Bounds on the log-odds of support. Between them a claim is unclear."""


@dataclass(frozen=True)
class Reading:
    """What the models make of a premise and a claim, in log-odds."""

    entails: float
    contradicts: float
    relevance: float
    """By ranking's cross-encoder."""

    @classmethod
    def of(cls, entailment: float, neutral: float, contradiction: float, relevance: float) -> Self:
        return cls(
            _log_odds(entailment, neutral, contradiction),
            _log_odds(contradiction, neutral, entailment),
            relevance,
        )


class Signals(NamedTuple):
    entails: float
    entails_again: float
    """At a second reading, of fewer sentences, since one nearby can mislead the model."""
    contradicts: float
    """The lower of the two readings', from 0 up."""
    relevance: float
    new_words: float
    lacks_figure: float
    lacks_proper_noun: float
    misplaced_value: float
    bias: float = 1.0


WEIGHTS = Signals(0.1, 0.26, -0.28, 0.02, 0.01, -1.89, -1.17, -2.6, 0.92)


def support(signals: Signals, weights: Signals = WEIGHTS) -> float:
    """The log-odds that a person would call the claim supported."""
    return sum(signal * weight for signal, weight in zip(signals, weights, strict=True))


def _log_odds(logit: float, *others: float) -> float:
    return logit - math.log(sum(map(math.exp, others)))
