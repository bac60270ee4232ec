"""Every figure that a run reports, and how questions' scores combine into it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np

from citescout.core.errors import UsageError
from citescout.evaluation.records import Record
from citescout.evaluation.sets.question import Question

RESAMPLES = 2000

ANSWERS = "What the reader gets"
HEADLINES = ("gold_cited", "abstention")
"""Arms that answer are compared by these, whatever else they are compared by."""

GROUPS = {
    ANSWERS: (
        *("gold_cited", "gold_quoted", "citation_precision"),
        *("abstention", "answered_answerable", "refused_unanswerable", "sure", "sure_and_right"),
    ),
    "Finding": (
        *("hit@1", "hit@5", "recall@5", "recall@10", "adaptive_recall", "pooled_recall"),
        *("map", "mrr", "ndcg@10", "evidence"),
    ),
    "Wording": ("answer_match", "answer_terms", "citation_validity"),
    "Where gold is lost": ("gold_seen", "gold_read", "gold_cited"),
    "Model-judged": ("judged_correct", "judged_supported"),
    "Spending": ("tokens", "tool_share", "text_tokens", "files_read", "cost", "seconds"),
}
METRICS = tuple(dict.fromkeys(name for names in GROUPS.values() for name in names))

Samples = dict[str, tuple[float, float]]
"""A score and its weight, by the question's id."""


@dataclass(frozen=True)
class Estimate:
    """A mean over `n` questions, with its 95% bootstrap interval."""

    mean: float
    low: float
    high: float
    n: int


def known_metric(name: str) -> str:
    if (name := name.strip().lower()) not in METRICS:
        near = get_close_matches(name, METRICS, 1)
        hint = f"Did you mean {near[0]}?" if near else f"Choose among {', '.join(METRICS)}."
        raise UsageError(f"There is no metric called {name!r}. {hint}")
    return name


def samples_of(
    metric: str, questions: Sequence[Question], records: Mapping[str, Record]
) -> Samples:
    def column(name: str) -> dict[str, float]:
        scores = {q.id: records[q.id].all_scores for q in questions if q.id in records}
        return {key: found[name] for key, found in scores.items() if name in found}

    if metric == "pooled_recall":  # every gold file counts alike, not every question
        sizes = {question.id: len(question.gold_files) for question in questions}
        return {key: (score, sizes[key]) for key, score in column("adaptive_recall").items()}
    if metric == "abstention":  # the two duties count alike, so that always refusing scores 0.5
        duties = column("answered_answerable"), column("refused_unanswerable")
        weighted = {key: (score, 1 / len(duty)) for duty in duties for key, score in duty.items()}
        return weighted if all(duties) else {}
    scores = column(metric)
    if metric == "cost" and len(scores) < sum(question.id in records for question in questions):
        return {}  # the mean of the known prices would pass for the whole
    return {key: (score, 1.0) for key, score in scores.items()}


def paired(ours: Samples, theirs: Samples) -> Samples:
    """The difference on each question that both have, which cancels how hard the question is."""
    return {key: (a - theirs[key][0], w) for key, (a, w) in ours.items() if key in theirs}


def estimate(samples: Samples) -> Estimate | None:
    """The same samples always give the same interval."""
    if not samples:
        return None
    scores, weights = np.array(list(samples.values()), dtype=float).T
    generator, n = np.random.default_rng(0), len(scores)
    means = []
    for _ in range(10):  # in batches, to bound the memory that a large set takes
        draws = generator.integers(n, size=(RESAMPLES // 10, n))
        means.append(np.average(scores[draws], axis=1, weights=weights[draws]))
    low, high = np.quantile(means, [0.025, 0.975])
    mean = np.average(scores, weights=weights)
    return Estimate(round(float(mean), 6), round(float(low), 6), round(float(high), 6), n)


def shown(metric: str, value: float, *, signed: bool = False) -> str:
    digits = {"tokens": 0, "text_tokens": 0, "files_read": 1, "seconds": 2, "cost": 4}.get(
        metric, 3
    )
    return f"{value:{'+' * signed},.{digits}f}"


def shown_interval(metric: str, found: Estimate, *, signed: bool = False) -> str:
    return (
        f"{shown(metric, found.low, signed=signed)} to {shown(metric, found.high, signed=signed)}"
    )
