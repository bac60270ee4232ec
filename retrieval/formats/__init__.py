"""Reads each kind of file into a `Document`."""

from collections.abc import Callable

from citescout.retrieval.errors import UnreadableError
from citescout.retrieval.formats.document import Document
from citescout.retrieval.formats.markdown import read_markdown

_READERS: dict[str, Callable[[str, str], Document]] = {
    "md": read_markdown,
    "markdown": read_markdown,
    "mdx": read_markdown,
    "txt": read_markdown,
}


def read_document(path: str, content: bytes) -> Document:
    """Read a file's bytes by its name, or raise `UnreadableError` with the reason."""
    reader = _READERS.get(path.rpartition(".")[2].lower())
    if reader is None:
        raise UnreadableError("not a supported kind of file")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise UnreadableError("not UTF-8 text") from error
    return reader(path, text.replace("\r\n", "\n"))
