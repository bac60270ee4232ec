"""Shows passages to a model, in forms that a document can't imitate."""

import re
from collections.abc import Callable, Iterable, Sequence

from citescout.retrieval.passage import Passage
from citescout.retrieval.words import key_terms, terms

PREVIEW_CHARS = 160

_TAG = re.compile(r"<(?=\s*/?\s*passage)", re.IGNORECASE)


def tagged(passage: Passage, number: int | None = None, text: str | None = None) -> str:
    """The passage verbatim, between tags that its own text can neither close nor open."""
    label = f'id="{passage.id}"' if number is None else f'n="{number}"'
    source = _describe(passage).replace('"', "'")
    body = _TAG.sub("&lt;", passage.text if text is None else text)
    return f'<passage {label} source="{source}">\n{body}\n</passage>'


def numbered(passages: Iterable[Passage], start: int = 1) -> str:
    return "\n".join(tagged(passage, number) for number, passage in enumerate(passages, start))


def with_number(shown: str, passage: Passage, number: int) -> str:
    """Text in which the passage, tagged with its id, is tagged with a number to cite instead."""
    return shown.replace(f'<passage id="{passage.id}"', f'<passage n="{number}"')


def previews(passages: Sequence[Passage], query: str, describe: Callable[[Passage], str]) -> str:
    """One line a passage, as grep would print it: the line of it that best matches the query."""
    wanted = set(key_terms(query))
    rows, described = [], {""}
    for passage in passages:
        numbered_lines = enumerate(passage.text.split("\n"), passage.first_line)
        lines = [(n, part) for n, line in numbered_lines for part in line.split("\r")]
        prose = [line for line in lines if line[1].strip() and line[1][0] != "#"] or lines
        number, line = max(prose, key=lambda line: len(wanted.intersection(terms(line[1]))))
        rows.append(preview(passage, number, line, query))
        if (description := describe(passage)) not in described:
            described.add(description)
            rows[-1] += f" [described as: {one_line(excerpt(description, query))}]"
    return "\n".join(rows) or "No matches."


def preview(passage: Passage, number: int, line: str, query: str) -> str:
    section = passage.heading.rpartition(" > ")[2]
    where = f"{passage.path}:{number}" + (f" ({section})" if section else "")
    return one_line(f"{passage.id} {where}: {excerpt(line, query)}")


def excerpt(text: str, query: str, limit: int = PREVIEW_CHARS) -> str:
    """At most `limit` characters, from where the query's words are thickest; `…` marks a cut."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    wanted = set(key_terms(query))
    starts = range(0, len(text) - limit // 2, limit // 4)
    start = max(starts, key=lambda at: len(wanted.intersection(terms(text[at : at + limit]))))
    start = text.rfind(" ", max(0, start - 15), start) + 1 or start
    return ("…" if start else "") + text[start : start + limit] + "…" * (start + limit < len(text))


def one_line(text: str) -> str:
    """Text that can't start a row or a passage of its own."""
    return _TAG.sub("&lt;", " ".join(text.split()))


def _describe(passage: Passage) -> str:
    return one_line(" | ".join(filter(None, [passage.location, passage.place, passage.heading])))
