"""Makes numbered evidence of what the coordinator's own tools return, beside its searchers."""

from typing import Any

from langchain.agents.middleware import AgentMiddleware
from langgraph.runtime import Runtime

from citescout.evidence.previews import with_number
from citescout.llm.history import results_in
from citescout.middleware.state import (
    QuestionState,
    Update,
    artifact_of,
    from_rows,
    passages_in,
    to_rows,
    update,
    warnings_in,
)


class ToolEvidenceMiddleware(AgentMiddleware[QuestionState, Any, Any]):
    """For any tool that shows passages as `tagged` does, and has them `read` in its artifact.

    They were asked for by name, so they lead the evidence, and are the last to be cut from it.
    """

    def before_model(self, state: QuestionState, runtime: Runtime[Any]) -> Update | None:
        results = results_in(state["messages"])
        (read, _), warnings = passages_in(results), warnings_in(results)
        if not read and not warnings:
            return None
        sources, relabelled = from_rows(state["sources"]), []
        sources += [passage for passage in read if passage not in sources]
        for result in results:
            content = str(result.text)
            for passage in from_rows(artifact_of(result)["read"]):
                content = with_number(content, passage, sources.index(passage) + 1)
            if content != result.text:
                relabelled.append(result.model_copy(update={"content": content}))
        return update(
            messages=relabelled,
            sources=to_rows(sources),
            evidence=to_rows(dict.fromkeys([*read, *from_rows(state["evidence"])])),
            warnings=warnings,
        )
