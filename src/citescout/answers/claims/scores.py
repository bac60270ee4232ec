"""The one score of how well sources support a claim. `benchmarks/claims.py --fit` fits it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

SUPPORTED, FLAGGED = 0.0, -1.6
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
    """At a second reading of fewer sentences, for a claim with code or a label. Else the first."""
    contradicts: float
    """The lower of the two readings', from 0 up."""
    relevance: float
    """Zero for a claim with code, whose names make any passage that has them seem relevant."""
    length: float
    """The logarithm of its words. The model is slower to accept a long claim."""
    flips_denial: float
    """Whether only one of the claim and its closest statement denies something."""
    lacks_figure: float
    lacks_proper_noun: float
    misplaced_value: float
    """This and the last count as far as the sources have the claim's words."""
    bias: float = 1.0


WEIGHTS = Signals(
    entails=0.15,
    entails_again=0.22,
    contradicts=-0.17,
    relevance=0.17,
    length=0.45,
    flips_denial=-0.7,
    lacks_figure=-1.55,
    lacks_proper_noun=-2.66,
    misplaced_value=-3.13,
    bias=-0.72,
)


def support(signals: Signals, weights: Signals = WEIGHTS) -> float:
    """The log-odds that a person would call the claim supported."""
    return sum(signal * weight for signal, weight in zip(signals, weights, strict=True))


def _log_odds(logit: float, *others: float) -> float:
    return logit - math.log(sum(map(math.exp, others)))
