"""The questions that the docs leave unanswered, for whoever writes them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from citescout.config.settings import Settings
from citescout.core.answer import Answer, Status
from citescout.core.progress import Progress, unwatched
from citescout.evaluation.corpora import Corpora
from citescout.evaluation.sets.question import Question
from citescout.text.words import words

if TYPE_CHECKING:
    from citescout.threads.traces import Trace


@dataclass(frozen=True)
class Asked:
    question: str
    answer: Answer
    source: str
    """The thread's name, or the question's id in its set."""
    after: str = ""
    """The question before it, without which a follow-up makes no sense."""
    gold: tuple[str, ...] = ()


@dataclass(frozen=True)
class Gap:
    question: str
    status: Status
    """`not_found` or `partial`."""
    times: int
    sources: list[str]
    after: str
    open_parts: list[str]
    """Of a question that asks several things, those for which nothing was found."""
    nearest: str | None
    """Where the docs come closest, which may be where the answer belongs."""
    gold: list[str]
    """Where the set says that the answer is. If there is any, the fault is not the docs'."""


def gaps_in(history: Iterable[Asked]) -> list[Gap]:
    """Refusals first, and then the most asked. A repeated question goes by its last answer."""
    repeats: dict[tuple[str, ...], list[Asked]] = defaultdict(list)
    for asked in history:
        repeats[tuple(words(asked.question))].append(asked)
    gaps = [_gap(each) for each in repeats.values() if each[-1].answer.status != "answered"]
    return sorted(gaps, key=lambda gap: (gap.status != "not_found", -gap.times))


def asked_in(traces: Iterable["Trace"]) -> list[Asked]:
    """The threads' finished questions with the answers that they got then, the oldest first."""
    dated = [
        (turn.started, Asked(turn.text, turn.answer, trace.name, before))
        for trace in traces
        for before, turn in zip(
            ["", *(q.text for q in trace.questions)], trace.questions, strict=False
        )
        if turn.answer
    ]
    return [asked for _, asked in sorted(dated, key=lambda entry: entry[0])]


def ask_all(
    questions: Sequence[Question], settings: Settings, jobs: int, progress: Progress = unwatched
) -> Iterator[Asked]:
    """Puts each question as `ask` would, but never to the web, which would hide the gaps."""
    from citescout.evaluation.arms.asking import answer_to  # with LangChain, which is slow
    from citescout.graphs.factory import create_dependencies, create_graph

    settings, done = settings.updated({"web": False}), 0
    for whole, some in Corpora(settings, questions):
        library = whole.only(settings.paths)
        library.index.refresh(progress, insist=True)
        library.embed(progress)
        graph = create_graph(create_dependencies(library, settings))
        with ThreadPoolExecutor(jobs) as pool:  # `map` cancels the rest if one fails
            for q, answer in zip(some, pool.map(partial(answer_to, graph), some), strict=True):
                before = [said.text for said in q.history if said.role == "user"]
                yield Asked(q.question, answer, q.id, "".join(before[-1:]), (*map(str, q.gold),))
                progress("Asking", done := done + 1, len(questions))


def _gap(repeats: Sequence[Asked]) -> Gap:
    last = repeats[-1]
    answer = last.answer
    places = [f"{p.path}:{p.first_line}-{p.last_line}" for p in answer.citations or answer.evidence]
    return Gap(
        question=last.question,
        status=answer.status,
        times=len(repeats),
        sources=list(dict.fromkeys(asked.source for asked in repeats)),
        after=last.after,
        open_parts=[p.query for p in answer.parts if not p.found and len(answer.parts) > 1],
        nearest=next(iter(places), None),
        gold=list(last.gold),
    )
