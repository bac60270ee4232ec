"""The coordinator, the searcher, their tools and the choice of model."""
