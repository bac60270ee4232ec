"""Jupyter notebooks: each cell's source, and the text that it printed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from citescout.core.errors import UnreadableError
from citescout.documents.formats.html import read_html
from citescout.documents.formats.markdown import read_markdown
from citescout.documents.formats.remarks import remark_on
from citescout.documents.structure.document import Document, Section

_OUTPUT_CHARACTERS = 5000
"""Kept of each output. Beyond that it is a training log or a dump."""
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*[A-Za-z]|(?<=;base64,)[\w+/=]{100,}|[\0\ud800-\udfff]")
_PLACEHOLDER = re.compile(r"<(?:Figure size|IPython\.|matplotlib\.|PIL\.)[^\n]*>")


def read_notebook(path: str, text: str) -> Document:
    left_out = Counter[str]()
    try:
        cells = list(_cells(json.loads(text), left_out)) if text.strip() else []
    except RecursionError as error:
        raise UnreadableError("a notebook whose JSON is nested too deeply") from error
    except ValueError as error:
        raise UnreadableError(f"a notebook that is not valid JSON ({error})") from error
    except (AttributeError, KeyError, TypeError) as error:
        raise UnreadableError("JSON that is not laid out as a notebook") from error

    whole = read_markdown(path, "".join(cells))
    headings = iter(whole.sections)
    upcoming, heading = next(headings, None), ""
    sections, start = [Section(0, "")], 0
    for number, cell in enumerate(cells, 1):
        sections.append(Section(start, heading, f"cell {number}"))
        start += len(cell)
        while upcoming and upcoming.start < start:
            heading = upcoming.heading
            sections.append(Section(upcoming.start, heading, f"cell {number}"))
            upcoming = next(headings, None)
    return Document(path, whole.text, sections, whole.unbroken, remark_on(left_out))


def _cells(notebook: Any, left_out: Counter[str]) -> Iterator[str]:
    """Each cell as Markdown. Format 3 kept them in worksheets, and under other names."""
    language_info = (notebook.get("metadata") or {}).get("language_info") or {}
    language = re.sub(r"\W", "", str(language_info.get("name") or ""))
    for sheet in notebook.get("worksheets", [notebook]):
        for cell in sheet["cells"]:
            source = _text(cell.get("source") or cell.get("input"))
            if cell["cell_type"] == "code":
                printed = [_printed(output, left_out) for output in cell.get("outputs") or ()]
                yield _fenced(source, language) + "".join(_fenced(p, "output") for p in printed)
            elif source:
                yield ("# " if cell["cell_type"] == "heading" else "") + source + "\n\n"
            else:
                yield ""


def _printed(output: Any, left_out: Counter[str]) -> str:
    if "ename" in output:
        return _text(f"{output['ename']}: {output.get('evalue', '')}")
    data = output.get("data") or {}
    left_out["picture"] += any(kind.startswith("image/") for kind in data)
    text = _text(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
    if not text or _PLACEHOLDER.fullmatch(text):
        text = read_html("", _text(data.get("text/html")), keep_lines=False).text
    if len(text) > _OUTPUT_CHARACTERS:
        left_out["overlong output"] += 1
        cut = len(text) - _OUTPUT_CHARACTERS
        return f"{text[:_OUTPUT_CHARACTERS]}\n[{cut} more characters of output are left out]"
    return text


def _text(value: str | list[str] | None) -> str:
    return _NOT_TEXT.sub("", "".join(value or "")).replace("\r\n", "\n").rstrip()


def _fenced(code: str, language: str) -> str:
    fence = "`" * (max(map(len, re.findall("`{3,}", code)), default=2) + 1)
    return f"{fence}{language}\n{code}\n{fence}\n\n" if code else ""
