"""Prints the full tables behind docs/figures.md: every model-free arm on each set in a folder.

    python benchmarks/public_sets.py SETS [--index-dir DIR] [--records DIR]

Indexes and finished questions are kept, so it can be stopped and run again.
"""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from citescout.cli.eval.options import visible_progress
from citescout.config.settings import Settings
from citescout.evaluation.arms.catalogue import parse_arms
from citescout.evaluation.metrics import Estimate
from citescout.evaluation.run import EvalPlan, EvalRun, evaluate
from citescout.evaluation.sets.layout import read_set
from citescout.evaluation.summary import CUTOFFS, Summary, compare, summarise
from citescout.library import index_fully, open_library

ARMS = ("grep", "keyword", "vector", "hybrid", "rag", "fanout")
FIGURES = ("recall@5", "adaptive_recall", "ndcg@10", "evidence", "abstention")
PAIRS = (("hybrid", "grep"), ("hybrid", "keyword"), ("hybrid", "vector"), ("fanout", "rag"))
COMPARED = ("recall@5", "ndcg@10", "evidence")
DEPTH = 100


def measure(folder: Path, options: argparse.Namespace) -> EvalRun:
    questions = read_set(folder)
    settings = Settings().updated(
        {"docs": questions.corpus, "model": "none", "index_dir": options.index_dir}
    )
    with visible_progress() as progress:
        library = open_library(settings)
        index_fully(library, progress)
        embedded, passages = library.coverage()
        names = [arm for arm in options.arms.split(",") if arm != "vector" or embedded == passages]
        records = options.records / folder.name if options.records else None
        plan = EvalPlan(parse_arms(names, settings), settings, DEPTH, folder=records)
        return evaluate(questions, plan, progress)


def cell(found: Estimate | None, sign: str = "") -> str:
    if found is None:
        return ""
    text = f"{found.mean:{sign}.2f} ({found.low:{sign}.2f} to {found.high:{sign}.2f})"
    return text.replace("0.", ".").replace("-", "−")


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (columns, ["---"] * len(columns), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print()


def print_set(run: EvalRun, summary: Summary) -> None:
    print(f"### {summary.set} ({summary.questions} questions)\n")
    print_table(
        ("arm", *FIGURES),
        ((a.name, *map(cell, map(a.metrics.get, FIGURES))) for a in summary.arms),
    )
    differences = {
        f"{arm} − {baseline}": [compare(run, metric, arm, baseline) for metric in COMPARED]
        for arm, baseline in PAIRS
        if {arm, baseline} <= run.arms.keys()
    }
    print_table(
        ("paired", *COMPARED),
        (
            (pair, *(cell(c.difference if c else None, "+") for c in found))
            for pair, found in differences.items()
        ),
    )
    for alarm in summary.alarms:
        print(f"- {alarm}")
    print(flush=True)


def print_ranks(summaries: Sequence[Summary]) -> None:
    print("### Gold by rank of passage\n")
    print_table(
        ("set", "arm", *(f"top {k}" for k in CUTOFFS), "95% of those found by", "none past"),
        (
            (s.set, arm.name, *(f"{r.within[k]:.2f}" for k in CUTOFFS), r.most, r.last)
            for s in summaries
            for arm in s.arms
            if arm.name in ("keyword", "hybrid") and (r := arm.gold_ranks)
        ),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", type=Path, help="a folder of sets, or one set")
    parser.add_argument("--arms", default=",".join(ARMS))
    parser.add_argument("--index-dir", type=Path)
    parser.add_argument("--records", type=Path)
    options = parser.parse_args()
    folders = sorted(corpus.parent for corpus in options.sets.glob("*/corpus")) or [options.sets]
    summaries = []
    for folder in folders:
        run = measure(folder, options)
        summaries.append(summarise(run, COMPARED[0]))
        print_set(run, summaries[-1])
    print_ranks(summaries)


if __name__ == "__main__":
    main()
