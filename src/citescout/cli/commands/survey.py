"""`citescout survey`."""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from citescout.cli.options import (
    INDEX,
    MODEL,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
    open_scout,
)
from citescout.cli.output import print_json, progress_bars, warn
from citescout.config.loading import load_settings
from citescout.core.errors import CitescoutError, UsageError
from citescout.core.events import Indexing
from citescout.core.survey import Estimate, Row, Survey, SurveyEvent

_FORMATS: dict[str, Callable[[Survey], bytes]] = {".csv": Survey.to_csv, ".xlsx": Survey.to_xlsx}


def add_to(commands: Commands) -> None:
    limits = "concurrency", "evidence_chars", "max_tokens", "max_cost", "deadline"
    seen = "paths", "scope", "url_template", "ranking"
    parser = add_command(
        commands, "survey", survey, *INDEX, *seen, *MODEL, "searcher_model", *limits
    )
    add = parser.add_argument
    add("questions", nargs="+", metavar="QUESTION", help="each in quotes, as put to one document")
    add("--out", type=Path, metavar="FILE", help="also write the table to FILE.csv or FILE.xlsx")
    add("--fresh", action="store_true", help="ask again what an earlier run has answered")
    add("--dry-run", action="store_true", help="only estimate the calls, the tokens and the cost")
    add("--yes", action="store_true", help="don't ask first, however large the estimate")
    add_json(parser)


def survey(options: Options) -> int:
    """Put the same questions to every document, and make a table of the answers."""
    _check(options.questions, options.out, load_settings(**given_settings(options)).docs)
    events = open_scout(options).stream_survey(options.questions, fresh=options.fresh)
    estimate = _planned(events)
    warn(estimate.in_words(), label="survey")
    if options.dry_run:
        if options.json:
            print_json(estimate.to_dict())
        return 0
    if estimate.is_large and not options.yes and sys.stdin.isatty():
        print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CitescoutError("Nothing was asked. To read fewer documents, give --path.")
    table = _watched(events, estimate)
    if options.json:
        print_json(table.to_dict())
    else:
        from citescout.cli.survey_table import print_survey

        print_survey(table)
    for warning in table.warnings:
        warn(warning)
    if options.out:
        _write(table, options.out)
    return int(bool(table.rows) and all(row.error for row in table.rows))


def _check(questions: list[str], out: Path | None, docs: Sequence[Path]) -> None:
    """Before anything is spent."""
    *others, last = questions
    if others and last.endswith("?") and not any(re.search(r"[\s?]", each) for each in others):
        raise UsageError("Each word would be a question of its own. Put the question in quotes.")
    if out and out.suffix.lower() not in _FORMATS:
        raise UsageError(f"Can't tell the format of {out}. End its name with .csv or .xlsx.")
    if out and any(out.resolve().is_relative_to(root.resolve()) for root in docs):
        raise UsageError(f"{out} would become one of the documents. Give a file outside them.")
    if out and (out.is_dir() or not os.access(out.absolute().parent, os.W_OK)):
        raise UsageError(f"Can't write {out}. Give a file in a folder that you can write to.")


def _planned(events: Iterator[SurveyEvent]) -> Estimate:
    with progress_bars() as progress:
        while isinstance(event := next(events), Indexing):
            progress(event.job, event.done, event.total)
    assert isinstance(event, Estimate)
    return event


def _watched(events: Iterator[SurveyEvent], estimate: Estimate) -> Survey:
    from citescout.cli.survey_table import arriving

    try:
        with arriving(estimate.documents) as show:
            for event in events:
                if isinstance(event, Row):
                    show(event)
    except KeyboardInterrupt:
        warn("The rows so far are saved. Run it again, with no --fresh, to go on.", label="survey")
        raise
    assert isinstance(event, Survey)
    return event


def _write(table: Survey, out: Path) -> None:
    try:
        out.write_bytes(_FORMATS[out.suffix.lower()](table))
    except OSError as error:
        raise CitescoutError(
            f"Can't write {out}: {error.strerror}. If a program has it open, close that. "
            "The same command then writes it without asking again."
        ) from error
    warn(f"Wrote {out}.", label="survey")
