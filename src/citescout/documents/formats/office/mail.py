"""Mail, as EML or Outlook's MSG: who wrote what to whom, and what was attached."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.parser import HeaderParser
from mimetypes import guess_extension
from typing import Any

from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_here
from citescout.documents.formats.html import read_html
from citescout.documents.formats.kinds import refusal
from citescout.documents.formats.office.code_pages import labelled
from citescout.documents.formats.office.outlook import Item
from citescout.documents.formats.office.package import COMPOUND_FILE
from citescout.documents.formats.office.rtf import html_within, read_rtf
from citescout.documents.formats.writer import EXTRACTED_TEXT, Writer
from citescout.documents.structure.document import Document, tidy
from citescout.text.decoding import decode_text

_SHOWN = ("Subject", "From", "To", "Cc", "Bcc", "Date")
_ENCRYPTED = "an encrypted message; save it decrypted from your mail program"
# The properties of an Outlook message.
_CLASS, _SUBJECT, _SENT, _HEADERS, _BODY, _RTF = 0x1A, 0x37, 0x39, 0x7D, 0x1000, 0x1009
_SENDER, _AUTHOR = (0x0C1A, 0x5D01, 0x0C1F), (0x0042, 0x5D02, 0x0065)
_RECIPIENT = 0x3001, 0x39FE, 0x3003
"""A name, an Internet address, and an address that may be one."""
_RECIPIENT_TYPE, _DATA, _FILE_NAMES = 0x0C15, 0x3701, (0x3707, 0x3704, 0x3001)


@dataclass
class _Mail:
    headers: dict[str, str]
    bodies: list[Document] = field(default_factory=list)
    attachments: list[tuple[str, bytes | Item | None]] = field(default_factory=list)
    is_cut: bool = False


def read_mail(path: str, content: bytes) -> Document:
    is_outlook = content.startswith(COMPOUND_FILE)
    return _written(
        path, _from_outlook(Item.message(content)) if is_outlook else _from_mime(content)
    )


def _written(path: str, mail: _Mail) -> Document:
    writer = Writer(path, title=mail.headers["Subject"])
    for name, text in mail.headers.items():
        if text:
            writer.item("", f"{name}: {' '.join(text.split())}")
    for body in mail.bodies:
        writer.include(body, EXTRACTED_TEXT)
        writer.remarks.append(body.remark)
    if mail.is_cut:
        writer.remarks.append("the message breaks off before its end")
    for name, attached in mail.attachments:
        _attach(writer, tidy(name), attached)
    return writer.document()


def _attach(writer: Writer, name: str, content: bytes | Item | None) -> None:
    try:
        if content is None:
            raise UnreadableError("an embedded object or a link; save it as a file")
        if isinstance(content, Item):
            document = _written(name, _from_outlook(content))
        elif reason := refusal(name):
            raise UnreadableError(reason)
        else:
            document = read_here(name, content)
    except UnreadableError as error:
        writer.remarks.append(f"attachment {name} is not read ({error})")
        return
    writer.include(document, f"attachment {name}")
    if document.remark:
        writer.remarks.append(f"attachment {name}: {document.remark}")


def _from_mime(content: bytes) -> _Mail:
    if content.startswith((b"\xff\xfe", b"\xfe\xff")):  # saved again by an editor
        content = decode_text(content).encode()
    message = message_from_bytes(
        content.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=policy.default
    )
    if not message.keys():
        raise UnreadableError("a damaged message, or not one (it has no headers)")
    mail = _Mail({name: _header(message, name) for name in _SHOWN})
    for part in _parts(message):
        kind, name = part.get_content_type(), part.get_filename()
        if kind == "message/rfc822":
            mail.attachments.append(
                (f"{name or 'message'}".removesuffix(".eml") + ".eml", bytes(part.get_content()))
            )
        elif kind in ("text/plain", "text/html") and not part.is_attachment():
            mail.bodies.append(_body(_text(part), is_html=kind == "text/html"))
        elif not kind.endswith("-signature"):
            name = name or f"unnamed{guess_extension(kind) or ''}"
            mail.attachments.append((name, _bytes(part)))
    flaws = {type(flaw).__name__ for part in message.walk() for flaw in part.defects}
    mail.is_cut = any(flaw.startswith(("CloseBoundary", "InvalidBase64Length")) for flaw in flaws)
    return mail


def _header(message: MIMEPart, name: str) -> str:
    """Some mailers write it unencoded, in the character set of the body."""
    text = str(message.get(name, ""))
    if "\ufffd" not in text:
        return text
    raw = next(value for key, value in message.raw_items() if key.lower() == name.lower())
    charset = next(filter(None, message.get_charsets()), "iso-8859-1")
    return decode_text(raw.encode("ascii", "surrogateescape"), labelled(charset))


def _parts(part: Any) -> Iterator[MIMEPart]:
    """Of alternatives, the HTML, since the plain one has lost its tables and its marks."""
    kind = part.get_content_type()
    if kind == "multipart/encrypted" or kind.endswith("pkcs7-mime"):
        raise UnreadableError(_ENCRYPTED)
    if part.get_content_maintype() != "multipart":
        yield part
        return
    children = list(part.iter_parts())
    if kind == "multipart/alternative":
        # An invitation's time and place may stand only in its calendar.
        calendars = [child for child in children[1:] if child.get_content_subtype() == "calendar"]
        children = [child for child in children if child.get_body(("html",))][-1:] or children[:1]
        children += calendars
    for child in children:
        yield from _parts(child)


def _bytes(part: MIMEPart) -> bytes:
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


def _text(part: MIMEPart) -> str:
    text = decode_text(_bytes(part), labelled(part.get_content_charset("utf-8")))
    if "-----BEGIN PGP MESSAGE-----" in text[:100]:
        raise UnreadableError(_ENCRYPTED)
    if str(part.get_param("delsp")).lower() == "yes":  # lines were broken inside words
        return re.sub(r" \r?\n", "", text)
    return text


def _body(text: str, *, is_html: bool) -> Document:
    text = re.sub(r"\r\n?", "\n", text)
    return read_html("", text, keep_lines=False) if is_html else Document("", text.strip("\0\n "))


def _from_outlook(message: Item) -> _Mail:
    kind = message.text(_CLASS).strip().lower()
    if kind in ("ipm.note.smime", "ipm.note.secure"):
        raise UnreadableError(_ENCRYPTED)
    people = [(each.number(_RECIPIENT_TYPE) % 4 or 1, each) for each in message.recipients()]
    to = (", ".join(_person(p, _RECIPIENT) for kind, p in people if kind == n) for n in (1, 2, 3))
    headers = HeaderParser(policy=policy.default).parsestr(message.text(_HEADERS))
    sender = str(headers.get("From", "")) or _person(message, _SENDER) or _person(message, _AUTHOR)
    sent = f"{time:%a, %d %b %Y %H:%M} UTC" if (time := message.time(_SENT)) else ""
    mail = _Mail(dict(zip(_SHOWN, (message.text(_SUBJECT), sender, *to, sent), strict=True)))
    for attached in message.attachments():
        name = next(filter(None, map(attached.text, _FILE_NAMES)), "unnamed")
        content = attached.binary(_DATA)
        if content and kind.endswith("multipartsigned"):  # the whole message, as it was signed
            return replace(_from_mime(content), headers=mail.headers)
        mail.attachments.append((name, attached.attached_message() or content))
    mail.bodies.append(_outlook_body(message))
    return mail


def _outlook_body(message: Item) -> Document:
    """The plain text has lost its tables and its marks, so it comes last."""
    from compressed_rtf import decompress

    if html := message.html():
        return _body(html, is_html=True)
    rtf = decompress(packed) if (packed := message.binary(_RTF)) else b""
    if html := html_within(rtf):
        return _body(html, is_html=True)
    text = message.text(_BODY)
    is_plain = not rtf or (text and b"\\fromtext" in rtf[:200])
    return _body(text, is_html=False) if is_plain else read_rtf("", rtf)


def _person(item: Item, tags: tuple[int, ...]) -> str:
    name, *addresses = map(item.text, tags)
    address = next((each for each in addresses if "@" in each), "")
    return f"{name} <{address}>" if address and name not in ("", address) else name or address
