"""What stored sets and runs have in common: a version, and names made from their content."""

import json
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any

from citescout.core.errors import UsageError
from citescout.text.decoding import read_text


def read_versioned(file: Path, version: int) -> dict[str, Any]:
    """The JSON object in the file, unless it is of a format later than `version`."""
    text = read_text(file, "Correct or remove it")
    try:
        fields = json.loads(text)
    except ValueError as error:
        raise UsageError(f"{file} is not valid JSON ({error}). Correct or remove it.") from error
    if not isinstance(fields, dict) or not isinstance(fields.get("version"), int):
        raise UsageError(f'{file} has no version. Add "version": {version} to it.')
    if fields["version"] > version:
        raise UsageError(
            f"{file} has format version {fields['version']}, and this citescout reads up to "
            f"{version}. Upgrade citescout."
        )
    return fields


def write_versioned(file: Path, version: int, fields: Mapping[str, Any]) -> None:
    file.write_text(json.dumps({"version": version, **fields}, indent=2) + "\n", encoding="utf-8")


def fingerprint(value: object) -> str:
    """A short name that changes whenever any part of a JSON-like value does."""
    return sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]
