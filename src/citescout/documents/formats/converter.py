"""The program that takes the text out of one PDF or DOCX; `isolation.convert` runs it.

Usage: converter.py KIND SECONDS MEMORY, with the file on standard input. It prints one JSON
object, with `result` or `refusal`. It imports nothing of citescout, so that it starts quickly.
"""

import io
import json
import sys
from typing import Any


class RefusalError(Exception):
    """The file is at fault; the message says how."""


def convert_pdf(content: bytes) -> dict[str, Any]:
    import pypdfium2 as pdfium

    try:
        pdf = pdfium.PdfDocument(content)
        pages = []
        for page in pdf:
            pages.append(page.get_textpage().get_text_range())
            page.close()
        bookmarks = [
            (number, bookmark.level, bookmark.get_title())
            for bookmark in pdf.get_toc()
            if (target := bookmark.get_dest()) and (number := target.get_index()) is not None
        ]
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise RefusalError("an encrypted PDF; save a copy without the password") from error
        raise RefusalError("a damaged PDF, or not a PDF") from error
    return {"pages": pages, "bookmarks": bookmarks}


def convert_docx(content: bytes) -> str:
    import mammoth

    try:
        converted = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map="p[style-name='Title'] => h1.title:fresh\n"
            "p[style-name='Source Code'] => pre:fresh\n"
            "p[style-name='Preformatted Text'] => pre:separator('\\n')",
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
        )
    except RecursionError as error:
        raise RefusalError("a Word document that is nested too deeply") from error
    except MemoryError:
        raise
    except Exception as error:  # Mammoth has no error of its own for a malformed file
        raise RefusalError(f"a damaged Word document ({type(error).__name__})") from error
    return str(converted.value)


def _confine(seconds: int, memory: int) -> None:
    """The parent keeps the time too, but it may be killed. Only Linux enforces a memory limit."""
    if sys.platform == "linux":
        import resource

        for kind, limit in (resource.RLIMIT_CPU, seconds + 1), (resource.RLIMIT_AS, memory):
            if resource.getrlimit(kind)[0] == resource.RLIM_INFINITY:
                resource.setrlimit(kind, (limit, limit))


def main(kind: str, seconds: str, memory: str) -> None:
    _confine(int(seconds), int(memory))
    convert = {"pdf": convert_pdf, "docx": convert_docx}[kind]
    try:
        reply = {"result": convert(sys.stdin.buffer.read())}
    except RefusalError as error:
        reply = {"refusal": str(error)}
    except MemoryError:
        reply = {"refusal": "needs too much memory to read; split it up"}
    json.dump(reply, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
