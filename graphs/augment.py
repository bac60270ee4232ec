"""The pipeline that has a model write search metadata: plan, describe in parallel, index."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import add
from threading import Event
from typing import Annotated, Any, TypedDict

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send

from citescout.agents.describer import NODE, create_describer, parse_reply
from citescout.agents.kit import Graph, Kit
from citescout.middleware.sizes import text_tokens
from citescout.middleware.state import Turn
from citescout.middleware.usage import Entry, Usage
from citescout.prompts import prompt
from citescout.retrieval.metadata import Record, passage_digest
from citescout.retrieval.passage import Passage
from citescout.retrieval.previews import tagged
from citescout.retrieval.progress import Progress

FILE_CHARS = 6000
"""A longer file is described from its beginning and its headings."""
TYPICAL_OUTPUT = 120
BATCH = 256
"""Jobs to a step of the graph, whose bookkeeping grows faster than the step."""


@dataclass(frozen=True)
class Job:
    path: str
    scope: str
    digest: str
    text: str


@dataclass(frozen=True)
class Plan:
    jobs: list[Job]
    unchanged: int
    tokens: int
    cost: float | None


@dataclass(frozen=True)
class Outcome:
    described: int
    usage: Usage
    failures: list[str] = field(default_factory=list)


class _State(TypedDict):
    sent: int
    described: Annotated[int, add]
    entries: Annotated[list[Entry], add]
    failures: Annotated[list[str], add]


def plan(kit: Kit, *, passages: bool = False, limit: int | None = None) -> Plan:
    """What has no metadata for its present content, and an estimate, on the high side, for it."""
    library = kit.library
    library.refresh()
    everything = list(_jobs(kit, passages))
    jobs = [
        j for j in everything if not library.local_index.metadata.find(j.path, j.scope, j.digest)
    ]
    unchanged, jobs = len(everything) - len(jobs), jobs[:limit]
    inputs = [text_tokens(prompt(NODE) + job.text) for job in jobs]
    costs = [kit.prices.cost(kit.model.name, input=n, output=TYPICAL_OUTPUT) for n in inputs]
    cost = None if None in costs else sum(filter(None, costs))
    return Plan(jobs, unchanged, sum(inputs) + TYPICAL_OUTPUT * len(jobs), cost)


def augment(kit: Kit, jobs: list[Job], progress: Progress, *, concurrency: int = 4) -> Outcome:
    """Each result is saved as it arrives, so a run that stops can be taken up by the next."""
    start = _State(sent=0, described=0, entries=[], failures=[])
    steps = 2 * (len(jobs) // BATCH + 3)
    state = _pipeline(kit, jobs, progress).invoke(
        start, {"max_concurrency": concurrency, "recursion_limit": steps}
    )
    return Outcome(state["described"], Usage.of(state["entries"]), state["failures"])


def _pipeline(kit: Kit, jobs: list[Job], progress: Progress) -> Graph:
    describer, finished, provider_down = create_describer(kit), count(1), Event()

    def take(state: _State) -> dict[str, Any]:
        return {"sent": state["sent"] + BATCH}

    def dispatch(state: _State) -> list[Send] | str:
        batch = [] if provider_down.is_set() else jobs[state["sent"] - BATCH : state["sent"]]
        return [Send("describe", job) for job in batch] or "index"

    def describe(job: Job) -> dict[str, Any]:
        if provider_down.is_set():
            return {}
        turn = Turn(id=job.digest, question="", query="", started=time.time())
        result = describer.invoke({"messages": [HumanMessage(job.text)], "turn": turn})
        progress("Describing", next(finished), len(jobs))
        update: dict[str, Any] = {"entries": list(result["ledger"].values())}
        keywords, description = parse_reply(result["messages"][-1].text)
        if keywords or description:
            record = Record(job.path, keywords, description, job.scope, job.digest, kit.model.name)
            kit.library.local_index.metadata.append([record])
            return update | {"described": 1}
        if any(result["warnings"].values()):
            provider_down.set()
        reason = next(iter(result["warnings"]), "the reply had no description or keywords")
        return update | {"failures": [f"{job.path}: {reason}"]}

    def index(state: _State) -> None:
        kit.library.index.refresh(progress)

    graph: StateGraph[Any, Any, Any, Any] = StateGraph(_State)
    nodes: dict[str, Any] = {"take": take, "describe": describe, "index": index}
    for name, node in nodes.items():
        graph.add_node(name, node)
    graph.add_edge(START, "take")
    graph.add_conditional_edges("take", dispatch, ["describe", "index"])
    graph.add_edge("describe", "take")
    graph.add_edge("index", END)
    return graph.compile(name="augment")


def _jobs(kit: Kit, each_passage: bool) -> Iterator[Job]:
    index, room = kit.library.local_index, min(FILE_CHARS, kit.model.window)
    for path in filter(kit.library.allows, index.paths()):
        passages = index.store.passages_of(path)
        if each_passage:
            for digest, passage in {passage_digest(p): p for p in passages}.items():
                yield Job(path, "passage", digest, tagged(passage))
        elif passages:
            yield Job(path, "file", index.digest(path), tagged(_abridged(passages, room)))


def _abridged(passages: list[Passage], room: int) -> Passage:
    text = "\n\n".join(passage.text for passage in passages)
    if len(text) > room:
        headings = dict.fromkeys(passage.heading.rpartition(" > ")[2] for passage in passages)
        outline = f"\n…\nAll sections: {'; '.join(filter(None, headings))}"[: room // 3]
        text = text[: room - len(outline)] + outline
    return Passage(passages[0].path, 1, passages[-1].last_line, "", text)
