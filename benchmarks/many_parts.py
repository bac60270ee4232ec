"""How much of the gold reaches the writer, on a set's questions of several parts.

    python -m benchmarks.many_parts SET_DIR [--index-dir DIR]

The scripted model sends the queries that the set lists as `parts`. So its rows measure what code
does with good queries, and not any model. Tokens are counted as in `benchmarks.orchestration`.
"""

import argparse
import os
import sys
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.orchestration import MODEL, by_part, read_questions, token_counter
from benchmarks.retrieval_ablation import BUDGET
from citescout import Scout
from citescout.documents.folder import Folder
from citescout.evaluation.arms.outcome import ArmResult
from citescout.evaluation.scoring import Scorer
from citescout.evaluation.sets.layout import read_set
from citescout.library import Library
from tests.support.provider import Provider

ARMS: dict[str, dict[str, Any]] = {
    "`rag`, no model": {"mode": "rag", "model": "none"},
    "`fanout`, no model": {"model": "none"},
    "`fanout`, scripted, `--effort low`": {"model": MODEL, "effort": "low"},
    "`fanout`, scripted": {"model": MODEL},
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--index-dir", type=Path)
    options = parser.parse_args()
    planned = [q for q in read_questions(options.set, sys.maxsize) if len(q.parts) > 1]
    if not planned:
        parser.error(f"no question in {options.set} lists several `parts`")
    labelled = {question.question: question for question in read_set(options.set).questions}
    corpus = options.set / "corpus"
    library = Library(Folder([corpus]), options.index_dir)
    library.refresh()
    library.embed()

    print(f"| {len(planned)} questions | evidence | Tokens |\n|---|---|---|")
    with Provider(count=token_counter()) as provider:
        os.environ.update(provider.environment)
        provider.script = by_part(planned)
        for name, settings in ARMS.items():
            scout = Scout(corpus, index_dir=options.index_dir, **settings)
            answers = {question.text: scout.ask(question.text) for question in planned}
            evidence = fmean(
                Scorer(library.reader, labelled[text], BUDGET).score(
                    ArmResult(answer.evidence), retrieves=True, answers=False
                )["evidence"]
                for text, answer in answers.items()
            )
            tokens = fmean(answer.usage.total_tokens for answer in answers.values())
            print(f"| {name} | {evidence:.2f} | {tokens:,.0f} |", flush=True)


if __name__ == "__main__":
    main()
