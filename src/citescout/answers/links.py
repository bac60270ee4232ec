"""Links a citation to where its text is published, and to where it stands on a page."""

import re
import unicodedata
from dataclasses import replace
from urllib.parse import quote

from citescout.core.citation import Citation, Snapshot
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.documents.reader import Reader
from citescout.documents.snapshots import snapshot_of

_OWN_ID = re.compile(r"\{:? ?#([\w:.-]+) ?\}|<a (?:name|id)=\"([^\"]+)\"")


def linked(citation: Citation, reader: Reader, template: str | None) -> Citation:
    if citation.origin:
        return citation
    url = with_url(citation.passage, reader, template).url
    boxes = reader.excerpt(citation.passage).boxes
    return replace(citation, url=url, boxes=boxes, snapshot=_snapshot(citation.passage, reader))


def _snapshot(quote: Passage, reader: Reader) -> Snapshot | None:
    try:
        return snapshot_of(reader.document(quote.path), quote)
    except UsageError:  # gone since it was checked, which a viewer will find too
        return None


def with_url(passage: Passage, reader: Reader, template: str | None) -> Passage:
    """A page from the web keeps its own URL. Any other file gets one from the template."""
    if passage.origin:
        return passage
    if (url := reader.url_of(passage.path)) or not template:
        return replace(passage, url=url)
    path = quote(passage.path)
    stem = re.sub(r"(?<=[^/])\.[^./]+$", "", path)
    if _is_index_page(passage.path, reader) and "{stem}." not in template:
        stem, template = path[: path.rfind("/") + 1], template.replace("{stem}/", "{stem}")
    url = template.format(path=path, stem=stem, anchor=quote(_anchor(reader.excerpt(passage))))
    return replace(passage, url=url.removesuffix("#"))


def _is_index_page(path: str, reader: Reader) -> bool:
    """Whether site generators publish it at its folder's own address."""
    folder, slash, name = path.rpartition("/")
    if re.fullmatch(r"readme\.mdx?", name, re.IGNORECASE):
        return not reader.has(f"{folder}{slash}index.md")
    return bool(re.fullmatch(r"_?index\.\w+", name))


def _anchor(excerpt: Excerpt) -> str:
    """The heading's own id if it has one, or else the one that site generators make."""
    if not (heading := next((block.label("heading") for block in excerpt.blocks), None)):
        return ""
    if heading.span and (own := _OWN_ID.search(excerpt.page.document.text, *heading.span)):
        return own[1] or own[2]
    words = re.sub(r"[^\w\s-]", "", unicodedata.normalize("NFC", plain(heading.text)).lower())
    return re.sub(r"\s+", "-", words.strip())
