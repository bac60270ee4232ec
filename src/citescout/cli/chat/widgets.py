"""The parts of the chat screen. Text from outside is passed as `Text`, so it is never markup."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.containers import Vertical
from textual.events import Paste
from textual.widgets import Input, OptionList, Static

from citescout.cli import display
from citescout.cli.output import inert, inline, place_of
from citescout.core.answer import Answer
from citescout.core.citation import Citation
from citescout.core.events import Activity
from citescout.core.usage import Usage


class Sources(OptionList):
    """An answer's citations, to choose from."""

    def __init__(self, citations: list[Citation]) -> None:
        super().__init__(*map(_label, citations), compact=True)
        self.citations = citations


def _label(cited: Citation) -> Text:
    place = place_of(cited.path, cited.first_line, cited.last_line, cited.whereabouts)
    label = Text(inline(f"[{cited.number}] {place}"), "cyan")
    for line in [cited.table.query, *cited.table.notes] if cited.table else ():
        label.append(f"\n    {inline(line)}" if line else "", "dim")
    return label


class Exchange(Vertical):
    """A question, the work on it, and its answer."""

    def __init__(self, question: str, *, verbose: bool) -> None:
        self._work, self._text = Static(classes="work"), Static(classes="answer")
        super().__init__(Static(Text(inert(question)), classes="question"), self._work, self._text)
        self._work.display = False
        self._activities: list[Activity] = []
        self._answer: Answer | None = None
        self._verbose = verbose

    def note(self, activity: Activity) -> None:
        self._activities.append(activity)
        self._draw_work()

    def draft(self, text: str) -> None:
        self._text.update(display.markdown(text))

    async def finish(self, answer: Answer) -> None:
        self._answer = answer
        self._text.update(display.rendered(answer))
        self._draw_work()
        warnings = [Text(inline(warning), "yellow") for warning in answer.fresh_warnings]
        sources = [Sources(answer.citations)] if answer.citations else []
        await self.mount(*sources, Static(Group(display.summary(answer), *warnings)))

    def fail(self, message: str) -> None:
        """Replaces any draft, which has not been checked."""
        self._text.update(Text(inline(message), "red"))

    def set_verbose(self, verbose: bool) -> None:
        self._verbose = verbose
        self._draw_work()

    def _draw_work(self) -> None:
        lines = list(self._lines())
        self._work.display = bool(lines)
        self._work.update(Group(*lines))

    def _lines(self) -> Iterator[RenderableType]:
        steps = [a for a in self._activities if a.action in ("search", "tool", "found")]
        if self._answer and not self._verbose:
            steps = [step for step in steps if step.action != "found"]
        if steps:
            lead = steps[0].node
            yield Text("coordinator" if lead.startswith("searcher") else lead, "bold")
        yield from map(display.activity_line, sorted(steps, key=lambda step: step.node))
        if self._answer and self._verbose:
            for passage in self._answer.evidence:
                yield Text(inline(f"  read {passage.location}"), "dim", no_wrap=True)


class Side(Static):
    """The plan, and tokens and cost by node."""

    def __init__(self) -> None:
        super().__init__()
        self.reset()

    def reset(self) -> None:
        self._queries: dict[str, str] = {}
        self._todos = ""
        self.spend(Usage())

    def note(self, activity: Activity) -> None:
        if activity.action == "search":
            self._queries[activity.node] = activity.detail
        elif activity.action == "plan":
            self._todos = activity.detail
        self.spend(self._usage)

    def spend(self, usage: Usage) -> None:
        self._usage = usage
        plan = Table.grid(padding=(0, 1))
        for number, node in enumerate(sorted(self._queries), 1):
            plan.add_row(Text(str(number), "dim"), Text(inline(self._queries[node][:120])))
        spent = Table.grid(padding=(0, 1), expand=True)
        for justify in ("left", "right", "right"):
            spent.add_column(justify=justify, no_wrap=True)
        for cost in usage.nodes if usage.total_tokens else ():
            tokens = cost.input_tokens + cost.output_tokens
            spent.add_row(cost.name, f"{tokens:,}", display.dollars(cost.cost))
        for name, whole in (("question", usage), ("thread", usage.thread)):
            if whole:
                row = name, f"{whole.total_tokens:,}", display.dollars(whole.cost)
                spent.add_row(*row, style="bold")
        steps = Text(inert(self._todos)) if self._todos else plan
        self.update(Group(Text("Plan", "bold"), steps, Text("\nTokens and cost", "bold"), spent))


class Prompt(Input):
    def on_paste(self, event: Paste) -> None:
        """`Input`, whose handler comes next, would keep only the first line."""
        event.text = " ".join(event.text.splitlines())
