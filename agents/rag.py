"""`rag` mode: one retrieval and one model call, with no agent loop."""

from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.single_agent import create_single_agent
from citescout.core.passage import Passage
from citescout.evidence.findings import finding_for, first_search
from citescout.evidence.shares import consolidate
from citescout.llm.sizes import affordable
from citescout.middleware.one_search import Gather, OneSearchMiddleware
from citescout.middleware.reporting import Warn, traced_search
from citescout.planning.question import Question


def create_rag(deps: Dependencies, node: str = "rag", gather: Gather | None = None) -> Graph:
    """`gather` gives the evidence for a question, in place of the search."""

    def search(question: Question, warn: Warn) -> list[Passage]:
        library, query = deps.library, question.query
        found = traced_search(query, lambda: first_search(library, question, query))
        finding = finding_for(library, question, query, deps.add_retrieved(query, found, warn))
        evidence = consolidate(library, [finding], deps.evidence_chars)
        return affordable(list(map(deps.library.reader.excerpt, evidence)), deps.evidence_tokens)

    return create_single_agent(deps, node, [OneSearchMiddleware(node, gather or search)])
