"""Reads JSON records as people save them: one to a line, in an array, or pretty-printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from citescout.core.errors import UsageError

_START = re.compile(r"[^\s,\ufeff]")


def json_records(text: str, file: object) -> Iterator[tuple[str, Any]]:
    """Each record, after where it stands."""
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while found := _START.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        where = f"{file}, line {line}"
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{where}: not valid JSON ({error}). Correct it.") from error
        if isinstance(value, list):
            yield from ((f"{where}, item {n}", item) for n, item in enumerate(value, 1))
        else:
            yield where, value
