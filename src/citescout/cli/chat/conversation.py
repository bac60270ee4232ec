"""What both forms of chat share: the thread, the choices made so far, and the slash commands."""

import secrets
from collections.abc import AsyncIterator
from datetime import date
from typing import Any

from citescout.cli.output import counted, warn
from citescout.config.loading import load_settings
from citescout.core.approval import AsyncApprove
from citescout.core.errors import UsageError
from citescout.core.events import Event
from citescout.library import source_of
from citescout.llm.models import chosen_name
from citescout.scout import Scout
from citescout.stores.notices import warnings_of
from citescout.threads.sqlite import open_threads
from citescout.threads.traces import TracedQuestion, read_all, read_trace

HELP = """\
/mode [NAME]    show or set the strategy: fanout, direct, rag or files
/model [SPEC]   show or set the model: provider:name, or none
/sync           bring the index up to date now
/verbose        show or hide each step's details
/new            start a new thread
/quit           leave"""


class Conversation:
    def __init__(self, thread: str | None = None, **settings: Any) -> None:
        self.scout = Scout(**settings)
        self._settings = load_settings(**settings)
        self.source = source_of(self._settings)
        self.thread = thread or _new_name()
        self.verbose = False
        self.ended = False
        self._choices: dict[str, Any] = {}

    @property
    def mode(self) -> str:
        return self._settings.updated(self._choices).mode

    @property
    def model(self) -> str:
        return chosen_name(self._settings.updated(self._choices).model)

    def continue_latest(self) -> None:
        """Take up the thread that was last used with these documents."""
        threads, docs = open_threads(self._settings.threads_url), self.source.identity
        mine = (trace.name for trace in read_all(threads, warn) if trace.docs == docs)
        if (latest := next(mine, None)) is None:
            raise UsageError(f"There is no thread about {self.source} yet. Leave out --continue.")
        self.thread = latest

    def earlier(self) -> list[TracedQuestion]:
        threads = open_threads(self._settings.threads_url)
        return read_trace(threads, self.thread).questions if self.thread in threads.names() else []

    def ask(self, question: str, approve: AsyncApprove) -> AsyncIterator[Event]:
        return self.scout.astream(question, thread=self.thread, approve=approve, **self._choices)

    def command(self, line: str) -> str:
        """Carry out a slash command and say what came of it. It may block."""
        name, _, value = line.strip().partition(" ")
        match name:
            case "/mode" | "/model":
                if value.strip():
                    self._choose({name[1:]: value.strip()})
                return f"Mode {self.mode}, model {self.model}."
            case "/sync":
                report = self.scout.index()
                changes = report.added + report.changed + report.removed
                done = f"Indexed {counted(report.files, 'file')}, {counted(changes, 'change')}."
                return " ".join([done, *warnings_of(report, in_full=True)])
            case "/verbose":
                self.verbose = not self.verbose
                return f"Details are {'shown' if self.verbose else 'hidden'}."
            case "/new":
                self.thread = _new_name()
                return f"New thread {self.thread}."
            case "/quit" | "/exit":
                self.ended = True
                return ""
            case "/help":
                return HELP
        raise UsageError(f"There is no command {name}. /help lists them.")

    def _choose(self, choice: dict[str, str]) -> None:
        choices: dict[str, Any] = self._choices | choice
        self.scout.graph(**choices)  # raises now, not at the next question, if they won't do
        self._choices = choices


def is_command(line: str) -> bool:
    """`/mode rag` is, and `/etc/hosts is ignored, why?` is not."""
    word = line.split()[0]
    return word.startswith("/") and word[1:].isalpha()


def _new_name() -> str:
    return f"{date.today():%Y%m%d}-{secrets.token_hex(2)}"
