"""Shows passages to a model, in forms that a document can't imitate."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence

from citescout.core.citation import Citation
from citescout.core.passage import Passage
from citescout.documents.excerpts import Excerpt
from citescout.documents.structure.rendering import in_context
from citescout.text.words import key_terms, terms

PREVIEW_CHARS = 200
COMPUTED = "SQL: "
"""Before its query, the `origin` of a passage that shows a result."""

_TAG = re.compile(r"<(?=\s*/?\s*passage)", re.IGNORECASE)


def is_computed(passage: Passage | Citation) -> bool:
    return passage.origin.startswith(COMPUTED)


def as_shown(found: Excerpt) -> str:
    """Its text for a model, which is told if that has only some of a table's rows."""
    if is_computed(found.passage):
        return found.passage.text
    return f"{found.text}\n({sample})" if (sample := found.sample) else found.text


def tagged(passage: Passage, text: str) -> str:
    """Some text of the passage, under the id and the lines by which a tool can read on from it."""
    where = passage.path if is_computed(passage) else passage.location
    return _enclosed(f'id="{passage.id}"', [where, passage.place, passage.heading], text)


def numbered(excerpts: Iterable[Excerpt], start: int = 1) -> str:
    """Passages to cite by number. Their labels leave out the lines, which would cost tokens."""
    return "\n".join(
        _enclosed(f'n="{number}"', [passage.path, passage.place, passage.heading], as_shown(each))
        for number, each in enumerate(excerpts, start)
        for passage in [each.passage]
    )


def with_number(shown: str, passage: Passage, number: int) -> str:
    """A tool's text, in which the passage or its preview has been given a number to cite."""
    shown = shown.replace(f'<passage id="{passage.id}"', f'<passage n="{number}"')
    row = rf"(?m)^({passage.id} {re.escape(one_line(passage.path))}:\d+)(?: \[\d+\])?(?=[ :])"
    return re.sub(row, rf"\1 [{number}]", shown)


def gaps(parts_found: Mapping[str, bool]) -> str:
    """Tells the writer which parts of the question no search has answered."""
    missing = [query for query, is_found in parts_found.items() if not is_found]
    return one_line(f"No search found an answer to: {'; '.join(missing)}") if missing else ""


def sources_in(shown: str) -> list[str]:
    """The path of each passage in a text that was shown to a model."""
    return re.findall(r'(?m)^<passage (?:n|id)="\w+" source="(.*?)(?: \| .*)?">$', shown)


def echoes_passages(reply: str) -> bool:
    """Whether a model has carried on the list of passages, as weak ones do, and not answered."""
    return bool(re.search(r'<passage (?:n|id)="\w+" source=', reply))


def previews(excerpts: Sequence[Excerpt], query: str, describe: Callable[[Passage], str]) -> str:
    """One line a passage, as grep would print it: its text from the part that best matches."""
    wanted = set(key_terms(query))
    rows, described = [], {""}
    for found in (each for each in excerpts if each.parts):
        passage, parts = found.passage, found.parts
        texts = [in_context(part, ["tab", "group", "speaker"]) for part in parts]
        at = max(range(len(parts)), key=lambda n: len(wanted.intersection(terms(texts[n]))))
        rest = excerpt(" ".join(texts[at:]), "", PREVIEW_CHARS - 1)
        text = texts[at] if len(texts[at]) >= PREVIEW_CHARS else rest
        rows.append(preview(passage, found.quote(parts[at]).first_line, text, query))
        if found.has_rows and (sample := found.sample):
            rows[-1] += f" [from {sample}]"
        if (description := describe(passage)) not in described:
            described.add(description)
            rows[-1] += f" [described as: {one_line(excerpt(description, query))}]"
    return "\n".join(rows) or "No matches."


def results(excerpts: Sequence[Excerpt], query: str, describe: Callable[[Passage], str]) -> str:
    """Previews; but what a retriever returned is given whole, since it can't be read later."""
    ours = [each for each in excerpts if not each.passage.origin]
    theirs = [tagged(each.passage, each.text) for each in excerpts if each.passage.origin]
    rows = [previews(ours, query, describe)] if ours or not theirs else []
    return "\n".join([*rows, *theirs])


def preview(passage: Passage, number: int, line: str, query: str) -> str:
    where = f"{passage.path}:{number}" + (f" ({passage.heading})" if passage.heading else "")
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


def _enclosed(label: str, source: Sequence[str], text: str) -> str:
    """Between tags that neither the text nor its source can close or open."""
    described = one_line(" | ".join(filter(None, source))).replace('"', "'")
    return f'<passage {label} source="{described}">\n{_TAG.sub("&lt;", text)}\n</passage>'
