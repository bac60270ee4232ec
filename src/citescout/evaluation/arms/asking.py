"""The arms that answer: each mode of `ask`, and the model with no documents at all."""

from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from citescout.agents.dependencies import Dependencies, Graph
from citescout.answers.replies import read_reply
from citescout.core.answer import Answer
from citescout.evaluation.arms.outcome import ArmReply, ArmResult, Attempt, Event
from citescout.evaluation.arms.recorder import Recorder
from citescout.evaluation.model_calls import ModelCaller
from citescout.evaluation.sets.question import Question
from citescout.graphs.factory import create_graph
from citescout.graphs.tracing import with_lean_trace
from citescout.prompts import prompt

_CHOOSE_WHAT_TO_READ = ("direct", "files")
"""Their evidence is filled up with passages of which the model saw only a line."""


def mode_arm(deps: Dependencies) -> Attempt:
    graph = create_graph(deps)
    reads_evidence = deps.settings.mode not in _CHOOSE_WHAT_TO_READ
    return lambda question: put(graph, question, reads_evidence=reads_evidence)


def answer_to(graph: Graph, question: Question) -> Answer:
    return Answer.from_dict(_run(graph, question, {})["answer"])


def put(graph: Graph, question: Question, *, reads_evidence: bool = True) -> ArmResult:
    recorder = Recorder()
    state = _run(graph, question, {"callbacks": [recorder]})
    answer = Answer.from_dict(state["answer"])
    hindered = list(state["failures"].values())
    if recorder.failures and not hindered and answer.extractive:
        hindered = recorder.failures
    return ArmResult(
        passages=answer.evidence,
        reply=ArmReply(answer.status, answer.text, answer.citations),
        seen=recorder.seen,
        read=[*recorder.read, *(answer.evidence if reads_evidence else ())],
        events=[*recorder.events, Event("evidence", "", answer.evidence)],
        tools=recorder.tools,
        usage=replace(answer.usage, thread=None),
        tool_tokens=sum(recorder.tool_tokens),
        warnings=answer.warnings,
        error=next(iter(hindered), ""),
        fell_back=answer.model != "none" and answer.extractive and bool(answer.evidence),
    )


def closed_book_arm(deps: Dependencies) -> Attempt:
    """What the model knows already, and so what the documents can't be credited with."""
    caller = ModelCaller(deps, "closed-book", prompt("closed_book"))

    def attempt(question: Question) -> ArmResult:
        said = caller.ask(_conversation(question))
        read = read_reply(said.text)
        reply = ArmReply("not_found" if read.label == "not_found" else "answered", read.text)
        return ArmResult(reply=None if said.error else reply, usage=said.usage, error=said.error)

    return attempt


def _run(graph: Graph, question: Question, config: RunnableConfig) -> dict[str, Any]:
    return graph.invoke({"messages": _conversation(question)}, with_lean_trace(config))


def _conversation(question: Question) -> list[AnyMessage]:
    earlier: list[AnyMessage] = [
        HumanMessage(said.text) if said.role == "user" else AIMessage(said.text)
        for said in question.history
    ]
    return [*earlier, HumanMessage(question.question)]
