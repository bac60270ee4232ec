"""How often the check of claims is wrong, what it costs, and the fit of its weights.

    python -m benchmarks.claims CLAIMS.jsonl... [--no-entailment] [--fit] [--time SET_DIR]

Each line of a file has a `claim`, its `passages`, and a `label`: `supported` or anything else.
`--fit` writes remarks.json anew and prints the weights and bounds for scores.py, with the figures
that each file gets when it is left out of the fit. With `--time`, each question of a set is asked
with no model, and an answer of six claims is made from its evidence and checked.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import fmean, median

import numpy as np
from numpy.typing import NDArray

from citescout import Passage, Scout
from citescout.answers.checker import Checker, as_passages
from citescout.answers.claims import remarks, scores
from citescout.answers.claims.models import LocalModels
from citescout.answers.claims.premises import statements_of
from citescout.answers.claims.scores import Signals
from citescout.answers.claims.sentences import sentences
from citescout.answers.claims.verdicts import Judge, Judgement
from citescout.answers.footnotes import marked_by
from citescout.config.loading import load_settings
from citescout.core.claim import FLAGGED
from citescout.documents.excerpts import Excerpt
from citescout.evaluation.sets.layout import read_set
from citescout.library import open_library
from citescout.ranking.encoders import local

CLAIMS = 6
FALSE_ALARMS = 0.035
"""The share of good claims that may be flagged, as a mean over the files that are fitted on."""
GOOD = 4
"""How much more a good claim weighs, so that the fit is best where claims are flagged."""
FILLINGS = 12
"""How many topics each example of remarks.txt gets that has a place for one."""

Outcome = tuple[bool, set[str]]
"""Whether a claim is good, and the verdicts of its sentences."""


@dataclass(frozen=True)
class Row:
    claim: str
    passages: list[str]
    is_good: bool


@dataclass(frozen=True)
class Judged:
    is_good: bool
    judgements: list[Judgement]


@dataclass(frozen=True)
class Fit:
    weights: Signals
    flagged: float

    def outcome(self, row: Judged) -> Outcome:
        return row.is_good, set(map(self._verdict, row.judgements))

    def _verdict(self, judgement: Judgement) -> str:
        if judgement.signals is None:
            return judgement.verdict
        score = scores.support(judgement.signals, self.weights)
        if score <= self.flagged:
            return "unsupported"
        return "supported" if score > scores.SUPPORTED else "unclear"


def read_rows(file: Path) -> list[Row]:
    with file.open(encoding="utf-8") as lines:
        found = map(json.loads, filter(str.strip, lines))
        return [Row(r["claim"], r["passages"], r["label"] == "supported") for r in found]


def error_rates(outcomes: Sequence[Outcome]) -> tuple[float, float, float]:
    """Balanced accuracy, the share of bad claims flagged, and the share of good ones flagged."""
    good = [verdicts for is_good, verdicts in outcomes if is_good]
    bad = [verdicts for is_good, verdicts in outcomes if not is_good]

    def passed(rows: list[set[str]]) -> float:
        return fmean(verdicts <= {"supported"} for verdicts in rows)

    def flagged(rows: list[set[str]]) -> float:
        return fmean(not verdicts.isdisjoint(FLAGGED) for verdicts in rows)

    return (passed(good) + 1 - passed(bad)) / 2, flagged(bad), flagged(good)


def print_rates(title: str, outcomes: Iterable[tuple[str, Sequence[Outcome]]]) -> None:
    print(f"\n| {title} | Balanced accuracy | Caught | False alarms |\n|---|---|---|---|")
    for name, own in outcomes:
        print(f"| {name} | {' | '.join(f'{rate:.3f}' for rate in error_rates(own))} |", flush=True)


def regression(
    examples: Sequence[tuple[Sequence[float], bool, float]], penalty: float
) -> NDArray[np.float64]:
    """Logistic, by Newton's method. An example is its features, its label and its weight."""
    x, y, weight = (np.array(column, float) for column in zip(*examples, strict=True))
    found, ridge = np.zeros(x.shape[1]), penalty * np.eye(x.shape[1])
    for _ in range(12):
        p = 1 / (1 + np.exp(-x @ found))
        curvature = (x.T * (weight * p * (1 - p))) @ x + ridge
        found -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + ridge @ found)
    return found


def fit_remarks(sets: Sequence[Sequence[Row]]) -> None:
    """The sets give the topics. Their good claims and their passages give what is no remark."""
    good = [[row.claim for row in rows if row.is_good] for rows in sets]
    chance, embed = random.Random(0), cache(local.embeddings().embed_query)

    def topic() -> str:
        words = chance.choice(chance.choice(good)).split()[: chance.randint(4, 10)]
        return " ".join([words[0].lower(), *words[1:]]).rstrip(".,")

    lines = Path(__file__).with_name("remarks.txt").read_text("utf-8").splitlines()
    examples = [
        (line[2:].replace("{}", topic()), line[0] == "+", 1.0)
        for line in lines
        for _ in range(0 if line[0] == "#" else FILLINGS if "{}" in line else 1)
    ]
    for rows, claims in zip(sets, good, strict=True):
        passages = as_passages(list(dict.fromkeys(text for row in rows for text in row.passages)))
        parts = (part for passage in passages for part in Excerpt.alone(passage).parts)
        prose = [p.text for p in parts if p.kind != "code" and 25 < len(p.text) < 160]
        examples += [
            (t, False, 0.6) for t in [*claims, *chance.sample(prose, min(len(prose), 150))]
        ]
    found = regression([(remarks.features(t, embed), y, w) for t, y, w in examples], 0.2)
    weights = json.dumps(found.round(2).tolist(), separators=(",", ":"))
    Path(remarks.__file__).with_suffix(".json").write_text(f"{weights}\n")


