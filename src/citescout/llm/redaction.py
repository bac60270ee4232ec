"""Applies the rules of the user's `PIIMiddleware` to text that its own hooks never see."""

from collections.abc import Iterable

from langchain.agents.middleware import PIIMiddleware, RedactionRule


class Redaction:
    def __init__(self, middleware: Iterable[object]) -> None:
        self._theirs = [each for each in middleware if isinstance(each, PIIMiddleware)]

    def of_passages(self, text: str) -> str:
        """For passages that are sent in a plain message, and not as a tool's result."""
        return _redacted(text, (each for each in self._theirs if each.apply_to_tool_results))

    def of_answer(self, text: str) -> str:
        return _redacted(text, (each for each in self._theirs if each.apply_to_output))


def _redacted(text: str, middleware: Iterable[PIIMiddleware]) -> str:
    for each in middleware:
        text, _ = RedactionRule(each.pii_type, each.strategy, each.detector).resolve().apply(text)
    return text
