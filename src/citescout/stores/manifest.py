"""What the index knows about each file. It is committed together with the passages."""

import json
from dataclasses import dataclass, field
from typing import Self

from citescout.documents.folder.disk import Stamp


@dataclass
class Manifest:
    """Kept in columns, which load several times faster than a record for each file."""

    stamps: dict[str, Stamp] = field(default_factory=dict)
    """Of every file that has been dealt with, whether indexed or refused."""
    digests: dict[str, str] = field(default_factory=dict)
    """Of the indexed files."""
    passages: dict[str, int] = field(default_factory=dict)
    remarks: dict[str, str] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)
    """The reason, for each file that would be refused again for as long as it stays the same."""

    noted: dict[str, str] = field(default_factory=dict)
    """The version of the metadata, for each file that was indexed with some."""

    @classmethod
    def decode(cls, encoded: bytes) -> Self:
        paths, stamps, digests, passages, remarks, refused, noted = json.loads(encoded)
        return cls(
            dict(zip([*paths, *refused], stamps, strict=True)),
            dict(zip(paths, digests, strict=True)),
            dict(zip(paths, passages, strict=True)),
            remarks,
            refused,
            noted,
        )

    def encode(self) -> bytes:
        paths = list(self.digests)
        stamps = [self.stamps[path] for path in (*paths, *self.refused)]
        passages = [self.passages[path] for path in paths]
        columns = paths, stamps, list(self.digests.values()), passages, self.remarks, self.refused
        return json.dumps([*columns, self.noted], separators=(",", ":")).encode()

    def copy(self) -> Self:
        return type(self)(*(column.copy() for column in vars(self).values()))

    def forget(self, path: str) -> None:
        for column in vars(self).values():
            column.pop(path, None)
