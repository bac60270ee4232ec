"""Reads a model's raw reply: its reasoning, its PARTIAL or NOT FOUND, and then its answer."""

import re
from dataclasses import dataclass
from typing import Literal

from citescout.answers.marks import has_marks, renumbered

_THOUGHT = re.compile(
    r"\A.*?(?<!`)</think(?:ing)?>(?!`)|\A\s*<think(?:ing)?>.*", re.DOTALL | re.IGNORECASE
)
"""Some servers put the opening tag in the prompt, and a reply may end before the closing one."""
_LABEL = r"(?:(?P<none>NOT[ _]FOUND)|PARTIAL)[*_ ]*(?:[:.–—\n]|- |$)[*_]*\s*"
_FIRST = re.compile(rf"[\s*_#]*(?:(?:answer|status)[*_]*:[\s*_]*)?{_LABEL}", re.IGNORECASE)
"""A label, and not the constant of that name with which an answer about an API may begin."""
_LATER = re.compile(rf"(?:^|(?<=[.!] ))[ *_#]*{_LABEL}", re.MULTILINE)
_QUERY = re.compile(
    r"(?:^[ *_`]*SQL[*_]*:[*_\s]*(?:```\w*|`)?|\A\s*```sql)"
    r"\s*((?:SELECT|WITH)\b.*?)(?:```|`?\s*\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)


@dataclass(frozen=True)
class Reply:
    text: str
    """The answer alone."""
    label: Literal["partial", "not_found"] | None = None


def without_thought(raw: str) -> str:
    return _THOUGHT.sub("", raw, count=1)


def read_reply(raw: str) -> Reply:
    text = without_thought(raw).lstrip("\r\n")
    if label := _FIRST.match(text):
        return Reply(text[label.end() :], "not_found" if label["none"] else "partial")
    label = _LATER.search(text)
    if label is None or text.count("```", 0, label.start()) % 2:
        return Reply(text)
    before, after = text[: label.start()].rstrip(), text[label.end() :]
    if not has_marks(before) and (label["none"] or before.endswith(":")):  # only a lead-in
        return Reply(after, "not_found" if label["none"] else "partial")
    return Reply(f"{before}\n\n{after}".rstrip(), "partial")  # one part answered, another not


def query_in(raw: str) -> str:
    """The SQL that a writer asks to have run. An answer that only shows some has marks."""
    text = without_thought(raw)
    return found[1].strip() if (found := _QUERY.search(text)) and not has_marks(text) else ""


def drafted(start: str) -> str:
    """What to show of an unfinished reply: nothing while it may yet be a tag or a label."""
    opening = without_thought(start).strip("*_# \n").upper()
    labels = "PARTIAL:", "NOT FOUND:", "<THINKING>", "<THINK>", "SQL:"
    if opening.startswith("SQL:") or any(word.startswith(opening) for word in labels):
        return ""
    return renumbered(read_reply(start).text)
