"""Reads metadata that was made elsewhere."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from citescout.core.errors import UsageError
from citescout.core.json_records import json_records
from citescout.stores.metadata import Record
from citescout.text.decoding import read_text


def read_records(file: Path, paths: Sequence[str]) -> tuple[list[Record], list[str]]:
    """The records for files among `paths`, and a warning for each of the others.

    The file holds objects with `filename`, `keywords` and `description`: one to a line, in an
    array, or pretty-printed one after another.
    """
    by_name = defaultdict(list)
    for path in paths:
        by_name[path.rpartition("/")[2]].append(path)

    records, warnings = [], []
    for where, item in json_records(read_text(file, "Check the path"), file):
        filename, keywords, description = _fields(item, where)
        named = re.sub(r"^(\./)+", "", filename.replace("\\", "/"))
        namesakes = by_name[named.rpartition("/")[2]]
        fitting = [p for p in namesakes if f"/{p}".endswith(f"/{named}") or named.endswith(f"/{p}")]
        if named in namesakes or len(fitting) == 1:
            records.append(
                Record(named if named in namesakes else fitting[0], keywords, description)
            )
        elif fitting:
            warnings.append(
                f"{where}: {filename} could be {' or '.join(fitting[:3])}. Give its path."
            )
        else:
            warnings.append(f"{where}: {filename} is not one of the documents.")
    return records, warnings


def keywords_in(value: object) -> list[str]:
    """Keywords given as a list, or as text with commas."""
    parts = value if isinstance(value, list) else re.split(r"[,;\n]", str(value or ""))
    return list(dict.fromkeys(filter(None, map(_clean, parts))))


def _fields(item: Any, where: str) -> tuple[str, list[str], str]:
    fields = {key.strip().lower(): v for key, v in item.items()} if isinstance(item, dict) else {}
    if not isinstance(fields.get("filename"), str) or not {"keywords", "description"} & set(fields):
        raise UsageError(
            f"{where}: expected an object with filename, and keywords or description. "
            "Correct it; nothing was imported."
        )
    keywords, description = keywords_in(fields.get("keywords")), fields.get("description") or ""
    return fields["filename"].strip(), keywords, _clean(description)


def _clean(value: object) -> str:
    return " ".join(str(value).encode(errors="replace").decode().split())
