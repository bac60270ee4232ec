"""The same documents in Tantivy and in three shards of OpenSearch: quality, bytes and seconds.

    python -m benchmarks.shared_index SET_DIR

It starts the server that `make test-services` installs. Neither side has vectors. Exits with 1 if
the shards' files@5 is more than .03 below Tantivy's. Run it on a quiet machine.
"""

import argparse
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

from benchmarks.retrieval_speed import timed
from citescout.config.settings import Settings
from citescout.evaluation.sets.layout import read_set
from citescout.evaluation.sets.question import Question
from citescout.library import Library, open_library
from tests.support.servers import OpenSearch, install

QUALITY, MARGIN = "files@5", 0.03


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("set", type=Path)
    question_set = read_set(parser.parse_args().set)
    questions = [question for question in question_set.questions if question.gold]

    def library(**where: str) -> Library:
        return open_library(Settings().updated({"docs": question_set.corpus, **where}))

    with tempfile.TemporaryDirectory() as scratch:
        local = measure(library(index_dir=scratch), questions, lambda: bytes_in(Path(scratch)))
    install()
    with OpenSearch() as server:
        url = f"{server.url}/docs?shards=3&replicas=0"
        shared = measure(library(index_url=url), questions, lambda: bytes_on(server))

    print("| Measure | Tantivy | OpenSearch | Ratio |\n|---|---|---|---|")
    for name, ours in local.items():
        print(f"| {name} | {shown(ours)} | {shown(shared[name])} | {shared[name] / ours:.2f} |")
    return int(shared[QUALITY] < local[QUALITY] - MARGIN)


def measure(
    library: Library, questions: Sequence[Question], size: Callable[[], int]
) -> dict[str, float]:
    ingest = timed(lambda: library.index.refresh(insist=True))
    again = timed(lambda: library.index.refresh(insist=True))
    report = library.refresh()

    def files_at_5(question: Question) -> float:
        found = dict.fromkeys(hit.passage.path for hit in library.search([question.question], 30))
        return len(question.gold_files.intersection(list(found)[:5])) / len(question.gold_files)

    def keyword_search(question: Question) -> float:
        return timed(lambda: library.search([question.question], 30, ranking="keyword"))

    return {
        "Passages": report.passages,
        "Bytes a passage": size() / report.passages,
        "Indexing, ms a passage": 1000 * ingest / report.passages,
        "Indexing with no change, ms a file": 1000 * again / report.files,
        "Keyword search, ms": 1000 * fmean(map(keyword_search, questions)),
        QUALITY: fmean(map(files_at_5, questions)),
    }


def bytes_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def bytes_on(server: OpenSearch) -> int:
    server.request("POST", "_flush").raise_for_status()
    return server.request("GET", "_stats/store").json()["_all"]["total"]["store"]["size_in_bytes"]


def shown(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"


if __name__ == "__main__":
    sys.exit(main())
