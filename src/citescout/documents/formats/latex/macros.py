"""Puts in the place of each macro what the file defines it to be. Nothing else of TeX is run."""

from typing import NamedTuple

from citescout.documents.formats.latex.commands import STRUCTURE
from citescout.documents.formats.latex.tokens import Cursor, Token, Tokens, source_of
from citescout.documents.structure.blocks import Span

_DEFINERS = ("\\newcommand", "\\renewcommand", "\\providecommand", "\\DeclareRobustCommand")
_DEEPEST = 8
_MOST_GROWTH = 10
"""Times the file's tokens. Macros that call each other could make any number."""


class _Macro(NamedTuple):
    body: Tokens
    parameters: int = 0
    default: Tokens | None = None
    """Of the first, if it is optional."""


def expanded(tokens: Tokens) -> list[Token]:
    """Without the definitions, and without what a false condition hides."""
    cursor, result = Cursor(tokens), []
    macros: dict[str, _Macro] = {}
    conditions = {"\\iftrue": True, "\\iffalse": False}
    branches: list[bool | None] = []  # whether each is taken; `None` where TeX alone could tell
    hidden, room = 0, _MOST_GROWTH * len(tokens) + 10_000
    while cursor:
        token = cursor.take()
        name = token.text if token.kind == "command" else ""
        if name in ("\\else", "\\fi"):
            taken = branches.pop() if branches else None
            hidden -= taken is False
            if name == "\\else":
                branches.append(None if taken is None else not taken)
                hidden += taken is True
        elif (
            name.startswith("\\if")
            and name != "\\iff"
            and (name in conditions or not cursor.sees("{"))
        ):
            branches.append(conditions.get(name))
            hidden += branches[-1] is False
        elif hidden:
            continue
        elif not name:
            result.append(token)
        elif name == "\\newif":
            conditions[source_of(cursor.argument())] = False
        elif (switch := f"\\if{name[1:].removesuffix('true').removesuffix('false')}") in conditions:
            conditions[switch] = name.endswith("true")
        elif definition := _definition(name, cursor):
            if definition[0] not in STRUCTURE:  # whose look may change, but not its meaning
                macros[definition[0]] = definition[1]
        elif name in macros and token.depth < _DEEPEST and room > 0:
            cursor.put_back(body := _call(macros[name], token, cursor, room))
            room -= sum(1 + len(each.text) // 10 for each in body)
        else:
            result.append(token)
    return result


def _definition(name: str, cursor: Cursor) -> tuple[str, _Macro] | None:
    if name in _DEFINERS or name == "\\DeclareMathOperator":
        cursor.skip("*")
        defined, count = source_of(cursor.argument()), source_of(cursor.option())[:1]
        default = cursor.option()
        return defined, _Macro(cursor.argument(), int(count) if count.isdecimal() else 0, default)
    if name in ("\\def", "\\gdef", "\\edef"):
        defined = source_of(cursor.argument())
        parameters = sum(token.text.startswith("#") for token in cursor.until("sign", "{"))
        return defined, _Macro(cursor.until("sign", "}", ("sign", "{")), parameters)
    if name in ("\\newenvironment", "\\renewenvironment"):
        cursor.drop(3)
        return "", _Macro([])
    if name == "\\let":
        defined, value = source_of(cursor.argument()), cursor.argument()
        return defined, _Macro(cursor.argument() if source_of(value) == "=" else value)
    return None


def _call(macro: _Macro, token: Token, cursor: Cursor, room: int) -> list[Token]:
    arguments: list[Tokens] = []
    if macro.default is not None:
        given = cursor.option()
        arguments.append(macro.default if given is None else given)
    arguments += [cursor.argument() for _ in range(macro.parameters - len(arguments))]
    values = {f"#{number}": value for number, value in enumerate(arguments, 1)}
    span = Span(token.span.start, max(token.span.end, cursor.end if arguments else 0))
    body: list[Token] = []
    for each in macro.body:
        if len(body) <= room:
            parts = values.get(each.text, [each])
            body += (part._replace(span=span, depth=token.depth + 1) for part in parts)
    return body
