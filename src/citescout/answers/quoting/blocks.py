"""Divides the evidence into blocks that make sense when quoted alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

from citescout.answers.quoting.page import Page
from citescout.answers.quoting.quotes import Block, Quote
from citescout.core.errors import UsageError
from citescout.core.passage import Passage
from citescout.documents.formats.markup.includes import includes_in
from citescout.documents.reader import Reader
from citescout.documents.sentences import is_code, is_item, is_source, leads_in, statements, tab_of
from citescout.documents.structure.document import TABLE
from citescout.documents.tables import (
    fits_under,
    header_above,
    is_csv,
    is_row,
    is_rule,
    table_heads,
)

_LONGEST_PROSE = 1500
_LONGEST_STEPS = 2500
"""Characters. Half a procedure or half a script is of no use, so those may be longer."""
_LONGEST_TABLE = 1300
_LONGEST_COMPANION = 700
_PIECE = 450
"""Characters aimed at in each piece of a block that is too long."""

_FURNITURE = re.compile(
    r"""(?:[ \t]*(?:
        (?:[^\w\s]{3,}\n)?[^\n]+\n(?P<rule>[=~^*\#+"'-])(?P=rule){2,} | (?:\#{1,6}|={1,6})[ ][^\n]*
      | <!--(?s:.*?)--> | (?:</[^<>\n]*>[ ]*)+ | <(?:a|div|p|img|br)\b[^<>\n]*>(?:</a>)?
      | !\[[^\n]*\) | \[[^\]\n]*\]:[ ]\S+ | [-=*_]{3,} | import[ ][^\n]*[ ]from[ ]["'][^\n]*
      | \.\.[ ](?:(?![^\n]*::|\[)|(?:index|contents|toctree|image|highlight|auto\w+)::)
        [^\n]*(?:\n+[ ][^\n]*)*
    )[ \t]*(?:\n+|\Z))*""",
    re.VERBOSE,
)
"""Headings, comments, labels and images: they lead to answers, and are none."""
_LINKS_ONLY = re.compile(r"(?:\W*\[[^\]]*\]\([^)]*\))*\W*|(?:\s*<[^<>]*>)+\s*")
_WARNING = re.compile(
    r"\s*(?:(?:!!!|\?\?\?\+?|:::+|\.\.|>|<|\[!?)[ {\[!*]*(?:warning|caution|danger|important)\b"
    r"|[>*_ ]*(?:warning|caution|danger|important)[*_]*(?:[:!]|\n))",
    re.IGNORECASE,
)
_CONDEMNS = re.compile(
    r"\b(?:(?:do not|don['’]t|never) (?:do|write|use) (?:this|that|the following)"
    r"|(?:this|that|above|following)(?: \w+)? (?:is (?:wrong|incorrect|bad)|"
    r"(?:will not|won['’]t|does not|doesn['’]t) work)|incorrect\W+(?:code|example|usage))\b"
    r"|^\W*(?:incorrect|wrong|bad|don['’]t)\W*$|❌|👎",
    re.IGNORECASE | re.MULTILINE,
)
_DEPENDENT = re.compile(
    r"(?:It|They|This (?:is|will|can|means)|These|That|He|She|However|Otherwise|Instead|Or|Then"
    r"|Alternatively|Similarly|For (?:example|instance))\b"
)
_CLOSING = re.compile(r"(?P<code>```(?s:.*?)```)|^(?:</Tab\w*>|:{3,})\s*\n(?=\w)", re.MULTILINE)
_POINTS_AHEAD = re.compile(r"\b(?:following|follows|below|table)\b")
_STEP = re.compile(r"^\s*(?:\d+[.)]|#\.) |^\s*(?:```|~~~|\.\. code)|::$", re.MULTILINE)


def blocks_of(reader: Reader, evidence: Sequence[Passage]) -> dict[Block, int]:
    """Each with the place of its passage in the evidence. A block may run on past its passage."""

    @cache
    def page_of(path: str) -> Page | None:
        try:
            return Page(reader.document(path))
        except UsageError:  # gone since the search, which the check of citations will report
            return None

    places: dict[Block, int] = {}
    for place, passage in enumerate(evidence):
        if is_csv(passage) or passage.place == TABLE:
            found = [Block(row) for row in _rows(passage, evidence)]
        elif is_source(passage):
            found = _in_source(passage)
        elif (page := page_of(passage.path)) and page.holds(passage):
            found = list(_in_prose(page, passage, evidence))
        else:
            found = [Block(Quote(passage))]
        for block in found:
            places.setdefault(block, place)
    return places


def has_code(block: Block) -> bool:
    """Whether it has code or numbered steps, and so shows how a thing is done."""
    return bool(_STEP.search(block.stretch.text))


def is_counter_example(block: Block) -> bool:
    """Whether it shows what not to do."""
    title = block.stretch.heading.rpartition(" > ")[2]
    return has_code(block) and bool(_CONDEMNS.search(f"{title}\n{block.stretch.text}"))


def _in_source(passage: Passage) -> list[Block]:
    if len(passage.text) <= _LONGEST_STEPS:
        return [Block(Quote(passage))]
    return [Block(Quote(run, cut_from=passage)) for run in statements(passage)]


def _in_prose(page: Page, passage: Passage, evidence: Sequence[Passage]) -> Iterator[Block]:
    blocks = (piece for block in page.blocks(passage) for piece in _ended_by_markup(page, block))
    found = [body for block in blocks if (body := _body(page, block))]
    rows = _rows(passage, evidence)
    for n, stretch in enumerate(found):
        if not page.meet(stretch, passage):
            continue
        before, after = _companions(page, found, n)
        if own := [row for row in rows if page.meet(row.stretch, stretch)]:
            pieces = _in_table(page, stretch, own, passage)
        elif any(map(is_row, statements(stretch.cut(_LONGEST_STEPS)[0]))):
            pieces = _pieces(page, stretch, passage)  # the passage has only what leads in
        elif len(stretch.text) > _longest(stretch):
            pieces = _pieces(page, stretch, passage)
        else:
            yield Block(_quote(stretch, passage), before, after)
            continue
        before, after = _warnings(before), _warnings(after)
        for piece in pieces:
            yield replace(piece, before=(*before, *piece.before), after=(*piece.after, *after))


def _warnings(quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    return tuple(quote for quote in quotes if _WARNING.match(quote.stretch.text))


def _ended_by_markup(page: Page, block: Passage) -> Iterator[Passage]:
    """Prose after the end of a tab or an admonition is no part of it, even with no blank line."""
    start, end = page.span(block)
    closings = (found for found in _CLOSING.finditer(block.text) if not found["code"])
    cuts = [start, *(start + found.end() for found in closings), end]
    return (page.stretch(block, *span) for span in pairwise(cuts))


def _body(page: Page, block: Passage) -> Passage | None:
    """The block without the heading above it; nothing if it says nothing."""
    start, end = page.span(block)
    furniture = _FURNITURE.match(block.text[:_LONGEST_STEPS].replace("\r", "\n"))
    body = page.stretch(block, start + (furniture.end() if furniture else 0), end)
    is_empty = len(body.text) < _LONGEST_STEPS and _LINKS_ONLY.fullmatch(body.text)
    return body if not is_empty or includes_in(body.path, body.text) else None


def _companions(
    page: Page, found: Sequence[Passage], n: int
) -> tuple[tuple[Quote, ...], tuple[Quote, ...]]:
    """The neighbours without which the `n`th block would dangle or mislead."""
    own = found[n].text
    before = [
        other
        for other in found[max(0, n - 1) : n]
        if _DEPENDENT.match(own) or _WARNING.match(other.text) or _WARNING.match(own)
    ]
    after = [
        other
        for other in found[n + 1 : n + 2]
        if _WARNING.match(other.text)
        or (_CONDEMNS.search(other.text) and not _STEP.search(other.text))
        or is_counter_example(Block(Quote(found[n])))  # the right way comes next
        or includes_in(other.path, other.text.partition("\n")[0])
        or own.endswith("?")
    ]

    def short(others: Sequence[Passage]) -> tuple[Quote, ...]:
        fitting = (other for other in others if len(other.text) <= _LONGEST_COMPANION)
        return tuple(Quote(other) for other in fitting if not any(map(is_row, statements(other))))

    return short(before), short(after)


def _rows(passage: Passage, evidence: Sequence[Passage]) -> list[Quote]:
    """The rest of the `evidence` may hold the header of the passage's rows."""
    header, rows = header_above(passage, evidence), []
    headers = [head.names for head in table_heads(passage)]
    for statement in statements(passage):
        if statement in headers:
            header = statement
        elif is_row(statement) and not is_rule(statement):
            names = header if header and fits_under(statement, header) else None
            rows.append(Quote(statement, names, tab=tab_of(statement, passage)))
        elif statement.text.lower().startswith("</table"):
            header = None
    return rows


def _in_table(
    page: Page, block: Passage, rows: Sequence[Quote], passage: Passage
) -> Iterator[Block]:
    """Each row; and the prose around them, which for a lead-in takes the rows with it."""
    yield from map(Block, rows)
    start, end = page.span(block)
    first = rows[0].header or rows[0].stretch
    above = page.stretch(block, start, max(start, page.span(first).start))
    below = page.stretch(block, min(end, page.span(rows[-1].stretch).end), end)
    for side in (above, below):
        prose = [s for s in statements(side) if not _LINKS_ONLY.fullmatch(s.text)]
        if not prose or any(map(is_row, prose)) or len(side.text) > _LONGEST_PROSE:
            continue
        shown, room = list[Quote](), _LONGEST_TABLE
        introduces = side is above and (leads_in(prose[-1]) or _POINTS_AHEAD.search(prose[-1].text))
        while introduces and len(shown) < len(rows) and room > 0:
            shown.append(rows[len(shown)])
            room -= len(shown[-1].stretch.text)
        if shown and (len(shown) < len(rows) or end > page.span(passage).end):
            shown[-1] = replace(shown[-1], cut_from=block)
        yield Block(_quote(page.joined(prose[0], prose[-1]), passage), after=tuple(shown))


def _pieces(page: Page, block: Passage, passage: Passage) -> Iterator[Block]:
    """Of a long block: its opening, and each few sentences or items under its lead-in."""
    (start, end), (first, last) = page.span(block), page.span(passage)
    opening = statements(block.cut(_LONGEST_STEPS)[0])[0]
    lead_in = (Quote(opening),) if leads_in(opening) and not is_code(opening) else ()
    if first <= start and _STEP.search(block.text, 0, _LONGEST_PROSE):
        head = block.cut(_LONGEST_STEPS)[0]
        yield Block(_quote(head, passage, block))
        first = page.span(head).end
    runs: list[list[Passage]] = []
    inside = page.stretch(block, max(start, first), max(start, first, min(end, last)))
    for statement in statements(inside):
        if is_row(statement):
            break
        if runs and _runs_on(runs[-1], statement):
            runs[-1].append(statement)
        else:
            runs.append([statement])
    for run in runs:
        piece = page.joined(run[0], run[-1])
        piece = piece.cut(_LONGEST_STEPS)[0] if len(piece.text) > _LONGEST_STEPS else piece
        yield Block(_quote(piece, passage, block), () if page.meet(piece, opening) else lead_in)


def _runs_on(run: Sequence[Passage], statement: Passage) -> bool:
    size = sum(len(each.text) for each in run)
    if is_code(statement) or leads_in(run[-1]):
        return size < _LONGEST_PROSE
    begins_anew = is_item(statement) or statement.first_line > run[-1].last_line + 1
    return size < (_PIECE / 3 if begins_anew else _PIECE)


def _longest(block: Passage) -> int:
    return _LONGEST_STEPS if _STEP.search(block.text) else _LONGEST_PROSE


def _quote(stretch: Passage, passage: Passage, cut_from: Passage | None = None) -> Quote:
    tab = tab_of(stretch, passage) if stretch.first_line >= passage.first_line else ""
    return Quote(stretch, tab=tab, cut_from=cut_from)
