"""Retrieval's speed targets, each as a ratio to a baseline that is measured in the same run.

    python -m benchmarks.retrieval_speed CORPUS [--questions QUESTIONS.jsonl]

CORPUS is a large folder of Markdown; it is copied, and never changed. The questions default to
`questions.jsonl` beside it. Exits with 1 if a target is missed. Run it on a quiet machine.
"""

import argparse
import json
import operator
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from unittest.mock import patch

from citescout.documents.folder import Folder
from citescout.library import Library

T = TypeVar("T")


class Row(NamedTuple):
    name: str
    ours: float
    baseline: float
    unit: str
    most: float
    """The largest ratio that meets the target."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--questions", type=Path)
    arguments = parser.parse_args()
    lines = (arguments.questions or arguments.corpus.parent / "questions.jsonl").read_bytes()
    questions = [json.loads(line)["question"] for line in lines.splitlines()][:20]

    print("| Measure | Ours | Baseline | Ratio | Target |\n|---|---|---|---|---|")
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for name, ours, baseline, unit, most in rows(arguments.corpus, Path(scratch), questions):
            missed |= (is_miss := ours > most * baseline)
            figures = f"{ours:.3g} {unit} | {baseline:.3g} {unit} | {ours / baseline:.2f}"
            print(f"| {name} | {figures} | ≤ {most:.3g}{', missed' * is_miss} |", flush=True)
    return int(missed)


def rows(corpus: Path, scratch: Path, questions: Sequence[str]) -> Iterator[Row]:
    files, indexes = sorted(corpus.rglob("*.md")), scratch / "indexes"
    whole, tenth, small = (
        copied(corpus, chosen, scratch / name)
        for name, chosen in (("whole", files), ("tenth", files[::10]), ("small", files[:50]))
    )
    rounds = [cold_round(whole, tenth, indexes) for _ in range(3)]
    medians = map(statistics.median, zip(*rounds, strict=True))
    seconds, memory, tenth_seconds, tenth_memory, bm25s_seconds = medians
    yield Row("Cold index / bm25s", seconds, bm25s_seconds, "s", 0.5)
    yield Row("Peak memory / 1 GB", memory, 1, "GB", 1)

    growth = size_of(whole) / size_of(tenth)
    yield Row("Index time / a tenth of the files", seconds, tenth_seconds, "s", growth)
    yield Row("Peak memory / a tenth of the files", memory, tenth_memory, "GB", growth)
    yield from refreshing(whole, indexes)
    yield start_up(small, indexes)
    yield from searching(whole, tenth, indexes, questions)


def cold_round(whole: Path, tenth: Path, indexes: Path) -> tuple[float, ...]:
    """One run of each in turn, since single runs on a shared machine differ by a tenth."""
    if indexes.exists():
        shutil.rmtree(indexes)
    return (
        *in_new_process(index_cold, whole, indexes),
        *in_new_process(index_cold, tenth, indexes),
        in_new_process(index_with_bm25s, whole),
    )


def refreshing(docs: Path, indexes: Path) -> Iterator[Row]:
    library = Library(Folder([docs]), indexes, ranking="keyword")
    library.refresh()
    pairs = [(timed(library.refresh), timed(lambda: walk_and_stat(docs))) for _ in range(7)]
    unchanged, bare = map(statistics.median, zip(*pairs, strict=True))
    yield Row("No-change refresh / walk and stat", unchanged, bare, "s", 2)

    changed = []
    for file in sorted(docs.rglob("*.md"))[:5]:
        file.write_bytes(file.read_bytes() + b"\nOne more line.\n")
        changed.append(timed(library.refresh))
    yield Row("One changed file adds / 0.5 s", statistics.median(changed) - unchanged, 0.5, "s", 1)


def start_up(docs: Path, indexes: Path) -> Row:
    def run(*arguments: str) -> float:
        command, environment = [sys.executable, *arguments], {"CITESCOUT_INDEX_DIR": str(indexes)}
        return timed(
            lambda: subprocess.run(
                command, env=os.environ | environment, check=True, capture_output=True
            )
        )

    search = ("-m", "citescout", "search", "create a key", "--keyword", "--docs", str(docs))
    pairs = [(run(*search), run("-c", "import langchain.agents")) for _ in range(6)][1:]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    return Row("`search --keyword` / `import langchain.agents`", ours, theirs, "s", 0.3)


def searching(whole: Path, tenth: Path, indexes: Path, questions: Sequence[str]) -> Iterator[Row]:
    from citescout import Scout
    from citescout.ranking.encoders import local

    cross_encoder = local.cross_encoder()
    encoder = cross_encoder.encoder

    def unaided(job: Callable[[str], object]) -> Callable[[str], float]:
        """Times a job that finds no pair scored already."""
        return lambda question: (cross_encoder.forget(), timed(lambda: job(question)))[1]

    def bare_calls(calls: Sequence[Sequence[Any]]) -> float:
        """Of the embedder, which reads the candidates, and of the cross-encoder."""
        jobs = [partial(model.session.run, None, model.inputs(*texts)) for model, *texts in calls]
        return timed(lambda: list(local.workers().map(operator.call, jobs)))

    large, little = (Library(Folder([docs]), indexes) for docs in (whole, tenth))
    large.refresh(), little.refresh()
    ours = bare = 0.0
    for question in questions:
        with patch.object(
            local.Encoder, "run", autospec=True, side_effect=local.Encoder.run
        ) as run:
            ours += unaided(lambda q: large.search([q], 10))(question) / len(questions)
        bare += bare_calls([call.args for call in run.call_args_list]) / len(questions)
    yield Row("Reranked search / its bare ONNX calls", ours, bare, "s", 1.25)
    on_a_tenth = statistics.mean(map(unaided(lambda q: little.search([q], 10)), questions))
    yield Row("Reranked search / a tenth of the files", ours, on_a_tenth, "s", 1.5)

    scout = Scout(whole, model="none", index_dir=indexes)
    scout.ask("a first question, which loads the agents")
    asking = searching = 0.0
    scored = distinct = 0
    for question in questions:
        searching += unaided(scout.search)(question) / len(questions)
        with patch.object(encoder, "run", wraps=encoder.run) as run:
            asking += unaided(scout.ask)(question) / len(questions)
        scored += run.call_count
        distinct += len({call.args for call in run.call_args_list})
    yield Row("`ask` / `search`", asking, searching, "s", 2.5)
    each = len(questions)
    yield Row("Scored in an `ask` / distinct", scored / each, distinct / each, "pairs", 1)

    with patch.object(Folder, "walk", autospec=True, side_effect=Folder.walk) as walk:
        scout.ask(questions[0])
    yield Row("Walks in an `ask` / one", walk.call_count, 1, "walk", 1)


def index_cold(docs: Path, indexes: Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    seconds = timed(lambda: Library(Folder([docs]), indexes, ranking="keyword").refresh())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def index_with_bm25s(docs: Path) -> float:
    """As its README does it: whole files, English stop words and a stemmer."""
    import bm25s
    import Stemmer

    def index() -> None:
        texts = [file.read_text("utf-8", "replace") for file in docs.rglob("*.md")]
        stemmer = Stemmer.Stemmer("english")
        tokens = bm25s.tokenize(texts, stopwords="en", stemmer=stemmer, show_progress=False)
        bm25s.BM25().index(tokens, show_progress=False)

    return timed(index)


def walk_and_stat(folder: Path | str) -> None:
    for entry in os.scandir(folder):
        if entry.is_dir():
            walk_and_stat(entry.path)
        else:
            entry.stat()


def copied(corpus: Path, files: Sequence[Path], target: Path) -> Path:
    for file in files:
        copy = target / file.relative_to(corpus)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    return target


def size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*.md"))


def in_new_process(job: Callable[..., T], *arguments: Path) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(job, *arguments).result()


def timed(job: Callable[[], object]) -> float:
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


if __name__ == "__main__":
    sys.exit(main())
