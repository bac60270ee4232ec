"""A survey's searcher: takes one document and all the questions, and gives that document's row."""

import json

from langchain.agents import create_agent

from citescout.agents.dependencies import Dependencies, Graph
from citescout.documents.folder.disk import digest_of
from citescout.middleware.document import DocumentMiddleware
from citescout.middleware.model_guard import ModelGuardMiddleware
from citescout.middleware.usage import UsageMiddleware
from citescout.surveys.reading import Room
from citescout.surveys.saved import SavedCells

NAME = "surveyor"


def create_surveyor(deps: Dependencies, reader: DocumentMiddleware) -> Graph:
    return create_agent(
        deps.searcher_model.chat,
        system_prompt=instructions_for(deps),
        middleware=[
            UsageMiddleware(None, deps.prices),
            reader,
            *deps.extensions.searcher_middleware,
            ModelGuardMiddleware(deps.searcher_model, deps.budget),
        ],
        checkpointer=False,
        name=NAME,
    )


def create_reader(deps: Dependencies) -> DocumentMiddleware:
    """What it saves holds for as long as the model, and what that is told, stay the same."""
    model, settings = deps.searcher_model, deps.settings
    told = [settings.ranking] if model.is_none else [instructions_for(deps)]
    identity = json.dumps([model.name, settings.evidence_chars, *told])
    return DocumentMiddleware(
        deps.library,
        SavedCells(digest_of(identity.encode())),
        Room(settings.evidence_chars, model.window),
        deps.budget,
        deps.prompts,
        deps.redaction,
        deps.checker.linked,
        has_model=not model.is_none,
    )


def instructions_for(deps: Dependencies) -> str:
    return "\n\n".join(filter(None, [deps.prompts(NAME), deps.extensions.instructions]))
