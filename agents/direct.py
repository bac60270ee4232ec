"""`direct` mode: one agent that searches, reads and answers, as an explicit graph."""

from typing import Any

from deepagents.middleware.patch_tool_calls import PatchToolCallsMiddleware
from deepagents.middleware.summarization import SummarizationState
from langchain.agents.middleware.types import InputAgentState
from langgraph.graph import END, START, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from citescout.agents.answering import speaking
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.tools import doc_tools
from citescout.graphs.model_node import model_node
from citescout.middleware.cited_answer import CitationMiddleware
from citescout.middleware.correction import CorrectionMiddleware
from citescout.middleware.question import QuestionMiddleware
from citescout.middleware.reading import ReadingMiddleware
from citescout.middleware.state import QuestionState
from citescout.middleware.tool_loop import ToolLoopMiddleware
from citescout.prompts import prompt

NODE = "direct"
MAX_CALLS = 8


class DirectState(QuestionState, SummarizationState):
    pass


def create_direct(deps: Dependencies) -> Graph:
    tools = doc_tools(deps.library)
    model = model_node(
        deps.model.chat,
        tools,
        system_prompt=f"{prompt('direct')} {prompt('citing')}",
        middleware=[
            deps.ledger(NODE),
            ToolLoopMiddleware(NODE, max_calls=MAX_CALLS, fallback_tool="search_docs"),
            CorrectionMiddleware(),
            *speaking(deps),
        ],
    )
    graph: StateGraph[Any, Any, Any, Any] = StateGraph(DirectState, input_schema=InputAgentState)
    nodes: dict[str, Any] = {
        "repair": PatchToolCallsMiddleware().before_agent,
        "question": QuestionMiddleware(NODE, deps.library).before_agent,
        "model": model,
        "tools": ToolNode(tools),
        "number": ReadingMiddleware(budget=deps.evidence_chars).before_model,
        "cite": CitationMiddleware(deps.library, model=deps.model.name).after_agent,
    }
    for name, node in nodes.items():
        graph.add_node(name, node, input_schema=DirectState)
    graph.add_edge(START, "repair")
    graph.add_edge("repair", "question")
    graph.add_edge("question", "model")
    graph.add_conditional_edges("model", tools_condition, {"tools": "tools", END: "cite"})
    graph.add_edge("tools", "number")
    graph.add_edge("number", "model")
    graph.add_edge("cite", END)
    return graph.compile(name=NODE).with_config(recursion_limit=10 * MAX_CALLS)
