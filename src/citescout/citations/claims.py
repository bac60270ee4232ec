"""Divides a written answer into claims, each with the `[n]` marks that its writer gave it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citescout.core.passage import Passage

_FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
_INDENTED = r"(?<=\n\n)(?:(?: {4}|\t)(?![ \t]*(?:[-+*]|\d+\.) )[^\n]+\n?)+"
_SPAN = r"(?P<ticks>`+)[^\n]+?(?P=ticks)"
_MARK = r"(?<!\\)\[\^?\d{1,4}(?:\s*[-–,;]\s*\d{1,4})*\](?!\()"

_TOKEN = re.compile(
    rf"(?P<block>{_FENCE})|{_SPAN}|(?P<mark>[ \t]*{_MARK})|\n"
    r"|(?P<stop>(?<!\be\.g)(?<!\bi\.e)(?<!\b[A-Z])(?<!^\d)(?<!^\d\d)[.!?]+[\"')*]*"
    rf"(?=[ \t]*{_MARK}|[ \t]+[^\sa-z])|[。！？])",
    re.MULTILINE,
)
_CODE_OR_MARK = re.compile(rf"{_FENCE}|{_INDENTED}|{_SPAN}|(?P<mark>[ \t]*{_MARK})", re.MULTILINE)


@dataclass(frozen=True)
class Claim:
    """A sentence, a list item or a block of code, with the white space before it."""

    text: str
    """Without its marks."""
    marks: tuple[int, ...] = ()
    is_code: bool = False


def claims(answer: str, sources: Sequence[Passage]) -> list[Claim]:
    """Claims whose texts, joined, are the answer less its marks."""
    marks = {mark.end(): mark for mark in _marks(answer, sources)}
    found: list[Claim] = []
    text, position = "", 0
    numbers: list[int] = []

    def close(*, is_code: bool = False) -> None:
        nonlocal text, numbers
        if text.strip():
            found.append(Claim(text, tuple(numbers), is_code))
            text, numbers = "", []

    for token in _TOKEN.finditer(answer):
        text += answer[position : token.start()]
        position = token.end()
        if token["mark"] and token.end() in marks:
            given = _numbers(token["mark"])
            if found and not text.strip():  # after the full stop, or below the code
                last = found.pop()
                found.append(Claim(last.text, (*last.marks, *given), last.is_code))
                text = ""
            else:
                numbers += given
        elif token["block"] or token[0] == "\n":
            close()
            text += token[0]
            close(is_code=True)
        else:
            text += token[0]
            if token["stop"]:
                close()
    text += answer[position:]
    close()
    return found


def without_marks(answer: str) -> str:
    return "".join(claim.text for claim in claims(answer, ()))


def renumbered(draft: str) -> str:
    """An unfinished answer with its marks numbered by first use, as they will be once checked."""
    order: dict[int, int] = {}
    for mark in (marks := list(_marks(draft, None))):
        for number in _numbers(mark[0]):
            order.setdefault(number, len(order) + 1)
    for mark in reversed(marks):
        new = "".join(f"[{order[number]}]" for number in _numbers(mark[0]))
        draft = f"{draft[: mark.start()]} {new}{draft[mark.end() :]}"
    return draft.replace("] [", "][")


def disarmed(quoted: str) -> str:
    """A document's words, with anything that would pass for a mark escaped as Markdown does."""
    for mark in reversed(list(_marks(quoted, None))):
        escaped = mark[0].replace("[", "\\[").replace("]", "\\]")
        quoted = quoted[: mark.start()] + escaped + quoted[mark.end() :]
    return quoted


def _marks(answer: str, sources: Sequence[Passage] | None) -> Iterator[re.Match[str]]:
    """The marks outside code. Given the sources, also leaves out what is quoted from them."""
    for match in _CODE_OR_MARK.finditer(answer):
        if match["mark"] and (sources is None or not _is_literal(match, sources)):
            yield match


def _is_literal(mark: re.Match[str], sources: Sequence[Passage]) -> bool:
    """Whether brackets are `rows[1]` or `[2, 3]` that nobody put in backticks."""
    name = re.search(r"\w+$", mark.string[max(0, mark.start() - 40) : mark.start()])
    if name and mark[0].startswith("["):
        in_range = all(1 <= number <= len(sources) for number in _numbers(mark[0]))
        return not in_range or any(name[0] + mark[0] in source.text for source in sources)
    return "," in mark[0] and any(mark[0].strip() in source.text for source in sources)


def _numbers(mark: str) -> list[int]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\s*[-–]\s*(\d+))?", mark):
        span = range(int(first), int(last or first) + 1)
        numbers += span if 0 < len(span) <= 20 else [int(first), int(last)]
    return numbers