def judged(row: Row, judge: Judge) -> Judged:
    given = as_passages(row.passages)
    found = [sentence for sentence in sentences(row.claim, given) if sentence.claim]
    weighed = ((each, judge.weigh(each, marked_by(each, given), given)) for each in found)
    return Judged(row.is_good, [j for sentence, j in weighed if j.counts_for(sentence)])


def fit_score(sets: Sequence[Sequence[Judged]]) -> Fit:
    """Each set counts equally. The bias is that of as many good claims as bad."""

    def weight(row: Judged, rows: Sequence[Judged]) -> float:
        return (GOOD if row.is_good else 1) / sum(each.is_good == row.is_good for each in rows)

    examples = [
        (signals, row.is_good, weight(row, rows) / len(sets))
        for rows in sets
        for row in rows
        if len(row.judgements) == 1 and (signals := row.judgements[0].signals)
    ]
    found = regression(examples, 0.0004)
    found[-1] -= np.log(GOOD)
    weights = Signals(*found.round(2).tolist())
    for fit in (Fit(weights, -step / 20) for step in range(100)):
        alarms = (error_rates(list(map(fit.outcome, rows)))[2] for rows in sets)
        if fmean(alarms) <= FALSE_ALARMS:
            break
    return fit


def print_fit(sets: dict[str, list[Row]]) -> None:
    fit_remarks(list(sets.values()))
    judge = Judge(LocalModels)
    every = {name: [judged(row, judge) for row in rows] for name, rows in sets.items()}

    def left_out(name: str) -> list[Outcome]:
        fit = fit_score([rows for other, rows in every.items() if other != name])
        return list(map(fit.outcome, every[name]))

    fit = fit_score(list(every.values()))
    print(f"WEIGHTS = {fit.weights}\nFLAGGED = {fit.flagged}")
    print_rates("Fitted on", ((n, list(map(fit.outcome, rows))) for n, rows in every.items()))
    if len(every) > 1:
        print_rates("Left out", ((name, left_out(name)) for name in every))


def print_checks(sets: dict[str, list[Row]], *, entailment: bool) -> None:
    with tempfile.TemporaryDirectory() as nothing:  # every claim brings its own passages
        scout = Scout(nothing, "none", entailment=entailment)

        def outcome(row: Row) -> Outcome:
            return row.is_good, {claim.verdict for claim in scout.check(row.claim, row.passages)}

        print_rates("Claims", ((name, list(map(outcome, rows))) for name, rows in sets.items()))


def answer_from(evidence: Sequence[Passage]) -> str | None:
    """Sentences of the evidence with a word added, since a copy wouldn't need the model."""
    claims = [
        f"{statement.text[:-1]} here [{number}]."
        for number, passage in enumerate(evidence, 1)
        for statement in statements_of(Excerpt.alone(passage))
        if 60 < len(statement.text) < 200 and statement.text.endswith(".")
    ]
    return " ".join(claims[:CLAIMS]) if len(claims) >= CLAIMS else None


def print_times(folder: Path, first: int, index_dir: Path | None) -> None:
    settings = load_settings(docs=folder / "corpus", index_dir=index_dir)
    scout = Scout(settings.docs, "none", index_dir)
    scout.index()
    checker = Checker(open_library(settings), settings)
    local.entailment()
    searching, checking = [], []
    for question in read_set(folder).questions[: first + 1]:
        local.cross_encoder().forget()
        local.entailment().forget()
        started = time.perf_counter()
        evidence = scout.ask(question.question).evidence
        searched = time.perf_counter()
        if answer := answer_from(evidence):
            checker.cite(answer, evidence, evidence)
            searching.append(searched - started)
            checking.append(time.perf_counter() - searched)
    search, check = median(searching[1:]), median(checking[1:])  # the first loads the models
    print(
        f"\nMedians of {len(checking) - 1} questions: searching {search:.2f} s, "
        f"checking {CLAIMS} claims {check:.2f} s, ratio {check / search:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("files", type=Path, nargs="*", metavar="CLAIMS.jsonl")
    parser.add_argument("--no-entailment", action="store_true", help="the exact signal alone")
    parser.add_argument("--fit", action="store_true", help="fit the weights to these files")
    parser.add_argument("--time", type=Path, metavar="SET_DIR", help="has corpus/ and questions")
    parser.add_argument("--first", type=int, default=20, help="how many questions to time")
    parser.add_argument("--index-dir", type=Path)
    options = parser.parse_args()

    sets = {file.stem: read_rows(file) for file in options.files}
    if sets and options.fit:
        print_fit(sets)
    elif sets:
        print_checks(sets, entailment=not options.no_entailment)
    if options.time:
        print_times(options.time, options.first, options.index_dir)


if __name__ == "__main__":
    main()
