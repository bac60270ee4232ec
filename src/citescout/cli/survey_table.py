"""How a survey looks in a terminal: rows as they come, and then the table."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

from citescout.cli.display import total
from citescout.cli.output import counted, inline
from citescout.core.survey import Cell, Row, Survey
from citescout.evidence.previews import excerpt

_QUOTED = 200
"""Characters of a quote. The files and `--json` have all of it."""
_NARROWEST = 20
"""Characters of a question's column. With less, the answers stand one under another."""


def print_survey(survey: Survey) -> None:
    console = Console(highlight=False)
    is_wide = console.width // (len(survey.questions) + 1) >= _NARROWEST
    console.print(_side_by_side(survey) if is_wide else _one_under_another(survey))
    console.print(_summary(survey), soft_wrap=True)


@contextmanager
def arriving(documents: int) -> Iterator[Callable[[Row], None]]:
    """Prints each row on standard error, above a bar if that is a terminal."""
    console = Console(stderr=True, highlight=False)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Reading", total=documents)

        def show(row: Row) -> None:
            bar.advance(task)
            values = " | ".join(excerpt(cell.short, "", 40) for cell in row.cells)
            line = inline(f"{bar.tasks[0].completed:.0f}/{documents} {row.path}: {values}")
            console.print(Text(line, "dim"), no_wrap=True, overflow="ellipsis")

        yield show


def _side_by_side(survey: Survey) -> Table:
    table = _table("Document", *survey.questions)
    for row in survey.rows:
        table.add_row(_path(row), *map(_shown, row.cells, survey.questions), end_section=True)
    return table


def _one_under_another(survey: Survey) -> Table:
    table = _table("Document", "Answers")
    for row in survey.rows:
        pairs = zip(survey.questions, row.cells, strict=True)
        lines = (Text.assemble((inline(q), "italic"), " ", _shown(cell, q)) for q, cell in pairs)
        table.add_row(_path(row), Text("\n").join(lines), end_section=True)
    return table


def _table(*names: str) -> Table:
    table = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, border_style="dim")
    for name in names:
        table.add_column(Text(inline(name)), overflow="fold")
    return table


def _path(row: Row) -> Text:
    return Text(inline(row.path), "cyan")


def _shown(cell: Cell, question: str) -> Text:
    if cell.status == "failed":
        return Text(inline(f"failed: {cell.text}"), "red")
    if cell.status == "not_found":
        return Text(cell.short, "dim")
    quote = inline(excerpt(cell.text, cell.value or question, _QUOTED))
    doubt = " · unsure" * (cell.status == "partial")
    lines = [
        Text(inline(cell.value or ""), "bold"),
        Text(f"“{quote}”", "dim" if cell.value else ""),
        Text.assemble((inline(cell.place), "dim"), (doubt, "yellow")),
    ]
    return Text("\n").join(line for line in lines if line)


def _summary(survey: Survey) -> Text:
    statuses = Counter[str](cell.status for row in survey.rows for cell in row.cells)
    words = {
        "answered": "answered",
        "partial": "unsure",
        "not_found": "not said",
        "failed": "failed",
    }
    tally = ", ".join(f"{statuses[key]:,} {word}" for key, word in words.items() if statuses[key])
    tally = tally and f"{counted(statuses.total(), 'cell')}: {tally}"
    cost = total(survey.usage) if survey.usage.total_tokens else "$0"
    facts = [counted(len(survey.rows), "document"), tally, f"model {inline(survey.model)}", cost]
    return Text("\n" + " · ".join(filter(None, facts)), "dim")
