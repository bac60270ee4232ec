"""How answers, activity and usage look in a terminal.

Everything from outside is wrapped in `Text` after `inert`, so no markup or escape takes effect.
"""

from rich import box
from rich.console import Console, Group, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.progress_bar import ProgressBar
from rich.spinner import Spinner
from rich.style import Style
from rich.table import Table
from rich.text import Text

from citescout.answers.escaping import as_written
from citescout.cli.output import counted, inert, inline, link_to, place_of
from citescout.cli.verdicts import in_brief
from citescout.config.address import Address
from citescout.core.answer import Answer
from citescout.core.events import Activity, Draft, Event, Indexing
from citescout.core.usage import Usage
from citescout.documents.folder import Folder
from citescout.evidence.previews import excerpt

STATUS_STYLES = {"answered": "green", "partial": "yellow", "not_found": "red"}


def print_answer(answer: Answer, folder: Folder | Address, *, usage: bool = True) -> None:
    console = Console(highlight=False)
    if console.is_terminal:
        console.print(rendered(answer))
    else:
        print(inert(answer.text))
    if answer.citations:
        console.line()
        console.print(sources(answer, folder), crop=False)
    console.line()
    console.print(summary(answer), soft_wrap=True)
    if usage and answer.usage.total_tokens:
        console.print(usage_table(answer.usage))


class Working:
    """The live picture of a question: each node's latest step, then the answer as it is written."""

    def __init__(self) -> None:
        self._spinner = Spinner("dots", "Thinking")
        self._indexing: Indexing | None = None
        self._nodes: dict[str, list[Activity]] = {}
        self._draft = ""

    def show(self, event: Event) -> None:
        match event:
            case Indexing():
                self._indexing = event if event.done < event.total else None
            case Activity(action="write"):
                self._spinner.update(text=Text(f"Reading {event.detail}"))
            case Activity(action="search" | "tool" | "found"):
                self._spinner.update(text="Searching")
                self._nodes.setdefault(event.node, []).append(event)
            case Draft():
                self._draft = event.text

    def __rich__(self) -> RenderableType:
        if self._draft:
            return markdown(self._draft)
        if job := self._indexing:
            row = Table.grid(padding=(0, 1))
            row.add_row(job.job, ProgressBar(job.total, job.done, 40), f"{job.done}/{job.total}")
            return row
        lines = [
            activity_line(activity)
            for _, steps in sorted(self._nodes.items())
            for activity in (steps[0], *steps[1:][-2:])
        ]
        return Group(*lines, self._spinner)


def activity_line(activity: Activity) -> Text:
    detail = inline(activity.detail)
    if activity.action == "search":
        line = Text.assemble(f"  {activity.node}  ", (detail, "cyan"))
    else:
        line = Text(f"    {'found ' * (activity.action == 'found')}{detail}", style="dim")
    line.no_wrap, line.overflow = True, "ellipsis"
    return line


class _Markdown(Markdown):
    def __init__(self, text: str) -> None:
        super().__init__(text, hyperlinks=False, code_theme="ansi_dark")
        for token in self.parsed:
            # Rich drops HTML, though `<your-key>` is usually meant as text.
            if token.type == "html_block":
                token.type = "code_block"
            for child in token.children or ():
                child.type = "text" if child.type == "html_inline" else child.type
                child.content = inert(child.content)  # `&#27;` is an escape once parsed


def markdown(text: str) -> Markdown:
    return _Markdown(inert(text))


def rendered(answer: Answer) -> Markdown:
    return markdown(as_written(answer.text, answer.citations, extractive=answer.extractive))


def sources(answer: Answer, folder: Folder | Address) -> RenderableType:
    rows: list[RenderableType] = []
    for cited in answer.citations:
        where = inline(place_of(cited.path, cited.first_line, cited.last_line, cited.whereabouts))
        link = (
            cited.url if cited.url == cited.path else link_to(folder, cited.path, cited.first_line)
        )
        style = Style(color="cyan", link=link)
        rows.append(Text.assemble(f"[{cited.number}] ", (where, style)))
        if cited.url and cited.url != cited.path:
            rows.append(
                Text(
                    f"    {inline(cited.url)}",
                    Style(link=cited.url),
                    no_wrap=True,
                    overflow="ignore",
                )
            )
        if cited.table and cited.table.query:
            lines = map(inline, [cited.table.query, *cited.table.notes])
            rows.append(Padding(Text("\n".join(lines), style="dim"), (0, 0, 0, 4)))
        elif not answer.extractive:  # which has just shown the quotes
            quote = Text(inline(excerpt(cited.quote, "", 240)), style="dim")
            rows.append(Padding(quote, (0, 0, 0, 4)))
    return Group(*rows)


def summary(answer: Answer) -> Text:
    """One line of status and cost, and under it any claim that is not supported."""
    usage, searches = answer.usage, len(answer.queries)
    tally, *doubts = in_brief(answer.claims) or [Text()]
    facts: list[str | Text] = [f"model {inline(answer.model)}"]
    if answer.status == "not_found":
        facts.insert(0, counted(len(answer.citations), "closest place") if answer.citations else "")
    elif answer.extractive:
        facts.append("extractive: quotations only")
    if usage.total_tokens and searches:
        overlap = "" if answer.overlap is None else f", {answer.overlap:.0%} overlap"
        facts.append(f"{searches} search{'es' * (searches != 1)}{overlap}")
    facts += [tally, total(usage) if usage.total_tokens else dollars(usage.cost)]
    if answer.as_of:
        facts.append(f"as of {inline(answer.as_of)}")
    line = Text.assemble((answer.status.replace("_", " "), STATUS_STYLES[answer.status]))
    for fact in filter(None, facts):
        line += Text.assemble(" · ", fact, style="dim")
    return Text("\n").join([line, *doubts])


def usage_table(usage: Usage) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="dim")
    table.add_column("node", no_wrap=True)
    for name in ("calls", "input", "output", "cache\nread", "cache\nwrite", "seconds", "cost"):
        table.add_column(name, justify="right", no_wrap=True)
    for node in usage.nodes:
        counts = (node.calls, node.input_tokens, node.output_tokens)
        cached = (node.cache_read_tokens, node.cache_write_tokens)
        cells = [f"{count:,}" for count in (*counts, *cached)]
        table.add_row(node.name, *cells, f"{node.seconds:.1f}", dollars(node.cost))
    caption = f"This question: {total(usage)}"
    if usage.thread and usage.thread.total_tokens != usage.total_tokens:
        caption += f". Thread: {total(usage.thread)}"
    table.caption, table.caption_justify, table.caption_style = caption, "left", "dim"
    return table


def total(usage: Usage) -> str:
    cost = "cost unknown" if usage.cost is None else dollars(usage.cost)
    return f"{'about ' * usage.estimated}{usage.total_tokens:,} tokens, {cost}"


def dollars(cost: float | None) -> str:
    return "unknown" if cost is None else f"${cost:.4f}" if cost else "$0"
