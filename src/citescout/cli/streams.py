"""Pipes and files carry UTF-8, where Windows would use a code page that lacks most letters."""

import codecs
import io
import sys

_OR_CODE_PAGE = "citescout.code_page"


def set_encodings() -> None:
    """A terminal keeps its own encoding, and shows `?` for what that lacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    stream = sys.stdin
    if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
        _read_as_utf8(stream)


def _read_as_utf8(stream: io.TextIOWrapper) -> None:
    """Without PowerShell's byte order mark. What isn't UTF-8 is read in the stream's code page."""
    code_page = stream.encoding

    def in_code_page(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        return error.object[error.start : error.end].decode(code_page, "replace"), error.end

    if stream.errors != _OR_CODE_PAGE:  # once it has been read from, it can't be set again
        codecs.register_error(_OR_CODE_PAGE, in_code_page)
        stream.reconfigure(encoding="utf-8-sig", errors=_OR_CODE_PAGE)
