"""Reads a scanned page with RapidOCR, whose models come with its package."""

import os
import re
import unicodedata
from functools import cache
from typing import Any

from citescout.documents.formats.pdf.page import Area, Font, Line, Page, Word, in_rows

_PIXELS = 2000
"""Along the longer side, which is as many as the model looks at."""
_FINEST = 300 / 72
_SURE = 0.85
_LETTERS = 1.2
"""The fewest that fill a line for as long as it is high. Latin prose has about two."""
_GREEK = re.compile(r"[\u0370-\u03ff]")  # the model knows only the letters that formulas use


def recognise(source: Any, page: Page) -> list[Line] | None:
    """`None` if it is in a script that the model doesn't know, but for its digits."""
    scale = min(_PIXELS / max(page.width, page.height), _FINEST)
    picture = source.render(scale=scale, rotation=-page.turn % 360).to_numpy()
    found = _engine()(picture, use_rec=True, use_cls=True)
    phrases, legible = [], 0.0
    if found.txts is not None:
        for corners, text, score in zip(found.boxes, found.txts, found.scores, strict=True):
            phrases.append((at := _area(corners / scale), text))
            legible += at.width * (score >= _SURE and _is_legible(at, text))
    # A phrase of which it reads nothing is not among those, so the detector is asked alone.
    seen = getattr(_engine()(picture, use_rec=False, use_cls=False), "boxes", None)
    written = sum(_area(corners / scale).width for corners in (() if seen is None else seen))
    if legible < written / 2:
        return None
    return [_line(page, row) for row in in_rows(Line(page, _words(*each)) for each in phrases)]


def _area(corners: Any) -> Area:
    """With the height of its letters, which a scan that is askew would add to."""
    (left, _), (right, _) = corners.min(0).tolist(), corners.max(0).tolist()
    return Area(left, float(corners[:2, 1].mean()), right, float(corners[2:, 1].mean()))


def _is_legible(at: Area, text: str) -> bool:
    letters = sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in "".join(text.split()))
    return (
        letters >= _LETTERS * (at.width / max(at.height, 1) - 1)
        and len(_GREEK.findall(text)) < letters / 3
    )


def _words(at: Area, text: str) -> list[Word]:
    """The model finds phrases, so the place of a word is an estimate."""
    pitch, font = at.width / len(text), Font(max(0.75 * at.height, 1))
    return [
        Word(
            m[0],
            at._replace(left=at.left + pitch * m.start(), right=at.left + pitch * m.end()),
            font,
        )
        for m in re.finditer(r"\S+", text)
    ]


def _line(page: Page, phrases: list[Line]) -> Line:
    """Where two phrases overlap, the model reads the character at the seam in both."""
    words: list[Word] = []
    for phrase in phrases:
        first = phrase.words[0]
        is_twice = (
            bool(words) and first.at.left < words[-1].at.right and first.text == words[-1].text[-1]
        )
        words += phrase.words[is_twice:]
    return Line(page, words)


@cache
def _engine() -> Any:
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"  # each thread counts against the limit on memory
    from rapidocr import RapidOCR

    threads = min(os.cpu_count() or 1, 4)
    settings = {
        "Global.log_level": "error",
        "EngineConfig.onnxruntime.intra_op_num_threads": threads,
    }
    return RapidOCR(params=settings)
