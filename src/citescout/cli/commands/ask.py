"""`citescout ask`."""

import sys

from citescout.cli.approval import ask_user
from citescout.cli.options import (
    ASKING,
    INDEX,
    WEB,
    Commands,
    Options,
    add_command,
    add_json,
    given_settings,
    open_scout,
)
from citescout.cli.output import print_json, warn
from citescout.config.loading import load_settings
from citescout.core.answer import Answer
from citescout.core.approval import Verdict, WebCall
from citescout.library import source_of
from citescout.scout import Scout


def add_to(commands: Commands) -> None:
    parser = add_command(
        commands,
        "ask",
        ask,
        *INDEX,
        "paths",
        "scope",
        "url_template",
        "ranking",
        *ASKING,
        *WEB,
        "threads_url",
    )
    parser.add_argument("question", nargs="+", metavar="QUESTION", help="in any words")
    parser.add_argument("--thread", metavar="ID", help="keep or continue a conversation")
    add_json(parser)


def ask(options: Options) -> None:
    """Answer a question, with citations checked against the files."""
    scout = open_scout(options)
    answer = watch(scout, " ".join(options.question), options.thread)
    if options.json:
        print_json(answer.to_dict())
    else:
        from citescout.cli.display import print_answer

        print_answer(answer, source_of(load_settings(**given_settings(options))))
    for warning in answer.fresh_warnings:
        warn(warning)


def watch(scout: Scout, question: str, thread: str | None) -> Answer:
    """Ask, showing the work on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        return scout.ask(question, thread=thread, approve=ask_user)

    from rich.console import Console
    from rich.live import Live

    from citescout.cli.display import Working

    def approve(call: WebCall) -> Verdict:
        live.stop()
        verdict = ask_user(call)
        live.start()
        return verdict

    working = Working()
    live = Live(working, console=Console(stderr=True), transient=True, refresh_per_second=12)
    with live:
        for event in scout.stream(question, thread=thread, approve=approve):
            if isinstance(event, Answer):
                answer = event
            else:
                working.show(event)
    return answer
