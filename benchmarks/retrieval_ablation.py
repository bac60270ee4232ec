"""What each stage of retrieval is worth: the defaults, and the same with one stage taken out.

    python -m benchmarks.retrieval_ablation SET_DIR... [--index-dir DIR]

Each cell holds nDCG@10 over files, then the share of the gold that is in the first 8,000
characters, where a set's labels allow it. Only answerable questions count.
"""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.keyless import BUDGET, searched
from citescout.core.passage import Passage
from citescout.documents.folder import Folder
from citescout.evaluation.arms.outcome import ArmResult
from citescout.evaluation.scoring import Scorer
from citescout.evaluation.sets.layout import read_set
from citescout.evaluation.sets.question import Question
from citescout.library import Library
from citescout.planning.question import read_question
from citescout.ranking.ranker import Ranking, Stages

Arm = Callable[[Library, str], Sequence[Passage]]


def searching(ranking: Ranking | Stages) -> Arm:
    return lambda library, question: [
        hit.passage for hit in library.search([question], 30, ranking=ranking)
    ]


def asking(*, width: int = 6, hops: int = 6) -> Arm:
    """The steps of `ask` with no model, up to its evidence."""

    return lambda library, asked: searched(library, read_question(asked), width, hops)[1]


SEARCH = {
    "`search`": searching("hybrid"),
    "without the cross-encoder": searching(Stages(rerank=0)),
    "without vectors": searching(Stages(vectors=0)),
    "without the file signal": searching(Stages(file=0)),
    "without demoting copies": searching(Stages(demote_copies=False)),
    "`search --keyword`": searching("keyword"),
}
VECTORS = {"vectors alone": searching("vector")}
ASK = {
    "`ask`": asking(),
    "without a second round": asking(hops=0),
    "without variants either": asking(width=1, hops=0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--index-dir", type=Path)
    parser.add_argument("--search-only", action="store_true")
    arguments = parser.parse_args()

    arms = SEARCH | VECTORS | ({} if arguments.search_only else ASK)
    table = {name: [name] for name in ("", "---", *arms)}
    for source in arguments.sets:
        question_set = read_set(source)
        if question_set.corpus is None:
            parser.error(f"{source} has no corpus folder")
        library = Library(Folder([question_set.corpus]), arguments.index_dir)
        library.refresh()
        has_vectors = not library.embed()
        questions = [question for question in question_set.questions if question.gold]
        table[""].append(question_set.name)
        table["---"].append("---")
        for name, arm in arms.items():
            can_run = has_vectors or name not in VECTORS
            table[name].append(cell(library, questions, arm) if can_run else "no vectors")
    for row in table.values():
        print(f"| {' | '.join(row)} |")


def cell(library: Library, questions: Sequence[Question], arm: Arm) -> str:
    scores = [
        Scorer(library.reader, question, BUDGET).score(
            ArmResult(arm(library, question.question)), retrieves=True, answers=False
        )
        for question in questions
    ]
    columns = ([row[name] for row in scores if name in row] for name in ("ndcg@10", "evidence"))
    return " / ".join(f"{fmean(column):.3f}".removeprefix("0") for column in columns if column)


if __name__ == "__main__":
    main()
