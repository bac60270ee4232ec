"""Over a thousand tests each build a graph, and two thirds of that is the same work every time."""

import dis
import inspect
from functools import cache
from types import SimpleNamespace

from langchain_core.tools import structured
from langgraph.pregel import _utils


def remember_what_never_changes():
    """A function's bytecode, which LangGraph reads, and the schema of each of our own tools."""
    instructions = cache(lambda code: tuple(dis.get_instructions(code)))
    _utils.dis = SimpleNamespace(get_instructions=instructions)

    infer, schemas = structured.create_schema_from_function, {}

    def schema_of(name, function, **options):
        if not getattr(function, "__module__", "").startswith("citescout."):
            return infer(name, function, **options)
        key = name, function.__doc__, inspect.unwrap(function).__code__
        if key not in schemas:
            schemas[key] = infer(name, function, **options)
        return schemas[key]

    structured.create_schema_from_function = schema_of
