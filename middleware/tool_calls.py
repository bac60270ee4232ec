"""What passes between the tools and the middleware around them."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from langchain_core.messages import AIMessage, ToolMessage

from citescout.middleware.events import Activity
from citescout.middleware.reporting import report
from citescout.middleware.state import Rows, from_rows, to_rows
from citescout.retrieval.passage import Passage


class Artifact(TypedDict):
    """The passages behind a tool's text. It stays in the state and is never sent to a model."""

    read: Rows
    """Shown in full."""
    seen: Rows
    """Shown as previews."""
    queries: list[str]


def artifact(
    *, read: Sequence[Passage] = (), seen: Sequence[Passage] = (), queries: Sequence[str] = ()
) -> Artifact:
    return Artifact(read=to_rows(read), seen=to_rows(seen), queries=list(queries))


def passages_in(results: Iterable[ToolMessage]) -> tuple[list[Passage], list[Passage]]:
    """The distinct passages that the tools gave in full, and those that they previewed."""
    artifacts = [result.artifact for result in results if result.artifact]
    read = [passage for found in artifacts for passage in from_rows(found["read"])]
    seen = [passage for found in artifacts for passage in from_rows(found["seen"])]
    return list(dict.fromkeys(read)), list(dict.fromkeys(seen))


def announce(node: str, reply: AIMessage) -> AIMessage:
    """Report the tool calls that are about to run."""
    for call in reply.tool_calls:
        arguments = ", ".join(str(value) for value in call["args"].values())
        report(Activity(node, "tool", f"{call['name']}({arguments})"))
    return reply
