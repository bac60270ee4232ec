"""Builds the compiled graph for a mode."""

from citescout.agents.coordinator import create_coordinator
from citescout.agents.kit import Kit
from citescout.agents.models import choose_model
from citescout.agents.searcher import Graph
from citescout.agents.settings import Settings
from citescout.retrieval.library import Library


def create_kit(library: Library, settings: Settings) -> Kit:
    model = choose_model(settings.model, settings)
    if settings.searcher_model is None or model.name == "none":
        return Kit(library, settings, model, model)
    return Kit(library, settings, model, choose_model(settings.searcher_model, settings))


def create_graph(kit: Kit) -> Graph:
    """Takes `{"messages": [...]}`, and leaves the checked answer in `answer`."""
    return create_coordinator(kit)
