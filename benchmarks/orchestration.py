"""Tokens, serial calls and wall time of every mode, with a scripted model of fixed latency.

    python -m benchmarks.orchestration SET_DIR [--latency SECONDS]

These are figures of the orchestration, not of any model's answers. The real Anthropic client
talks to a loopback server, which counts the system prompt, tool schemas, message text and tool
calls that it receives and sends, with a real BPE tokenizer. What a provider adds on its own side
(message framing, its preamble on tools) and a model's thinking are not counted.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from deepagents import create_deep_agent
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from citescout import Scout
from citescout.ranking.encoders import local
from tests.support.provider import Provider
from tests.support.script import Reply, Request, cooperative, tasks

MODEL = "anthropic:claude-sonnet-5-6"
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
PLAIN, SEVERAL = "one part", "several parts"
ARMS = {
    "fanout, low": {"effort": "low"},
    "fanout, medium": {"effort": "medium"},
    "fanout, high": {"effort": "high"},
    "direct": {"mode": "direct"},
    "rag": {"mode": "rag"},
    "files": {"mode": "files"},
}


@dataclass(frozen=True)
class Question:
    text: str
    parts: list[str]
    group: str


@dataclass(frozen=True)
class Run:
    group: str
    tokens: int
    calls: int
    in_series: int
    seconds: float


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--latency", type=float, default=2.0)
    parser.add_argument("--first", type=int, default=10, help="how many questions of each group")
    parser.add_argument("--index-dir", type=Path, help="keeps the index for the next run")
    options = parser.parse_args()
    questions = read_questions(options.set, options.first)

    with Provider(count=token_counter()) as provider, tempfile.TemporaryDirectory() as scratch:
        os.environ.update(provider.environment)
        corpus, index_dir = options.set / "corpus", options.index_dir or scratch
        ours, stock = fixed_overhead(provider, Scout(corpus, MODEL, index_dir))
        provider.script = by_part(questions)
        results = {
            name: measure(
                provider, Scout(corpus, MODEL, index_dir, **arm), questions, options.latency
            )
            for name, arm in ARMS.items()
        }
    print(f"Fixed prompt and tool schemas: {ours:,} characters; create_deep_agent {stock:,}\n")
    print_table(results)

    default = results["fanout, medium"]
    plain = [run for run in default if run.group == PLAIN]
    targets = {
        "a fixed prompt under 1,500 characters": [ours < 1500],
        "a one-part question takes at most 2,000 tokens": [run.tokens <= 2000 for run in plain],
        "a one-part question takes at most 2 calls": [run.calls <= 2 for run in plain],
        "at most three calls in series": [run.in_series <= 3 for run in default],
    }
    print()
    for target, met in targets.items():
        verdict = "UNTRIED" if not met else "met" if all(met) else "MISSED"
        print(f"{verdict}: {target} ({sum(met)} of {len(met)})")
    return 0 if all(map(all, targets.values())) else 1


def token_counter() -> Callable[[str], int]:
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()
    return lambda text: len(tokenizer.encode(text).ids)


def read_questions(folder: Path, first: int) -> list[Question]:
    """The first answerable questions of each group. The set itself says what the parts are."""
    groups: dict[str, list[Question]] = {PLAIN: [], SEVERAL: []}
    for line in (folder / "questions.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        parts = row.get("parts") or [row["question"]]
        group = SEVERAL if len(parts) > 1 or row.get("kind") == "multi_hop" else PLAIN
        if row.get("answerable", True):
            groups[group].append(Question(row["question"], parts, group))
    return [question for group in groups.values() for question in group[:first]]


def by_part(questions: list[Question]) -> Callable[[Request], Reply]:
    """A model that sends one query for each part of the question, as the prompts ask."""
    parts = {question.text: question.parts for question in questions}

    def script(request: Request) -> Reply:
        queries = parts.get(request.question, [request.question])
        if request.role == "coordinator" and not request.results:
            return tasks(*queries)
        if request.role == "direct" and not request.results:
            return Reply(calls=[("search_docs", {"queries": queries})])
        return cooperative(request)

    return script


def fixed_overhead(provider: Provider, scout: Scout) -> tuple[int, int]:
    """Characters of system prompt and tool schemas in the first request: ours, and the stock."""
    scout.index()
    provider.script = lambda request: Reply("Hello.")
    sizes = []
    for graph in (scout.graph(), create_deep_agent(MODEL)):
        provider.exchanges.clear()
        graph.invoke({"messages": ["What is this about?"]})
        body = provider.requests()[0].body
        sizes.append(len(json.dumps([body.get("system"), body["tools"]], separators=(",", ":"))))
    return sizes[0], sizes[1]


def measure(
    provider: Provider, scout: Scout, questions: list[Question], latency: float
) -> list[Run]:
    provider.latency = 0
    scout.ask("Warm up the encoders and the client")
    provider.latency = latency
    runs = []
    for question in questions:
        provider.exchanges.clear()
        for model in (local.cross_encoder(), local.entailment()):
            model.forget()  # or each mode would gain from the scores of the one before
        started = time.perf_counter()
        answer = scout.ask(question.text)
        seconds = time.perf_counter() - started
        tokens, calls = provider.billed(), len(provider.exchanges)
        assert answer.usage.total_tokens == tokens
        runs.append(Run(question.group, tokens, calls, provider.serial_calls(), seconds))
    return runs


def print_table(results: dict[str, list[Run]]) -> None:
    print(
        "| Questions | Mode | Tokens, mean | Tokens, most | Calls | Calls in series, most "
        "| Time ÷ direct |\n|---|---|---|---|---|---|---|"
    )
    for group in dict.fromkeys(run.group for run in results["direct"]):
        arms = {name: [r for r in runs if r.group == group] for name, runs in results.items()}
        direct = sum(run.seconds for run in arms["direct"])
        for name, runs in arms.items():
            tokens = [run.tokens for run in runs]
            print(
                f"| {len(runs)} of {group} | {name} | {statistics.mean(tokens):,.0f} "
                f"| {max(tokens):,} | {statistics.mean(run.calls for run in runs):.1f} "
                f"| {max(run.in_series for run in runs)} "
                f"| {sum(run.seconds for run in runs) / direct:.2f} |"
            )


if __name__ == "__main__":
    sys.exit(main())
