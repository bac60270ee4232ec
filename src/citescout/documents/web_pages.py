"""Where text from the web is kept, and how it says which URL it came from."""

import json
import os
import re
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from citescout.config.dirs import data_dir
from citescout.core.errors import UnreadableError
from citescout.documents.folder.held import patiently
from citescout.documents.formats import read_document
from citescout.documents.structure.document import Document

_SOURCE = re.compile(r'---\r?\nsource_url: "(https?://[!#-\[\]-~]+)"\r?\n')


def is_url(path: str) -> bool:
    return path.startswith(("http://", "https://"))


def with_source(markdown: str, url: str) -> str:
    """A page with its URL in the front matter, so that it survives being moved or committed."""
    line = f"---\nsource_url: {json.dumps(url)}\n"
    has_front_matter = re.match(r"---\n[\w-]+:", markdown) and "\n---\n" in markdown
    return line + markdown[4:] if has_front_matter else f"{line}---\n\n{markdown}"


def source_of(document: Document) -> str:
    """The URL that a document came from, or nothing."""
    if is_url(document.path):
        return document.path
    return found[1] if (found := _SOURCE.match(document.text)) else ""


def write_whole(file: Path, content: bytes) -> None:
    """Whatever stops the write, the file is the old one or the new one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content)
        patiently(lambda: draft.replace(file))
    finally:
        draft.unlink(missing_ok=True)


class KeptPages:
    """The latest copy of each page fetched for questions about one set of documents."""

    def __init__(self, owner: str) -> None:
        self._owner = owner

    def keep(self, url: str, markdown: str) -> None:
        write_whole(self._file(url), markdown.encode(errors="replace"))

    def document(self, url: str) -> Document:
        try:
            page = read_document("page.md", self._file(url).read_bytes())
        except OSError as error:
            raise UnreadableError("that page hasn't been fetched") from error
        return replace(page, path=url)

    def _file(self, url: str) -> Path:
        name = sha256(f"{self._owner}\0{url}".encode(errors="replace")).hexdigest()[:32]
        return data_dir() / "pages" / "1" / f"{name}.md"  # 1 is the version of this layout
