"""Builds the compiled graph for a mode."""

from collections.abc import Callable

from citescout.agents.coordinator import create_coordinator
from citescout.agents.dependencies import Dependencies, Graph
from citescout.agents.direct import create_direct
from citescout.agents.explorer import create_explorer
from citescout.agents.extensions import Extensions
from citescout.agents.rag import create_rag
from citescout.agents.web import check_web_search
from citescout.config.settings import Settings
from citescout.core.errors import UsageError
from citescout.graphs.survey import create_survey
from citescout.library import Library
from citescout.llm.models import choose_model

NEED_A_MODEL = ("direct", "files")

_BUILDERS: dict[str, Callable[[Dependencies], Graph]] = {
    "fanout": lambda d: create_coordinator(d, lambda: create_survey(d, within_question=True)),
    "direct": create_direct,
    "rag": create_rag,
    "files": create_explorer,
}


def create_dependencies(
    library: Library, settings: Settings, extensions: Extensions | None = None
) -> Dependencies:
    library = library.within(settings.scope).only(settings.paths).ranked_by(settings.ranking)
    model = choose_model(settings.model, settings)
    if settings.web and (model.is_none or settings.mode != "fanout"):
        raise UsageError(
            "Only searchers with a model can use the web. "
            "Use the mode fanout and give --model, or leave out --web."
        )
    if settings.web:
        check_web_search()
    is_shared = settings.searcher_model is None or model.is_none
    searcher_model = model if is_shared else choose_model(settings.searcher_model, settings)
    return Dependencies(library, settings, model, searcher_model, extensions or Extensions())


def create_graph(deps: Dependencies) -> Graph:
    """Takes `{"messages": [...]}`, and leaves the checked answer in `answer`."""
    mode = deps.settings.mode
    if deps.model.is_none and mode in NEED_A_MODEL:
        raise UsageError(
            f"The mode {mode} needs a model. Give one with --model, or use the mode fanout or rag."
        )
    if mode == "files":
        deps.library.require_documents()
    if mode == "files" and not deps.library.source.has_files:
        raise UsageError(
            "The mode files explores a folder, so it can't use a shared index. "
            "Use another mode, or give --docs DIR without --index-url."
        )
    return _BUILDERS[mode](deps)
