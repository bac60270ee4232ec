"""The figures of a chart and the words of SmartArt, which Word and PowerPoint store alike."""

from xml.etree.ElementTree import Element

from citescout.documents.formats.office.number_formats import displayed
from citescout.documents.formats.office.package import number
from citescout.documents.structure.grid import Cell


def chart_rows(chart: Element) -> list[list[Cell]]:
    """Under its title, a row for each category and a column for each series."""
    title = "".join(text.text or "" for text in chart.findall("chart/title//t"))
    axis = "".join(text.text or "" for text in chart.findall(".//catAx/title//t"))
    names, labels, columns = [axis], dict[int, str](), []
    for series in chart.iter("ser"):
        names.append(" ".join(name.text or "" for name in series.findall("tx//v")))
        labels = _points(series, "cat") | _points(series, "xVal") | labels
        columns.append(_points(series, "val") | _points(series, "yVal"))
    rows = [
        [Cell(labels.get(n, str(n + 1))), *(Cell(column.get(n, "")) for column in columns)]
        for n in sorted({n for column in columns for n in column})
    ]
    return [[Cell(title, columns=len(names))], [Cell(n, is_header=True) for n in names], *rows]


def diagram_lines(diagram: Element) -> list[str]:
    lines = ("".join(text.text or "" for text in line.iter("t")) for line in diagram.iter("p"))
    return list(filter(None, lines))


def _points(series: Element, axis: str) -> dict[int, str]:
    code = series.findtext(f"{axis}//formatCode")
    points: dict[int, str] = {}
    for point in series.findall(f"{axis}//pt"):
        text, index = point.findtext("v", ""), number(point.get("idx"))
        if code and text.lstrip("-")[:1].isdigit():
            text = displayed(float(text), code)
        points[index] = f"{text} {points.get(index, '')}".strip()  # categories may have tiers
    return points
