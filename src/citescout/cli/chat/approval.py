"""Asks in the full-screen chat whether a searcher may use the web."""

from typing import ClassVar

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from citescout.cli.approval import request_of
from citescout.core.approval import ARGUMENT, Verdict, WebCall


class ApprovalScreen(ModalScreen[Verdict]):
    # It can open while the user types, so no letter and no bare Enter may approve.
    AUTO_FOCUS = "#reject"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss(False)"),
        Binding("ctrl+c", "app.interrupt"),
        Binding("up", "choose('edit')"),
        Binding("left,down", "choose('allow')"),
        Binding("right", "choose('reject')"),
    ]
    DEFAULT_CSS = """
    ApprovalScreen { align: center middle; }
    ApprovalScreen > VerticalScroll {
        width: 90%; height: auto; max-height: 90%; padding: 0 1; border: round $warning;
    }
    ApprovalScreen Button { margin-right: 2; }
    """

    def __init__(self, call: WebCall) -> None:
        super().__init__()
        self._call, self._argument = call, ARGUMENT[call.tool]
        self._wanted = str(call.arguments.get(self._argument, ""))

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as dialog:
            dialog.border_subtitle = "↑ edit · ← allow · Esc reject · Ctrl-C stop"
            yield Static(Text(request_of(self._call)))
            yield Input(self._wanted, id="edit", select_on_focus=False)
            with HorizontalGroup():
                yield Button("Allow", id="allow", compact=True)
                yield Button("Reject", id="reject", compact=True)

    def action_choose(self, name: str) -> None:
        self.set_focus(self.query_one(f"#{name}"))

    @on(Input.Submitted)
    @on(Button.Pressed, "#allow")
    def _allow(self, event: Input.Submitted | Button.Pressed) -> None:
        event.stop()  # or the chat would take it for a question
        value = self.query_one(Input).value
        self.dismiss(True if value == self._wanted else {self._argument: value.strip()})

    @on(Button.Pressed, "#reject")
    def _reject(self) -> None:
        self.dismiss(False)
