"""How verdicts look in a terminal. All that comes from outside is `Text`, made inert."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text

from citescout.cli.output import counted, inert, inline, link_to, place_of
from citescout.config.address import Address
from citescout.core.claim import Claim, Verdict
from citescout.documents.folder import Folder
from citescout.evidence.previews import excerpt

STYLES: dict[Verdict, str] = {
    "supported": "green",
    "unclear": "yellow",
    "unsupported": "red",
    "contradicted": "bold red",
}


def tally(claims: Sequence[Claim]) -> Text:
    """One line, such as `3 claims: 2 supported, 1 contradicted`."""
    counts = Counter(claim.verdict for claim in claims)
    parts = [
        Text(f"{counts[name]} {name}", style) for name, style in STYLES.items() if counts[name]
    ]
    return Text.assemble(counted(len(claims), "claim"), ": " * bool(parts), Text(", ").join(parts))


def in_brief(claims: Sequence[Claim]) -> list[Text]:
    """Under an answer: the tally, and a line for each claim that is not supported."""
    doubts = [
        Text.assemble(
            (f"  {claim.verdict}: ", STYLES[claim.verdict]),
            inline(excerpt(claim.text, "", 100)),
            (f" ({inline(claim.reason)})", "dim"),
        )
        for claim in claims
        if claim.verdict != "supported"
    ]
    return [tally(claims), *doubts] if claims else []


def verdicts(
    claims: Sequence[Claim], folder: Folder | Address | None = None, *, lines: bool = False
) -> RenderableType:
    """Each claim under its verdict, with the reason unless it is supported.

    With a `folder` its sources are shown too, and with `lines` the line on which it begins.
    """
    table = Table.grid(padding=(0, 2))
    if lines:
        table.add_column(justify="right", style="dim", no_wrap=True)
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for claim in claims:
        is_code = claim.text.startswith(("```", "~~~"))
        details = [Text(inert(claim.text) if is_code else inline(claim.text))]
        if claim.verdict != "supported":
            details.append(Text(inline(claim.reason), STYLES[claim.verdict]))
        details += _sources(claim, folder) if folder else []
        verdict = Text(claim.verdict, STYLES[claim.verdict])
        table.add_row(*[str(claim.line)] * lines, verdict, Group(*details))
    return table


def _sources(claim: Claim, folder: Folder | Address) -> list[Text]:
    rows = []
    for cited in claim.citations:
        where = inline(place_of(cited.path, cited.first_line, cited.last_line, cited.place))
        link = Style(color="cyan", link=link_to(folder, cited.path, cited.first_line))
        row = Text.assemble((where, link))
        quote = excerpt(cited.quote, claim.text, 200)
        if claim.verdict != "supported" and f'"{quote}"' not in claim.reason:
            row.append(f"  {inline(quote)}", "dim")
        rows.append(row)
    return rows
