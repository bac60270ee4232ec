"""Makes questions of rows, whether a program wrote them or a person typed them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any

from citescout.core.errors import UsageError
from citescout.core.queries import checked
from citescout.evaluation.sets.question import Gold, HistoryTurn, Question
from citescout.evaluation.sets.rows import Row

LISTED = 10

# Spreadsheets write truth values in the user's language.
_TRUE = {"true", "yes", "y", "1", "wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui"}
_FALSE = {"false", "no", "n", "0", "falsch", "faux", "falso", "onwaar", "nein", "non"}
_RANGE = r"(?P<first>\d{1,9})(?:\s*[-–—]\s*(?P<last>\d{1,9}))?"
_LOCATION = re.compile(rf"(?P<path>.+?)(?:\s*:\s*{_RANGE})?")
_WHOLE = re.compile(r"\d{1,9}(?:\.0)?")  # data frames write 5 as 5.0 or "5"
_SEPARATOR = re.compile(r"[;|\n]")


def parse_questions(rows: Iterable[Row], *, needs_gold: bool = True) -> tuple[Question, ...]:
    """Raises one `UsageError` that names the bad rows, so that they can be fixed together."""
    questions: dict[str, Question] = {}
    problems = []
    for number, row in enumerate(rows, 1):
        try:
            question = _question(row, default_id=f"q{number}", needs_gold=needs_gold)
        except ValueError as problem:
            problems.append(f"{row.origin}: {problem}")
            continue
        if (first := questions.setdefault(question.id, question)) is not question:
            problems.append(f"{row.origin}: the id {first.id!r} is taken by {first.origin}.")
    refuse(problems)
    return tuple(questions.values())


def refuse(problems: list[str]) -> None:
    if problems:
        more = [f"And {len(problems) - LISTED} more."] if len(problems) > LISTED else []
        raise UsageError("\n".join([*problems[:LISTED], *more]))


def _question(row: Row, default_id: str, *, needs_gold: bool) -> Question:
    fields = row.fields
    text = checked(_text(fields, "question"))
    kind = "_".join(re.findall(r"[^\W_]+", _text(fields, "kind").lower()))
    answerable = _truth(_text(fields, "answerable"), default=kind != "unanswerable")
    gold = tuple(dict.fromkeys(map(_gold, _items(fields, "gold"))))
    if lines := _text(fields, "lines"):
        gold = _with_lines(gold, lines)
    answer = _text(fields, "answer")
    if needs_gold and answerable and not gold and not answer:
        raise ValueError("there is no gold and no answer. Give one, or set answerable to false.")
    if gold and not answerable:
        raise ValueError("an unanswerable question has gold. Remove it, or set answerable to true.")
    if (snapshot := _text(fields, "snapshot")) and not re.fullmatch(r"\w[\w.-]*", snapshot):
        raise ValueError(f"snapshot must name a folder in the corpus, not {snapshot!r}.")
    return Question(
        id=_text(fields, "id") or default_id,
        question=text,
        gold=gold,
        answer=answer,
        answer_aliases=tuple(map(str, _items(fields, "answer_aliases"))),
        answerable=answerable,
        kind=kind or ("single_hop" if answerable else "unanswerable"),
        history=tuple(map(_said, _items(fields, "history"))),
        snapshot=snapshot,
        origin=row.origin,
    )


def _text(fields: Mapping[str, Any], name: str) -> str:
    value = fields.get(name)
    if isinstance(value, list | dict):
        raise ValueError(f"{name} must be text, not {json.dumps(value)}.")
    return "" if value is None else str(value).encode(errors="replace").decode().strip()


def _truth(word: str, *, default: bool) -> bool:
    if word and word.lower() not in _TRUE | _FALSE:
        raise ValueError(f"answerable must be true or false, not {word!r}.")
    return word.lower() in _TRUE if word else default


def _items(fields: Mapping[str, Any], name: str) -> list[Any]:
    """A list; or, from a cell, JSON or items between semicolons or on lines of their own."""
    value = fields.get(name) or []
    if isinstance(value, str) and re.match(r'\s*(\[\s*["{\]]|\{\s*")', value):
        try:
            value = json.loads(value)
        except ValueError as error:
            raise ValueError(f"{name} is not valid JSON ({error}). Correct it.") from error
    if isinstance(value, str):
        return [item.strip() for item in _SEPARATOR.split(value) if item.strip()]
    return value if isinstance(value, list) else [value]


def _gold(item: Any) -> Gold:
    if isinstance(item, str) and (typed := _LOCATION.fullmatch(item.strip())):
        return Gold(_path(typed["path"]), _range(typed))
    if not isinstance(item, dict) or not isinstance(item.get("path"), str):
        raise ValueError(f'gold must be like {{"path": "a.md", "lines": [3, 5]}}, not {item!r}.')
    if not isinstance(grade := item.get("grade", 1), int) or grade < 1:
        raise ValueError(f"grade must be a whole number of at least 1, not {grade!r}.")
    match item.get("lines"):
        case None:
            return Gold(_path(item["path"]), None, grade)
        case [first, last] if _WHOLE.fullmatch(str(first)) and _WHOLE.fullmatch(str(last)):
            return Gold(_path(item["path"]), _ordered(int(float(first)), int(float(last))), grade)
        case other:
            raise ValueError(f"lines must be [first, last], not {json.dumps(other)}.")


def _with_lines(gold: tuple[Gold, ...], lines: str) -> tuple[Gold, ...]:
    typed = re.fullmatch(_RANGE, lines)
    if not typed or len(gold) != 1:
        raise ValueError(
            f"lines must be a range in one file, not {lines!r}. Spreadsheets turn ranges into "
            "dates, so write them in the gold column, as guide.md:3-5."
        )
    return (Gold(gold[0].path, _range(typed)),)


def _range(typed: re.Match[str]) -> tuple[int, int] | None:
    if typed["first"] is None:
        return None
    return _ordered(int(typed["first"]), int(typed["last"] or typed["first"]))


def _ordered(first: int, last: int) -> tuple[int, int]:
    if not 1 <= first <= last:
        raise ValueError(f"lines {first} to {last} are no range. Count from 1, first to last.")
    return first, last


def _path(typed: str) -> str:
    return unicodedata.normalize("NFC", typed.strip().replace("\\", "/").removeprefix("./"))


def _said(item: Any) -> HistoryTurn:
    match item:
        case {"role": "user" | "assistant" as role, "text": str(text)} if text.strip():
            return HistoryTurn(role, text)
        case str():
            return HistoryTurn("user", item)
        case _:
            raise ValueError(f'history must be like [{{"role": "user", "text": "…"}}]: {item!r}.')
