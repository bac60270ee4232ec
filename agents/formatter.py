"""Puts a checked answer into the user's schema, with one more call under the question's limits."""

from dataclasses import replace

from langchain.agents import create_agent
from langchain.agents.middleware import ModelCallLimitMiddleware
from langchain_core.messages import HumanMessage

from citescout.agents.dependencies import Dependencies, Graph
from citescout.core.answer import Answer
from citescout.core.errors import UsageError
from citescout.core.ledger import Entry, Turn
from citescout.middleware.cited_answer import Formatter
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.single_call import SingleCallMiddleware
from citescout.middleware.usage import UsageMiddleware

NODE = "formatter"


def create_formatter(deps: Dependencies) -> Formatter | None:
    """The answer is written and checked as ever, since marks and a schema don't mix."""
    if deps.extensions.response_format is None:
        return None
    agent = _agent(deps)

    def format(
        answer: Answer, turn: Turn, ledger: dict[str, Entry]
    ) -> tuple[Answer, dict[str, Entry]]:
        asked = HumanMessage(f"Question: {turn['question']}\n\nAnswer: {answer.text}")
        state = agent.invoke({"messages": [asked], "turn": turn, "ledger": ledger})
        if (structured := state.get("structured_response")) is not None:
            return replace(answer, structured=structured), state["ledger"]
        reason = next(iter(state["warnings"]), "the model's reply didn't fit the schema")
        warnings = [*answer.warnings, f"There is no structured answer because {reason}."]
        return replace(answer, status="partial", warnings=warnings), state["ledger"]

    return format


def _agent(deps: Dependencies) -> Graph:
    if deps.model.is_none:
        raise UsageError("response_format needs a model. Give one, or leave it out.")
    try:
        return create_agent(
            deps.model.chat,
            system_prompt=deps.prompts(NODE),
            middleware=[
                ModelCallLimitMiddleware(run_limit=2),  # one more, to correct a misfit
                UsageMiddleware(NODE, deps.prices),
                SingleCallMiddleware(),
                ModelGuardMiddleware(deps.model, deps.budget),
            ],
            response_format=deps.extensions.response_format,
            checkpointer=False,
            name=NODE,
        )
    except ValueError as error:
        raise UsageError(
            f"response_format can't be used ({error}). "
            "Give a Pydantic model, a dataclass, a TypedDict or a JSON schema."
        ) from error
