"""Reads records from JSON Lines and from spreadsheets' CSV, keeping each one's line number."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from citescout.core.errors import UsageError
from citescout.core.json_records import json_records
from citescout.text.decoding import read_text

HEADER_WITHIN = 30
"""How many rows of titles and notes may stand above the header."""

_ADVICE = "Save it as CSV or JSON Lines"
_SYNONYMS = {
    **dict.fromkeys(("questions", "query"), "question"),
    **dict.fromkeys(("file", "files", "path", "paths", "gold_files"), "gold"),
    **dict.fromkeys(("expected_answer", "reference_answer"), "answer"),
    "aliases": "answer_aliases",
}


class Row(NamedTuple):
    origin: str
    fields: dict[str, Any]


def read_rows(file: Path) -> Iterator[Row]:
    """A file of questions. Names are as `field_name` gives them."""
    is_json = file.suffix.lower() in (".jsonl", ".ndjson", ".json")
    for origin, fields in json_rows(file) if is_json else _csv_rows(file):
        yield Row(origin, {field_name(name): value for name, value in fields.items()})


def line_rows(file: Path) -> Iterator[Row]:
    """A file with a question on each line, and nothing else."""
    for number, line in enumerate(read_text(file, _ADVICE).splitlines(), 1):
        if line.strip():
            yield Row(f"{file}, line {number}", {"question": line})


def field_name(label: str) -> str:
    name = "_".join(re.findall(r"[^\W_]+", label.lower()))
    return _SYNONYMS.get(name, name)


def json_rows(file: Path) -> Iterator[Row]:
    for where, item in json_records(read_text(file, _ADVICE), file):
        if not isinstance(item, dict):
            raise UsageError(f'{where}: expected an object, such as {{"question": "…"}}.')
        yield Row(where, item)


def _csv_rows(file: Path) -> Iterator[Row]:
    text = read_text(file, _ADVICE)
    delimiter, header_line, names = _find_header(file, text)
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        raise UsageError(f"{file}, line {header_line}: two columns give {repeated[0]}. Keep one.")
    for line, cells in _records(text, delimiter):
        origin = f"{file}, line {line}"
        if line <= header_line or not any(cells) or list(map(field_name, cells)) == names:
            continue
        if any(cells[len(names) :]):
            raise UsageError(
                f"{origin}: there are more cells than columns. "
                f"Put double quotes around text that holds {delimiter!r}."
            )
        if any(cell.endswith(_UNCLOSED) for cell in cells):
            raise UsageError(f"{origin}: a double quote opens here and never closes. Close it.")
        yield Row(origin, dict(zip(names, cells, strict=False)))


def _find_header(file: Path, text: str) -> tuple[str, int, list[str]]:
    """The widest row that names a question column: a title may say "Questions" too."""
    found = [
        (delimiter, line, names)
        for delimiter in ",;\t|"
        for line, cells in islice(_records(text, delimiter), HEADER_WITHIN)
        if "question" in (names := [field_name(cell) for cell in cells])
    ]
    if not found:
        raise UsageError(f"{file} has no column called question. Add a header row that names it.")
    return max(found, key=lambda header: sum(map(bool, header[2])))


_UNCLOSED = "\uffff"


def _records(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line and cells. A cell whose quote never closes ends in `_UNCLOSED`."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text) + 2))
    source = io.StringIO(f"{text}\n{_UNCLOSED}")
    reader, line = csv.reader(source, delimiter=delimiter, skipinitialspace=True), 1
    for cells in reader:
        if cells != [_UNCLOSED]:
            yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1
