"""`citescout eval gaps`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from citescout.cli.eval.options import add_jobs, visible_progress
from citescout.cli.options import (
    ASKING,
    SOURCE,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
)
from citescout.cli.output import counted, inline, print_json, styled, warn
from citescout.config.loading import load_settings
from citescout.core.errors import UsageError

if TYPE_CHECKING:
    from citescout.evaluation.gaps import Asked, Gap

_HEADINGS = {"not_found": "Not answered", "partial": "Answered in part, or with doubt"}


def add_to(verbs: Commands) -> None:
    parser = add_command(verbs, "gaps", gaps, *SOURCE, "paths", "ranking", *ASKING, "threads_url")
    parser.add_argument(
        "set",
        nargs="?",
        type=Path,
        metavar="SET",
        help="questions to ask: a set, which needs no gold, or a .txt file with one on each line "
        "(default: the saved threads, with the answers that they got)",
    )
    parser.add_argument(
        "--thread",
        action="append",
        default=[],
        metavar="ID",
        help="read only this thread; can be repeated",
    )
    add_jobs(parser)
    add_json(parser)


def gaps(options: Options) -> None:
    """List the questions that the docs leave unanswered, from a set or from saved threads."""
    from citescout.evaluation.gaps import gaps_in

    if options.set and options.thread:
        raise UsageError("Give a set or --thread, not both.")
    asked = _from_set(options) if options.set else _from_threads(options)
    found = gaps_in(asked)
    if options.json:
        print_json({"questions": len(asked), "gaps": list(map(asdict, found))})
    else:
        print("\n".join(_lines(found, len(asked))))


def _from_set(options: Options) -> list["Asked"]:
    from citescout.evaluation.gaps import ask_all
    from citescout.evaluation.sets.layout import read_set

    questions = read_set(options.set, needs_gold=False)
    settings = load_settings(**given_settings(options) | {"docs": options.docs or questions.corpus})
    if not settings.docs:
        raise UsageError(f"{options.set} has no corpus folder. Name the documents with --docs DIR.")
    with visible_progress() as progress:
        asked = list(ask_all(questions.questions, settings, options.jobs, progress))
    for warning in dict.fromkeys(warning for each in asked for warning in each.answer.warnings):
        warn(warning)
    return asked


def _from_threads(options: Options) -> list["Asked"]:
    from citescout.documents.folder import Folder
    from citescout.evaluation.gaps import asked_in
    from citescout.threads.sqlite import open_threads
    from citescout.threads.traces import read_all, read_trace

    settings = load_settings(**given_settings(options))
    threads = open_threads(settings.threads_url)
    named = [read_trace(threads, name) for name in dict.fromkeys(options.thread)]
    traces = named or list(read_all(threads, warn))
    if options.docs:
        roots = set(map(str, Folder(settings.docs).roots))
        traces = [trace for trace in traces if roots.intersection(json.loads(trace.docs)[0])]
    elif len({str(json.loads(trace.docs)[0]) for trace in traces}) > 1:
        warn("These threads are about different documents. Choose among them with --docs DIR.")
    if not (asked := asked_in(traces)):
        about = " about these documents" * bool(options.docs)
        raise UsageError(
            f"No saved thread has a finished question{about}. Name a file of questions, "
            "or start a thread with `chat` or `ask --thread ID`."
        )
    return asked


def _lines(found: Sequence["Gap"], total: int) -> Iterator[str]:
    times = sum(gap.times for gap in found)
    yield f"Of {counted(total, 'question')}, {times:,} got no answer or a doubtful one."
    for status, heading in _HEADINGS.items():
        if some := [gap for gap in found if gap.status == status]:
            yield f"\n{styled(heading, 'bold')}"
        for gap in some:
            yield f"  {inline(gap.question)}" + f" (asked {gap.times} times)" * (gap.times > 1)
            notes = {
                "after": gap.after,
                "nothing found for": "; ".join(gap.open_parts),
                "nearest": gap.nearest,
                "but the set has an answer at": ", ".join(gap.gold),
            }
            yield from (f"    {styled(f'{k}: {v}', 'dim')}" for k, v in notes.items() if v)
