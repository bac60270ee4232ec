"""Reads a scanned page with RapidOCR, whose models come with its package."""

import os
from functools import cache
from typing import Any

_PIXELS = 2000
"""Along the longer side, which is as many as the model looks at."""
_FINEST = 300 / 72


def recognise(page: Any) -> str:
    picture = page.render(scale=min(_PIXELS / max(page.get_size()), _FINEST)).to_numpy()
    found = _engine()(picture)
    if found.txts is None:
        return ""
    # The model finds phrases. Those side by side make a line, so that a table keeps its rows.
    lines: list[list[tuple[float, float, str]]] = []
    floor = 0.0
    for corners, text in sorted(zip(found.boxes, found.txts, strict=True), key=_middle):
        if not lines or _middle((corners, text)) > floor:
            lines.append([])
            floor = corners[:, 1].max()
        lines[-1].append((corners[:, 0].min(), corners[:, 0].max(), text))
    return "\n".join(map(_line, lines))


def _line(phrases: list[tuple[float, float, str]]) -> str:
    """Where two phrases overlap, the model reads the character at the seam in both."""
    line, end = "", 0.0
    for left, right, text in sorted(phrases):
        is_twice = bool(left < end) and text[:2].rstrip() == line[-1:]
        line, end = f"{line} {text[is_twice:].strip()}".strip(), right
    return line


def _middle(phrase: tuple[Any, str]) -> float:
    return float(phrase[0][:, 1].mean())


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
