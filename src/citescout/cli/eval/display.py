"""How the summary of an evaluation looks in a terminal."""

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from citescout.cli.output import inline
from citescout.evaluation.report.tables import Table, facts_of, finding_of, headlines_of, tables_of
from citescout.evaluation.summary import Summary

UNLIMITED = 1000


def print_summary(summary: Summary) -> None:
    console = Console(highlight=False)
    room = console.width if console.is_terminal else UNLIMITED
    console.width = UNLIMITED  # a figure that wraps is still right, and one cut short is not
    facts = " · ".join(facts_of(summary))
    console.print(Text.assemble((inline(summary.set), "bold"), (f" · {inline(facts)}", "dim")))
    console.print("Ranges are 95% bootstrap intervals.", style="dim")
    for table in (*headlines_of(summary), *tables_of(summary)):
        drawn = _drawn(table, " ")
        console.line()
        console.print(drawn if console.measure(drawn).maximum <= room else _drawn(table, "\n"))
    for check in summary.checks:
        word = ("met", "green") if check.passed else ("NOT MET", "bold red")
        console.line()
        console.print(Text.assemble(word, f"  {inline(check.requirement)}: {finding_of(check)}"))


def _drawn(table: Table, gap: str) -> RichTable:
    drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    drawn.add_column(Text(inline(table.title)))
    for column in table.columns:
        drawn.add_column(Text(inline(column)), justify="right")
    for heading, cells in table.rows.items():
        texts = [
            Text.assemble(cell.text, (f"{gap}({cell.interval})" if cell.interval else "", "dim"))
            for cell in cells
        ]
        drawn.add_row(Text(inline(heading)), *texts)
    return drawn
