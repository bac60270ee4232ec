"""The full-screen chat. Anything that can block runs in a worker or a thread."""

import asyncio
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import on, work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Footer, Input, Static

from citescout.cli.chat.approval import ApprovalScreen
from citescout.cli.chat.conversation import Conversation, is_command
from citescout.cli.chat.source import CONTEXT_LINES, SourceScreen
from citescout.cli.chat.widgets import Exchange, Prompt, Side, Sources
from citescout.cli.output import inert, inline
from citescout.core.answer import Answer
from citescout.core.approval import Verdict, WebCall
from citescout.core.errors import CitescoutError
from citescout.core.events import Activity, Draft, Event, Indexing
from citescout.core.usage import Usage
from citescout.documents.formats import EXTRACTED
from citescout.documents.formats.kinds import Kind, kind_of

READY = "ready"


class ChatApp(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+c", "interrupt", "Interrupt"),
        Binding("ctrl+o", "sources", "Sources"),
        Binding("ctrl+n", "new_thread", "New thread"),
        Binding("ctrl+b", "toggle_side", "Panel"),
        Binding("ctrl+q", "quit", "Quit"),
        Binding("pageup", "page(-1)", show=False),
        Binding("pagedown", "page(1)", show=False),
    ]
    CSS = """
    #log { padding: 0 1; scrollbar-size-vertical: 1; }
    Exchange { height: auto; margin-bottom: 1; }
    .question { text-style: bold; background: $boost; border-left: thick $accent; padding: 0 1; }
    .work, .answer { margin-top: 1; }
    .remark { color: $text-muted; margin-bottom: 1; }
    Sources { height: auto; margin-top: 1; background: transparent; }
    Side { width: 28%; min-width: 29; max-width: 42; height: 100%; }
    Side { padding: 0 1; background: $surface; }
    #status, #title { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; }
    #quoted { background: $warning 25%; }
    """

    def __init__(self, conversation: Conversation) -> None:
        super().__init__()
        self.conversation = conversation
        self._transcript = VerticalScroll(id="log", can_focus=False)
        self._side, self._status = Side(), Static(id="status")
        self._input = Prompt(placeholder="Ask a question, or type /help")
        self._step = READY
        self._waiting: list[str] = []  # typed while it was busy

    def compose(self) -> ComposeResult:
        yield Horizontal(self._transcript, self._side)
        yield self._input
        yield self._status
        yield Footer()

    def on_mount(self) -> None:
        self._input.focus()
        self._set_step("opening")
        self._show_earlier()

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        if not (line := event.value.strip()):
            return
        self._input.clear()
        if self._step != READY and line not in ("/verbose", "/help", "/quit"):
            self._waiting.append(line)
            self._set_step(self._step)
        else:
            self._start(line)

    def _start(self, line: str) -> None:
        if is_command(line):
            self._command(line)
        else:
            self._set_step("starting")
            self._ask(line)

    @on(Sources.OptionSelected)
    @work
    async def _open_source(self, event: Sources.OptionSelected) -> None:
        assert isinstance(event.option_list, Sources)
        cited, scout = event.option_list.citations[event.option_index], self.conversation.scout
        first, last = max(1, cited.first_line - CONTEXT_LINES), cited.last_line + CONTEXT_LINES
        try:
            context = await asyncio.to_thread(scout.read, cited.path, first, last)
            extracted = kind_of(cited.path) in EXTRACTED - {Kind.HTML}  # which keeps its lines
            source = self.conversation.source
            file = source.locate(cited.path) if source.has_files and not extracted else None
        except CitescoutError as error:
            self.notify(inline(str(error)), severity="error", markup=False)
        else:
            await self.push_screen(SourceScreen(cited, context, file))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """The keys that work on the transcript are off while another screen hides it."""
        hidden = len(self.screen_stack) > 1
        return not (hidden and action in ("sources", "new_thread", "toggle_side", "page"))

    def action_interrupt(self) -> None:
        if self._waiting and not self._input.value:  # not to be asked now, and not to be lost
            self._input.value = " ".join(self._waiting)
            self._waiting.clear()
        self.workers.cancel_group(self, "question")
        self._input.focus()

    def action_sources(self) -> None:
        if found := self._transcript.query(Sources):
            found.last().highlighted = 0
            self.set_focus(found.last())

    def action_new_thread(self) -> None:
        self.action_interrupt()
        self._command("/new")

    def action_toggle_side(self) -> None:
        self._side.display = not self._side.display

    def action_page(self, direction: int) -> None:
        self._transcript.scroll_relative(y=direction * self._transcript.size.height, animate=False)

    @work
    async def _show_earlier(self) -> None:
        try:
            earlier = await asyncio.to_thread(self.conversation.earlier)
        except CitescoutError as error:
            earlier = []
            await self._remark(Text(inline(str(error)), "red"))
        if not earlier:
            await self._remark(
                Text(inline(f"Ask about the documents in {self.conversation.source}."))
            )
        for question in earlier:
            exchange = await self._new_exchange(question.text)
            if question.answer:
                await self._show(exchange, question.answer)
            else:
                exchange.fail("Unfinished.")
        self._set_step(READY)

    @work(group="question")
    async def _ask(self, question: str) -> None:
        self._side.reset()
        exchange = await self._new_exchange(question)
        try:
            async for event in self.conversation.ask(question, partial(self._approve, exchange)):
                await self._show(exchange, event)
        except (CitescoutError, OSError) as error:
            exchange.fail(str(error))
        except asyncio.CancelledError:
            exchange.fail("Interrupted.")
            raise
        finally:
            self._set_step(READY)

    @work
    async def _command(self, line: str) -> None:
        conversation, thread = self.conversation, self.conversation.thread
        if idle := self._step == READY:
            self._set_step(line.split()[0])
        try:
            said = Text(inert(await asyncio.to_thread(conversation.command, line)))
        except (CitescoutError, OSError) as error:
            said = Text(inline(str(error)), "red")
        if conversation.ended:
            self.exit()
        if conversation.thread != thread:
            await self._transcript.remove_children()
            self._side.reset()
        for exchange in self._transcript.query(Exchange):
            exchange.set_verbose(conversation.verbose)
        await self._remark(said)
        self._set_step(READY if idle else self._step)

    async def _approve(self, exchange: Exchange, call: WebCall) -> Verdict:
        self._set_step("waiting for you")
        try:
            verdict = await self.push_screen_wait(dialog := ApprovalScreen(call))
        except asyncio.CancelledError:
            if dialog.is_active:
                self.pop_screen()
            raise
        if verdict is not True:
            exchange.note(
                Activity(call.node, "tool", "you edited it" if verdict else "you rejected it")
            )
        self._set_step("searching")
        return verdict

    async def _show(self, exchange: Exchange, event: Event) -> None:
        match event:
            case Indexing():
                self._set_step(f"{event.job.lower()} {event.done}/{event.total}")
            case Activity():
                self._set_step("reading" if event.action == "write" else "searching")
                exchange.note(event)
                self._side.note(event)
            case Usage():
                self._side.spend(event)
            case Draft():
                self._set_step("writing")
                exchange.draft(event.text)
            case Answer():
                self._side.spend(event.usage)
                await exchange.finish(event)

    async def _new_exchange(self, question: str) -> Exchange:
        exchange = Exchange(question, verbose=self.conversation.verbose)
        await self._transcript.mount(exchange)
        self._transcript.anchor()
        return exchange

    async def _remark(self, text: Text) -> None:
        await self._transcript.mount(Static(text, classes="remark"))
        self._transcript.anchor()

    def _set_step(self, step: str) -> None:
        self._step, talk = step, self.conversation
        facts = inline(f"· {talk.mode} · {talk.model} · {talk.source.name} · thread {talk.thread}")
        waiting = inline(f" · next: {self._waiting[0][:40]}") if self._waiting else ""
        self._status.update(
            Text.assemble((step, "green" if step == READY else "yellow"), waiting, " ", facts)
        )
        if step == READY and self._waiting:
            self._start(self._waiting.pop(0))
