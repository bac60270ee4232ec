"""Links a citation to where its text is published, and to where it stands on a page."""

import re
import unicodedata
from dataclasses import replace
from urllib.parse import quote

from citescout.core.citation import Citation
from citescout.documents.excerpts import Excerpt
from citescout.documents.readable import plain
from citescout.documents.reader import Reader
from citescout.documents.web_pages import is_url

_OWN_ID = re.compile(r"\{:? ?#([\w:.-]+) ?\}|<a (?:name|id)=\"([^\"]+)\"")


def linked(citation: Citation, reader: Reader, template: str | None) -> Citation:
    """A page from the web keeps its own URL. Any other file gets one from the template."""
    if citation.origin:
        return replace(citation, url=citation.path if is_url(citation.path) else "")
    excerpt = reader.excerpt(citation.passage)
    citation = replace(citation, boxes=excerpt.boxes)
    if (url := reader.url_of(citation.path)) or not template:
        return replace(citation, url=url)
    path = quote(citation.path)
    stem = re.sub(r"(?<=[^/])\.[^./]+$", "", path)
    url = template.format(path=path, stem=stem, anchor=quote(_anchor(excerpt)))
    return replace(citation, url=url.removesuffix("#"))


def _anchor(excerpt: Excerpt) -> str:
    """The heading's own id if it has one, or else the one that site generators make."""
    if not (heading := next((block.label("heading") for block in excerpt.blocks), None)):
        return ""
    if heading.span and (own := _OWN_ID.search(excerpt.page.document.text, *heading.span)):
        return own[1] or own[2]
    words = re.sub(r"[^\w\s-]", "", unicodedata.normalize("NFC", plain(heading.text)).lower())
    return re.sub(r"\s+", "-", words.strip())
