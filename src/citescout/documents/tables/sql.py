"""What is done to a query's text: closing SQLite's silent traps, and finding its conditions."""

import re
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from functools import lru_cache
from itertools import pairwise
from unicodedata import normalize

from citescout.core.errors import UsageError

TRUE_DIVISION = "*1.0/"

_TOKEN = re.compile(
    r"""'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|--[^\n]*|/\*.*?(?:\*/|$)"""
    r"|\d+\.?\d*(?:[eE][-+]?\d+)?(?!\w)|\w+|[<>!]=|<>|\s+|.",
    re.DOTALL,
)
_NUMERIC = re.compile(r"int|bigint|real|float|double|num|dec")
_AFTER_WHERE = {"group", "having", "window", "order", "limit", "union", "intersect", "except", ";"}
_LONGEST_NAME = 48


def tokens_of(sql: str) -> list[str]:
    """Each comment, and each run of white space, is one space."""
    found = (" " if t.isspace() or t.startswith(("--", "/*")) else t for t in _TOKEN.findall(sql))
    tokens: list[str] = []
    for token in found:
        if token != " " or tokens[-1:] not in ([], [" "]):
            tokens.append(token)
    while tokens[-1:] in ([" "], [";"]):
        tokens.pop()
    return tokens


def bare(token: str) -> str:
    return token.strip('"`[]').lower()


def identifier(title: str, taken: Collection[str], otherwise: str) -> str:
    """A name that needs no quotes, and is none of those `taken`."""
    title = normalize("NFC", title).lower().replace("%", " percent ").replace("#", " number ")
    words = re.findall(r"[^\W_]+", title)
    name = "_".join(words)[:_LONGEST_NAME].strip("_") or otherwise
    if name[0].isdigit() or name.startswith(("sqlite_", "pragma_")):
        name = f"_{name}"
    name += "_" * _is_reserved(name)
    numbered = (f"{name.rstrip('_')}_{n}" for n in range(2, len(taken) + 3))
    return name if name not in taken else next(each for each in numbered if each not in taken)


@lru_cache(maxsize=1024)
def _is_reserved(name: str) -> bool:
    """SQLite itself is asked, as its keywords differ between versions."""
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            (value,) = database.execute(f"SELECT {name} FROM (SELECT 7 AS `{name}`)").fetchone()
        except sqlite3.Error:
            return True
    return value != 7 or name in ("rowid", "oid")


def made_strict(tokens: Sequence[str]) -> list[str]:
    """SQLite takes a misspelt "name" for a string, 7/2 for 3, and CAST('1,200' AS INT) for 1."""
    strict = [
        f"`{token[1:-1].replace('`', '``')}`" if token[0] == '"' and token[1:] else token
        for token in tokens
    ]
    for at, token in enumerate(tokens):
        if token == "/":
            strict[at] = TRUE_DIVISION
        elif token.lower() == "cast" and "(" in tokens[at + 1 : at + 3]:
            opening = tokens.index("(", at)
            own = list(_at_depth(tokens, opening + 1))
            for word, kind in pairwise(own):
                if tokens[word].lower() == "as" and _NUMERIC.match(tokens[kind].lower()):
                    strict[opening], strict[word] = "(number(", ") AS"
    return strict


def refuse_arithmetic(tokens: Sequence[str], kinds: dict[str, str]) -> None:
    """On text SQLite would use the leading digits or 0, and compare by the alphabet."""
    words = ["", "", *(token for token in tokens if token != " "), "", ""]
    for at, word in enumerate(words):
        kind = kinds.get(bare(word), "number")
        if kind == "number" or words[at + 1] in ("(", "."):
            continue
        before = at - 3 if words[at - 1] == "." else at - 1
        for sign, other in (words[before], words[before - 1]), (words[at + 1], words[at + 2]):
            signs = ("<", ">", "<=", ">=", "between", *["="] * (kind == "date"))
            if sign in ("+", "-", "*", "/", "%") or (sign.lower() in signs and other[:1].isdigit()):
                way = "julianday({0}) or strftime('%Y', {0})" if kind == "date" else "number({0})"
                raise UsageError(f"{word} is {kind}, not a number. Use {way.format(word)}.")


def ordered_by(tokens: Sequence[str]) -> set[str]:
    """The names that it sorts by as they stand, or takes the least or the greatest of."""
    text = " ".join(bare(token) for token in tokens if token != " ")
    return set(re.findall(r"\b(?:order by|m(?:in|ax) \() (?:\w+ \. )?(\w+)\b(?! [(.])", text))


def row_queries(tokens: Sequence[str], table: str) -> Iterator[list[str]]:
    """For each FROM that names the table, the ways to ask which of its rows the WHERE keeps."""
    for at in (n for n, token in enumerate(tokens) if token.lower() == "from"):
        own = list(_at_depth(tokens, at + 1))
        end = next((n for n in own if tokens[n].lower() in _AFTER_WHERE), None)
        own = [n for n in own if end is None or n < end]
        words = [tokens[n] for n in own if tokens[n].lower() != "as"]
        for n, word in enumerate(words):
            is_source = n == 0 or words[n - 1].lower() in (",", "join")
            if is_source and bare(word) == table:
                clause = "".join(tokens[at : own[-1] + 1])
                yield [f"SELECT DISTINCT {name}.rowid {clause}" for name in words[n : n + 2]]


def _at_depth(tokens: Sequence[str], start: int) -> Iterator[int]:
    """The positions from `start` to where its brackets close, less what is in inner ones."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] == "(") - (tokens[at] == ")")
        if depth < 0:
            return
        if not depth and tokens[at] != " ":
            yield at
