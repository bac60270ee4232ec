"""Mail, as EML or Outlook's MSG: who wrote what to whom, and what was attached."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from email.message import MIMEPart
from mimetypes import guess_extension
from typing import Any

from citescout.core.errors import UnreadableError
from citescout.documents.formats import read_here
from citescout.documents.formats.html import read_html
from citescout.documents.formats.kinds import refusal
from citescout.documents.formats.office.package import COMPOUND_FILE
from citescout.documents.formats.office.rtf import read_rtf
from citescout.documents.formats.writer import EXTRACTED_TEXT, Writer
from citescout.documents.structure.document import Document, tidy
from citescout.text.decoding import decode_text

_SHOWN = ("Subject", "From", "To", "Cc", "Bcc", "Date")
_ENCRYPTED = "an encrypted message; save it decrypted from your mail program"
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950"}
_SUPERSETS |= {"shift_jis": "cp932", "euc-kr": "cp949", "ks_c_5601-1987": "cp949"}
_SUPERSETS |= {"iso-8859-9": "cp1254", "windows-874": "cp874", "iso-8859-8-i": "iso-8859-8"}
"""What mailers mean by these labels. Read as Latin-1, a price would lose its `€`."""
_COMPRESSED_RTF, _RECIPIENT_TYPE = 0x1009, 0x0C15  # properties of an MSG file


@dataclass
class _Mail:
    headers: dict[str, str]
    bodies: list[Document] = field(default_factory=list)
    attachments: list[tuple[str, bytes | None]] = field(default_factory=list)
    is_cut: bool = False


def read_mail(path: str, content: bytes) -> Document:
    mail = _from_outlook(content) if content.startswith(COMPOUND_FILE) else _from_mime(content)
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


def _attach(writer: Writer, name: str, content: bytes | None) -> None:
    try:
        if content is None:
            raise UnreadableError("an Outlook item or a link; save it as a file")
        if reason := refusal(name):
            raise UnreadableError(reason)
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
    with suppress(LookupError, UnicodeError):  # the marks of what is unreadable then stay
        text = raw.encode("ascii", "surrogateescape").decode(_SUPERSETS.get(charset, charset))
    return text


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
    charset = part.get_content_charset("utf-8")
    try:
        text = _bytes(part).decode(_SUPERSETS.get(charset, charset))
    except (LookupError, UnicodeError):  # mailers mislabel; the bytes then decide
        text = decode_text(_bytes(part))
    if "-----BEGIN PGP MESSAGE-----" in text[:100]:
        raise UnreadableError(_ENCRYPTED)
    if str(part.get_param("delsp")).lower() == "yes":  # lines were broken inside words
        return re.sub(r" \r?\n", "", text)
    return text


def _body(text: str, *, is_html: bool) -> Document:
    text = re.sub(r"\r\n?", "\n", text)
    return read_html("", text, keep_lines=False) if is_html else Document("", text.strip("\0\n "))


def _from_outlook(content: bytes) -> _Mail:
    from compressed_rtf import decompress
    from oxmsg import Message

    message = Message.load(content)
    if message.message_class.strip().lower() in ("ipm.note.smime", "ipm.note.secure"):
        raise UnreadableError(_ENCRYPTED)

    def recipients(kind: int) -> str:
        return ", ".join(
            f"{person.name} <{person.email_address}>"
            for person in message.recipients
            if (person.properties.int_prop_value(_RECIPIENT_TYPE) or 1) == kind
        )

    sent = f"{message.sent_date:%a, %d %b %Y %H:%M} UTC" if message.sent_date else ""
    values = message.subject, message.sender or "", *map(recipients, (1, 2, 3)), sent
    mail = _Mail(dict(zip(_SHOWN, values, strict=True)))
    if text := message.html_body or message.body:
        mail.bodies.append(_body(text, is_html=bool(message.html_body)))
    elif packed := message.properties.binary_prop_value(_COMPRESSED_RTF):
        mail.bodies.append(read_rtf("", decompress(packed)))
    for attached in message.attachments:
        stored = attached.file_bytes if attached.attached_by_value else None
        mail.attachments.append((attached.file_name or "unnamed", stored))
    return mail
