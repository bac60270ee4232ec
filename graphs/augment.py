"""The pipeline that has a model write search metadata: plan, describe in parallel, index."""

import asyncio
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from operator import add
from typing import Annotated, Any, TypedDict

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.describer import NODE, OUTPUT_TOKENS, create_describer, parse_reply
from citescout.core.ledger import Entry
from citescout.core.passage import Passage
from citescout.core.progress import Progress
from citescout.core.usage import Usage
from citescout.evidence.previews import tagged
from citescout.llm.sizes import text_tokens
from citescout.prompts import prompt
from citescout.stores.metadata import Record, passage_digest

FILE_CHARS = 6000
"""A longer file is described from its beginning and its headings."""
TYPICAL_OUTPUT = 120
SAME_ERRORS = 5
"""After so many in a row, the trouble is not with the files."""
BATCH = 256
"""Jobs to a step of the graph, whose bookkeeping grows faster than the step."""


@dataclass(frozen=True)
class Job:
    path: str
    scope: str
    digest: str
    text: str

    @property
    def tokens(self) -> int:
        return text_tokens(prompt(NODE) + self.text)


@dataclass(frozen=True)
class AugmentPlan:
    jobs: list[Job]
    unchanged: int
    tokens: int
    cost: float | None


@dataclass(frozen=True)
class AugmentResult:
    described: int
    usage: Usage
    failures: list[str]
    stopped: str
    """Why the remaining jobs were not tried, if they weren't."""


class _State(TypedDict):
    sent: int
    described: Annotated[int, add]
    entries: Annotated[list[Entry], add]
    failures: Annotated[list[str], add]


def plan(deps: Dependencies, *, passages: bool = False, limit: int | None = None) -> AugmentPlan:
    """What has no metadata for its present content, and an estimate for it."""
    library = deps.library
    library.refresh()
    everything = list(_jobs(deps, passages))
    jobs = [
        j for j in everything if not library.local_index.metadata.find(j.path, j.scope, j.digest)
    ]
    unchanged, jobs = len(everything) - len(jobs), jobs[:limit]
    inputs = [job.tokens for job in jobs]
    costs = [deps.prices.cost(deps.model.name, input=n, output=TYPICAL_OUTPUT) for n in inputs]
    cost = None if None in costs else sum(filter(None, costs))
    return AugmentPlan(jobs, unchanged, sum(inputs) + TYPICAL_OUTPUT * len(jobs), cost)


def augment(
    deps: Dependencies,
    jobs: list[Job],
    progress: Progress,
    *,
    concurrency: int = 4,
    max_cost: float | None = None,
) -> AugmentResult:
    """Each result is saved as it arrives, so a run that stops can be taken up by the next."""
    start, breaker = _State(sent=0, described=0, entries=[], failures=[]), _CircuitBreaker(max_cost)
    steps = 2 * (len(jobs) // BATCH + 3)
    run = _pipeline(deps, jobs, progress, breaker, concurrency).ainvoke(
        start, {"recursion_limit": steps}
    )
    state = asyncio.run(run)  # so that Ctrl-C cancels the calls in flight
    return AugmentResult(
        state["described"], Usage.of(state["entries"]), state["failures"], breaker.reason
    )


class _CircuitBreaker:
    """Stops a run that could pass its cost, or whose provider keeps failing."""

    def __init__(self, max_cost: float | None) -> None:
        self.reason = ""
        self._left = math.inf if max_cost is None else max_cost
        self._in_flight = 0
        self._errors: list[str] = []

    async def admits(self, most: float) -> bool:
        """Sets aside the most that a call can cost, waiting for others to give back their rest."""
        while most > self._left and self._in_flight:
            await asyncio.sleep(0.05)
        if most > self._left:
            self.reason = self.reason or "another call could pass --max-cost"
        if not self.reason:
            self._left, self._in_flight = self._left - most, self._in_flight + 1
        return not self.reason

    def settle(self, most: float, entries: list[Entry], *, outage: bool) -> None:
        self._left += most - (Usage.of(entries).cost or 0)
        self._in_flight -= 1
        error = entries[-1]["detail"] if entries else ""  # a call without tools has no other
        self._errors = [*self._errors, error] if error in self._errors else [error]
        if outage or (error and len(self._errors) >= SAME_ERRORS):
            self.reason = self.reason or "the provider keeps failing"


def _pipeline(
    deps: Dependencies,
    jobs: list[Job],
    progress: Progress,
    breaker: _CircuitBreaker,
    concurrency: int,
) -> Graph:
    describer, finished = create_describer(deps), count(1)
    slots = asyncio.Semaphore(concurrency)  # `max_concurrency` warns of each job that is cancelled

    def take(state: _State) -> dict[str, Any]:
        return {"sent": state["sent"] + BATCH}

    def dispatch(state: _State) -> list[Send] | str:
        batch = [] if breaker.reason else jobs[state["sent"] - BATCH : state["sent"]]
        return [Send("describe", job) for job in batch] or "index"

    async def describe(job: Job) -> dict[str, Any]:
        most = deps.prices.cost(deps.model.name, input=job.tokens, output=OUTPUT_TOKENS) or 0
        async with slots:
            if not await breaker.admits(most):
                return {}
            result = await describer.ainvoke({"messages": [HumanMessage(job.text)]})
            entries = list(result["ledger"].values())
            breaker.settle(most, entries, outage=any(result["warnings"].values()))
        progress("Describing", next(finished), len(jobs))
        keywords, description = parse_reply(result["messages"][-1].text)
        if keywords or description:
            record = Record(job.path, keywords, description, job.scope, job.digest, deps.model.name)
            deps.library.local_index.metadata.append([record])
            return {"entries": entries, "described": 1}
        reason = next(iter(result["warnings"]), "the reply had no description or keywords")
        return {"entries": entries, "failures": [f"{job.path}: {reason}"]}

    def index(state: _State) -> None:
        deps.library.index.refresh(progress)

    graph: StateGraph[Any, Any, Any, Any] = StateGraph(_State)
    nodes: dict[str, Any] = {"take": take, "describe": describe, "index": index}
    for name, node in nodes.items():
        graph.add_node(name, node)
    graph.add_edge(START, "take")
    graph.add_conditional_edges("take", dispatch, ["describe", "index"])
    graph.add_edge("describe", "take")
    graph.add_edge("index", END)
    return graph.compile(name="augment")


def _jobs(deps: Dependencies, each_passage: bool) -> Iterator[Job]:
    index, room = deps.library.local_index, min(FILE_CHARS, deps.model.window)
    for path in deps.library.allowed(index.paths()):
        passages = index.store.passages_of(path)
        if each_passage:
            for digest, passage in {passage_digest(p): p for p in passages}.items():
                yield Job(path, "passage", digest, tagged(passage, passage.text))
        elif passages:
            whole = _abridged(passages, room)
            yield Job(path, "file", index.digest(path), tagged(whole, whole.text))


def _abridged(passages: list[Passage], room: int) -> Passage:
    text = "\n\n".join(passage.text for passage in passages)
    if len(text) > room:
        headings = dict.fromkeys(passage.heading.rpartition(" > ")[2] for passage in passages)
        outline = f"\n…\nAll sections: {'; '.join(filter(None, headings))}"[: room // 3]
        text = text[: room - len(outline)] + outline
    return Passage(passages[0].path, 1, passages[-1].last_line, "", text)
