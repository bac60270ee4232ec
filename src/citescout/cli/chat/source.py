"""Shows a cited file with the quoted lines highlighted, and hands it to the user's editor."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path, PureWindowsPath
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Static

from citescout.cli.output import inert, inline, place_of
from citescout.core.citation import Citation
from citescout.core.errors import CitescoutError
from citescout.core.passage import Passage

CONTEXT_LINES = 200
MOST_LINES = 500
"""A query's citation may be a whole table."""
LONGEST_LINE = 3000
_WINDOWS_PROGRAM = re.compile(r"[a-z]:\\.*?\.(?:exe|cmd|bat)(?!\S)", re.IGNORECASE)
"""Such a path often has spaces and no quotes."""


class SourceScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,q", "dismiss", "Back"),
        Binding("e", "edit", "Open in $EDITOR"),
    ]

    def __init__(self, citation: Citation, context: Passage, file: Path | None) -> None:
        """`context` is the lines around the citation, as they are now. `file` is for editing."""
        super().__init__()
        self._citation, self._lines, self._file = citation, context, file

    def compose(self) -> ComposeResult:
        cited, lines = self._citation, self._lines
        title = Text(
            inline(place_of(cited.path, cited.first_line, cited.last_line, cited.whereabouts))
        )
        if cited.quote not in lines.lines(cited.first_line, cited.last_line).text:
            title.append("  The file has changed since this was cited.", "yellow")
        yield Static(title, id="title")
        with VerticalScroll():
            yield Static(self._numbered(lines.first_line, cited.first_line - 1))
            if (use := cited.table) and use.query:
                yield Static(Text(inert("\n\n".join([use.query, use.result, *use.notes, ""]))))
            last = min(cited.last_line, cited.first_line + MOST_LINES - 1)
            yield Static(self._numbered(cited.first_line, last), id="quoted")
            if last < cited.last_line:
                yield Static(f"… and {cited.last_line - last:,} more lines")
            yield Static(self._numbered(cited.last_line + 1, lines.last_line))
        yield Footer()

    def on_mount(self) -> None:
        if self._citation.table and self._citation.table.query:  # which stands at the top
            return
        quoted = self.query_one("#quoted")
        self.call_after_refresh(
            self.query_one(VerticalScroll).scroll_to_center, quoted, animate=False
        )

    def action_edit(self) -> None:
        try:
            command = editor_command(self._file, self._citation.first_line)
            with self.app.suspend():
                failure = _run(command)
        except (CitescoutError, SuspendNotSupported) as error:
            failure = str(error)
        if failure:
            self.notify(failure, severity="error", markup=False)

    def _numbered(self, first: int, last: int) -> Table:
        table = Table.grid(padding=(0, 2))
        table.add_column(justify="right", style="dim", width=len(str(self._lines.last_line)))
        table.add_column(overflow="fold")
        for number, line in enumerate(self._lines.text.split("\n"), self._lines.first_line):
            if first <= number <= last:
                start = max(0, line.find(self._citation.quote) - 200) * (len(line) > LONGEST_LINE)
                table.add_row(str(number), Text(inert(line[start : start + LONGEST_LINE])))
        return table


def editor_command(file: Path | None, line: int) -> list[str]:
    if file is None:
        raise CitescoutError(
            "This text was extracted or is in a shared index, so no file has its lines."
        )
    try:
        words = _words(os.environ.get("EDITOR") or os.environ.get("VISUAL", ""))
    except ValueError as error:
        raise CitescoutError(f"Can't read $EDITOR: {error}. Check its quotes.") from error
    if not words:
        raise CitescoutError("No editor is set. Set $EDITOR, for example to nano.")
    match PureWindowsPath(words[0]).stem.lower():  # which takes either slash
        case "code" | "codium" | "cursor":
            return [*words, "--goto", f"{file}:{line}"]
        case "subl" | "zed" | "hx":
            return [*words, f"{file}:{line}"]
        case "notepad++":
            return [*words, f"-n{line}", str(file)]
        case "notepad":  # which would take the line for a file
            return [*words, str(file)]
    return [*words, f"+{line}", str(file)]


def _words(command: str) -> list[str]:
    """As a shell parts them, except that a backslash in a Windows path escapes nothing."""
    if program := _WINDOWS_PROGRAM.match(command := command.strip()):
        return [program[0], *_words(command[program.end() :])]
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if os.name == "nt" or re.search(r"[A-Za-z]:\\", command):
        words.escape = ""
    return list(words)


def _run(command: list[str]) -> str:
    """Why the editor didn't start, if it didn't. Raising would leave the screen suspended."""
    try:
        # On Windows only `which` finds a script such as `code.cmd` by its bare name.
        subprocess.run([shutil.which(command[0]) or command[0], *command[1:]], check=False)
    except OSError as error:
        return f"Can't start {command[0]}: {error.strerror}. Check $EDITOR."
    return ""
