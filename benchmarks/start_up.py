"""A whole `citescout ask` process with no model, beside one that only imports LangChain.

    python -m benchmarks.start_up CORPUS [--question TEXT] [--rounds N]

The corpus is indexed first. The two commands take turns, and the figures are medians.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

TARGET = 2.0
QUESTION = "How do I pin a Python version for a project?"


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("corpus", type=Path, help="a small folder of documents")
    parser.add_argument("--question", default=QUESTION)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    docs = ["--docs", str(options.corpus)]
    commands = {
        "import langchain.agents": ["-c", "import langchain.agents"],
        "citescout ask": ["-m", "citescout", "ask", options.question, *docs, "--model", "none"],
    }

    for arguments in (["-m", "citescout", "index", *docs], *commands.values()):
        timed(arguments)  # which also compiles the modules, and brings the files into memory
    rounds = [[timed(arguments) for arguments in commands.values()] for _ in range(options.rounds)]

    print("| Process | Seconds | Range | CPU seconds |\n|---|---|---|---|")
    medians = []
    for name, runs in zip(commands, zip(*rounds, strict=True), strict=True):
        wall, cpu = zip(*runs, strict=True)
        medians.append(statistics.median(wall))
        spread = f"{min(wall):.2f} to {max(wall):.2f}"
        print(f"| `{name}` | {medians[-1]:.2f} | {spread} | {statistics.median(cpu):.2f} |")
    ratio = medians[1] / medians[0]
    print(f"\n{'met' if ratio <= TARGET else 'MISSED'}: a ratio of at most {TARGET} ({ratio:.2f})")
    return 0 if ratio <= TARGET else 1


def timed(arguments: list[str]) -> tuple[float, float]:
    """Seconds by the clock, and on all cores. An installed package has its bytecode."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    started, spent = time.perf_counter(), cpu_seconds()
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - started, cpu_seconds() - spent


def cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


if __name__ == "__main__":
    sys.exit(main())
