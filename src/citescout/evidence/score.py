"""The probability that a text answers a query: two logistic regressions on its signals.

The first gives each text a merit, by which they are put in order. The second says how far to trust
one, given its lead over the texts of other sections. `benchmarks/answer_score.py` fits both.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from citescout.evidence.signals import Signals

SURE = 0.5
"""From here a question is `answered`, and a searcher has no need of its model."""
UNLIKELY, UNLIKELY_PART = 0.07, 0.1
"""Below these a question is not found, and a part of one. Refusing it all is the worse error."""

_STRONG_LOGIT = 3.0
_WIDEST_LEAD = 3.0

Features = Mapping[str, float]


def merit_features(signals: Signals) -> Features:
    """The cross-encoder was trained on prose, so a row has weights of its own."""
    return {
        "logit": signals.logit or 0.0,
        "covered": signals.covered,
        "phrases": signals.phrases,
        "title": signals.title,
        "around": signals.around,
        "setting": signals.setting,
        "context": signals.context,
        "entry": signals.entry,
        "rank": signals.rank,
        "row": signals.row,
        "row_covered": signals.in_row,
    }


def trust_features(signals: Signals, lead: float) -> Features:
    """Where the documents don't say, many sections are about equally near, so none leads.

    Phrases count only so far as the text has what is asked, since any page names its own subject.
    """
    logit, lead = signals.logit or 0.0, min(lead, _WIDEST_LEAD)
    return {
        "logit": logit,
        "strong_logit": max(0.0, logit - _STRONG_LOGIT),
        "lead": lead,
        "covered": signals.covered,
        "phrases": signals.phrases * signals.beyond_labels,
        "lacks_the_rare": signals.lacks_the_rare,
        "unknown_names": signals.unknown_names,
        "unknown_words": signals.unknown_words,
        "length": signals.length,
        "size": min(max(signals.size, -1.0), 1.0),
        "code": signals.code,
        "multilingual": signals.multilingual,
        "foreign": signals.foreign,
        "constant": 1.0,
    }


@dataclass(frozen=True)
class Fit:
    merits: Features
    trusts: Features
    least_rival: float
    """The merit that a lead is counted from where no rival has as much, as in a small folder."""

    def merit(self, signals: Signals) -> float:
        return _weighed(merit_features(signals), self.merits)

    def lead(self, merit: float, rival: float) -> float:
        return merit - max(rival, self.least_rival)

    def probability(self, signals: Signals, rival: float) -> float:
        """`rival` is the highest merit in any other section."""
        features = trust_features(signals, self.lead(self.merit(signals), rival))
        return (1 + math.tanh(_weighed(features, self.trusts) / 2)) / 2


def _weighed(features: Features, weights: Features) -> float:
    return sum(weight * features[name] for name, weight in weights.items())
