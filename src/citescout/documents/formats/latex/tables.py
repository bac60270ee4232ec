"""The rows of a `tabular`."""

from collections.abc import Iterator

from citescout.documents.formats.latex.inline import Inline
from citescout.documents.formats.latex.tokens import Cursor, Token, Tokens, source_of
from citescout.documents.structure.blocks import Span
from citescout.documents.structure.grid import Cell

_ROW_ENDS = ("\\\\", "\\tabularnewline")
_RULES = ("\\hline", "\\midrule", "\\toprule", "\\bottomrule")
_REPEATED = ("\\endhead", "\\endfoot", "\\endlastfoot")
"""Each ends rows that a long table shows again on every page."""
_BOLD = ("\\textbf", "\\bf", "\\bfseries", "\\thead")
_MOST_HEADER_ROWS = 4
_WIDEST = 100


def rows_of(tokens: Tokens, inline: Inline) -> list[tuple[list[Cell], Span]]:
    """Each with the cells that begin in it. The header is what stands above the first rule."""
    rows: list[tuple[list[Cell], Span]] = []
    ruled: list[int] = []
    covered: dict[int, int] = {}  # by column, the rows that a cell from above still reaches
    head = None
    for sources in _cut(tokens):
        names = {token.text for token in sources[0]}
        if head is not None and not names.isdisjoint(_REPEATED):
            del rows[head:]
        elif names & {"\\endfirsthead", "\\endhead"}:
            head = len(rows)
        if rows and not names.isdisjoint(_RULES):
            ruled.append(len(rows))
        cells, column = [], 0
        for cell in (_cell(source, inline) for source in sources):
            if not covered.get(column) or cell.text:  # else it only keeps the place
                cells.append(cell)
                covered |= dict.fromkeys(range(column, column + cell.columns), cell.rows)
            column += cell.columns
        covered = {column: left - 1 for column, left in covered.items() if left > 1}
        if any(cell.text for cell in cells):
            rows.append((cells, _span([token for source in sources for token in source])))
    is_grid = len(set(ruled)) >= len(rows) - 1 > 1 and all(t.text != "\\midrule" for t in tokens)
    if ruled and ruled[0] <= min(_MOST_HEADER_ROWS, len(rows) // 2 + 1) and not is_grid:
        for cells, _ in rows[: ruled[0] * (ruled[0] < len(rows))]:
            for cell in cells:
                cell.is_header = True
    return rows


def _cut(tokens: Tokens) -> Iterator[list[list[Token]]]:
    row: list[list[Token]] = [[]]
    depth, cursor = 0, Cursor(tokens)
    while cursor:
        token = cursor.take()
        sign = token.text if token.kind == "sign" else token.kind
        depth += (sign in ("{", "begin")) - (sign in ("}", "end"))
        if not depth and token.text in _ROW_ENDS:
            if source_of(option := cursor.option())[-2:] not in ("", "pt", "ex", "em", "mm", "cm"):
                cursor.put_back(option or ())
            yield row
            row = [[]]
        elif not depth and sign == "&":
            row.append([])
        else:
            row[-1].append(token)
    yield row


def _cell(tokens: Tokens, inline: Inline) -> Cell:
    cell, cursor, shown = Cell(), Cursor(tokens), []
    while cursor:
        token = cursor.take()
        if token.text in ("\\multicolumn", "\\multirow"):
            cursor.option()
            size = source_of(cursor.argument())[:3]
            count = min(int(size), _WIDEST) if size.isdecimal() and int(size) else 1
            setattr(cell, "columns" if token.text == "\\multicolumn" else "rows", count)
            cursor.drop(1)
            cursor.option()
        else:
            shown.append(token)
    cell.text, cell.is_bold = inline.words(shown), any(token.text in _BOLD for token in shown)
    return cell


def _span(tokens: Tokens) -> Span:
    """Without the rules above it."""
    first = max((n + 1 for n, token in enumerate(tokens) if token.text in _RULES), default=0)
    own = [token for token in tokens[first:] if token.kind not in ("space", "par")] or tokens
    return Span(own[0].span.start, own[-1].span.end)
