"""What Anthropic's prompt cache saves or costs, with a scripted model.

    python -m benchmarks.caching SET_DIR

The real client talks to a loopback server that caches by Anthropic's documented rules. Each run is
priced twice at the published rates: as it was billed, and as if no token had been cached. No
answer's quality is measured.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from uuid import uuid4

from benchmarks.orchestration import MODEL, Question, by_part, read_questions, token_counter
from citescout import Scout
from citescout.llm.pricing import Prices
from tests.support.provider import Provider

MODES = ("fanout", "direct", "rag", "files")


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--first", type=int, default=10, help="how many questions of each group")
    parser.add_argument("--index-dir", type=Path, help="keeps the index for the next run")
    options = parser.parse_args()
    questions = read_questions(options.set, options.first)
    lengths = sorted({min(n, len(questions)) for n in (2, 5, 10, 20)})

    provider = Provider(by_part(questions), token_counter())
    print("Cost ÷ cost without caching\n")
    print("| Mode | One question, worst |", *(f"Thread of {n} |" for n in lengths))
    print("|---" * (2 + len(lengths)) + "|")
    alone, threads = [], []
    with provider, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(provider.environment)
        for mode in MODES:
            scout = Scout(options.set / "corpus", MODEL, options.index_dir or scratch, mode=mode)
            alone.append(max(ratios(provider, scout, [question])[0] for question in questions))
            thread = ratios(provider, scout, questions, uuid4().hex)
            threads.append(thread[-1])
            print(f"| {mode} | {alone[-1]:.2f} |", *(f"{thread[n - 1]:.2f} |" for n in lengths))

    targets = {
        "caching adds nothing to the cost of one question": max(alone) <= 1,
        f"caching saves money on a thread of {lengths[-1]}": max(threads) < 1,
    }
    print()
    for target, met in targets.items():
        print("met:" if met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


def ratios(
    provider: Provider, scout: Scout, questions: list[Question], thread: str | None = None
) -> list[float]:
    """From a cold cache: after each question, the bill so far ÷ that for the same tokens plain."""
    provider.exchanges.clear()
    provider.cache.clear()
    found = []
    for question in questions:
        scout.ask(question.text, thread=thread)
        billed = cost(provider, "input", "output", "cache_read", "cache_write")
        found.append(billed / cost(provider, "input", "output"))
    return found


def cost(provider: Provider, *kinds: str) -> float:
    dollars = Prices().cost(MODEL, **{kind: provider.billed(kind) for kind in kinds})
    assert dollars is not None
    return dollars


if __name__ == "__main__":
    sys.exit(main())
