"""Threads as a question set for `citescout eval`."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from citescout.answers.claims.sentences import without_marks
from citescout.core.answer import Answer
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.folder import Folder
from citescout.documents.web_pages import is_url
from citescout.evaluation.sets.layout import require_vacant, write_set
from citescout.evaluation.sets.question import Gold, HistoryTurn, Question
from citescout.library import Library
from citescout.threads.traces import Trace

ABOUT = "Exported from threads. The gold is what citescout cited, so check it before you trust it."


def export(
    traces: Sequence[Trace], target: Path, docs: Sequence[Path] | None = None
) -> tuple[int, list[str]]:
    """Write the set, with a copy of the docs. Returns its size, and what was left out."""
    require_vacant(target)
    if len({trace.docs for trace in traces}) > 1:
        raise UsageError("A set has one corpus, and these threads have several. Name some of them.")
    if not docs and is_url(json.loads(traces[0].docs)[0][0]):
        raise UsageError("These threads are about a shared index. Name its folder with --docs DIR.")
    folder, left_out = Folder(docs) if docs else Folder.from_identity(traces[0].docs), list[str]()
    questions = [question for trace in traces for question in _questions(trace, folder, left_out)]
    if not questions:
        raise UsageError("These threads have no finished question whose sources still stand.")
    write_set(target, questions, labels="model-labelled", description=ABOUT, docs=folder)
    return len(questions), left_out


def _is_decided(answer: Answer) -> bool:
    """A refusal that a fault made `partial` may cite the closest places, which are no gold."""
    if answer.status == "partial" and answer.parts and not any(p.found for p in answer.parts):
        return False
    return bool(answer.citations) or answer.status == "not_found"


def _questions(trace: Trace, folder: Folder, left_out: list[str]) -> Iterator[Question]:
    reader = Library(folder, ranking="keyword").reader
    history: tuple[HistoryTurn, ...] = ()
    for number, asked in enumerate(trace.questions, 1):
        name, answer = f"{trace.name}-{number}", asked.answer
        if answer is None or not _is_decided(answer):
            left_out.append(f"Left out {name}, which has no answer.")
            continue
        text = without_marks(answer.text)
        cited = [] if answer.status == "not_found" else answer.citations  # or merely the closest
        quotes = [Passage(c.path, c.first_line, c.last_line, "", c.quote) for c in cited]
        if any(is_url(quote.path) for quote in quotes):
            left_out.append(f"Left out {name}, which cites the web.")
        elif all(map(reader.holds, quotes)):
            yield Question(
                name,
                asked.text,
                gold=tuple(Gold(q.path, (q.first_line, q.last_line)) for q in quotes),
                answer=text if quotes else "",
                answerable=bool(quotes),
                kind="single_hop" if quotes else "unanswerable",
                history=history,
            )
        else:
            left_out.append(f"Left out {name}, whose sources have changed since.")
        history += (HistoryTurn("user", asked.text), HistoryTurn("assistant", text))
