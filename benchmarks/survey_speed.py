"""How a survey's time and memory grow with the documents, and how busy it keeps its searchers.

    python -m benchmarks.survey_speed

The documents are made up, and the model is a script in this process: this measures orchestration,
and nothing of the answers. Each run has a process of its own, with the usual ranking. A third of
the documents are long enough to be searched. Indexing is done first, and isn't counted.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from citescout import Scout
from citescout.config.dirs import cache_dir
from tests.support.model import ScriptedModel
from tests.surveys.leases import ASSIGNED, LAW, reader

FEW, MANY = 100, 1000
CONCURRENCY, LATENCY = 8, 1.0
MOST_GROWTH, LEAST_SPEED = 1.2, 0.8


def main() -> int:
    argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0]).parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        few, many, slow = processes.map(surveyed, [FEW, MANY, 2 * FEW], [0, 0, LATENCY])
    seconds, memory = (large / small for small, large in zip(few, many, strict=True))
    speed = 2 * FEW * LATENCY / CONCURRENCY / slow[0]
    print(f"{MANY:,} documents over {FEW}: {seconds:.1f} times the time, {memory:.1f} the memory.")
    print(f"At {LATENCY:g} s a call, {CONCURRENCY} at once: {speed:.0%} of the speed allowed.")
    return int(max(seconds, memory) > MOST_GROWTH * MANY / FEW or speed < LEAST_SPEED)


def surveyed(documents: int, latency: float) -> tuple[float, int]:
    """The seconds that it takes, and the process's greatest size."""

    def script(request):
        time.sleep(latency)
        model.exchanges.clear()
        return reader(request)

    with tempfile.TemporaryDirectory() as home:  # its own saved cells, and the usual models
        Path(home, "cache").symlink_to(cache_dir())
        os.environ["CITESCOUT_HOME"] = home
        (docs := Path(home, "docs")).mkdir()
        for number in range(documents):
            (docs / f"lease-{number}.md").write_text(lease(number))
        model = ScriptedModel(script=script)
        scout = Scout(docs, model, Path(home, "index"), concurrency=CONCURRENCY)
        scout.index()
        scout.survey("Who signed it?", paths="lease-0.md")  # which imports and loads all it needs
        started = time.perf_counter()
        survey = scout.survey([LAW, ASSIGNED])
        seconds = time.perf_counter() - started
    assert [row.cells[0].value for row in survey.rows] == ["Dutch law"] * documents
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def lease(number: int) -> str:
    """The clauses repeat from one to the next, so that there are few to embed."""
    clauses = [f"Item {n} lists the fixtures of room {n}. " * 15 for n in range(30)]
    chosen = [f"This is unit {number}.", *clauses[: 3 if number % 3 else None]]
    chosen.append("The tenant may assign this lease. Dutch law governs this lease.")
    return "".join(f"## Clause {n}\n\n{text}\n\n" for n, text in enumerate(chosen, 1))


if __name__ == "__main__":
    sys.exit(main())
