"""Holds the arguments of a public class's methods to their annotations.

A type that is imported only under `TYPE_CHECKING` is imported when a value has to be tried against
it, and no sooner. So a call that involves nothing of LangChain's doesn't wait for LangChain.
"""

import ast
import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing
from functools import cache, wraps
from importlib import import_module
from numbers import Integral, Real
from os import PathLike
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from citescout.core.errors import UsageError

_Class = TypeVar("_Class", bound=type)
_NUMBERS: dict[object, type] = {int: Integral, float: Real}
_NOUNS: dict[object, str] = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "True or False",
    NoneType: "None",
    PathLike: "a path",
    Callable: "a function",
}


def with_checked_arguments(kind: _Class) -> _Class:
    """An argument of the wrong type raises `UsageError`, with any advice that is `Annotated`."""
    for name, method in list(vars(kind).items()):
        if inspect.isfunction(method) and (name == "__init__" or not name.startswith("_")):
            setattr(kind, name, _checking(method))
    return kind


def _checking(method: Callable[..., Any]) -> Callable[..., Any]:
    """The wrapper is asynchronous where the method is, since callers look."""

    def call(*args: Any, **kwargs: Any) -> Any:
        _check(method, args, kwargs)
        return method(*args, **kwargs)

    async def coroutine(*args: Any, **kwargs: Any) -> Any:
        return await call(*args, **kwargs)

    async def generator(*args: Any, **kwargs: Any) -> Any:
        async with aclosing(call(*args, **kwargs)) as items:
            async for item in items:
                yield item

    if inspect.isasyncgenfunction(method):
        return wraps(method)(generator)
    return wraps(method)(coroutine if inspect.iscoroutinefunction(method) else call)


def _check(method: Callable[..., Any], args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
    positional = method.__code__.co_varnames[: method.__code__.co_argcount]
    for name, value in [*zip(positional, args, strict=False), *kwargs.items()]:
        hint = _hint(method, name)
        if not _fits(value, hint):
            advice = get_args(hint)[1:] if get_origin(hint) is Annotated else ()
            wanted, given = _wanted(hint), _given(value)
            raise UsageError(" ".join([f"{name} must be {wanted}, not {given}.", *advice]))


class _Deferred(type):
    """Stands in an annotation for a name that its module imports only for the type checker."""

    def __getitem__(cls, _: object) -> "_Deferred":
        return cls

    @cache  # noqa: B019 (there is one for each annotation)
    def imported(cls) -> Any:
        nodes = ast.walk(ast.parse(inspect.getsource(import_module(cls.__module__))))
        return next(
            getattr(import_module(str(node.module)), alias.name)
            for node in nodes
            if isinstance(node, ast.ImportFrom)
            for alias in node.names
            if (alias.asname or alias.name) == cls.__name__
        )


@cache
def _hint(method: Callable[..., Any], name: str) -> Any:
    hint, deferred = method.__annotations__.get(name, Any), dict[str, _Deferred]()
    while isinstance(hint, str):
        try:
            hint = eval(hint, method.__globals__, deferred)
        except NameError as error:
            missing = str(error.name)
            deferred[missing] = _Deferred(missing, (), {"__module__": method.__module__})
    return hint


def _fits(value: object, hint: Any) -> bool:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if isinstance(hint, _Deferred):
        return _fits(value, hint.imported())
    if kind is Annotated:
        return _fits(value, inner[0])
    if kind in (Union, UnionType):
        at_hand_first = sorted(inner, key=lambda each: isinstance(each, _Deferred))
        return any(_fits(value, each) for each in at_hand_first)
    if kind is Literal:
        return value in inner
    if kind is Any or not isinstance(kind, type):
        return True
    if kind in _NUMBERS:
        return isinstance(value, _NUMBERS[kind]) and not isinstance(value, bool)
    if hasattr(kind, "__total__"):  # a `TypedDict`, from `typing` or `typing_extensions`
        return isinstance(value, Mapping)
    if getattr(kind, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    if not isinstance(value, kind):
        return False
    if isinstance(value, Mapping) and kind is Mapping:
        return all(_fits(key, inner[0]) and _fits(item, inner[1]) for key, item in value.items())
    if isinstance(value, Sequence) and kind is Sequence:
        return not isinstance(value, str | bytes) and all(_fits(item, inner[0]) for item in value)
    return True


def _wanted(hint: Any) -> str:
    kind, inner = get_origin(hint) or hint, get_args(hint)
    if kind is Annotated:
        return _wanted(inner[0])
    if kind in (Union, UnionType):
        return " or ".join(_wanted(each) for each in inner if each is not NoneType)
    if kind is Literal:
        return " or ".join(map(repr, inner))
    if kind is Sequence:
        return f"a list in which each is {_wanted(inner[0])}"
    if kind is Mapping:
        return f"a dictionary in which each value is {_wanted(inner[1])}"
    return _NOUNS.get(kind) or _a(kind.__name__)


def _given(value: object) -> str:
    """Its type alone, since a value may be long, or a secret."""
    if value is None or isinstance(value, bool):
        return str(value)
    if isinstance(value, bytes):
        return "bytes"
    items = value.values() if isinstance(value, dict) else value
    listed = items if isinstance(value, list | tuple | dict) else ()
    kinds = " and ".join(dict.fromkeys(type(item).__name__ for item in listed))  # type: ignore[attr-defined]
    return _a(type(value).__name__) + (f" of {kinds}" if kinds else "")


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "AEIOaeio" else f"a {noun}"
