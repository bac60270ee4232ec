"""What a run comes to: each arm's figures, the differences between arms, and what to distrust."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from citescout.evaluation.alarms import alarms_of
from citescout.evaluation.metrics import HEADLINES, METRICS, Estimate, estimate, paired, samples_of
from citescout.evaluation.requirements import Requirement
from citescout.evaluation.run import ArmRun, EvalRun
from citescout.evaluation.sets.question import Question

VERSION = 1
FEW_QUESTIONS = 20
CUTOFFS = (1, 3, 5, 10, 20, 30, 50, 100)


@dataclass(frozen=True)
class GoldRanks:
    """How far down an arm's passages the gold stands: what a result limit would cut off."""

    within: dict[int, float]
    """The share of all gold that is found by each rank."""
    most: int
    """The rank that holds 95% of the gold that was found."""
    last: int
    """The rank past which no gold appears."""


@dataclass(frozen=True)
class ArmSummary:
    name: str
    questions: int
    resumed: int
    errors: int
    metrics: dict[str, Estimate]
    by_kind: dict[str, Estimate]
    """The main metric, for each kind of question."""
    gold_ranks: GoldRanks | None
    tokens_per_node: dict[str, float]
    """For the average question."""
    tool_use: dict[str, int]
    """On how many questions each tool, or signal of the ranking, was used."""
    alarms: list[str]
    conditions: dict[str, Any]


@dataclass(frozen=True)
class Comparison:
    arm: str
    baseline: str
    metric: str
    difference: Estimate
    wins: int
    losses: int
    verdict: str


@dataclass(frozen=True)
class Check:
    requirement: str
    metric: str
    passed: bool
    found: Estimate | None
    remark: str


@dataclass(frozen=True)
class Summary:
    version: int
    set: str
    labels: str
    description: str
    questions: int
    corpus_hash: str
    records: str
    """The folder that holds every attempt."""
    metric: str
    judge: str | None
    judge_tokens: int
    jobs: int
    arms: list[ArmSummary]
    answer_comparisons: list[Comparison]
    """By the headline metrics, between the arms that answer."""
    comparisons: list[Comparison]
    checks: list[Check]
    warnings: list[str]

    @property
    def passed(self) -> bool:
        return all(check.passed for check in self.checks)

    @property
    def alarms(self) -> list[str]:
        return [alarm for arm in self.arms for alarm in arm.alarms]


def summarise(run: EvalRun, metric: str, requirements: Sequence[Requirement] = ()) -> Summary:
    questions = run.questions.questions
    arms = {name: _arm(arm, questions, metric) for name, arm in run.arms.items()}
    pairs = (compare(run, metric, arm, baseline) for baseline, arm in combinations(run.arms, 2))
    answering = [name for name, arm in run.arms.items() if arm.arm.answers]
    headlines = (
        compare(run, headline, arm, baseline)
        for headline in HEADLINES
        if headline != metric
        for baseline, arm in combinations(answering, 2)
    )
    verdicts = [r.verdict for arm in run.arms.values() for r in arm.records.values() if r.verdict]
    warnings = list(run.warnings)
    if ungraded := [verdict.error for verdict in verdicts if verdict.error]:
        warnings.append(f"The judge left {len(ungraded)} answers ungraded ({ungraded[0]}).")
    if not any(metric in arm.metrics for arm in arms.values()):
        warnings.append(f"No arm has a score for {metric} on this set. Choose another --metric.")
    if run.plan.depth < 10 and not all(arm.arm.answers for arm in run.arms.values()):
        warnings.append(f"-k {run.plan.depth} caps the recall and nDCG of the arms that search.")
    if len(questions) < FEW_QUESTIONS:
        warnings.append(f"With under {FEW_QUESTIONS} questions, the intervals are too narrow.")
    return Summary(
        version=VERSION,
        set=run.questions.name,
        labels=run.questions.labels,
        description=run.questions.description,
        questions=len(questions),
        corpus_hash=run.corpus_hash,
        records=str(run.folder),
        metric=metric,
        judge=verdicts[0].judge if verdicts else None,
        judge_tokens=sum(verdict.usage.total_tokens for verdict in verdicts),
        jobs=run.plan.jobs,
        arms=list(arms.values()),
        answer_comparisons=list(filter(None, headlines)),
        comparisons=list(filter(None, pairs)),
        checks=[_check(run, requirement, arms) for requirement in requirements],
        warnings=warnings,
    )


