"""Finds the marks with which a writer points at passages, however a model writes them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citescout.core.passage import Passage

FENCE = r"^[ \t]*(?P<fence>`{3,}|~{3,})[^`\n]*\n(?s:.*?)(?:^[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
SPAN = r"(?P<ticks>`+)(?:[^\n]|\n(?![ \t]*(?:\n|```)))+?(?P=ticks)"
_INDENTED = r"(?<=\n\n)(?:(?: {4}|\t)(?![ \t]*(?:[-+*]|\d+\.) )[^\n]+\n?)+"

_WORD = r"(?i:sources?|passages?|doc(?:ument)?s?|refs?|citations?|cite)"
_NUMBERS = rf"\d{{1,4}}(?: *(?:[-–,;，、]|,? and) *(?:{_WORD} ?)?\d{{1,4}})*"
_ONE = (
    rf"(?:\[\[{_NUMBERS}\]\]|\[(?:\^|{_WORD}:? ?(?:n=)?#?)?{_NUMBERS}\])(?:\([^()\s]*\))?"
    rf"|[【［](?:{_WORD} ?)?{_NUMBERS}(?:[†:][^】\n]{{0,80}})?[】］]"
    rf"|\((?i:(?:see )?(?:sources?|passages?)) {_NUMBERS}\)"
)
_RUN = rf"(?:{_ONE})(?:(?:,? and |[,;] ?|[-–])(?:{_ONE}))*"
_INSIDE = rf"{_RUN}(?: ?{_RUN})*"
_MARK = (
    rf"\*\*{_INSIDE}\*\*|\*{_INSIDE}\*|<sup>{_INSIDE}</sup>|\[{_INSIDE}\](?!\()"
    rf"|\((?i:see(?: also)? |from )?(?:{_WORD}:? )?{_INSIDE}\)|{_RUN}"
)
_CODE = rf"{FENCE}|{_INDENTED}|{SPAN}"
_CODE_OR_MARK = re.compile(rf"{_CODE}|(?<!\\)(?P<mark>{_MARK})", re.MULTILINE)
_CODE_OR_BRACKETS = re.compile(
    rf"{_CODE}|(?<!\\)\[(?P<inside>\^?\d{{1,4}}(?:\s*[-–,;]\s*\d{{1,4}})*)\](?!\()"
    r"|\\\[(?P<escaped>\d{1,4})\\\]",
    re.MULTILINE,
)
_NO_NUMBER = re.compile(r"(?<=\])\([^()\s]*\)|†[^】]*|(?<=\d):[^】]*")

_STARTS = r"(?:^[ \t]*(?:(?:[-+*]|\d+[.)]) )?|(?<=[.!?] ))"
_GOVERNS = re.compile(
    r"(?:\b(?i:according to|based on|see|(?:stated|described|noted|shown|mentioned|explained"
    rf"|documented) (?:in|by))|{_STARTS}(?:In|From|Per|As per)) (?P<word>(?:the )?{_WORD} )?\Z",
    re.MULTILINE,
)
_SUBJECT = re.compile(rf"(?:{_STARTS}|(?<=, )|(?<=\band )|(?<=\bbut ))(?P<word>{_WORD} )?\Z", re.M)
_REPORTS = re.compile(
    r" (?:also |only )?(?:says?|states?|notes?|shows?|mentions?|explains?|describes?|lists?|gives?"
    r"|confirms?|indicates?|specif(?:y|ies)|recommends?|adds?|suggests?|does|do|doesn't|don't)\b"
)
_BIBLIOGRAPHY = re.compile(
    rf"\n[ \t]*[#*_ ]*(?i:sources?|references?|citations?)[*_: ]*"
    rf"(?:\n*[ \t]*(?:[-*] |\d+\. )?(?:{_ONE})[^\n]*+)+\s*\Z"
)


@dataclass(frozen=True)
class Mark:
    start: int
    end: int
    numbers: tuple[int, ...]
    noun: str = ""
    """What takes its place where the sentence needs it, as after "According to"."""


def marks_in(text: str, sources: Sequence[Passage] | None = None) -> Iterator[Mark]:
    """The marks outside code. Given the sources, also leaves out what is quoted from them."""
    for match in _CODE_OR_MARK.finditer(text):
        if match["mark"] and not _is_literal(match, sources):
            yield _read(match)


def has_marks(text: str) -> bool:
    return any(marks_in(text))


def without_bibliography(answer: str) -> str:
    """Drops a closing list of sources, whose numbers wouldn't be those of the citations."""
    return _BIBLIOGRAPHY.sub("", answer)


