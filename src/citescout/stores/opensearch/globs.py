"""Path filters as queries, so that no list of paths has to be fetched.

A query may let in too much, as it does for `!` and `[a-z]`. What it finds is filtered again.
"""

import re
from collections.abc import Sequence

from citescout.documents.filters import Filters
from citescout.documents.patterns import Patterns
from citescout.stores.opensearch.connection import Json

# From a bracket on, the rest of a name may be anything, which saves parsing the class.
_TOKEN = re.compile(r"\\(?P<escaped>.)|(?P<any>\*+|\[.*)|(?P<one>\?)|(?P<plain>.)", re.DOTALL)


def path_queries(filters: Filters) -> list[Json]:
    return [_any_of(globs) for globs in filters]


def _any_of(globs: Sequence[str]) -> Json:
    rules = Patterns.typed(globs).including
    queries: list[Json] = [{"regexp": {"folded_path": _expression(steps)}} for steps in rules]
    return {"bool": {"should": [{"terms": {"path": list(globs)}}, *queries]}}


def _expression(steps: Sequence[str]) -> str:
    parts = ("(.*/)?" if step == "**" else f"{_TOKEN.sub(_translated, step)}/" for step in steps)
    return "".join(parts).removesuffix("/") + "(/.*)?"


def _translated(token: re.Match[str]) -> str:
    if token["any"] or token["one"]:
        return "[^/]*" if token["any"] else "[^/]"
    character = token["escaped"] or token["plain"]
    return character if character.isalnum() else f"\\{character}"
