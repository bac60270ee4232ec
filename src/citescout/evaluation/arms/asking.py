"""The arms that answer: each mode of `ask`, and the model with no documents at all."""

from dataclasses import replace

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage

from citescout.agents.kit import Graph, Kit
from citescout.evaluation.arms.outcome import Attempt, Event, Outcome, Reply
from citescout.evaluation.arms.witness import Witness
from citescout.evaluation.consultant import Consultant
from citescout.evaluation.sets.question import Question
from citescout.graphs.factory import create_graph
from citescout.middleware.answer import Answer
from citescout.middleware.citation import without_verdict
from citescout.middleware.faults import tells_of_failure
from citescout.prompts import prompt

_CHOOSE_WHAT_TO_READ = ("direct", "files")
"""Their evidence is filled up with passages of which the model saw only a line."""


def mode_arm(kit: Kit) -> Attempt:
    graph = create_graph(kit)
    reads_evidence = kit.settings.mode not in _CHOOSE_WHAT_TO_READ
    return lambda question: put(graph, question, reads_evidence=reads_evidence)


def put(graph: Graph, question: Question, *, reads_evidence: bool = True) -> Outcome:
    witness = Witness()
    state = graph.invoke({"messages": _conversation(question)}, {"callbacks": [witness]})
    answer = Answer.from_dict(state["answer"])
    hindered = list(filter(tells_of_failure, answer.warnings))
    if witness.failures and not hindered and answer.extractive:
        hindered = witness.failures
    return Outcome(
        passages=answer.evidence,
        reply=Reply(answer.status, answer.text, answer.citations),
        seen=witness.seen,
        read=[*witness.read, *(answer.evidence if reads_evidence else ())],
        events=[*witness.events, Event("evidence", "", answer.evidence)],
        tools=witness.tools,
        usage=replace(answer.usage, thread=None),
        tool_tokens=sum(witness.tool_tokens),
        warnings=answer.warnings,
        error=next(iter(hindered), ""),
        fell_back=answer.model != "none" and answer.extractive and bool(answer.evidence),
    )


def closed_book_arm(kit: Kit) -> Attempt:
    """What the model knows already, and so what the documents can't be credited with."""
    consultant = Consultant(kit, "closed-book", prompt("closed_book"))

    def attempt(question: Question) -> Outcome:
        said = consultant.ask(_conversation(question))
        refused = said.text.lstrip("*# ").upper().startswith(("NOT FOUND", "NOT_FOUND"))
        reply = Reply("not_found" if refused else "answered", without_verdict(said.text))
        return Outcome(reply=None if said.error else reply, usage=said.usage, error=said.error)

    return attempt


def _conversation(question: Question) -> list[AnyMessage]:
    earlier: list[AnyMessage] = [
        HumanMessage(said.text) if said.role == "user" else AIMessage(said.text)
        for said in question.history
    ]
    return [*earlier, HumanMessage(question.question)]
