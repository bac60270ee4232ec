"""The bytes that each question of a long thread writes, in every mode.

    python -m benchmarks.long_thread SET_DIR [--threads-url URL]

Ten of the set's questions are asked ten times over, so that the 10th and the 100th are the same.
The model is a script in this process. With SQLite, the bytes are all that the process writes, as
Linux counts them. With Postgres they are the server's log, so give it a server that is idle.
"""

import argparse
import asyncio
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any
from uuid import uuid4

from benchmarks.orchestration import Question, by_part, read_questions
from citescout import Scout
from citescout.config.dirs import cache_dir
from citescout.config.loading import load_settings
from citescout.threads.sqlite import open_threads, threads_file
from tests.support.model import ScriptedModel

TURNS, EARLY = 100, 10
MOST_GROWTH, MOST_BYTES = 1.5, 1_000_000
ARMS: dict[str, dict[str, Any]] = {
    "fanout, no model": {"model": "none"},
    "fanout": {},
    "fanout, async": {},
    "fanout, high": {"effort": "high"},
    "direct": {"mode": "direct"},
    "rag": {"mode": "rag"},
    "files": {"mode": "files"},
}


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--threads-url", help="a Postgres database, in place of SQLite")
    parser.add_argument("--arms", nargs="+", choices=ARMS, default=ARMS, metavar="ARM")
    options = parser.parse_args()
    corpus, url, cache = options.set / "corpus", options.threads_url, cache_dir()
    questions = read_questions(options.set, EARLY)
    questions = [*questions[: EARLY // 2], *questions[-EARLY // 2 :]]  # some have several parts
    Scout(corpus).index()

    print("| Arm | 10th, kB | 100th, kB | Ratio | Most, kB | File after 100, kB |")
    print("|---" * 6 + "|")
    met = True
    for name in options.arms:
        with tempfile.TemporaryDirectory() as home:  # its own threads, and the usual models
            Path(home, "cache").symlink_to(cache)
            os.environ["CITESCOUT_HOME"] = home
            settings = {"model": ScriptedModel(script=by_part(questions))} | ARMS[name]
            scout, thread = Scout(corpus, threads_url=url, **settings), uuid4().hex
            counter = logged_by(url) if url else written
            sizes = measure(scout, thread, questions, counter, is_async=name.endswith("async"))
            size = "" if url else f"{threads_file().stat().st_size / 1000:,.0f}"
            open_threads(load_settings(threads_url=url).threads_url).delete_thread(thread)
        early, late, most = sizes[EARLY - 1], sizes[-1], max(sizes[1:])
        met &= late <= MOST_GROWTH * early and late < MOST_BYTES
        figures = f"{early / 1000:,.0f} | {late / 1000:,.0f} | {late / early:.2f}"
        print(f"| {name} | {figures} | {most / 1000:,.0f} | {size} |")

    target = f"the 100th question writes at most {MOST_GROWTH} times the 10th, and under 1 MB"
    print(f"\n{'met' if met else 'MISSED'}: {target}")
    return 0 if met else 1


def measure(
    scout: Scout,
    thread: str,
    questions: list[Question],
    counter: Callable[[], int],
    *,
    is_async: bool,
) -> list[int]:
    sizes = []
    with asyncio.Runner() as runner:
        for turn in range(TURNS):
            question, before = questions[turn % EARLY].text, counter()
            if is_async:
                runner.run(scout.aask(question, thread=thread))
            else:
                scout.ask(question, thread=thread)
            sizes.append(counter() - before)
    return sizes


def written() -> int:
    return int(re.findall(r"wchar: (\d+)", Path("/proc/self/io").read_text())[0])


def logged_by(url: str) -> Callable[[], int]:
    import psycopg

    def logged() -> int:
        with psycopg.connect(url) as session:
            ((position,),) = session.execute("SELECT pg_current_wal_insert_lsn() - '0/0'")
        return int(position)

    return logged


if __name__ == "__main__":
    sys.exit(main())
