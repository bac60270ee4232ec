"""Lists what programs may rely on, one fact to a line. `surface.txt` holds the released lines."""

import argparse
import dataclasses
import inspect
import json
from pathlib import Path

import citescout
from citescout.cli.main import create_parser
from citescout.graphs import server
from scripts.reference import SETTINGS, commands_of

ROOT = Path(__file__).parents[2]


def surface():
    for name in citescout.__all__:
        yield from _exported(name, getattr(citescout, name))
    for command in commands_of(create_parser()):
        for action in command._actions:
            takes = "switch" if action.nargs == 0 else f"nargs={action.nargs}"
            repeats = " repeats" * isinstance(action, argparse._AppendAction)
            required = " required" * bool(action.required and action.option_strings)
            for flag in action.option_strings or [action.dest]:
                yield f"command {command.prog} {flag} {takes}{repeats}{required}"
    yield from (f"setting {name}" for name in SETTINGS)
    yield from (f"context {field.name}" for field in dataclasses.fields(server.Context))
    graphs = json.loads((ROOT / "langgraph.json").read_text())["graphs"]
    for name, target in graphs.items():
        if callable(getattr(server, target.partition(":")[2])):
            yield f"graph {name} {target}"


def _exported(name, kind):
    yield f"class {name}"
    yield from (f"base {name} {base.__name__}" for base in kind.__mro__[1:])
    if dataclasses.is_dataclass(kind):
        yield from (f"field {name}.{field.name}" for field in dataclasses.fields(kind))
    for member, value in vars(kind).items():
        if member.startswith("_") and member != "__init__":
            continue
        if isinstance(value, property):
            yield f"property {name}.{member}"
        elif inspect.isroutine(value):
            yield from _parameters(f"{name}.{member}", getattr(kind, member))


def _parameters(name, function):
    is_async = inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function)
    yield f"method {name}{' async' * is_async}"
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_positional = parameter.kind is parameter.POSITIONAL_OR_KEYWORD
        place = position if is_positional else parameter.kind.name.lower()
        is_required = parameter.default is parameter.empty and "var" not in str(place)
        default = getattr(parameter.default, "__name__", repr(parameter.default))
        yield f"argument {name} {parameter.name} {place} {'required' if is_required else default}"
