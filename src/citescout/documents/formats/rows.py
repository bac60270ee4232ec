"""CSV and its kin. The names of the columns head every passage."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from citescout.documents.structure.blocks import Span
from citescout.documents.structure.document import Document, Section, tidy

_QUOTED_FIELD = r'"(?<![^,;\t\n]")[^"]*"(?:"[^"]*")*'
RECORD = re.compile(rf"(?=.*\S)(?:{_QUOTED_FIELD}|.)+")
"""A line, or several where a quoted field spans them."""

_DELIMITERS = "\t;|,"
"""Those that are less common within a cell come first, and win a tie."""
_TOP_OF_TABLE = 20_000


def read_rows(path: str, text: str) -> Document:
    layout = text.replace("\r", "\n")
    top = [record[0] for record in islice(RECORD.finditer(layout, 0, _TOP_OF_TABLE), 30)]
    return Document(path, text, [Section(0, heading_of(_header(top)))], list(_long_records(layout)))


def records_of(text: str) -> list[list[str]]:
    records = RECORD.findall(text.replace("\r", "\n"))
    delimiter = delimiter_of(_header(records[:30]))
    return [fields(record, delimiter) for record in records]


def heading_of(header: str) -> str:
    """What a record is called in the passages under it."""
    return tidy(", ".join(filter(None, fields(header, delimiter_of(header)))))


def delimiter_of(header: str) -> str:
    return "\t" if "\t" in header else max(_DELIMITERS, key=lambda d: len(fields(header, d)))


def fields(record: str, delimiter: str) -> list[str]:
    line = re.sub(r"[\r\n\0]+", " ", record)
    reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [field.strip() for field in next(reader)]


def _header(records: Sequence[str]) -> str:
    """The first that is as full as most. Exports often begin with a comment, a title or a date."""
    records = [record for record in records if not record.startswith("# ")]

    def usual_width(delimiter: str) -> tuple[int, int]:
        widths = Counter(_width(record, delimiter) for record in records)
        return next(((width, n) for width, n in widths.most_common() if width > 1), (0, 0))

    delimiter = max(_DELIMITERS, key=lambda d: usual_width(d)[1])
    width = usual_width(delimiter)[0]
    return next((record for record in records if _width(record, delimiter) >= width), "")


def _width(record: str, delimiter: str) -> int:
    """How many cells it fills. A header's first may be blank, over the names of the rows."""
    return 1 + sum(map(bool, fields(record, delimiter)[1:]))


def _long_records(text: str) -> Iterator[Span]:
    """Those that span lines, and so could be cut in two."""
    end = 0
    for field in re.finditer(_QUOTED_FIELD, text):
        if field.start() >= end and "\n" in field[0]:
            record = RECORD.match(text, text.rfind("\n", 0, field.start()) + 1)
            assert record is not None  # the line holds a quotation mark
            yield Span(record.start(), end := record.end())
