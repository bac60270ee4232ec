"""What an ActiveX control in a Word form shows. LibreOffice saves its check boxes as these."""

import re
import struct
from io import BytesIO

from citescout.documents.formats.office.package import COMPOUND_FILE, Package
from citescout.documents.formats.signs import box

_CLASS = re.compile(r"\{8BD21D([1-5])0-", re.IGNORECASE)
_BOXES = ("4", "5")  # a check box and an option button; the others hold text
_SIZES = (4, 4, 4, 4, 1, 1, 1, 1, 0, 2, 4, 2, 2, 2, 2, 2, 1, 1, 1, 0, 1, 1, 4, 4, 4, 4, 4, 2, 2, 2)
_SIZES_BY_BIT = dict(enumerate(_SIZES)) | {32: 4}
"""Of each property that the mask of a MorphDataControl may name (MS-OFORMS, 2.2.5)."""
_EXTENT, _VALUE, _CAPTION = 8, 22, 23


def control_text(package: Package, name: str) -> str | None:
    """`None` for any other kind of control."""
    kind = _CLASS.match(package.xml(name).get("classid", ""))
    stored = [part for _, part in package.related(name).values()]
    if kind is None or not stored:
        return None
    value, caption = _strings(_contents(package.read(stored[0])))
    return f"{box(value == '1')} {caption}" if kind[1] in _BOXES else value


def _contents(stored: bytes) -> bytes:
    from olefile import OleFileIO  # few documents need it

    if stored.startswith(COMPOUND_FILE):
        return bytes(OleFileIO(BytesIO(stored)).openstream("contents").read())
    return stored[16:]  # after its class


def _strings(control: bytes) -> list[str]:
    (mask,), offset, fields = struct.unpack_from("<Q", control, 4), 12, {}
    for bit, size in _SIZES_BY_BIT.items():
        if size and mask >> bit & 1:
            offset += -offset % size
            fields[bit] = int.from_bytes(control[offset : offset + size], "little")
            offset += size
    offset += 8 * (mask >> _EXTENT & 1)
    strings = []
    for bit in (_VALUE, _CAPTION):
        is_narrow, size = divmod(fields.get(bit, 0), 1 << 31)
        offset += -offset % 4
        encoding = "latin-1" if is_narrow else "utf-16-le"
        strings.append(control[offset : offset + size].decode(encoding, "replace"))
        offset += size
    return strings
