"""RTF has only rows. Each gives its cells' right edges, and the columns follow from them."""

from citescout.documents.structure.grid import Cell


class Rows:
    def __init__(self) -> None:
        self.cells: list[Cell] = []
        self._rows: list[list[tuple[Cell, int, set[str]]]] = []
        self._edges: list[tuple[int, set[str]]] = []
        self._flags: set[str] = set()
        self._is_header = False

    def control(self, word: str, number: int) -> None:
        if word == "trowd":
            self._edges, self._is_header = [], False
        elif word == "trhdr":
            self._is_header = True
        elif word in ("clmrg", "clvmrg"):
            self._flags.add(word)
        elif word == "cellx":
            self._edges.append((round(number / 20), self._flags))
            self._flags = set()
        elif word == "row":
            edges = self._edges + [(10**6 + n, set[str]()) for n in range(len(self.cells))]
            for cell in self.cells:
                cell.is_header = self._is_header
            self._rows.append([(cell, *at) for cell, at in zip(self.cells, edges, strict=False)])
            self.cells = []

    def take(self) -> list[list[Cell]]:
        if self.cells:
            self.control("row", 0)
        found, self._rows = self._rows, []
        widest = [edge for _, edge, _ in max(found, key=len, default=[])]
        rows: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in found:
            rows.append([])
            here, column = dict[int, Cell](), 0
            for n, (cell, edge, flags) in enumerate(row):
                nearest = min(range(len(widest)), key=lambda at: abs(widest[at] - edge))
                end = n + 1 if len(row) == len(widest) else max(nearest, column) + 1
                cell.columns = end - column
                if "clvmrg" in flags and column in above:
                    here[column] = above[column]
                    here[column].rows += 1
                elif "clmrg" in flags and rows[-1]:
                    rows[-1][-1].columns += cell.columns
                else:
                    rows[-1].append(here.setdefault(column, cell))
                column = end
            above = here
        return rows
