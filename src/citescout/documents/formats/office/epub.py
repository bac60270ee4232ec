"""EPUB books: the chapters in reading order, each read as the HTML that it is."""

import posixpath
import re

from citescout.core.errors import UnreadableError
from citescout.documents.formats.html import read_html
from citescout.documents.formats.html.elements import class_styles
from citescout.documents.formats.office.package import Package, beside
from citescout.documents.formats.writer import Writer
from citescout.documents.structure.document import Document
from citescout.text.decoding import decode_text

_HIDING = re.compile(r"(?:^|\})\s*(?:span)?\.([\w-]+)\s*\{[^{}]*display: *none")
_SPAN = re.compile(r'<span\b[^<>]*?class="([^"]*)"')


def read_epub(path: str, content: bytes) -> Document:
    package = Package(content, "EPUB")
    root = next(package.xml("META-INF/container.xml").iter("rootfile")).attrib["full-path"]
    book = package.xml(root)
    items = {item.get("id"): item.attrib for item in book.iter("item")}
    keys = package.optional("META-INF/encryption.xml")  # which may only hide the fonts
    locked = {beside("", found.get("URI", "")) for found in keys.iter("CipherReference")}
    writer = Writer(path, title=book.findtext("metadata/title", ""))
    writer.left_out["picture"] = sum("image/" in i.get("media-type", "") for i in items.values())
    sheets = (name for name in sorted(package.names) if name.endswith(".css"))
    css = "".join(package.read(name).decode(errors="replace") for name in sheets)
    rules = "".join(f".{name}{{{rule}}}" for name, rule in class_styles(css).items())
    hidden = set(_HIDING.findall(css))

    def hide(span: re.Match[str]) -> str:
        return span[0] + " hidden" * (not hidden.isdisjoint(span[1].split()))

    for entry in book.iter("itemref"):
        name = beside(root, items.get(entry.get("idref"), {}).get("href", ""))
        if name in locked:
            raise UnreadableError("an encrypted EPUB; get a copy without DRM")
        if name not in package.names:
            writer.left_out["missing chapter"] += 1
            continue
        markup = f"<style>{rules}</style>{decode_text(package.read(name))}"
        chapter = read_html(name, _SPAN.sub(hide, markup), keep_lines=False)
        writer.include(chapter, posixpath.basename(name))
        if chapter.remark:
            writer.remarks.append(f"{posixpath.basename(name)}: {chapter.remark}")
    return writer.document()
