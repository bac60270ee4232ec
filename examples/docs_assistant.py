"""A company's docs assistant: your own `Scout`, served to users who each see their own part.

Put this and per_user_scopes.py beside a langgraph.json that holds the following, and run
`langgraph dev`.

    {
      "dependencies": ["."],
      "graphs": {"assistant": "./docs_assistant.py:assistant"},
      "auth": {"path": "per_user_scopes.py:auth", "disable_studio_auth": true}
    }
"""

from dataclasses import dataclass

from langchain.agents.middleware import ModelRequest, PIIMiddleware, dynamic_prompt
from langchain_core.documents import Document
from langchain_core.runnables import chain

from citescout import Scout


@dataclass
class Context:
    """What a caller may send with a run."""

    language: str = "English"


@dynamic_prompt
def in_their_language(request: ModelRequest[Context]) -> str:
    context = request.runtime.context or Context()
    return f"{request.system_prompt}\n\nAnswer in {context.language}."


@chain
async def wiki(query: str) -> list[Document]:
    """Put your Confluence, Drive or Notion retriever here. A scope is matched against `source`."""
    about = {"source": "security/wiki/vpn", "url": "https://wiki.example.org/pages/7"}
    return [Document("A VPN session lasts for 12 hours.", metadata=about)]


scout = Scout(
    "docs",
    middleware=[PIIMiddleware("email"), in_their_language],
    retrievers=[wiki],
    background_embedding=True,
)
assistant = scout.as_server_graph(context_schema=Context)
