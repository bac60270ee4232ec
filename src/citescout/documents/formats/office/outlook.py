"""The properties of an Outlook message, which is a compound file with a stream for each."""

import struct
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import Any, Self

from olefile import OleFileIO

from citescout.documents.formats.office.code_pages import code_page
from citescout.text.decoding import decode_text

_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE, _HTML = 0x3FFD, 0x3FDE, 0x1013
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_PROPERTY = struct.Struct("<HH4xQ")
_INTEGER, _TIME = 0x0003, 0x0040


class Item:
    """A message, or one of its recipients or attachments. Properties go by their MAPI numbers."""

    def __init__(self, file: Any, path: list[str], header: int, encodings: list[str]) -> None:
        """`header` is how many bytes come before the properties of this kind of item."""
        self._file, self._path = file, path
        table = (self._stream("__properties_version1.0") or b"")[header:]
        whole = table[: len(table) - len(table) % _PROPERTY.size]
        self._values = {(tag, kind): value for kind, tag, value in _PROPERTY.iter_unpack(whole)}
        pages = (self.number(_MESSAGE_CODE_PAGE), self.number(_INTERNET_CODE_PAGE))
        self._encodings = [code_page(page) for page in pages if page] + encodings

    @classmethod
    def message(cls, content: bytes) -> Self:
        file = OleFileIO(BytesIO(content))
        if not file.exists("__properties_version1.0"):
            raise ValueError("another kind of compound file")
        return cls(file, [], 32, [])

    def number(self, tag: int) -> int:
        return int(self._values.get((tag, _INTEGER), 0) % 2**32)

    def time(self, tag: int) -> datetime | None:
        ticks = self._values.get((tag, _TIME))
        return (
            datetime(1601, 1, 1, tzinfo=UTC) + timedelta(seconds=ticks // 10**7) if ticks else None
        )

    def binary(self, tag: int) -> bytes | None:
        return self._stream(f"__substg1.0_{tag:04X}0102")

    def text(self, tag: int) -> str:
        if wide := self._stream(f"__substg1.0_{tag:04X}001F"):
            return wide.decode("utf-16-le", "replace").rstrip("\0")
        return decode_text(self._stream(f"__substg1.0_{tag:04X}001E") or b"", *self._encodings)

    def html(self) -> str:
        if content := self.binary(_HTML):
            page = self.number(_INTERNET_CODE_PAGE)
            return decode_text(content, *[code_page(page)] * bool(page))
        return self.text(_HTML)

    def recipients(self) -> Iterator[Self]:
        return self._children("__recip_version1.0_")

    def attachments(self) -> Iterator[Self]:
        return self._children("__attach_version1.0_")

    def attached_message(self) -> Self | None:
        path = [*self._path, _ATTACHED_MESSAGE]
        is_message = self._file.exists([*path, "__properties_version1.0"])
        return type(self)(self._file, path, 24, self._encodings) if is_message else None

    def _children(self, prefix: str) -> Iterator[Self]:
        for path in self._file.listdir(streams=False, storages=True):
            if path[:-1] == self._path and path[-1].startswith(prefix):
                yield type(self)(self._file, path, 8, self._encodings)

    def _stream(self, name: str) -> bytes | None:
        path = [*self._path, name]
        return bytes(self._file.openstream(path).read()) if self._file.exists(path) else None
