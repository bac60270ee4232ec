"""The ZIP file of XML parts that DOCX, XLSX, PPTX, OpenDocument and EPUB all are."""

import posixpath
from io import BytesIO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from citescout.core import limits
from citescout.core.errors import UnreadableError
from citescout.documents.formats import too_much_unpacked

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How the old Office formats begin, and the new ones once they have a password."""


def encrypted(noun: str) -> UnreadableError:
    return UnreadableError(f"an encrypted {noun}; save a copy without the password")


class Package:
    def __init__(self, content: bytes, noun: str) -> None:
        if content.startswith(COMPOUND_FILE):
            raise UnreadableError(
                f"an encrypted or old {noun}; save it in today's format, without a password"
            )
        self._archive = ZipFile(BytesIO(content))
        members = self._archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise encrypted(noun)
        # The sizes can be trusted, because `zipfile` never unpacks more than a member declares.
        if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
            raise too_much_unpacked()
        self.names = {member.filename for member in members}

    def read(self, name: str) -> bytes:
        return self._archive.read(name)

    def xml(self, name: str) -> Element:
        return parsed(self.read(name))

    def optional(self, name: str) -> Element:
        return self.xml(name) if name in self.names else Element("")

    def related(self, name: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that an Office part refers to, by its id."""
        folder, base = posixpath.split(name)
        links = self.optional(posixpath.join(folder, "_rels", f"{base}.rels"))
        return {
            link.get("Id", ""): (posixpath.basename(link.get("Type", "")), target)
            for link in links
            if (target := beside(name, link.get("Target", ""))) in self.names
        }


def beside(name: str, link: str) -> str:
    """The part that a link in the part `name` leads to."""
    return posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(link))).lstrip("/")


def parsed(xml: bytes) -> Element:
    """Without namespaces, which differ between editions of one format and tell us nothing.

    Expat loads no external entity, and limits how far the others may expand.
    """
    root = fromstring(xml)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if attributes := element.attrib:
            element.attrib = {key.rpartition("}")[2]: value for key, value in attributes.items()}
    return root


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.removeprefix("-").isdecimal() else default