def compare(run: EvalRun, metric: str, arm: str, baseline: str) -> Comparison | None:
    """`None` if there is no question on which both have the metric."""
    ours, theirs = (
        samples_of(metric, run.questions.questions, run.arms[name].records)
        for name in (arm, baseline)
    )
    differences = paired(ours, theirs)
    if (found := estimate(differences)) is None:
        return None
    verdict = "higher" if found.low > 0 else "lower" if found.high < 0 else "not distinguishable"
    signs = [difference for difference, _ in differences.values()]
    wins, losses = sum(sign > 0 for sign in signs), sum(sign < 0 for sign in signs)
    return Comparison(arm, baseline, metric, found, wins, losses, verdict)


def _check(run: EvalRun, wanted: Requirement, arms: dict[str, ArmSummary]) -> Check:
    found = arms[wanted.arm].metrics.get(wanted.metric)
    if wanted.baseline:
        comparison = compare(run, wanted.metric, wanted.arm, wanted.baseline)
        found = comparison.difference if comparison else None
    if found is None:
        passed, remark = False, f"no question has a score for {wanted.metric}"
    elif unsound := [name for name in (wanted.arm, wanted.baseline) if name and arms[name].alarms]:
        passed, remark = False, f"the score of {unsound[0]} can't be trusted"
    else:
        passed = wanted.is_met_by(found.mean)
        unsettled = passed and not wanted.is_settled_by(found)
        remark = "by the mean, but not by the whole interval" if unsettled else ""
    return Check(wanted.text, wanted.metric, passed, found, remark)


def _arm(run: ArmRun, questions: Sequence[Question], metric: str) -> ArmSummary:
    records = list(run.records.values())
    kinds = defaultdict(list)
    for question in questions:
        kinds[question.kind].append(question)
    tokens: Counter[str] = Counter()
    for node in (node for record in records for node in record.usage.nodes if node.calls):
        tokens[node.name] += node.input_tokens + node.output_tokens
    figures = {name: estimate(samples_of(name, questions, run.records)) for name in METRICS}
    by_kind = {
        kind: estimate(samples_of(metric, some, run.records)) for kind, some in kinds.items()
    }
    return ArmSummary(
        name=run.arm.name,
        questions=len(records),
        resumed=len(run.resumed),
        errors=sum(bool(record.error) for record in records),
        metrics={name: found for name, found in figures.items() if found},
        by_kind={kind: found for kind, found in by_kind.items() if found},
        gold_ranks=_gold_ranks(
            (rank for record in records for rank in record.gold_ranks), run.conditions["depth"]
        ),
        tokens_per_node={name: round(tokens[name] / len(records), 1) for name in sorted(tokens)},
        tool_use=dict(Counter(sorted(tool for record in records for tool in set(record.tools)))),
        alarms=alarms_of(run),
        conditions=run.conditions,
    )


def _gold_ranks(ranks: Iterable[int | None], depth: int | None) -> GoldRanks | None:
    every = list(ranks)
    if not (found := sorted(filter(None, every))):
        return None
    cutoffs = [cutoff for cutoff in CUTOFFS if cutoff <= (depth or max(found[-1], 10))]
    within = {k: round(sum(rank <= k for rank in found) / len(every), 4) for k in cutoffs}
    return GoldRanks(within, most=found[math.ceil(0.95 * len(found)) - 1], last=found[-1])
