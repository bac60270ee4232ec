"""Turns bytes into text, however an editor saved them."""

import codecs
import re
from typing import NamedTuple

from citescout.retrieval.errors import UnreadableError

# UTF-32 comes first, since its little-endian mark begins with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_SAMPLE = 65536
_DECLARATION = re.compile(rb"""(?:<meta\b[^>]*charset|coding)[ ]*[=:][ ]*["']?([\w-]+)""", re.I)
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_LINE_END = re.compile(r"(?<!\r)\r+\n")
_STRAY_BYTE = re.compile(r"[\udc80-\udcff]")
_WINDOWS_1252 = {0xDC00 + b: bytes([b]).decode("cp1252", "replace") for b in range(0x80, 0x100)}
_KANA = r"[ぁ-ヿ]"
# What other encodings look like when read as Windows-1252: runs of accents, symbols inside words.
_NOT_WESTERN = r"[¡-ÿ]{4}|[a-z][£¥¦¨¯³¹¼¾¿±¶][a-z]|[ƒˆ‰�]"
# The detector knows a hundred code pages, and on short texts picks ones that nobody uses.
_LIKELY = "cp932 euc_jp gb18030 big5 cp949 cp1250 cp1251 cp1252 cp1253 cp1255 cp1256 koi8_r cp874"


class Decoded(NamedTuple):
    text: str
    guess: str = ""
    """The encoding, if nothing but the look of the text spoke for it."""


def decode_text(content: bytes) -> str:
    """The text, without a byte order mark and with `\\n` for CRLF. A bare CR is left as it is.

    Raises `UnreadableError` if the bytes are not text.
    """
    return decode(content).text


def decode(content: bytes) -> Decoded:
    """As `decode_text`, and says whether the encoding had to be guessed."""
    text, guess = _decode(content)
    # DOS ends a file with Ctrl-Z, and a crash can leave it padded with zeros.
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:  # a few are only strays, from a paste or an export
        _refuse_noise(text, text.count("\0", _SAMPLE))
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    return Decoded(text, guess)


def _decode(content: bytes) -> Decoded:
    if encoding := _wide_encoding(content):
        text = content.decode(encoding, "replace")
        _refuse_noise(text)
        return Decoded(text)
    try:
        return Decoded(content.decode())
    except UnicodeDecodeError:
        _refuse_noise(content[:_SAMPLE].rstrip(b"\0").decode("latin-1"))
        return _decode_legacy(content)


def _wide_encoding(content: bytes) -> str | None:
    if content.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
        return next(name for mark, name in _MARKS.items() if content.startswith(mark))
    if b"\0" not in content:
        return None
    # Without a mark, UTF-16 shows in the zero half of every ASCII character.
    sample = content[:_SAMPLE].rstrip(b"\0")
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(1, len(sample) / 8, min(even, odd) * 8):
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _refuse_noise(text: str, later_zeros: int = 0) -> None:
    sample = text[:_SAMPLE].rstrip("\0")
    if len(_CONTROL.findall(sample)) + sample.count("\ufffd") + later_zeros > 1 + len(sample) / 50:
        raise UnreadableError("binary data, not text")


def _decode_legacy(content: bytes) -> Decoded:
    # Valid multi-byte UTF-8 seldom arises by chance. Where it outweighs the stray bytes, this is
    # UTF-8 that was cut short, or into which somebody pasted Windows text.
    mixed = content.decode(errors="surrogateescape")
    strays = len(_STRAY_BYTE.findall(mixed))
    if len(content) - len(mixed) >= strays:
        return Decoded(mixed.translate(_WINDOWS_1252), "UTF-8 mixed with Windows-1252")
    if text := _as_declared(content):
        return Decoded(text)
    japanese = content.decode("cp932", "replace")
    if len(re.findall(_KANA, japanese)) > 1 + 10 * japanese.count("\ufffd"):
        return Decoded(japanese, "Shift-JIS")
    western = mixed.translate(_WINDOWS_1252)
    oddities = len(re.findall(_NOT_WESTERN, western))
    if oddities * 50 >= strays and (detected := _detect(content)):
        return detected
    if oddities > max(5, strays / 10):
        raise UnreadableError("text in an unknown encoding; save it as UTF-8")
    return Decoded(western, "Windows-1252")


def _as_declared(content: bytes) -> str | None:
    """The text by its `<meta charset>`, XML or `coding:` line, if it has one that is true."""
    declaration = _DECLARATION.search(content, 0, 1024)
    if declaration is None:
        return None
    try:
        name = codecs.lookup(declaration[1].decode()).name
        if name.startswith(("utf", "unicode", "raw", "puny", "idna")):
            return None
        # As in browsers, these names stand for Microsoft's supersets.
        supersets = {"iso8859-1": "cp1252", "shift_jis": "cp932", "gb2312": "gb18030"}
        return content.decode(supersets.get(name, name))
    except (LookupError, UnicodeError):
        return None


def _detect(content: bytes) -> Decoded | None:
    from charset_normalizer import from_bytes

    best = from_bytes(content, cp_isolation=_LIKELY.split(), preemptive_behaviour=False).best()
    return None if best is None else Decoded(str(best), best.encoding)
