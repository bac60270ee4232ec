"""CSV and its kin. The names of the columns head every passage."""

import re
from collections.abc import Iterable

from citescout.retrieval.formats.document import Document, Section, tidy

_TOP_OF_TABLE = 20_000
_QUOTED = re.compile(r'"([^"]*)"')
_DELIMITER = re.compile(r"[,;\t|]")
_VALUE = re.compile(r"(?!(?:19|20)\d\d$)[-+$€£]?\d[\d.,]*%?|.{60,}")
"""A figure or a sentence. A year may well name a column."""


def read_rows(path: str, text: str) -> Document:
    rows = re.split(r"[\r\n]+", text[:_TOP_OF_TABLE])[:10]
    # Exports often begin with a title or a date, which fills fewer cells.
    widest = max(len(_filled_cells(row)) for row in rows)
    header = next(row for row in rows if len(_filled_cells(row)) > widest / 2 or not widest)
    return Document(path, text, [Section(0, heading_of(header))])


def heading_of(header: str) -> str:
    """What a line of CSV is called in the passages under it."""
    return tidy(", ".join(_filled_cells(header)))


def may_name_columns(cells: Iterable[str]) -> bool:
    """For the first row of a table that doesn't say whether it has a header."""
    return not any(map(_VALUE.fullmatch, cells))


def _filled_cells(row: str) -> list[str]:
    bare = _QUOTED.sub(lambda quoted: _DELIMITER.sub(" ", quoted[1]), row)
    return [cell.strip() for cell in _DELIMITER.split(bare) if cell.strip()]