def renumbered(draft: str) -> str:
    """An unfinished answer with its marks numbered by first use, as they will be once checked."""
    order: dict[int, int] = {}
    for mark in (marks := list(marks_in(draft))):
        for number in mark.numbers:
            order.setdefault(number, len(order) + 1)
    for mark in reversed(marks):
        new = "".join(f"[{order[number]}]" for number in mark.numbers)
        before = f"{draft[: mark.start]}{mark.noun}".rstrip(" \t")
        draft = f"{before} {new}{draft[mark.end :]}"
    return draft.replace("] [", "][")


def disarmed(quoted: str) -> str:
    """A document's words, with nothing left that would pass for one of our marks.

    Escaped brackets look like any others once rendered, so a lone `[1]` becomes `⟦1⟧`. A list of
    numbers or a subscript is only escaped, since someone may copy it.
    """

    def disarm(match: re.Match[str]) -> str:
        if not (inside := match["inside"] or match["escaped"]):
            return match[0]
        line = quoted[quoted.rfind("\n", 0, match.start()) + 1 : match.start()]
        is_subscript = re.search(r"(?:[=(][^ )]*|= .*|\w[_.]\w*)[\w\]]$", line) or inside == "0"
        return f"⟦{inside}⟧" if inside.isdecimal() and not is_subscript else f"\\[{inside}\\]"

    return _CODE_OR_BRACKETS.sub(disarm, quoted)


def _read(match: re.Match[str]) -> Mark:
    text, (start, end) = match.string, match.span()
    numbers = _numbers(match[0])
    window = max(0, start - 60), start
    place = _GOVERNS.search(text, *window)
    if place is None and _REPORTS.match(text, end):
        place = _SUBJECT.search(text, *window)
    if place is None or match[0].startswith("("):
        return Mark(start, end, numbers)
    start -= len(place["word"] or "")
    opens = re.compile(rf"{_STARTS}\Z", re.MULTILINE).search(text, max(0, start - 20), start)
    return Mark(
        start, end, numbers, f"{'The' if opens else 'the'} source{'s' * (len(numbers) > 1)}"
    )


def _is_literal(mark: re.Match[str], sources: Sequence[Passage] | None) -> bool:
    """Whether brackets are a link, or `rows[1]` or `[2, 3]` that nobody put in backticks."""
    if link := re.search(r"\]\((\w+://[^()\s]*)\)", mark[0]):
        return all(source.path != link[1] for source in sources or ())
    if sources is None:
        return False
    name = re.search(r"[A-Za-z\d_]+$", mark.string[max(0, mark.start() - 40) : mark.start()])
    if name and re.match(r"\[\d", mark[0]):
        in_range = all(1 <= number <= len(sources) for number in _numbers(mark[0]))
        return not in_range or any(name[0] + mark[0] in source.text for source in sources)
    return "," in mark[0] and any(mark[0] in source.text for source in sources)


def _numbers(mark: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?:\]?\s*[-–]\s*\[?(\d+))?", _NO_NUMBER.sub("", mark)):
        span = range(int(first), int(last or first) + 1)
        numbers += span if 0 < len(span) <= 20 else [int(first), int(last)]
    return tuple(numbers)
