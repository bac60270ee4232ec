"""How often the check of claims is wrong, and what it costs beside a question's own searching.

    python -m benchmarks.claims CLAIMS.jsonl... [--no-entailment] [--time SET_DIR]

Each line of a file has a `claim`, its `passages`, and a `label`: `supported` or anything else.
With `--time`, each question of a set is asked with no model, and an answer of six claims is made
from its evidence and checked.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from citescout import Claim, Passage, Scout
from citescout.answers.checker import Checker
from citescout.answers.claims.premises import statements_of
from citescout.config.loading import load_settings
from citescout.evaluation.sets.layout import read_set
from citescout.library import open_library
from citescout.ranking.encoders import local

CLAIMS = 6


def error_rates(scout: Scout, file: Path) -> tuple[float, float, float]:
    """Balanced accuracy, the share of bad claims flagged, and the share of good ones flagged."""
    good: list[list[Claim]] = []
    bad: list[list[Claim]] = []
    with file.open(encoding="utf-8") as lines:
        for row in map(json.loads, filter(str.strip, lines)):
            claims = scout.check(row["claim"], row["passages"])
            (good if row["label"] == "supported" else bad).append(claims)

    def passed(rows: list[list[Claim]]) -> float:
        return fmean(all(claim.verdict == "supported" for claim in row) for row in rows)

    def flagged(rows: list[list[Claim]]) -> float:
        return fmean(any(claim.is_flagged for claim in row) for row in rows)

    return (passed(good) + 1 - passed(bad)) / 2, flagged(bad), flagged(good)


def answer_from(evidence: Sequence[Passage]) -> str | None:
    """Sentences of the evidence with a word added, since a copy wouldn't need the model."""
    claims = [
        f"{statement.text[:-1]} here [{number}]."
        for number, passage in enumerate(evidence, 1)
        for statement in statements_of(passage)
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
    parser.add_argument("--time", type=Path, metavar="SET_DIR", help="has corpus/ and questions")
    parser.add_argument("--first", type=int, default=20, help="how many questions to time")
    parser.add_argument("--index-dir", type=Path)
    options = parser.parse_args()

    if options.files:
        print("| Claims | Balanced accuracy | Caught | False alarms |\n|---|---|---|---|")
        with tempfile.TemporaryDirectory() as nothing:  # every claim brings its own passages
            scout = Scout(nothing, "none", entailment=not options.no_entailment)
            for file in options.files:
                rates = " | ".join(f"{rate:.3f}" for rate in error_rates(scout, file))
                print(f"| {file.stem} | {rates} |", flush=True)
    if options.time:
        print_times(options.time, options.first, options.index_dir)


if __name__ == "__main__":
    main()
