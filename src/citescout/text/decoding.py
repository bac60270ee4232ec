"""Turns bytes into text, however an editor saved them."""

import logging
import re
from pathlib import Path
from typing import NamedTuple

from citescout.core.errors import UnreadableError, UsageError

_SAMPLE = 65536
_CONTROL = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
_LINE_END = re.compile(r"(?<!\r)\r+\n")
_UNLIKELY = frozenset(
    """
    cp437 cp720 cp737 cp775 cp850 cp852 cp855 cp856 cp857 cp858 cp860 cp861 cp862 cp863 cp864 cp865
    cp869 cp1006 cp1125 hp-roman8 iso8859-3 iso8859-4 iso8859-10 iso8859-13 iso8859-14 iso8859-16
    koi8-t kz1048 macgreek maciceland maclatin2 macroman macturkish ptcp154
""".split()  # noqa: SIM905
)
"""Code pages that few still use. chardet picks one for a tenth of English Windows-1252 files."""

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # its one warning becomes our error


class Decoded(NamedTuple):
    text: str
    guess: str = ""
    """The encoding, unless it is Unicode."""


def read_text(file: Path, advice: str) -> str:
    """A file that the user named, with `\\n` for every line end. An error ends with the advice."""
    try:
        return decode_text(file.read_bytes()).replace("\r", "\n")
    except (OSError, UnreadableError) as error:
        raise UsageError(f"Can't read {file}: {error}. {advice}.") from error


def decode_text(content: bytes, *declared: str) -> str:
    """The text, without a byte order mark and with `\\n` for CRLF. A bare CR is left as it is.

    `declared` are encodings that its container names. Raises `UnreadableError` if it is not text.
    """
    return decode(content, *declared).text


def decode(content: bytes, *declared: str) -> Decoded:
    """As `decode_text`, and says whether the encoding had to be guessed."""
    from bs4 import UnicodeDammit  # slow to import, and many commands read no file

    read = UnicodeDammit(
        content, user_encodings=[*declared, "utf-8"], exclude_encodings=_UNLIKELY - {*declared}
    )
    encoding = read.original_encoding or "utf-8"
    # DOS ends a file with Ctrl-Z, and a crash can leave it padded with zeros.
    text = (read.unicode_markup or "").lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text or "\ufffd" in text or encoding != "utf-8":
        _refuse_noise(text)
    text = _LINE_END.sub("\n", text) if "\r" in text else text
    guess = "" if encoding.startswith("utf") else encoding.upper().replace("WINDOWS", "Windows")
    return Decoded(text, guess)


def _refuse_noise(text: str) -> None:
    sample = text[:_SAMPLE]
    allowed = 1 + len(sample) / 50  # a few are only strays, from a paste or an export
    if len(_CONTROL.findall(sample)) + text.count("\0", _SAMPLE) > allowed:
        raise UnreadableError("binary data, not text")
    if sample.count("\ufffd") > allowed:
        raise UnreadableError("text in an unknown encoding; save it as UTF-8")
