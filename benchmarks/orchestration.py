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
from pathlib import Path

from deepagents import create_deep_agent
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from citescout import Scout
from tests.support.provider import Provider
from tests.support.script import Reply, cooperative

MODEL = "anthropic:claude-sonnet-5-5"
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
ARMS = {
    "fanout, low": {"effort": "low"},
    "fanout, medium": {"effort": "medium"},
    "fanout, high": {"effort": "high"},
    "direct": {"mode": "direct"},
    "rag": {"mode": "rag"},
    "files": {"mode": "files"},
}


def main() -> int:
    parser = argparse.ArgumentParser(description=(__doc__ or "").partition("\n")[0])
    parser.add_argument("set", type=Path, help="a folder with corpus/ and questions.jsonl")
    parser.add_argument("--latency", type=float, default=2.0)
    parser.add_argument("--first", type=int, default=10, help="how many questions")
    options = parser.parse_args()
    rows = (options.set / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(row)["question"] for row in rows[: options.first]]
    tokenizer = Tokenizer.from_file(hf_hub_download(TOKENIZER, "tokenizer.json")).compile()

    provider = Provider(count=lambda text: len(tokenizer.encode(text).ids))
    with provider, tempfile.TemporaryDirectory() as index_dir:
        os.environ.update(provider.environment)
        corpus = options.set / "corpus"
        ours, stock = fixed_overhead(provider, Scout(corpus, MODEL, index_dir))
        print(f"Fixed prompt and tool schemas: {ours:,} characters; create_deep_agent {stock:,}\n")
        print(
            "| Mode | Tokens, mean | Tokens, most | Calls | Calls in series, most | Time ÷ direct |"
        )
        print("|---|---|---|---|---|---|")
        results = {
            # A Scout each, so that no arm gains from another's cached scores.
            name: measure(
                provider, Scout(corpus, MODEL, index_dir, **arm), questions, options.latency
            )
            for name, arm in ARMS.items()
        }
    for name, (tokens, calls, serial, seconds) in results.items():
        print(
            f"| {name} | {statistics.mean(tokens):,.0f} | {max(tokens):,} "
            f"| {statistics.mean(calls):.1f} | {max(serial)} "
            f"| {sum(seconds) / sum(results['direct'][3]):.2f} |"
        )

    default, low = results["fanout, medium"], results["fanout, low"]
    targets = {
        "fixed overhead under 1,500 characters": ours < 1500,
        "a question costs at most 6,000 tokens": max(default[0]) <= 6000,
        "at most three calls in series": max(default[2]) <= 3,
        "low effort costs at most 3,500 tokens": max(low[0]) <= 3500,
        "fan-out takes no longer than direct": sum(default[3]) <= sum(results["direct"][3]),
    }
    print()
    for target, met in targets.items():
        print("met:   " if met else "MISSED:", target)
    return 0 if all(targets.values()) else 1


def fixed_overhead(provider: Provider, scout: Scout) -> tuple[int, int]:
    """Characters of system prompt and tool schemas in the first request: ours, and the stock."""
    scout.index()
    provider.script = lambda request: Reply("Hello.")
    sizes = []
    for graph in (scout.graph(), create_deep_agent(MODEL)):
        provider.exchanges.clear()
        graph.invoke({"messages": ["Hello?"]})
        body = provider.requests()[0].body
        sizes.append(len(json.dumps([body.get("system"), body["tools"]], separators=(",", ":"))))
    provider.script = cooperative
    return sizes[0], sizes[1]


def measure(
    provider: Provider, scout: Scout, questions: list[str], latency: float
) -> list[tuple[float, ...]]:
    """Tokens, calls, calls in series and seconds, each by question."""
    provider.latency = 0
    scout.ask("Warm up the encoders and the client")
    provider.latency = latency
    rows = []
    for question in questions:
        provider.exchanges.clear()
        started = time.perf_counter()
        answer = scout.ask(question)
        seconds = time.perf_counter() - started
        assert answer.usage.total_tokens == provider.billed()
        rows.append((provider.billed(), len(provider.exchanges), provider.serial_calls(), seconds))
    return list(zip(*rows, strict=True))


if __name__ == "__main__":
    sys.exit(main())
