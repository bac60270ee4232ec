"""Applies the rules of the user's `PIIMiddleware` to text that its own hooks never see."""

from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from langchain.agents.middleware import PIIMiddleware, RedactionRule
from pydantic import BaseModel


class Redaction:
    def __init__(self, middleware: Iterable[object]) -> None:
        self._theirs = [each for each in middleware if isinstance(each, PIIMiddleware)]

    def of_passages(self, text: str) -> str:
        """For passages that are sent in a plain message, and not as a tool's result."""
        return _redacted(text, (each for each in self._theirs if each.apply_to_tool_results))

    def of_answer(self, text: str) -> str:
        return _redacted(text, (each for each in self._theirs if each.apply_to_output))

    def of_record(self, value: Any) -> Any:
        """For a trace: every rule, in every string, wherever in the value it stands."""
        if not self._theirs:
            return value
        if isinstance(value, str):
            for each in self._theirs:
                strategy = "redact" if each.strategy == "block" else each.strategy
                value, _ = (
                    RedactionRule(each.pii_type, strategy, each.detector).resolve().apply(value)
                )
            return value
        if isinstance(value, BaseModel):  # such as a message or a document
            return self.of_record(value.model_dump())
        if is_dataclass(value):
            return self.of_record(
                {field.name: getattr(value, field.name) for field in fields(value)}
            )
        if isinstance(value, Mapping):
            return {self.of_record(key): self.of_record(item) for key, item in value.items()}
        return list(map(self.of_record, value)) if isinstance(value, list | tuple) else value


def _redacted(text: str, middleware: Iterable[PIIMiddleware]) -> str:
    for each in middleware:
        text, _ = RedactionRule(each.pii_type, each.strategy, each.detector).resolve().apply(text)
    return text
